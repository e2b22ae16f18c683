"""Corpora of one pair a line: two parallel files, or one file with tabs."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from termweave import languages
from termweave.corpora.streams import read_lines
from termweave.corpora.variants import closest
from termweave.errors import InputError
from termweave.files import StrPath

_HEADER_REACH = 10  # rows, so that a title may stand above the header
_SIDES = ({"source", "src", "source text", "original"}, {"target", "tgt", "trg", "target text", "translation"})
# Spreadsheets quote a cell that holds a quotation mark. Any other quotation marks belong to the sentence.
_QUOTED_CELL = re.compile(r'"([^"]*(?:""[^"]*)+)"')


def read_parallel(source_path: StrPath, target_path: StrPath) -> Iterator[tuple[str, str]]:
    source_count = target_count = 0
    unmatched_text = False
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
    rows = ([_unquote(cell) for cell in line.split("\t")] for line in read_lines(path) if line.strip())
    head = list(islice(rows, _HEADER_REACH))
    columns, first_row = _find_columns(head, path, source, target)
    for row in chain(head[first_row:], rows):
        row += [""] * (max(columns) + 1 - len(row))
        yield row[columns[0]], row[columns[1]]


def _unquote(cell: str) -> str:
    quoted = _QUOTED_CELL.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _find_columns(head: Sequence[list[str]], path: StrPath, source: str, target: str) -> tuple[tuple[int, int], int]:
    full = [number for number, row in enumerate(head) if sum(bool(cell.strip()) for cell in row) > 1]
    if not full:
        if head:
            cause = "has no tab-separated columns; give a TSV or TMX file, or two line-parallel files"
            raise InputError(cause, path)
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
