"""Dividing a translated sentence among its cues, and a cue's text among its lines."""

import re
from collections.abc import Sequence
from itertools import accumulate

from termweave.documents.core.inline import merge, partners, texts_of
from termweave.text.markup import Code, Marked, Role

MOST_LINES = 10
LINE_LENGTH = 42  # the usual limit for subtitles
_PAUSES = tuple(",;:.!?…–，、。；：！？")
# In characters: how far a cut may move to fall on a pause, or to avoid a stretch in italics.
_PAUSE_BONUS, _INSIDE_PAIR_COST = 10, 6
_PIECES = {
    True: re.compile(r"[^ ]+(?: [?!:;»]+(?![^ ]))* *| +"),
    False: re.compile(r"[\x00-\x7f]+|.[，、。；：！？」）]*"),
}


def divide(parts: Marked, weights: Sequence[int], spaced: bool) -> list[Marked]:
    """A share for each weight, none empty, each with its own tags. Too few words stay on screen for the later cues."""
    shares = _cut(parts, weights, spaced)
    joined = [part for share in shares for part in share]
    pairs = sorted(partners(joined).items())
    ends = list(accumulate(map(len, shares)))
    for number, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        reopened = [joined[opening] for opening, closing in pairs if opening < start <= closing]
        closed = [joined[closing] for opening, closing in reversed(pairs) if opening < end <= closing]
        shares[number] = (*reopened, *shares[number], *closed)
    return shares + shares[-1:] * (len(weights) - len(shares))


def wrap(parts: Marked, lines: int, lines_in_cue: int, spaced: bool) -> list[Marked]:
    """As many lines as the source had, or two for a lone line that grew too long."""
    too_long = lines_in_cue == 1 and len("".join(texts_of(parts))) > LINE_LENGTH
    return _cut(parts, [1] * (2 if too_long else min(lines, MOST_LINES)), spaced)


def _cut(parts: Marked, weights: Sequence[int], spaced: bool) -> list[Marked]:
    pieces = [piece for part in parts for piece in (_PIECES[spaced].findall(part) if isinstance(part, str) else [part])]
    lengths = list(accumulate(len(piece) if isinstance(piece, str) else 0 for piece in pieces))
    costs: dict[int, int] = {}  # of a cut after each piece that allows one
    depth, last_text = 0, ""
    for position, piece in enumerate(pieces):
        if isinstance(piece, Code):
            depth += (piece.role is Role.OPEN) - (piece.role is Role.CLOSE)
            continue
        last_text = piece.strip() or last_text
        if last_text and (piece.endswith(" ") or not spaced) and lengths[position] < lengths[-1]:
            costs[position] = _INSIDE_PAIR_COST * (depth > 0) - _PAUSE_BONUS * last_text.endswith(_PAUSES)
    cuts, choices = [0], list(costs)
    for number, weight in enumerate(list(accumulate(weights))[:-1], 1):
        if not choices:
            break
        ideal = lengths[-1] * weight / sum(weights)
        reserved = len(weights) - 1 - number  # each later share needs a cut too
        best = min(choices[: max(len(choices) - reserved, 1)], key=lambda at: abs(lengths[at] - ideal) + costs[at])
        cuts.append(best + 1)
        choices = choices[choices.index(best) + 1 :]
    return [_strip(merge(pieces[start:end])) for start, end in zip(cuts, [*cuts[1:], len(pieces)], strict=True)]


def _strip(parts: Marked) -> Marked:
    return (*parts[:-1], parts[-1].rstrip(" ")) if parts and isinstance(parts[-1], str) else parts
