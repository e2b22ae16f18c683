import os
import shutil
import subprocess

import polib
import pytest
from support.documents import read, reverse, shown, translated, write

from termweave.errors import InputError

HEADER = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
GERMAN = HEADER + '"Language: de\\n"\n"Plural-Forms: nplurals=2; plural=(n != 1);\\n"\n\n'
FILES = '#, c-format\nmsgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'


def entry(msgid, flags=""):
    return f'{flags and f"#, {flags}"}\nmsgid "{polib.escape(msgid)}"\nmsgstr ""\n'


@pytest.fixture
def compiled():
    """The catalogue as polib reads it, once msgfmt has passed it."""
    if not shutil.which("msgfmt") and not os.environ.get("CI"):
        pytest.skip("needs gettext's msgfmt")

    def compiled(text):
        command = ["msgfmt", "--check-format", "--use-fuzzy", "-o", os.devnull, "-"]
        check = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
        assert check.returncode == 0, check.stderr
        return polib.pofile(text)

    return compiled


def test_fills_only_empty_entries_and_marks_them():
    kept = '#  odd   spacing\nmsgid "Close"\nmsgstr ""\n"Schlie"\n"ßen"\n\n#, fuzzy\nmsgid "Quit"\nmsgstr "Ende"\n\n'
    obsolete = '#, c-format\n#~ msgid "Old"\n#~ msgstr ""\n\n'
    before = '#. a hint\n#: a.c:1\n{}msgctxt "menu"\nmsgid "Open"\nmsgstr "{}"\n'
    assert translated("a.po", GERMAN + kept + obsolete + before.format('#| msgid "Opn"\n', "")) == (
        GERMAN + kept + obsolete + before.format("#, fuzzy\n", "OPEN")
    )


def test_overwrite_replaces_translations():
    text = GERMAN + '#, c-format\nmsgid "Open %s"\nmsgstr "Öffne %s"\n'
    assert (
        translated("a.po", text, overwrite=True) == GERMAN + '#, fuzzy, c-format\nmsgid "Open %s"\nmsgstr "OPEN %s"\n'
    )


def test_another_languages_catalogue_is_refused():
    with pytest.raises(InputError, match="holds translations into de, not fr; --overwrite"):
        read("a.po", GERMAN + 'msgid "Open"\nmsgstr "Öffnen"\n', "fr")


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("de", ["ONE FILE", "%d FILES"]),
        ("fr", ["%d FILE", "%d FILES"]),
        ("ru", ["%d FILE", "%d FILES", "%d FILES"]),
        ("ja", ["%d FILES"]),
        ("ar", ["%d FILES", "ONE FILE", *["%d FILES"] * 4]),
    ],
)
def test_a_template_gets_the_targets_plural_forms(compiled, language, forms):
    template = HEADER.replace("UTF-8", "CHARSET") + '"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"\n\n'
    catalogue = compiled(translated("a.pot", template + FILES, target=language))
    assert list(catalogue[0].msgstr_plural.values()) == forms
    assert catalogue.metadata["Plural-Forms"].startswith(f"nplurals={len(forms)};")
    assert catalogue.metadata["Language"] == language
    assert catalogue.metadata["Content-Type"].endswith("UTF-8")


def test_a_half_translated_plural_keeps_its_half():
    text = translated("a.po", GERMAN + FILES.replace('[0] ""', '[0] "Eine Datei"'))
    assert text.endswith('msgstr[0] "Eine Datei"\nmsgstr[1] "%d FILES"\n')


@pytest.mark.parametrize(
    ("flags", "msgid", "expected", "warned"),
    [
        ("c-format", "%s has %5.1f", "%2$5.1f has %1$s", []),
        ("c-format", "%s failed: %m", "%m failed: %s", []),
        ("c-format", "%s has %*d", "%s has %*d", ["placeholder-order"]),
        ("c-format", '%d in <a href="%s">it</a>', '<a href="%2$s">it</a> in %1$d', []),
        ("python-format", "%s has %d", "%s has %d", ["placeholder-order"]),
        ("python-format", "%(a)s has %(b)d", "%(b)d has %(a)s", []),
        ("python-brace-format", "{} has {:d}", "{1:d} has {0}", []),
        ("c-format", "%s: %s", "%s: %s", []),
        ("c-format", "\nDone 50%% now\n", "\nnow 50%% Done\n", []),
    ],
)
def test_moved_arguments_stay_valid(compiled, flags, msgid, expected, warned):
    warnings = []
    text = translated("a.po", GERMAN + entry(msgid, flags) + entry("other"), reverse, warnings)
    assert polib.pofile(text)[0].msgstr == expected
    assert warnings == warned
    if "{}" not in msgid:  # msgfmt never flags a string with unnamed braces as python-brace-format
        compiled(text)


