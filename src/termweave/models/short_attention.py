"""Dot-product attention that is quicker than PyTorch's own on a CPU when sentences are short."""

import torch
from torch import Tensor

_MOST_KEYS = 40  # beyond which PyTorch's fused kernel wins


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, scale: float) -> Tensor:
    """As `scaled_dot_product_attention`. The bias must leave each query at least one key."""
    if not queries.is_cpu or keys.shape[-2] > _MOST_KEYS or not torch.is_grad_enabled():
        return torch.nn.functional.scaled_dot_product_attention(queries, keys, values, bias, scale=scale)
    scores = torch.add(bias, queries @ keys.mT, alpha=scale)
    # A softmax along a short last axis is not vectorised; along the first axis it is.
    return scores.movedim(-1, 0).contiguous().softmax(0).movedim(0, -1) @ values
