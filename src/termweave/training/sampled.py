"""Jean, Cho, Memisevic and Bengio (2015), "On Using Very Large Target Vocabulary for Neural Machine Translation".

The network keeps only a window of rows of its vocabulary-wide matrices: those of the partition in hand. The whole
matrices and their optimiser state stay in the host's memory, so a step costs the same for any size of vocabulary.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from termweave.decoding import Source, Tokens
from termweave.models.adapter import TorchModel
from termweave.models.loss import smoothed_loss
from termweave.training.data.batching import Indices, Partition
from termweave.training.learner import Example, teacher_forced
from termweave.training.loop.optimiser import SEPARATOR, Tensors
from termweave.training.recipes.recipe import Sampling

_SOURCE = "source_embedding.weight"
_WINDOWED = (_SOURCE, "target_embedding.weight", "output.weight", "output.bias")


def sampled_loss(
    features: Tensor, weight: Tensor, bias: Tensor | None, log_q: Tensor, targets: Tensor, smoothing: float
) -> Tensor:
    """The loss over sampled rows, whose gradient weighs each word k by exp(E(k) - log Q(k)).

    Q(k) is the chance that k is among the rows, which is 1 for the right word.
    """
    return smoothed_loss(features, weight, -log_q if bias is None else bias - log_q, targets, smoothing, log_q)


def draw_rows(partition: Partition, size: int, settings: Sampling, rng: np.random.Generator) -> tuple[Indices, Tensor]:
    """V' and log Q: the partition's tokens, then any negatives, drawn evenly from the rest.

    The paper has no negatives and a uniform Q. A rare word then competes only in the few partitions that hold it, and
    its logit ends too high. There are two ways to an unbiased denominator. Negatives stand for all the absent words,
    within each partition. The correction lets a word stand for itself in the partitions that lack it, over an epoch.
    """
    needed = partition.target_tokens
    if settings.correction and not settings.negatives:
        return needed, torch.from_numpy(np.log(partition.presence[needed])).float()
    others = np.setdiff1d(np.arange(size), needed, assume_unique=True)
    drawn = rng.choice(others, min(settings.negatives, len(others)), replace=False)
    log_q = torch.zeros(len(needed) + len(drawn))
    if len(drawn):
        log_q[len(needed) :] = np.log(len(drawn) / len(others))
    return np.concatenate([needed, drawn]), log_q


class Window:
    """Its methods take `live`, the optimiser's tensors by name, and move rows between them and the host."""

    def __init__(self, network: TorchModel, settings: Sampling, seed: int) -> None:
        self._network, self._settings, self._seed = network, settings, seed
        self._host: Tensors = {}
        self._partition: Partition | None = None
        for name, parameter in network.named_parameters():
            if name in _WINDOWED:
                self._host[name] = parameter.data
                parameter.data = self._narrow(name)

    def start(self, partition: Partition) -> None:
        """Lower each word's first bias by what the correction will add, or untrained rare words would fill the sum."""
        bias = self._host.get("output.bias")
        if self._settings.correction and bias is not None:
            held = np.flatnonzero(partition.presence)
            presence = np.full(len(bias), partition.presence[held].min())  # for words of sentences that were too long
            presence[held] = partition.presence[held]
            bias += torch.from_numpy(np.log(presence))

    def move_to(self, partition: Partition, live: Tensors) -> None:
        if partition is self._partition:
            return
        self.widen(live)
        self._partition = partition
        rng = np.random.default_rng([self._seed, *partition.sentences[:8]])
        size = len(self._host["output.weight"])
        target_rows, log_q = draw_rows(partition, size, self._settings, rng)
        self._log_q = log_q.to(self._network.device)
        self._source_slots, self._target_slots = (
            {token: slot for slot, token in enumerate(rows.tolist())} for rows in (partition.source_tokens, target_rows)
        )
        self._rows = torch.from_numpy(partition.source_tokens), torch.from_numpy(target_rows)
        for name, tensor in _windowed(live).items():
            rows = self._rows_of(name)
            tensor.zero_()[: len(rows)] = self._host[name][rows]

    def widen(self, live: Tensors) -> Tensors:
        """`live`, with whole and up-to-date matrices in place of the windows."""
        if self._partition is not None:
            for name, tensor in _windowed(live).items():
                if name not in self._host:  # an optimiser makes its state at its first step
                    self._host[name] = torch.zeros_like(self._host[name.partition(SEPARATOR)[0]])
                rows = self._rows_of(name)
                self._host[name][rows] = tensor[: len(rows)].cpu()
        return live | self._host

    def restore(self, whole: Tensors) -> Tensors:
        """Take back what `widen` gave, and give the tensors for the optimiser."""
        self._host = _windowed(whole)
        return whole | {name: self._narrow(name) for name in self._host}

    def loss(self, examples: Sequence[Example], smoothing: float) -> Tensor:
        def slots(tokens: Tokens, of: dict[int, int] = self._target_slots) -> Tokens:
            return tuple(of[token] for token in tokens)

        def in_window(source: Source, target: Tokens) -> Example:
            tokens = slots(source.tokens, self._source_slots)
            return Example(replace(source, tokens=tokens, start=slots(source.start)), slots(target))

        features, right = teacher_forced(self._network, [in_window(*example) for example in examples])
        output, used = self._network.output, len(self._log_q)
        bias = None if output.bias is None else output.bias[:used]
        return sampled_loss(features, output.weight[:used], bias, self._log_q, right, smoothing)

    def _narrow(self, name: str) -> Tensor:
        return torch.zeros_like(self._host[name][: self._settings.tau + self._settings.negatives])

    def _rows_of(self, name: str) -> Tensor:
        return self._rows[0 if name.startswith(_SOURCE) else 1]


def _windowed(tensors: Tensors) -> Tensors:
    return {name: tensor for name, tensor in tensors.items() if name.startswith(_WINDOWED) and tensor.dim()}