@pytest.mark.parametrize(
    ("flags", "msgid", "translation", "expected"),
    [
        ("c-format", "All of %s", '100% d"er\\ %s ⟦0⟧', '100%% d"er\\ %%s %s'),
        ("python-brace-format", "All of {x}", "{y} ⟦0⟧", "{{y}} {x}"),
        ("", "All", "100% der", "100% der"),
    ],
)
def test_translated_text_stays_text(compiled, flags, msgid, translation, expected):
    assert compiled(translated("a.po", GERMAN + entry(msgid, flags), {msgid: translation}))[0].msgstr == expected


@pytest.mark.parametrize(
    ("msgid", "seen", "translation", "expected"),
    [
        ("&File", "File", "Datei", "&Datei"),
        ("E&xit", "Exit", "Text beenden", "Te&xt beenden"),
        ("Save _As…", "Save As…", "Datei ablegen…", "Datei _ablegen…"),
        ("&Find && Replace", "Find & Replace", "Suchen & Ersetzen", "&Suchen && Ersetzen"),
        ("_Open…", "Open…", "開く…", "開く(_O)…"),
        ("_Open", "Open", "Öffnen", "Ö_ffnen"),
        *((text, text, text, text) for text in ("R&D", "You & me", "Bad user_name", "APP_ID", "No _static folder")),
    ],
)
def test_access_keys(msgid, seen, translation, expected):
    assert polib.pofile(translated("a.po", GERMAN + entry(msgid), {seen: translation}))[0].msgstr == expected


@pytest.mark.parametrize(("flags", "movable"), [("c-format", True), ("python-format", False), ("", False)])
def test_the_translator_is_told_which_placeholders_may_move(flags, movable):
    [segment] = read("a.po", GERMAN + entry("%s has %d", flags)).segments
    assert segment.text[0].movable is movable


def test_long_translations_are_wrapped(compiled):
    msgid = 'a "long" line\\ ' * 20 + "\n" + "x" * 100
    text = translated("a.po", GERMAN + entry(msgid))
    assert compiled(text)[0].msgstr == msgid.upper()
    assert max(len(line) for line in text.splitlines() if "LONG" in line) <= 79


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_result_is_in_an_encoding_that_gettext_reads(encoding):
    document = read("a.po", (GERMAN + entry("Café")).encode(encoding))
    assert write(document) == translated("a.po", GERMAN + entry("Café")).encode()


def test_a_declared_encoding_is_kept_while_it_holds_the_translation():
    document = read("a.po", (GERMAN.replace("UTF-8", "ISO-8859-15") + entry("5 € fee")).encode("iso8859-15"))
    assert shown(document) == ["5 € fee"]
    assert b'msgstr "5 \xa4 FEE"' in write(document)
    assert "charset=UTF-8" in write(document, {"5 € fee": "„Gebühr“"}).decode()


def test_a_missing_header_is_added(compiled):
    assert compiled(translated("a.po", 'msgid "Door"\nmsgstr ""\n', {"Door": "Tür"}))[0].msgstr == "Tür"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('msgid "a"\nmsgstr "b\n', "line 2: .*quotation marks"),
        ('msgid "a"\n\nmsgid "b"\nmsgstr ""\n', "line 3: .*expected msgstr"),
        ('msgid "a"\nmsgstr[0] ""\n', "line 2: .*expected msgstr or msgid_plural"),
        ('\nmsgid "a"\n', "line 2: .*no msgstr"),
        ('msgid "a\\q"\nmsgstr ""\n', "line 1: .*unknown escape"),
        ("Hello\n", "line 1: .*unexpected 'Hello'"),
    ],
)
def test_malformed(text, message):
    with pytest.raises(InputError, match=message):
        read("a.po", text)
