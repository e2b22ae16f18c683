"""Continues the training of a Transformer, and teaches it a way of being given terms."""

import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import chain
from typing import TypeVar

import numpy as np
from pydantic import TypeAdapter

from termweave.backends.local.backend import LocalBackend
from termweave.checkpoints.checkpoint import Checkpoint
from termweave.errors import InputError
from termweave.glossary.glossary import Glossary
from termweave.models.transformer import Transformer
from termweave.training.data.batching import plan_epoch
from termweave.training.data.corpus import Corpus
from termweave.training.data.dictionary import likely_translations
from termweave.training.data.vocabularies import BOTH, SOURCE, TARGET, encoded_corpus
from termweave.training.finetuning.growth import missing_characters, with_method, with_pieces
from termweave.training.finetuning.learner import TuningLearner
from termweave.training.learner import Learner
from termweave.training.recipes.files import read_recipe
from termweave.training.recipes.finetuning import DEFAULTS, TuningRecipe
from termweave.training.terms.finding import AlignedTerms, CorpusTerms, FoundTerm, function_words, glossary_terms
from termweave.training.terms.token_alignment import TokenAligner, TokenPair
from termweave.training.workspace import TrainingJob, Workspace

_SMALL_WIDTH = 256
_TERMS = "terms.json"
_CALIBRATION_PAIRS, _COUNTED_PAIRS = 200, 5000
_FINDING_SHARE = 0.09  # of a budget in minutes; aligning a pair is about ten times as quick as training on it

Item = TypeVar("Item")
Finder = Callable[[Sequence[TokenPair]], Iterator[list[FoundTerm]]]
_FOUND = TypeAdapter(dict[str, CorpusTerms])  # for "train" and "dev"


def recipe_for(base: Checkpoint, settings: Sequence[str]) -> TuningRecipe:
    """The defaults for this model, changed by `settings`. A model that knows a term method goes on learning it."""
    # T5, whose weights are large, and small models both tolerate a higher learning rate.
    is_t5 = base.transformer.positions == "relative"
    defaults = [f"optimiser.rate={0.0003 if is_t5 or base.transformer.width <= _SMALL_WIDTH else 0.0001}"]
    if is_t5:  # it was trained without, and would spend its first updates on flattening every distribution
        defaults.append("optimiser.smoothing=0")
    if base.terms:
        defaults.append(f"terms.method={base.terms.method}")
    recipe = read_recipe(DEFAULTS, [*defaults, *settings], TuningRecipe)
    for section in ("model", "vocabulary"):
        if section in recipe.model_fields_set:
            raise InputError(f"fine-tuning keeps the {section} of {base.name}; see the keys of the section tuning")
    return recipe


