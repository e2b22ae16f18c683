"""Bahdanau, Cho and Bengio (2015), "Neural Machine Translation by Jointly Learning to Align and Translate".

RNNsearch, and its baseline RNNencdec. Letters in comments are the paper's.
"""

from typing import Literal, Self

import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from termweave.models.recurrent.base import Annotations, RecurrentModel, RecurrentSettings, State
from termweave.models.recurrent.padded import evenly, last, reverse, softmax_over, weighted_sum


class BahdanauSettings(RecurrentSettings):
    architecture: Literal["bahdanau", "rnnencdec"]
    embedding: int = Field(default=620, gt=0)
    hidden: int = Field(default=1000, gt=0)
    attention: int = Field(default=1000, gt=0)
    maxout: int = Field(default=500, gt=0)

    @model_validator(mode="after")
    def _tied_widths_agree(self) -> Self:
        if self.tied != "none" and self.maxout != self.embedding:
            raise ValueError("tied embeddings need maxout equal to embedding")
        return self


class GatedUnit(nn.Module):
    """The paper's GRU. Unlike PyTorch's, its reset gate acts before the recurrent matrix."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.input = nn.Linear(inputs, 3 * hidden)  # W_z, W_r, W
        self.gates = nn.Linear(hidden, 2 * hidden, bias=False)  # U_z, U_r
        self.proposal = nn.Linear(hidden, hidden, bias=False)  # U

    def forward(self, projected: Tensor, state: Tensor) -> Tensor:
        """The next state, from an input that has been through `self.input`."""
        for_gates, for_proposal = torch.split(projected, [self.gates.out_features, self.proposal.out_features], 1)
        update, reset = torch.sigmoid(for_gates + self.gates(state)).chunk(2, 1)
        proposed = torch.tanh(for_proposal + self.proposal(reset * state))
        return torch.lerp(state, proposed, update)  # (1 - z) s + z s~

    def run(self, embedded: Tensor) -> Tensor:
        """All states [sentences, source, hidden], from a state of zero."""
        steps = self.input(embedded).unbind(1)
        states = [steps[0].new_zeros(len(embedded), self.proposal.out_features)]
        for projected in steps:
            states.append(self(projected, states[-1]))
        return torch.stack(states[1:], 1)


class GatedDecoderModel(RecurrentModel):
    """The decoder of both models: s_i = GRU(s_(i-1), y_(i-1), c_i), and the deep output with maxout."""

    def __init__(self, settings: BahdanauSettings, source_size: int, target_size: int, context: int) -> None:
        super().__init__(settings, source_size, target_size, settings.maxout)
        self.forwards = GatedUnit(settings.embedding, settings.hidden)
        self.first_state = nn.Linear(settings.hidden, settings.hidden)  # W_s
        self.decoder = GatedUnit(settings.embedding, settings.hidden)
        self.context = nn.Linear(context, 3 * settings.hidden, bias=False)  # C_z, C_r, C
        self.deep = nn.Linear(settings.hidden + context + settings.embedding, 2 * settings.maxout)  # U_o, C_o, V_o

    def project(self, embedded: Tensor) -> Tensor:
        projected: Tensor = self.decoder.input(embedded)
        return projected

    def read_out(self, summary: Tensor, embedded: Tensor) -> Tensor:
        pairs = self.deep(torch.cat([self.dropout(summary), embedded], 1)).unflatten(1, (-1, 2))
        features: Tensor = self.dropout(torch.maximum(*pairs.unbind(2)))
        return features

    def initialise(self) -> None:
        self.initialise_scaled()
        if self.initialisation == "paper":
            for matrix in (parameter for parameter in self.parameters() if parameter.dim() == 2):
                nn.init.normal_(matrix, std=0.01)
        for unit in (module for module in self.modules() if isinstance(module, GatedUnit)):
            for square in (*unit.gates.weight.data.chunk(2), unit.proposal.weight):
                nn.init.orthogonal_(square)


class RNNsearch(GatedDecoderModel):
    def __init__(self, settings: BahdanauSettings, source_size: int, target_size: int) -> None:
        super().__init__(settings, source_size, target_size, context=2 * settings.hidden)
        self.backwards = GatedUnit(settings.embedding, settings.hidden)
        self.query = nn.Linear(settings.hidden, settings.attention, bias=False)  # W_a
        self.key = nn.Linear(2 * settings.hidden, settings.attention)  # U_a
        self.energy = nn.Linear(settings.attention, 1, bias=False)  # v_a

    def encode(self, embedded: Tensor, present: Tensor) -> tuple[Annotations, State]:
        backwards = reverse(self.backwards.run(reverse(embedded, present)), present)
        states = torch.cat([self.forwards.run(embedded), backwards], 2)
        return Annotations(states, self.key(states), present), (torch.tanh(self.first_state(backwards[:, 0])),)

    def advance(self, projected: Tensor, state: State, encoded: Annotations) -> tuple[State, Tensor, Tensor]:
        [previous] = state
        energies = self.energy(torch.tanh(self.query(previous)[:, None] + encoded.keys)).squeeze(2)  # e_ij
        attention = softmax_over(energies, encoded.present)  # alpha_ij
        context = weighted_sum(attention, encoded.states)  # c_i
        current = self.decoder(projected + self.context(context), previous)
        return (current,), torch.cat([current, context], 1), attention

    def initialise(self) -> None:
        super().initialise()
        if self.initialisation == "paper":
            nn.init.normal_(self.query.weight, std=0.001)
            nn.init.normal_(self.key.weight, std=0.001)
            nn.init.zeros_(self.energy.weight)


class RNNencdec(GatedDecoderModel):
    """Every step sees the same context, the encoder's last state."""

    def __init__(self, settings: BahdanauSettings, source_size: int, target_size: int) -> None:
        super().__init__(settings, source_size, target_size, context=settings.hidden)

    def encode(self, embedded: Tensor, present: Tensor) -> tuple[Annotations, State]:
        context = last(self.forwards.run(embedded), present)
        return Annotations(context, self.context(context), present), (torch.tanh(self.first_state(context)),)

    def advance(self, projected: Tensor, state: State, encoded: Annotations) -> tuple[State, Tensor, Tensor]:
        context, projected_context, present = encoded
        current = self.decoder(projected + projected_context, state[0])
        return (current,), torch.cat([current, context], 1), evenly(present)
