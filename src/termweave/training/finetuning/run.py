"""Continues the training of a Transformer, and teaches it a way of being given terms."""

import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from termweave.backends.local.direction import load_members
from termweave.checkpoints.checkpoint import Checkpoint
from termweave.checkpoints.description import TransformerDescription
from termweave.decoding import Tokens
from termweave.errors import InputError, ModelError
from termweave.glossary.glossary import Glossary
from termweave.models.transformer import Transformer
from termweave.training.data.batching import plan_epoch
from termweave.training.data.corpus import Corpus
from termweave.training.data.dictionary import likely_translations
from termweave.training.data.vocabularies import cached
from termweave.training.finetuning.growth import missing_characters, with_method, with_pieces
from termweave.training.finetuning.learner import TuningLearner
from termweave.training.learner import Learner
from termweave.training.recipes.files import read_recipe
from termweave.training.recipes.finetuning import DEFAULTS, TuningRecipe
from termweave.training.terms.finding import AlignedTerms, Candidate, Candidates, common_words, glossary_terms
from termweave.training.terms.token_alignment import TokenAligner, TokenPair
from termweave.training.workspace import Job, Workspace

_SMALL_WIDTH = 256
_CALIBRATION_PAIRS, _COUNTED_PAIRS = 200, 5000
_FINDING_SHARE = 0.2  # of a budget in minutes; aligning a pair is four to eight times as quick as training on it

Item = TypeVar("Item")
Encoder = Callable[[str], Tokens]
Finder = Callable[[Sequence[TokenPair]], Iterator[list[Candidate]]]


def recipe_for(base: Checkpoint, settings: Sequence[str]) -> TuningRecipe:
    """The defaults for this model, changed by `settings`. A model that knows a term method goes on learning it."""
    description = _transformer(base)
    # T5's weights are large, and a small model has little to lose.
    robust = description.positions == "relative" or description.width <= _SMALL_WIDTH
    defaults = [f"optimiser.rate={0.0005 if robust else 0.0001}"]
    if base.terms:
        defaults.append(f"terms.method={base.terms.method}")
    recipe = read_recipe(DEFAULTS, [*defaults, *settings], TuningRecipe)
    for section in ("model", "vocabulary"):
        if section in recipe.model_fields_set:
            raise InputError(f"fine-tuning keeps the {section} of {base.name}; see the keys of the section tuning")
    return recipe


