"""`termweave evaluate`: scores for translations or for word links."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from termweave.cli.options import Encoding, Glossaries, OptionalSource, OptionalTarget, load_glossaries
from termweave.cli.outputs import STDOUT, Guard
from termweave.errors import InputError
from termweave.evaluation.links import alignment_scores, parse_links
from termweave.evaluation.quality import bleu, chrf
from termweave.evaluation.samples import Sample, choose_language, read_samples
from termweave.evaluation.scores import Score
from termweave.evaluation.terms import TermAccuracy, listed_outcomes, matched_outcomes, term_accuracy
from termweave.glossary.glossary import Glossary

_TITLES = {"bleu": "BLEU", "chrf": "chrF", "term_accuracy": "Term accuracy", "aer": "AER"}
Scores = tuple[dict[str, Score], dict[str, Any]]  # the main figures, and the details


def command(
    file: Annotated[Path, Argument(metavar="FILE", help="Translations as .jsonl or as text, or word links.")],
    reference: Annotated[Path | None, Option(metavar="FILE", help="A reference for each line.")] = None,
    source_file: Annotated[Path | None, Option("--source", metavar="FILE", help="The source of each line.")] = None,
    glossary: Glossaries = None,
    gold: Annotated[Path | None, Option(metavar="FILE", help="Gold links: 0-1 is sure and 0p1 possible.")] = None,
    source: OptionalSource = None,
    target: OptionalTarget = None,
    encoding: Encoding = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score translations (BLEU, chrF, term accuracy) or word links (AER)."""
    if gold and (reference or source_file or glossary):
        raise InputError("--gold scores word links, and can't be combined with --reference, --source or --glossary")
    Guard(file, reference, source_file, gold, *(glossary or ())).claim(STDOUT)
    samples = read_samples(file, source_file, gold or reference)
    scored = _score_links(file, gold, samples) if gold else _score_texts(file, samples, glossary, source, target)
    print(_as_json(*scored) if as_json else _as_text(*scored))


def _score_links(file: Path, gold: Path, samples: list[Sample]) -> Scores:
    predicted = [parse_links(sample.translation, file, sample.line) for sample in samples]
    expected = [parse_links(sample.reference or "", gold, sample.line) for sample in samples]
    if not any(links.sure for links in expected):
        raise InputError("holds no sure link to score against", gold)
    found = alignment_scores([links.possible for links in predicted], expected)
    details = {"precision": round(found.precision, 2), "recall": round(found.recall, 2), "segments": len(expected)}
    return {"aer": found.aer}, details


def _score_texts(
    file: Path, samples: list[Sample], glossaries: list[Path] | None, source: str | None, target: str | None
) -> Scores:
    references = [sample.reference for sample in samples if sample.reference is not None]
    if references and (gap := next((sample for sample in samples if sample.reference is None), None)):
        raise InputError('has no "reference", though other lines do', file, gap.line)
    if not (references or glossaries or any(sample.terms for sample in samples)):
        raise InputError("has nothing to be scored against; give --reference, --source and --glossary, or --gold", file)
    translations = [sample.translation for sample in samples]
    target = choose_language(target, references or translations)
    scores: dict[str, Score] = {}
    details: dict[str, Any] = {"segments": len(samples), "language": target}
    if references:
        scores |= {"bleu": bleu(translations, references, target), "chrf": chrf(translations, references)}
    if terms := _score_terms(file, samples, glossaries, source, target):
        scores["term_accuracy"] = terms.score
        details["terms"] = sum(count for _, count in terms.by_length.values())
        details["terms_by_length"] = {
            words: {"accuracy": round(100 * found / count, 2), "terms": count}
            for words, (found, count) in terms.by_length.items()
        }
    elif glossaries:
        details["terms"] = 0
    return scores, details


def _score_terms(
    file: Path, samples: list[Sample], glossaries: list[Path] | None, source: str | None, target: str
) -> TermAccuracy | None:
    if not glossaries:
        return term_accuracy([listed_outcomes(item.terms, item.translation, target) for item in samples if item.terms])
    if any(sample.source is None for sample in samples):
        raise InputError("--glossary needs the source of each line; give --source", file)
    pair = choose_language(source, (sample.source or "" for sample in samples)), target
    glossary = load_glossaries(glossaries, *pair)
    lines = ((Glossary.layered(glossary, one.terms), one.source or "", one.translation) for one in samples)
    return term_accuracy([matched_outcomes(*line, pair) for line in lines])


def _as_json(scores: dict[str, Score], details: dict[str, Any]) -> str:
    values = {name: round(score.value, 2) for name, score in scores.items()}
    intervals = {name: [round(end, 2) for end in score.interval] for name, score in scores.items()}
    signatures = {name: score.signature for name, score in scores.items() if score.signature}
    return json.dumps(values | details | {"intervals": intervals, "signatures": signatures})


def _as_text(scores: dict[str, Score], details: dict[str, Any]) -> str:
    row = "{0:<14}{1.value:6.2f}  95%: {1.interval[0]:.2f} to {1.interval[1]:.2f}  {1.signature}"
    lines = [row.format(_TITLES[name], score) for name, score in scores.items()]
    for words, group in details.get("terms_by_length", {}).items():
        lines.append(f"{f'  {words} word' + 's' * (words != '1'):<14}{group['accuracy']:6.2f}  of {group['terms']:,}")
    lines += [f"{name.capitalize():<14}{value:>6}" for name, value in details.items() if name != "terms_by_length"]
    return "\n".join(line.rstrip() for line in lines)
