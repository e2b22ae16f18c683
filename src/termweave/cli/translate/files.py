"""`termweave translate` for documents and folders."""

import os
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from termweave import documents
from termweave.cli.console import STANDARD_INPUT, progress, say
from termweave.cli.outputs import Guard, open_output, open_translation
from termweave.cli.translate.session import Session
from termweave.documents import Document, UnsupportedError, configuration
from termweave.documents.registry import LARGEST_FILE
from termweave.errors import InputError
from termweave.languages.codes import base, recognise
from termweave.translation.documents import translate_document
from termweave.translation.results import Translation

if TYPE_CHECKING:
    from termweave.translation.memory import Streams

_TEXT_EXTENSIONS = ("", "text", "src", "source")
_OTHER_KIND, _CONFIGURATION = "files of another kind", "a program's settings"
_MOST_NAMED = 5  # files of one extension


def check_kind(path: Path, source: str | None) -> None:
    """A file of no known format is plain text only if its name suggests that, as "README" and "news.en" do."""
    extension = path.suffix[1:].lower()
    is_language = base(extension) == base(recognise(source) or source) if source else recognise(extension)
    if not (documents.format_of(path) or is_language or extension in _TEXT_EXTENSIONS):
        kinds = ", ".join([*documents.FORMATS, "jsonl"])
        raise InputError(f"is of an unknown kind; name one with --format, such as --format text: {kinds}", path)


def translate_file(session: Session, path: Path | None, output: Path | None, format: str | None) -> None:
    """Without a `path`, the document is standard input."""
    if not output and sys.stdout.isatty() and documents.format_of(path, format) in ("docx", "pptx", "xlsx"):
        raise InputError("an Office file can't be shown here; give -o")
    _translate(session, _load(session, path, format), output)


def translate_folder(
    session: Session, folder: Path, output: Path | None, format: str | None, guard: Guard, report: Path | None
) -> int:
    """Files that aren't documents are copied, so that pictures and style sheets stay in place. Gives the failures."""
    if output is None:
        raise InputError("is a folder; name the folder for its translation with -o", folder)
    if output.exists() and not output.is_dir():
        raise InputError("is a file, but a folder translates to a folder", output)
    outcomes: Counter[str] = Counter()
    left: defaultdict[str, list[Path]] = defaultdict(list)  # by the reason

    def fail(error: InputError | OSError) -> None:
        outcomes["failed"] += 1
        say(f"termweave: {error if isinstance(error, InputError) else f'{error.filename}: {error.strerror}'}")

    paths = list(files_in(folder, output, fail))
    if not any(documents.format_of(path) for path in paths):
        raise InputError(f"holds no documents; the formats are {', '.join(documents.FORMATS)}", folder)
    in_place = folder.resolve() == output.resolve()
    Guard(*paths).claim(report)
    guard.protect(*(() if in_place else paths))
    guard.claim(report)
    session.syntax = {**session.syntax, "anchors": documents.linked_anchors(paths)}
    if session.cluster:
        make_folder(output)
        with session.cluster() as cluster:
            for path in paths:
                with suppress(InputError, OSError):  # reported below
                    if document := _choose(session, path, format)[0]:
                        _show(session, cluster, document)
        session = replace(session, cluster=None)
    for path in paths:
        relative = path.relative_to(folder)
        try:
            document, reason = _choose(session, path, format)
            if document or not in_place:
                guard.claim(output / relative)
                (output / relative).parent.mkdir(parents=True, exist_ok=True)
            if document:
                _translate(session, document, output / relative, f"{relative}, ")
            elif not in_place:
                with path.open("rb") as original, open_translation(output / relative) as copy:
                    shutil.copyfileobj(original, copy)
            outcomes["translated" if document else "copied"] += 1
            if reason:
                left[reason].append(relative)
        except InputError as error:
            fail(error if error.file else InputError(error.cause, path))
        except OSError as error:
            fail(error)
    say(f"{folder}: files: {', '.join(f'{outcomes[name]:,} {name}' for name in ('translated', 'copied', 'failed'))}")
    for reason, relatives in left.items():
        say(f"{folder}: left untranslated, as {reason}: {', '.join(_names(relatives))}")
    return outcomes["failed"]


