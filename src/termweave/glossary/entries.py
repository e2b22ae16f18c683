"""A glossary's entries, and their occurrences in a text."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entry:
    """A source term and its translations. With an empty `source`, its `forbidden` terms are banned everywhere."""

    source: str
    targets: tuple[str, ...]  # all are accepted, and the first is preferred; empty if the entry only forbids
    forbidden: tuple[str, ...] = ()
    exact: bool = False  # the target must not be inflected
    part_of_speech: str | None = None  # "noun", "verb", "adjective", ...
    note: str = ""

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
