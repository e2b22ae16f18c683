"""Luong, Pham and Manning (2015), "Effective Approaches to Attention-based Neural Machine Translation".

Letters in comments are the paper's.
"""

from typing import Literal, Self, cast

import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from termweave.checkpoints.description import MOST_LAYERS
from termweave.models.recurrent.base import Annotations, RecurrentModel, RecurrentSettings, State
from termweave.models.recurrent.padded import evenly, last, reverse, softmax_over, weighted_sum


class LuongSettings(RecurrentSettings):
    architecture: Literal["luong"]
    embedding: int = Field(default=1000, gt=0)  # also the width of the attentional state
    hidden: int = Field(default=1000, gt=0)
    layers: int = Field(default=4, gt=0, le=MOST_LAYERS)
    attention: Literal["global", "local-m", "local-p", "none"] = "global"  # none leaves nothing to score or feed
    score: Literal["dot", "general", "concat", "location"] = "dot"
    window: int = Field(default=10, gt=0, lt=2**31)  # D
    locations: int = Field(default=128, gt=0)  # the source positions that the location score can tell apart
    input_feeding: bool = True
    reverse_source: bool = True

    @model_validator(mode="after")
    def _tied_widths_agree(self) -> Self:
        if self.attention == "none" and self.tied != "none" and self.hidden != self.embedding:
            raise ValueError("without attention, tied embeddings need hidden equal to embedding")
        return self


