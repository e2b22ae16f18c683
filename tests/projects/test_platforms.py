"""Each platform's files, through the life of a project."""

import io
import json
import plistlib
import zipfile
from html import escape

import openpyxl
import pptx
import pytest
import xlsxwriter
from support.projects import Folder

from termweave import documents
from termweave.text.markup import flatten


def lines(template, head="", tail=""):
    return lambda strings: head + "".join(template.format(*pair) for pair in strings.items()) + tail


def xcstrings(strings, old=None):
    """The source changes in the file that holds the translations."""
    entries = json.loads(old)["strings"] if old else {}
    units = {key: {"en": {"stringUnit": {"state": "translated", "value": text}}} for key, text in strings.items()}
    merged = {key: {"localizations": entries.get(key, {}).get("localizations", {}) | units[key]} for key in units}
    return json.dumps({"sourceLanguage": "en", "strings": merged}, indent=2)


def slides(strings):
    deck = pptx.Presentation()
    frame = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame
    frame.text = "\n".join(strings.values())
    deck.save(data := io.BytesIO())
    return data.getvalue()


def workbook(strings):
    """A table, whose header is the first string."""
    header, *rows = strings.values()
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        table = {"columns": [{"header": header}], "data": [[text] for text in rows]}
        book.add_worksheet().add_table(0, 0, len(rows), 0, table)
    return data.getvalue()


QT = '<message id="{}"><source>{}</source><translation type="unfinished"></translation></message>\n'
WRITERS = {
    "strings": lines('/* A note */\n"{}" = "{}";\n\n'),
    "stringsdict": plistlib.dumps,
    "xcstrings": xcstrings,
    "yml": lines("    {}: >-\n      {}\n", "en:\n  group:\n"),
    "properties": lines("{}={}\n"),
    "ftl": lines("{} =\n    {}\n"),
    "resx": lines('  <data name="{}">\n    <value>{}</value>\n  </data>\n', "<root>\n", "</root>\n"),
    "ts": lines(QT, "<TS>\n<context><name>Main</name>\n", "</context>\n</TS>\n"),
    "jsonc": lines('  "{}": "{}", // A note\n', "{\n", "}\n"),
    "pptx": slides,
    "xlsx": workbook,
}
PLACEHOLDERS = {"strings": "%@", "stringsdict": "%@", "xcstrings": "%@", "yml": "%{n}", "properties": "{0}"}
PLACEHOLDERS |= {"ftl": "{ $n }", "resx": "{0}", "ts": "%1", "jsonc": "{{n}}"}


class Pair:
    def __init__(self, root, extension, language="de"):
        self.source, self.language, self.write = f"en.{extension}", language, WRITERS[extension]
        self.target = self.source if extension == "xcstrings" else f"{language}.{extension}"
        pattern = self.source if extension == "xcstrings" else f"{{lang}}.{extension}"
        self.folder = Folder(root).configure(self.source, pattern, [language])

    def set_source(self, **strings):
        has_translations = self.source == self.target and (self.folder.root / self.source).exists()
        self.folder[self.source] = self.write(strings, *[self.folder[self.source]] if has_translations else [])

    def correct(self, old, new):
        data = (self.folder.root / self.target).read_bytes()
        if not zipfile.is_zipfile(io.BytesIO(data)):
            return self.folder.replace(self.target, old, new)
        with zipfile.ZipFile(io.BytesIO(data)) as before, zipfile.ZipFile(self.folder.root / self.target, "w") as after:
            for name in before.namelist():
                after.writestr(name, before.read(name).replace(old.encode(), escape(new).encode()))
        return None

    def translations(self):
        document = documents.load(self.folder.root / self.target, target=self.language)
        return [flatten(one.target or () if document.bilingual else one.text) for one in document.segments]


@pytest.mark.parametrize("extension", WRITERS)
def test_sync_follows_the_source_and_keeps_a_persons_work(tmp_path, extension):
    pair = Pair(tmp_path, extension)
    pair.set_source(a="Open the door", b="Close the window", c="Old words here", d="Print every page")
    assert len(pair.folder.settle()) == 4
    assert pair.folder.faults() == []
    pair.correct("CLOSE THE WINDOW", "Fenster zu")
    pair.correct("PRINT EVERY PAGE", "Alles drucken")
    assert pair.folder.settle() == []

    pair.set_source(a="Open the big door", b="Close the window", d="Print every other page", e="Something new")
    assert sorted(pair.folder.settle()) == ["Open the big door", "Something new"]
    assert pair.translations() == ["OPEN THE BIG DOOR", "Fenster zu", "Alles drucken", "SOMETHING NEW"]
    assert [kind for kind, _ in pair.folder.faults()] == ["stale"]
    assert pair.folder.warnings == []


