from pathlib import Path

import openpyxl
import polib
import pytest

from termweave.corpora.tmx import read_tmx
from termweave.text.markup import flatten


def rows(name="r.xlsx"):
    header, *others = openpyxl.load_workbook(name).active.values
    return [dict(zip(header, row, strict=True)) for row in others]


def answer(changes):
    """By key: a translation, or True to approve. Another program saves the sheet, sorted and with a title."""
    table, book = rows(), openpyxl.Workbook()
    for row in table:
        if change := changes.get(row["Key"]):
            row |= {"Approved": "Yes "} if change is True else {"Translation": change}
    for cells in (["Review"], [], list(table[0])[::-1], *(list(row.values())[::-1] for row in reversed(table))):
        book.active.append(cells)
    book.save("r.xlsx")


def test_doubtful_units_come_first_with_what_a_reviewer_needs(app, run):
    app.configure("en.json", "{lang}.json", top='glossary = "terms.csv"')
    app["terms.csv"] = "en,de,forbidden\nfolder,Mappe,Ordner\n"
    app["en.json"] = {
        "sum": "=1+1 now",
        **app.json("en.json"),
        "save": "Save all changes",
        "keep": "Save all my changes",
    }
    app["de.json"] = app.json("de.json") | {"quit": "Beenden", "save": "Alles speichern"}
    app.settle()
    app.replace("en.json", "Quit now", "Quit later")
    assert run("review", "export", "r.xlsx", "--to", "de")[0] == 0
    stale, faulty, formula, _, close = table = rows()
    assert [row["Key"] for row in table] == ["quit", "open", "sum", "greeting", "keep"]
    assert (stale["Status"], stale["Previous source"], stale["Translation"]) == ("stale", "Quit now", "Beenden")
    assert (faulty["Terms"], faulty["Warnings"]) == ("folder → Mappe (never Ordner)", '"folder" should be "Mappe"')
    assert (formula["Source"], "Alles speichern" in close["Close match"]) == ("=1+1 now", True)
    cells = [cell for row in openpyxl.load_workbook("r.xlsx").active for cell in row]
    assert {(cell.data_type, cell.number_format) for cell in cells if cell.value} == {("s", "@")}


def test_corrections_and_confirmations_become_a_persons(app, run):
    run("review", "export", "r.xlsx")
    answer({"open": 'Die "Mappe"\r\nöffnen ', "quit": True})
    assert run("review", "import", "r.xlsx") == (
        0,
        "",
        "Rows: 1 corrected, 1 confirmed, 1 left as they were, 0 refused.\n",
    )
    assert app.json("de.json")["open"] == 'Die "Mappe"\nöffnen'
    assert app.settle(refreshes=True) == ["Hello {name}"]
    before = app.contents()
    assert (run("review", "import", "r.xlsx")[0], app.contents()) == (0, before)


def test_a_row_whose_accents_a_program_has_decomposed_is_not_an_edit(app, run):
    app.replace("en.json", "Quit now", "Café")
    app.settle()
    run("review", "export", "r.xlsx")
    answer({"quit": "CAFE\u0301"})
    assert "0 corrected, 0 confirmed" in run("review", "import", "r.xlsx")[2]


def test_rows_are_refused_one_by_one(app, run):
    app["en.json"] = app.json("en.json") | {"help": "Get help", "save": "Save it"}
    app.settle()
    run("review", "export", "r.xlsx")
    answer({"open": "Öffnen", "greeting": "Hallo {Name}", "quit": "Beenden", "help": "Hilfe", "save": " "})
    app.replace("en.json", "Open the folder", "Close the folder")
    app.replace("de.json", "QUIT NOW", "Schluss")
    code, output, _ = run("review", "import", "r.xlsx")
    assert (code, output.splitlines()) == (
        1,
        [
            "r.xlsx, row 4: refused: its translation is empty",
            "r.xlsx, row 6: refused: a person has since changed its translation",
            "r.xlsx, row 7: refused: has {Name} where the source has {name}",
            "r.xlsx, row 8: refused: its source has since changed",
        ],
    )
    assert list(app.json("de.json").values()) == ["OPEN THE FOLDER", "HELLO {name}", "Schluss", "Hilfe", "SAVE IT"]


