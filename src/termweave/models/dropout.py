"""Dropout that is cheap on a CPU, where PyTorch draws its random numbers one at a time."""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

_POOL = 1 << 22


class Dropout(nn.Module):
    """On a CPU, each mask is a stretch of one long random mask, at an offset drawn from PyTorch's generator."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return values
        size = values.numel()
        if not values.is_cpu or size > _POOL // 2:
            return nn.functional.dropout(values, self.rate)
        offset = int(torch.randint(_POOL - size, ()))
        return values * _long_mask(self.rate)[offset : offset + size].view(values.shape)


@cache
def _long_mask(rate: float) -> Tensor:
    kept = np.random.default_rng(0).random(_POOL, dtype=np.float32) >= rate
    return torch.from_numpy(kept / np.float32(1 - rate))
