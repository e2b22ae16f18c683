"""`termweave translate` for plain text and JSON Lines: one output line for each input line, as it is ready."""

import codecs
import json
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import count, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termweave.cli.progress import progress, say
from termweave.corpora.streams import LONGEST_LINE, read_lines
from termweave.documents.core.encoding import Encoding
from termweave.errors import InputError, LimitError
from termweave.files import write_atomically
from termweave.glossary.glossary import Glossary
from termweave.translation.prepare.segments import check_text
from termweave.translation.results import Translation
from termweave.translation.translator import Translator

if TYPE_CHECKING:
    from termweave.translation.memory import Memory

_STANDARD_INPUT = "standard input"
_SHOWN_WARNINGS = 10


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    source: str
    record: dict[str, Any] | None = None  # of JSON Lines
    terms: Glossary | None = None


@dataclass(frozen=True, slots=True)
class Input:
    name: str
    bursts: Iterable[Iterable[Line]]  # the answers to one burst are written before the next is awaited
    total: int | None


def read_input(file: Path | None, is_json_lines: bool) -> Input:
    """A file is checked through first, so that a fault near its end costs no translation."""
    name = str(file or _STANDARD_INPUT)

    def parse(texts: Iterable[str], numbers: Iterator[int]) -> Iterator[Line]:
        for text, number in zip(texts, numbers, strict=False):
            if text.strip() or not is_json_lines:
                try:
                    line = _json_line(text, number) if is_json_lines else Line(number, text)
                    check_text(line.source)
                except InputError as error:
                    raise type(error)(error.cause, name, number) from error
                yield line

    if file is None:
        numbers = count(1)
        return Input(name, (list(parse(burst, numbers)) for burst in _standard_input()), None)
    total = sum(1 for _ in parse(read_lines(file), count(1))) if file.is_file() else None
    return Input(name, [parse(read_lines(file), count(1))], total)


def _json_line(text: str, number: int) -> Line:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not valid JSON: {getattr(error, 'msg', error)}") from error
    if not isinstance(record, dict) or not isinstance(record.get("source"), str):
        raise InputError('must be an object whose "source" is a string')
    if not isinstance(terms := record.get("terms"), list | dict | None):
        raise InputError('"terms" must be a list of [source, target] pairs')
    return Line(number, record["source"], record, Glossary(terms) if terms else None)


def _standard_input() -> Iterator[list[str]]:
    """The lines that have arrived so far, again and again: a person or a program may be waiting for each answer."""
    read = partial(sys.stdin.buffer.read1, LONGEST_LINE)  # type: ignore[union-attr]
    data, rest = read(), ""
    codec = Encoding.of(data[: data.rfind(b"\n") + 1] or data, _STANDARD_INPUT).codec
    decoder, first = codecs.getincrementaldecoder(codec)(), True
    line_end = "\r" if b"\r" in data and b"\n" not in data else "\n"
    try:
        while data:
            *lines, rest = (rest + decoder.decode(data).removeprefix("\ufeff" * first)).split(line_end)
            if len(rest) > LONGEST_LINE:
                raise LimitError(f"has a line past the limit of {LONGEST_LINE:,} characters", _STANDARD_INPUT)
            yield [line.rstrip("\r") for line in lines]
            data, first = read(), False
        if rest := rest + decoder.decode(b"", final=True):
            yield [rest]
    except UnicodeDecodeError as error:
        raise InputError("mixes encodings; send it as UTF-8", _STANDARD_INPUT) from error


def translate_lines(
    given: Input,
    output: Path | None,
    translator: Translator,
    glossary: Glossary,
    options: Mapping[str, Any],
    memory: "Memory | None",
    report_path: Path | None,
) -> None:
    stream = partial(memory.stream, translator) if memory else translator.stream
    warnings = 0
    with ExitStack() as stack:
        report = None
        if report_path:
            from termweave.reports.writer import open_report

            report = stack.enter_context(open_report(report_path, translator.source, translator.target))
        file = stack.enter_context(write_atomically(output)) if output else sys.stdout.buffer
        # On a terminal, the translations themselves show the progress.
        show = stack.enter_context(progress(given.name)) if output or not sys.stdout.isatty() else None
        done = count(1)
        for burst in given.bursts:
            lines, for_texts, for_terms = tee(burst, 3)
            glossaries = (Glossary.layered(glossary, line.terms) for line in for_terms)
            results = stream((line.source for line in for_texts), glossaries, **options)
            with closing(results) if isinstance(results, Generator) else nullcontext():
                for result, line in zip(results, lines, strict=True):
                    file.write(_output_line(line, result, options["n_best"]).encode(errors="backslashreplace") + b"\n")
                    file.flush()
                    if report:
                        report.add(result, f"line {line.number}")
                    for notice in result.warnings:
                        if notice.kind != "memory" and (warnings := warnings + 1) <= _SHOWN_WARNINGS:
                            say(f"{given.name}, line {line.number}: warning: {notice}")
                    if show:
                        show(next(done), given.total)
    if warnings > _SHOWN_WARNINGS:
        say(f"{given.name}: {warnings - _SHOWN_WARNINGS:,} more warnings; --report lists them all")


def _output_line(line: Line, result: Translation, n_best: int) -> str:
    ranked = [result, *result.alternatives]
    if line.record is None:
        return "\t".join(one.text for one in ranked)
    listed = (
        {"n_best": [{"translation": one.text, "score": round(one.score, 4)} for one in ranked]} if n_best > 1 else {}
    )
    return json.dumps(line.record | {"translation": result.text} | listed, ensure_ascii=False)
