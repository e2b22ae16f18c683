"""The one interface of every format: segments out, translations in."""

from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from termweave.documents.core.inline import codes_of, texts_of
from termweave.documents.core.scripts import unseal
from termweave.errors import InputError, LimitError
from termweave.files import MEBIBYTE, StrPath
from termweave.languages import codes as languages
from termweave.text.markup import Marked

if TYPE_CHECKING:
    from termweave.documents.core.buffer import SourceBuffer
    from termweave.documents.messages.dialect import Dialect

LARGEST_TEXT = 32 * MEBIBYTE
DEEPEST_NESTING = 100


class UnsupportedError(InputError):
    """The file is of a kind that termweave doesn't translate."""


@dataclass(slots=True, eq=False)  # freezing it would double the time to make one
class Segment:
    text: Marked
    place: str  # for people: "line 12, menu.open"
    key: str  # finds the same segment in a translated copy of the file
    target: Marked | None = None  # the translation that the file already holds
    draft: bool = False  # the file marks that translation as unreviewed
    dialect: "Dialect | None" = None  # of a string that stays whole, with its placeholders and branches as text


Warn = Callable[[Segment, str, str], None]  # takes a segment, a kind of warning and a message


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """What a format needs to know to read a file."""

    name: StrPath | None
    target: str | None = None  # decides the plural forms, and the language that is written into the file
    overwrite: bool = False
    source: str | None = None  # the language that the file is in
    dialects: Sequence[str] = ()  # of a program's strings; without any, they are recognised
    placeholders: Sequence[str] = ()  # the user's own, as regular expressions
    anchors: Collection[str] = ()  # the fragments that other pages link to
    refresh: bool = False  # the translations that the file marks as unreviewed are made again
    divided: Container[int] | None = None  # if given, strings at other offsets stay whole, which is much quicker

    def check_depth(self, depth: int, line: int | None = None) -> None:
        if depth > DEEPEST_NESTING:
            raise LimitError(f"is nested deeper than the limit of {DEEPEST_NESTING} levels", self.name, line)

    def is_target(self, language: str | None) -> bool:
        return bool(language and self.target and languages.base(language) == languages.base(self.target))

    def check_existing(self, language: str | None, segments: Sequence[Segment]) -> None:
        """Refuse to mix a new language with the translations that a file holds."""
        other_language = language and self.target and not self.is_target(language)
        if other_language and not self.overwrite and any(segment.target is not None for segment in segments):
            cause = f"holds translations into {language}, not {self.target}; --overwrite replaces them all"
            raise InputError(cause, self.name)


@dataclass(frozen=True, slots=True)
class WriteContext:
    """What a format needs to write a file. Without translations, it changes nothing."""

    translations: Mapping[Segment, Marked]
    warn: Warn


@dataclass(frozen=True)
class Document:
    segments: Sequence[Segment]
    render: Callable[[WriteContext], bytes] = field(repr=False)
    name: StrPath | None = None
    overwrite: bool = False
    bilingual: bool = False
    source_language: str | None = None  # as the file declares them
    target_language: str | None = None
    refresh: bool = False
    regroups: bool = False  # a translation may join or divide segments, as in subtitles
    placeholders: Sequence[str] = ()  # the user's patterns, for text that a format leaves among the words
    buffers: Mapping[str, "SourceBuffer"] = field(default_factory=dict, repr=False)  # of an archive, by member
    # Makes an archive whole after its buffers were written by other means than `render`: other members may repeat them.
    finish: Callable[[bytes], bytes] = field(default=bytes, repr=False)

    @cached_property
    def pending(self) -> list[Segment]:
        """The segments to translate."""
        return [one for one in self.segments if self.overwrite or one.target is None or (self.refresh and one.draft)]

    def write(self, translations: Sequence[Marked | None], warn: Warn | None = None) -> bytes:
        """The file with a translation in place of each of `pending`; None leaves a segment as it is."""
        warn = warn or (lambda segment, kind, message: None)
        return self.render(WriteContext(usable(zip(self.pending, translations, strict=True), warn), warn))


def usable(translations: Iterable[tuple[Segment, Marked | None]], warn: Warn) -> dict[Segment, Marked]:
    """Those that can be written."""
    found = {}
    for segment, parts in translations:
        if parts is None:
            continue
        if Counter(codes_of(parts)) != Counter(codes_of(segment.text)):
            warn(segment, "untranslated", "left as it was: the translation has other inline codes")
        elif not any(map(str.strip, texts_of(parts))):
            warn(segment, "untranslated", "left as it was: the translation is empty")
        else:
            found[segment] = unseal(parts)
    return found
