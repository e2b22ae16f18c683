"""Attention as Bahdanau et al. draw it: source words across, target words down, from black (0) to white (1)."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import islice
from unicodedata import east_asian_width

from termweave.translation.results import Alignment

MAX_PAIRS = 100  # more make a picture that viewers can't open

_CELL = 22
_LETTER = 8  # a generous width for a letter of the labels
_LONGEST_LABEL = 24
_MARGIN = 16
_STYLE = "text{font:13px sans-serif;fill:#111}.link{fill:none;stroke:#f59e0b;stroke-width:1.5}"


def heat_map(alignments: Iterable[Alignment]) -> str:
    """An SVG with a map for each of the first `MAX_PAIRS` sentence pairs, and the word links outlined."""
    maps, width, height = [], 2 * _MARGIN, _MARGIN
    for number, alignment in enumerate(islice(alignments, MAX_PAIRS), 1):
        if not alignment.source_words or not alignment.target_words:
            continue
        title = f"Pair {number}"
        left = _MARGIN + _room([title, *alignment.target_words])
        top = height + _room(alignment.source_words)
        maps.append(f'<text x="{_MARGIN}" y="{height + 12}">{title}</text>')
        maps.append(f'<g transform="translate({left} {top})">{"".join(_draw(alignment))}</g>')
        width = max(width, left + _CELL * len(alignment.source_words) + _MARGIN)
        height = top + _CELL * len(alignment.target_words) + 2 * _MARGIN
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    head = f'<title>Attention</title><style>{_STYLE}</style><rect width="100%" height="100%" fill="#fff"/>'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', head, *maps, "</svg>\n"])


def _draw(alignment: Alignment) -> Iterator[str]:
    sources = [escape(_label(word)) for word in alignment.source_words]
    targets = [escape(_label(word)) for word in alignment.target_words]
    yield f'<rect width="{_CELL * len(sources)}" height="{_CELL * len(targets)}"/>'
    for column, word in enumerate(sources):
        yield f'<text transform="translate({_CELL * column + 15} -6) rotate(-90)">{word}</text>'
    for row, word in enumerate(targets):
        yield f'<text x="-6" y="{_CELL * row + 15}" text-anchor="end">{word}</text>'
        for column, weight in enumerate(alignment.attention[row].tolist()):
            if weight >= 0.01:
                yield (
                    f'<rect x="{_CELL * column}" y="{_CELL * row}" width="{_CELL}" height="{_CELL}" fill="#fff" '
                    f'opacity="{weight:.2f}"><title>{sources[column]}, {word}: {weight:.2f}</title></rect>'
                )
    for column, row in alignment.links:
        x, y = _CELL * column + 1, _CELL * row + 1
        yield f'<rect class="link" x="{x}" y="{y}" width="{_CELL - 2}" height="{_CELL - 2}"/>'


def _label(word: str) -> str:
    """Shortened, and without the control characters that XML can't hold."""
    word = "".join(filter(str.isprintable, word))
    return word if len(word) <= _LONGEST_LABEL else word[: _LONGEST_LABEL - 1] + "…"


def _room(words: Iterable[str]) -> int:
    widths = (sum(1 + (east_asian_width(letter) in "WF") for letter in _label(word)) for word in words)
    return _LETTER * max(widths) + 12
