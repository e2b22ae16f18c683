"""One update of the weights: on one process or several, in one precision or mixed."""

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from termweave.errors import TermweaveError
from termweave.training.data.batching import Indices, Partition
from termweave.training.learner import Example, Learner
from termweave.training.loop.cluster import Cluster
from termweave.training.loop.cpu import has_bfloat16
from termweave.training.loop.optimiser import Optimiser, Tensors
from termweave.training.recipes.recipe import Recipe
from termweave.training.sampled import Window


class DivergenceError(TermweaveError):
    """The loss or its gradient is no longer a finite number."""


class _Objective(nn.Module):
    """DistributedDataParallel needs the loss as a module's `forward`."""

    def __init__(self, network: nn.Module, loss: Callable[[Sequence[Example], float], Tensor]) -> None:
        super().__init__()
        self.network = network
        self.forward = loss


class Stepper:
    def __init__(self, learner: Learner, recipe: Recipe, cluster: Cluster) -> None:
        self._learner, self._recipe, self._cluster = learner, recipe, cluster
        self._window = Window(learner.network, recipe.sampling, recipe.seed) if recipe.sampling.tau else None
        network = learner.network.to(cluster.device).train()
        self._precision = _precision(recipe.optimiser.precision, cluster.device)
        self._optimiser = Optimiser(learner.trainable(), recipe.optimiser, learner.rate_factor, self._precision)
        self._objective: nn.Module = _Objective(network, (self._window or learner).loss)
        if cluster.size > 1:
            self._objective = DistributedDataParallel(self._objective, find_unused_parameters=True)
        self.scaler = torch.GradScaler(cluster.device.type, enabled=self._precision == torch.float16)

    def step(self, number: int, batch: Indices, partition: Partition | None, rate_share: float) -> tuple[float, int]:
        """Learn from a batch, of which this process takes its share. Gives the whole batch's loss and tokens."""
        settings = self._recipe.optimiser
        if self._window and partition:
            if not number:
                self._window.start(partition)
            self._window.move_to(partition, self._optimiser.tensors())
        # All randomness follows from the step's number, so no generator's state needs to be saved.
        rng = np.random.default_rng([self._recipe.seed, number, 1])
        _seed(int(rng.integers(2**62)) + self._cluster.rank, self._cluster.device)
        examples = self._learner.examples(batch, rng)
        tokens = sum(len(target) for _, target in examples)
        own_loss = self._backward(examples, tokens if settings.loss_per == "token" else len(examples))

        for part in (parts := self._optimiser.with_gradients()):
            self.scaler.unscale_(part)
        norm = nn.utils.clip_grad_norm_(self._optimiser.parameters.values(), settings.clip, foreach=True)
        loss = self._cluster.total(own_loss)  # waits for the device, so it comes as late as it can
        # In float16 an infinite gradient is routine: the scaler skips that update and lowers its scale.
        if not math.isfinite(loss) or not (math.isfinite(norm.item()) or self.scaler.is_enabled()):
            raise DivergenceError(
                f"the loss or its gradient is not finite at step {number + 1}; the last checkpoint is kept. "
                f"Train in a new folder with optimiser.rate below {settings.rate} or a longer schedule.warmup"
            )
        self._optimiser.set_rate(rate_share)
        for part in parts:
            self.scaler.step(part)
        if parts:
            self.scaler.update()
        self._objective.zero_grad()
        return loss, tokens

    def tensors(self) -> Tensors:
        """The trained weights, whole, and the optimiser's state."""
        live = self._optimiser.tensors()
        return self._window.widen(live) if self._window else live

    def weights(self) -> Tensors:
        return {name: tensor for name, tensor in self.tensors().items() if name in self._optimiser.parameters}

    def load(self, tensors: Tensors) -> None:
        self._optimiser.load(self._window.restore(tensors) if self._window else tensors)

    def _backward(self, examples: list[Example], divisor: int) -> Tensor:
        cluster, parts = self._cluster, self._recipe.batch.parts
        total = torch.zeros((), device=cluster.device)
        for part in range(parts):
            share = examples[part * cluster.size + cluster.rank :: parts * cluster.size]
            shared_later = isinstance(self._objective, DistributedDataParallel) and part < parts - 1
            with self._objective.no_sync() if shared_later else nullcontext():  # type: ignore[operator]
                with torch.autocast(cluster.device.type, self._precision, self._precision != torch.float32):
                    # A process with no share must still take part in the exchange of gradients.
                    loss = self._objective(share or examples[:1], self._recipe.optimiser.smoothing) * bool(share)
                if loss.requires_grad:  # not so if only term parameters learn, and the batch has no terms
                    self.scaler.scale(loss * cluster.size / divisor).backward()  # the processes' gradients are averaged
            total += loss.detach()
        return total


def _seed(seed: int, device: torch.device) -> None:
    """torch.manual_seed takes milliseconds: it formats a stack trace for each kind of device that is not in use."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)


def _precision(name: str, device: torch.device) -> torch.dtype:
    if name == "auto":
        if device.type == "cpu":
            return torch.bfloat16 if has_bfloat16() else torch.float32
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}[name]
