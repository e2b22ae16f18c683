"""The output layer and the cross-entropy in one, so that no matrix of all tokens by all words is ever kept."""

from typing import Any

import torch
from torch import Tensor

# Logits at a time. On a CPU they stay in the cache between their three matrix products.
_CPU_BLOCK, _GPU_BLOCK = 1 << 20, 1 << 26
_FEWEST_ROWS = 128  # with fewer, reading the output matrix costs more than multiplying by it


def smoothed_loss(
    features: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    targets: Tensor,
    smoothing: float,
    target_bias: Tensor | None = None,
) -> Tensor:
    """The summed cross-entropy of softmax(features @ weight.T + bias), with `smoothing` of the mass spread evenly.

    `target_bias` has a constant for each word, which is added to its logit only where it is the target.
    """
    loss: Tensor = _SmoothedLoss.apply(features.float(), weight, bias, targets, smoothing, target_bias)  # type: ignore[no-untyped-call]
    return loss


class _SmoothedLoss(torch.autograd.Function):
    """Gradients are found in the forward pass, while each block of logits is at hand."""

    @staticmethod
    def forward(
        ctx: Any,
        features: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        targets: Tensor,
        smoothing: float,
        target_bias: Tensor | None,
    ) -> Tensor:
        words = len(weight)
        by_features = torch.empty_like(features)
        by_weight = torch.zeros_like(weight) if ctx.needs_input_grad[1] else None
        by_bias = weight.new_zeros(words) if ctx.needs_input_grad[2] else None
        loss = features.new_zeros(())
        rows = max(_FEWEST_ROWS, (_CPU_BLOCK if features.is_cpu else _GPU_BLOCK) // words)
        blocks = zip(*(torch.split(whole, rows) for whole in (features, targets[:, None], by_features)), strict=True)
        for block, right, by_block in blocks:
            logits = torch.nn.functional.linear(block, weight, bias)
            product_type, logits = logits.dtype, logits.float()
            if target_bias is not None:
                logits.scatter_add_(1, right, target_bias[right])
            logits -= logits.amax(1, keepdim=True)
            loss -= (1 - smoothing) * logits.gather(1, right).sum() + smoothing / words * logits.sum()
            # The gradient by the logits is p minus the smoothed target. Until the end it is held times p's
            # denominator, which is then divided out of the narrow matrices instead of this wide one.
            gradient = logits.exp_()
            total = gradient.sum(1, keepdim=True)
            loss += total.log().sum()
            gradient.sub_(smoothing / words * total).scatter_add_(1, right, (smoothing - 1) * total)
            gradient = gradient.to(product_type)  # once, where autocast would do it for each product
            by_block.copy_(gradient @ weight / total)
            if by_weight is not None:
                by_weight += gradient.T @ (block / total)
            if by_bias is not None:
                by_bias += (total.reciprocal().T @ gradient)[0]
        ctx.gradients = by_features, by_weight, by_bias
        return loss

    @staticmethod
    def backward(ctx: Any, by_loss: Tensor) -> tuple[Tensor | None, ...]:
        return *(None if gradient is None else gradient * by_loss for gradient in ctx.gradients), None, None, None
