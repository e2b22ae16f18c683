"""The large vocabulary of Jean et al. (2015) against a short list: quality, its causes, and cost."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from copy import deepcopy
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from bench import Bench, Result, Row
from scoring import SEEDS, WORDS, Translated, bleu_of, comparisons, trained, translate, word_translator

from termweave.checkpoints.loading import load_checkpoint
from termweave.models.loading import load_model
from termweave.text.words import split_words
from termweave.training.data.batching import plan_epoch
from termweave.training.data.corpus import Corpus
from termweave.training.data.vocabularies import END, START, TARGET, UNKNOWN, words
from termweave.training.learner import Learner, teacher_forced
from termweave.training.loop.cluster import Cluster
from termweave.training.loop.cpu import tuned_cpu
from termweave.training.loop.stepper import Stepper
from termweave.training.recipes.files import read_recipe
from termweave.training.recipes.recipe import Recipe
from termweave.training.scratch import from_scratch
from termweave.training.workspace import TrainingJob, Workspace

COMMON = (*WORDS, "validation.times=1", "optimiser.precision=float32")
UNCORRECTED = "sampling.correction=false"
DECODINGS = {"": (False, False), " with candidates": (True, False), " with replacement": (True, True)}
MARKS = {UNKNOWN, START, END}


class Scale(NamedTuple):
    corpus: str
    test: str
    short_list: int  # tau and K too, so that an update has the same matrices with either softmax
    steps: int
    settings: Sequence[str]
    pairs: int | None = None  # the first so many are trained on
    tested: int | None = None

    def runs(self) -> dict[str, tuple[str | None, Sequence[str]]]:
        """Each run's baseline, and how it differs from the preset `jean`."""
        size = self.short_list
        negatives = f"sampling.tau={size - size // 6}", f"sampling.negatives={size // 6}"
        changes: dict[str, tuple[str | None, Sequence[str]]] = {
            "short list": (None, [f"vocabulary.size={size}", "vocabulary.candidates=0", "sampling.tau=0"]),
            "corrected": ("short list", []),
            "published": ("short list", [UNCORRECTED, "sampling.whole_batches=false"]),
            "full softmax": ("short list", ["sampling.tau=0"]),
            "whole batches": ("published", [UNCORRECTED]),
            "negatives": ("whole batches", [UNCORRECTED, *negatives]),
            "long partitions": ("whole batches", [UNCORRECTED, f"sampling.tau={size * 5 // 2}"]),
        }
        sizes = f"sampling.tau={size}", f"vocabulary.candidates={size}"
        return {name: (baseline, [*COMMON, *sizes, *own]) for name, (baseline, own) in changes.items()}


NARROW = (
    *("model.embedding=64", "model.hidden=96", "model.attention=64", "model.maxout=64", "model.dropout=0.1"),
    *("batch.tokens=1000", "optimiser.rate=0.008"),
)
EUROPARL = Scale("europarl", "heldout", 6000, 2000, ["batch.tokens=8000"])
MULTI30K = Scale("multi30k", "test2016", 1500, 1200, NARROW)
SMALL_EUROPARL = Scale("europarl", "heldout", 3000, 1000, [*NARROW, "validation.sentences=200"], 60_000, 1000)
LONGER_EUROPARL = SMALL_EUROPARL._replace(steps=4300)  # three epochs, as on Multi30k


def large_vocabulary(scale: Scale, bench: Bench) -> Iterator[Row]:
    test, runs = bench.pairs(scale.corpus, scale.test)[: scale.tested], scale.runs()

    def measure(name: str, seed: int) -> Result:
        settings = [*runs[name][1], *scale.settings, bench.steps(scale.steps), f"seed={seed}"]
        job, progress = bench.train(f"{name} {seed}", scale.corpus, "jean", settings, scale.pairs)
        result = trained(progress) | _diagnosis(job, progress.step, scale.short_list)
        common = set(words(Workspace(job), TARGET, scale.short_list, 1).pieces)
        for decoding in _decodings(name):
            rows = translate(word_translator([job.folder], job.device, *DECODINGS[decoding]), test)
            bench.keep(f"{name}{decoding} {seed}", [row[2] for row in rows])
            result[f"test{decoding}"] = bleu_of(rows, job.target) | _rare_words(rows, common)
        return result

    rows = [Row(f"{name}, seed {seed}", partial(measure, name, seed)) for seed in SEEDS for name in runs]
    yield from rows
    baselines: dict[str, str | None] = {}
    for name, (baseline, _) in runs.items():
        baselines |= {name + decoding: name if decoding else baseline for decoding in _decodings(name)}
    references = [reference for _, reference in test]
    yield Row("comparisons", partial(comparisons, bench, references, baselines), [row.label for row in rows])


