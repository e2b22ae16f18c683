"""What the recurrent models share: embeddings, the output layer, and the loop over target tokens."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from termweave.decoding import NO_TOKEN, Source
from termweave.models.adapter import Forced, TorchModel, pad
from termweave.models.dropout import Dropout

State = tuple[Tensor, ...]  # each has one row for each sentence, or for each hypothesis in search


class RecurrentSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    embedding: int = Field(gt=0)
    hidden: int = Field(gt=0)
    dropout: float = Field(default=0.0, ge=0, lt=1)
    tied: Literal["none", "target", "all"] = "none"  # which embeddings are the output matrix
    initialisation: Literal["paper", "scaled"] = "paper"  # the papers' small weights are slow to start learning


class Annotations(NamedTuple):
    """The encoded sources, in their original order."""

    states: Tensor  # [sentences, source, any]
    keys: Tensor  # the part of the attention scores that does not depend on the decoder, computed once
    present: Tensor  # [sentences, source] false at padding


class RecurrentModel(TorchModel):
    def __init__(self, settings: RecurrentSettings, source_size: int, target_size: int, features: int) -> None:
        super().__init__()
        # `initialise` fills them. To draw normal numbers on the meta device, PyTorch spends seconds on imports.
        self.source_embedding, self.target_embedding = (
            nn.Embedding(size, settings.embedding, _weight=torch.empty(size, settings.embedding))
            for size in (source_size, target_size)
        )
        self.output = nn.Linear(features, target_size)
        self.dropout = Dropout(settings.dropout)
        self.initialisation = settings.initialisation
        # Scaled embeddings start at the size that suits an output matrix, and are enlarged on the way in.
        self.embedding_scale = settings.embedding**0.5 if settings.initialisation == "scaled" else 1.0
        if settings.tied != "none":
            self.output.weight = self.target_embedding.weight
        if settings.tied == "all":
            self.source_embedding.weight = self.target_embedding.weight

    @abstractmethod
    def encode(self, embedded: Tensor, present: Tensor) -> tuple[Annotations, State]:
        """The annotations of embedded sources, and the decoder's first state."""

    @abstractmethod
    def project(self, embedded: Tensor) -> Tensor:
        """The target embeddings' part in the decoder's gates, which training computes for all steps at once."""

    @abstractmethod
    def advance(self, projected: Tensor, state: State, encoded: Annotations) -> tuple[State, Tensor, Tensor]:
        """Read one token. Gives the new state, what `read_out` needs, and the attention for the next token."""

    @abstractmethod
    def read_out(self, summary: Tensor, embedded: Tensor) -> Tensor:
        """What the output layer reads."""

    @abstractmethod
    def initialise(self) -> None:
        """Draw the first weights."""

    def embed(self, table: nn.Embedding, tokens: Tensor) -> Tensor:
        embedded: Tensor = self.dropout(table(tokens) * self.embedding_scale)
        return embedded

    def begin(self, sources: Sequence[Source]) -> tuple[Annotations, State]:
        tokens = pad([source.tokens for source in sources], self.device, NO_TOKEN)
        return self.encode(self.embed(self.source_embedding, tokens.clamp(min=0)), tokens != NO_TOKEN)

    def force(self, sources: Sequence[Source], inputs: Tensor, kept: Tensor, watch: bool) -> Forced:
        encoded, state = self.begin(sources)
        embedded = self.embed(self.target_embedding, inputs)
        summaries, attentions = [], []
        for projected in self.project(embedded).unbind(1):
            state, summary, attention = self.advance(projected, state, encoded)
            summaries.append(summary)
            attentions.append(attention)
        unpadded = (steps.flatten(0, 1).index_select(0, kept) for steps in (torch.stack(summaries, 1), embedded))
        return self.read_out(*unpadded), [torch.stack(attentions, 1)] if watch else []

    def read(self, tokens: Tensor, encoded: Annotations, state: State, layer: int) -> tuple[State, Tensor, Tensor]:
        embedded = self.embed(self.target_embedding, tokens)
        state, summary, attention = self.advance(self.project(embedded), state, encoded)
        return state, self.read_out(summary, embedded), attention

    def initialise_scaled(self) -> None:
        """Weights that keep the size of signals about constant from layer to layer."""
        for name, parameter in self.named_parameters():
            if name.endswith("bias"):
                nn.init.zeros_(parameter)
            else:
                nn.init.normal_(parameter, std=parameter.shape[-1] ** -0.5)
