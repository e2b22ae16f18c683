"""Which phrases a hypothesis has met, as an automaton whose states are built when search first reaches them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from termweave.decoding import NO_TOKEN, Flags, Tokens


@dataclass(frozen=True, slots=True)
class Constraint:
    """One of `alternatives` must occur, on tokens that no other constraint uses."""

    alternatives: tuple[Tokens, ...]
    whole_word: bool = False  # the token after it must not continue its word


# One way to read the tokens so far: how often each constraint is still needed, and the start of a phrase at the end.
# A state keeps every reading that may still matter, so "a b" is found in "a a b", and "a" beside "a b" in "a b a".
Reading = tuple[tuple[int, ...], Tokens]
State = tuple[frozenset[Reading], frozenset[Tokens]]  # the readings, and the starts of forbidden phrases at the end


class Transition(NamedTuple):
    """Where a token leads."""

    state: int
    bank: int
    remaining: int  # the fewest tokens that would meet all constraints from there


@dataclass(frozen=True, slots=True)
class Moves:
    """All that search needs to know of a state."""

    advancing: Tokens  # tokens that bring a needed phrase nearer
    expected: Tokens  # the next tokens of started phrases or, if none is started, the first tokens of needed ones
    within_phrase: bool  # whether one is started
    banned: Tokens
    special: Tokens  # tokens with a transition of their own
    transitions: tuple[Transition, ...]  # for any other word start, any other word part, and each `special`
    complete: bool  # whether all constraints are met, so that the sentence may end

    def after(self, token: int) -> Transition:
        """For a token that is special, or that starts a word."""
        return self.transitions[2 + self.special.index(token) if token in self.special else 0]


class Automaton:
    """States are numbers; 0 is the start. A state's bank counts the constraint tokens that it has met."""

    def __init__(self, constraints: Iterable[Constraint], forbidden: Iterable[Tokens], continues_word: Flags) -> None:
        counts = Counter(constraints)
        self._constraints, self._continues_word = list(counts), continues_word
        self._longest = [max(map(len, constraint.alternatives)) for constraint in counts]
        self._shortest = [min(map(len, constraint.alternatives)) for constraint in counts]
        self.banks = 1 + _dot(self._longest, counts.values())
        self.shortest = _dot(self._shortest, counts.values())
        self._branches: dict[Tokens, list[tuple[int, Tokens]]] = {}  # a phrase's start -> (constraint, the rest)
        for index, constraint in enumerate(counts):
            for phrase in constraint.alternatives:
                for cut in range(len(phrase) + 1):
                    self._branches.setdefault(phrase[:cut], []).append((index, phrase[cut:]))
        self._forbidden = set(forbidden)
        self._forbidden_next: dict[Tokens, set[int]] = {}
        for phrase in self._forbidden:
            for cut, token in enumerate(phrase):
                self._forbidden_next.setdefault(phrase[:cut], set()).add(token)
        self._states: list[State] = []
        self._transitions: dict[State, Transition] = {}
        self._moves: dict[int, Moves] = {}
        self._transition((frozenset({(tuple(counts.values()), ())}), frozenset()))

    def moves(self, state: int) -> Moves:
        if state not in self._moves:
            self._moves[state] = self._explore(self._states[state])
        return self._moves[state]

    def _open(self, needed: tuple[int, ...], started: Tokens) -> list[tuple[int, Tokens]]:
        return [(index, rest) for index, rest in self._branches.get(started, ()) if needed[index]]

    def _settled(self, readings: Iterable[Reading], word_ended: bool) -> set[tuple[int, ...]]:
        """What is needed if each started phrase is given up or, where it is whole, counted."""
        result = set()
        for needed, started in readings:
            result.add(needed)
            for index, rest in self._open(needed, started):
                if not rest and (word_ended or not self._constraints[index].whole_word):
                    result.add((*needed[:index], needed[index] - 1, *needed[index + 1 :]))
        return {one for one in result if not any(other != one and all(map(int.__le__, other, one)) for other in result)}

    def _explore(self, state: State) -> Moves:
        readings, begun = state
        settled = {word_ended: self._settled(readings, word_ended) for word_ended in (True, False)}
        continuing = {rest[0] for reading in readings if reading[1] for _, rest in self._open(*reading) if rest}
        starting = {rest[0] for needed in settled[True] for _, rest in self._open(needed, ())}
        # Each start of a forbidden phrase that one more token would make.
        risky = {(*start, token) for start in (*begun, ()) for token in self._forbidden_next.get(start, ())}
        banned = {phrase[-1] for phrase in risky & self._forbidden}
        special = sorted((continuing | starting | {phrase[-1] for phrase in risky}) - banned)

        def after(token: int, word_ended: bool) -> Transition:
            fresh = {(needed, ()) for needed in settled[word_ended]}
            longer = {(needed, (*started, token)) for needed, started in {r for r in readings if r[1]} | fresh}
            alive = fresh | {reading for reading in longer if self._open(*reading)}
            return self._transition((frozenset(alive), frozenset(phrase for phrase in risky if phrase[-1] == token)))

        transitions = [after(NO_TOKEN, True), after(NO_TOKEN, False)]
        transitions += [after(token, not self._continues_word[token]) for token in special]
        return Moves(
            advancing=tuple(sorted((continuing | starting) - banned)),
            expected=tuple(sorted(continuing or starting)),
            within_phrase=bool(continuing),
            banned=tuple(sorted(banned)),
            special=tuple(special),
            transitions=tuple(transitions),
            complete=any(not any(needed) for needed in settled[True]),
        )

    def _transition(self, state: State) -> Transition:
        if state not in self._transitions:
            banks, remaining = [], []
            for needed, started in state[0]:
                met, unmet = self.banks - 1 - _dot(self._longest, needed), _dot(self._shortest, needed)
                banks.append(met)
                remaining.append(unmet)
                for index, rest in self._open(needed, started) if started else ():
                    banks.append(met + (len(started) if rest else self._longest[index]))
                    remaining.append(unmet - self._shortest[index] + len(rest))
            self._transitions[state] = Transition(len(self._states), max(banks), min(remaining))
            self._states.append(state)
        return self._transitions[state]


def _dot(left: Iterable[int], right: Iterable[int]) -> int:
    return sum(map(int.__mul__, left, right))


_UNCONSTRAINED = Automaton((), (), np.zeros(0, bool))


def automaton_of(constraints: Sequence[Constraint], forbidden: Sequence[Tokens], continues_word: Flags) -> Automaton:
    return Automaton(constraints, forbidden, continues_word) if constraints or forbidden else _UNCONSTRAINED
