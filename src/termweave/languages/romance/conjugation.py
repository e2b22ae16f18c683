"""Verbs' forms. A language generates them; a word is analysed by guessing infinitives and generating those."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from termweave.languages.base import memoised
from termweave.languages.dictionary import listed_forms, listed_lemma
from termweave.languages.inflecting import LONGEST_WORD


class Tense(Enum):
    INFINITIVE = auto()
    GERUND = auto()
    PARTICIPLE = auto()
    IMPERATIVE = auto()
    PRESENT = auto()
    IMPERFECT = auto()
    PAST = auto()
    FUTURE = auto()
    CONDITIONAL = auto()
    SUBJUNCTIVE = auto()
    PAST_SUBJUNCTIVE = auto()


class Cell(NamedTuple):
    tense: Tense
    person: int = 0  # 1 to 3 in the singular, 4 to 6 in the plural; 0 where the form has none


Paradigm = dict[Cell, str]
INFINITIVE, GERUND, PARTICIPLE = Cell(Tense.INFINITIVE), Cell(Tense.GERUND), Cell(Tense.PARTICIPLE)


def persons(tense: Tense, forms: Iterable[str]) -> Paradigm:
    """From the first person on. "-" stands for a form that doesn't exist."""
    return {Cell(tense, person): form for person, form in enumerate(forms, 1) if form != "-"}


def table(rows: str) -> dict[str, list[str]]:
    """Rows such as "key: one two", each ended by a semicolon or a line break."""
    pairs = (row.split(":") for row in re.split("[;\n]", rows) if row.strip())
    return {key.strip(): values.split() for key, values in pairs}


def longest_ending(word: str, endings: Iterable[str]) -> str | None:
    return max(filter(word.endswith, endings), key=len, default=None)


class Conjugation:
    """As it stands, it knows no verb."""

    models: tuple[str, ...] = ()  # infinitives' endings, each with a conjugation of its own
    productive: tuple[str, ...] = ()  # those that a new verb may have
    stem_changes: tuple[tuple[str, str], ...] = ()  # patterns that undo a change of the stem

    def __init__(self, code: str) -> None:
        self.code = code

    def _conjugate(self, infinitive: str) -> Paradigm:
        return {}

    @memoised
    def paradigm(self, infinitive: str) -> Paradigm:
        return self._conjugate(infinitive) if infinitive.endswith(self.models) else {}

    def has_form(self, infinitive: str, form: str) -> bool:
        return listed_lemma(form, self.code) == infinitive

    @memoised
    def is_verb(self, word: str) -> bool:
        """Whether the dictionary confirms that this is an infinitive."""
        forms = self.paradigm(word) if listed_lemma(word, self.code) else {}
        return any(self.has_form(word, form) for cell, form in forms.items() if form != word and self._tells(cell))

    def _tells(self, cell: Cell) -> bool:
        """Whether the form can't be one of a noun that ends like an infinitive."""
        return True

    def may_be_verb(self, word: str) -> bool:
        """Also true of a word with a verb's ending, of which the dictionary has no other form."""
        is_new = len(word) > 4 and word.endswith(self.productive) and not listed_forms(word, self.code)
        return (is_new and listed_lemma(word, self.code) in (None, word)) or self.is_verb(word)

    def split_clitics(self, word: str) -> tuple[str, str]:
        """A verb, and the pronouns that are written in one word with it."""
        return word, ""

    def with_clitics(self, verb: str, clitics: str) -> str:
        return verb + clitics

    @memoised
    def analyses(self, word: str, guess: bool = False) -> tuple[tuple[str, Cell], ...]:
        """Each infinitive and cell that gives the word. With `guess`, of verbs that the dictionary lacks."""
        infinitives = dict.fromkeys(self._infinitives(word)) if len(word) <= LONGEST_WORD else {}
        verbs = filter(self.may_be_verb if guess else self.is_verb, infinitives)
        return tuple((verb, cell) for verb in verbs for cell, form in self.paradigm(verb).items() if form == word)

    def in_person(self, word: str, old: int, new: int) -> str | None:
        """A finite verb in another person of the same tense."""
        own = ((verb, cell) for verb, cell in self.analyses(word) if cell.person == old)
        for verb, cell in sorted(own, key=lambda one: (one[1].tense is Tense.IMPERATIVE, one[1].tense.value)):
            return self.paradigm(verb).get(cell._replace(person=new))
        return None

    def auxiliary_in_person(self, word: str, following: str, person: int) -> str | None:
        """Of an auxiliary whose forms aren't those of the full verb."""
        return None

    def _infinitives(self, word: str) -> Iterable[str]:
        yield listed_lemma(word, self.code) or word
        for cut in range(len(word) + 1):
            for model in self._models_by_ending.get(word[cut:], ()):
                yield word[:cut] + model
                yield from (re.sub(*change, word[:cut]) + model for change in self.stem_changes)

    @cached_property
    def _models_by_ending(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for model in self.models:
            for ending in set(self.paradigm(model).values()):
                index[ending].append(model)
        return index
