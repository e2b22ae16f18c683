import io

import openpyxl
import pytest
import xlsxwriter
from support.documents import read, reverse, shown, write
from support.office import member, package, workbook

from termweave.errors import InputError


def made(fill, **options):
    with xlsxwriter.Workbook(data := io.BytesIO(), options) as book:
        fill(book, book.add_worksheet("Stock"))
    return data.getvalue()


def opened(data, **options):
    return openpyxl.load_workbook(io.BytesIO(data), **options)["Stock"]


@pytest.mark.parametrize("inline", [False, True])
def test_a_real_workbook(inline):
    def fill(book, sheet):
        sheet.write_row("A1", ["Two\nlines", 3.5, "=B1*2", True])
        sheet.write_rich_string("B2", "Press ", book.add_format({"bold": True}), "Start")
        sheet.write_comment("B2", "A note")
        sheet.insert_textbox("D4", "In a box")

    document = read("a.xlsx", data := made(fill, constant_memory=inline))
    assert shown(document) == ["Two\nlines", "Press <b>Start</b>", "A note", "In a box"]
    assert [segment.place for segment in document.segments[:2]] == ["Stock!A1", "Stock!B2"]
    assert document.write([None] * 4) == data
    sheet = opened(write(document), rich_text=True)
    assert [cell.value for cell in sheet[1]] == ["TWO\nLINES", 3.5, "=B1*2", True]
    assert [(str(piece), hasattr(piece, "font") and piece.font.b) for piece in sheet["B2"].value] == [
        ("PRESS ", False),
        ("START", True),
    ]
    assert sheet["B2"].comment.text == "A NOTE"


def test_texts_that_formulas_rely_on_are_kept_with_a_warning():
    def fill(book, sheet):
        sheet.write_row("A1", ["done", "Late", "Maybe", "Free", '=COUNTIF(A1:B1,"Done")+COUNTIF(A1:B1,"<>Late")'])
        sheet.data_validation("C1", {"validate": "list", "source": ["Yes", "Maybe"]})

    warnings = []
    sheet = opened(write(read("a.xlsx", made(fill)), warnings=warnings))
    assert [cell.value for cell in sheet[1][:4]] == ["done", "Late", "Maybe", "FREE"]
    assert warnings == ["untranslated"] * 3


def test_a_tables_columns_keep_step_with_their_headers():
    def fill(book, sheet):
        columns = [{"header": "Item", "total_string": "Total"}, {"header": "Article"}, {"header": "Thing"}]
        sheet.add_table("B2:E4", {"columns": [*columns, {"header": "Cost", "total_function": "sum"}], "total_row": 1})

    table = {"Item": 'Stück "a"', "Article": 'stück "a"', "Thing": "cost", "Cost": "Preis", "Total": "Summe"}
    sheet = opened(write(read("a.xlsx", made(fill)), table))
    columns = sheet.tables["Table1"].tableColumns
    names = ['Stück "a"', 'stück "a"2', "cost3", "Cost"]  # the last is in a formula
    assert [cell.value for cell in sheet[2][1:]] == [column.name for column in columns] == names
    assert sheet["B4"].value == columns[0].totalsRowLabel == "Summe"


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("<t>a b_x000D_\nc</t>", '<t xml:space="preserve">c_x000D_\nb a</t>'),
        ("<t>a _x005F_x0041_</t>", '<t xml:space="preserve">_x005F_x0041_ a</t>'),
        ('<t>a b</t><rPh sb="0"><t>c</t></rPh><phoneticPr/>', '<t xml:space="preserve">b a</t><phoneticPr/>'),
    ],
)
def test_escapes_and_readings(item, expected):
    assert member(write(read("a.xlsx", workbook(item)), reverse), "1.xml") == f"<sst><si>{expected}</si></sst>"


def test_a_translation_too_long_for_a_cell_is_not_written():
    data, warnings = workbook("<t>a</t>"), []
    assert write(read("a.xlsx", data), {"a": "b" * 32_768}, warnings) == data
    assert warnings == ["untranslated"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\xd0\xcf\x11\xe0", "has a password or is an old .xls"),
        (package({"wordprocessingml.document.main": "<a/>"}), "is not an Excel workbook"),
        (workbook(cells="\n<c>"), "a.xlsx, 2.xml, line 2: is not well-formed"),
    ],
    ids=range(3),
)
def test_malformed(data, message):
    with pytest.raises(InputError, match=message):
        read("a.xlsx", data)
