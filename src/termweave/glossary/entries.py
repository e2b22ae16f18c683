"""A glossary's entries, and their occurrences in a text."""

from dataclasses import dataclass

from termweave.errors import LimitError
from termweave.files import StrPath

MAX_TERM_LENGTH = 1000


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


def check_length(entry: Entry, path: StrPath | None = None) -> Entry:
    for term in (entry.source, *entry.targets, *entry.forbidden):
        if len(term) > MAX_TERM_LENGTH:
            raise LimitError(f"the term {term[:40]!r}... is past the limit of {MAX_TERM_LENGTH:,} characters", path)
    return entry
