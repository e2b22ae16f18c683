"""Compares the ways of giving a model terms. Prints Markdown tables, and resumes where it was stopped.

    python benchmarks/term_methods.py DATA WORK [--parts masks multi30k tatoeba t5]

DATA holds the folders that docs/results/term-vectors.md lists. WORK gets the models and the translations.
"""

import json
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, replace
from pathlib import Path

from termweave import Glossary, Translator
from termweave.checkpoints.folder import write_folder
from termweave.checkpoints.loading import load_checkpoint
from termweave.evaluation.quality import bleu, chrf
from termweave.evaluation.terms import listed_outcomes, term_accuracy
from termweave.files import write_atomically
from termweave.training.recipes.finetuning import TermSettings

T5 = "google-t5/t5-small"
LENGTHS = ("1", "2", "3", "4+")

# Every variant takes the same updates from the same base, with the terms of `train`. Its last weights are judged.
FURTHER = [
    "optimiser.kind=muon",
    "optimiser.rate=0.0025",
    "optimiser.weight_decay=0.1",
    "batch.tokens=2048",
    "tuning.embeddings=all",
    "tuning.retained=0",
    *(f"terms.{key}={json.dumps(value)}" for key, value in TermSettings().model_dump(exclude={"method"}).items()),
    "validation.at_start=false",
    "validation.times=1",
]
VECTORS, NO_INFERENCE_MASK = "terms.method=vectors", "terms.inference_mask=false"
NO_SUBSTITUTES = "terms.substituted=0"
PAPER = [VECTORS, NO_SUBSTITUTES, NO_INFERENCE_MASK, "terms.mask_probability=1"]
VARIANTS = {
    "plain": [],
    "switch": ["terms.method=switch"],
    "append": ["terms.method=append"],
    "termmind": ["terms.method=termmind"],
    "vectors": [VECTORS, "terms.training_mask=none", NO_INFERENCE_MASK],
    "vectors-all": [VECTORS, "terms.training_mask=all", NO_INFERENCE_MASK],
    "vectors-rehearsed": [VECTORS, "terms.training_mask=none"],
    "vectors-both": [VECTORS],
    "paper-switch": ["terms.method=switch", NO_SUBSTITUTES],
    "paper-unmasked": [*PAPER, "terms.training_mask=none"],
    "paper-masked": [*PAPER, "terms.training_mask=own"],
    "paper-half-masked": [*PAPER, "terms.training_mask=own", "terms.mask_probability=0.5"],
}


@dataclass(frozen=True)
class Row:
    title: str
    variant: str
    terms: str
    add_inference_mask: bool = False  # to a model that was trained without it


PLAIN, SWITCH = Row("plain", "plain", "off"), Row("Code-Switching", "switch", "switch")
BOTH_MASKS = Row("vectors, both masks", "vectors-both", "vectors")
ALL_ROWS = [
    PLAIN,
    Row("GBS", "plain", "grid"),
    Row("DBA", "plain", "dynamic"),
    SWITCH,
    Row("append", "append", "append"),
    Row("TermMind", "termmind", "termmind"),
    Row("vectors", "vectors", "vectors"),
    Row("vectors, training mask (all)", "vectors-all", "vectors"),
    Row("vectors, inference mask", "vectors", "vectors", add_inference_mask=True),
    Row("vectors, inference mask rehearsed", "vectors-rehearsed", "vectors"),
    BOTH_MASKS,
    Row("vectors, both masks, DBA", "vectors-both", "vectors+dynamic"),
]
PAPERS_ROWS = [
    PLAIN,
    Row("paper: vectors", "paper-unmasked", "vectors"),
    Row("paper: training mask", "paper-masked", "vectors"),
    Row("paper: training mask on half of the terms", "paper-half-masked", "vectors"),
    Row("paper: inference mask", "paper-unmasked", "vectors", add_inference_mask=True),
    Row("paper: both masks", "paper-masked", "vectors", add_inference_mask=True),
    Row("paper: Code-Switching", "paper-switch", "switch"),
    Row("termweave: both masks", "vectors-both", "vectors"),
]


