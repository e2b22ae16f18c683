"""What the trainer trains: a network, its corpus, and how the one is fed, judged and stored."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from termweave.checkpoints.checkpoint import Checkpoint
from termweave.checkpoints.folder import write_folder
from termweave.corpora import Pair
from termweave.decoding import Source, Tokens
from termweave.evaluation.quality import bleu, chrf
from termweave.models.adapter import weights_of
from termweave.models.loss import smoothed_loss
from termweave.models.recurrent.base import RecurrentModel
from termweave.models.transformer import Transformer
from termweave.training.data.corpus import Corpus
from termweave.training.loop.optimiser import Tensors
from termweave.training.recipes.recipe import ValidationSettings
from termweave.translation.translator import Translator

Network = Transformer | RecurrentModel
_VALIDATION_BATCH = 64


class Example(NamedTuple):
    source: Source
    target: Tokens  # with its end mark


class Learner:
    """Plain translation. Subclasses change the examples or the loss. Only parameters that require a gradient learn."""

    def __init__(self, checkpoint: Checkpoint, network: Network, corpus: Corpus, source: str, target: str) -> None:
        self.checkpoint = checkpoint  # all but the weights, which are the network's
        self.network = network
        self.corpus = corpus
        self.source, self.target = source, target
        self.frame = checkpoint.frame(source, target)

    def framed(self, source: Tokens, target: Tokens) -> Example:
        frame = self.frame
        return Example(Source(frame.source_prefix + source + frame.source_suffix, frame.start), (*target, frame.end))

    def examples(self, indices: Iterable[int], rng: np.random.Generator) -> list[Example]:
        """A batch. Any chance must come from `rng`, which a resumed run and every process seed alike."""
        return [self.framed(*self.corpus[index]) for index in indices]

    def loss(self, examples: Sequence[Example], smoothing: float) -> Tensor:
        """The sum over the target tokens."""
        targets = [target for _, target in examples]
        features = self.network.features([source for source, _ in examples], targets)
        right = torch.tensor([token for target in targets for token in target], device=features.device)
        return smoothed_loss(features, self.network.output.weight, self.network.output.bias, right, smoothing)

    def rate_factor(self, name: str) -> float:
        """What multiplies the learning rate of the parameter with this name."""
        return 1.0

    def translate(self, texts: Sequence[str], beam: int) -> list[str]:
        translator = Translator._from_memory(self.checkpoint, self.network, self.source, self.target)
        return [result.text for result in translator.translate(texts, beam=beam)]

    def validate(self, pairs: Sequence[Pair], settings: ValidationSettings) -> tuple[float, float]:
        """The loss for each token under the full softmax, and the score of the translations."""
        encoders = self.checkpoint.source_vocabulary.encode, self.checkpoint.target_vocabulary.encode
        examples = [self.framed(encoders[0](source).tokens, encoders[1](target).tokens) for source, target in pairs]
        examples.sort(key=lambda example: len(example.target))
        with torch.no_grad():
            starts = range(0, len(examples), _VALIDATION_BATCH)
            loss = sum(self.loss(examples[start : start + _VALIDATION_BATCH], 0.0).item() for start in starts)
        texts = self.translate([source for source, _ in pairs], settings.beam), [target for _, target in pairs]
        score = bleu(*texts, self.target) if settings.metric == "bleu" else chrf(*texts)
        return loss / sum(len(target) for _, target in examples), score.value

    def save(self, folder: Path) -> None:
        checkpoint = replace(self.checkpoint, weights=lambda: weights_of(self.network))
        write_folder(folder, checkpoint, self.source, self.target)

    def trainable(self) -> dict[str, nn.Parameter]:
        return {name: parameter for name, parameter in self.network.named_parameters() if parameter.requires_grad}

    @contextmanager
    def wearing(self, weights: Tensors) -> Iterator[None]:
        """Lend the network other weights, with dropout off, to validate or save them."""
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
