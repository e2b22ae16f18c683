"""A corpus score with its bootstrap interval."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

RESAMPLES = 1000
_SEED = 12345


class Score(NamedTuple):
    value: float  # from 0 to 100
    interval: tuple[float, float]  # holds 95% of the resampled scores
    signature: str = ""  # the settings that a comparable score must share


def bootstrap(
    statistics: Sequence[Sequence[float]], score: Callable[[list[float]], float], signature: str = ""
) -> Score:
    """`statistics` has counts for each sentence, and `score` takes their sums. Sentences are drawn again at random."""
    table = np.array(statistics, dtype=np.float64)
    random = np.random.default_rng(_SEED)
    draws = (np.bincount(random.integers(len(table), size=len(table)), minlength=len(table)) for _ in range(RESAMPLES))
    low, high = np.percentile([score((times @ table).tolist()) for times in draws], [2.5, 97.5])
    return Score(score(table.sum(axis=0).tolist()), (float(low), float(high)), signature)
