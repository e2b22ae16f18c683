"""Corpora of one pair a line: two parallel files, or one file with tabs."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest

from termweave.corpora.streams import read_lines
from termweave.corpora.variants import closest
from termweave.errors import InputError
from termweave.files import StrPath
from termweave.languages import codes as languages

_FENCE = re.compile(r"(?:```|~~~)[\w`~]*+\s*")  # around a table that was copied from Markdown
_HEADER_REACH = 10  # rows, so that a title may stand above the header
_SIDES = ({"source", "src", "source text", "original"}, {"target", "tgt", "trg", "target text", "translation"})
_CELL_LINES = 8  # the most that a quoted cell may span
_QUOTED_CELL = re.compile(r'"[^"]*(?:""[^"]*)+"')
_ALL_QUOTED = re.compile(r'(?:"(?:[^"]|"")*+"\t*)++')


def read_parallel(source_path: StrPath, target_path: StrPath) -> Iterator[tuple[str, str]]:
    source_count, target_count, unmatched_text = 0, 0, False
    for source, target in zip_longest(read_lines(source_path), read_lines(target_path)):
        source_count += source is not None
        target_count += target is not None
        if source is not None and target is not None:
            yield source, target
        elif (source or target or "").strip():
            unmatched_text = True
    if unmatched_text:
        cause = f"has {source_count:,} lines but {target_path} has {target_count:,}; parallel files need equal lengths"
        raise InputError(cause, source_path)


def read_tsv(path: StrPath, source: str, target: str) -> Iterator[tuple[str, str]]:
    """The columns that a header names, or else the first two. A row that lacks one gets an empty side."""
    lines = (line for line in read_lines(path) if line.strip() and not _FENCE.fullmatch(line))
    start = list(islice(lines, _HEADER_REACH))
    yield from pairs_in(_rows(chain(start, lines), all(map(_ALL_QUOTED.fullmatch, start[:3]))), path, source, target)


def pairs_in(rows: Iterator[list[str]], path: StrPath, source: str, target: str) -> Iterator[tuple[str, str]]:
    head = list(islice(rows, _HEADER_REACH))
    columns, first_row = _find_columns(head, path, source, target)
    for row in chain(head[first_row:], rows):
        row += [""] * (max(columns) + 1 - len(row))
        yield row[columns[0]], row[columns[1]]


def _rows(lines: Iterator[str], all_quoted: bool) -> Iterator[list[str]]:
    """Spreadsheets quote a cell that holds a quotation mark, a tab or a line break. Corpora quote nothing, and their
    sentences may start with any mark, so a row is read as a spreadsheet's only where it can be nothing else."""
    width, waiting = 0, list(islice(lines, _CELL_LINES))
    while waiting:
        row, used = waiting[0].split("\t"), 1
        is_misshapen = len(row) != width and (width or len(row) == 1) and '"' in waiting[0]
        if all_quoted or is_misshapen or any(map(_QUOTED_CELL.fullmatch, row)):
            reader = csv.reader((f"{line}\n" for line in waiting), delimiter="\t", strict=True)
            with suppress(csv.Error):
                if len(cells := next(reader)) == (width or len(cells)):
                    row, used = cells, reader.line_num
        width = width or len(row) * (len(row) > 1)
        waiting = [*waiting[used:], *islice(lines, used)]
        yield row


def _find_columns(head: Sequence[list[str]], path: StrPath, source: str, target: str) -> tuple[tuple[int, int], int]:
    full = [number for number, row in enumerate(head) if sum(bool(cell.strip()) for cell in row) > 1]
    if not full:
        if head:
            raise InputError("has no tab-separated columns; give a TSV or TMX file, or two line-parallel files", path)
        return (0, 1), 0
    header = [cell.strip().strip('"').casefold() for cell in head[full[0]]]
    codes = [languages.recognise(cell) or "" for cell in header]
    first, second = closest(codes, source, target), closest(codes, target, source)
    if first is None and second is None:
        first, second = (next((at for at, cell in enumerate(header) if cell in names), None) for names in _SIDES)
    if first is not None and second is not None:
        return (first, second), full[0] + 1
    if sum(map(bool, codes)) > 1 and (first, second) != (None, None):
        missing = source if first is None else target
        raise InputError(f"has no column for {missing}; its header names {', '.join(filter(None, codes))}", path)
    if len(header) > 2 and all(re.fullmatch(r"\s*[\d.]*\s*", head[number][0]) for number in full[1:] or full):
        raise InputError(f"its first column holds no text; add a header row that names {source} and {target}", path)
    return (0, 1), 0
