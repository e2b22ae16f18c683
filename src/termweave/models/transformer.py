"""The reference Transformer, for every family that a `TransformerDescription` covers."""

from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from typing import Any, Generic, NamedTuple, Self, TypeVar, cast

import numpy as np
import torch
from torch import Tensor, nn

from termweave.checkpoints.description import FACTORS, TransformerDescription, relative_buckets, sinusoids
from termweave.decoding import NO_TOKEN, Floats, Plugged, Source
from termweave.models.adapter import Forced, TorchModel, pad
from termweave.models.dropout import Dropout
from termweave.models.layers import DecoderLayer, EncoderLayer, Pairs, blocking, make_norm
from termweave.models.term_vectors import TermNetwork, TermVectors

Layer = TypeVar("Layer", bound=EncoderLayer)
Past = Sequence[Any]  # each decoder layer's `Pairs` or `Cells` of the tokens so far


class EncodedSources(NamedTuple):
    """What the decoder reads of a batch of sources. Any term keys come before the source's own."""

    pairs: list[Pairs]  # for each layer
    biases: list[Tensor]  # for each layer: [sentences, 1 or heads, 1, keys]
    terms: TermVectors | None

    def over_source(self, weights: Tensor) -> Tensor:
        """Attention [sentences, queries, source tokens], with that on a term's keys given to its source tokens."""
        if self.terms is None:
            return weights
        count = self.terms.places.shape[1]
        return weights[..., count:] + self.terms.spread(weights[..., :count], weights.shape[-1] - count)


class Stack(nn.Module, Generic[Layer]):
    def __init__(self, description: TransformerDescription, layers: list[Layer], causal: bool) -> None:
        super().__init__()
        self.description, self.causal = description, causal
        self.layers = cast(Sequence[Layer], nn.ModuleList(layers))
        self.norm = make_norm(description) if description.pre_norm else nn.Identity()
        relative = description.positions == "relative"
        self.relative_bias = nn.Embedding(description.relative_buckets, description.heads) if relative else None

    def position_bias(self, first: int, end: int, device: torch.device) -> Tensor:
        """[1, 1 or heads, queries, keys] for the queries from `first` to `end`, and all keys before `end`."""
        offsets = np.arange(end, dtype=np.int32) - np.arange(first, end, dtype=np.int32)[:, None]
        bias = blocking(torch.tensor((offsets > 0) & self.causal, device=device))[None, None]
        if self.relative_bias is not None:
            buckets = torch.tensor(relative_buckets(offsets, self.description, not self.causal), device=device)
            bias = bias + self.relative_bias(buckets).permute(2, 0, 1)
        return bias


