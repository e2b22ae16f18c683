"""Tracking for prose, whose units have no keys: a paragraph is known by its words and its neighbours."""

import re
from collections.abc import Sequence
from itertools import pairwise

from termweave.documents.units.aligning import follow, in_order, likeness, rising
from termweave.documents.units.reading import Unit
from termweave.projects.lock import State
from termweave.projects.project import Files
from termweave.projects.tracking import Item, Tracking, judge, words

_SHARED = re.compile(r"\d+|<[^<>]*>|`[^`]*`|\]\([^()]*\)|\{[^{}]*\}|[?!:]\Z")  # what a translation keeps
_LIKELY_TRANSLATION = 0.45


def track_paragraphs(files: Files) -> Tracking:
    rows = [entry for entry in files.entries if not entry.removed and entry.state is not State.MARKUP]
    items = [Item(unit) for unit in files.source.units]
    units = files.target.units if files.target else []
    old = [entry for entry in rows if entry.state is not State.ADDED]
    sources = follow(
        [words(entry.source) for entry in old],
        [words(item.source.texts) for item in items],
        lambda i, j: old[i].frame == items[j].source.frame,
    )
    targets = follow(
        [entry.text[0] if entry.text else "" for entry in rows],
        [words(unit.texts) for unit in units],
        lambda i, j: (rows[i].own_frame or rows[i].frame) == units[j].frame,
    )
    found = {id(rows[i]): j for j, i in targets.items()}
    anchors = {}
    for number, item in enumerate(items):
        item.entry = old[sources[number]] if number in sources else None
        if (position := found.get(id(item.entry))) is not None:
            item.target, anchors[position] = units[position], number
    if len(targets) < len(units):
        _adopt(items, units, anchors, set(targets), bool(old))
    for item in items:
        judge(item, False)
    kept = set(sources.values())
    gone = [(one, units[found[id(one)]] if id(one) in found else None) for i, one in enumerate(old) if i not in kept]
    claimed = {item.target for item in items} | {unit for _, unit in gone}
    return Tracking(files, items, gone, [unit for unit in units if unit not in claimed])


def pair_paragraphs(sources: Sequence[Unit], targets: Sequence[Unit]) -> list[tuple[Unit, Unit]]:
    """With those of a translation as termweave wrote it, which lacks only paragraphs that came out without words."""
    if len(sources) == len(targets):
        return list(zip(sources, targets, strict=True))
    items = [Item(unit) for unit in sources]
    _adopt(items, targets, {}, set(), has_lock=False)
    return [(item.source, item.target) for item in items if item.target]


def _adopt(items: list[Item], units: Sequence[Unit], anchors: dict[int, int], known: set[int], has_lock: bool) -> None:
    """Between the paragraphs that are paired, pair the sources that lack a translation with the unknown paragraphs."""
    bounds = [(-1, -1), *rising(anchors), (len(items), len(units))]
    for (i, j), (next_i, next_j) in pairwise(bounds):
        lefts = [left for left in range(i + 1, next_i) if not items[left].target]
        rights = [right for right in range(j + 1, next_j) if right not in known]
        is_parallel = len(lefts) == len(rights) and all(
            items[left].source.frame == units[right].frame for left, right in zip(lefts, rights, strict=True)
        )
        # A file that the lock doesn't know is a translation. In one that it knows, a new paragraph may be a remark.
        floor = _LIKELY_TRANSLATION if has_lock else 0.0
        pairs = (
            list(zip(lefts, rights, strict=True))
            if is_parallel and not has_lock
            else in_order(lefts, rights, lambda left, right: _resemblance(items[left].source, units[right]), floor)
        )
        for left, right in pairs:
            items[left].target = units[right]


def _resemblance(source: Unit, target: Unit) -> float:
    """From 0 to 1, by what two texts have in common in any two languages."""
    one, other = words(source.texts), words(target.texts)
    lengths = min(len(one) + 10, len(other) + 10) / max(len(one) + 10, len(other) + 10)
    first, second = set(_SHARED.findall(one)), set(_SHARED.findall(other))
    shared = len(first & second) / len(first | second) if first or second else 0.5
    return (
        0.25 * (source.frame == target.frame) + 0.2 * lengths + 0.25 * shared + 0.3 * min(3 * likeness(one, other), 1)
    )
