"""Lines of reStructuredText, whose structure lies in their indentation and columns."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Line:
    start: int  # of `text` in the file
    text: str  # without the white space around it
    indent: int

    @classmethod
    def of(cls, start: int, raw: str) -> "Line":
        margin = len(raw) - len(raw.lstrip())
        return cls(start + margin, raw.strip(), len(raw[:margin].expandtabs()))

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def part(self, start: int, end: int | None = None) -> "Line":
        return Line.of(self.start + start, self.text[start:end])


def indented_end(lines: Sequence[Line], first: int, indent: int) -> int:
    """Where the run of lines from `first` ends that are blank or indented by more than `indent`."""
    rest = range(first, len(lines))
    return next((at for at in rest if lines[at].text and lines[at].indent <= indent), len(lines))


def blank_line(lines: Sequence[Line], first: int) -> int:
    return next((at for at in range(first, len(lines)) if not lines[at].text), len(lines))


def width(text: str) -> int:
    """In columns, as docutils counts them."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") - bool(unicodedata.combining(char)) for char in text)
