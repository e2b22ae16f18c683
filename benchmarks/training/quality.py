"""BLEU and alignment error of models trained from scratch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bench import Bench, Result, Row
from matplotlib.figure import Figure

from termweave import Translator
from termweave.checkpoints.lexicon import Lexicon
from termweave.checkpoints.loading import load_checkpoint
from termweave.corpora import Pair
from termweave.evaluation.links import alignment_scores, parse_links
from termweave.evaluation.quality import bleu
from termweave.models.loading import load_model
from termweave.training.loop.state import Progress
from termweave.training.workspace import TrainingJob

WORDS = ("vocabulary.kind=words", "model.tied=none", "cleaning.max_length=50")
LENGTHS = ((1, 8), (9, 11), (12, 14), (15, 18), (19, 99))  # in source words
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
SHORT_LIST = 6000  # also tau and K, so that a step costs the same with either softmax


class NoReplacement(Lexicon):
    def replace(self, word: str) -> str:
        return "UNK"


def presets(bench: Bench) -> Iterator[Row]:
    def measure(preset: str) -> Result:
        job, progress = bench.train(preset, "multi30k", preset, [bench.minutes(30)])
        return _trained(progress) | _bleu(_translate(Translator.load(job.folder), bench.pairs("multi30k", "test2016")))

    for preset in ("transformer-tiny", "bahdanau", "luong"):
        yield preset, partial(measure, preset)


def with_and_without_attention(bench: Bench) -> Iterator[Row]:
    """With words and no replacement, as in the paper."""

    def measure() -> Result:
        test, result = bench.pairs("multi30k", "test2016"), {}
        settings = [*WORDS, f"vocabulary.size={SHORT_LIST}", bench.steps(2000), "validation.patience=0"]
        axes = Figure(figsize=(6, 4), layout="constrained").subplots()
        for preset in ("bahdanau", "rnnencdec"):
            job, progress = bench.train(f"words-{preset}", "multi30k", preset, settings)
            translated = _translate(_word_translator(job, candidates=False, replacing=False), test)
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
            by_length = {name: _bleu(rows)["bleu"] for name, rows in groups.items() if rows}
            axes.plot(list(by_length), list(by_length.values()), marker="o", label=preset)
            extras = {"without_unknown_words": known and _bleu(known), "by_length": by_length}
            result[preset] = _trained(progress) | _bleu(translated) | extras
        axes.set(xlabel="source words", ylabel="BLEU", ylim=(0, None))
        axes.legend()
        axes.figure.savefig(bench.results / "bleu-by-length.svg")
        return result

    yield "bahdanau against rnnencdec", measure


def luong_variants(bench: Bench) -> Iterator[Row]:
    def measure(label: str) -> Result:
        settings = [*LUONG[label], "cleaning.max_length=64", bench.steps(900), "validation.times=1"]
        job, progress = bench.train(f"luong-{label.replace(',', '').replace(' ', '-')}", "europarl", "luong", settings)
        translator = Translator.load(job.folder)
        gold = (bench.options.hansards / "test.gold").read_text().splitlines()
        # Lines 1, 4, 7... are kept for tuning.
        judged = [row for n, row in enumerate(zip(bench.pairs("hansards", "test"), gold, strict=False)) if n % 3]
        found = translator.align([pair[0] for pair, _ in judged], [pair[1] for pair, _ in judged])
        aer = alignment_scores([one.links for one in found], [parse_links(links) for _, links in judged]).aer
        test = bench.pairs("europarl", "heldout")[:HELD_OUT]
        return _trained(progress) | _bleu(_translate(translator, test), "fr") | {"aer": round(aer.value, 1)}

    for label in LUONG:
        yield label, partial(measure, label)


def large_vocabulary(bench: Bench) -> Iterator[Row]:
    runs = {
        "short-list": [f"vocabulary.size={SHORT_LIST}"],
        "sampled": ["vocabulary.size=500000", f"sampling.tau={SHORT_LIST}", f"vocabulary.candidates={SHORT_LIST}"],
    }

    def measure(run: str, candidates: bool, replacing: bool) -> Result:
        settings = [*WORDS, *runs[run], bench.minutes(30), "validation.times=4", "validation.sentences=300"]
        job, progress = bench.train(run, "europarl", "bahdanau", settings)
        translator = _word_translator(job, candidates, replacing)
        test = bench.pairs("europarl", "heldout")[:HELD_OUT]
        return _trained(progress) | _bleu(_translate(translator, test), "fr")

    yield "short list", partial(measure, "short-list", False, False)
    yield "short list, unknown words replaced", partial(measure, "short-list", False, True)
    yield "whole vocabulary, sampled", partial(measure, "sampled", False, False)
    yield "with candidate lists", partial(measure, "sampled", True, False)
    yield "with candidate lists, unknown words replaced", partial(measure, "sampled", True, True)


def _word_translator(job: TrainingJob, candidates: bool, replacing: bool) -> Translator:
    checkpoint = load_checkpoint(str(job.folder))
    lexicon = checkpoint.lexicon
    assert lexicon
    kind = Lexicon if replacing else NoReplacement
    checkpoint = replace(
        checkpoint, lexicon=kind(lexicon.common * candidates, lexicon.translations, lexicon.dictionary)
    )
    return Translator._from_memory(checkpoint, load_model(checkpoint), job.source, job.target)


def _translate(translator: Translator, pairs: Sequence[Pair]) -> list[tuple[str, str, str]]:
    """Each source, its reference and its translation."""
    results = translator.translate([source for source, _ in pairs])
    return [(*pair, result.text) for pair, result in zip(pairs, results, strict=True)]


def _bleu(rows: Sequence[tuple[str, str, str]], language: str = "de") -> Result:
    score = bleu([row[2] for row in rows], [row[1] for row in rows], language)
    return {
        "bleu": round(score.value, 1),
        "interval": [round(end, 1) for end in score.interval],
        "sentences": len(rows),
    }


def _trained(progress: Progress) -> Result:
    spent = {"steps": progress.step, "target_tokens": progress.tokens, "minutes": round(progress.seconds / 60, 1)}
    return spent | {"validation_bleu": round(progress.best.score, 1)}