def make_folder(output: Path) -> Path:
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"can't be made a folder: {error.strerror}", output) from error
    return output


def _choose(session: Session, path: Path, format: str | None) -> tuple[Document | None, str]:
    """A folder's file as a document, or why it is left alone. `format` picks the files, and vouches for them."""
    source = session.translator.source
    if documents.format_of(path) != documents.format_of(path, format):
        return None, _OTHER_KIND
    if configuration.is_tool_file(path):
        return None, _CONFIGURATION
    try:
        document = _load(session, path, None)
    except UnsupportedError:
        return None, _OTHER_KIND
    except InputError:
        if format or not configuration.is_likely_configuration(path, source):
            raise
        return None, _CONFIGURATION  # such as a template, which is YAML only once it is filled in
    if not format and configuration.is_configuration(path, document, source):
        return None, _CONFIGURATION
    return document, ""


def _names(paths: Iterable[Path]) -> Iterator[str]:
    by_extension = defaultdict(list)
    for path in paths:
        by_extension[path.suffix.lower()].append(path.as_posix())
    for extension, names in by_extension.items():
        yield from names[:_MOST_NAMED]
        if more := len(names[_MOST_NAMED:]):
            yield f"{more:,} more {extension or 'without an extension'}"


def files_in(folder: Path, output: Path, fail: Callable[[OSError], None]) -> Iterator[Path]:
    """Without hidden files, Word's lock files, and an output folder that lies inside."""
    for parent, folders, names in os.walk(folder, onerror=fail):
        visible = (name for name in sorted(folders) if not name.startswith("."))
        folders[:] = [name for name in visible if Path(parent, name).resolve() != output.resolve()]
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in paths if path.is_file() or not path.exists())


def _load(session: Session, path: Path | None, format: str | None) -> Document:
    translator = session.translator
    options = {
        "source": translator.source,
        "target": translator.target,
        "overwrite": session.overwrite,
        **session.syntax,
    }
    if path:
        return documents.load(path, format, **options)
    data = sys.stdin.buffer.read(LARGEST_FILE + 1)
    return documents.read(data, STANDARD_INPUT, format, **options)


def _show(session: Session, cluster: "Streams", document: Document) -> None:
    unwritten = replace(document, render=lambda context: b"")
    translate_document(unwritten, cluster, session.glossary, session.memory, **session.settings)


def _translate(session: Session, document: Document, output: Path | None, place_prefix: str = "") -> None:
    name, translator = str(document.name), session.translator
    declared = recognise(document.source_language or "")
    if declared and base(declared) != base(translator.source):
        say(f"{name}: warning: it declares its language as {declared}, but is read as {translator.source}")
    keeps_all = document.bilingual and all(segment.target is None for segment in document.pending)
    if output and keeps_all and output.resolve() == Path(name).resolve():
        opened = open_output(output)  # it only gains translations
    else:
        opened = open_translation(output, is_own=len(document.pending) == len(document.segments))
    # The output is opened first, so that a path that can't be written costs no translation.
    with opened as file:
        if session.cluster:
            with session.cluster() as cluster:
                _show(session, cluster, document)
        with progress(name) as show:
            done = translate_document(
                document, session.streams, session.glossary, session.memory, show, **session.settings
            )
        file.write(done.data)
        file.flush()
    with session.reporting(name, place_prefix) as report:
        for segment, result in done.results.items():
            report(result, segment.place)
    say(f"{name}: {_summary(document, done.results.values())}")


def _summary(document: Document, results: Iterable[Translation]) -> str:
    summary = f"segments: {len(document.pending):,} translated"
    if reused := sum(any(notice.kind == "memory" for notice in result.warnings) for result in results):
        summary += f", {reused:,} of them with the memory"
    if kept := len(document.segments) - len(document.pending):
        summary += f", {kept:,} kept (--overwrite translates them again"
        drafts = sum(segment.draft for segment in set(document.segments) - set(document.pending))
        summary += f", and --refresh only the {drafts:,} marked for review)" if drafts else ")"
    return summary
