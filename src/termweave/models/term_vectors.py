"""Terms as vectors (Wang et al. 2022), with the masks of Zhang & Duan 2023, whose equations the numbers cite."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from termweave.checkpoints.description import PLUG_IN_SHARPNESS, TransformerDescription, sinusoids
from termweave.decoding import NO_TOKEN, Plugged, Source
from termweave.models.adapter import pad
from termweave.models.layers import Attention, Pairs, blocking

# Term keys and the gate start with very little weight, so that a pretrained model's output is nearly unchanged.
_FIRST_ATTENTION_BIAS, _FIRST_GATE_BIAS = -3.0, -4.0


@dataclass(frozen=True, slots=True)
class TrainingMask:
    """Hides a term's own source tokens from attention, so that the model must read the term's vectors."""

    # "own": from the term's own tokens in the encoder, as in the paper's example. "all": from the whole encoder and
    # from the decoder.
    queries: Literal["none", "own", "all"] = "none"
    probability: float = 1.0  # that a term is hidden


class TermVectors(NamedTuple):
    """The terms of a batch, as one key and one value for each of their source tokens: [sentences, term tokens]."""

    vectors: Pairs
    places: Tensor  # each one's position in its sentence; -1 at padding
    owners: Tensor  # the number of its term in the batch; -1 at padding

    def spread(self, values: Tensor, length: int) -> Tensor:
        """From values [sentences, any, term tokens] to [sentences, any, source tokens], with zeros elsewhere."""
        return values @ (self.places[:, :, None] == torch.arange(length, device=values.device)).to(values.dtype)


class Adapter(nn.Module):
    """Fits term vectors to one stack, all of whose layers share it (4, 7)."""

    def __init__(self, description: TransformerDescription, layers: int) -> None:
        super().__init__()
        width = description.width
        self.inner, self.outer = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)
        self.scale = nn.Parameter(torch.ones(width))  # the size of the states that the vectors join
        self.attention_bias = nn.Parameter(torch.full((layers, description.heads), _FIRST_ATTENTION_BIAS))
        # relu(x) - relu(-x) = x: term vectors start as embeddings, which a trained model can already read.
        both_signs = torch.cat([torch.eye(width), -torch.eye(width)])
        _start_as(self.inner, both_signs)
        _start_as(self.outer, both_signs.T)

    def forward(self, terms: TermVectors, bias: Tensor) -> tuple[Pairs, list[Tensor]]:
        """The adapted vectors, and for each layer, the attention `bias` with that of the term keys before it."""
        adapted = Pairs(*(self.outer(self.inner(vectors).relu()) * self.scale for vectors in terms.vectors))
        ours = self.attention_bias[:, None, :, None, None] + blocking(terms.places < 0)[:, None, None]
        shape = (*ours.shape[1:3], bias.shape[2], -1)
        return adapted, [torch.cat([layer.expand(shape), bias.expand(shape)], -1) for layer in ours]


class PlugInDistribution(nn.Module):
    """Mixes the model's distribution with one over the target terms' tokens (10 to 12).

    Tokens outside the terms share one gate, in which the word's part is zero. So the mixture and its sum follow from
    the probabilities of the terms' tokens alone, and an output layer need not compute all the others.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.word, self.state = nn.Linear(width, width, bias=False), nn.Linear(width, width, bias=False)
        self.gate = nn.Linear(2 * width, 1)
        self.continuation = nn.Parameter(torch.zeros(1))  # opens the gate further in the middle of a term
        nn.init.zeros_(self.gate.weight)
        nn.init.constant_(self.gate.bias, _FIRST_GATE_BIAS)

    def forward(self, log_probs: Tensor, states: Tensor, output: Tensor, plugged: Plugged) -> Tensor:
        """Normalised log-probabilities [rows, vocabulary]. A token that is plugged twice counts once."""
        ids = np.sort(plugged.tokens).astype(np.int64)  # on the host, which would else wait for a GPU's `unique`
        is_first, ids = np.diff(ids, prepend=NO_TOKEN) > 0, ids.clip(0)
        parts = (ids, is_first, plugged.within_term, *np.unique(ids, return_inverse=True))
        tokens, counted, within_term, distinct, index = (torch.tensor(part, device=states.device) for part in parts)
        words, states = _unit_scale(output[distinct]), _unit_scale(states)
        word_weights, state_weights = self.gate.weight[0].chunk(2)
        word_part = (self.word(words).tanh() @ word_weights).float()[index] + self.continuation * within_term[:, None]
        state_part = (self.state(states).tanh() @ state_weights + self.gate.bias).float()[:, None]
        cosines = (states @ words.T).float().gather(1, index) / states.shape[1]

        # Everything is divided by the other tokens' 1 - g, which leaves their probabilities as they are.
        gate, others = word_part + state_part, functional.logsigmoid(-state_part)
        before = log_probs.gather(1, tokens)
        kept = functional.logsigmoid(-gate) + before
        # Under a hard max(0, cos), a token that the model finds very unlikely could neither be raised nor learn to be.
        raised = functional.logsigmoid(gate) + functional.softplus(cosines, PLUG_IN_SHARPNESS).log()
        change = torch.where(counted, torch.logaddexp(kept, raised) - others - before, 0.0)
        return log_probs.scatter_add(1, tokens, change).log_softmax(1)


