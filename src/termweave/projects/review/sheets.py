"""A review as an Excel workbook."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from termweave.errors import InputError, LimitError
from termweave.glossary.readers.xlsx import cell_text, read_sheets
from termweave.glossary.writers import write_text
from termweave.projects.review.rows import Answer, Row, RowId

LONGEST_CELL = 32_767  # Excel's

_WIDTHS = {
    "Status": 11,
    "Source": 50,
    "Translation": 50,
    "Approved": 10,
    "Terms": 28,
    "Warnings": 36,
    "Previous source": 30,
    "Close match": 36,
    "File": 24,
    "Key": 24,
    "ID": 12,
}
_EDITED = ("Translation", "Approved")
_YES = (
    "yes",
    "y",
    "x",
    "ok",
    "true",
    "1",
    "✓",
    "✔",
    "☑",
    "approved",
    "ja",
    "j",
    "oui",
    "sí",
    "si",
    "sì",
    "sim",
    "да",
    "wahr",
    "vrai",
)
_NO = ("", "no", "n", "false", "0", "-", "nein", "non", "não", "нет", "falsch", "faux")


def write(rows: Sequence[Row], pair: tuple[str, str]) -> bytes:
    from xlsxwriter import Workbook

    with Workbook(written := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet(" to ".join(pair)[:31])
        # "@" is the format Text, under which even what a reviewer types is never a formula, a number or a date.
        text = {"num_format": "@", "text_wrap": True, "valign": "top"}
        styles = [
            book.add_format(
                text
                | (
                    {"bg_color": "#FFF9E5", "border": 1, "border_color": "#D9D9D9"}
                    if name in _EDITED
                    else {"text_wrap": name != "ID"}
                )
            )
            for name in _WIDTHS
        ]
        heading = book.add_format({"bold": True, "bottom": 1, "num_format": "@"})
        for column, (name, width) in enumerate(_WIDTHS.items()):
            sheet.set_column(column, column, width)
            sheet.write_string(0, column, name, heading)
        for number, row in enumerate(rows, 1):
            if max(len(row.source), len(row.translation)) > LONGEST_CELL:
                raise LimitError(
                    f"{row.key} is longer than a cell's limit of {LONGEST_CELL:,} characters; export XLIFF", row.file
                )
            cells = (
                row.status,
                row.source,
                row.translation,
                "",
                row.terms,
                row.warnings,
                row.previous,
                row.close_match,
            )
            for column, cell in enumerate((*cells, row.file, row.key, str(row.id))):
                write_text(sheet, number, column, cell, styles[column])
        approved = list(_WIDTHS).index("Approved")
        choice = {"validate": "list", "source": ["yes"], "show_error": False}
        sheet.data_validation(1, approved, max(len(rows), 1), approved, choice)
        sheet.autofilter(0, 0, len(rows), len(_WIDTHS) - 1)
        sheet.freeze_panes(1, 0)
    return written.getvalue()


def read(data: bytes, path: Path) -> list[Answer]:
    sheets = [[list(map(cell_text, row)) for row in sheet] for sheet in read_sheets(data, path)]
    return answers_in([list(enumerate(sheet, 1)) for sheet in sheets], path)


def answers_in(sheets: Sequence[Sequence[tuple[int, list[str]]]], path: Path) -> list[Answer]:
    """Columns are known by their headings, so a reviewer may move them, or add others."""
    tables = [(sheet, start) for sheet in sheets if (start := _header(sheet)) is not None]
    if not tables:
        raise InputError("is no review: it lacks the columns ID and Translation", path)
    return [answer for sheet, start in tables for answer in _answers(sheet[start:], path)]


def _header(sheet: Sequence[tuple[int, list[str]]]) -> int | None:
    rows = ({cell.casefold() for cell in cells} for _, cells in sheet)
    return next((number for number, cells in enumerate(rows) if {"id", "translation"} <= cells), None)


def _answers(rows: Sequence[tuple[int, list[str]]], path: Path) -> Iterator[Answer]:
    names = [cell.casefold() for cell in rows[0][1]]
    if twice := next((name for name in ("id", "translation", "approved") if names.count(name) > 1), None):
        raise InputError(f"has two columns named {twice}; rename one", path, rows[0][0])
    for number, cells in rows[1:]:
        row = dict(zip(names, cells, strict=False))
        if not (row.get("id") or row.get("translation")) or cells == rows[0][1]:
            continue
        if (mark := row.get("approved", "").casefold().rstrip("\ufe0f.!")) not in _YES + _NO:
            raise InputError(f'row {number} has {row["approved"][:30]!r} under Approved; write "yes", or nothing', path)
        yield Answer(
            f"row {number}", RowId.parse(row.get("id", ""), str(path)), row.get("translation", ""), mark in _YES
        )
