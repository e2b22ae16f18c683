"""The learning rate as a function of the share of the budget spent, be that minutes, steps or epochs."""

import math

from termweave.training.recipes.recipe import Schedule


def rate_factor(schedule: Schedule, progress: float) -> float:
    """What multiplies the peak rate, for `progress` from 0 to 1."""
    if progress < schedule.warmup:
        return progress / schedule.warmup
    peak_until = max(schedule.warmup, schedule.hold)
    if schedule.kind == "constant" or progress <= peak_until:
        return 1.0
    if schedule.kind == "inverse-sqrt":
        return math.sqrt(peak_until / progress)
    decayed = min(1.0, (progress - peak_until) / (1 - peak_until))
    if schedule.kind == "halving":
        return 0.5 ** math.ceil(decayed * schedule.halvings)
    return 1 - decayed