class Transformer(TorchModel):
    def __init__(self, description: TransformerDescription, dropout: float = 0.0) -> None:
        super().__init__()
        self.description = description
        self.attention_layers = description.decoder_layers
        self.source_embedding = nn.Embedding(description.source_vocabulary, description.width)
        self.target_embedding = nn.Embedding(description.target_vocabulary, description.width)
        self.output = nn.Linear(description.width, description.target_vocabulary, description.output_bias)
        encoder_layers = [EncoderLayer(description, dropout) for _ in range(description.encoder_layers)]
        decoder_layers = [DecoderLayer(description, dropout) for _ in range(description.decoder_layers)]
        self.encoder = Stack(description, encoder_layers, causal=False)
        self.decoder = Stack(description, decoder_layers, causal=True)
        self.dropout = Dropout(dropout)
        self.factor_embedding = _factor_embedding(description) if description.factors else None
        self.terms = TermNetwork(description) if description.term_vectors else None
        self._tie()

    @classmethod
    def from_weights(
        cls, description: TransformerDescription, weights: Mapping[str, Floats], dropout: float = 0.0
    ) -> Self:
        """The network in evaluation mode, with its own copy of the weights."""
        with torch.device("meta"):
            network = cls(description, dropout)
        state = {name: torch.tensor(weights[name]) for name, _ in network.named_parameters()}
        network.load_state_dict(state, strict=False, assign=True)
        network._tie()
        return network.eval()

    def _tie(self) -> None:
        if self.description.tied == "all":
            self.target_embedding.weight = self.source_embedding.weight
        if self.description.tied != "none":
            self.output.weight = self.target_embedding.weight

    def embed(self, words: Tensor, first: int = 0) -> Tensor:
        description, end = self.description, first + words.shape[1]
        x = words * description.embedding_scale
        if description.positions != "relative":
            x = x + _sinusoids(description.positions, 1 << end.bit_length(), description.width)[first:end].to(x)
        embedded: Tensor = self.dropout(x)
        return embedded

    def encode(self, sources: Sequence[Source]) -> EncodedSources:
        tokens = pad([source.tokens for source in sources], self.device, NO_TOKEN)
        words = self.source_embedding(tokens.clamp(min=0))
        if self.factor_embedding is not None:
            factors = pad([source.factors or (0,) * len(source.tokens) for source in sources], self.device)
            words = words + self.factor_embedding(factors)
        x, padding = self.embed(words), blocking(tokens == NO_TOKEN)[:, None, None]
        bias = padding + self.encoder.position_bias(0, tokens.shape[1], self.device)
        # Term vectors join the keys and values of each encoder self-attention and decoder cross-attention.
        terms = encoder_terms = decoder_terms = None
        biases, source_biases = [bias] * len(self.encoder.layers), [padding] * len(self.decoder.layers)
        if self.terms is not None and any(source.terms for source in sources):
            terms = self.terms(sources, self.source_embedding, self.target_embedding)
            encoder_mask, decoder_mask = self.terms.training_biases(terms, x.shape[1])
            encoder_terms, biases = self.terms.encoder(terms, bias + encoder_mask)
            decoder_terms, source_biases = self.terms.decoder(terms, padding + decoder_mask)
        for layer, bias in zip(self.encoder.layers, biases, strict=True):
            earlier = layer.self_attention.project(encoder_terms) if encoder_terms else None
            x = layer.transform(layer.attend_to_self(x, bias, earlier)[0])
        x = self.encoder.norm(x)
        inputs = decoder_terms.then(Pairs(x, x)) if decoder_terms else Pairs(x, x)
        pairs = [layer.cross_attention.project(inputs) for layer in self.decoder.layers]
        return EncodedSources(pairs, source_biases, terms)

    def decode(
        self, tokens: Tensor, encoded: EncodedSources, past: Past, watched: Container[int]
    ) -> tuple[Tensor, Past, list[Tensor]]:
        """Read `tokens` after `past`. Gives the output layer's input, the new past and watched layers' attention."""
        words, first = self.target_embedding(tokens), past[0][0].shape[-2] if past else 0
        if self.description.zero_start and not first:
            words = nn.functional.pad(words[:, 1:], (0, 0, 1, 0))
        x = self.embed(words, first)
        bias = self.decoder.position_bias(first, first + tokens.shape[1], self.device)
        return self.run_decoder(x, bias, encoded, past, watched)

    def run_decoder(
        self, x: Tensor, bias: Tensor, encoded: EncodedSources, past: Past, watched: Container[int]
    ) -> tuple[Tensor, Past, list[Tensor]]:
        description, present, attention = self.description, [], []
        for number, layer in enumerate(self.decoder.layers):
            earlier = past[number] if past else None
            x, so_far = layer.recur(x, earlier) if description.ssru else layer.attend_to_self(x, bias, earlier)
            heads = description.watched_heads(number) if number in watched else 0
            x, weights = layer.attend_to_source(x, encoded.pairs[number], encoded.biases[number], heads)
            x = layer.transform(x)
            present.append(so_far)
            if weights is not None:
                attention.append(encoded.over_source(weights))
        return self.decoder.norm(x) * description.output_scale, present, attention

    def force(self, sources: Sequence[Source], inputs: Tensor, kept: Tensor, watch: bool) -> Forced:
        states, _, attention = self.decode(inputs, self.encode(sources), (), range(self.attention_layers * watch))
        return states.flatten(0, 1).index_select(0, kept), attention

    def begin(self, sources: Sequence[Source]) -> tuple[EncodedSources, Past]:
        return self.encode(sources), []

    def read(self, tokens: Tensor, encoded: EncodedSources, state: Past, layer: int) -> tuple[Past, Tensor, Tensor]:
        features, present, [attention] = self.decode(tokens[:, None], encoded, state, [layer])
        return present, features[:, 0], attention[:, 0]

    def log_probs(self, features: Tensor, plugged: Plugged | None = None) -> Tensor:
        log_probs = super().log_probs(features)
        if self.terms is not None and plugged is not None and plugged.tokens.size:
            log_probs = self.terms.plug_in(log_probs, features, self.output.weight, plugged)
        return log_probs


def _factor_embedding(description: TransformerDescription) -> nn.Embedding:
    """Added to the word's, as a pretrained model has no room to concatenate it. The ordinary factor's stays zero."""
    zeros = torch.zeros(FACTORS, description.width)
    return cast(nn.Embedding, nn.Embedding.from_pretrained(zeros, freeze=False, padding_idx=0))  # type: ignore[no-untyped-call]


@lru_cache(maxsize=16)
def _sinusoids(kind: str, length: int, width: int) -> Tensor:
    with torch.inference_mode(False):  # training may use the same table later
        return torch.from_numpy(sinusoids(kind, length, width))
