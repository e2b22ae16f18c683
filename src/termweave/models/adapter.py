"""Between PyTorch networks and the rest of termweave, which uses NumPy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from termweave.decoding import NO_TOKEN, Floats, Plugged, Scored, Scores, Source, Step, Tokens, table_of
from termweave.models.short_list import ShortList

# The output layer's input [target tokens, width] and, if watched, each layer's attention [sentences, inputs, source].
Forced = tuple[Tensor, list[Tensor]]
_SCORED_ROWS = 512  # at once, since each is as wide as the vocabulary


class TorchModel(nn.Module, ABC):
    """A network as a `Model`, and as something to train."""

    output: nn.Linear
    attention_layers = 1
    short_list = 0  # Jean's K: search sees only the tokens below it and each source's candidates

    @abstractmethod
    def force(self, sources: Sequence[Source], inputs: Tensor, kept: Tensor, watch: bool) -> Forced:
        """Teacher forcing. Only the `kept` places of the flattened `inputs` predict a target token."""

    @abstractmethod
    def begin(self, sources: Sequence[Source]) -> tuple[Any, Any]:
        """The encoded sources, and the decoder's first state: tensors with a row for each, in tuples or lists."""

    @abstractmethod
    def read(self, tokens: Tensor, encoded: Any, state: Any, layer: int) -> tuple[Any, Tensor, Tensor]:
        """One token a row. Gives the new state, the output layer's input, and that layer's attention."""

    @property
    def device(self) -> torch.device:
        return self.output.weight.device

    def log_probs(self, features: Tensor, plugged: Plugged | None = None) -> Tensor:
        """[rows, vocabulary] in float32."""
        log_probs: Tensor = self.output(features).float().log_softmax(-1)
        return log_probs

    def features(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> Tensor:
        """The output layer's input [all target tokens, width], for a trainer's own loss."""
        return self._force(sources, targets, watch=False)[0]

    def start(self, sources: Sequence[Source], attention_layer: int) -> "TorchDecoding":
        return TorchDecoding(self, sources, attention_layer)

    @torch.inference_mode()
    def score(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> list[Scored]:
        if not sources:
            return []
        features, layers = self._force(sources, targets, watch=True)
        tokens = torch.tensor([token for target in targets for token in target], device=self.device)[:, None]
        plugged = table_of([source.term_targets for source, one in zip(sources, targets, strict=True) for _ in one])
        parts = (slice(first, first + _SCORED_ROWS) for first in range(0, len(tokens), _SCORED_ROWS))
        chosen = [self.log_probs(features[part], Plugged.of(plugged[part])).gather(1, tokens[part]) for part in parts]
        log_probs = np.split(floats(torch.cat(chosen))[:, 0], np.cumsum(list(map(len, targets)))[:-1])
        return [
            Scored(own, attention[:, len(source.start) - 1 :][:, : len(own), : len(source.tokens)])
            for source, own, attention in zip(sources, log_probs, floats(torch.stack(layers, 1)), strict=True)
        ]

    def _force(self, sources: Sequence[Source], targets: Sequence[Tokens], watch: bool) -> Forced:
        rows = [source.start + target[:-1] for source, target in zip(sources, targets, strict=True)]
        inputs = pad(rows, self.device)
        predicting = [
            index * inputs.shape[1] + position
            for index, (source, row) in enumerate(zip(sources, rows, strict=True))
            for position in range(len(source.start) - 1, len(row))
        ]
        return self.force(sources, inputs, torch.tensor(predicting, device=self.device), watch)


class TorchSteps(ABC):
    """Picks the few scores that search needs on the device, so that little is copied from it."""

    def __init__(self, device: torch.device) -> None:
        self._device = device

    @abstractmethod
    def _advance(self, step: Step) -> tuple[Tensor, Tensor]:
        """Log-probabilities [rows, vocabulary], and attention [rows, longest source]."""

    @torch.inference_mode()
    def step(self, step: Step) -> Scores:
        wanted, banned = self._tensor(step.wanted), self._tensor(step.banned)
        log_probs, attention = self._advance(step)
        wanted_log_probs = log_probs.gather(1, wanted.clamp(min=0)).masked_fill(wanted == NO_TOKEN, -torch.inf)
        log_probs.scatter_add_(1, banned.clamp(min=0), torch.where(banned == NO_TOKEN, 0.0, -torch.inf))
        if step.k > log_probs.shape[1]:
            log_probs = nn.functional.pad(log_probs, (0, step.k - log_probs.shape[1]), value=-torch.inf)
        best, tokens = log_probs.topk(step.k)
        # One copy, since each waits for the device. A float32 holds any token's number exactly.
        packed = floats(torch.cat([tokens.masked_fill(best == -torch.inf, 0), best, wanted_log_probs, attention], 1))
        token_ids, *others = np.split(packed, np.cumsum([step.k, step.k, wanted.shape[1]]), axis=1)
        return Scores(token_ids.astype(np.int32), *others)

    @torch.inference_mode()
    def distributions(self, step: Step) -> tuple[Floats, Floats]:
        log_probs, attention = self._advance(step)
        return floats(log_probs), floats(attention)

    def _tensor(self, values: NDArray[np.integer]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self._device)


class TorchDecoding(TorchSteps):
    """For any `TorchModel`. Its sentences start together."""

    joinable = False

    @torch.inference_mode()
    def __init__(self, model: TorchModel, sources: Sequence[Source], attention_layer: int) -> None:
        super().__init__(model.device)
        self._model, self._layer = model, attention_layer
        self._encoded, self._state = model.begin(sources)  # one row for each hypothesis
        self._sentences = np.arange(len(sources), dtype=np.int32)
        self._term_targets = table_of([source.term_targets for source in sources])
        self._short_list = ShortList(model.output, model.short_list, sources) if model.short_list else None

    def join(self, sources: Sequence[Source]) -> None:
        raise TypeError("this decoding is not joinable")

    def _advance(self, step: Step) -> tuple[Tensor, Tensor]:
        model, parents = self._model, self._tensor(step.parents)
        # The rows of one sentence have the same encoding, so it changes only when a beam changes its size.
        if not np.array_equal(sentences := self._sentences[step.parents], self._sentences):
            self._encoded, self._sentences = _select(self._encoded, parents), sentences
        state = _select(self._state, parents)
        self._state, features, attention = model.read(self._tensor(step.tokens), self._encoded, state, self._layer)
        if self._short_list:
            return self._short_list.log_probs(features, self._tensor(sentences)), attention
        return model.log_probs(features, Plugged.of(self._term_targets[sentences], step.inference_mask)), attention


def _select(value: Any, rows: Tensor) -> Any:
    """Those rows of each tensor in nested tuples and lists."""
    if not isinstance(value, tuple | list):
        return None if value is None else value[rows]
    return getattr(value, "_make", tuple)(_select(part, rows) for part in value)


def floats(values: Tensor) -> Floats:
    return values.detach().float().cpu().numpy()


def pad(rows: Sequence[Sequence[int]], device: torch.device, fill: int = 0) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([[*row, *[fill] * (longest - len(row))] for row in rows], dtype=torch.long, device=device)


def weights_of(network: nn.Module) -> dict[str, Floats]:
    """A copy of the weights, with tied ones as one array."""
    state = network.state_dict(keep_vars=True)
    arrays = {id(tensor): floats(tensor).copy() for tensor in set(state.values())}
    return {name: arrays[id(tensor)] for name, tensor in state.items()}
