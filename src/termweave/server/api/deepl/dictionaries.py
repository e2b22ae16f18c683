"""DeepL's dictionaries: the entries of a glossary for one language pair, which clients send and read back as text."""

import csv
import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from termweave.errors import InputError
from termweave.glossary.entries import MAX_TERM_LENGTH
from termweave.languages.codes import base, normalise
from termweave.server.catalogue import Pair
from termweave.server.http import limits
from termweave.server.storage.glossary_edits import CONTROL


@dataclass(frozen=True, slots=True)
class Dictionary:
    pair: Pair
    entries: Mapping[str, str]


def dictionary_pair(source: str, target: str) -> Pair:
    """A dictionary serves every regional variant of its languages."""
    return base(normalise(source)), base(normalise(target))


def parse(text: str, format: str, source: str, target: str) -> Dictionary:
    """Unlike a glossary file, this has no header and no guessed layout: every line is an entry."""
    pair = dictionary_pair(source, target)
    entries: dict[str, str] = {}
    for line, cells in _rows(text.removeprefix("\ufeff"), format):
        cells = [cell.strip() for cell in cells]
        if not any(cells):
            continue
        if format == "csv" and len(cells) == 4:  # the last two name the row's languages
            if tuple(map(base, cells[2:])) != pair:
                continue
            del cells[2:]
        if cause := _fault(cells, format):
            raise InputError(cause, "entries", line)
        if entries.setdefault(cells[0], cells[1]) != cells[1]:
            raise InputError("gives another target for a source term that an earlier line has", "entries", line)
    if not entries:
        raise InputError(f"has no entry from {pair[0]} to {pair[1]}", "entries")
    return Dictionary(pair, entries)


def _rows(text: str, format: str) -> Iterator[tuple[int, list[str]]]:
    if format == "tsv":
        yield from enumerate((line.strip().split("\t") for line in io.StringIO(text, newline=None)), 1)
        return
    reader = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"is not CSV: {error}", "entries", reader.line_num) from error


def _fault(cells: list[str], format: str) -> str | None:
    if len(cells) != 2 or not all(cells):
        return f"must be a source term, one {'tab' if format == 'tsv' else 'comma'} and a target term"
    if any(map(CONTROL.search, cells)):
        return "has a control character in a term"
    if any(len(term) > MAX_TERM_LENGTH or len(term.encode()) > limits.TERM_BYTES for term in cells):
        return f"has a term past the limit of {MAX_TERM_LENGTH:,} characters or {limits.TERM_BYTES:,} bytes"
    return None


def to_tsv(entries: Mapping[str, str]) -> str:
    return "\n".join(map("\t".join, entries.items()))
