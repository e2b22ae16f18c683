"""Which candidates stay in the beam. All sentences of a batch are allocated at once, as in VDBA (Hu et al. 2019)."""

from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
_WIDEST_DYNAMIC_BEAM = 16


class Allocator(Enum):
    PLAIN = auto()  # one bank: required phrases are followed, for the inference mask, but not enforced
    GRID = auto()  # a full beam for each bank (Hokamp and Liu 2017)
    DYNAMIC = auto()  # one beam, shared among the banks (Post and Vilar 2018)

    def places(self, beam: int, banks: int) -> int:
        """How many hypotheses a sentence may keep."""
        if self is Allocator.GRID:
            return beam * banks
        if self is Allocator.DYNAMIC:
            # With fewer places than banks the low banks get none, so phrases are written as early as possible.
            return max(beam, min(banks + beam - 1, _WIDEST_DYNAMIC_BEAM))
        return beam


def run_starts(*keys: NDArray[Any]) -> Indices:
    """For each item of arrays that are sorted by `keys`, the position of the first item with the same keys."""
    changes = np.zeros(len(keys[0]), bool)
    for key in keys:
        changes[1:] |= key[1:] != key[:-1]
    return np.maximum.accumulate(np.where(changes, np.arange(len(changes)), 0))


def allocate(sentence: NDArray[Any], bank: NDArray[Any], bank_size: int, places: NDArray[Any]) -> Indices:
    """The candidates to keep, grouped by sentence. They come sorted by sentence, then bank, then falling score.

    A sentence takes each bank's best, highest bank first, then each bank's second best, and so on, until its
    `places` (given for each candidate) are filled.
    """
    positions = np.arange(len(sentence))
    rank_in_bank = positions - run_starts(sentence, bank)
    order = np.lexsort((-bank, rank_in_bank, sentence))
    rank_in_sentence = positions - run_starts(sentence[order])
    return order[(rank_in_bank[order] < bank_size) & (rank_in_sentence < places[order])]
