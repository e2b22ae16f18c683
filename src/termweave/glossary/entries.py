"""A glossary's entries, and their occurrences in a text."""

from collections.abc import Callable
from dataclasses import dataclass

from termweave.errors import InputError, LimitError
from termweave.files import StrPath
from termweave.languages import Language
from termweave.languages.grammar import Gender, Use

Skip = Callable[[str], None] | None  # a reader tells it each term that has no counterpart, and so gives no entry

MAX_TERM_LENGTH = 1000
_USES = {"noun": Use.NOUN, "verb": Use.VERB, "adjective": Use.ADJECTIVE}


@dataclass(frozen=True, slots=True)
class Entry:
    """A source term and its translations. With an empty `source`, its `forbidden` terms are banned everywhere."""

    source: str
    targets: tuple[str, ...]  # all are accepted, and the first is preferred; empty if the entry only forbids
    forbidden: tuple[str, ...] = ()
    exact: bool = False  # the target must not be inflected
    part_of_speech: str | None = None  # "noun", "verb", "adjective", ...
    note: str = ""
    gender: str | None = None  # of the preferred target: "masculine", "feminine" or "neuter"

    def __post_init__(self) -> None:
        if self.gender is not None and self.gender not in tuple(Gender):
            raise InputError(f"a gender must be one of {', '.join(Gender)}, not {self.gender!r:.40}")

    @property
    def use(self) -> Use:
        return _USES.get(self.part_of_speech or "", Use.UNKNOWN)

    def use_in(self, target: Language) -> Use:
        """Where the glossary names no part of speech, the targets may show it."""
        if self.part_of_speech or self.do_not_translate:
            return self.use
        uses = {target.part_of_speech(term) for term in self.targets or self.forbidden}
        return uses.pop() if len(uses) == 1 else Use.UNKNOWN

    @property
    def do_not_translate(self) -> bool:
        return self.targets[:1] == (self.source,)


@dataclass(frozen=True, slots=True)
class Match:
    entry: Entry
    start: int
    end: int
    inflected: bool = False  # the text has another form than the entry, not counting case
    doubtful: bool = False  # the word may be another part of speech than the entry's
    use: Use = Use.UNKNOWN  # as far as the text shows it


def check_length(entry: Entry, path: StrPath | None = None) -> Entry:
    for term in (entry.source, *entry.targets, *entry.forbidden):
        if len(term) > MAX_TERM_LENGTH:
            raise LimitError(f"the term {term[:40]!r}... is past the limit of {MAX_TERM_LENGTH:,} characters", path)
    return entry
