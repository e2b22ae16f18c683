"""`termweave translate` for documents and folders."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer import Exit

from termweave import documents
from termweave.cli.progress import progress, say
from termweave.documents import Document, UnsupportedError
from termweave.documents.registry import LARGEST_FILE
from termweave.errors import InputError
from termweave.files import write_atomically
from termweave.glossary.glossary import Glossary
from termweave.languages import codes as languages
from termweave.translation.documents import translate_document
from termweave.translation.results import Translation

if TYPE_CHECKING:
    from termweave.reports.writer import Report
    from termweave.translation.memory import Memory
    from termweave.translation.translator import Translator

_SHOWN_WARNINGS = 10  # of one file; a report holds them all


def translate_files(
    source: Path | None,
    output: Path | None,
    format: str | None,
    translator: "Translator",
    glossary: Glossary | None,
    options: Mapping[str, Any],
    memory: "Memory | None",
    overwrite: bool,
    report: Path | None,
) -> None:
    """Translate a document, standard input (`source` None), or all documents in a folder."""
    if options.get("n_best", 1) > 1:
        raise InputError("--n-best works only for plain text and .jsonl: a document holds one translation")
    job = _Job(translator, glossary, options, memory, overwrite)
    with ExitStack() as stack:
        if report:
            from termweave.reports.writer import open_report

            job.report = stack.enter_context(open_report(report, translator.source, translator.target))
        if not source or not source.is_dir():
            _translate_one(job, source, output, format)
            return
        failures = _translate_folder(job, source, output, format)
    if failures:
        raise Exit(2)


@dataclass
class _Job:
    translator: "Translator"
    glossary: Glossary | None
    options: Mapping[str, Any]
    memory: "Memory | None"
    overwrite: bool
    report: "Report | None" = None

    def load(self, path: Path, format: str | None) -> Document:
        return documents.load(path, format, target=self.translator.target, overwrite=self.overwrite)

    def translate(self, document: Document, output: Path | None, place_prefix: str = "") -> None:
        name = str(document.name)
        declared = languages.recognise(document.source_language or "")
        if declared and languages.base(declared) != languages.base(self.translator.source):
            say(f"{name}: warning: it declares its language as {declared}, but is read as {self.translator.source}")
        # The output is opened first, so that a path that can't be written costs no translation.
        with write_atomically(output) if output else nullcontext(sys.stdout.buffer) as file, progress(name) as show:
            translated = translate_document(document, self.translator, self.glossary, self.memory, show, **self.options)
            file.write(translated.data)
            file.flush()
        warnings = []
        for segment, result in translated.results.items():
            warnings += [
                f"{name}, {segment.place}: warning: {note}" for note in result.warnings if note.kind != "memory"
            ]
            if self.report:
                self.report.add(result, place_prefix + segment.place)
        say(*warnings[:_SHOWN_WARNINGS])
        if len(warnings) > _SHOWN_WARNINGS:
            say(f"{name}: {len(warnings) - _SHOWN_WARNINGS:,} more warnings; --report lists them all")
        say(f"{name}: {_summary(document, translated.results.values())}")


def _translate_one(job: _Job, source: Path | None, output: Path | None, format: str | None) -> None:
    if source:
        document = job.load(source, format)
    else:
        data = sys.stdin.buffer.read(LARGEST_FILE + 1)
        document = documents.read(data, "standard input", format, target=job.translator.target, overwrite=job.overwrite)
    if output and output.is_dir() and source:
        output /= source.name
        if output.resolve() == source.resolve():
            raise InputError("would be replaced; to translate it in place, name the file itself with -o", source)
    if not output and sys.stdout.isatty() and documents.format_of(source, format) == "docx":
        raise InputError("a Word document can't be shown here; give -o")
    job.translate(document, output)


def _translate_folder(job: _Job, folder: Path, output: Path | None, format: str | None) -> int:
    """Files that aren't documents are copied, so that pictures and style sheets stay in place. Gives the failures."""
    if output is None:
        raise InputError("is a folder; name the folder for its translation with -o", folder)
    if output.exists() and not output.is_dir():
        raise InputError("is a file, but a folder translates to a folder", output)
    outcomes: Counter[str] = Counter()

    def fail(error: Exception) -> None:
        outcomes["failed"] += 1
        say(f"termweave: {error}")

    paths = list(_files(folder, output, fail))
    if not any(documents.format_of(path) for path in paths):
        raise InputError(f"holds no documents; the formats are {', '.join(documents.FORMATS)}", folder)
    inputs = {path.resolve() for path in paths} if folder.resolve() != output.resolve() else set()
    for path in paths:
        relative = path.relative_to(folder)
        try:
            if (output / relative).resolve() in inputs:
                raise InputError(f"its translation would replace the input {output / relative}", path)
            outcomes[_translate_member(job, path, output / relative, format, f"{relative}, ")] += 1
        except InputError as error:
            fail(error if error.file else InputError(error.cause, path))
        except OSError as error:
            fail(InputError(error.strerror or str(error), error.filename or path))
    say(f"{folder}: files: {', '.join(f'{outcomes[name]:,} {name}' for name in ('translated', 'copied', 'failed'))}")
    return outcomes["failed"]


def _translate_member(job: _Job, path: Path, output: Path, format: str | None, place_prefix: str) -> str:
    """In a folder, `format` picks the files to translate."""
    try:
        document = (
            job.load(path, None)
            if not format or documents.format_of(path) == documents.format_of(path, format)
            else None
        )
    except UnsupportedError:
        document = None
    output.parent.mkdir(parents=True, exist_ok=True)
    if document:
        job.translate(document, output, place_prefix)
        return "translated"
    if output.resolve() != path.resolve():
        with path.open("rb") as original, write_atomically(output) as copy:
            shutil.copyfileobj(original, copy)
    return "copied"


def _files(folder: Path, output: Path, fail: Callable[[Exception], None]) -> Iterator[Path]:
    """Without hidden files, Word's lock files, and an output folder that lies inside."""
    for parent, folders, names in os.walk(
        folder, onerror=lambda error: fail(InputError(str(error.strerror), error.filename))
    ):
        folders[:] = sorted(
            n for n in folders if not n.startswith(".") and Path(parent, n).resolve() != output.resolve()
        )
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in paths if path.is_file() or not path.exists())


def _summary(document: Document, results: Iterable[Translation]) -> str:
    reused = sum(any(notice.kind == "memory" for notice in result.warnings) for result in results)
    kept = len(document.segments) - len(document.pending)
    counts = [f"segments: {len(document.pending):,} translated"]
    counts += [f"{reused:,} of them with the memory"] * bool(reused)
    counts += [f"{kept:,} kept (--overwrite translates them again)"] * bool(kept)
    return ", ".join(counts)
