"""Combines the links of the two directions."""

from collections.abc import Iterable
from itertools import product

Link = tuple[int, int]


def grow_diag_final_and(forward: Iterable[Link], backward: Iterable[Link]) -> list[Link]:
    """Koehn's heuristic. Both arguments hold (source word, target word)."""
    one, other = set(forward), set(backward)
    accepted, union = one & other, one | other
    sources, targets = {i for i, _ in accepted}, {j for _, j in accepted}

    def accept(link: Link) -> None:
        accepted.add(link)
        sources.add(link[0])
        targets.add(link[1])

    frontier = sorted(accepted)
    for i, j in frontier:  # the list grows as it is read
        for near in product((i, i - 1, i + 1), (j, j - 1, j + 1)):
            if near in union and (near[0] not in sources or near[1] not in targets):
                accept(near)
                frontier.append(near)
    for link in [*sorted(one), *sorted(other)]:
        if link[0] not in sources and link[1] not in targets:
            accept(link)
    return sorted(accepted)