class Finetuning:
    """Builds the learner of a fine-tuning job: pass `identify(job)` and this to `train`."""

    def __init__(self, base: Checkpoint, glossary: Glossary | None = None) -> None:
        self._base, self._glossary = base, glossary

    def identify(self, job: TrainingJob) -> TrainingJob:
        """The job, with what else a resumed run must have in common with it."""
        self._base.frame(job.source, job.target)  # refuses a pair that the model doesn't cover
        entries = [(entry.source, entry.targets, entry.exact) for entry in self._glossary or ()]
        glossary = sha256(json.dumps(entries).encode()).hexdigest()[:16]
        return replace(job, identity={"base model": self._base.fingerprint, "glossary": glossary})

    def __call__(self, workspace: Workspace) -> Learner:
        recipe, job = _recipe_of(workspace), workspace.job
        checkpoint = with_method(self._with_characters(workspace), recipe.terms)
        corpus = encoded_corpus(workspace, "corpus", checkpoint.source_vocabulary, checkpoint.target_vocabulary)
        network = Transformer.from_weights(checkpoint.transformer, checkpoint.weights(), recipe.tuning.dropout)
        checkpoint = replace(checkpoint, weights=dict)  # the network's copy is the only one needed from here on
        learner = TuningLearner(
            checkpoint, network, corpus, (job.source, job.target), recipe, self._base.transformer.vocabulary_sizes
        )
        learner.calibration = load_backend(self._base, job).calibration
        if checkpoint.terms:
            order, reached = _first_epoch(corpus, recipe)
            # A run that is given more steps reaches more pairs, and so looks for terms again.
            is_final = reached >= min(len(corpus), recipe.terms.aligned) or (workspace.folder / _TERMS).exists()
            find = partial(self._find_terms, workspace, learner, order[: recipe.terms.aligned], reached)
            stored = workspace.cached(_TERMS if is_final else f"{reached}-{_TERMS}", lambda: _FOUND.dump_json(find()))
            found, dev = _FOUND.validate_json(stored), workspace.validation_pairs()
            learner.give_terms(found["train"], {dev[index][0]: terms for index, terms in found["dev"].items()})
        return learner

    def _with_characters(self, workspace: Workspace) -> Checkpoint:
        base, recipe = self._base, _recipe_of(workspace)
        if not recipe.tuning.add_characters or recipe.tuning.parameters == "terms":
            return base
        source_sides = BOTH if recipe.terms.writes_into_source else SOURCE

        def find() -> bytes:
            source = missing_characters(base.source_vocabulary, workspace.texts(source_sides))
            return json.dumps([source, missing_characters(base.target_vocabulary, workspace.texts(TARGET))]).encode()

        return with_pieces(base, *json.loads(workspace.cached("characters.json", find)))

    def _find_terms(
        self, workspace: Workspace, learner: Learner, order: list[int], most: int
    ) -> dict[str, CorpusTerms]:
        deadline = time.monotonic() + 60 * _FINDING_SHARE * (workspace.job.recipe.budget.minutes or math.inf)
        pairs = {index: learner.corpus[index] for index in order}
        dev_pairs = [learner.encode(pair) for pair in workspace.validation_pairs()]
        find = self._finder([*pairs.values(), *dev_pairs], learner, workspace)
        dev = _find_until(math.inf, len(dev_pairs), find, dict(enumerate(dev_pairs)))
        if train := _find_until(deadline, most, find, pairs):
            return {"train": train, "dev": dev}
        aligned = self._glossary is None
        cause = "a phrase that the model can align" if aligned else "an entry of the glossary on both sides"
        raise InputError(f"has no pair with {cause}, so there are no terms to learn from", workspace.job.train[0])

    def _finder(self, pairs: list[TokenPair], learner: Learner, workspace: Workspace) -> Finder:
        """`pairs` are those that an aligner is fitted to."""
        checkpoint, languages, glossary = learner.checkpoint, (learner.source, learner.target), self._glossary
        if glossary is not None:
            return lambda some: glossary_terms(some, checkpoint, glossary, *languages)
        direction = load_backend(self._base, workspace.job).direction
        aligner = TokenAligner(direction, _spread(pairs, _CALIBRATION_PAIRS), likely_translations(learner.corpus, 1))
        sources, targets = zip(*_spread(pairs, _COUNTED_PAIRS), strict=True)
        common = (
            function_words(sources, checkpoint.source_vocabulary),
            function_words(targets, checkpoint.target_vocabulary),
        )
        terms = AlignedTerms(aligner, checkpoint, *languages, _recipe_of(workspace).terms.max_words)
        return partial(terms.find, common=common)


def load_backend(base: Checkpoint, job: TrainingJob) -> LocalBackend:
    """Its habits, which are measured once and cached, also serve for the model that is tuned from it."""
    return LocalBackend.load([base], (job.source, job.target), device=job.device)


def _recipe_of(workspace: Workspace) -> TuningRecipe:
    """The workspace's, in which a resumed run has the defaults that it began with."""
    assert isinstance(workspace.job.recipe, TuningRecipe)
    return workspace.job.recipe


def _first_epoch(corpus: Corpus, recipe: TuningRecipe) -> tuple[list[int], int]:
    """The pairs in the order in which training sees them, and how many of them the budget's steps or epochs reach."""
    batches, budget = [batch.tolist() for batch, _ in plan_epoch(corpus, recipe, 0, set())], recipe.budget
    steps = min(budget.steps or len(batches), math.ceil((budget.epochs or 1) * len(batches)))
    return list(chain.from_iterable(batches)), sum(map(len, batches[:steps]))


def _find_until(deadline: float, most: int, find: Finder, pairs: dict[int, TokenPair]) -> CorpusTerms:
    """The pairs' terms, in their order. Past the deadline or `most` pairs, it goes on only while it has found none."""
    found = {}
    for count, (index, terms) in enumerate(zip(pairs, find(list(pairs.values())), strict=True), 1):
        if terms:
            found[index] = terms
        if found and (count >= most or time.monotonic() > deadline):
            break
    return found


def _spread(items: Sequence[Item], most: int) -> list[Item]:
    return [items[index] for index in np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)]
