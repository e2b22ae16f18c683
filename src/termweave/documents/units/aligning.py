"""Which paragraph of one version of a text is which of another."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

Pairs = list[tuple[int, int]]
Chain = tuple[float, tuple[int, int] | None, "Chain | None"]  # a sum of scores, its last pair, and those before
Score = Callable[[int, int], float]

CLOSE = 0.6  # the likeness from which a text counts as an edit of another, as in gettext
_BAND = 25  # how far a pair may lie from the diagonal, beyond the difference in length
_WIDEST_BAND = 150
_COMMON_WORD = 50  # a word that so many texts hold doesn't single one out
_CANDIDATES = 10


def common(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    """Equal items in the same order, by patience diff: items that stand once on each side are paired first."""
    pairs: Pairs = []
    waiting = [(0, len(old), 0, len(new))]
    while waiting:
        left, left_end, right, right_end = waiting.pop()
        while left < left_end and right < right_end and old[left] == new[right]:
            pairs.append((left, right))
            left, right = left + 1, right + 1
        while left < left_end and right < right_end and old[left_end - 1] == new[right_end - 1]:
            left_end, right_end = left_end - 1, right_end - 1
            pairs.append((left_end, right_end))
        if anchors := _anchors(old, range(left, left_end), new, range(right, right_end)):
            pairs += anchors
            bounds = [(left - 1, right - 1), *anchors, (left_end, right_end)]
            waiting += [(i + 1, next_i, j + 1, next_j) for (i, j), (next_i, next_j) in pairwise(bounds)]
    return sorted(pairs)


def _anchors(old: Sequence[Hashable], lefts: range, new: Sequence[Hashable], rights: range) -> Pairs:
    counts, new_counts = Counter(old[i] for i in lefts), Counter(new[j] for j in rights)
    pairs = list(_equal(old, lefts, new, rights))
    pairs = [(i, j) for i, j in pairs if counts[old[i]] == new_counts[old[i]] == 1] or pairs
    # The longest run of pairs that rises on both sides.
    ends: list[int] = []
    last: list[int] = []
    before: list[int] = []
    for number, (_, j) in enumerate(pairs):
        length = bisect_left(ends, j)
        before.append(last[length - 1] if length else -1)
        ends[length : length + 1], last[length : length + 1] = [j], [number]
    run, number = [], last[-1] if last else -1
    while number >= 0:
        run.append(pairs[number])
        number = before[number]
    return run[::-1]


def _equal(
    old: Sequence[Hashable], lefts: Sequence[int], new: Sequence[Hashable], rights: Sequence[int]
) -> Iterator[tuple[int, int]]:
    places: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for j in rights:
        places[new[j]].append(j)
    return ((i, places[old[i]].popleft()) for i in lefts if places.get(old[i]))


def follow(old: Sequence[str], new: Sequence[str], same_kind: Callable[[int, int], bool]) -> dict[int, int]:
    """For each new text that has one, the old text that it is: unchanged, moved, edited or rewritten in place."""
    if old == new:
        return {number: number for number in range(len(old))}
    anchors = common(old, new)
    found = {j: i for i, j in anchors}

    def left_over() -> tuple[list[int], list[int]]:
        taken = set(found.values())
        return [i for i in range(len(old)) if i not in taken], [j for j in range(len(new)) if j not in found]

    lefts, rights = left_over()
    found |= {j: i for i, j in _equal(old, lefts, new, rights)}
    for is_last in (False, True):
        taken = set(found.values())
        for (i, j), (next_i, next_j) in pairwise([(-1, -1), *anchors, (len(old), len(new))]):
            lefts = [left for left in range(i + 1, next_i) if left not in taken]
            rights = [right for right in range(j + 1, next_j) if right not in found]
            # Edits are paired first, in place and then anywhere. Only then does the place alone make a pair.
            floor = (0.0 if len(lefts) == len(rights) else 0.3) if is_last else CLOSE + 0.4
            pairs = in_order(lefts, rights, lambda i, j: likeness(old[i], new[j]) + 0.4 * same_kind(i, j), floor)
            found |= {j: i for i, j in pairs}
        if not is_last:
            lefts, rights = left_over()
            found |= {rights[j]: lefts[i] for i, j in closest([old[i] for i in lefts], [new[j] for j in rights])}
            anchors = rising(found)
    return found


def rising(found: dict[int, int]) -> Pairs:
    """Of the old places of new ones, many that keep their order, as (old, new)."""
    order = sorted(found.values())
    places = sorted(found)
    return [(order[i], places[j]) for i, j in common(order, [found[j] for j in places])]


def in_order(lefts: Sequence[int], rights: Sequence[int], score: Score, floor: float) -> Pairs:
    """The pairs that keep their order and have the highest sum of scores. None scores less than `floor`."""
    if not lefts or not rights:
        return []
    band = min(abs(len(lefts) - len(rights)) + _BAND, _WIDEST_BAND)
    nothing: Chain = (0.0, None, None)
    best = [nothing] * (len(rights) + 1)  # for each number of right items, with the left items so far
    reached = 0
    for row, i in enumerate(lefts):
        middle = row * len(rights) // len(lefts)
        first, last = max(middle - band, 0), min(middle + band + len(rights) // len(lefts), len(rights))
        best[reached + 1 : last + 1] = [best[reached]] * (last - reached)
        reached, diagonal = last, best[first]
        for column in range(first, last):
            above = best[column + 1]
            winner = above if above[0] >= best[column][0] else best[column]
            if (gain := score(i, rights[column]) - floor) >= 0 and diagonal[0] + gain + 0.01 > winner[0]:
                winner = (diagonal[0] + gain + 0.01, (i, rights[column]), diagonal)
            best[column + 1], diagonal = winner, above
    pairs: Pairs = []
    chain: Chain | None = best[reached]
    while chain and chain[1]:
        pairs.append(chain[1])
        chain = chain[2]
    return pairs[::-1]


class Index:
    """Finds the texts that are most like a given one, without comparing it with all."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(texts):
            for word in _stems(text):
                self._holders[word].append(number)

    def like(self, text: str) -> list[tuple[float, int]]:
        """The close ones with their likeness, the closest first."""
        votes = Counter(number for word in _stems(text) for number in self._holders.get(word, [])[:_COMMON_WORD])
        scored = ((likeness(text, self._texts[number]), number) for number, _ in votes.most_common(_CANDIDATES))
        return sorted((pair for pair in scored if pair[0] >= CLOSE), key=lambda pair: (-pair[0], pair[1]))


def closest(old: Sequence[str], new: Sequence[str]) -> Pairs:
    """Pairs of close texts in any order, each text in at most one."""
    index = Index(old)
    ranked = sorted((-score, i, j) for j, text in enumerate(new if old else ()) for score, i in index.like(text))
    pairs: dict[int, int] = {}
    taken = set()
    for _, i, j in ranked:
        if i not in pairs and j not in taken:
            pairs[i] = j
            taken.add(j)
    return list(pairs.items())


def likeness(one: str, other: str) -> float:
    """From 0 to 1: Dice's coefficient of their letter triples."""
    first, second = _triples(one), _triples(other)
    return 2 * len(first & second) / (len(first) + len(second))


@lru_cache(maxsize=1 << 10)
def _triples(text: str) -> frozenset[str]:
    padded = f"  {text.casefold()} "
    return frozenset(padded[start : start + 3] for start in range(len(padded) - 2))


def _stems(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\w{1,4}", text.casefold())))
