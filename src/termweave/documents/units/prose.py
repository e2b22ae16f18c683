"""A three-way merge of prose: what the source changed and what people changed since the two were last in step.

A text is a row of paragraphs and of pieces of markup. The row of last time, the base, is known only by digests.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from termweave.documents.core.buffer import LINE_END, SourceBuffer
from termweave.documents.core.outline import Span
from termweave.documents.units.aligning import common
from termweave.documents.units.reading import Unit, digest

Symbol = str | int  # a digest of markup, or the number that a paragraph has in all three rows

_SPACE = r"(?:[ \t]*+(?:\r\n?|\n))*+"
_PIECE = re.compile(rf"({_SPACE})([ \t]*+(?:<!--(?:(?!<!--).)*?-->|<[^<>]*+>|[^<\r\n]++|<)?)", re.DOTALL)
_TAG = re.compile(r"\s*<(?!!--)[^<>]*>")
_END = "end"


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    symbol: Symbol
    space: str  # the line ends before it
    start: int
    end: int


@dataclass(slots=True)
class Merged:
    text: str = ""
    spans: dict[int, Span] = field(default_factory=dict)  # of each paragraph
    has_conflict: bool = False  # both changed the same markup, and the source's stands


def pieces(buffer: SourceBuffer, units: Sequence[tuple[int, Unit]]) -> list[Piece]:
    """The row of a text, given its paragraphs with their numbers."""
    row, position, text = [], 0, buffer.text
    for number, unit in [*units, (None, None)]:
        start, end = (unit.start, unit.end) if unit else (len(text), len(text))
        space = ""
        for found in _PIECE.finditer(text, position, start):
            space += found[1]
            if found[2]:
                row.append(Piece(digest(found[2]), space, *found.span(2)))
                space = ""
        row.append(Piece(_END if number is None else number, space, start, end))
        position = end
    return row


def merge(
    base: Sequence[Symbol],
    ours: Sequence[Piece],
    theirs: Sequence[Piece],
    buffer: SourceBuffer,
    spell: Callable[[Piece], str],
) -> Merged:
    """`ours` is the translation, in `buffer`. `spell` writes a piece of `theirs`, the source.

    A paragraph with a negative number is one that a person added.
    """
    merged = Merged()
    wanted: dict[Symbol, Piece] = {piece.symbol: piece for piece in theirs if isinstance(piece.symbol, int)}
    base = _without_missing([*base, _END], ours, wanted)
    mine = set(ours)
    following = {piece: after for row in (ours, theirs) for piece, after in pairwise(row)}
    texts: list[str] = []
    length, previous = 0, None
    for twins in _choose(base, ours, theirs, buffer.text, merged):
        piece = twins[0]
        if isinstance(number := piece.symbol, int) and number >= 0:
            if number not in wanted or number in merged.spans:
                continue
            text = spell(wanted[number])
        else:
            text = buffer.text[piece.start : piece.end] if piece in mine else spell(piece)
        if previous is None:
            space = (ours or theirs)[0].space
        else:
            nexts = [following[twin] for twin in previous]
            met = (twin.space for twin in twins if twin in nexts)
            space = next(met, piece.space if number == _END else max(piece.space, nexts[0].space, key=_lines))
        if piece not in mine or space is not piece.space:
            space = LINE_END.sub(buffer.newline, space)
        length += len(space)
        if isinstance(number, int):
            merged.spans[number] = (length, length + len(text))
        texts += [space, text]
        length, previous = length + len(text), twins
    merged.text = "".join(texts)
    return merged


def _lines(space: str) -> int:
    return len(LINE_END.findall(space))


def _symbols(row: Sequence[Piece]) -> list[Symbol]:
    return [piece.symbol for piece in row]


def _without_missing(base: list[Symbol], ours: Sequence[Piece], wanted: dict[Symbol, Piece]) -> list[Symbol]:
    """A paragraph that the translation lacks counts as new in the source, with the markup that went missing with it."""
    if not (missing := wanted.keys() & set(base) - set(_symbols(ours))):
        return base
    kept: list[Symbol] = []
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *common(base, _symbols(ours)), (len(base), len(ours))]):
        lost = base[i + 1 : next_i]
        is_replaced = any(isinstance(piece.symbol, str) for piece in ours[j + 1 : next_j])
        drops_markup = not is_replaced and not missing.isdisjoint(lost)
        kept += [symbol for symbol in lost if not (symbol in missing or (drops_markup and isinstance(symbol, str)))]
        kept += base[next_i : next_i + 1]
    return kept


def _changes(
    base: Sequence[Symbol], row: Sequence[Piece]
) -> tuple[dict[int, Piece], dict[int, tuple[int, list[Piece]]]]:
    """The base's pieces that the row keeps; and by where each change starts, where it ends and what it puts there."""
    pairs = _paired(base, _symbols(row))
    edges = pairwise([(-1, -1), *pairs, (len(base), len(row))])
    changes = {i + 1: (end, list(row[j + 1 : last])) for (i, j), (end, last) in edges if last > j + 1}
    return {i: row[j] for i, j in pairs}, changes


def _paired(base: Sequence[Symbol], row: Sequence[Symbol]) -> list[tuple[int, int]]:
    """Paragraphs are paired first, and then the markup between them."""
    lefts, rights = ([i for i, one in enumerate(side) if isinstance(one, int) or one == _END] for side in (base, row))
    anchors = [(lefts[i], rights[j]) for i, j in common([base[i] for i in lefts], [row[j] for j in rights])]
    pairs = []
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *anchors]):
        between = common(base[i + 1 : next_i], row[j + 1 : next_j])
        pairs += [*((i + 1 + left, j + 1 + right) for left, right in between), (next_i, next_j)]
    return pairs


def _choose(
    base: Sequence[Symbol], ours: Sequence[Piece], theirs: Sequence[Piece], text: str, merged: Merged
) -> Iterator[tuple[Piece, ...]]:
    """What both keep, as both have it, and what either adds."""
    if not ours:
        yield from ((piece,) for piece in theirs)
        return
    (our_kept, our_changes), (their_kept, their_changes) = _changes(base, ours), _changes(base, theirs)
    for position in range(len(base)):
        end, added = our_changes.get(position, (position, []))
        new = their_changes.get(position, (position, []))[1]
        if _symbols(added) == _symbols(new):
            yield from zip(added, new, strict=True)
        else:
            overlaps = any(isinstance(base[i], str) and i not in their_kept for i in range(position, end))
            is_orphaned = position > 0 and position - 1 not in their_kept and end not in their_kept
            for piece in added:
                is_tag = _TAG.fullmatch(text, piece.start, piece.end)
                if isinstance(piece.symbol, str) and (overlaps or (is_orphaned and is_tag)):
                    merged.has_conflict = True
                else:
                    yield (piece,)
            yield from ((piece,) for piece in new)
        if position in our_kept and position in their_kept:
            yield our_kept[position], their_kept[position]
