"""Where sentences and clauses begin and end."""

from collections.abc import Callable, Iterator, Sequence

import regex
from sentencex import get_sentence_boundaries

from termweave.languages.codes import base
from termweave.text.protected import BREAK_MARK, EMOJI, WORD_MARK
from termweave.text.subwords import Span

_STRETCH = regex.compile(f"[^{BREAK_MARK}]+")
# Bullets, list numbers and emoji at a sentence's edges are no part of it.
_LEADING = regex.compile(
    rf"(?:\s+|{EMOJI}|(?:[-–—*•·▪◦>#=+]+|\(?\d{{1,3}}(?:\.\d{{1,3}})*[.)]|\(?[a-z]\))(?=\s)|\ufeff)*+"
)
_TRAILING = regex.compile(r"(?r)(?:\s+|[\p{Extended_Pictographic}\p{Emoji_Component}--[\d#*©®™]]+)*+", regex.V1)
_LETTER = regex.compile(r"\p{L}")
# Places to cut, from the best kind to the worst. Each match is the gap between the two parts.
_CUTS = [
    regex.compile(pattern)
    for pattern in (
        r"""(?<=[\p{Ll}\d]{2}[.!?…]["”’»)]?)\s++(?=["“„«(]?\p{Lu})|(?<=[。！？])\s*""",
        r"""(?<=[;:])\s+|(?<=[；：])\s*|(?<!\s)\s++[-–—]++\s+""",
        r"""(?<=,["”’»]?)\s+|(?<=[，、])\s*""",
        r"\s+",
        r"\b",
        r"",
    )
]
_CLAUSE_KINDS = 3
_BRACKETED = regex.compile(r"\([^()]{0,150}\)")


def trimmed(text: str, start: int, end: int) -> Span:
    leading = _LEADING.match(text, start, end)
    assert leading is not None
    trailing = _TRAILING.match(text, leading.end(), end)
    assert trailing is not None
    return leading.end(), trailing.start()


def sentences(text: str, language: str, unbroken: Sequence[Span] = ()) -> Iterator[Span]:
    """The stretches that need translating. What lies between them has no words, and is copied."""
    inside = {place for start, end in unbroken for place in range(start + 1, end)}
    for stretch in _STRETCH.finditer(text):
        start = stretch.start()
        # A capital lets a placeholder start a sentence, and a small letter keeps it from looking like an initial.
        shown = stretch[0].replace(f"{WORD_MARK}.", "0.").replace(WORD_MARK, "X")
        ends = [stretch.start() + found["end_index"] for found in get_sentence_boundaries(base(language), shown)]
        for end in [*(end for end in ends[:-1] if end not in inside), stretch.end()]:
            span = trimmed(text, start, end)
            if has_letters(text[slice(*span)]):
                yield span
            start = end


def has_letters(text: str) -> bool:
    return _LETTER.search(text) is not None


def cut(text: str, span: Span, near: int, unbroken: Sequence[Span], only_clauses: bool) -> tuple[Span, Span] | None:
    """`span` in two parts, at the best kind of boundary that leaves neither very short, as near to `near` as may be."""
    start, end = span
    edge = max(1, (end - start) // 8)
    if only_clauses:
        unbroken = [*unbroken, *(found.span() for found in _BRACKETED.finditer(text, start, end))]
    inside = {place for first, last in unbroken for place in range(first + 1, last)}
    for pattern in _CUTS[:_CLAUSE_KINDS] if only_clauses else _CUTS:
        gaps = [gap.span() for gap in pattern.finditer(text, start, end)]
        for left, right in sorted(gaps, key=lambda gap: abs(gap[0] - near)):
            if start + edge <= left and right <= end - edge and inside.isdisjoint((left, right)):
                return (start, left), (right, end)
    return None


def within_limit(
    text: str, span: Span, unbroken: Sequence[Span], excess: Callable[[int, int], float]
) -> Iterator[Span]:
    """A sentence, cut until each part fits. `excess` is a span's size over the size that a model takes well."""
    start, end = span
    unbroken = [(first, last) for first, last in unbroken if first < end and start < last]
    size = excess(start, end)
    # A little too long is better than cut in mid-clause.
    parts = cut(text, span, (start + end) // 2, unbroken, only_clauses=True) if size > 1 else None
    if parts := parts or (cut(text, span, (start + end) // 2, unbroken, only_clauses=False) if size > 1.5 else None):
        for part in parts:
            yield from within_limit(text, part, unbroken, excess)
    elif has_letters(text[start:end]):
        yield span
