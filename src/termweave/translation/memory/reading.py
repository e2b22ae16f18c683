"""A memory's units, from any bilingual file."""

from collections.abc import Iterator
from pathlib import Path

from termweave.corpora.lines import pairs_in, read_tsv
from termweave.corpora.tmx import read_tmx
from termweave.documents.registry import LARGEST_FILE, format_of
from termweave.documents.units.comparing import variants
from termweave.documents.units.reading import Reader
from termweave.errors import InputError
from termweave.files import StrPath, read_bytes, read_text
from termweave.languages.codes import base
from termweave.text.markup import Marked

Pairs = Iterator[tuple[Marked, Marked]]


def read_units(path: StrPath, source: str, target: str) -> Pairs:
    suffix, format = Path(str(path).lower().removesuffix(".gz")).suffix, format_of(path)
    if suffix in (".tsv", ".tab", ".txt"):
        pairs = read_tsv(path, source, target)
    elif suffix == ".csv":
        from termweave.glossary.readers.delimited import read_rows

        pairs = pairs_in((cells for _, cells in read_rows(read_text(path, LARGEST_FILE), path)), path, source, target)
    elif suffix == ".xlsx":
        from termweave.glossary.readers.xlsx import cell_text, read_sheets

        rows = (
            list(map(cell_text, row))
            for sheet in read_sheets(read_bytes(path, LARGEST_FILE), path)[:1]
            for row in sheet
        )
        pairs = pairs_in(rows, path, source, target)
    elif format and suffix != ".xml":
        return _from_document(path, format, source, target)
    else:
        return read_tmx(path, source, target)
    return (((first,), (second,)) for first, second in pairs)


def _from_document(path: StrPath, format: str, source: str, target: str) -> Pairs:
    """The reviewed translations. The file may run in either direction."""
    language = target if format == "xcstrings" else None  # it holds all languages
    file = Reader(str(path), format).read(read_bytes(path, LARGEST_FILE), language)
    if not file.document.bilingual:
        raise InputError(
            "holds one language, so it is no memory; give a bilingual file, such as TMX, PO or XLIFF", path
        )
    declared = file.document.source_language, file.document.target_language
    for step in (1, -1):
        if all(
            not own or base(own) == base(wanted) for own, wanted in zip(declared, (source, target)[::step], strict=True)
        ):
            break
    else:
        names = [language or "an unnamed language" for language in declared]
        raise InputError(f"translates from {names[0]} into {names[1]}, not between {source} and {target}", path)
    for unit in (unit for unit in file.units if not unit.draft):
        yield from (
            (one.source, one.target) if step == 1 else (one.target, one.source) for one in variants(unit, unit, file)
        )
