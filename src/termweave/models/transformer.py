"""The reference Transformer, for every family that a `TransformerDescription` covers."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, Self, TypeVar, cast

import numpy as np
import torch
from torch import Tensor, nn

from termweave.checkpoints.description import FACTORS, TransformerDescription, relative_buckets, sinusoids
from termweave.decoding import NO_TOKEN, Decoding, Floats, Scored, Source, Step, Tokens
from termweave.models.adapter import TorchDecoding, floats, pad
from termweave.models.dropout import Dropout
from termweave.models.layers import DecoderLayer, EncoderLayer, Pairs, blocking, make_norm
from termweave.models.recurrent.short_list import ShortList
from termweave.models.term_memory import TermMemory, Terms

Layer = TypeVar("Layer", bound=EncoderLayer)


@dataclass(frozen=True, slots=True)
class Memory:
    """What the decoder reads of a batch of sources. Any term keys come before the source's own."""

    pairs: list[Pairs]  # for each layer
    biases: list[Tensor]  # for each layer: [sentences, 1 or heads, 1, keys]
    terms: Terms | None

    def select(self, rows: Tensor) -> "Memory":
        terms = self.terms and self.terms.select(rows)
        return Memory([pairs.select(rows) for pairs in self.pairs], [bias[rows] for bias in self.biases], terms)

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


