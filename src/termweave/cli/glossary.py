"""`termweave glossary`: show a glossary, check a translation against one, or propose one."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Exit, Option, Typer

from termweave import documents
from termweave.cli import options
from termweave.cli.console import progress, say
from termweave.cli.options import Command, load_glossaries
from termweave.cli.outputs import STDOUT, Guard, open_output
from termweave.corpora import read_pairs
from termweave.corpora.records import is_json_lines
from termweave.errors import InputError
from termweave.evaluation.samples import choose_language, read_samples
from termweave.glossary.glossary import Glossary
from termweave.glossary.readers.delimited import format_row
from termweave.glossary.readers.tables import escape_formula
from termweave.glossary.writers import table_rows
from termweave.languages.codes import normalise
from termweave.reports.review_page import describe
from termweave.reports.writer import open_report
from termweave.text.markup import Marked, flatten
from termweave.translation.checking import BREACHES, check
from termweave.translation.results import TermStatus

command = Typer(no_args_is_help=True, help="Show a glossary, check a translation against one, or propose one.")


class _Unit(NamedTuple):
    place: str
    source: str | Marked
    translation: str | Marked
    terms: Glossary | None = None


@command.command(cls=Command)
def show(
    file: Annotated[Path, Argument(metavar="FILE", help="CSV, TSV, OmegaT text, XLSX or TBX.")],
    source: options.Source,
    target: options.Target,
    encoding: options.Encoding = None,
    details: Annotated[bool, Option("--details", help="Add a header, forbidden terms and every other field.")] = False,
) -> None:
    """Print the glossary as termweave reads it: a line with a tab for each source term and accepted target."""
    Guard(file).claim(STDOUT)
    glossary = Glossary.load(file, source=source, target=target)
    if details:
        rows = table_rows(list(glossary), normalise(source), normalise(target))
        sys.stdout.writelines(format_row(row, "\t") for row in rows)
    else:
        pairs = (map(escape_formula, (entry.source, term)) for entry in glossary for term in entry.targets)
        sys.stdout.writelines("\t".join(pair) + "\n" for pair in pairs)


@command.command("check", cls=Command)
def check_file(
    file: Annotated[Path, Argument(metavar="FILE", help="The translation: text, .jsonl or a document.")],
    source_file: Annotated[
        Path | None, Option("--source", metavar="FILE", help="The original, unless FILE holds it too.")
    ] = None,
    glossary: options.Glossaries = None,
    source: options.OptionalSource = None,
    target: options.OptionalTarget = None,
    format_name: Annotated[str | None, Option("--format", metavar="FORMAT", help="If the name doesn't tell.")] = None,
    encoding: options.Encoding = None,
    dialect: options.Dialects = None,
    placeholder: options.Placeholders = None,
    report: Annotated[Path | None, Option(metavar="OUT", help="Also write a .jsonl or .html report.")] = None,
) -> None:
    """Check anyone's finished translation against a glossary. Exits with 1 if a term is missing or forbidden."""
    Guard(file, source_file, *(glossary or ())).claim(STDOUT, report)
    units, declared = _read_units(
        file, source_file, format_name, dialects=dialect or (), placeholders=placeholder or ()
    )
    if not glossary and not any(unit.terms for unit in units):
        raise InputError("there are no terms to check it against; give --glossary", file)
    pair = (
        choose_language(source or declared[0], (_plain(unit.source) for unit in units)),
        choose_language(target or declared[1], (_plain(unit.translation) for unit in units)),
    )
    shared = load_glossaries(glossary, *pair)
    statuses: Counter[TermStatus] = Counter()
    with open_report(report, *pair) if report else nullcontext() as writer:
        for unit in units:
            result = check(unit.source, unit.translation, Glossary.layered(shared, unit.terms), pair)
            statuses.update(term.status for term in result.terms)
            for term in result.terms:
                if term.status is not TermStatus.PLACED:
                    print(f"{file}, {unit.place}: {term.status}: {describe(term)}")
            if writer:
                writer.add(result, unit.place)
    counts = ", ".join(f"{statuses[status]:,} {status}" for status in TermStatus)
    say(f"Segments: {len(units):,}, from {pair[0]} to {pair[1]}. Terms: {counts}.")
    if any(statuses[status] for status in BREACHES):
        raise Exit(1)


