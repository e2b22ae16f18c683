"""The contract between a sentence and whatever translates it. Only text crosses it, never tokens.

A sentence's `Work` is a generator that yields requests and is sent their candidates, so a back end can run the
retries of one sentence beside the first drafts of others.
"""

from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, Protocol, TypeVar

from termweave.alignment.links import SoftAlignment
from termweave.decoding import AlignmentLayer
from termweave.languages import Language
from termweave.languages.grammar import Formality
from termweave.search.allocators import Allocator
from termweave.text.subwords import Span


class Capability(Flag):
    """What a back end can do beside translating. It is never asked for anything else."""

    NONE = 0
    CONSTRAIN = auto()  # obey `Phrase.required`, `Request.forbidden` and `Request.without_unknown`
    PREFIX = auto()  # go on from `Request.prefix`
    SCORE = auto()  # answer a `ScoreRequest`
    ALIGN = auto()  # give `Candidate.alignment`
    TERMS = auto()  # take `Phrase.given` as a hint
    INSTRUCT = auto()  # read `Request.brief`, as a language model can
    SWITCH = auto()  # take a given term in place of its source words, which it then no longer sees


class Defect(Flag):
    """What a back end saw to be wrong with an answer, and cut out where it could."""

    NONE = 0
    UNRELATED = auto()  # it is no translation of the text, but a reply to it or a refusal
    CUT_OFF = auto()
    CHATTER = auto()  # remarks, alternatives, or placeholders of its own making
    TAGS = auto()  # it lost, doubled or crossed some of `Brief.tags`


@dataclass(frozen=True, slots=True)
class Context:
    """What a language model is shown beside a text. Other models ignore it."""

    before: str = ""  # the text before it, in the source language
    after: str = ""
    comment: str = ""  # a developer's, for translators


@dataclass(frozen=True, slots=True)
class Brief:
    """Wishes, which unlike constraints may not be met."""

    context: Context = Context()
    formality: Formality | None = None
    tags: tuple[Span, ...] = ()  # well nested, outer ones first; the alignment is to show where they went
    copies: tuple[str, ...] = ()  # stand-ins and codes that must come back as they are
    avoided: tuple[str, ...] = ()
    notes: tuple[tuple[str, str], ...] = ()  # a term's target, and what the glossary says of it
    corrections: tuple[str, ...] = ()  # in English sentences, what earlier answers got wrong


@dataclass(frozen=True, slots=True)
class Phrase:
    """A stretch of the request's text whose translation is known: a term, a stand-in or a name."""

    span: Span
    forms: tuple[str, ...]  # any will do; the first is preferred
    given: bool = False
    required: bool = False


@dataclass(frozen=True, slots=True)
class Request:
    """Answered with up to `n_best` candidates, best first; with none if its constraints contradict each other."""

    text: str
    phrases: tuple[Phrase, ...] = ()
    forbidden: frozenset[str] = frozenset()
    prefix: str = ""
    without_unknown: bool = False
    allocator: Allocator = Allocator.DYNAMIC  # how search shares its beam, where phrases are required
    n_best: int = 1
    brief: Brief = Brief()


@dataclass(frozen=True, slots=True)
class ScoreRequest:
    """Answered with a candidate for each (source, target), whose score is the target's whole log-probability."""

    pairs: tuple[tuple[str, str], ...]
    complete: bool = True  # otherwise the targets are only beginnings, and get no alignment


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str  # with `UNKNOWN_MARK` for a letter that the model couldn't write
    score: float = 0.0  # of a translation, the mean log-probability of its tokens
    alignment: SoftAlignment | None = None
    truncated: bool = False  # it was stopped at the length limit
    defects: Defect = Defect.NONE


@dataclass(frozen=True, slots=True)
class Calibration:
    """A model's habits. The defaults serve until `calibrate` has measured them."""

    stand_ins: tuple[str, ...] = ("X{}", "Q{}Z")  # styles of names for placeholders, the most surely copied first
    takes_quotes: bool = True  # a sentence in quotation marks is translated as it is without them
    neglect: float = 0.1  # attention below this ties no words together
    alignment_layer: AlignmentLayer = AlignmentLayer()  # noqa: RUF009 - a tuple
    longest_sentence: int = 88  # tokens; past this, models trained on single sentences leave clauses out
    reads_titles: bool = False  # a sentence in Title Case is translated as it is in ordinary case


Result = TypeVar("Result")
Work = Generator[Request | ScoreRequest, list[Candidate], Result]
Submit = Callable[[Work[Any]], "Future[Any]"]


def ask(request: Request | ScoreRequest) -> Work[list[Candidate]]:
    return (yield request)


class Backend(Protocol):
    """Serves one language pair, to any number of threads."""

    name: str
    fingerprint: str  # changes when its model does
    pair: tuple[str, str]  # as tags, such as "pt-BR"
    pairs: tuple[tuple[str, str], ...]  # all that `with_pair` takes
    source: Language
    target: Language
    capabilities: Capability
    term_method: str | None  # how it takes terms, as `--terms` names it
    calibration: Calibration
    window: int  # how many sentences it needs in hand to stay busy

    def with_pair(self, source: str, target: str) -> "Backend": ...

    def can_read(self, character: str) -> bool: ...

    def length(self, text: str) -> int:
        """A source text's length, in the units of `Calibration.longest_sentence`."""

    def submitter(self, beam: int) -> Submit:
        """For one caller's work. Cancelling a future drops its work."""
