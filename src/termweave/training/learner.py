"""What the trainer trains: a network and its corpus, with the loss, validation and saving."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from termweave.backends.protocol import Calibration
from termweave.checkpoints.checkpoint import Checkpoint
from termweave.checkpoints.folder import write_folder
from termweave.corpora import Pair
from termweave.decoding import Model, Source, Tokens
from termweave.evaluation.quality import bleu, chrf
from termweave.models.adapter import TorchModel, weights_of
from termweave.models.loss import smoothed_loss
from termweave.training.data.corpus import Corpus
from termweave.training.loop.optimiser import Tensors
from termweave.training.recipes.recipe import ValidationSettings
from termweave.translation.translator import Translator

_VALIDATION_BATCH = 64


class Example(NamedTuple):
    source: Source
    target: Tokens  # with its end mark


def teacher_forced(network: TorchModel, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """The output layer's input for each target token, and those tokens."""
    sources, targets = zip(*examples, strict=True)
    right = torch.tensor([token for target in targets for token in target], device=network.device)
    return network.features(sources, targets), right


class Learner:
    """Plain translation. Subclasses change the examples or the loss. Only parameters that require a gradient learn."""

    def __init__(self, checkpoint: Checkpoint, network: TorchModel, corpus: Corpus, source: str, target: str) -> None:
        self.checkpoint = checkpoint  # all but the weights, which are the network's
        self.network = network
        self.corpus = corpus
        self.source, self.target = source, target
        self.frame = checkpoint.frame(source, target)
        self.calibration: Calibration | None = None  # without one, each validation finds the alignment layer anew

    def framed(self, source: Tokens, target: Tokens) -> Example:
        return Example(self.frame.source(source), (*target, self.frame.end))

    def encode(self, pair: Pair) -> tuple[Tokens, Tokens]:
        source, target = self.checkpoint.source_vocabulary, self.checkpoint.target_vocabulary
        return source.encode(pair[0]).tokens, target.encode(pair[1]).tokens

    def examples(self, indices: Iterable[int], rng: np.random.Generator) -> list[Example]:
        """A batch. All randomness must come from `rng`, which a resumed run and every process seed alike."""
        return [self.framed(*self.corpus[index]) for index in indices]

    def loss(self, examples: Sequence[Example], smoothing: float) -> Tensor:
        """The sum over the target tokens."""
        features, right = teacher_forced(self.network, examples)
        return smoothed_loss(features, self.network.output.weight, self.network.output.bias, right, smoothing)

    def rate_factor(self, name: str) -> float:
        """What multiplies the learning rate of the parameter with this name."""
        return 1.0

    def translate(self, texts: Sequence[str], beam: int, model: Model | None = None, **options: Any) -> list[str]:
        translator = Translator._from_memory(
            self.checkpoint, model or self.network, self.source, self.target, self.calibration
        )
        return [result.text for result in translator.translate(texts, beam=beam, **options)]

    def validation_model(self) -> Model:
        return self.network

    def validate(self, pairs: Sequence[Pair], settings: ValidationSettings) -> tuple[float, float]:
        """The loss for each token under the full softmax, and the score of the translations."""
        examples = sorted((self.framed(*self.encode(pair)) for pair in pairs), key=lambda one: len(one.target))
        model, loss = self.validation_model(), 0.0
        for start in range(0, len(examples), _VALIDATION_BATCH):
            batch = examples[start : start + _VALIDATION_BATCH]
            if model is self.network:
                with torch.no_grad():
                    loss += self.loss(batch, 0.0).item()
            else:
                loss -= sum(float(one.log_probs.sum()) for one in model.score(*zip(*batch, strict=True)))
        sources, references = zip(*pairs, strict=True)
        texts = self.translate(sources, settings.beam, model), references
        score = bleu(*texts, self.target) if settings.metric == "bleu" else chrf(*texts)
        return loss / sum(len(target) for _, target in examples), score.value

    def save(self, folder: Path) -> None:
        checkpoint = replace(self.checkpoint, weights=lambda: weights_of(self.network))
        write_folder(folder, checkpoint, self.source, self.target)

    def trainable(self) -> dict[str, nn.Parameter]:
        return {name: parameter for name, parameter in self.network.named_parameters() if parameter.requires_grad}

    @contextmanager
    def with_weights(self, weights: Tensors) -> Iterator[None]:
        """Swap other weights into the network, with dropout off, to validate or save them."""
        own = {name: parameter.data for name, parameter in self.trainable().items()}
        try:
            for name, parameter in self.trainable().items():
                parameter.data = weights[name].to(parameter.device)
            self.network.eval()
            yield
        finally:
            for name, parameter in self.trainable().items():
                parameter.data = own[name]
            self.network.train()
