"""Reading a glossary file. Its content tells its format, since people rename and re-save files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from termweave.encoding import XML_DECLARATION, assuming, decode
from termweave.errors import InputError, LimitError
from termweave.files import MEBIBYTE, StrPath, read_bytes
from termweave.glossary.entries import Entry, Skip, check_length
from termweave.glossary.readers.delimited import read_rows
from termweave.glossary.readers.tables import Table
from termweave.glossary.readers.tbx import read_tbx
from termweave.glossary.readers.xlsx import read_xlsx
from termweave.languages.codes import normalise

MAX_FILE_SIZE = 256 * MEBIBYTE
MAX_ENTRIES = 2_000_000

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_XML = re.compile(rb"[\x80-\xff]{,3}\s*<(\?xml|!DOCTYPE|!--|martif|tbx|html)", re.IGNORECASE)
_OTHER_FORMATS = frozenset({".json", ".jsonl", ".po", ".pot", ".yaml", ".yml", ".md", ".pdf", ".rtf", ".srt", ".vtt"})
_CUE_TIMES = re.compile(r"^[\d:,.]{9,} --> \d", re.MULTILINE)
_SAMPLE = 20_000  # characters


def read_entries(
    path: StrPath, source: str, target: str, encoding: str | None = None, skip: Skip = None
) -> Iterator[Entry]:
    source, target = normalise(source), normalise(target)
    with assuming(encoding):
        entries, may_be_empty = _read(path, source, target, skip)
    count = 0
    for count, entry in enumerate(entries, 1):
        if count > MAX_ENTRIES:
            raise LimitError(f"has more than the limit of {MAX_ENTRIES:,} entries", path)
        yield check_length(entry, path)
    if not count and not may_be_empty:
        raise InputError(f"has no entries from {source} to {target}; each needs a source term and a target", path)


def _read(path: StrPath, source: str, target: str, skip: Skip) -> tuple[Iterable[Entry], bool]:
    """The entries, and whether the file is known to be a glossary for the pair even if it has none."""
    data, suffix = read_bytes(path, MAX_FILE_SIZE), Path(path).suffix.lower()
    if data.startswith(_OLD_EXCEL):
        raise InputError("is an old or password-protected Office file; save it as XLSX or CSV", path)
    if data.startswith(_ZIP):
        return read_xlsx(data, source, target, path, skip), False
    if suffix == ".tbx" or _XML.match(data[:200].replace(b"\0", b"")):
        return read_tbx(decode(data, path, XML_DECLARATION), source, target, path, skip), True
    text = "" if suffix in _OTHER_FORMATS else decode(data, path)
    if suffix in _OTHER_FORMATS or _CUE_TIMES.search(text, 0, _SAMPLE):
        raise InputError("is not in a glossary format; use CSV, TSV, OmegaT text, XLSX or TBX", path)
    lines = [line for line in text[:_SAMPLE].splitlines() if line.strip() and not line.startswith("#")]
    table = Table(read_rows(text, path), source, target, path)
    if not table.has_header and 2 * sum(map(_is_prose, lines)) > len(lines):
        raise InputError(f"reads as running text; if it is a glossary, give it the header {source},{target}", path)
    return table.entries(skip), table.has_header


def _is_prose(line: str) -> bool:
    """Whether its commas are a sentence's. A table has short cells, or no space after its commas."""
    if "\t" in line or "|" in line or re.search(r'[,;][^\s\d"]|[,;] ?"\w.*"$', line):
        return False
    first, *rest = (cell.strip() for cell in re.split("[,;] ", line))
    lengths = [len(cell.split()) for cell in (first, *rest)]
    if len(rest) > 1 and max(lengths[:2]) <= 2:  # two terms and a note
        return False
    ends_sentence = line.rstrip(" \"”'’").endswith(tuple(".!?")) and not (rest and first.endswith(tuple(".!?")))
    return (ends_sentence and sum(lengths) > 3) or sum(lengths) > 10
