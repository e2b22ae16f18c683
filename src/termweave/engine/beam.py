"""Beam search with its steps in compiled code. It gives the hypotheses that search/beam.py gives.

A step is one native call: the decoder, the output layer and the choice of successors. Python is left with setting
sentences up, reading finished ones out, and exploring the states that a sentence's constraints reach.
"""

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic

import numpy as np

from termweave.decoding import Flags, Ints
from termweave.engine.kernels import rows, search
from termweave.engine.kernels.compiler import Program, address_of
from termweave.engine.kernels.language import LANES
from termweave.engine.network import Buffers, Network
from termweave.engine.output import OutputLayer
from termweave.engine.runner import Runner, in_parts
from termweave.errors import ModelError
from termweave.search.allocators import Allocator
from termweave.search.beam import GRACE, Key
from termweave.search.constraints import automaton_of
from termweave.search.jobs import Hypothesis, Job, Settings

_RECORD = search.Sentence.dtype.itemsize


class _Sentence(Generic[Key]):
    """Owns the memory that its `record`, a `search.Sentence`, points to."""

    def __init__(
        self, key: Key, job: Job, slots: Ints, settings: Settings, network: Network, continues_word: Flags
    ) -> None:
        self.key, self._job, self._view = key, job, settings.view
        self.tracked = bool(job.constraints or job.forbidden)
        forced, source_count = job.source.start + job.prefix, len(job.source.tokens)
        required = {token for one in job.constraints for phrase in one.alternatives for token in phrase}
        forbidden = (token for phrase in job.forbidden for token in phrase)
        network.check_tokens("target", (job.end, *forced, *job.banned, *required, *forbidden, *job.source.candidates))
        if not job.source.start or min(job.n_best, settings.beam) < 1:
            raise ModelError("a job needs a start mark, and a beam and an n-best list of at least 1")

        self._automaton = automaton = automaton_of(job.constraints, job.forbidden, continues_word)
        self._moves: dict[int, array[int]] = {}  # by state
        max_length, options = max(job.max_length + automaton.shortest, 0), 1 + len(required) + settings.beam
        places = job.allocator.places(settings.beam, automaton.banks)
        self.size = max(len(forced) + max_length, source_count, places)  # of the buffers that it needs
        self._nodes = np.empty(len(forced) + places * max_length, search.Node.dtype)
        self._nodes[0] = 0, forced[0], 0, 0, self._moves_of(0), 0, 0.0
        self._attention = np.empty(len(self._nodes) * source_count + LANES, np.float32)
        self._best_nodes, self._best_scores = array("i", [-1] * job.n_best), array("f", [-math.inf] * job.n_best)
        self._tokens, self._slots = array("i", forced + job.source.candidates), slots
        scratch = search.OPTION_ARRAYS * places * options + automaton.banks * (2 + settings.beam)
        self._scratch = np.empty(scratch, np.int32)
        after_forced = address_of(self._tokens) + self._tokens.itemsize * len(forced)
        self.record = search.Sentence.packed(
            nodes=address_of(self._nodes),
            first=0,
            rows=1,
            length=1 - len(forced),
            finished=0,
            forced=after_forced,
            forced_count=len(forced),
            source=address_of(slots),
            source_count=source_count,
            candidates=after_forced,
            candidate_count=len(job.source.candidates),
            attention=address_of(self._attention),
            n_best=job.n_best,
            best_nodes=address_of(self._best_nodes),
            best_scores=address_of(self._best_scores),
            scratch=address_of(self._scratch),
            options=options,
            max_length=max_length,
            places=places,
            banks=automaton.banks,
            constrained=bool(job.constraints),
            margin=settings.margin_for(job),
        )

    def _moves_of(self, state: int) -> int:
        if state not in self._moves:
            job, moves = self._job, self._automaton.moves(state)
            enforced = job.allocator is not Allocator.PLAIN
            lists = (job.end, *moves.advancing * enforced), (job.end, *job.banned, *moves.banned), moves.special
            words = [moves.complete or not enforced, *map(len, lists), *lists[0], *lists[1], *lists[2]]
            for after, bank, remaining in moves.transitions:
                words += after, bank * enforced, remaining * enforced
            self._moves[state] = array("i", words)
        return address_of(self._moves[state])

    def explore(self, first: int, count: int) -> None:
        """Gives the live nodes the moves of their states. The kernel gave them their parents'."""
        live = self._nodes[first : first + count]
        live["moves"] = [self._moves_of(state) for state in live["state"].tolist()]

    def hypotheses(self, node_count: int) -> list[Hypothesis]:
        source, found = self._job.source, []
        parents, tokens = self._nodes["parent"][:node_count].tolist(), self._nodes["token"][:node_count].tolist()
        attention = self._attention[:-LANES].reshape(len(self._nodes), -1)
        for node, score in zip(self._best_nodes, self._best_scores, strict=True):
            if node >= 0:
                path = [node]
                while node:
                    path.append(node := parents[node])
                steps = path[::-1][len(source.start) - 1 :]
                aligned = self._view.by_token(attention.take(steps, axis=0))
                found.append(Hypothesis(tuple([tokens[node] for node in steps[1:]]), score, aligned))
        return found