class TermNetwork(nn.Module):
    def __init__(self, description: TransformerDescription) -> None:
        super().__init__()
        self.attention = Attention(description, description.head_width**-0.5)
        self.encoder = Adapter(description, description.encoder_layers)
        self.decoder = Adapter(description, description.decoder_layers)
        self.plug_in = PlugInDistribution(description.width)
        self.mask = TrainingMask()
        self.positions = description.positions  # sinusoids, even where the model has none
        for layer in (self.attention.value, self.attention.output):
            _start_as(layer, torch.eye(*layer.weight.shape))

    def forward(self, sources: Sequence[Source], source_table: nn.Module, target_table: nn.Module) -> TermVectors:
        """K = S and V = attention(S, T, T) for each term (1), concatenated for each sentence (2).

        In that attention, positions count from the term's start. A key has its token's position in the sentence,
        which tells where the term belongs even when the training mask hides the token.
        """
        device = self.plug_in.gate.weight.device
        terms = [(source, term) for source in sources for term in source.terms]
        source_tokens = pad([source.tokens[term.start : term.end] for source, term in terms], device)
        target_tokens = pad([term.target for _, term in terms], device, NO_TOKEN)
        words = _unit_scale(source_table(source_tokens))
        longest = max(target_tokens.shape[1], *(len(source.tokens) for source in sources))
        positions = torch.from_numpy(sinusoids(self.positions, longest, words.shape[2])).to(words)
        targets = _unit_scale(target_table(target_tokens.clamp(min=0))) + positions[: target_tokens.shape[1]]
        pairs = self.attention.project(Pairs(targets, targets))
        queries = words + positions[: words.shape[1]]
        values, _ = self.attention(queries, pairs, blocking(target_tokens == NO_TOKEN)[:, None, None])

        numbers = iter(range(len(terms)))
        cells = [
            [
                (number, place - term.start, place)
                for term, number in zip(source.terms, numbers, strict=False)
                for place in range(term.start, term.end)
            ]
            for source in sources
        ]
        owners, offsets, places = (pad([[cell[i] for cell in row] for row in cells], device, -1) for i in range(3))
        vectors = Pairs(words[owners, offsets] + positions[places], values[owners, offsets].to(words.dtype))
        return TermVectors(vectors, places, owners)

    def training_biases(self, terms: TermVectors, length: int) -> tuple[Tensor, Tensor]:
        """What the training mask adds to the scores of source keys, in the encoder and in the decoder."""
        nothing = terms.places.new_zeros((), dtype=torch.float32)
        if not self.training or self.mask.queries == "none":
            return nothing, nothing
        drawn = torch.rand(terms.owners.numel(), device=nothing.device) < self.mask.probability
        numbers = torch.where(drawn[terms.owners], terms.owners + 1, 0)
        # Of each source token, its hidden term's number from 1. Doubles, which mixed precision leaves exact.
        owner = terms.spread(numbers[:, None].double(), length)[:, None]
        if self.mask.queries == "own":
            return blocking((owner > 0) & (owner == owner.mT)), nothing
        return blocking(owner > 0), blocking(owner > 0)


@torch.no_grad()
def _start_as(layer: nn.Linear, weight: Tensor) -> None:
    layer.weight.copy_(weight)
    if layer.bias is not None:
        layer.bias.zero_()


def _unit_scale(vectors: Tensor) -> Tensor:
    """With a root mean square of 1: the families' embeddings differ in size a thousandfold."""
    return functional.rms_norm(vectors, vectors.shape[-1:], eps=1e-12)
