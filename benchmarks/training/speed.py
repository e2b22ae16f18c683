"""Training speed: against Joey NMT, and against the size of the vocabulary."""

import json
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from bench import Bench, Result, Row

from termweave.checkpoints.loading import load_checkpoint
from termweave.training.data.batching import plan_epoch
from termweave.training.data.corpus import Corpus
from termweave.training.data.vocabularies import END, FRAME, MARKS, PAD, START, UNKNOWN
from termweave.training.learner import Learner
from termweave.training.loop.cluster import Cluster
from termweave.training.loop.cpu import tuned_cpu
from termweave.training.loop.stepper import Stepper
from termweave.training.recipes.files import read_recipe
from termweave.training.recipes.recipe import Recipe, TransformerSettings
from termweave.training.scratch import new_network
from termweave.training.workspace import TrainingJob

ROUNDS = 3  # the two take turns, so that a machine whose speed drifts treats them alike
SIZES = (30_000, 100_000, 500_000)
TAU = 6000


def against_joey(bench: Bench) -> Iterator[Row]:
    """Real target tokens a second, in updates alone, with the same layers, subwords and dropout rate."""

    def measure() -> Result:
        ours, theirs = [], []
        for _ in range(ROUNDS):
            shutil.rmtree(bench.folder("speed"), ignore_errors=True)
            settings = [bench.steps(60), "validation.times=1", "validation.sentences=10"]
            job, progress = bench.train("speed", "multi30k", "transformer-tiny", settings)
            ours.append(round(progress.tokens / progress.training_seconds))
            theirs.append(_joey_speed(bench.options.joey, job, progress.step))
        return {"termweave": ours, "joey": theirs, "ratio": round(mean(ours) / mean(theirs), 2)}

    yield Row("transformer-tiny against Joey NMT", measure)


def _joey_speed(python: Path, job: TrainingJob, steps: int) -> int:
    model, folder = job.recipe.model, job.folder
    assert isinstance(model, TransformerSettings)
    pieces = load_checkpoint(str(folder)).source_vocabulary.pieces
    (folder / "joey-vocabulary.txt").write_text("".join(f"{piece}\n" for piece in pieces[len(MARKS) :]), "utf-8")
    side = {
        "level": "bpe",
        "voc_file": str(folder / "joey-vocabulary.txt"),
        "tokenizer_type": "sentencepiece",
        "tokenizer_cfg": {"model_file": str(folder / "training" / "subwords-source-target.model")},
    }
    stack = {
        "type": "transformer",
        "num_heads": model.heads,
        "hidden_size": model.width,
        "ff_size": model.inner_width,
        "dropout": model.dropout,
        "layer_norm": "pre",
        "embeddings": {"embedding_dim": model.width, "scale": True},
    }
    configuration = {
        "name": "speed",
        "model_dir": str(folder / "joey"),
        "use_cuda": False,
        "data": {
            "train": str(Path(job.train[0]).with_suffix("")),
            "dev": str(Path(job.dev[0]).with_suffix("")),
            "src": side | {"lang": job.source},
            "trg": side | {"lang": job.target},
        },
        "testing": {"eval_metrics": ["bleu"]},
        "training": {
            "batch_type": "token",
            "batch_size": 2 * job.recipe.batch.tokens,  # it counts padding, which is about half of its batches
            "normalization": "tokens",
            "label_smoothing": job.recipe.optimiser.smoothing,
            "learning_rate": 0.001,
            "scheduling": "warmupinversesquareroot",
            "epochs": 1000,
            "updates": steps,
            "logging_freq": steps,
            "validation_freq": 1000 * steps,
        },
        "model": {
            "tied_embeddings": True,
            "tied_softmax": True,
            "encoder": stack | {"num_layers": model.encoder_layers},
            "decoder": stack | {"num_layers": model.decoder_layers},
        },
    }
    (path := folder / "joey.yaml").write_text(json.dumps(configuration))
    done = subprocess.run([python, "-m", "joeynmt", "train", path, "--skip-test"], capture_output=True, text=True)
    if not (speed := re.search(r"Tokens per Sec: +(\d+)", done.stderr)):
        raise RuntimeError(f"Joey NMT reported no speed:\n{done.stderr[-3000:]}")
    return int(speed[1])


def by_vocabulary_size(bench: Bench) -> Iterator[Row]:
    """The mean step of `bahdanau` on words drawn by Zipf's law, with the exchange of rows between partitions."""

    def measure() -> Result:
        recipe = read_recipe("bahdanau", ["model.tied=none", f"sampling.tau={TAU}", bench.steps(100)], Recipe)
        seconds: dict[int, list[float]] = {size: [] for size in SIZES}
        with TemporaryDirectory() as folder, tuned_cpu():
            runs = {size: _synthetic_run(Path(folder) / str(size), recipe, size) for size in SIZES}
            for stepper, plan in runs.values():  # the first update and exchange allocate the optimiser's state
                stepper.step(0, *plan[0], 0.1)
                stepper.tensors()
            for step in range(1, (recipe.budget.steps or 0) + 1):
                for size, (stepper, plan) in runs.items():
                    started = time.perf_counter()
                    tokens = stepper.step(step, *plan[step], 0.1)[1]
                    seconds[size].append((time.perf_counter() - started) * recipe.batch.tokens / tokens)
        means = {str(size): round(mean(times), 4) for size, times in seconds.items()}
        return {"seconds_per_step": means, "growth": round(mean(seconds[SIZES[-1]]) / mean(seconds[SIZES[0]]) - 1, 3)}

    yield Row(f"sampled softmax with tau {TAU}", measure)


def _synthetic_run(folder: Path, recipe: Recipe, size: int) -> tuple[Stepper, list[Any]]:
    assert recipe.model
    frequency = 1 / np.arange(1, size - len(MARKS) + 1)
    words = np.random.default_rng(0).choice(len(frequency), (20_000, 2, 20), p=frequency / frequency.sum())
    corpus = Corpus.cached(folder, (words + len(MARKS)).tolist(), list, list, recipe.cleaning.max_length)
    checkpoint: Any = SimpleNamespace(frame=lambda *_: FRAME)
    learner = Learner(checkpoint, new_network(recipe.model, size, size)[1], corpus, "en", "fr")
    plan = plan_epoch(corpus, recipe, 0, {PAD, UNKNOWN, START, END})
    return Stepper(learner, recipe, Cluster(torch.device("cpu"))), plan
