"""From attention over tokens to links between words."""

import re
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import regex
from numpy.typing import NDArray

from termweave.decoding import Floats, Ints

_SPACED_WORD = re.compile(r"(\S+)")  # as str.split sees them
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
_WORD = regex.compile(rf"([\w--{_UNSPACED}]+|{_UNSPACED}\p{{M}}*|[^\w\s])", regex.V1)
_SMALL_PRODUCT = 1 << 18  # multiplications; OpenBLAS starts its threads above this
_STRONG = 0.4  # an association this high is a link even where it isn't both words' best


def _between_gaps(parts: list[str]) -> Ints:
    """The spans of the words in a text that is split into gaps and words by turns, with a gap at each end."""
    return np.fromiter(accumulate(map(len, parts)), np.int32, len(parts) - 1).reshape(-1, 2)


def spaced_words(text: str) -> Ints:
    return _between_gaps(_SPACED_WORD.split(text))


def words(text: str) -> Ints:
    """Words and punctuation marks; in scripts without spaces, characters."""
    return _between_gaps(_WORD.split(text, concurrent=False))


def _product(left: Floats, right: Floats) -> Floats:
    """einsum keeps a larger product away from BLAS, whose threads would compete with the engine's."""
    return left @ right if len(left) * right.size < _SMALL_PRODUCT else np.einsum("ij,jk->ik", left, right)


def overlaps(left: Ints, right: Ints) -> NDArray[np.bool_]:
    """[left, right]. An empty span, such as a lone word-start token's, belongs to what follows it."""
    starts, others = left[:, :1], right[:, 0]
    return (starts < np.maximum(right[:, 1], others + 1)) & (others < np.maximum(left[:, 1:], starts + 1))


@dataclass(frozen=True, slots=True)
class SoftAlignment:
    """Attention between two texts. Each token is known by its characters, so the weights stay true through edits."""

    source: Ints  # [source tokens, 2]
    target: Ints  # [target tokens, 2]
    weights: Floats  # [target tokens, source tokens]; what went to a task prefix or an end mark is left out

    def between(self, source: Ints, target: Ints) -> Floats:
        """[target spans, source spans]: the attention from the tokens of one to those of the other, summed."""
        rows, columns = overlaps(target, self.target), overlaps(self.source, source).astype(np.float32)
        shares = columns / np.maximum(columns.sum(axis=1, keepdims=True), 1)
        return _product(rows.astype(np.float32), _product(self.weights, shares))

    @classmethod
    def diagonal(cls, source: str, target: str) -> "SoftAlignment":
        """A guess, for a back end that doesn't align: words keep their order."""
        columns, rows = words(source), words(target)
        weights = np.zeros((len(rows), len(columns)), np.float32)
        weights[np.arange(len(rows)), np.arange(len(rows)) * len(columns) // max(len(rows), 1)] = 1
        return cls(columns, rows, weights)

    def focus(self, source: str) -> tuple[float, float]:
        """A target token's mean attention to the one source token with letters that it looks at most, and to all."""
        pieces = [source[start:end] for start, end in self.source.tolist()]
        weights = self.weights.compress([piece.isalpha() or any(map(str.isalpha, piece)) for piece in pieces], axis=1)
        if not weights.size:
            return 0.0, 0.0
        return float(weights.max(axis=1).sum()) / len(weights), float(weights.sum()) / len(weights)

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
    source, target = (mutual | (scores > _STRONG)).T.nonzero()
    return list(zip(source.tolist(), target.tolist(), strict=True))
