"""`termweave translate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from termweave import documents
from termweave.cli.options import (
    Device,
    Glossaries,
    Models,
    Precision,
    Shortcuts,
    SourceLanguage,
    TargetLanguage,
    Threads,
)
from termweave.cli.translate.lines import read_input, translate_lines
from termweave.errors import InputError
from termweave.glossary.glossary import Glossary
from termweave.translation.methods import check_method
from termweave.translation.translator import MAX_BEAM, Translator

_METHODS = "auto, off, grid, dynamic, switch, append, termmind or vectors; or two, such as vectors+dynamic."


def command(
    file: Annotated[
        Path | None, Argument(help="Text, JSON Lines, a document or a folder; standard input if left out.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="OUT", help="Standard output if left out.")] = None,
    source: SourceLanguage = None,
    target: TargetLanguage = None,
    model: Models = None,
    glossary: Glossaries = None,
    terms: Annotated[str, Option(metavar="METHOD", help=_METHODS)] = "auto",
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Terms and warnings, as .jsonl or as an .html page.")
    ] = None,
    format: Annotated[str | None, Option(metavar="FORMAT", help=f"jsonl, {', '.join(documents.FORMATS)}.")] = None,
    memory: Annotated[list[Path] | None, Option(metavar="FILE.tmx", help="Reuse a memory's exact matches.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Translate segments that already have a target.")] = False,
    beam: Annotated[int, Option(min=1, max=MAX_BEAM, help="How many hypotheses search keeps.")] = 4,
    n_best: Annotated[int, Option(min=1, max=MAX_BEAM, help="How many translations to give for each line.")] = 1,
    precision: Precision = "int8",
    device: Device = "cpu",
    threads: Threads = None,
    shortcuts: Shortcuts = True,
) -> None:
    """Translate text or files, obeying a glossary."""
    file = None if file == Path("-") else file
    check_method(terms)
    if report and report.resolve() in (path.resolve() for path in (file, output) if path):
        raise InputError("is named both as the report and as the input or output", report)
    for path in filter(None, [file, *(glossary or ()), *(memory or ())]):
        if not path.exists():
            raise InputError("can't be read: No such file or directory", path)
    is_json_lines = (format or (file.suffix[1:] if file else "")).lower() in ("jsonl", "ndjson")
    by_line = not (file and file.is_dir()) and (is_json_lines or documents.format_of(file, format) in (None, "text"))
    lines = read_input(file, is_json_lines) if by_line else None

    translator = Translator.load(
        model, source=source, target=target, precision=precision, device=device, threads=threads, shortcuts=shortcuts
    )
    pair = {"source": translator.source, "target": translator.target}
    entries = Glossary.layered(*(Glossary.load(path, **pair) for path in glossary or ()))
    options = {"terms": terms, "beam": beam, "n_best": n_best}
    stored = None
    if memory:
        from termweave.translation.memory import Memory

        stored = Memory.load(memory, translator.source, translator.target)
    if lines:
        translate_lines(lines, output, translator, entries, options, stored, report)
    else:
        from termweave.cli.translate.files import translate_files

        translate_files(file, output, format, translator, entries, options, stored, overwrite, report)
