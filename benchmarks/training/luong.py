"""The sequence of models in the first table of Luong et al. (2015), on Multi30k."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from bench import Bench, Result, Row
from scoring import SEEDS, WORDS, bleu_of, comparisons, trained, translate, word_translator

BASE = (
    *WORDS,
    *("model.attention=none", "model.reverse_source=false", "model.dropout=0", "model.input_feeding=false"),
    *("validation.times=5", "validation.patience=0", "validation.average=1", "optimiser.precision=float32"),
)
# Each model's baseline, and how it differs from that. The first six are the paper's sequence.
MODELS: dict[str, tuple[str | None, Sequence[str]]] = {
    "base": (None, BASE),
    "reversal": ("base", ["model.reverse_source=true"]),
    "dropout": ("reversal", ["model.dropout=0.2"]),
    "location": ("dropout", ["model.attention=global", "model.score=location"]),
    "feeding": ("location", ["model.input_feeding=true"]),
    "local-p": ("feeding", ["model.attention=local-p", "model.score=general"]),
    "general": ("local-p", ["model.attention=global"]),
    "general without reversal": ("general", ["model.reverse_source=false"]),
    "general without feeding": ("general", ["model.input_feeding=false"]),
}
ENSEMBLE = ("local-p", "location", "feeding")  # the models of the sequence that attend


class Scale(NamedTuple):
    pairs: int | None  # the first so many are trained on
    steps: int  # about 12 epochs, as in the paper
    settings: Sequence[str]


WHOLE = Scale(None, 1200, ["vocabulary.size=50000", "model.embedding=256", "model.hidden=256", "batch.tokens=4096"])
SMALL = Scale(8000, 800, ["vocabulary.size=2000", "model.embedding=96", "model.hidden=96", "model.layers=1"])
WIDER = Scale(8000, 800, ["vocabulary.size=2000", "model.embedding=192", "model.hidden=192", "model.layers=2"])


def sequence(scale: Scale, bench: Bench) -> Iterator[Row]:
    test = bench.pairs("multi30k", "test2016")

    def score(name: str, seed: int, members: Sequence[str], replacing: bool) -> Result:
        folders = [bench.folder(f"{member} {seed}") for member in members]
        rows = translate(word_translator(folders, bench.options.device, replacing=replacing), test)
        bench.keep(f"{name} {seed}", [row[2] for row in rows])
        return bleu_of(rows)

    def measure(name: str, seed: int) -> Result:
        settings = [*_settings(name), *scale.settings, bench.steps(scale.steps), f"seed={seed}"]
        _, progress = bench.train(f"{name} {seed}", "multi30k", "luong", settings, scale.pairs)
        curve = [[one.step, round(one.loss, 3), round(one.score, 1)] for one in progress.singles]
        return trained(progress) | {"curve": curve} | score(name, seed, [name], replacing=False)

    rows = []
    for seed in SEEDS:
        rows += [Row(f"{name}, seed {seed}", partial(measure, name, seed)) for name in MODELS]
        for name, members in (("replacement", ["local-p"]), ("ensemble", ENSEMBLE)):
            needs = [f"{member}, seed {seed}" for member in members]
            rows.append(Row(f"{name}, seed {seed}", partial(score, name, seed, members, replacing=True), needs))
    yield from rows
    baselines = {name: baseline for name, (baseline, _) in MODELS.items()}
    baselines |= {"replacement": "local-p", "ensemble": "replacement"}
    references = [reference for _, reference in test]
    yield Row("comparisons", partial(comparisons, bench, references, baselines), [row.label for row in rows])


def _settings(name: str) -> list[str]:
    baseline, changes = MODELS[name]
    return [*(_settings(baseline) if baseline else ()), *changes]
