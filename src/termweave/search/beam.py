"""Batched beam search. Sentences join and leave while the others go on.

`Beam` is the search to read, and it serves any model. The engine has a compiled twin, which is tested against it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import islice
from operator import itemgetter
from typing import Any, Generic, Protocol, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from termweave.decoding import (
    NO_TOKEN,
    Decoding,
    Flags,
    Floats,
    Ints,
    Model,
    Plugged,
    Scores,
    Step,
    stack_rows,
    table_of,
)
from termweave.search.allocators import Allocator, allocate, run_starts
from termweave.search.constraints import Automaton, Moves, Transition, automaton_of
from termweave.search.jobs import Hypothesis, Job, Settings

Key = TypeVar("Key")
_TOKEN_BITS = 21
_END_COLUMN = 0  # of a row's candidates
GRACE = 2  # drop a hypothesis that would score below a finished one even after this many tokens of probability 1

# A live hypothesis. `length` counts its free tokens, and is negative while the forced ones are still being read.
_ROW = np.dtype(
    [
        *((name, np.int32) for name in ("sentence", "parent", "token", "length", "state")),
        ("log_prob", np.float32),
        ("ending", np.int64),  # its last three tokens, side by side
        # The sentence's own values, carried along so that a step needs no look-ups.
        *((name, np.int32) for name in ("end", "max_length", "places")),
        ("margin", np.float32),
        ("enforced", np.bool_),  # whether it must meet its constraints
        ("tracked", np.bool_),  # whether it has any required or forbidden phrases
    ],
    align=True,
)
Rows = NDArray[np.void]


@dataclass(slots=True)
class _Sentence(Generic[Key]):
    key: Key
    job: Job
    automaton: Automaton
    first_step: int
    finished: list[tuple[float, int, int]] = field(default_factory=list)  # score, and the step and row of its end


class Batch(Protocol[Key]):
    """Sentences that are searched together."""

    @property
    def rows(self) -> int:
        """How many hypotheses are live."""

    @property
    def keys(self) -> list[Key]: ...

    @property
    def open(self) -> bool:
        """Whether jobs can be added now."""

    def add(self, jobs: Sequence[tuple[Key, Job]]) -> None: ...

    def drop(self, keys: Iterable[Key]) -> None: ...

    def step(self) -> list[tuple[Key, list[Hypothesis]]]:
        """One token for every hypothesis. Gives the jobs that ended, each with its hypotheses, best first."""


@runtime_checkable
class Searcher(Protocol):
    """A model that has a faster way than `Beam` to the same hypotheses."""

    def new_batch(self, settings: Settings, continues_word: Flags) -> Batch[Any]: ...


def new_batch(model: Model, settings: Settings, continues_word: Flags) -> Batch[Any]:
    if isinstance(model, Searcher):
        return model.new_batch(settings, continues_word)
    return Beam(model, settings, continues_word)


class Beam(Generic[Key]):
    """`continues_word` says for each target token whether it goes on with the word before it."""

    def __init__(self, model: Model, settings: Settings, continues_word: Flags) -> None:
        self._model, self._settings, self._continues_word = model, settings, continues_word
        self._decoding: Decoding | None = None
        self._sentences: dict[int, _Sentence[Key]] = {}
        self._rows: Rows = np.zeros(0, _ROW)
        self._banned: Ints = np.zeros((0, 0), np.int32)  # [rows, any] what each row's job bans throughout
        self._trail: dict[int, tuple[Rows, Floats]] = {}  # by step: the rows that were read, and their attention
        self._steps = self._added = self._model_rows = 0

    @property
    def rows(self) -> int:
        return len(self._rows)

    @property
    def keys(self) -> list[Key]:
        return [sentence.key for sentence in self._sentences.values()]

    @property
    def open(self) -> bool:
        return self._decoding is None or self._decoding.joinable or not self._sentences

    def add(self, jobs: Sequence[tuple[Key, Job]]) -> None:
        settings, sources = self._settings, [job.source for _, job in jobs]
        if self._decoding is not None and self._decoding.joinable:
            self._decoding.join(sources)
        else:
            self._decoding, self._model_rows = self._model.start(sources, settings.view.layer), 0
        rows = np.zeros(len(jobs), _ROW)
        for row, (key, job) in zip(rows, jobs, strict=True):
            tracked, forced = bool(job.constraints or job.forbidden), job.source.start + job.prefix
            automaton = automaton_of(job.constraints, job.forbidden, self._continues_word)
            self._sentences[self._added] = _Sentence(key, job, automaton, self._steps)
            row["sentence"], row["parent"] = self._added, self._model_rows
            row["token"], row["length"] = forced[0], 1 - len(forced)
            row["end"], row["max_length"] = job.end, job.max_length + automaton.shortest
            row["places"] = job.allocator.places(settings.beam, automaton.banks)
            row["margin"] = settings.margin_for(job)
            row["enforced"], row["tracked"] = job.allocator is not Allocator.PLAIN, tracked
            self._added, self._model_rows = self._added + 1, self._model_rows + 1
        self._rows = np.concatenate([self._rows, rows], dtype=_ROW)
        self._banned = stack_rows(self._banned, table_of([(job.end, *job.banned) for _, job in jobs]))

    def drop(self, keys: Iterable[Key]) -> None:
        unwanted = set(keys)
        self._sentences = {number: one for number, one in self._sentences.items() if one.key not in unwanted}
        kept = np.isin(self._rows["sentence"], list(self._sentences))
        self._rows, self._banned = self._rows[kept], self._banned[kept]

    def step(self) -> list[tuple[Key, list[Hypothesis]]]:
        assert self._decoding is not None
        rows = self._rows
        tracked = np.flatnonzero(rows["tracked"])
        moves = [
            self._sentences[number].automaton.moves(state)
            for number, state in rows[["sentence", "state"]][tracked].tolist()
        ]

        def spread(lists: list[tuple[int, ...]]) -> Ints:
            table = np.full((len(rows), max(map(len, lists), default=0)), NO_TOKEN, np.int32)
            table[tracked] = table_of(lists)
            return table

        # The end mark is banned from the top k and asked for by name, so its score is always known.
        advancing = np.where(rows["enforced"][:, None], spread([move.advancing for move in moves]), NO_TOKEN)
        wanted = np.concatenate([rows["end"][:, None], advancing], axis=1)
        banned = np.concatenate([self._banned, spread([move.banned for move in moves])], axis=1)
        mask = None
        if self._settings.inference_mask:
            mask = Plugged(spread([move.expected for move in moves]), np.zeros(len(rows), bool))
            mask.within_term[tracked] = [move.within_phrase for move in moves]
        step = Step(rows["parent"].copy(), rows["token"].copy(), self._settings.beam, wanted, banned, mask)
        scores = self._decoding.step(step)
        self._trail[self._steps], self._model_rows = (rows, scores.attention), len(rows)

        tokens, log_probs = self._candidates(step, scores)
        transitions = np.zeros((*tokens.shape, len(Transition._fields)), np.int32)
        if moves:
            transitions[tracked] = self._transitions(moves, tokens[tracked])
            incomplete = tracked[rows["enforced"][tracked] & [not move.complete for move in moves]]
            log_probs[incomplete, _END_COLUMN] = -np.inf
        self._rows = self._select(tokens, log_probs, transitions)
        self._banned = self._banned[self._rows["parent"]]
        self._steps += 1
        return self._retire()

    def _candidates(self, step: Step, scores: Scores) -> tuple[Ints, Floats]:
        """[rows, candidates]: the end mark, the tokens that advance a constraint, and the best others."""
        repeated = (scores.tokens[:, :, None] == step.wanted[:, None, :]).any(axis=2)
        tokens = np.concatenate([step.wanted, scores.tokens], axis=1)
        log_probs = np.concatenate([scores.wanted, np.where(repeated, -np.inf, scores.log_probs)], axis=1)
        for row in np.flatnonzero(self._rows["length"] < 0):
            job = self._sentences[self._rows["sentence"][row]].job
            tokens[row, -1] = (job.source.start + job.prefix)[self._rows["length"][row]]
            log_probs[row], log_probs[row, -1] = -np.inf, 0
        return tokens, log_probs + self._rows["log_prob"][:, None]

    def _transitions(self, moves: list[Moves], tokens: Ints) -> Ints:
        """[rows, candidates, the fields of a `Transition`]."""
        special = table_of([move.special for move in moves])
        table = np.zeros((len(moves), 2 + special.shape[1], len(Transition._fields)), np.int32)
        for row, move in zip(table, moves, strict=True):
            row[: len(move.transitions)] = move.transitions
        own = ((tokens[:, :, None] == special[:, None, :]) * np.arange(2, table.shape[1])).max(axis=2, initial=0)
        result: Ints = table[np.arange(len(moves))[:, None], np.where(own > 0, own, self._continues_word[tokens])]
        return result

    def _select(self, tokens: Ints, log_probs: Floats, transitions: Ints) -> Rows:
        rows, beam = self._rows, self._settings.beam
        transitions[rows["length"] < 0] = 0  # forced tokens meet no constraint
        states, banks, remaining = transitions.transpose(2, 0, 1)
        banks[~rows["enforced"]] = remaining[~rows["enforced"]] = 0
        # Length is reserved for the tokens that are still needed.
        fits = remaining < (rows["max_length"] - rows["length"])[:, None]
        fits[:, _END_COLUMN] = True
        row, column = np.nonzero(fits & (log_probs > -np.inf))
        sentence, bank, log_prob = rows["sentence"][row], banks[row, column], log_probs[row, column]
        order = np.lexsort((-log_prob, bank, sentence))
        best = run_starts(sentence[order], bank[order])
        close = log_prob[order] >= log_prob[order[best]] - rows["margin"][row[order]]
        ends = column[order] == _END_COLUMN

        for index in order[close & ends & (np.arange(len(order)) - best < beam)]:
            score = float(log_prob[index]) / (int(rows["length"][row[index]]) + 1) ** self._settings.length_exponent
            self._sentences[sentence[index]].finished.append((score, self._steps, row[index]))

        live = order[close & ~ends]
        ending = (rows["ending"][row] % (1 << 2 * _TOKEN_BITS)) << _TOKEN_BITS | tokens[row, column]
        # Recombination: of hypotheses with the same state and last tokens, a pruned beam keeps only the best.
        is_best = _firsts(sentence[live], states[row[live], column[live]], ending[live])
        live = live[is_best | np.isinf(rows["margin"][row[live]])]
        kept = live[allocate(sentence[live], bank[live], beam, rows["places"][row[live]])]
        result: Rows = rows[row[kept]]
        result["parent"], result["token"] = row[kept], tokens[row[kept], column[kept]]
        result["log_prob"], result["state"] = log_prob[kept], states[row[kept], column[kept]]
        result["length"] += 1
        result["ending"] = ending[kept]
        return result[self._hopeful(result)]

    def _hopeful(self, rows: Rows) -> Flags:
        """The full beam goes on until as many hypotheses have ended as it is wide; a pruned one stops sooner."""
        hopeful = np.ones(len(rows), bool)
        promise = rows["log_prob"] / (np.maximum(rows["length"], 0) + GRACE) ** self._settings.length_exponent
        for number, sentence in self._sentences.items():
            if sentence.finished:
                own, best = rows["sentence"] == number, max(sentence.finished)[0]
                full = len(sentence.finished) >= self._settings.beam
                # With constraints, poor hypotheses end early, so search goes on while a better one is possible.
                if full and not sentence.job.constraints:
                    hopeful[own] = False
                else:
                    hopeful[own] = (promise[own] > best) | (np.isinf(rows["margin"][own]) & (not full))
        return hopeful

    def _retire(self) -> list[tuple[Key, list[Hypothesis]]]:
        live = set(self._rows["sentence"].tolist())
        ended = [self._sentences.pop(number) for number in list(self._sentences) if number not in live]
        results = [
            (one.key, [self._trace(one, *end) for end in nlargest(one.job.n_best, one.finished, key=itemgetter(0))])
            for one in ended
        ]
        oldest = next((sentence.first_step for sentence in self._sentences.values()), self._steps)
        for step in range(next(iter(self._trail)), oldest):
            del self._trail[step]
        return results

    def _trace(self, sentence: _Sentence[Key], score: float, last_step: int, row: int) -> Hypothesis:
        source = sentence.job.source
        steps = range(sentence.first_step + len(source.start) - 1, last_step + 1)
        tokens, attention = [0] * len(steps), np.empty((len(steps), len(source.tokens)), np.float32)
        for position in reversed(range(len(steps))):
            rows, weights = self._trail[steps[position]]
            tokens[position], attention[position] = int(rows["token"][row]), weights[row, : len(source.tokens)]
            row = rows["parent"][row]
        return Hypothesis(tuple(tokens[1:]), score, self._settings.view.by_token(attention))


def _firsts(*keys: NDArray[Any]) -> Flags:
    """Whether each item is the first with its keys."""
    order, result = np.lexsort(keys), np.empty(len(keys[0]), bool)
    result[order] = run_starts(*(key[order] for key in keys)) == np.arange(len(order))
    return result


def search(
    model: Model, jobs: Iterable[Job], settings: Settings, continues_word: Flags, batch: int = 32
) -> list[list[Hypothesis]]:
    """Each job's hypotheses, on this thread."""
    beam: Batch[int] = new_batch(model, settings, continues_word)
    waiting = enumerate(jobs)
    results: dict[int, list[Hypothesis]] = {}
    while True:
        if beam.open and (joining := list(islice(waiting, batch - len(beam.keys)))):
            beam.add(joining)
        if not beam.rows:
            return [results[index] for index in range(len(results))]
        results.update(beam.step())