class Transformer(nn.Module):
    def __init__(self, description: TransformerDescription, dropout: float = 0.0) -> None:
        super().__init__()
        self.description = description
        self.attention_layers = description.decoder_layers
        self.short_list = 0  # Jean's K: search sees only the tokens below it and each source's candidates
        self.source_embedding = nn.Embedding(description.source_vocabulary, description.width)
        self.target_embedding = nn.Embedding(description.target_vocabulary, description.width)
        self.output = nn.Linear(description.width, description.target_vocabulary, description.output_bias)
        encoder_layers = [EncoderLayer(description, dropout) for _ in range(description.encoder_layers)]
        decoder_layers = [DecoderLayer(description, dropout) for _ in range(description.decoder_layers)]
        self.encoder = Stack(description, encoder_layers, causal=False)
        self.decoder = Stack(description, decoder_layers, causal=True)
        self.dropout = Dropout(dropout)
        self.factor_embedding = _factor_embedding(description) if description.factors else None
        self.terms = TermMemory(description) if description.term_vectors else None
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

    @property
    def device(self) -> torch.device:
        return self.output.weight.device

    def embed(self, words: Tensor, first: int = 0) -> Tensor:
        description, end = self.description, first + words.shape[1]
        x = words * description.embedding_scale
        if description.positions != "relative":
            x = x + _sinusoids(description.positions, 1 << end.bit_length(), description.width)[first:end].to(x)
        embedded: Tensor = self.dropout(x)
        return embedded

    def encode(self, sources: Sequence[Source]) -> Memory:
        tokens = pad([source.tokens for source in sources], self.device, NO_TOKEN)
        words = self.source_embedding(tokens.clamp(min=0))
        if self.factor_embedding is not None:
            factors = pad([source.factors or (0,) * len(source.tokens) for source in sources], self.device)
            words = words + self.factor_embedding(factors)
        padding = blocking(tokens == NO_TOKEN)[:, None, None]
        bias = padding + self.encoder.position_bias(0, tokens.shape[1], self.device)
        if self.terms is not None and any(source.terms for source in sources):
            return self._encode_with_terms(self.terms, sources, self.embed(words), bias, padding)
        x = self.embed(words)
        for layer in self.encoder.layers:
            x = layer.transform(layer.attend_to_self(x, bias, None)[0])
        x = self.encoder.norm(x)
        pairs = [layer.cross_attention.project(Pairs(x, x)) for layer in self.decoder.layers]
        return Memory(pairs, [padding] * len(pairs), None)

    def _encode_with_terms(
        self, memory: TermMemory, sources: Sequence[Source], x: Tensor, bias: Tensor, padding: Tensor
    ) -> Memory:
        """Term vectors join the keys and values of each encoder self-attention and decoder cross-attention."""
        terms: Terms = memory(sources, self.source_embedding, self.target_embedding)
        encoder_mask, decoder_mask = memory.training_biases(terms, x.shape[1])
        adapted = memory.encoder(terms)
        for number, layer in enumerate(self.encoder.layers):
            layer_bias = memory.encoder.extend_bias(bias + encoder_mask, terms, number)
            x = layer.transform(layer.attend_to_self(x, layer_bias, layer.self_attention.project(adapted))[0])
        x = self.encoder.norm(x)
        union = memory.decoder(terms).then(Pairs(x, x))
        pairs = [layer.cross_attention.project(union) for layer in self.decoder.layers]
        biases = [memory.decoder.extend_bias(padding + decoder_mask, terms, number) for number in range(len(pairs))]
        return Memory(pairs, biases, terms)

    def decode(
        self, tokens: Tensor, memory: Memory, past: Sequence[Pairs] = (), watched: Container[int] = ()
    ) -> tuple[Tensor, list[Pairs], list[Tensor]]:
        """Read `tokens` after `past`. Gives the output layer's input, the new past and watched layers' attention."""
        first = past[0].keys.shape[2] if past else 0
        x = self.embed(self.target_embedding(tokens), first)
        bias = self.decoder.position_bias(first, first + tokens.shape[1], self.device)
        present, attention = [], []
        for number, layer in enumerate(self.decoder.layers):
            x, pairs = layer.attend_to_self(x, bias, past[number] if past else None)
            x, weights = layer.attend_to_source(x, memory.pairs[number], memory.biases[number], number in watched)
            x = layer.transform(x)
            present.append(pairs)
            if weights is not None:
                attention.append(memory.over_source(weights))
        return self.decoder.norm(x) * self.description.output_scale, present, attention

    def features(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> Tensor:
        """The output layer's input [all target tokens, width] under teacher forcing, for a trainer's own loss."""
        rows = [source.start + target[:-1] for source, target in zip(sources, targets, strict=True)]
        states, _, _ = self.decode(pad(rows, self.device), self.encode(sources))
        predicting = [
            index * states.shape[1] + position
            for index, (source, row) in enumerate(zip(sources, rows, strict=True))
            for position in range(len(source.start) - 1, len(row))
        ]
        return states.flatten(0, 1).index_select(0, torch.tensor(predicting, device=self.device))

    def log_probs(self, features: Tensor, plugged: Tensor | None = None, within_term: Tensor | None = None) -> Tensor:
        """[rows, vocabulary] in float32. `plugged` and `within_term` are as in a `Step`."""
        log_probs: Tensor = self.output(features).float().log_softmax(-1)
        if self.terms is not None and plugged is not None:
            log_probs = self.terms.plug_in(log_probs, features, self.output.weight, plugged, within_term)
        return log_probs

    def start(self, sources: Sequence[Source], attention_layer: int) -> Decoding:
        return TransformerDecoding(self, sources, attention_layer)

    @torch.inference_mode()
    def score(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> list[Scored]:
        if not sources:
            return []
        memory = self.encode(sources)
        tokens = pad([source.start + target for source, target in zip(sources, targets, strict=True)], self.device)
        states, _, layers = self.decode(tokens[:, :-1], memory, watched=range(self.attention_layers))
        attention, results = torch.stack(layers, 1), []
        for index, (source, target) in enumerate(zip(sources, targets, strict=True)):
            first, end = len(source.start), len(source.start) + len(target)
            plugged = memory.terms.targets[index].expand(len(target), -1) if memory.terms else None
            log_probs = self.log_probs(states[index, first - 1 : end - 1], plugged)
            chosen = log_probs.gather(1, tokens[index, first:end, None])[:, 0]
            results.append(
                Scored(floats(chosen), floats(attention[index, :, first - 1 : end - 1, : len(source.tokens)]))
            )
        return results


class TransformerDecoding(TorchDecoding):
    @torch.inference_mode()
    def __init__(self, network: Transformer, sources: Sequence[Source], attention_layer: int) -> None:
        super().__init__(network.device)
        self._network, self._watched = network, (attention_layer,)
        self._memory = network.encode(sources)  # one row for each hypothesis
        self._sentences = torch.arange(len(sources), device=self.device)
        self._past: list[Pairs] = []
        listed = network.short_list and network.terms is None  # the plug-in distribution needs the whole output layer
        self._short_list = ShortList(network.output, network.short_list, sources) if listed else None

    def advance(self, step: Step, parents: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        # The memory's rows only change when a beam changes its size.
        if not torch.equal(sentences := self._sentences[parents], self._sentences):
            self._memory, self._sentences = self._memory.select(parents), sentences
        past = [pairs.select(parents) for pairs in self._past]
        states, self._past, (attention,) = self._network.decode(tokens[:, None], self._memory, past, self._watched)
        if self._short_list:
            return self._short_list.log_probs(states[:, 0], self._sentences), attention[:, 0]
        plugged = None
        if terms := self._memory.terms:
            plugged = terms.targets
            if step.plugged is not None:  # the inference mask
                allowed = (plugged[:, :, None] == self.tensor(step.plugged)[:, None]).any(2)
                plugged = plugged.masked_fill(~allowed, NO_TOKEN)
        within_term = None if step.within_term is None else torch.tensor(step.within_term, device=self.device)
        return self._network.log_probs(states[:, 0], plugged, within_term), attention[:, 0]


def _factor_embedding(description: TransformerDescription) -> nn.Embedding:
    """Added to the word's, as a pretrained model has no room to concatenate it. The ordinary factor's stays zero."""
    return nn.Embedding(FACTORS, description.width, padding_idx=0, _weight=torch.zeros(FACTORS, description.width))


@lru_cache(maxsize=16)
def _sinusoids(kind: str, length: int, width: int) -> Tensor:
    with torch.inference_mode(False):  # training may use the same table later
        return torch.from_numpy(sinusoids(kind, length, width))
