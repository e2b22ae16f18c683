"""What the rules of agreement need from a language: the forms of its words, and a few facts of its syntax."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, Flag, auto
from functools import cached_property, lru_cache

import regex

from termweave.languages.base import memoised
from termweave.languages.inflecting import LONGEST_WORD
from termweave.languages.slavic.cells import ANY, Cells, cells

_MOST_PARADIGMS = 2048  # remembered; a verb's has hundreds of forms


class Kind(Enum):
    """How a form behaves in a sentence. A verb has forms of most kinds."""

    NOUN = auto()
    ADJECTIVE = auto()  # with determiners and declined participles
    SHORT = auto()  # an adjective or participle that is only a predicate
    NUMERAL = auto()
    PRONOUN = auto()
    FINITE = auto()  # its cells are its subject's
    INFINITIVE = auto()
    CONVERB = auto()
    ADVERB = auto()
    PREPOSITION = auto()  # its cells are those that it governs
    OTHER = auto()


class Mark(Flag):
    """What stays the same when a form changes to agree."""

    NONE = 0
    FIRST = auto()  # person; the third has no mark
    SECOND = auto()
    PAST = auto()
    PRESENT = auto()  # of a perfective verb, this means the future
    FUTURE = auto()  # only "to be" has one
    COMMAND = auto()
    CONDITIONAL = auto()
    IMPERSONAL = auto()
    ACTIVE = auto()  # participle
    PASSIVE = auto()
    VERBAL = auto()  # noun
    COMPARATIVE = auto()
    SUPERLATIVE = auto()
    NEGATED = auto()
    AFTER_PREPOSITION = auto()


PERSON, PARTICIPLE, DEGREE = Mark.FIRST | Mark.SECOND, Mark.ACTIVE | Mark.PASSIVE, Mark.COMPARATIVE | Mark.SUPERLATIVE


class Count(Enum):
    """The classes of numbers that a counted noun tells apart."""

    ONE = auto()
    FEW = auto()
    MANY = auto()


@dataclass(frozen=True, slots=True)
class Form:
    text: str  # in lower case
    kind: Kind
    cells: Cells = ANY
    marks: Mark = Mark.NONE
    lemma: str = ""
    lexeme: Hashable = None  # the key to its paradigm
    rare: bool = False
    guessed: bool = False  # the dictionary lacks the word
    perfective: bool | None = None
    transitive: bool | None = None

    @property
    def is_verbal(self) -> bool:
        return self.kind in (Kind.FINITE, Kind.INFINITIVE, Kind.CONVERB) or bool(self.marks & PARTICIPLE)


def governing(table: Mapping[str, str]) -> dict[str, tuple[Cells, ...]]:
    """The cases that each word governs, the commonest first, from a table of cases and their words."""
    return {word: tuple(map(cells, cases.split())) for cases, words in table.items() for word in words.split()}


class Morphology:
    prepositions: Mapping[str, tuple[Cells, ...]]
    objects: Mapping[str, tuple[Cells, ...]]  # common verbs whose object is not in the accusative
    coordinators: frozenset[str]
    subordinators: frozenset[str]
    particles: frozenset[str]
    negations: frozenset[str]
    modals: frozenset[str]  # words such as "cannot" that head a clause without a subject
    quantifiers: frozenset[str]  # they take the genitive
    pointers: frozenset[str]  # "this", which may be the subject of "is"
    partitives: frozenset[str]  # the "of" of "one of"
    few: frozenset[str]  # the lemmas of two, three and four
    vocalising: Mapping[tuple[str, ...], str]  # a preposition's spellings, and what the second stands before
    relative: str
    copula: str
    reflexives: frozenset[str] = frozenset()  # those that are words of their own
    reflexive_suffix = ""
    clitics: frozenset[str] = frozenset()  # they take a clause's second place, and a reflexive comes after them
    has_gaps = False  # its paradigms may lack forms that the word list has
    drops_subjects = True
    adjectives_follow = False
    negates_with_genitive = False

    @cached_property
    def uninflected(self) -> frozenset[str]:
        return self.coordinators | self.subordinators | self.particles | self.negations | self.modals

    def _analyse(self, word: str) -> Iterable[Form]:
        raise NotImplementedError

    def _generate(self, lexeme: Hashable) -> Iterable[Form]:
        raise NotImplementedError

    def vocalised(self, preposition: str, word: str) -> str:
        """A preposition as it is spelled before a word."""
        for spellings, before in self.vocalising.items():
            if preposition in spellings:
                return spellings[bool(regex.match(before, word.lower()))]
        return preposition

    def count(self, number: int) -> Count:
        raise NotImplementedError

    def counted(self, count: Count | None, group: Cells) -> tuple[Cells, Cells]:
        """The cells of a noun and of its adjectives after a numeral, given those of the whole group."""
        raise NotImplementedError

    def as_noun(self, word: str, gender: Cells) -> Iterable[Form]:
        """Guesses at a word that is known to be a noun in the nominative, of one of these genders."""
        return ()

    def spellings(self, form: str) -> Iterable[str]:
        """The ways to write a form, the usual one first."""
        return (form,)

    @memoised
    def analyse(self, word: str) -> tuple[Form, ...]:
        """What a word may be, the likeliest first."""
        word = word.lower()
        if len(word) > LONGEST_WORD or not word.replace("-", "").isalpha():
            return ()
        return tuple(sorted(self._analyse(word), key=lambda form: form.rare))

    def likely(self, word: str) -> tuple[Form, ...]:
        forms = self.analyse(word)
        return tuple(form for form in forms if not form.rare) or forms

    def paradigm(self, form: Form) -> tuple[Form, ...]:
        return (form,) if form.lexeme is None else self._paradigm(form.lexeme)

    @cached_property
    def _paradigm(self) -> Callable[[Hashable], tuple[Form, ...]]:
        return lru_cache(_MOST_PARADIGMS)(lambda lexeme: tuple(self._generate(lexeme)))

    def inflect(self, form: Form, wanted: Cells, kind: Kind | None = None, marks: Mark | None = None) -> list[str]:
        """A word's spellings for some cells, the usual one first. It keeps its kind and marks unless given others."""
        kind, marks = kind or form.kind, form.marks if marks is None else marks
        found = [one for one in self.paradigm(form) if one.cells & wanted and one.kind is kind and one.marks == marks]
        usual = [one for one in found if not one.rare] or found
        return list(dict.fromkeys(next(iter(self.spellings(one.text))) for one in usual))