@dataclass(frozen=True)
class Corpus:
    source: str
    target: str
    folder: str
    terms_folder: str
    dev: str
    test: str
    minutes: float = 30  # for its base model, or for t5-small
    steps: int = 500  # further updates for each variant
    settings: tuple[str, ...] = ()  # of its base model


MULTI30K = Corpus("de", "en", "multi30k", "terms-multi30k-de-en", "val", "test2016")
# It has about half as many tokens, and its characters alone take 2,800 places in the vocabulary.
TATOEBA = Corpus(
    "en",
    "zh",
    "tatoeba-zh-en",
    "terms-tatoeba-en-zh",
    "dev",
    "test",
    15,
    300,
    ("vocabulary.size=7000", "validation.sentences=300"),
)
MOZILLA = Corpus("en", "de", "ui-mozilla-en-de", "terms-wmt25-en-de", "dev", "test")


def learn(command: list[str], corpus: Corpus, folder: Path, settings: list[str], options: Namespace) -> Path:
    done = folder / "benchmark-done"
    if not done.exists():
        arguments = [*command, "--from", corpus.source, "--to", corpus.target, "-o", str(folder)]
        for flag, part in (("--train", "train"), ("--dev", corpus.dev)):
            for language in (corpus.source, corpus.target):
                arguments += [flag, str(options.data / corpus.folder / f"{part}.{language}")]
        arguments += [word for setting in (*settings, *options.set) for word in ("--set", setting)]
        subprocess.run([sys.executable, "-m", "termweave", *arguments], check=True, stdout=sys.stderr)
        done.touch()
    return folder