def test_xliff_goes_out_and_comes_back(app, run):
    run("review", "export", "r.xlf")
    app.replace("r.xlf", ">OPEN THE FOLDER<", '><mrk mtype="seg" mid="1">Mappe &amp; mehr</mrk><')
    app.replace("r.xlf", '"needs-review-translation">QUIT', '"signed-off">QUIT')
    assert run("review", "import", "r.xlf")[0] == 0
    assert (app.json("de.json")["open"], app.faults(strict=True)) == ("Mappe & mehr", [("unreviewed", "greeting")])
    app.replace("r.xlf", 'id="tw1:', 'id="tw2:')
    assert run("review", "import", "r.xlf")[::2] == (
        2,
        "termweave: r.xlf: has the format version 2, and this termweave reads 1; upgrade it\n",
    )


def test_a_reviewed_plural_in_po_is_no_longer_fuzzy(folder, run):
    folder.configure("app.pot", "{lang}.po")
    folder["app.pot"] = '#, c-format\nmsgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    folder.settle()
    run("review", "export", "r.xlsx")
    answer({"%d file [msgstr[0]]": "Eine Datei", "%d file [msgstr[1]]": "%d Dateien"})
    assert run("review", "import", "r.xlsx")[0] == 0
    [entry] = polib.pofile(folder["de.po"])
    assert (entry.flags, entry.msgstr_plural) == (["c-format"], {0: "Eine Datei", 1: "%d Dateien"})
    assert (folder.settle(refreshes=True), folder.faults(strict=True)) == ([], [])


def test_a_paragraph_keeps_its_markup_and_a_reviewers_text_stays_text(folder, run):
    folder.configure("en.html", "{lang}.html")
    folder["en.html"] = '<p>See <a href="a.html">this</a> now.</p>\n<p>Press <b>OK</b> now.</p>\n'
    folder.settle()
    run("review", "export", "r.xlsx")
    answer({"line 1": 'Siehe <a href="a.html">dies</a> & <script>.', "line 2": "Drücke </b>OK<b>."})
    assert run("review", "import", "r.xlsx")[:2] == (1, "r.xlsx, row 4: refused: its tags don't pair up\n")
    assert folder["de.html"].startswith('<p>Siehe <a href="a.html">dies</a> &amp; &lt;script')
    assert folder.settle(refreshes=True) == ["Press <b>OK</b> now."]


@pytest.mark.parametrize("name", ["quit", "de.json:4", "de.json"])
def test_a_stale_translation_is_confirmed_by_its_key_or_place(app, run, name):
    app.replace("de.json", "QUIT NOW", "Beenden")
    app.replace("en.json", "Quit now", "Quit")
    app.settle()
    assert [run(*command)[0] for command in (["check"], ["review", "confirm", name], ["check"])] == [1, 0, 0]
    assert run("review", "confirm", "quiet")[0] == 2


def test_an_export_never_replaces_a_reviewers_work_or_the_projects_files(app, run):
    run("review", "export", "r.xlsx")
    answer({"quit": "Beenden"})
    assert "r.xlsx.~1~" in run("review", "export", "r.xlsx")[2]
    assert run("review", "import", "r.xlsx.~1~")[0] == 0
    Path("link.xlf").symlink_to("de.json")
    assert (run("review", "export", "link.xlf")[0], app.json("de.json")["quit"]) == (2, "Beenden")


def test_peoples_translations_are_exported_as_tmx(app, run):
    app.replace("de.json", "HELLO {name}", "{name}, <hallo>")
    app.replace("de.json", "QUIT NOW", "Beenden")
    app.replace("en.json", "Quit now", "Quit")
    assert run("memory", "export", "m.tmx")[0] == 0
    assert [tuple(map(flatten, unit)) for unit in read_tmx("m.tmx", "en", "de")] == [
        ("Hello {name}", "{name}, <hallo>")
    ]