class Finetuning:
    """Builds the learner of a fine-tuning job: pass `identify(job)` and this to `train`."""

    def __init__(self, base: Checkpoint, recipe: TuningRecipe, glossary: Glossary | None = None) -> None:
        _transformer(base)
        self._base, self._recipe, self._glossary = base, recipe, glossary

    def identify(self, job: Job) -> Job:
        """The job, with what else a resumed run must have in common with it."""
        self._base.frame(job.source, job.target)  # refuses a pair that the model doesn't cover
        entries = [(entry.source, entry.targets, entry.exact) for entry in self._glossary or ()]
        glossary = sha256(json.dumps(entries).encode()).hexdigest()[:16]
        return replace(job, identity={"base model": self._base.fingerprint, "glossary": glossary})

    def __call__(self, workspace: Workspace) -> Learner:
        recipe, job = self._recipe, workspace.job
        checkpoint = with_method(self._with_characters(workspace), recipe.terms)
        encoders = _encoders(checkpoint)
        corpus = Corpus.cached(
            workspace.folder / "corpus", workspace.pairs("train"), *encoders, recipe.cleaning.max_length
        )
        network = Transformer.from_weights(_transformer(checkpoint), checkpoint.weights(), recipe.tuning.dropout)
        checkpoint = replace(checkpoint, weights=dict)  # the network's copy is the only one needed from here on
        learner = TuningLearner(checkpoint, network, corpus, job.source, job.target, recipe)
        if checkpoint.terms:
            dev = [source for source, _ in islice(workspace.pairs("dev"), recipe.validation.sentences)]
            found = json.loads(cached(workspace.folder / "terms.json", lambda: self._find_terms(workspace, learner)))
            train_terms, dev_terms = (_candidates(found[part]) for part in ("train", "dev"))
            learner.give_terms(train_terms, {dev[index]: terms for index, terms in dev_terms.items()})
        return learner

    def _with_characters(self, workspace: Workspace) -> Checkpoint:
        base, recipe = self._base, self._recipe
        if not recipe.tuning.add_characters or recipe.tuning.parameters == "terms":
            return base
        # All methods but vectors write target terms into the source.
        source_sides = (0,) if recipe.terms.chosen in (None, "vectors") else (0, 1)

        def find() -> bytes:
            wanted = ((base.source_vocabulary, source_sides), (base.target_vocabulary, (1,)))
            return json.dumps(
                [
                    missing_characters(vocabulary, (pair[side] for pair in workspace.pairs("train") for side in sides))
                    for vocabulary, sides in wanted
                ]
            ).encode()

        return with_pieces(base, *json.loads(cached(workspace.folder / "characters.json", find)))

    def _find_terms(self, workspace: Workspace, learner: Learner) -> bytes:
        corpus, recipe, started = learner.corpus, self._recipe, time.monotonic()
        encode_source, encode_target = _encoders(learner.checkpoint)
        chosen = _spread(range(len(corpus)), recipe.terms.aligned)
        dev = islice(workspace.pairs("dev"), recipe.validation.sentences)
        dev_pairs = [(encode_source(source), encode_target(target)) for source, target in dev]
        find = self._finder([*(corpus[index] for index in chosen), *dev_pairs], learner, workspace.job.device)
        parts: dict[str, Candidates] = {"train": {}}
        parts["dev"] = {index: terms for index, terms in enumerate(find(dev_pairs)) if terms}
        deadline = started + 60 * _FINDING_SHARE * (recipe.budget.minutes or math.inf)
        if recipe.budget.minutes:  # a short run sees only the start of its first epoch
            wanted = set(chosen)
            order = (index for batch, _ in plan_epoch(corpus, recipe, 0, set()) for index in batch.tolist())
            chosen = [index for index in order if index in wanted]
        for index, terms in zip(chosen, find([corpus[index] for index in chosen]), strict=True):
            if terms:
                parts["train"][index] = terms
                if time.monotonic() > deadline:
                    break
        if not parts["train"]:
            cause = (
                "an entry of the glossary on both sides"
                if self._glossary is not None
                else "a phrase that the model can align"
            )
            raise InputError(f"has no pair with {cause}, so there are no terms to learn from", workspace.job.train[0])
        return json.dumps(parts, ensure_ascii=False).encode()

    def _finder(self, pairs: list[TokenPair], learner: Learner, device: str) -> Finder:
        """`pairs` are those that an aligner is fitted to."""
        checkpoint, languages, glossary = learner.checkpoint, (learner.source, learner.target), self._glossary
        if glossary is not None:
            return lambda some: glossary_terms(some, checkpoint, glossary, *languages)
        direction = load_members([self._base], "int8", device, shortcuts=True).direction(*languages)
        aligner = TokenAligner(direction, _spread(pairs, _CALIBRATION_PAIRS), likely_translations(learner.corpus, 1))
        sources, targets = zip(*_spread(pairs, _COUNTED_PAIRS), strict=True)
        common = (
            common_words(sources, checkpoint.source_vocabulary),
            common_words(targets, checkpoint.target_vocabulary),
        )
        return partial(AlignedTerms(aligner, checkpoint, *languages, self._recipe.terms.max_words).find, common=common)


def _spread(items: Sequence[Item], most: int) -> list[Item]:
    return [items[index] for index in np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)]


def _transformer(checkpoint: Checkpoint) -> TransformerDescription:
    if not isinstance(checkpoint.description, TransformerDescription):
        raise ModelError(f"{checkpoint.name} is a recurrent model; only Transformers can be fine-tuned")
    return checkpoint.description


def _encoders(checkpoint: Checkpoint) -> tuple[Encoder, Encoder]:
    source, target = checkpoint.source_vocabulary, checkpoint.target_vocabulary
    return lambda text: source.encode(text).tokens, lambda text: target.encode(text).tokens


def _candidates(stored: dict[str, list[list[Any]]]) -> Candidates:
    return {int(index): [Candidate(*fields) for fields in terms] for index, terms in stored.items()}
