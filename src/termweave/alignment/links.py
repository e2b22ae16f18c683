"""From attention over tokens to links between words."""

from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from termweave.decoding import Floats, Ints
from termweave.text.edits import span_array

_SPACED_WORD = regex.compile(r"[^\s\x1c-\x1f]+")  # as str.split sees them
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]\p{M}*|[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+|[^\w\s]",
    regex.V1,
)
_STRONG = 0.4  # an association this high is a link even where it isn't both words' best


def spaced_words(text: str) -> Ints:
    return span_array(found.span() for found in _SPACED_WORD.finditer(text))


def words(text: str) -> Ints:
    """Words and punctuation marks; in scripts without spaces, characters."""
    return span_array(found.span() for found in _WORD.finditer(text))


def overlaps(left: Ints, right: Ints) -> NDArray[np.bool_]:
    """[left, right]. An empty span, such as a lone word-start token's, belongs to what follows it."""
    left_ends, right_ends = (np.maximum(spans[:, 1], spans[:, 0] + 1) for spans in (left, right))
    return (left[:, :1] < right_ends) & (right[:, 0] < left_ends[:, None])


@dataclass(frozen=True, slots=True)
class SoftAlignment:
    """Attention between two texts. Each token is known by its characters, so the weights stay true through edits."""

    source: Ints  # [source tokens, 2]
    target: Ints  # [target tokens, 2]
    weights: Floats  # [target tokens, source tokens]; what went to a task prefix or an end mark is left out

    def between(self, source: Ints, target: Ints) -> Floats:
        """[target spans, source spans]: the attention from the tokens of one to those of the other, summed."""
        rows, columns = overlaps(target, self.target), overlaps(self.source, source)
        shares = (columns / np.maximum(columns.sum(axis=1, keepdims=True), 1)).astype(np.float32)
        # einsum keeps these small products away from BLAS, whose threads would compete with the engine's.
        result: Floats = np.einsum("wt,tv->wv", rows.astype(np.float32), np.einsum("ts,sv->tv", self.weights, shares))
        return result

    @classmethod
    def diagonal(cls, source: str, target: str) -> "SoftAlignment":
        """A guess, for a back end that doesn't align: words keep their order."""
        columns, rows = words(source), words(target)
        weights = np.zeros((len(rows), len(columns)), np.float32)
        weights[np.arange(len(rows)), np.arange(len(rows)) * len(columns) // max(len(rows), 1)] = 1
        return cls(columns, rows, weights)

    def focus(self, source: str) -> tuple[float, float]:
        """A target token's mean attention to the one source token with letters that it looks at most, and to all."""
        weights = self.weights[:, [any(map(str.isalpha, source[start:end])) for start, end in self.source.tolist()]]
        return (float(weights.max(axis=1).mean()), float(weights.sum(axis=1).mean())) if weights.size else (0.0, 0.0)

    def beside(self, other: "SoftAlignment") -> "SoftAlignment":
        """Both as one, with no attention between them."""
        rows, columns = self.weights.shape
        weights = np.zeros((rows + len(other.target), columns + len(other.source)), np.float32)
        weights[:rows, :columns], weights[rows:, columns:] = self.weights, other.weights
        return SoftAlignment(np.vstack([self.source, other.source]), np.vstack([self.target, other.target]), weights)


def _balanced(weights: Floats) -> Floats:
    """The geometric mean of each weight's share of its row and of its column."""
    result: Floats = weights / np.sqrt(weights.sum(axis=0) * weights.sum(axis=1, keepdims=True) + 1e-20)
    return result


def association(weights: Floats) -> Floats:
    """How surely two words belong together, from 0 to 1. Linked neighbours count in favour, diagonal ones most."""
    balanced = _balanced(weights)
    around = np.zeros((len(weights) + 2, weights.shape[1] + 2), np.float32)
    around[1:-1, 1:-1] = balanced
    beside = around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:]
    return _balanced(balanced * (1 + around[:-2, :-2] + around[2:, 2:] + beside / 2))


def links(weights: Floats) -> list[tuple[int, int]]:
    """(source word, target word) for attention [target words, source words]."""
    if not weights.size:
        return []
    scores = association(weights)
    mutual = (scores == scores.max(axis=0)) & (scores == scores.max(axis=1, keepdims=True)) & (scores > 0)
    return [(i, j) for i, j in np.argwhere((mutual | (scores > _STRONG)).T).tolist()]
