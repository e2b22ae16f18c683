"""Writing entries as CSV, XLSX or TBX, so that the readers give the same ones back."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import Any

from termweave.errors import InputError
from termweave.glossary.entries import Entry
from termweave.glossary.readers.tables import Table, escape_formula
from termweave.glossary.readers.tbx import EXACT
from termweave.xml import printable

_HEADINGS = ("forbidden", "exact", "part of speech", "note", "gender")
_WIDTHS = (30, 34, 26, 8, 16, 44, 12, 12)
# Where CSV is split at semicolons, as in much of Europe, a cell would start there.
_INNER_FORMULA = re.compile(r'(?<=[;\n])(?=[ "]*+[=+@-])')
_NEEDS_BACKSLASH = re.compile(rf"(?=[\\|])|\A(?=['#`~])|{_INNER_FORMULA.pattern}")


def table_rows(entries: Sequence[Entry], source: str, target: str) -> list[list[str]]:
    """A header and a row for each entry.

    The reader takes "Mappe (f)" for a term with a remark, and "a; b" for two. A row that it would change in any such
    way is marked in a further column, "as written".
    """
    header = [*((source, target) if source != target else ("source", "target")), *_HEADINGS]
    rows = [_cells(entry, str) for entry in entries]
    read: defaultdict[int, list[Entry]] = defaultdict(list)
    for number, entry in Table(enumerate([header, *rows], -1), source, target, "").numbered_entries():
        read[number].append(entry)
    for number, entry in enumerate(entries):
        if read[number] != [entry] or _INNER_FORMULA.search("\t".join(rows[number])):
            rows[number] = [*_cells(entry, lambda text: _NEEDS_BACKSLASH.sub(r"\\", text)), "yes"]
    if all(len(row) == len(header) for row in rows):
        return [header, *rows]
    return [[*header, "as written"], *(row + [""] * (len(row) == len(header)) for row in rows)]


def _cells(entry: Entry, spell: Callable[[str], str]) -> list[str]:
    targets, forbidden = (" | ".join(map(spell, terms)) for terms in (entry.targets, entry.forbidden))
    details = "yes" * entry.exact, spell(entry.part_of_speech or ""), spell(entry.note), entry.gender or ""
    return [spell(entry.source), targets, forbidden, *details]


def write_csv(entries: Sequence[Entry], source: str, target: str) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(escape_formula, row) for row in table_rows(entries, source, target))
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to see UTF-8


def write_xlsx(entries: Sequence[Entry], source: str, target: str) -> bytes:
    from xlsxwriter import Workbook

    rows = table_rows(entries, source, target)
    with Workbook(written := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Glossary")
        # "@" is the format Text, under which even what is typed later is never a formula, a number or a date.
        text, heading = book.add_format({"num_format": "@"}), book.add_format({"num_format": "@", "bold": True})
        for column, width in enumerate(_WIDTHS):
            sheet.set_column(column, column, width, text)
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if cell:
                    write_text(sheet, number, column, cell, text if number else heading)
        sheet.autofilter(0, 0, len(entries), len(rows[0]) - 1)
        sheet.freeze_panes(1, 0)
    return written.getvalue()


def write_text(sheet: Any, row: int, column: int, text: str, style: object) -> None:
    """Into a sheet of XlsxWriter's."""
    if text.startswith("<r>") and text.endswith("</r>"):  # the library would take it for its own markup
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


def write_tbx(entries: Sequence[Entry], source: str, target: str) -> bytes:
    """Version 2, which more tools read than version 3."""
    if source == target:
        raise InputError("TBX can't tell source terms from targets of the same language; use CSV or XLSX")
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<martif type="TBX" xml:lang="{source}">',
        "<martifHeader><fileDesc><sourceDesc><p>termweave</p></sourceDesc></fileDesc></martifHeader>",
        "<text><body>",
        *("".join(_concept(entry, source, target)) for entry in entries),
        "</body></text></martif>\n",
    ]
    return "\n".join(lines).encode()


def _concept(entry: Entry, source: str, target: str) -> Iterator[str]:
    yield "<termEntry>" + _element("descrip", "yes" * entry.exact, EXACT) + _element("note", entry.note)
    yield f'<langSet xml:lang="{source}">{_term(entry.source, partOfSpeech=entry.part_of_speech)}</langSet>'
    yield f'<langSet xml:lang="{target}">'
    for term in entry.targets[:1]:
        yield _term(term, grammaticalGender=entry.gender, administrativeStatus="preferredTerm-admn-sts")
    yield from (_term(term, administrativeStatus="admittedTerm-admn-sts") for term in entry.targets[1:])
    yield from (_term(term, administrativeStatus="deprecatedTerm-admn-sts") for term in entry.forbidden)
    yield "</langSet></termEntry>"


def _term(text: str, **facts: str | None) -> str:
    notes = "".join(_element("termNote", value, category) for category, value in facts.items())
    return f"<tig>{_element('term', text) or '<term/>'}{notes}</tig>"


def _element(tag: str, text: str | None, category: str = "") -> str:
    if not text:
        return ""
    attributes = f' type="{category}"' * bool(category) + ' xml:space="preserve"' * (text != " ".join(text.split()))
    return f"<{tag}{attributes}>{escape(printable(text), quote=False)}</{tag}>"


WRITERS = {"csv": write_csv, "xlsx": write_xlsx, "tbx": write_tbx}
