"""Sync for files that hold their source: PO and XLIFF."""

import shutil
import subprocess

import polib
import pytest

HEADER = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
GERMAN = HEADER + '"Language: de\\n"\n"Plural-Forms: nplurals=2; plural=(n != 1);\\n"\n'
needs_gettext = pytest.mark.skipif(not shutil.which("msgmerge"), reason="needs gettext")


def entry(source, target="", comments=""):
    return f'\n{comments}msgid "{source}"\nmsgstr "{target}"\n'


def entries(text):
    return [
        (one.msgid, one.msgstr, one.flags, one.occurrences, one.tcomment, one.previous_msgid, one.obsolete)
        for one in polib.pofile(text)
    ]


@pytest.fixture
def gettext(folder):
    folder.configure("app.pot", "{lang}.po")
    folder["app.pot"] = HEADER + entry("Open the blue folder", "", "#: a.c:1\n") + entry("Quit") + entry("Print a page")
    folder["de.po"] = (
        GERMAN + entry("Open the blue folder", "Blaue Mappe", "# Not Ordner\n#: a.c:1\n") + entry("Quit", "Ende")
    )
    assert folder.settle() == ["Print a page"]
    return folder


@needs_gettext
def test_a_catalogue_is_merged_as_msgmerge_does(gettext):
    gettext["app.pot"] = (
        HEADER + entry("Print a page", "", "#: b.c:7\n") + entry("Open the blue folders", "", "#: a.c:2\n")
    )
    merged = subprocess.run(["msgmerge", "--previous", "-q", "de.po", "app.pot"], capture_output=True, check=True)
    assert gettext.settle() == []
    assert entries(gettext["de.po"]) == entries(merged.stdout.decode())
    assert gettext.faults() == [("stale", "Open the blue folders")]


@needs_gettext
@pytest.mark.parametrize("has_template", [True, False])
def test_after_msgmerge_only_termweaves_fuzzy_entries_are_translated_again(gettext, has_template):
    if not has_template:
        gettext.configure("{lang}.po")
    gettext.replace("app.pot", "a page", "a page now")
    gettext.replace("app.pot", "blue folder", "blue folder now")
    subprocess.run(["msgmerge", "-q", "--backup=none", "-U", "de.po", "app.pot"], check=True)
    assert gettext.settle() == ["Print a page now"]
    assert [one.msgstr for one in polib.pofile(gettext["de.po"])] == ["Blaue Mappe", "Ende", "PRINT A PAGE NOW"]
    assert gettext.faults() == [("stale", "Open the blue folder now")]


def test_clearing_the_fuzzy_flag_confirms(gettext):
    gettext.replace("app.pot", "blue folder", "blue folders")
    gettext.settle()
    gettext.replace("de.po", "#, fuzzy\n", "")
    assert gettext.faults(strict=True) == []
    assert gettext.settle(refreshes=True) == []


def test_new_references_are_taken_over_and_nothing_else_changes(gettext):
    expected = gettext["de.po"].replace("a.c:1", "a.c:9")
    gettext.replace("app.pot", "a.c:1", "a.c:9")
    assert (gettext.settle(), gettext["de.po"]) == ([], expected)


def test_an_obsolete_entry_that_the_lock_never_knew_comes_back(gettext):
    gettext["de.po"] += '\n# Short\n#~ msgid "Help"\n#~ msgstr "Hilfe"\n'
    gettext["app.pot"] += entry("Help")
    assert gettext.settle() == []
    assert gettext["de.po"].endswith('# Short\nmsgid "Help"\nmsgstr "Hilfe"\n')


def test_a_new_catalogue_has_its_languages_plural_forms(folder):
    folder.configure("app.pot", "{lang}/LC_MESSAGES/app.po", ["ru", "pt-BR"])
    folder["app.pot"] = HEADER + '\n#, c-format\nmsgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    folder.settle()
    russian = polib.pofile(folder["ru/LC_MESSAGES/app.po"])
    assert (russian.metadata["Language"], list(russian[0].msgstr_plural.values())) == (
        "ru",
        ["%d FILE", *["%d FILES"] * 2],
    )
    assert (polib.pofile(folder["pt_BR/LC_MESSAGES/app.po"]).metadata["Language"], folder.faults()) == ("pt_BR", [])


def xliff(*units, target=""):
    body = "".join(f'<trans-unit id="{key}">{content}</trans-unit>\n' for key, content in units)
    return f'<xliff version="1.2"><file source-language="en"{target}><body>\n{body}</body></file></xliff>\n'


def test_xliff_keeps_notes_and_marks_what_is_stale(folder):
    folder.configure("en.xlf", "{lang}.xlf")
    folder["en.xlf"] = xliff(("a", '<source>Hello <x id="1"/>!</source>'), ("b", "<source>Quit</source>"))
    old = '<source>Hi <x id="1"/></source><target state="final">Hallo <x id="1"/></target><note>Informal</note>'
    folder["de.xlf"] = xliff(("a", old), target=' target-language="de"')
    assert folder.settle() == ["Quit"]
    assert (
        old.replace('Hi <x id="1"/>', 'Hello <x id="1"/>!').replace("final", "needs-review-translation")
        in folder["de.xlf"]
    )
    assert folder.faults() == [("stale", "a")]
    folder.replace("de.xlf", "QUIT</target>", "QUIT</target><note>Ask first</note>")
    folder.replace("en.xlf", "Quit", "Leave")
    assert folder.settle() == ["Leave"]
    assert "LEAVE</target><note>Ask first</note>" in folder["de.xlf"]


def test_xliff_whose_sources_are_keys(folder):
    folder.configure("messages.en.xlf", "messages.{lang}.xlf")
    folder["messages.en.xlf"] = xliff(
        ("1", "<source>menu.open</source><target>Open %name%</target>"), target=' target-language="en"'
    )
    assert folder.settle() == ["Open %name%"]
    folder.replace("messages.en.xlf", "Open", "Show")
    assert (folder.settle(), folder.faults()) == (["Show %name%"], [])
    assert "<source>menu.open</source>" in folder["messages.de.xlf"]


def test_a_catalogues_forms_that_only_the_translation_has_count_too(folder):
    def forms(key):
        plural = folder.json("a.xcstrings")["strings"][key]["localizations"]["ru"]["variations"]["plural"]
        return {name: form["stringUnit"]["value"] for name, form in plural.items()}

    texts = {name: {"stringUnit": {"value": f"%lld {word}"}} for name, word in (("one", "file"), ("other", "files"))}
    string = {"localizations": {"en": {"variations": {"plural": texts}}}}
    folder.configure("a.xcstrings", targets=["ru"])
    folder["a.xcstrings"] = {"sourceLanguage": "en", "strings": {"n": string}}
    folder.settle()
    folder.replace("a.xcstrings", "file", "page")
    folder.settle()
    assert forms("n")["few"] == "%lld PAGES"
    folder["a.xcstrings"] = folder["a.xcstrings"].replace("%lld PAGES", "%lld страницы", 1)
    assert folder.settle(refreshes=True) == []
    edited, string = forms("n"), folder.json("a.xcstrings")["strings"]["n"]
    del string["localizations"]["ru"]
    folder["a.xcstrings"] = {"sourceLanguage": "en", "strings": {"pages": string}}
    assert (folder.settle(), forms("pages"), edited["few"]) == ([], edited, "%lld страницы")
