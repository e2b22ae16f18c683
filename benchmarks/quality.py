"""Terms, placeholders and word links on public test sets. docs/results/quality.md says what DATA holds.

python benchmarks/quality.py DATA OUT [--only terms placeholders formality links] [--dev]

OUT gets every translation, as JSON Lines, to be read or judged by another program.
"""

import json
import re
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from termweave import Glossary, Translation, Translator
from termweave.backends.protocol import Request, ask
from termweave.evaluation.links import alignment_scores, parse_links
from termweave.evaluation.quality import bleu, chrf
from termweave.evaluation.terms import listed_outcomes, term_accuracy

# Written apart from the product's own patterns, so that a placeholder which they overlook counts as lost.
PLACEHOLDER = re.compile(
    r"\{[^{}]*\}|%(?:\d+\$)?[-#0-9.]*l*[sSdDuifgx@]|</?[a-zA-Z][^<>\s]*(?:\s[^<>]*[=/][^<>]*)?>|\$\{?[A-Za-z]\w*\}?|~[as]\b"
)
INFORMAL = re.compile(r"(?i)\b(du|dich|dir|dein(e[mnrs]?)?|euch|eu(er|re[mnrs]?))\b")
FORMAL = re.compile(r"[\w,] (Sie|Ihnen|Ihr(e[mnrs]?)?)\b")  # at a sentence's start, they may mean "they"


def read_lines(path: Path) -> list[str]:
    return path.read_text("utf-8").removesuffix("\n").split("\n")


def save(path: Path, records: list[dict], results: list[Translation]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for record, result in zip(records, results, strict=True):
            added = {"translation": result.text, "warnings": [notice.kind for notice in result.warnings]}
            print(json.dumps(record | added, ensure_ascii=False), file=file)


def terms(translator: Translator, options: Namespace) -> None:
    sets = {"iate": "terms-dinu2019-en-de/iate.414.jsonl", "wmt25": "terms-wmt25-en-de/test.jsonl"}
    for name in ["wmt25"] if options.dev else sets:
        records = [json.loads(line) for line in read_lines(options.data / sets[name])][: 200 if options.dev else None]
        glossaries, references = [Glossary(one["terms"]) for one in records], [one["reference"] for one in records]
        for method in options.methods:
            results = translator.translate([one["source"] for one in records], glossaries, terms=method)
            save(options.out / f"{name}-{method}.jsonl", records, results)
            texts = [result.text for result in results]
            accuracy = term_accuracy([listed_outcomes(*pair, "de") for pair in zip(glossaries, texts, strict=True)])
            astray, placed = terms_astray(translator, results)
            print(
                f"{name}, --terms {method}: terms {accuracy.score.value:.1f}%, "
                f"BLEU {bleu(texts, references, 'de').value:.2f}, chrF {chrf(texts, references).value:.2f}, "
                f"{astray} of {placed} placed terms astray"
            )


def terms_astray(translator: Translator, results: list[Translation]) -> tuple[int, int]:
    """Each finished translation is aligned afresh with its source, by a pass that knows nothing of the glossary.

    A term is astray if each of its words looks mainly at a word more than two away from its source term.
    """
    aligned = translator.align([result.source for result in results], [result.text for result in results])
    distances = []
    for result, found in zip(results, aligned, strict=True):
        for term in (term for term in result.terms if term.target_span):
            source, target = word_range(result.source, term.source_span), word_range(result.text, term.target_span)
            looked_at = found.attention[target.start : target.stop].argmax(axis=1)
            distances.append(min(abs(int(word) - own) for word in looked_at for own in source))
    return sum(distance > 2 for distance in distances), len(distances)


def word_range(text: str, span: tuple[int, int]) -> range:
    return range(len(text[: span[0] + 1].split()) - 1, len(text[: span[1]].split()))


def placeholders(translator: Translator, options: Namespace) -> None:
    for name in ("ui-mozilla-en-de", "ui-gnucash-en-de"):
        split = "dev" if options.dev else "test"
        sources, references = (read_lines(options.data / name / f"{split}.{side}") for side in ("en", "de"))
        results, bare = translator.translate(sources), unprotected(translator, sources)
        records = [{"source": a, "reference": b, "bare": c} for a, b, c in zip(sources, references, bare, strict=True)]
        save(options.out / f"{name}.jsonl", records, results)
        holding = [index for index, source in enumerate(sources) if PLACEHOLDER.search(source)]
        for label, texts in (("protected", [result.text for result in results]), ("unprotected", bare)):
            kept = sum(placeholders_in(texts[index]) == placeholders_in(sources[index]) for index in holding)
            theirs = chrf([texts[index] for index in holding], [references[index] for index in holding])
            print(
                f"{name}, {label}: all placeholders kept in {kept} of {len(holding)} lines, "
                f"chrF {theirs.value:.1f} on those and {chrf(texts, references).value:.1f} on all {len(texts)}"
            )
        repaired = sum(is_repaired(results[index]) for index in holding)
        print(f"{name}: {repaired} of those lines ({repaired / len(holding):.1%}) repaired or left untranslated")


def placeholders_in(text: str) -> Counter[str]:
    return Counter(PLACEHOLDER.findall(text))


def is_repaired(result: Translation) -> bool:
    """A placeholder was put in by rule, or the line has two words or more and came back as it was."""
    words = re.findall(r"[A-Za-z]{2,}", PLACEHOLDER.sub("", result.source))
    return any(notice.kind == "placeholder" for notice in result.warnings) or (
        result.text == result.source and len(words) > 1
    )


def unprotected(translator: Translator, sources: list[str]) -> list[str]:
    """The same model and search on the lines as they are."""
    submit = translator._backend.submitter(beam=4)
    return [future.result()[0].text for future in [submit(ask(Request(source))) for source in sources]]


def formality(translator: Translator, options: Namespace) -> None:
    """Pronouns are counted by a pattern. Informal commands are left to whoever reads the saved translations."""
    sources = read_lines(options.data / "ui-mozilla-en-de" / f"{'dev' if options.dev else 'test'}.en")
    for asked in (None, "more", "less"):
        results = translator.translate(sources, formality=asked)
        save(options.out / f"formality-{asked or 'none'}.jsonl", [{"source": one} for one in sources], results)
        informal, formal = (sum(bool(one.search(result.text)) for result in results) for one in (INFORMAL, FORMAL))
        warned = sum(any(notice.kind == "formality" for notice in result.warnings) for result in results)
        print(
            f"formality {asked}: of {len(sources)} lines, {informal} say du, {formal} say Sie, {warned} are warned of"
        )


def links(translator: Translator, options: Namespace) -> None:
    sides = (read_lines(options.data / "align-en-fr" / f"test.{suffix}") for suffix in ("en", "fr", "gold"))
    rows = [row for number, row in enumerate(zip(*sides, strict=True)) if (number % 3 == 0) == options.dev]
    english, french, gold = zip(*rows, strict=True)
    found = translator.with_pair("en", "fr").align(english, french)
    scores = alignment_scores([one.links for one in found], [parse_links(line) for line in gold])
    print(f"align-en-fr, {len(rows)} pairs: AER {scores.aer.value:.1f}")


def main() -> None:
    figures = {figure.__name__: figure for figure in (terms, placeholders, formality, links)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--only", nargs="+", choices=figures, default=list(figures))
    parser.add_argument("--methods", nargs="+", default=["off", "auto"], help="values of --terms")
    parser.add_argument("--dev", action="store_true", help="use only the parts that are meant for tuning")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    translator = Translator.load(options.model, source="en", target="de")
    for name in options.only:
        figures[name](translator, options)


if __name__ == "__main__":
    main()
