"""Phrase pairs that agree with a sentence's word links (Och and Ney's consistency)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class PhrasePair:
    source: range  # word positions
    target: range


def phrase_pairs(links: Iterable[tuple[int, int]], max_words: int = 5) -> Iterator[PhrasePair]:
    """Every pair of spans that no link leaves, and that begin and end with linked words, in source order."""
    targets_of: dict[int, list[int]] = {}
    sources_of: dict[int, list[int]] = {}
    for source, target in links:
        targets_of.setdefault(source, []).append(target)
        sources_of.setdefault(target, []).append(source)
    for first in sorted(targets_of):
        reached: list[int] = []
        for last in range(first, first + max_words):
            if last not in targets_of:
                continue
            reached += targets_of[last]
            span = range(min(reached), max(reached) + 1)
            if len(span) > max_words:
                break
            if all(first <= source <= last for target in span for source in sources_of.get(target, ())):
                yield PhrasePair(range(first, last + 1), span)
