"""The learner of a fine-tuning run: which parameters learn and how fast, from sentences with terms."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from termweave.checkpoints.checkpoint import Checkpoint
from termweave.decoding import NO_TOKEN, Model, Plugged
from termweave.engine.loading import load_engine
from termweave.glossary.glossary import Glossary
from termweave.models.adapter import weights_of
from termweave.models.loss import smoothed_loss
from termweave.models.term_vectors import TrainingMask
from termweave.models.transformer import Transformer
from termweave.text.subwords import decode
from termweave.training.data.corpus import Corpus
from termweave.training.learner import Example, Learner, teacher_forced
from termweave.training.loop.optimiser import Tensors
from termweave.training.recipes.finetuning import TuningRecipe
from termweave.training.terms.examples import TermSampler, draw_terms, plugged_tokens, targets_by_length
from termweave.training.terms.finding import CorpusTerms, FoundTerm

_TERM_PARAMETERS = ("terms.", "factor_embedding.")
_TABLES = ("source_embedding.", "target_embedding.", "output.")
_EMBEDDINGS = ("source_embedding.", "target_embedding.", "output.weight", "factor_embedding.")
# Adam moves each number by about the rate, and these few logits must move by whole units.
_TERM_BIASES, _BIAS_RATE_FACTOR = (".attention_bias", ".continuation"), 20


class TuningLearner(Learner):
    network: Transformer

    def __init__(
        self,
        checkpoint: Checkpoint,
        network: Transformer,
        corpus: Corpus,
        pair: tuple[str, str],
        recipe: TuningRecipe,
        known: Sequence[int] = (0, 0),
    ) -> None:
        """`known` are the sizes of the two vocabularies before they grew."""
        super().__init__(checkpoint, network, corpus, *pair)
        self._recipe, settings = recipe, recipe.terms
        if recipe.tuning.parameters == "terms":
            settings = settings.model_copy(update={"share": 1.0})  # a sentence without terms would teach nothing
            for name, parameter in network.named_parameters():
                parameter.requires_grad_(name.startswith(_TERM_PARAMETERS))
        if network.terms is not None:
            network.terms.mask = TrainingMask(settings.training_mask, settings.mask_probability)
        self._sampler = TermSampler(checkpoint, settings, self.target, len(self.frame.source_prefix))
        self._candidates: CorpusTerms = {}
        self._glossaries: dict[str, Glossary] = {}
        if recipe.tuning.embeddings == "new":
            self._hold_embeddings(*known)
        self._embedding_size = max(1.0, network.source_embedding.weight.detach().std().item())
        self._starting = {
            name: parameter.detach().clone()
            for name, parameter in self.trainable().items()
            if recipe.tuning.retained and not name.startswith(_TERM_PARAMETERS + _TABLES)
        }

    def _hold_embeddings(self, source_tokens: int, target_tokens: int) -> None:
        for name, table in self.trainable().items():
            if name.startswith(_TABLES):
                held = source_tokens if name.startswith("source") else target_tokens
                if held == len(table):
                    table.requires_grad_(False)
                else:
                    table.register_post_accumulate_grad_hook(partial(_clear_gradient, held))  # type: ignore[no-untyped-call]

    def give_terms(self, train: CorpusTerms, dev: dict[str, list[FoundTerm]]) -> None:
        """Each validation sentence keeps one draw of its terms, so that scores can be compared."""
        self._candidates, rng, vocabulary = train, np.random.default_rng(0), self.checkpoint.source_vocabulary
        self._sampler = replace(self._sampler, substitutes=targets_by_length(chain.from_iterable(train.values())))
        for text, candidates in dev.items():
            tokens, terms = vocabulary.encode(text).tokens, draw_terms(candidates, self._recipe.terms.most, rng)
            entries = ((decode(vocabulary, tokens[term.start : term.end])[0].strip(), term.target) for term in terms)
            self._glossaries[text] = Glossary(entries)

    def examples(self, indices: Iterable[int], rng: np.random.Generator) -> list[Example]:
        indices = list(indices)
        return [
            self._sampler.with_terms(example, self._candidates.get(index, ()), rng)
            for index, example in zip(indices, super().examples(indices, rng), strict=True)
        ]

    def loss(self, examples: Sequence[Example], smoothing: float) -> Tensor:
        if not any(source.terms for source, _ in examples):
            return super().loss(examples, smoothing)
        masked = self._recipe.terms.inference_mask and self._recipe.terms.rehearse_mask
        plugged, output = plugged_tokens(examples, masked), self.network.output
        features, right = teacher_forced(self.network, examples)
        # Where no token may be raised, the mixture is the model's own distribution, whose loss is much cheaper.
        mixed = plugged.tokens[:, 0] != NO_TOKEN
        own, rows = (torch.tensor(np.flatnonzero(flags), device=right.device) for flags in (~mixed, mixed))
        plain = smoothed_loss(features.index_select(0, own), output.weight, output.bias, right[own], smoothing)
        log_probs = self.network.log_probs(features.index_select(0, rows), Plugged(*(part[mixed] for part in plugged)))
        losses = cross_entropy(log_probs, right[rows], reduction="none", label_smoothing=smoothing)
        in_term = (torch.tensor(plugged.tokens[mixed], device=right.device) == right[rows, None]).any(1)
        return plain + (losses * torch.where(in_term, self._recipe.terms.weight, 1.0)).sum()

    def rate_factor(self, name: str) -> float:
        """Higher for new parameters, and for T5's embeddings, whose values are hundreds of times the usual."""
        factor = 1.0
        if name.startswith(_TERM_PARAMETERS):
            factor = max(1.0, self._recipe.terms.rate / self._recipe.optimiser.rate)
        if name.endswith(_TERM_BIASES):
            factor *= _BIAS_RATE_FACTOR
        return factor * self._embedding_size if name.startswith(_EMBEDDINGS) else factor

    @contextmanager
    def with_weights(self, weights: Tensors) -> Iterator[None]:
        """Moved part of the way back, a model forgets less and loses little of its gain (Wortsman et al. 2022)."""
        share = self._recipe.tuning.retained
        moved = {name: weights[name].lerp(first.to(weights[name]), share) for name, first in self._starting.items()}
        with super().with_weights(weights | moved):
            yield

    def validation_model(self) -> Model:
        """On a CPU, the engine: in PyTorch, a pretrained model's validations take a third of a run."""
        if self.network.device.type != "cpu":
            return self.network
        return load_engine(replace(self.checkpoint, weights=lambda: weights_of(self.network)), stored=False)

    def translate(self, texts: Sequence[str], beam: int, model: Model | None = None, **options: Any) -> list[str]:
        """With terms, and with no help from constrained search."""
        method = self.checkpoint.terms.method if self.checkpoint.terms else "off"
        return super().translate(texts, beam, model, glossary=list(map(self._glossaries.get, texts)), terms=method)


def _clear_gradient(rows: int, table: Tensor) -> None:
    assert table.grad is not None
    table.grad[:rows] = 0
