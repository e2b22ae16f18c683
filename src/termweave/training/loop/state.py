"""How far a run has come, and the files from which it resumes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from termweave.errors import InputError
from termweave.files import write_atomically
from termweave.training.loop.optimiser import Tensors


@dataclass(frozen=True, slots=True)
class Validation:
    step: int
    seconds: float
    training_loss: float | None  # since the validation before; with smoothing and dropout
    loss: float
    score: float  # BLEU or chrF
    averaged: int = 1  # how many snapshots these weights are the mean of

    @property
    def snapshot(self) -> str:
        return f"snapshot-{self.step}-{self.averaged}.safetensors"


@dataclass(slots=True)
class Progress:
    step: int = 0
    epoch: int = 0
    batch: int = 0  # the next one, in its epoch
    tokens: int = 0
    seconds: float = 0.0  # over all the times that the run was started
    preparing_seconds: float = 0.0  # before the first step
    training_seconds: float = 0.0  # in steps
    validating_seconds: float = 0.0  # of the last validation
    recent_loss: float = 0.0  # this and `recent_tokens` are sums since the last validation
    recent_tokens: int = 0
    ended_with: str = ""  # the budget and patience under which the run came to its end
    scaler: dict[str, Any] = field(default_factory=dict)
    validations: list[Validation] = field(default_factory=list)

    @property
    def best(self) -> Validation:
        return max(self.validations, key=lambda validation: (validation.score, -validation.loss))

    @property
    def singles(self) -> list[Validation]:
        return [validation for validation in self.validations if validation.averaged == 1]

    def stalled(self, patience: int) -> bool:
        """Whether the last `patience` validations improved on neither the score nor the loss."""
        earlier, recent = self.singles[:-patience], self.singles[-patience:]
        return (
            bool(earlier)
            and max(one.score for one in recent) <= max(one.score for one in earlier)
            and min(one.loss for one in recent) >= min(one.loss for one in earlier)
        )


_PROGRESS = TypeAdapter(Progress)


def write_tensors(path: Path, tensors: Tensors, progress: Progress | None = None) -> None:
    metadata = {"progress": _PROGRESS.dump_json(progress).decode()} if progress else None
    with write_atomically(path) as file:
        file.write(save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, metadata))


def read_tensors(path: Path) -> tuple[Tensors, Progress]:
    try:
        with safe_open(path, "pt") as file:
            # Copies: a mapped file's tensors are not aligned as new ones are, which can change the last bit of a sum.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            return tensors, _PROGRESS.validate_json((file.metadata() or {}).get("progress", "{}"))
    except (OSError, SafetensorError, ValueError) as error:
        raise InputError("is missing or damaged, so the run can't be resumed", path) from error
