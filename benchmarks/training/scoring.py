"""Translating with trained models, and BLEU with its intervals."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from bench import Bench, Result
from sacrebleu.metrics.bleu import BLEU

from termweave import Translator
from termweave.backends.local.backend import LocalBackend
from termweave.backends.local.scheduler import Scheduler
from termweave.checkpoints.lexicon import Lexicon
from termweave.checkpoints.loading import load_checkpoint
from termweave.corpora import Pair
from termweave.evaluation.quality import bleu
from termweave.evaluation.scores import Score, bootstrap
from termweave.models.loading import load_model
from termweave.training.loop.state import Progress

WORDS = ("vocabulary.kind=words", "model.tied=none", "cleaning.max_length=50")
SEEDS = (1, 2)
_ROWS = {"cpu": 192, "cuda": 2048}  # hypotheses in a step of search
Translated = tuple[str, str, str]  # a source, its reference and its translation


class NoReplacement(Lexicon):
    def replace(self, word: str) -> str:
        return "UNK"


def word_translator(
    folders: Sequence[Path], device: str, candidates: bool = False, replacing: bool = False
) -> Translator:
    """A model of whole words, or an ensemble, with only those of its lexicon's uses that are asked for."""
    checkpoints = [load_checkpoint(str(folder)) for folder in folders]
    lexicon = checkpoints[0].lexicon
    assert lexicon
    kind = Lexicon if replacing else NoReplacement
    lexicon = kind(lexicon.common * candidates, lexicon.translations, lexicon.dictionary)
    checkpoints = [replace(checkpoint, lexicon=lexicon) for checkpoint in checkpoints]
    members = [(checkpoint, load_model(checkpoint, device)) for checkpoint in checkpoints]
    scheduler = Scheduler(1, _ROWS[device])
    return Translator(LocalBackend(members, checkpoints[0].pairs[0], scheduler, stored=False))


def translate(translator: Translator, pairs: Sequence[Pair]) -> list[Translated]:
    results = translator.translate([source for source, _ in pairs])
    return [(*pair, result.text) for pair, result in zip(pairs, results, strict=True)]


def bleu_of(rows: Sequence[Translated], language: str = "de") -> Result:
    return _rounded(bleu([row[2] for row in rows], [row[1] for row in rows], language)) | {"sentences": len(rows)}


def trained(progress: Progress) -> Result:
    spent = {"steps": progress.step, "target_tokens": progress.tokens, "minutes": round(progress.seconds / 60, 1)}
    return spent | {"validation_bleu": round(progress.best.score, 1), "validation_loss": round(progress.best.loss, 3)}


def comparisons(bench: Bench, references: Sequence[str], baselines: Mapping[str, str | None]) -> Result:
    """Each system's mean BLEU over the seeds that it has been run with, and its gain over those that its baseline has.

    Every resample takes the same sentences from all runs, so the interval of a gain is a paired one.
    """
    metric = BLEU(force=True)
    counts: dict[str, dict[int, Any]] = defaultdict(dict)
    for name, seed in product(baselines, SEEDS):
        if translations := bench.kept(f"{name} {seed}"):
            counts[name][seed] = metric._extract_corpus_statistics(translations, [references])

    def weighted(names: Sequence[str], signs: Sequence[int]) -> Result:
        seeds = [seed for seed in SEEDS if all(seed in counts[name] for name in names)]

        def score(sums: list[float]) -> float:
            runs = np.reshape(sums, (len(names) * len(seeds), -1)).tolist()
            scores = np.reshape([metric._compute_score_from_stats(run).score for run in runs], (len(names), -1))
            return float(scores.mean(1) @ signs)

        table = np.hstack([counts[name][seed] for name in names for seed in seeds])
        return _rounded(bootstrap(table, score)) | {"seeds": len(seeds)}

    result = {name: weighted([name], [1]) for name in counts}
    for name, other in baselines.items():
        if name in result and other in result:
            result[name] |= {"against": other, "gain": weighted([name, other], [1, -1])}
    return result


def _rounded(score: Score) -> Result:
    return {"bleu": round(score.value, 1), "interval": [round(end, 1) for end in score.interval]}
