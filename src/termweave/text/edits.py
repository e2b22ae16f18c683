"""Replacing stretches of a text while keeping track of where everything else went."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from termweave.decoding import Ints
from termweave.text.subwords import Span

Edit = tuple[Span, str]


def span_array(spans: Iterable[Span]) -> Ints:
    return np.fromiter(chain.from_iterable(spans), np.int32).reshape(-1, 2)


def characters(start: int, count: int) -> Ints:
    """The spans of `count` characters in a row."""
    return (np.arange(2 * start + 1, 2 * (start + count) + 1, dtype=np.int32) >> 1).reshape(-1, 2)


def first_difference(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (left, right) in pairs if left != right), min(len(one), len(other)))


class Edited:
    """`text` after edits that don't overlap. A span that touches a replaced stretch grows to hold all of it."""

    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        parts, old, new, done, length = [], [], [], 0, 0
        for (start, end), replacement in sorted(edits):
            parts += [original[done:start], replacement]
            length += start - done
            old.append((start, end))
            new.append((length, length + len(replacement)))
            done, length = end, length + len(replacement)
        self.text = "".join(parts) + original[done:]
        self._old, self._new = old, new

    def forward(self, spans: Ints) -> Ints:
        """Spans [any, 2] of the original, in `text`."""
        return _carry(spans, self._old, self._new)

    def backward(self, spans: Ints) -> Ints:
        return _carry(spans, self._new, self._old)

    def place(self, span: Span) -> Span:
        start, end = self.forward(span_array([span]))[0].tolist()
        return start, end


def _carry(spans: Ints, before: list[Span], after: list[Span]) -> Ints:
    if not before:
        return spans
    old, new = span_array(before), span_array(after)
    starts, ends = spans[:, 0], spans[:, 1]
    shifts = np.concatenate([[0], new[:, 1] - old[:, 1]])
    passed = np.searchsorted(old[:, 1], starts, side="right")  # edits that end by a span's start
    next_ = np.minimum(passed, len(old) - 1)
    new_starts = np.where((passed < len(old)) & (old[next_, 0] <= starts), new[next_, 0], starts + shifts[passed])
    begun = np.searchsorted(old[:, 0], ends, side="left")  # edits that start before a span's end
    new_ends = np.where((begun > 0) & (old[begun - 1, 1] > ends), new[begun - 1, 1], ends + shifts[begun])
    return np.stack([new_starts, np.maximum(new_starts, new_ends)], axis=1).astype(np.int32)