@pytest.mark.parametrize(("extension", "placeholder"), PLACEHOLDERS.items())
def test_check_misses_a_placeholder(tmp_path, extension, placeholder):
    pair = Pair(tmp_path, extension)
    pair.set_source(a=f"Open {placeholder} now")
    pair.folder.settle()
    pair.correct(f"OPEN {placeholder}", "Öffnen")
    assert [kind for kind, _ in pair.folder.faults()] == ["placeholder"]


FORMS = {"one": "%d file", "other": "%d files"}
RULE = {"NSStringFormatSpecTypeKey": "NSStringPluralRuleType", **FORMS}
VARIED = {"variations": {"plural": {name: {"stringUnit": {"value": text}} for name, text in FORMS.items()}}}
PLURALS = {
    "stringsdict": plistlib.dumps({"a": {"NSStringLocalizedFormatKey": "%#@n@", "n": RULE}}).decode(),
    "xcstrings": json.dumps({"sourceLanguage": "en", "strings": {"a": {"localizations": {"en": VARIED}}}}),
    "yml": "en:\n  a:\n    one: One file\n    other: '%{count} files'\n",
    "ftl": "a = { $n ->\n    [one] One file\n   *[other] { $n } files\n}\n",
    "ts": '<TS><message numerus="yes"><source>%n file(s)</source><translation type="unfinished"/></message></TS>',
}


@pytest.mark.parametrize("extension", PLURALS)
def test_a_plural_gets_its_languages_forms_and_passes_the_check(tmp_path, extension):
    pair = Pair(tmp_path, extension, "pl")
    pair.folder[pair.source] = PLURALS[extension]
    pair.folder.settle()
    assert pair.folder[pair.target].count("FILES") == (2 if extension == "ts" else 3)
    assert pair.folder.faults() == []


def test_a_workbook_that_a_person_has_saved_keeps_each_text_in_its_cell(tmp_path):
    pair = Pair(tmp_path, "xlsx")
    pair.set_source(a="Kind of thing", b="A red house", c="A green tree")
    pair.folder.settle()
    book = openpyxl.load_workbook(tmp_path / pair.target)
    book.active["A3"] = "Ein Baum"
    book.save(tmp_path / pair.target)
    pair.folder.settle()
    pair.set_source(a="Kind of thing", new="Blue water", b="A red house", c="A green tree")
    assert pair.folder.settle() == ["Blue water"]
    sheet = openpyxl.load_workbook(tmp_path / pair.target).active
    assert [cell.value for cell in sheet["A"]] == ["KIND OF THING", "BLUE WATER", "A RED HOUSE", "Ein Baum"]
    assert sheet.tables["Table1"].column_names == ["KIND OF THING"]


def review(run, pair, corrections):
    """Gives the import's output."""
    sheet, project = pair.folder.root / "review.xlsx", ("--project", pair.folder.root / "termweave.toml")
    run("review", "export", sheet, *project)
    book = openpyxl.load_workbook(sheet)
    for cell in (cell for row in book.active for cell in row):
        cell.value = corrections.get(cell.value, cell.value)
    book.save(sheet)
    return run("review", "import", sheet, *project)[1]


def test_a_reviewer_corrects_a_fluent_variant(run, tmp_path):
    pair = Pair(tmp_path, "ftl")
    pair.folder[pair.source] = PLURALS["ftl"]
    pair.folder.settle()
    review(run, pair, {"ONE FILE": "Eine {Datei", "{ $n } FILES": "{ $n } Dateien"})
    expected = PLURALS["ftl"].replace("One file", 'Eine { "{" }Datei').replace("files", "Dateien")
    assert pair.folder[pair.target] == expected


def test_a_correction_that_would_break_a_formula_is_refused(run, tmp_path):
    pair = Pair(tmp_path, "xlsx")
    with xlsxwriter.Workbook(tmp_path / pair.source) as book:
        book.add_worksheet().write_row(0, 0, ["Done", '=A1="Done"'])
    pair.folder.settle()
    assert "refused: a formula, filter or pivot table relies on this text" in review(run, pair, {"Done": "Fertig"})
