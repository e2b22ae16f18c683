"""A client's text, as the segments to translate and a way to put their translations together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from termweave.documents import Document
from termweave.text.markup import Marked
from termweave.translation.results import Translation

_LONG = 2000  # characters
_SOFT_BREAK = re.compile(r"(?<=\S)[ \t]*+\r?\n[ \t]*+(?=\S)")


@dataclass(frozen=True, slots=True)
class SegmentedText:
    original: str
    segments: Sequence[str | Marked]
    join: Callable[[Sequence[Translation]], str]


def plain(text: str, unwrap: bool = False) -> SegmentedText:
    """With `unwrap`, a single line break is a space. A long text goes by lines, so that it can be given up midway."""
    running = _SOFT_BREAK.sub(" ", text) if unwrap else text
    lines = running.split("\n") if len(running) > _LONG else [running]
    return SegmentedText(text, lines, lambda results: "\n".join(result.text for result in results))


def marked_up(text: str, document: Document, unwrap: bool = False) -> SegmentedText:
    segments = [
        tuple(_SOFT_BREAK.sub(" ", part) if unwrap and isinstance(part, str) else part for part in segment.text)
        for segment in document.pending
    ]
    return SegmentedText(text, segments, lambda results: document.write([result.parts for result in results]).decode())
