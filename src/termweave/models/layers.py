"""The blocks of a Transformer. Shapes are [sentences, tokens, width], and [sentences, heads, tokens, head width]."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from termweave.checkpoints.description import TransformerDescription
from termweave.models.dropout import Dropout

_MOST_KEYS = 40  # beyond which PyTorch's fused attention is quicker than `attend`'s own
_ANY_SHAPE = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]  # cuDNN's attention plans anew for each shape
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
    "swish": functional.silu,
}


class Pairs(NamedTuple):
    keys: Tensor
    values: Tensor

    def then(self, later: "Pairs") -> "Pairs":
        return Pairs(torch.cat([self.keys, later.keys], -2), torch.cat([self.values, later.values], -2))


class Cells(NamedTuple):
    """An SSRU's past."""

    states: Tensor  # [sentences, tokens, width]


def blocking(hidden: Tensor) -> Tensor:
    """A bias for attention scores that leaves no weight where `hidden` is true."""
    return torch.where(hidden, -torch.inf, 0.0)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, scale: float) -> Tensor:
    """As `scaled_dot_product_attention`, but quicker to train on a CPU. The bias must leave each query a key."""
    if not queries.is_cpu or keys.shape[-2] > _MOST_KEYS or not torch.is_grad_enabled():
        with nullcontext() if queries.is_cpu else sdpa_kernel(_ANY_SHAPE):
            return functional.scaled_dot_product_attention(queries, keys, values, bias, scale=scale)
    scores = torch.add(bias, queries @ keys.mT, alpha=scale)
    # A softmax along a short last axis is not vectorised; along the first axis it is.
    return scores.movedim(-1, 0).contiguous().softmax(0).movedim(0, -1) @ values


def make_norm(description: TransformerDescription) -> nn.Module:
    kind = nn.LayerNorm if description.norm == "layer" else nn.RMSNorm
    return kind(description.width, eps=description.norm_epsilon)


class Attention(nn.Module):
    def __init__(self, description: TransformerDescription, scale: float) -> None:
        super().__init__()
        self.heads, self.scale = description.heads, scale
        width, inner_width = description.width, description.heads * description.head_width
        self.query, self.key, self.value = (nn.Linear(width, inner_width, description.biases) for _ in range(3))
        self.output = nn.Linear(inner_width, width, description.biases)

    def project(self, inputs: Pairs) -> Pairs:
        return Pairs(self._split(self.key(inputs.keys)), self._split(self.value(inputs.values)))

    def forward(self, x: Tensor, pairs: Pairs, bias: Tensor, watch: int = 0) -> tuple[Tensor, Tensor | None]:
        """The output, and the mean weights [sentences, queries, keys] of the first `watch` heads, if any."""
        queries, mean_weights = self._split(self.query(x)), None
        if watch:
            weights = ((queries * self.scale) @ pairs.keys.mT + bias).softmax(-1)
            context, mean_weights = weights.to(queries.dtype) @ pairs.values, weights[:, :watch].mean(1)
        else:
            context = attend(queries, *pairs, bias.to(queries.dtype), self.scale)
        return self.output(context.transpose(1, 2).flatten(2)), mean_weights

    def _split(self, x: Tensor) -> Tensor:
        return x.view(*x.shape[:2], self.heads, -1).transpose(1, 2)


class SSRU(nn.Module):
    """The simpler simple recurrent unit (Kim et al. 2019): c = f c' + (1 - f) W x, where f = sigmoid(W_f x + b)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.candidate, self.forget = nn.Linear(width, width, bias=False), nn.Linear(width, width)

    def forward(self, x: Tensor, earlier: Cells | None) -> tuple[Tensor, Cells]:
        before = earlier.states if earlier else x.new_zeros(len(x), 0, x.shape[2])
        cell, cells = before[:, -1] if earlier else 0.0, []
        for candidate, forget in zip(self.candidate(x).unbind(1), self.forget(x).sigmoid().unbind(1), strict=True):
            cells.append(cell := forget * cell + (1 - forget) * candidate)
        states = torch.stack(cells, 1)
        return states.relu(), Cells(torch.cat([before, states], 1))


class FeedForward(nn.Module):
    def __init__(self, description: TransformerDescription) -> None:
        super().__init__()
        width, inner_width, biases = description.width, description.inner_width, description.biases
        self.activation = _ACTIVATIONS[description.activation]
        self.inner = nn.Linear(width, inner_width, biases)
        self.gate = nn.Linear(width, inner_width, biases) if description.gated else None
        self.outer = nn.Linear(inner_width, width, biases)

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.activation(self.inner(x))
        output: Tensor = self.outer(hidden if self.gate is None else hidden * self.gate(x))
        return output


class EncoderLayer(nn.Module):
    def __init__(self, description: TransformerDescription, dropout: float, attends_to_self: bool = True) -> None:
        super().__init__()
        self.pre_norm = description.pre_norm
        if attends_to_self:
            self.self_attention = Attention(description, description.attention_scale)
        self.feed_forward = FeedForward(description)
        if attends_to_self:  # registered in this order, which a stored optimiser's state follows
            self.self_attention_norm = make_norm(description)
        self.feed_forward_norm = make_norm(description)
        self.dropout = Dropout(dropout)

    def before(self, x: Tensor, norm: nn.Module) -> Tensor:
        """A block's input."""
        result: Tensor = norm(x) if self.pre_norm else x
        return result

    def after(self, x: Tensor, branch: Tensor, norm: nn.Module) -> Tensor:
        """The residual stream with a block's output added."""
        x = x + self.dropout(branch)
        result: Tensor = x if self.pre_norm else norm(x)
        return result

    def attend_to_self(self, x: Tensor, bias: Tensor, earlier: Pairs | None) -> tuple[Tensor, Pairs]:
        """`earlier` keys and values go before the tokens' own: a decoder's past, or an encoder's terms."""
        inputs = self.before(x, self.self_attention_norm)
        pairs = self.self_attention.project(Pairs(inputs, inputs))
        pairs = earlier.then(pairs) if earlier else pairs
        return self.after(x, self.self_attention(inputs, pairs, bias)[0], self.self_attention_norm), pairs

    def transform(self, x: Tensor) -> Tensor:
        return self.after(x, self.feed_forward(self.before(x, self.feed_forward_norm)), self.feed_forward_norm)


class DecoderLayer(EncoderLayer):
    def __init__(self, description: TransformerDescription, dropout: float) -> None:
        super().__init__(description, dropout, attends_to_self=not description.ssru)
        if description.ssru:
            self.ssru, self.ssru_norm = SSRU(description.width), make_norm(description)
        self.cross_attention = Attention(description, description.attention_scale)
        self.cross_attention_norm = make_norm(description)

    def recur(self, x: Tensor, earlier: Cells | None) -> tuple[Tensor, Cells]:
        branch, cells = self.ssru(self.before(x, self.ssru_norm), earlier)
        return self.after(x, branch, self.ssru_norm), cells

    def attend_to_source(self, x: Tensor, pairs: Pairs, bias: Tensor, watch: int) -> tuple[Tensor, Tensor | None]:
        branch, weights = self.cross_attention(self.before(x, self.cross_attention_norm), pairs, bias, watch)
        return self.after(x, branch, self.cross_attention_norm), weights
