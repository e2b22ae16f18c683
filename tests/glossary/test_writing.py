"""What is written comes back unchanged, and stays text in a spreadsheet."""

import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termweave.errors import InputError
from termweave.glossary.entries import Entry
from termweave.glossary.glossary import Glossary, duplicates, key_of, revised
from termweave.glossary.readers.reading import read_entries
from termweave.glossary.writers import WRITERS, table_rows
from termweave.server.storage.glossary_edits import storable

AWKWARD = [
    Entry("# of pages", ("# Seiten",), note="first line\n\n  second line"),
    Entry("terms", ("AGB; Bedingungen", "a | b")),
    Entry("yes", ("jawohl",), ("ja",)),
    Entry("no", ("nein",), ("nein", "-")),
    Entry("screen (noun)", ("Mappe (f)", "n/a", "do not translate")),
    Entry("a | b", ("x",), exact=True, part_of_speech="noun", gender="neuter"),
    Entry("=1+1", ("+49", "@home"), ("-x",), part_of_speech="=a", note='=HYPERLINK("x")'),
    Entry("'=quoted", ('"=x"', "a;=1+1"), note="a\n=1+1"),
    Entry("C:\\Temp\\", ("007", "1-2", "<r>x</r>", "_x0041_", "a\u00a0:  b")),
    Entry("", (), ("Handy", "# x")),
    Entry("only", (), ("yes",)),
    Entry("en", ("de",)),
]
PIECES = [*"ab |;,\\'\"=+-@#()[]<>&`~\u00a0\n_é語", "yes", "n/a", " (f)", "_x0041_", "TBD", "language", "English", "de"]
texts = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
terms = texts.map(lambda text: text.replace("\n", ""))
lists = st.lists(terms, max_size=2).map(tuple)
entries = st.builds(Entry, terms, lists, lists, st.booleans(), terms, texts, st.sampled_from([None, "feminine"]))


def usable(entries):
    for entry in entries:
        try:
            yield storable(entry)
        except InputError:
            continue


def round_trip(entries, format, folder, pair=("en", "de")):
    (path := folder / f"terms.{format}").write_bytes(WRITERS[format](entries, *pair))
    return list(read_entries(path, *pair))


@pytest.mark.parametrize("format", WRITERS)
@pytest.mark.parametrize("pair", [("en", "de"), ("sl", "pt-BR"), ("id", "zh-Hant")])
def test_awkward_entries_come_back(format, pair, tmp_path):
    assert round_trip(AWKWARD, format, tmp_path, pair) == AWKWARD
    assert round_trip(AWKWARD[9:10], format, tmp_path, pair) == AWKWARD[9:10]


@pytest.mark.parametrize("format", WRITERS)
@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(entries, max_size=8))
def test_any_entries_come_back(tmp_path_factory, format, entries):
    entries = [*usable(entries), Entry("folder", ("Mappe",))]
    assert round_trip(entries, format, tmp_path_factory.mktemp("export")) == entries


def test_a_term_below_the_header_is_no_heading(tmp_path):
    entries = [Entry("language", ("Sprache",)), Entry("German", ("Deutsch",)), Entry("French", ("Französisch",))]
    assert round_trip(entries, "csv", tmp_path) == entries


def test_ordinary_entries_make_an_ordinary_table():
    assert table_rows([Entry("folder", ("Mappe", "Akte"), ("Ordner",), True, "noun", "x", "feminine")], "en", "de") == [
        ["en", "de", "forbidden", "exact", "part of speech", "note", "gender"],
        ["folder", "Mappe | Akte", "Ordner", "yes", "noun", "x", "feminine"],
    ]


@pytest.mark.parametrize("separator", ",;")
def test_no_cell_of_a_csv_is_a_formula_however_it_is_split(separator):
    text = WRITERS["csv"](AWKWARD, "en", "de").decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_every_cell_of_a_workbook_is_text():
    sheet = openpyxl.load_workbook(io.BytesIO(WRITERS["xlsx"](AWKWARD, "en", "de"))).active
    assert {(cell.data_type, cell.number_format) for row in sheet for cell in row if cell.value} == {("s", "@")}
    assert sheet["A8"].value == "=1+1"


def test_a_bar_that_the_translation_lacks_parts_source_terms(tmp_path):
    (path := tmp_path / "a.csv").write_text("en,de\nfolder | directory,Mappe\nA | B,A | B\n||,oder\n")
    assert [entry.source for entry in read_entries(path, "en", "de")] == ["folder", "directory", "A | B", "||"]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (Entry("top-level", ("a",)), Entry("Top Level", ("b",)), True),
        (Entry("book", ("a",), part_of_speech="noun"), Entry("book", ("b",)), True),
        (Entry("book", ("a",), part_of_speech="noun"), Entry("book", ("b",), part_of_speech="verb"), False),
        (Entry("IT", ("a",)), Entry("it", ("b",)), False),
        (Entry("Windows", ("Windows",)), Entry("windows", ("Fenster",)), False),
        (Entry("Windows", ("Windows",)), Entry("Windows", ("Fenster",)), True),
        (Entry("", (), ("a", "b")), Entry("", (), ("b",)), True),
        (Entry("", (), ("a",)), Entry("", (), ("b",)), False),
    ],
)
def test_duplicates(one, other, expected):
    assert key_of(one.source) == key_of(other.source)
    assert duplicates([one, other]) == [expected, expected]


def test_a_revised_glossary_leaves_the_original_as_it_was():
    old = Glossary([("folder", "Ordner"), ("Folder", "Akte"), ("tray", "Fach"), Entry("", (), ("Handy",))])
    new = revised(old, {"folder", "tray", "paper tray"}, [Entry("folder", ("Mappe",)), Entry("paper tray", ("Lade",))])
    assert {match.entry.targets for match in new.match("the folder, tray and paper tray", "en")} == {
        ("Mappe",),
        ("Lade",),
    }
    assert (len(new), len(old), new.banned) == (4, 4, old.banned)
    assert [match.entry.targets for match in old.match("the folder and tray", "en")] == [("Ordner",), ("Fach",)]