def _decodings(name: str) -> list[str]:
    return {"short list": ["", " with replacement"], "corrected": [*DECODINGS], "published": [*DECODINGS]}.get(
        name, [""]
    )


def _rare_words(rows: Sequence[Translated], common: Set[str]) -> Result:
    """The words outside the short list: the share of the references' that are found, and of the written ones."""

    def is_rare(word: str) -> bool:
        # The translator carries numbers over itself, whatever the vocabulary.
        return word not in common and "UNK" not in word and not any(map(str.isdigit, word))

    wanted = written = right = 0
    for _, *texts in rows:
        reference, translation = (Counter(filter(is_rare, split_words(text))) for text in texts)
        wanted, written = wanted + reference.total(), written + translation.total()
        right += (reference & translation).total()
    totals = {"rare_recall": wanted, "rare_precision": written}
    return {name: round(100 * right / (total or 1), 1) for name, total in totals.items()}


def _diagnosis(job: TrainingJob, steps: int, short_list: int) -> Result:
    """The suspects: short partitions, padding, and the probability that goes to words outside the short list."""
    workspace, checkpoint = Workspace(job), load_checkpoint(str(job.folder))
    corpus = Corpus(workspace.folder / "corpus")
    plan = plan_epoch(corpus, job.recipe, 0, MARKS)
    padded = sum(len(batch) * (corpus.lengths[batch].max(0) + 1).sum() for batch, _ in plan)
    learner = Learner(checkpoint, load_model(checkpoint, job.device), corpus, job.source, job.target)
    examples = [learner.framed(*learner.encode(pair)) for pair in workspace.validation_pairs()]
    with torch.no_grad():
        features, right = teacher_forced(learner.network, examples)
        given = sum(learner.network.log_probs(part)[:, short_list:].exp().sum() for part in features.split(2000))
    return {
        "words": len(checkpoint.target_vocabulary.pieces),
        "epochs": round(steps / len(plan), 2),
        "updates_in_a_partition": round(len(plan) / len({partition for _, partition in plan}), 1),
        "padding": round(100 * float(padded / (corpus.lengths + 1).sum() - 1), 1),
        "rare_probability": round(100 * float(given) / len(right), 2),
        "rare_share": round(100 * float((right >= short_list).float().mean()), 2),
    }


def update_cost(bench: Bench) -> Iterator[Row]:
    """Processor time on a CPU for the presets' batches, with the exchange of rows and a share of planning the epoch."""

    def measure() -> Result:
        names, steps = ("short list", "corrected", "published"), max(2, round(90 * bench.options.share))
        recipes = [read_recipe("jean", EUROPARL.runs()[name][1], Recipe) for name in names]
        short, large = (_prepared(bench, name, recipe) for name, recipe in zip(names[:2], recipes, strict=False))
        runs = list(map(_timed_steps, (short, large, deepcopy(large)), recipes))
        with tuned_cpu():
            # In turns, so that a machine whose speed drifts treats them alike.
            seconds, tokens = np.sum([[next(run) for run in runs] for _ in range(steps)], axis=0).T
        costs = seconds / tokens
        return {
            name: {"seconds": round(seconds[n] / steps, 3), "ratio_for_a_token": round(costs[n] / costs[0], 2)}
            for n, name in enumerate(names)
        } | {"steps": steps}

    yield Row("an update on real text", measure)


def _prepared(bench: Bench, name: str, recipe: Recipe) -> Learner:
    job = TrainingJob(recipe, "en", "fr", bench.files("europarl", "train"), (), bench.folder(name))
    with (workspace := Workspace(job)).claim():
        return from_scratch(workspace)


def _timed_steps(learner: Learner, recipe: Recipe) -> Iterator[tuple[float, int]]:
    stepper = Stepper(learner, recipe, Cluster(torch.device("cpu")))
    started = time.process_time()
    plan = plan_epoch(learner.corpus, recipe, 0, MARKS)
    planning = (time.process_time() - started) / len(plan)
    stepper.step(0, *plan[0], 0.1)  # the first update and exchange allocate the optimiser's state
    stepper.tensors()
    for number, (batch, partition) in enumerate(plan[1:], 1):
        started = time.process_time()
        _, tokens = stepper.step(number, batch, partition, 0.1)
        yield time.process_time() - started + planning, tokens
