"""What the pipeline and a language tell each other about a term's place in a sentence."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from termweave.text.edits import Edit
from termweave.text.subwords import Span


class Use(Enum):
    """The part of speech that a word has in its sentence."""

    NOUN = auto()
    VERB = auto()
    ADJECTIVE = auto()
    UNCLEAR = auto()  # the word can be a noun or a verb, and nothing shows which
    UNKNOWN = auto()  # nothing shows which, and nothing says that it can be either


class Gender(StrEnum):
    MASCULINE = "masculine"
    FEMININE = "feminine"
    NEUTER = "neuter"


class Formality(StrEnum):
    MORE = "more"
    LESS = "less"


@dataclass(frozen=True, slots=True)
class Slot:
    """The words of a translation that a term is to replace."""

    text: str
    span: Span  # whole words, without the determiner
    term: str  # as the glossary gives it
    # The model chose these words itself, so they and their neighbours show the form that is needed. Otherwise they
    # are the term, which the model copied or was forced to write, in any form and with any determiner.
    native: bool = True
    use: Use = Use.UNKNOWN  # the term's part of speech, if the glossary names it
    plural: bool = False  # the source has the noun's plural, or the verb's form that is spelled like one
    exact: bool = False  # the term stays as it is, though its neighbours still agree with it
    gender: Gender | None = None  # of the term's noun: the glossary's, or else the language's, or else the model's
    joined: tuple[bool, bool] = (False, False)  # the words also translate a source word before the term; after it
    pronouns: tuple[Span, ...] = ()  # later words that translate a pronoun, such as "it", that may mean the term
    share: Callable[[Span], float] = lambda span: 0.0  # of a stretch's attention, what goes to the source term
    beside: tuple[Span | None, Span | None] = (None, None)  # the words for the source's words before and after it
    source_use: Use = Use.UNKNOWN
    inflected: bool = False  # the source has another form than the entry
    past: bool = False  # which is a past tense or a participle


@dataclass(frozen=True, slots=True)
class Fitting:
    """One grammatical way to fill a slot. The model chooses among several."""

    term: Edit  # the term in its form, with any compound that it is a part of
    others: tuple[Edit, ...] = ()  # the words that agree with it, or that move; none overlaps another
    sure: bool = True  # false gives the warning "term-form"
    penalty: float = 0.0  # taken from its log-probability, for a reading that is possible but rare
    resume: bool = False  # words further on may have to agree, so the model writes the rest again


@dataclass(frozen=True, slots=True)
class Address:
    """Words by which a text addresses its reader: a pronoun, a possessive or a command."""

    span: Span
    formality: Formality
    converted: tuple[tuple[Edit, ...], ...] = ()  # each way to say it with the other formality; the model chooses
    bare: bool = False  # a verb without a pronoun, which may be spelled like another form
