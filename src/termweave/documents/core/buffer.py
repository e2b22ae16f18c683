"""A file's text and the edits that translate it. All that no edit covers is copied as it stands."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

from termweave.documents.core.document import Document, ReadOptions, Segment, WriteContext
from termweave.documents.core.encoding import Encoding
from termweave.documents.core.inline import SPACE, Named, codes_of, has_words, nest, trim
from termweave.documents.core.outline import Outline
from termweave.documents.core.scripts import seal
from termweave.errors import InputError
from termweave.text.markup import Code, Marked, Role

LINE_END = re.compile(r"\r\n?|\n")

Render = Callable[[WriteContext], str | None]  # None leaves the text as it is
Write = Callable[[Marked, WriteContext], str]


@dataclass(frozen=True, slots=True)
class Excerpt(Named):
    """A code that is a stretch of the file, which may hold edits of its own: a tag with its alt text."""

    start: int = 0
    end: int = 0


class SourceBuffer:
    def __init__(self, text: str, options: ReadOptions, encoding: Encoding | None = None) -> None:
        self.text = text
        self.options = options
        self.encoding = encoding or Encoding()
        self.newline = found[0] if (found := LINE_END.search(text)) else "\n"
        self.outline = Outline()
        self._segments: list[tuple[int, Segment]] = []
        self._edits: list[tuple[int, int, Render]] = []

    @classmethod
    def decode(cls, data: bytes, options: ReadOptions, declaration: re.Pattern[str] | None = None) -> "SourceBuffer":
        encoding = Encoding.of(data, options.name, declaration)
        return cls(encoding.decode(data, options.name), options, encoding)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(end.end() for end in LINE_END.finditer(self.text))]

    def lines(self) -> list[tuple[int, str]]:
        """Each line's offset, and its text without the line end."""
        return list(zip(self.line_starts, LINE_END.split(self.text), strict=True))

    def line(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def place(self, offset: int, label: str = "") -> str:
        return f"line {self.line(offset)}" + (label and f", {label}")

    def error(self, cause: str, offset: int) -> InputError:
        return InputError(cause, self.options.name, self.line(offset))

    def indent_before(self, offset: int) -> str:
        """The white space before an item, from its line end on, with which to add a sibling."""
        start = offset
        while start and self.text[start - 1] in " \t":
            start -= 1
        return self.newline * (start > 0 and self.text[start - 1] in "\r\n") + self.text[start:offset]

    def excerpt(self, start: int, end: int, role: Role, name: str = "") -> Excerpt:
        return Excerpt(self.text[start:end], role, 0, name, start, end)

    def add_segments(self, offset: int, segments: Iterable[Segment]) -> None:
        for segment in segments:
            self._segments.append((offset, segment))

    def add_segment(self, segment: Segment, start: int, end: int, write: Write) -> None:
        """A segment whose translation, as `write` spells it, replaces `start:end`."""
        self.add_segments(start, [segment])
        self.edit(
            start, end, lambda context: write(parts, context) if (parts := context.translations.get(segment)) else None
        )

    def edit(self, start: int, end: int, render: Render) -> None:
        """Edits may nest. The outer one then copies the stretches that hold the inner ones."""
        self._edits.append((start, end, render))

    def replace(self, start: int, end: int, text: str) -> None:
        """An edit that comes with any translation, such as the file's language."""
        self.edit(start, end, lambda context: text if context.translations else None)

    def add_prose(
        self, parts: Iterable[str | Code], start: int, end: int, key: str, write: Write, view: str | None = None
    ) -> Segment | None:
        """A segment for the text at `start:end`, whose codes are excerpts. Only its words' stretch is rewritten.

        `view` is the text as the parser saw it, where that has white space in place of some of the file's marks.
        """
        head, core, tail = trim(nest(parts))
        if not has_words(core := seal(core)):
            return None
        start = max([start, *(code.end for code in codes_of(head) if isinstance(code, Excerpt))])
        end = min([end, *(code.start for code in codes_of(tail) if isinstance(code, Excerpt))])
        raw = (view or self.text)[start:end]
        start, end = end - len(raw.lstrip(SPACE)), start + len(raw.rstrip(SPACE))
        self.add_segment(segment := Segment(core, self.place(start), key), start, end, write)
        return segment

    def join(self, parts: Marked, context: WriteContext, escape: Callable[[str], str]) -> str:
        return "".join(
            escape(part)
            if isinstance(part, str)
            else self.copy(context, part.start, part.end, with_edges=False)
            if isinstance(part, Excerpt)
            else part.raw
            for part in parts
        )

    def copy(self, context: WriteContext, start: int, end: int, with_edges: bool = True) -> str:
        """A stretch of the text with the edits inside it, and `with_edges` the insertions at its two ends."""
        pieces = []
        edits = self._sorted_edits
        for index in range(bisect_left(edits, start, key=lambda edit: edit[0]), len(edits)):
            first, last, render = edits[index]
            if first > end:
                break
            is_inside = first >= start and last <= end and (with_edges or (first < end and last > start))
            if is_inside and (text := render(context)) is not None:
                pieces += [self.text[start:first], text]
                start = last
        return "".join([*pieces, self.text[start:end]])

    @property
    def segments(self) -> list[Segment]:
        return [segment for _, segment in self.placed_segments]

    @property
    def placed_segments(self) -> list[tuple[int, Segment]]:
        return sorted(self._segments, key=itemgetter(0))

    @property
    def edit_spans(self) -> list[tuple[int, int]]:
        return [(start, end) for start, end, _ in self._edits]

    def render(self, context: WriteContext) -> bytes:
        text = self.copy(context, 0, len(self.text))
        return self.encoding.encode(text) if text == self.text else self.encoding.encode_translated(text)

    def document(self, **facts: Any) -> Document:
        facts = {"buffers": {"": self}, "refresh": self.options.refresh, **facts}
        return Document(self.segments, self.render, self.options.name, self.options.overwrite, **facts)

    @cached_property
    def _sorted_edits(self) -> list[tuple[int, int, Render]]:
        # At one offset, insertions come first, then outer edits before inner ones.
        return sorted(self._edits, key=lambda edit: (edit[0], edit[0] < edit[1], -edit[1]))


def spellings(escape: re.Pattern[str], raw: str, unescape: Callable[[str], str]) -> dict[int, str]:
    """How a text spelled its escaped characters, as a table for `str.translate`, so its translation can do the same."""
    pairs = ((unescape(found[0]), found[0]) for found in escape.finditer(raw))
    return {ord(char): spelling for char, spelling in pairs if len(char) == 1 and not _is_plain(char)}


def _is_plain(char: str) -> bool:
    return char.isascii() and (char.isalnum() or char in " .,")
