"""Alignment error rate (Och and Ney), against gold links that are sure or only possible."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from termweave.errors import InputError
from termweave.evaluation.scores import Score, bootstrap
from termweave.files import StrPath

Link = tuple[int, int]
_LINK = re.compile(r"([0-9]{1,9})([-p?])([0-9]{1,9})")


class Links(NamedTuple):
    sure: frozenset[Link]
    possible: frozenset[Link]  # includes the sure ones


class AlignmentScores(NamedTuple):
    aer: Score
    precision: float
    recall: float


def parse_links(text: str, path: StrPath | None = None, line: int | None = None) -> Links:
    """One sentence's links: "0-1" is sure, and "0p1" or "0?1" is possible."""
    sure, possible = set(), set()
    for item in text.split():
        if not (found := _LINK.fullmatch(item)):
            raise InputError(f"{item[:40]!r} is not a link such as 0-1 or 0p1", path, line)
        possible.add(link := (int(found[1]), int(found[3])))
        if found[2] == "-":
            sure.add(link)
    return Links(frozenset(sure), frozenset(possible))


def alignment_scores(predicted: Iterable[Collection[Link]], gold: Iterable[Links]) -> AlignmentScores:
    counts = [
        (len(sure.intersection(links)), len(possible.intersection(links)), len(set(links)), len(sure))
        for links, (sure, possible) in zip(predicted, gold, strict=True)
    ]
    if not any(sure_count for *_, sure_count in counts):
        raise InputError("the gold links hold no sure link to score against")
    sure_hits, possible_hits, link_count, sure_count = map(sum, zip(*counts, strict=True))
    aer = bootstrap(counts, lambda sums: 100 * (1 - (sums[0] + sums[1]) / max(sums[2] + sums[3], 1)))
    return AlignmentScores(aer, 100 * possible_hits / max(link_count, 1), 100 * sure_hits / sure_count)