class CompiledBeam(Generic[Key]):
    open = True

    def __init__(self, network: Network, settings: Settings, continues_word: Flags) -> None:
        self._network, self._settings, self._runner = network, settings, Runner(network, (settings.view.layer,))
        self._continues_word = np.zeros(max(len(continues_word), network.description.target_vocabulary), bool)
        self._continues_word[: len(continues_word)] = continues_word
        self._sentences: list[_Sentence[Key]] = []
        self._records = bytearray()  # a `search.Sentence` for each
        self._batch = np.zeros(2, np.int64)  # a `search.Batch`
        self._counts: list[int] = []  # each sentence's rows
        self._size = 0
        self._buffers: Buffers | None = None

    @property
    def rows(self) -> int:
        return sum(self._counts)

    @property
    def keys(self) -> list[Key]:
        return [sentence.key for sentence in self._sentences]

    def add(self, jobs: Sequence[tuple[Key, Job]]) -> None:
        slots = self._runner.encode([job.source for _, job in jobs], self._slots_in_use())
        shared = self._settings, self._network, self._continues_word
        added = [_Sentence(key, job, own, *shared) for (key, job), own in zip(jobs, slots, strict=True)]
        self._sentences += added
        self._records += b"".join(one.record for one in added)
        self._counts += [1] * len(added)
        self._size = max(self._size, *(one.size for one in added))

    def drop(self, keys: Iterable[Key]) -> None:
        unwanted = set(keys)
        self._remove([index for index, one in enumerate(self._sentences) if one.key in unwanted])

    def _remove(self, indices: list[int]) -> None:
        for index in reversed(indices):
            del self._sentences[index], self._counts[index], self._records[index * _RECORD : (index + 1) * _RECORD]

    def step(self) -> list[tuple[Key, list[Hypothesis]]]:
        slots = self._runner.allocate(self.rows, self._slots_in_use())
        if (buffers := self._runner.buffers_for(self._size)) is not self._buffers:
            self._buffers, self._program = buffers, self._step_program(buffers)
        for part, own_rows in in_parts(self._counts, buffers.row_count):
            self._point_at(part.start, part.stop)
            count = own_rows.stop - own_rows.start
            buffers.slots[:count] = slots[own_rows]
            self._program.run(count)
        self._counts, firsts = (search.Sentence.column(self._records, field) for field in ("rows", "first"))
        for sentence, first, count in zip(self._sentences, firsts, self._counts, strict=True):
            if sentence.tracked and count:
                sentence.explore(first, count)
        ended = [index for index, count in enumerate(self._counts) if not count]
        results = [(self._sentences[index].key, self._sentences[index].hypotheses(firsts[index])) for index in ended]
        self._remove(ended)
        return results

    def _point_at(self, first: int, end: int) -> None:
        if first < end:
            self._batch[0] = address_of(self._records) + first * _RECORD
        self._batch[1] = end - first

    def _slots_in_use(self) -> Iterator[Ints]:
        """A generator, so that they are looked for only when the pool runs out."""
        taken, program = np.zeros(self._runner.slot_count, bool), Program(self._network.library)
        self._point_at(0, len(self._sentences))
        program.add(search.mark_slots, self._batch, taken)
        program.run(0)
        yield np.flatnonzero(taken).astype(np.int32)

    def _step_program(self, buffers: Buffers) -> Program:
        network, beam, program = self._network, self._settings.beam, Program(self._network.library)
        output, size = OutputLayer(network, buffers.row_count, network.shortlisted), buffers.list_size
        keys = (
            array
            for one in (buffers.target_keys, buffers.source_keys)
            for array in (one.slots, one.counts, one.own_counts)
        )
        inputs = buffers.slots, buffers.tokens, buffers.positions
        program.add(search.gather, self._batch, beam, *inputs, size, *keys, output.queries)
        program.extend(buffers.decoder)
        program.add(rows.scale, buffers.hidden, network.width, float(network.description.output_scale), output.states)
        program.extend(output.program)
        penalties = (np.arange(size + GRACE + 1) ** self._settings.length_exponent).astype(np.float32)
        attention = buffers.attention[self._settings.view.layer]
        program.add(search.advance, self._batch, beam, attention, size, self._continues_word, penalties, GRACE)
        return program
