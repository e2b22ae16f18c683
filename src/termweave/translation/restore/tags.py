"""Puts each pair of tags around the translation of the words that it held."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

import numpy as np

from termweave.alignment.links import association
from termweave.text.subwords import Span
from termweave.translation.prepare.segments import Tag
from termweave.translation.restore.finishing import Finished


@dataclass(frozen=True, slots=True)
class Stretch:
    """A sentence and its translation, or a gap that was copied, with their places in the two running texts."""

    source: Span
    target: Span
    finished: Finished | None


class TagPlacer:
    def __init__(self, source: str, target: str, stretches: list[Stretch]) -> None:
        self._source, self._target, self._stretches = source, target, stretches
        self._starts = [stretch.source[0] for stretch in stretches]
        self._taken = np.zeros(len(target) + 1, np.int32)  # each character's depth in the tags placed so far
        self.emptied: list[Tag] = []  # pairs that held words, and found none

    def place(self, tag: Tag, span: Span, depth: int = 0) -> Tag:
        """A copy of `tag` at `span` of the translation, with its children inside it and clear of each other."""
        self._taken[slice(*span)] = depth
        wishes = [(self._wish(child, span, depth), child) for child in tag.children]
        found: dict[int, Span] = {}
        # The surest choose first; the others take the best of what is left.
        for (_, wished), child in sorted(wishes, key=lambda wish: -wish[0][0]):
            if self._taken[slice(*wished)].max(initial=depth) > depth:
                wished = self._wish(child, span, depth)[1]
            found[id(child)] = wished
            self._taken[slice(*wished)] = depth + 1
        children, reached = [], span[0]
        for child in sorted(tag.children, key=lambda child: found[id(child)]):
            start, end = (max(place, reached) for place in found[id(child)])
            if start == end and self._source[child.start : child.end].strip():
                self.emptied.append(child)
            children.append(self.place(child, (start, end), depth + 1))
            reached = end
        return replace(tag, start=span[0], end=span[1], children=children)

    def _wish(self, tag: Tag, bounds: Span, depth: int) -> tuple[float, Span]:
        """How sure we are, and the best span within `bounds` that no sibling has."""
        first, last = bisect_right(self._starts, tag.start) - 1, bisect_left(self._starts, tag.end) - 1
        edges = [self._stretches[index] for index in sorted({first, last})] if tag.start < tag.end else []
        parts = [part for stretch in edges if (part := self._window(stretch, tag, bounds, depth))]
        parts += [(1.0, stretch.target) for stretch in self._stretches[first + 1 : last]]
        if not parts:
            point = min(max(self._point(self._stretches[max(first, 0)], tag.start), bounds[0]), bounds[1])
            return 0.0, (point, point)
        start = max(bounds[0], min(span[0] for _, span in parts))
        end = min(bounds[1], max(span[1] for _, span in parts))
        # A space that was inside the tags stays inside.
        start -= self._source[tag.start] == " " and start > bounds[0] and self._target[start - 1] == " "
        end += self._source[tag.end - 1] == " " and end < bounds[1] and self._target[end : end + 1] == " "
        free = np.flatnonzero(self._taken[start:end] <= depth) + start
        runs = np.split(free, np.flatnonzero(np.diff(free) > 1) + 1)
        longest = max(runs, key=len)
        point = min(start, bounds[1])
        return min(sure for sure, _ in parts), (int(longest[0]), int(longest[-1]) + 1) if len(longest) else (
            point,
            point,
        )

    def _window(self, stretch: Stretch, tag: Tag, bounds: Span, depth: int) -> tuple[float, Span] | None:
        """The run of target words that belongs to the part of the tag within one stretch."""
        start, end = (
            min(max(place, stretch.source[0]), stretch.source[1]) - stretch.source[0] for place in (tag.start, tag.end)
        )
        finished, shift = stretch.finished, stretch.target[0]
        if end - start == stretch.source[1] - stretch.source[0]:
            return 2.0, stretch.target
        if finished is None:
            return 2.0, (min(shift + start, stretch.target[1]), min(shift + end, stretch.target[1]))
        inside = (finished.source_words[:, 0] < end) & (start < finished.source_words[:, 1])
        if not inside.any():
            return None
        scores = association(finished.weights)
        for i, j in finished.links:
            scores[j, i] += 0.5
        spans = finished.target_words + shift
        own, other = scores[:, inside].max(axis=1), scores[:, ~inside].max(axis=1, initial=0)
        allowed = (spans[:, 0] < bounds[1]) & (bounds[0] < spans[:, 1]) & (self._taken[spans[:, 0]] <= depth)
        if not allowed.any():
            return None
        gains = np.where(allowed, own - other - 0.1, -1e4)
        if gains.max() <= 0:  # the words were merged into others, as in a compound
            first = last = int(np.where(allowed, own, -1).argmax())
        else:
            totals = np.concatenate([[0], gains.cumsum()])
            last = int((totals[1:] - np.minimum.accumulate(totals[:-1])).argmax())
            first = int(totals[: last + 1].argmin())
        return float(gains[first : last + 1].max()), (int(spans[first, 0]), int(spans[last, 1]))

    def _point(self, stretch: Stretch, place: int) -> int:
        """Where something without words goes: after the translation of the word before it."""
        finished, place = stretch.finished, place - stretch.source[0]
        if finished is None or place >= stretch.source[1] - stretch.source[0]:
            return stretch.target[1] if finished else min(stretch.target[0] + place, stretch.target[1])
        earlier = [link for link in finished.links if finished.source_words[link[0], 0] < place]
        return stretch.target[0] + (int(finished.target_words[max(earlier)[1], 1]) if earlier else 0)
