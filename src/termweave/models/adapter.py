"""Between PyTorch and the rest of termweave, which speaks NumPy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from termweave.decoding import NO_TOKEN, Floats, Ints, Scores, Source, Step


class TorchDecoding(ABC):
    """A `Decoding` that picks the few scores that search needs on the device, so that little is copied from it."""

    joinable = False

    def __init__(self, device: torch.device) -> None:
        self.device = device

    @abstractmethod
    def advance(self, step: Step, parents: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Read one token a row. Gives float32 log-probabilities [rows, vocabulary] and attention [rows, source]."""

    def join(self, sources: Sequence[Source]) -> None:
        raise TypeError("a PyTorch decoding is not joinable")

    @torch.inference_mode()
    def step(self, step: Step) -> Scores:
        log_probs, attention = self._advance(step)
        wanted, banned = self.tensor(step.wanted), self.tensor(step.banned)
        wanted_log_probs = log_probs.gather(1, wanted.clamp(min=0)).masked_fill(wanted == NO_TOKEN, -torch.inf)
        penalties = torch.where(banned == NO_TOKEN, 0.0, -torch.inf)
        log_probs = log_probs.scatter_add(1, banned.clamp(min=0), penalties)
        log_probs = nn.functional.pad(log_probs, (0, max(0, step.k - log_probs.shape[1])), value=-torch.inf)
        best, tokens = log_probs.topk(step.k)
        tokens = tokens.masked_fill(best == -torch.inf, 0)
        return Scores(tokens.int().cpu().numpy(), floats(best), floats(wanted_log_probs), floats(attention))

    @torch.inference_mode()
    def distributions(self, step: Step) -> tuple[Floats, Floats]:
        log_probs, attention = self._advance(step)
        return floats(log_probs), floats(attention)

    def tensor(self, values: Ints) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self.device)

    def _advance(self, step: Step) -> tuple[Tensor, Tensor]:
        return self.advance(step, self.tensor(step.parents), self.tensor(step.tokens))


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
