"""`termweave translate` for plain text and JSON Lines: one output line for each input line, as it is ready."""

import json
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from io import BufferedIOBase
from itertools import count, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, cast

from termweave.backends.protocol import Context
from termweave.cli.console import STANDARD_INPUT, progress
from termweave.cli.outputs import open_translation
from termweave.cli.translate.session import Session
from termweave.corpora.records import located, parse_record
from termweave.corpora.streams import read_lines, split_lines
from termweave.encoding import decode_stream
from termweave.glossary.glossary import Glossary
from termweave.translation.code_changes import code_changes
from termweave.translation.prepare.context import neighbours
from termweave.translation.prepare.segments import check_text
from termweave.translation.results import Translation

if TYPE_CHECKING:
    from termweave.translation.memory import Streams


class Line(NamedTuple):
    number: int
    source: str
    record: dict[str, Any] | None  # of JSON Lines
    terms: Glossary | None


class Input(NamedTuple):
    name: str
    # One batch is answered before the next is read, as its sender may be waiting. A file can be read again.
    batches: Callable[[], Iterable[Iterable[Line]]]
    total: int | None


def read_input(file: Path | None, has_records: bool) -> Input:
    """A file is checked through first, so that a fault near its end costs no translation."""
    name = str(file or STANDARD_INPUT)

    def parse(texts: Iterable[str], numbers: Iterator[int]) -> Iterator[Line]:
        for text, number in zip(texts, numbers, strict=False):
            if text.strip() or not has_records:
                with located(name, number):
                    record, terms = parse_record(text, "source") if has_records else (None, None)
                    check_text(source := record["source"] if record else text)
                yield Line(number, source, record, terms)

    if file is None:
        numbers, pieces = count(1), decode_stream(cast(BufferedIOBase, sys.stdin.buffer), name)
        return Input(name, lambda: (list(parse(texts, numbers)) for texts in split_lines(pieces, name) if texts), None)
    total = sum(1 for _ in parse(read_lines(file), count(1))) if file.is_file() else None
    return Input(name, lambda: [parse(read_lines(file), count(1))], total)


def translate_lines(session: Session, given: Input, output: Path | None) -> None:
    with open_translation(output) as file:
        if session.cluster:
            with session.cluster() as cluster:
                deque(_translations(session, cluster, given), maxlen=0)
        _write(session, given, file)


def _write(session: Session, given: Input, file: BinaryIO) -> None:
    done = count(1)
    with (
        session.reporting(given.name) as report,
        progress(given.name, shown=not file.isatty()) as show,  # on a terminal, the translations show the progress
        closing(_translations(session, session.streams, given)) as translations,
    ):
        for result, line in translations:
            text = _output_line(line, result, session.settings["n_best"])
            file.write(text.encode(errors="backslashreplace") + b"\n")
            file.flush()
            warnings = (*result.warnings, *code_changes(line.source, result))
            report(replace(result, warnings=warnings), f"line {line.number}")
            show(next(done), given.total)


def _translations(
    session: Session, streams: "Streams", given: Input
) -> Generator[tuple[Translation, Line], None, None]:
    stream = partial(session.memory.stream, streams) if session.memory else streams.stream
    for batch in given.batches():
        lines, for_texts, for_terms, for_contexts = tee(batch, 4)
        glossaries = (Glossary.layered(session.glossary, line.terms) for line in for_terms)
        texts, contexts = (line.source for line in for_texts), _contexts(for_contexts)
        results = stream(texts, glossaries, contexts=contexts, **session.settings)
        with closing(results) if isinstance(results, Generator) else nullcontext():
            yield from zip(results, lines, strict=True)


def _contexts(lines: Iterable[Line]) -> Iterator[Context]:
    lines, beside = tee(lines)
    for line, context in zip(lines, neighbours(line.source for line in beside), strict=True):
        comment = line.record and line.record.get("comment")
        yield replace(context, comment=comment) if isinstance(comment, str) else context


def _output_line(line: Line, result: Translation, n_best: int) -> str:
    ranked = [result, *result.alternatives]
    if line.record is None:
        return "\t".join(one.text for one in ranked)
    record = line.record | {"translation": result.text}
    if n_best > 1:
        record["n_best"] = [{"translation": one.text, "score": round(one.score, 4)} for one in ranked]
    return json.dumps(record, ensure_ascii=False)
