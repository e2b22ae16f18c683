"""CSV, TSV and OmegaT text: reading rows, and writing them so that a spreadsheet keeps them as text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.glossary.readers.columns import Row
from termweave.glossary.readers.tables import escape_formula

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = "\t;,|"  # a tie goes to the one that is rarer in terms
_SAMPLE_ROWS = 200
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\t;, ]*(?=[\r\n])', re.IGNORECASE)


def read_rows(text: str, path: StrPath) -> Iterator[Row]:
    text = text.rstrip("\x1a")  # the end-of-file mark of DOS
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        sample = text.lstrip()[:100_000]
        separator = max(_SEPARATORS, key=lambda separator: _fitness(sample, separator))
    quoted = separator != "\t" or _is_quoted(text)
    text = re.sub(rf'" +(?=[{re.escape(separator)}\r\n]|$)', '"', text) if _is_padded(text, separator) else text
    reader = _reader(text, separator, quoted)
    line = 1
    try:
        for cells in reader:
            yield line, list(map(str.strip, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"has a cell whose quotation marks don't pair up, or is too long ({error})"
        raise InputError(cause, path, line) from error


def format_row(cells: Iterable[str], separator: str) -> str:
    """One line, in which no cell is a formula."""
    line = io.StringIO()
    safe = (escape_formula(" ".join(cell.split())) for cell in cells)
    csv.writer(line, delimiter=separator, lineterminator="\n").writerow(safe)
    return line.getvalue()


def _reader(text: str, separator: str, quoted: bool = True, strict: bool = True) -> "Reader":
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict)  # type: ignore[arg-type]


def _fitness(sample: str, separator: str) -> float:
    """The share of rows that the separator splits. A tab is never part of a term, so it counts for more."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += islice(filter(None, _reader(sample, separator, strict=False)), _SAMPLE_ROWS)
    return sum(len(cells) > 1 for cells in rows) / (len(rows) or 1) * (2 if separator == "\t" else 1)


def _is_quoted(text: str) -> bool:
    """A spreadsheet quotes cells of a TSV as CSV does, but OmegaT takes quotation marks as they stand."""
    try:
        return '"' in text and not any("\t" in cell and "\n" in cell for cells in _reader(text, "\t") for cell in cells)
    except csv.Error:
        return False


def _is_padded(text: str, separator: str) -> bool:
    """Whether spaces follow closing quotation marks, as in `"folder" , "Ordner"`."""
    mark = re.escape(separator)
    return '" ' in text and bool(re.search(rf'(^|{mark}) *"[^"\r\n]+" +({mark}|\r?$)', text, re.MULTILINE))
