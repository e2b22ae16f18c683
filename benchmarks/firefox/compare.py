"""Compares termweave with Marian and fxtranslate on a student that Marian trains on Multi30k.

python benchmarks/firefox/compare.py DATA WORK

DATA holds the folders that docs/results/firefox.md lists. A student that is already in WORK/student is used again.
"""

import argparse
import json
import shutil
from collections.abc import Mapping, Sequence
from itertools import compress, repeat
from operator import eq
from pathlib import Path

import numpy as np
import peers
import released
from student import SSRU, Shape, train

from termweave import Entry, Glossary, Translator
from termweave.backends.protocol import Request, ask
from termweave.evaluation.quality import bleu
from termweave.evaluation.terms import listed_outcomes

SHAPE = Shape(128, 256, 2, 2, 3000, options=f"{SSRU} --tied-embeddings-all --exponential-smoothing")
UPDATES = 3000
TERM_SETTINGS = ("off", False), ("auto", False), ("auto", True), ("dynamic", True)  # the method, and `exact`


def drafts(translator: Translator, lines: Sequence[str]) -> list[str]:
    """Greedy search alone, as the peers have no checks and retries."""
    submit = translator._backend.submitter(beam=1)
    return [future.result()[0].text for future in [submit(ask(Request(line))) for line in lines]]


def export(student: Path, work: Path) -> None:
    """As Marian saved it, as Mozilla would release it, and in the int8 type that pymarian reads."""
    (work / "float32").mkdir(exist_ok=True)
    shutil.copy(student / "model.npz", work / "float32")
    shutil.copy(student / "source.spm", work / "float32/vocab.spm")
    weights, peaks = dict(np.load(student / "model.npz")), released.measure_peaks(student)
    shortlist = released.binary_shortlist(released.likeliest(np.load(student / "lexicon.npy")))
    released.export(work / "released", weights, peaks, (student / "source.spm").read_bytes(), shortlist)
    (work / "marian.bin").write_bytes(released.binary_model(weights, released.UPSTREAM))


def compare_output(work: Path, lines: Sequence[str], references: Sequence[str]) -> None:
    vocabularies, shortlist = [work / "float32/vocab.spm"] * 2, next((work / "released").glob("lex.*"))
    exact = Translator.load(work / "float32", source="en", target="de", precision="float32", shortcuts=False)
    quick, unlisted = (Translator.load(work / "released", shortcuts=shortcuts) for shortcuts in (True, False))
    outputs = {
        "Marian, float32": peers.marian(work / "float32/model.npz", vocabularies, lines),
        "termweave, float32": drafts(exact, lines),
        "Marian, int8": peers.marian(work / "marian.bin", vocabularies, lines, f"--shortlist {shortlist}"),
        "fxtranslate, int8": peers.fxtranslate(work / "released", lines),
        "termweave, int8": drafts(quick, lines),
        "termweave, int8, without the shortlist": drafts(unlisted, lines),
        "termweave, int8, with checks and beam 4": [result.text for result in quick.translate(lines)],
    }
    (work / "outputs.json").write_text(json.dumps(outputs, indent=1))
    report(outputs, references)


def compare_shortlists(work: Path, lines: Sequence[str], references: Sequence[str]) -> None:
    """The released weights in float32 arithmetic, where no rounding of activations hides a difference."""
    weights, shortlist = released.rounded(np.load(work / "float32/model.npz")), next((work / "released").glob("lex.*"))
    (work / "rounded.bin").write_bytes(released.binary_model(weights, None))
    theirs = peers.marian(work / "rounded.bin", [work / "float32/vocab.spm"] * 2, lines, f"--shortlist {shortlist}")
    ours = drafts(Translator.load(work / "released", precision="float32"), lines)
    scores = " and ".join(f"{bleu(found, references, 'de').value:.2f}" for found in (theirs, ours))
    print(f"Released weights and shortlist in float32: {sum(map(eq, theirs, ours))} as Marian's, BLEU {scores}")


def report(outputs: Mapping[str, Sequence[str]], references: Sequence[str]) -> None:
    """A line runs on if it has more than twice the words of its reference."""
    runs_on = np.array(
        [
            [len(one.split()) > 2 * len(other.split()) for one, other in zip(found, references, strict=True)]
            for found in outputs.values()
        ]
    )
    sound = ~runs_on.any(axis=0)
    for (name, found), own in zip(outputs.items(), runs_on, strict=True):
        same = sum(map(eq, found, outputs["Marian, float32"]))
        whole, part = (
            bleu(list(compress(found, kept)), list(compress(references, kept)), "de").value
            for kept in (repeat(True), sound)
        )
        print(
            f"{name}: {same} as Marian's, BLEU {whole:.2f}, {own.sum()} run on, {part:.2f} on the {sound.sum()} sound"
        )


def compare_terms(work: Path, rows: Sequence[dict], settings: Sequence[tuple[str, bool]] = TERM_SETTINGS) -> None:
    """The set is German to English, so each row is turned round. Its terms are inflected, as `exact` entries are."""
    translator, sources = Translator.load(work / "released"), [row["reference"] for row in rows]
    for method, exact in settings:
        name = f"{method}{'-exact' * exact}"
        glossaries = [
            Glossary(Entry(english, (german,), exact=exact) for german, english in row["terms"]) for row in rows
        ]
        texts = [result.text for result in translator.translate(sources, glossaries, terms=method)]
        found = [has for pair in zip(glossaries, texts, strict=True) for _, has in listed_outcomes(*pair, "de")]
        score = bleu(texts, [row["source"] for row in rows], "de").value
        print(f"terms {name}: {sum(found)} of {len(found)} terms ({np.mean(found):.1%}), BLEU {score:.2f}")
        with (work / f"terms-{name}.jsonl").open("w") as file:
            for row, text in zip(rows, texts, strict=True):
                terms = [term[::-1] for term in row["terms"]]
                print(json.dumps({"source": row["reference"], "terms": terms, "translation": text}), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--set", default="test2016", choices=["val", "test2016"])
    parser.add_argument("--lines", type=int, help="use only so many lines")
    options = parser.parse_args()
    data, work = options.data, options.work.resolve()

    def sides(name: str) -> list[list[str]]:
        return [(data / f"multi30k/{name}.{side}").read_text("utf-8").splitlines() for side in ("en", "de")]

    if not (work / "student/model.npz").exists():
        train(work / "student", sides("train"), SHAPE, UPDATES)
    export(work / "student", work)
    for compare in (compare_output, compare_shortlists):
        compare(work, *(side[: options.lines] for side in sides(options.set)))
    rows = (data / f"terms-multi30k-de-en/{options.set}.jsonl").read_bytes().splitlines()[: options.lines]
    compare_terms(work, list(map(json.loads, rows)))


if __name__ == "__main__":
    main()