class LSTM(nn.Module):
    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.input = nn.Linear(inputs, 4 * hidden)
        self.recurrent = nn.Linear(hidden, 4 * hidden, bias=False)

    def forward(self, projected: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        """The next state, from an input that has been through `self.input`."""
        if cell.is_cuda:  # one kernel in place of nine, where launching them is most of a step's time
            hidden, cell, _ = torch.ops.aten._thnn_fused_lstm_cell(projected, self.recurrent(hidden), cell)
            return hidden, cell
        let_in, keep, proposed, let_out = (projected + self.recurrent(hidden)).chunk(4, 1)
        cell = torch.addcmul(keep.sigmoid() * cell, let_in.sigmoid(), proposed.tanh())
        return let_out.sigmoid() * cell.tanh(), cell

    def run(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """All hidden states and cells [sentences, source, hidden], from a state of zero."""
        steps = self.input(inputs).unbind(1)
        zero = steps[0].new_zeros(len(inputs), self.recurrent.in_features)
        states = [(zero, zero)]
        for projected in steps:
            states.append(self(projected, *states[-1]))
        hiddens, cells = zip(*states[1:], strict=True)
        return torch.stack(hiddens, 1), torch.stack(cells, 1)


class LuongAttention(nn.Module):
    """The weights a_t, from the decoder's current top state h_t."""

    def __init__(self, settings: LuongSettings) -> None:
        super().__init__()
        self.settings = settings
        hidden = settings.hidden
        if settings.score in ("general", "concat"):
            self.key = nn.Linear(hidden, hidden, bias=False)  # W_a, or its half for h_s
        if settings.score == "concat":
            self.query = nn.Linear(hidden, hidden, bias=False)  # W_a's half for h_t
            self.energy = nn.Linear(hidden, 1, bias=False)  # v_a
        if settings.score == "location":
            self.location = nn.Linear(hidden, settings.locations, bias=False)  # W_a
        if settings.attention == "local-p":
            self.position = nn.Linear(hidden, hidden, bias=False)  # W_p
            self.position_energy = nn.Linear(hidden, 1, bias=False)  # v_p

    def keys(self, annotations: Tensor) -> Tensor:
        keys: Tensor = self.key(annotations) if self.settings.score in ("general", "concat") else annotations
        return keys

    def scores(self, state: Tensor, keys: Tensor) -> Tensor:
        scores: Tensor
        if self.settings.score == "concat":
            scores = self.energy(torch.tanh(self.query(state)[:, None] + keys)).squeeze(2)
        elif self.settings.score == "location":
            # Tokens past the last location share its score, so that no source is too long.
            places = torch.arange(keys.shape[1], device=keys.device).clamp(max=self.settings.locations - 1)
            scores = self.location(state).index_select(1, places)
        else:
            scores = (state[:, None] @ keys.mT).squeeze(1)
        return scores

    def forward(self, state: Tensor, time: Tensor, encoded: Annotations) -> Tensor:
        scores = self.scores(state, encoded.keys)
        if self.settings.attention == "global":
            return softmax_over(scores, encoded.present)
        length = encoded.present.sum(1, keepdim=True)  # S
        places = torch.arange(scores.shape[1], device=scores.device)  # s
        centre = time  # p_t
        if self.settings.attention == "local-p":
            centre = length * torch.sigmoid(self.position_energy(torch.tanh(self.position(state))).float())
        near = (places - centre.long().minimum(length - 1)).abs() <= self.settings.window
        weights = softmax_over(scores, encoded.present & near)
        if self.settings.attention == "local-m":
            return weights
        # Not normalised again, as in the paper. Only the Gaussian gives p_t a gradient.
        deviation = self.settings.window / 2
        return weights * torch.exp(-((places - centre) ** 2) / (2 * deviation**2))


class Luong(RecurrentModel):
    """The state is the step t, the last attentional state, then each layer's hidden state and cell."""

    def __init__(self, settings: LuongSettings, source_size: int, target_size: int) -> None:
        attends = settings.attention != "none"
        super().__init__(settings, source_size, target_size, settings.embedding if attends else settings.hidden)
        self.settings = settings
        widths = [settings.embedding] + [settings.hidden] * (settings.layers - 1)
        self.encoder, self.decoder = (
            cast(list[LSTM], nn.ModuleList(LSTM(width, settings.hidden) for width in widths)) for _ in range(2)
        )
        self.attention = LuongAttention(settings) if attends else None
        if attends:
            self.combine = nn.Linear(2 * settings.hidden, settings.embedding, bias=False)  # W_c
        # The columns of the first layer's input matrix that read the attentional state.
        feeds = attends and settings.input_feeding
        self.feed = nn.Linear(settings.embedding, 4 * settings.hidden, bias=False) if feeds else None

    def encode(self, embedded: Tensor, present: Tensor) -> tuple[Annotations, State]:
        values = reverse(embedded, present) if self.settings.reverse_source else embedded
        final: list[Tensor] = []
        for depth, layer in enumerate(self.encoder):
            values, cells = layer.run(self.dropout(values) if depth else values)
            final += last(values, present), last(cells, present)
        # Back in the original order, so that positions, windows and alignments need no mirroring.
        annotations = reverse(values, present) if self.settings.reverse_source else values
        time = torch.zeros_like(present[:, :1], dtype=torch.long)
        attentional = values.new_zeros(len(values), self.settings.embedding)
        keys = self.attention.keys(annotations) if self.attention else annotations
        return Annotations(annotations, keys, present), (time, attentional, *final)

    def project(self, embedded: Tensor) -> Tensor:
        projected: Tensor = self.decoder[0].input(embedded)
        return projected

    def advance(self, projected: Tensor, state: State, encoded: Annotations) -> tuple[State, Tensor, Tensor]:
        time, attentional, *previous = state
        if self.feed:
            projected = projected + self.feed(attentional)
        current: list[Tensor] = []
        for depth, layer in enumerate(self.decoder):
            if depth:
                projected = layer.input(self.dropout(current[-2]))
            current += layer(projected, *previous[2 * depth : 2 * depth + 2])
        top = current[-2]  # h_t
        if not self.attention:  # the paper's base model, whose output layer reads h_t
            return (time, attentional, *current), self.dropout(top), evenly(encoded.present)
        attention = self.attention(top, time, encoded)
        context = weighted_sum(attention, encoded.states)  # c_t
        attentional = self.dropout(torch.tanh(self.combine(torch.cat([context, top], 1))))  # h~_t
        return (time + 1, attentional, *current), attentional, attention

    def read_out(self, summary: Tensor, embedded: Tensor) -> Tensor:
        return summary

    def initialise(self) -> None:
        if self.initialisation == "paper":
            for parameter in self.parameters():
                nn.init.uniform_(parameter, -0.1, 0.1)
        else:
            self.initialise_scaled()
