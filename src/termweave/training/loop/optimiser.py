"""The optimisers, and their state as named tensors."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from termweave.training.recipes.recipe import OptimiserSettings

Tensors = dict[str, Tensor]
Group = dict[str, Any]
SEPARATOR = "/"  # between a parameter's name and a key of its state
_VOCABULARY_WIDE = ("source_embedding.", "target_embedding.", "output.")
_NARROWEST_MATRIX = 16


class Optimiser:
    def __init__(
        self,
        parameters: Mapping[str, nn.Parameter],
        settings: OptimiserSettings,
        rate_factor: Callable[[str], float],
        precision: torch.dtype,
    ) -> None:
        self.parameters = parameters
        alike = defaultdict(list)
        for name, parameter in parameters.items():
            is_matrix = parameter.dim() == 2 and min(parameter.shape) >= _NARROWEST_MATRIX
            by_muon = settings.kind == "muon" and is_matrix and not name.startswith(_VOCABULARY_WIDE)
            alike[by_muon, settings.rate * rate_factor(name), settings.weight_decay * is_matrix].append(parameter)
        groups: dict[bool, list[Group]] = defaultdict(list)
        for (by_muon, peak, decay), members in alike.items():
            groups[by_muon].append({"params": members, "peak": peak, "weight_decay": decay})
        muon = {"precision": torch.bfloat16 if precision == torch.bfloat16 else torch.float32}
        self.parts = [Muon(some, muon) if by_muon else _standard(some, settings) for by_muon, some in groups.items()]

    def set_rate(self, factor: float) -> None:
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = group["peak"] * factor

    def with_gradients(self) -> list[torch.optim.Optimizer]:
        return [part for part in self.parts if any(member.grad is not None for member in _members(part))]

    def tensors(self) -> Tensors:
        """The parameters and their state: the live tensors, not copies."""
        found = {name: parameter.data for name, parameter in self.parameters.items()}
        for name, parameter in self.parameters.items():
            for part in self.parts:
                found |= {f"{name}{SEPARATOR}{key}": value for key, value in part.state.get(parameter, {}).items()}
        return found

    def load(self, tensors: Tensors) -> None:
        owners = {member: part for part in self.parts for member in _members(part)}
        for full_name, tensor in tensors.items():
            name, _, key = full_name.partition(SEPARATOR)
            parameter = self.parameters[name]
            if not key:
                parameter.data.copy_(tensor)
            else:
                # Only the fused optimisers count their steps on the device.
                on_host = key == "step" and not owners[parameter].defaults.get("fused")
                owners[parameter].state[parameter][key] = tensor.to("cpu" if on_host else parameter.device, copy=True)


def _standard(groups: list[Group], settings: OptimiserSettings) -> torch.optim.Optimizer:
    if settings.kind == "sgd":
        return torch.optim.SGD(groups, foreach=True)
    if settings.kind == "adadelta":
        return torch.optim.Adadelta(groups, rho=0.95, eps=1e-6, foreach=True)
    return torch.optim.AdamW(groups, betas=settings.betas, fused=True)


def _members(optimiser: torch.optim.Optimizer) -> list[Tensor]:
    return [member for group in optimiser.param_groups for member in group["params"]]


class Muon(torch.optim.Optimizer):
    """Momentum, with each matrix's update made nearly orthogonal, and scaled so that Adam's rate suits it.

    PyTorch's own works a matrix at a time, and always in bfloat16, which most CPUs only emulate.
    """

    MOMENTUM = 0.95

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            self._update(group)

    def _update(self, group: Group) -> None:
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            if matrix.grad is not None:
                if not (state := self.state[matrix]):
                    state["momentum"] = torch.zeros_like(matrix)
                state["momentum"].lerp_(matrix.grad, 1 - self.MOMENTUM)
                by_shape[matrix.shape].append((matrix, matrix.grad.lerp(state["momentum"], self.MOMENTUM)))
        for shape, members in by_shape.items():
            updates = orthogonalise(torch.stack([direction for _, direction in members]).to(group["precision"]))
            for (matrix, _), update in zip(members, updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.add_(update, alpha=-0.2 * max(shape) ** 0.5 * group["lr"])


def orthogonalise(matrices: Tensor) -> Tensor:
    """Each of [any, rows, columns] with its singular values brought near 1, by five Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), matrices, beta=3.4445)
    return matrices
