"""`termweave translate`."""

from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from termweave import documents
from termweave.cli import options
from termweave.cli.outputs import STDIN, STDOUT, Guard
from termweave.cli.translate.files import check_kind, translate_file, translate_folder
from termweave.cli.translate.lines import read_input, translate_lines
from termweave.cli.translate.long_jobs import check_cluster, check_resumable, long_job, state_file, take_up
from termweave.cli.translate.session import Session
from termweave.corpora.records import is_json_lines
from termweave.errors import InputError
from termweave.reports.writer import open_report
from termweave.translation.methods import check_method
from termweave.translation.translator import MAX_BEAM

_METHODS = "auto, off, grid, dynamic, switch, append, termmind or vectors; or two, such as vectors+dynamic."


def command(
    file: Annotated[
        Path | None, Argument(help="Text, JSON Lines, a document or a folder; standard input if left out.")
    ] = None,
    output: options.Output = None,
    source: options.OptionalSource = None,
    target: options.OptionalTarget = None,
    model: options.Models = None,
    via: options.Via = None,
    glossary: options.Glossaries = None,
    terms: Annotated[str, Option(metavar="METHOD", help=_METHODS)] = "auto",
    formality: Annotated[
        Literal["more", "less"] | None, Option(help="Address the reader formally, or informally, throughout.")
    ] = None,
    report: Annotated[Path | None, Option(metavar="OUT", help="Terms and warnings, as .jsonl or .html.")] = None,
    format: Annotated[str | None, Option(metavar="FORMAT", help=f"jsonl, {', '.join(documents.FORMATS)}.")] = None,
    encoding: options.Encoding = None,
    dialect: options.Dialects = None,
    placeholder: options.Placeholders = None,
    memory: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Reuse a bilingual file's matches, as of TMX or PO.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Translate segments that already have a target.")] = False,
    refresh: Annotated[bool, Option("--refresh", help="Translate again only the targets marked for review.")] = False,
    beam: Annotated[int, Option(min=1, max=MAX_BEAM, help="How many hypotheses search keeps.")] = 4,
    n_best: Annotated[int, Option(min=1, max=MAX_BEAM, help="How many translations to give for each line.")] = 1,
    precision: options.Precision = "int8",
    device: options.Device = "cpu",
    threads: options.Threads = None,
    shortcuts: options.Shortcuts = True,
    resume: Annotated[bool, Option("--resume", help="Save progress beside the output, and go on from there.")] = False,
    ray: Annotated[
        str | None, Option(metavar="local|ADDRESS", help="Share the work out on Ray: here, or on a cluster.")
    ] = None,
    endpoint: options.EndpointUrl = None,
    prompt: options.PromptFile = None,
    parallel: options.Parallel = None,
    timeout: options.Timeout = None,
) -> None:
    """Translate text or files, obeying a glossary."""
    file = None if file == Path("-") else file
    check_method(terms)
    documents.check_syntax(dialect or (), placeholder or ())
    server = options.endpoint_of(endpoint, prompt, parallel, timeout)
    references = [*(glossary or ()), *(memory or ()), prompt]
    if missing := next((path for path in (file, *references) if path and not path.exists()), None):
        raise InputError("can't be read: No such file or directory", missing)
    folder = file if file and file.is_dir() else None
    has_records = is_json_lines(file, format)
    if file and not (folder or format or has_records):
        check_kind(file, source)
    by_line = not folder and (has_records or documents.format_of(file, format) in (None, "text"))
    if dialect or placeholder:
        if has_records:
            raise InputError("--dialect and --placeholder work for documents and plain text, not for .jsonl")
        format, by_line = format or ("text" if by_line else None), False
    if n_best > 1 and not by_line:
        raise InputError("--n-best works only for plain text and .jsonl: a document holds one translation")
    if n_best > 1 and server:
        raise InputError("--n-best doesn't work with an endpoint, which gives one translation")
    guard = Guard(*references, models=None if server else model)
    if resume:
        check_resumable(file, output)
    if not folder:
        output = _claim_outputs(guard, file, output, report)
    if ray:
        check_cluster(ray, server is not None, by_line and not (file and file.is_file()))
    lines = read_input(file, has_records) if by_line else None

    loading: dict[str, Any] = {"via": via, "precision": precision, "device": device, "shortcuts": shortcuts}
    own = (loading | {"device": "cpu"}) if ray else loading  # only the workers need a GPU
    translator = options.load_translator(model, source, target, threads=threads, endpoint=server, **own)
    pair = translator.source, translator.target
    settings = {"terms": terms, "beam": beam, "n_best": n_best, "formality": formality}
    session = Session(translator, options.load_glossaries(glossary, *pair), settings, overwrite)
    session.syntax = {"dialects": dialect or (), "placeholders": placeholder or (), "refresh": refresh}
    if memory:
        from termweave.translation.memory import TranslationMemory

        session.memory = TranslationMemory.load(memory, *pair)
    with ExitStack() as job:
        if resume or ray:
            state = state_file(file, output) if resume else None
            job.enter_context(long_job(session, model, loading, state, ray, threads))
        if resume:
            take_up(session, file, memory or (), (format, encoding), output, report)
        failures = 0
        with open_report(report, *pair) if report else nullcontext() as session.report:
            if folder:
                failures = translate_folder(session, folder, output, format, guard, report)
            elif lines:
                translate_lines(session, lines, output)
            else:
                translate_file(session, file, output, format)
        if failures:  # which keeps the job's state, for when the files are mended
            raise Exit(2)


def _claim_outputs(guard: Guard, file: Path | None, output: Path | None, report: Path | None) -> Path | None:
    """Gives the file to write. Only -o with the input's own name translates in place: a link to it may be a slip."""
    in_place = file and output and (file.parent.resolve(), file.name) == (output.parent.resolve(), output.name)
    if file and output and output.is_dir():
        output /= file.name
    guard.protect(None if in_place else file or STDIN)
    guard.claim(output or STDOUT, report)
    return output