def read_records(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def translated(model: Path | str, corpus: Corpus, records: list[dict], terms: str, path: Path) -> list[dict]:
    """The records with their translations, and with the seconds that each took on average."""
    if not path.exists() or [one["source"] for one in read_records(path)] != [one["source"] for one in records]:
        translator = Translator.load(model, source=corpus.source, target=corpus.target)
        texts, glossaries = [one["source"] for one in records], [Glossary(one["terms"]) for one in records]
        translator.translate(texts[:4], glossaries[:4], terms=terms)  # loads the dictionaries before the clock starts
        started = time.perf_counter()
        results = translator.translate(texts, glossaries, terms=terms)
        seconds = (time.perf_counter() - started) / len(texts)
        with write_atomically(path) as file:
            for record, result in zip(records, results, strict=True):
                line = json.dumps(record | {"translation": result.text, "seconds": seconds}, ensure_ascii=False)
                file.write(f"{line}\n".encode())
    return read_records(path)


def print_table(title: str, rows: dict[str, list[dict]], language: str) -> None:
    """The first row is the plain model, with which the others are compared."""

    def outcomes(records: list[dict]) -> list[list]:
        return [listed_outcomes(Glossary(one["terms"]), one["translation"], language) for one in records]

    def share(found: int, total: int) -> str:
        return f"{100 * found / total:.1f}" if total else "-"

    plain = next(iter(rows.values()))
    missed = [not found for sentence in outcomes(plain) for _, found in sentence]
    columns = [
        "Method",
        "Terms",
        *(f"{length} words" for length in LENGTHS),
        "Of those missed",
        "BLEU (95%)",
        "chrF",
        "Speed",
    ]
    print(f"\n{title}, {len(plain)} sentences\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for name, records in rows.items():
        texts = [one["translation"] for one in records], [one["reference"] for one in records]
        found = [found for sentence in outcomes(records) for _, found in sentence]
        accuracy, quality = term_accuracy(outcomes(records)), bleu(*texts, language)
        cells = [
            name,
            share(sum(found), len(found)),
            *(share(*(accuracy.by_length if accuracy else {}).get(length, (0, 0))) for length in LENGTHS),
            share(sum(now and before for now, before in zip(found, missed, strict=True)), sum(missed)),
            "{:.1f} ({:.1f} to {:.1f})".format(quality.value, *quality.interval),
            f"{chrf(*texts).value:.1f}",
            f"{plain[0]['seconds'] / records[0]['seconds']:.2f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def budget(corpus: Corpus, options: Namespace) -> str:
    if options.base_steps:
        return f"budget.steps={options.base_steps}"
    return f"budget.minutes={options.minutes or corpus.minutes}"


def compare(corpus: Corpus, rows: list[Row], options: Namespace) -> None:
    work, split = options.work / corpus.folder, corpus.dev if options.dev else corpus.test
    settings = [*corpus.settings, budget(corpus, options)]
    base = learn(["train", "transformer-tiny"], corpus, work / "base", settings, options)
    records, results = read_records(options.data / corpus.terms_folder / f"{split}.jsonl")[: options.sentences], {}
    for row in rows:
        if row is not PLAIN and options.variants and row.variant not in options.variants:
            continue
        settings = [*FURTHER, f"budget.steps={options.steps or corpus.steps}", *VARIANTS[row.variant]]
        folder = work / f"{row.variant}-{options.seed}"
        model = learn(["finetune", str(base), "--seed", str(options.seed)], corpus, folder, settings, options)
        if row.add_inference_mask:
            checkpoint, model = load_checkpoint(model), work / f"{folder.name}-inference-mask"
            masked = replace(checkpoint, terms=replace(checkpoint.terms, inference_mask=True))
            write_folder(model, masked, corpus.source, corpus.target)
        results[row.title] = translated(model, corpus, records, row.terms, model / f"{split}-{row.terms}.jsonl")
    print_table(f"{corpus.terms_folder} {split}", results, corpus.target)


def tune_t5(options: Namespace) -> None:
    corpus, work = MOZILLA, options.work / MOZILLA.folder
    tuned = learn(["finetune", T5], corpus, work / "vectors", [VECTORS, budget(corpus, options)], options)
    split = corpus.dev if options.dev else corpus.test
    sides = (
        (options.data / corpus.folder / f"{split}.{language}").read_text("utf-8").splitlines()
        for language in ("en", "de")
    )
    own = [{"source": source, "reference": target, "terms": []} for source, target in zip(*sides, strict=True)]
    wmt25 = read_records(options.data / corpus.terms_folder / "test.jsonl")[: 200 if options.dev else None]
    models = {"t5-small": T5, "fine-tuned": tuned}
    tables = [
        (f"{corpus.folder} {split}", own, [("t5-small", "off"), ("fine-tuned", "off")]),
        (
            corpus.terms_folder,
            wmt25,
            [
                ("t5-small", "off"),
                ("t5-small", "switch"),
                ("t5-small", "auto"),
                *(("fine-tuned", terms) for terms in ("off", "vectors", "auto")),
            ],
        ),
    ]
    for number, (title, records, rows) in enumerate(tables):
        results = {
            f"{name}, {terms}": translated(
                models[name], corpus, records[: options.sentences], terms, work / f"{number}-{name}-{terms}.jsonl"
            )
            for name, terms in rows
        }
        print_table(title, results, corpus.target)


def main() -> None:
    parts = {
        "masks": lambda options: compare(MULTI30K, PAPERS_ROWS, options),
        "multi30k": lambda options: compare(MULTI30K, ALL_ROWS, options),
        "tatoeba": lambda options: compare(TATOEBA, [PLAIN, SWITCH, BOTH_MASKS], options),
        "t5": tune_t5,
    }
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, help="train only these, beside the plain model")
    parser.add_argument("--minutes", type=float, help="for each base model, and for t5-small")
    parser.add_argument("--base-steps", type=int, help="updates in place of those minutes")
    parser.add_argument("--seed", type=int, default=1, help="of the further updates")
    parser.add_argument("--steps", type=int, help="further updates for each variant")
    parser.add_argument("--sentences", type=int, help="translate only the first so many")
    parser.add_argument("--dev", action="store_true", help="judge on the validation sets, as when tuning")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="for every training run")
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options)


if __name__ == "__main__":
    main()
