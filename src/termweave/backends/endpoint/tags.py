"""Tags go to a language model as <g1>…</g1>, and come back as an alignment, by which they are put in place."""

import re
from collections.abc import Sequence

import numpy as np

from termweave.alignment.links import SoftAlignment, words
from termweave.decoding import Ints
from termweave.text.subwords import Span

TAG = re.compile(r"<\s*(/?)\s*g(\d{1,4})\s*>", re.IGNORECASE)


def tag_names(spans: Sequence[Span]) -> list[str]:
    return [f"g{number}" for number in range(1, len(spans) + 1)]


def with_tags(text: str, spans: Sequence[Span]) -> str:
    """At one place, inner tags close first, and outer ones open first."""
    marks = [
        mark
        for order, (name, (start, end)) in enumerate(zip(tag_names(spans), spans, strict=True))
        for mark in ((start, 1, order, f"<{name}>"), (end, 0, -order, f"</{name}>"))
    ]
    pieces, done = [], 0
    for place, *_, mark in sorted(marks):
        pieces += [text[done:place], mark]
        done = place
    return "".join([*pieces, text[done:]])


def without_tags(answer: str, count: int) -> tuple[str, dict[int, Span]]:
    """The text, and by its index the span of each tag that came back once, well nested and around something."""
    text, done = "", 0
    opened: list[tuple[int, int]] = []
    found: dict[int, list[Span]] = {}
    for tag in TAG.finditer(answer):
        text, done, index = _joined(text, answer[done : tag.start()]), tag.end(), int(tag[2]) - 1
        if not tag[1]:
            opened.append((index, len(text)))
        elif opened and opened[-1][0] == index:
            found.setdefault(index, []).append((opened.pop()[1], len(text)))
    text = _joined(text, answer[done:]).rstrip()
    once = {index: spans[0] for index, spans in found.items() if 0 <= index < count and len(spans) == 1}
    return text, {index: span for index, span in once.items() if text[slice(*span)].strip()}


def _joined(text: str, piece: str) -> str:
    """With one space where a tag stood between two."""
    return text + (piece if text[-1:].strip() else piece.lstrip())


def alignment_by_tags(source: str, target: str, pairs: Sequence[tuple[Span, Span]]) -> SoftAlignment:
    """Each word is tied to one inside the same tags, as if these kept their order. Outer `pairs` come first."""
    columns, rows = words(source), words(target)
    weights = np.zeros((len(rows), len(columns)), np.float32)
    of_columns, of_rows = _innermost(columns, [one for one, _ in pairs]), _innermost(rows, [one for _, one in pairs])
    for tag in range(-1, len(pairs)):
        own_rows, own_columns = np.flatnonzero(of_rows == tag), np.flatnonzero(of_columns == tag)
        if len(own_columns):
            weights[own_rows, own_columns[np.arange(len(own_rows)) * len(own_columns) // max(len(own_rows), 1)]] = 1
    return SoftAlignment(columns, rows, weights)


def _innermost(spans: Ints, tags: Sequence[Span]) -> Ints:
    """For each word, the index of its tag, or -1."""
    found = np.full(len(spans), -1, np.int32)
    for index, (start, end) in enumerate(tags):
        found[(spans[:, 0] < end) & (start < spans[:, 1])] = index
    return found
