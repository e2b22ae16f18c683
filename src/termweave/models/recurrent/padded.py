"""Operations on padded batches of sentences."""

import torch
from torch import Tensor


def reverse(values: Tensor, present: Tensor) -> Tensor:
    """Each sentence of [sentences, source, any] back to front. Padding stays behind it, where it harms no state."""
    sentences, longest = present.shape
    places = torch.arange(longest, device=present.device)
    mirrored = torch.where(present, present.sum(1, keepdim=True) - 1 - places, places)
    mirrored = mirrored + longest * torch.arange(sentences, device=present.device)[:, None]
    return values.flatten(0, 1).index_select(0, mirrored.flatten()).view_as(values)


def last(values: Tensor, present: Tensor) -> Tensor:
    """Each sentence's value at its last token."""
    return values[torch.arange(len(values), device=values.device), present.sum(1) - 1]


def softmax_over(scores: Tensor, allowed: Tensor) -> Tensor:
    return scores.masked_fill(~allowed, -torch.inf).softmax(-1)


def evenly(present: Tensor) -> Tensor:
    """What a model without attention reports as its weights."""
    return present / present.sum(1, keepdim=True)


def weighted_sum(weights: Tensor, annotations: Tensor) -> Tensor:
    """The context vectors [sentences, any]."""
    return (weights[:, None].to(annotations.dtype) @ annotations).squeeze(1)
