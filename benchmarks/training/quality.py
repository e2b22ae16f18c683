"""BLEU and alignment error of models trained from scratch."""

from collections.abc import Iterator
from functools import partial

from bench import Bench, Result, Row
from matplotlib.figure import Figure
from scoring import WORDS, bleu_of, trained, translate, word_translator

from termweave import Translator
from termweave.checkpoints.loading import load_checkpoint
from termweave.evaluation.links import alignment_scores, parse_links

LENGTHS = ((1, 8), (9, 11), (12, 14), (15, 18), (19, 99))  # in source words
AS_IN_THE_PAPER = ("model.reverse_source=true", "model.input_feeding=true", "model.attention=global")
LUONG = {
    "global, dot": ("model.score=dot",),
    "global, general": ("model.score=general",),
    "global, concat": ("model.score=concat",),
    "global, location": ("model.score=location",),
    "local-m, general": ("model.attention=local-m", "model.score=general"),
    "local-p, dot": ("model.attention=local-p", "model.score=dot"),
    "local-p, general": ("model.attention=local-p", "model.score=general"),
    "global, general, no input feeding": ("model.score=general", "model.input_feeding=false"),
    "global, general, no reversal": ("model.score=general", "model.reverse_source=false"),
}
HELD_OUT = 1000  # Europarl pairs that are translated


def presets(bench: Bench) -> Iterator[Row]:
    def measure(preset: str) -> Result:
        job, progress = bench.train(preset, "multi30k", preset, [bench.minutes(30)])
        return trained(progress) | bleu_of(translate(Translator.load(job.folder), bench.pairs("multi30k", "test2016")))

    for preset in ("transformer-tiny", "bahdanau", "luong"):
        yield Row(preset, partial(measure, preset))


def with_and_without_attention(bench: Bench) -> Iterator[Row]:
    """With words and no replacement, as in the paper."""

    def measure() -> Result:
        test, result = bench.pairs("multi30k", "test2016"), {}
        settings = [*WORDS, "vocabulary.size=6000", bench.steps(2000), "validation.patience=0"]
        axes = Figure(figsize=(6, 4), layout="constrained").subplots()
        for preset in ("bahdanau", "rnnencdec"):
            job, progress = bench.train(f"words-{preset}", "multi30k", preset, settings)
            translated = translate(word_translator([job.folder], job.device), test)
            checkpoint = load_checkpoint(str(job.folder))
            vocabularies = checkpoint.source_vocabulary, checkpoint.target_vocabulary
            known = [
                row
                for row in translated
                if not any(
                    side.unknown in side.encode(text).tokens for side, text in zip(vocabularies, row, strict=False)
                )
            ]
            groups = {
                f"{least}-{most}" if most < 99 else f"{least}+": [
                    r for r in translated if least <= len(r[0].split()) <= most
                ]
                for least, most in LENGTHS
            }
            by_length = {name: bleu_of(rows)["bleu"] for name, rows in groups.items() if rows}
            axes.plot(list(by_length), list(by_length.values()), marker="o", label=preset)
            extras = {"without_unknown_words": known and bleu_of(known), "by_length": by_length}
            result[preset] = trained(progress) | bleu_of(translated) | extras
        axes.set(xlabel="source words", ylabel="BLEU", ylim=(0, None))
        axes.legend()
        axes.figure.savefig(bench.results / "bleu-by-length.svg")
        return result

    yield Row("bahdanau against rnnencdec", measure)


def luong_variants(bench: Bench) -> Iterator[Row]:
    def measure(label: str) -> Result:
        settings = [*AS_IN_THE_PAPER, *LUONG[label], "cleaning.max_length=64", bench.steps(900), "validation.times=1"]
        job, progress = bench.train(f"luong {label}", "europarl", "luong", settings)
        translator = Translator.load(job.folder)
        gold = (bench.options.hansards / "test.gold").read_text().splitlines()
        # Lines 1, 4, 7... are kept for tuning.
        judged = [row for n, row in enumerate(zip(bench.pairs("hansards", "test"), gold, strict=False)) if n % 3]
        found = translator.align([pair[0] for pair, _ in judged], [pair[1] for pair, _ in judged])
        aer = alignment_scores([one.links for one in found], [parse_links(links) for _, links in judged]).aer
        test = bench.pairs("europarl", "heldout")[:HELD_OUT]
        return trained(progress) | bleu_of(translate(translator, test), "fr") | {"aer": round(aer.value, 1)}

    for label in LUONG:
        yield Row(label, partial(measure, label))