def _plain(text: str | Marked) -> str:
    return text if isinstance(text, str) else flatten(text)


def _read_units(
    file: Path, source_file: Path | None, format_name: str | None, **syntax: Sequence[str]
) -> tuple[list[_Unit], Sequence[str | None]]:
    """The translated segments, and the languages that the file declares."""
    kind = None if is_json_lines(file) else documents.format_of(file, format_name)
    if kind in (None, "text"):
        samples = read_samples(file, source_file)
        if any(sample.source is None for sample in samples):
            raise InputError("doesn't hold its source text; give --source", file)
        return [_Unit(f"line {s.line}", s.source or "", s.translation, s.terms) for s in samples], (None, None)
    document = documents.load(file, kind, **syntax)
    if not (source_file or document.bilingual):
        raise InputError("doesn't hold its source text; give --source", file)
    original = source_file and documents.load(source_file, documents.format_of(source_file) or kind, **syntax)
    segments = documents.pair(original, document) if original else document.segments
    units = [_Unit(segment.place, segment.text, segment.target) for segment in segments if segment.target is not None]
    if not units:
        raise InputError("has no translated segment to check", file)
    if skipped := len(segments) - len(units):
        say(f"Segments without a translation, not checked: {skipped:,}.")
    return units, (document.source_language, document.target_language) if document.bilingual else (None, None)


@command.command(cls=Command)
def extract(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="TMX, TSV, PO, XLIFF, or two line-parallel files.")],
    source: options.Source,
    target: options.Target,
    output: Annotated[Path | None, Option("--output", "-o", metavar="OUT", help="A .csv or .tsv file.")] = None,
    model: options.Models = None,
    glossary: Annotated[list[Path] | None, Option(metavar="FILE", help="Leave out the terms that it has.")] = None,
    encoding: options.Encoding = None,
    top: Annotated[int, Option(min=1, help="How many proposals at most.")] = 500,
    min_count: Annotated[int, Option(min=1, help="How often a pair must occur.")] = 2,
    threads: options.Threads = None,
) -> None:
    """Propose a glossary from a translation memory, the likeliest terms first."""
    from termweave.translation.extraction import extract_terms

    source, target = normalise(source), normalise(target)
    if output and output.suffix.lower() in (".xlsx", ".tbx"):
        raise InputError("proposals are written as text; name a .csv or .tsv file", output)
    Guard(*files, *(glossary or ()), models=model).claim(output or STDOUT)
    known = {entry.source.casefold() for entry in load_glossaries(glossary, source, target)}
    pairs = list(dict.fromkeys(pair for pair in read_pairs(files, source, target) if all(pair)))
    if not pairs:
        raise InputError("holds no translated sentence", files[0])
    separator = "," if output and output.suffix.lower() == ".csv" else "\t"
    with open_output(output) as file:
        translator = options.load_translator(model, source, target, threads=threads)
        proposals = extract_terms(translator, _with_progress(pairs), min_count)
        new = (proposal for proposal in proposals if proposal.source.casefold() not in known)
        rows = [(p.source, p.target, str(p.count), f"{p.agreement:.0%}") for p in islice(new, top)]
        text = "".join(format_row(row, separator) for row in [(source, target, "count", "agreement"), *rows])
        file.write(text.encode("utf-8-sig" if output else "utf-8"))  # Excel needs the mark to see UTF-8


def _with_progress(pairs: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    with progress("Aligning") as show_progress:
        for done, pair in enumerate(pairs):
            show_progress(done, len(pairs))
            yield pair
