"""What the recurrent models share: embeddings, the output layer, and the loop over target tokens."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from termweave.decoding import NO_TOKEN, Decoding, Scored, Source, Step, Tokens
from termweave.models.adapter import TorchDecoding, floats, pad
from termweave.models.dropout import Dropout
from termweave.models.recurrent.short_list import ShortList

State = tuple[Tensor, ...]  # each has one row for each sentence, or for each hypothesis in search


class RecurrentSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    embedding: int = Field(gt=0)
    hidden: int = Field(gt=0)
    dropout: float = Field(default=0.0, ge=0, lt=1)
    tied: Literal["none", "target", "all"] = "none"  # which embeddings are the output matrix
    initialisation: Literal["paper", "scaled"] = "paper"  # the papers' small weights are slow to start learning


class Memory(NamedTuple):
    """The encoded sources, in their original order."""

    annotations: Tensor  # [sentences, source, any]
    keys: Tensor  # the part of the attention scores that does not depend on the decoder, computed once
    present: Tensor  # [sentences, source] false at padding


class RecurrentModel(nn.Module, ABC):
    attention_layers = 1

    def __init__(self, settings: RecurrentSettings, source_size: int, target_size: int, features: int) -> None:
        super().__init__()
        self.source_embedding = nn.Embedding(source_size, settings.embedding)
        self.target_embedding = nn.Embedding(target_size, settings.embedding)
        self.output = nn.Linear(features, target_size)
        self.dropout = Dropout(settings.dropout)
        self.short_list = 0  # Jean's K: search sees only the tokens below it and each source's candidates
        # Scaled embeddings start at the size that suits an output matrix, and are enlarged on the way in.
        self.embedding_scale = settings.embedding**0.5 if settings.initialisation == "scaled" else 1.0
        if settings.tied != "none":
            self.output.weight = self.target_embedding.weight
        if settings.tied == "all":
            self.source_embedding.weight = self.target_embedding.weight

    @abstractmethod
    def encode(self, embedded: Tensor, present: Tensor) -> tuple[Memory, State]:
        """The memory of embedded sources, and the decoder's first state."""

    @abstractmethod
    def project(self, embedded: Tensor) -> Tensor:
        """The target embeddings' part in the decoder's gates, which training computes for all steps at once."""

    @abstractmethod
    def advance(self, projected: Tensor, state: State, memory: Memory) -> tuple[State, Tensor, Tensor]:
        """Read one token. Gives the new state, what `read_out` needs, and the attention for the next token."""

    @abstractmethod
    def read_out(self, summary: Tensor, embedded: Tensor) -> Tensor:
        """What the output layer reads."""

    def embed(self, table: nn.Embedding, tokens: Tensor) -> Tensor:
        embedded: Tensor = self.dropout(table(tokens) * self.embedding_scale)
        return embedded

    def begin(self, sources: Sequence[Source]) -> tuple[Memory, State]:
        tokens, present = self._pad([source.tokens for source in sources])
        return self.encode(self.embed(self.source_embedding, tokens), present)

    def force(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Features [all target tokens, any] and attention [sentences, target, source] under teacher forcing."""
        memory, state = self.begin(sources)
        tokens, present = self._pad(
            [source.start + target[:-1] for source, target in zip(sources, targets, strict=True)]
        )
        embedded = self.embed(self.target_embedding, tokens)
        summaries, attentions = [], []
        for projected in self.project(embedded).unbind(1):
            state, summary, attention = self.advance(projected, state, memory)
            summaries.append(summary)
            attentions.append(attention.detach())
        real = present.flatten().nonzero()[:, 0]
        unpadded = (steps.flatten(0, 1).index_select(0, real) for steps in (torch.stack(summaries, 1), embedded))
        return self.read_out(*unpadded), torch.stack(attentions, 1)

    def features(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> Tensor:
        return self.force(sources, targets)[0]

    def start(self, sources: Sequence[Source], attention_layer: int) -> Decoding:
        return RecurrentDecoding(self, sources)

    @torch.inference_mode()
    def score(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> list[Scored]:
        if not sources:
            return []
        features, attention = self.force(sources, targets)
        results = []
        lengths = [len(target) for target in targets]
        sentences = zip(sources, targets, torch.split(features, lengths), attention, strict=True)
        for source, target, rows, weights in sentences:
            log_probs = self.output(rows).float().log_softmax(1)[range(len(target)), list(target)]
            results.append(Scored(floats(log_probs), floats(weights[None, : len(target), : len(source.tokens)])))
        return results

    def initialise_scaled(self) -> None:
        """Weights that keep the size of signals about constant from layer to layer."""
        for name, parameter in self.named_parameters():
            if name.endswith("bias"):
                nn.init.zeros_(parameter)
            else:
                nn.init.normal_(parameter, std=parameter.shape[-1] ** -0.5)

    def _pad(self, sentences: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        tokens = pad(sentences, self.output.weight.device, NO_TOKEN)
        return tokens.clamp(min=0), tokens != NO_TOKEN


class RecurrentDecoding(TorchDecoding):
    @torch.inference_mode()
    def __init__(self, model: RecurrentModel, sources: Sequence[Source]) -> None:
        super().__init__(model.output.weight.device)
        self._model = model
        self._memory, self._state = model.begin(sources)
        self._sentences = torch.arange(len(sources), device=self.device)
        self._short_list = ShortList(model.output, model.short_list, sources) if model.short_list else None

    def advance(self, step: Step, parents: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        model = self._model
        if not torch.equal(sentences := self._sentences[parents], self._sentences):
            self._memory, self._sentences = Memory(*(part[parents] for part in self._memory)), sentences
        embedded = model.embed(model.target_embedding, tokens)
        state = tuple(part[parents] for part in self._state)
        self._state, summary, attention = model.advance(model.project(embedded), state, self._memory)
        features = model.read_out(summary, embedded)
        if self._short_list:
            return self._short_list.log_probs(features, sentences), attention
        return model.output(features).float().log_softmax(1), attention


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


def weighted_sum(weights: Tensor, annotations: Tensor) -> Tensor:
    """The context vectors [sentences, any]."""
    return (weights[:, None].to(annotations.dtype) @ annotations).squeeze(1)
