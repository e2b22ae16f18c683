import json

import pytest

PLURAL = "{n, plural, one {# file of {user}} other {# files of {user}}}"


def kinds(folder, source, target, language="de", top=""):
    folder.configure("en.json", "{lang}.json", [language], top)
    folder["en.json"], folder[f"{language}.json"] = (
        one if isinstance(one, dict) else {"a": one} for one in (source, target)
    )
    return [kind for kind, _ in folder.faults()]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Move %s to %d", "Nach %2$d kommt %1$s"),
        ("{a} likes {b}, {a}!", "{ b } gefällt {a}"),
        ("%(n)d of %(all)d", "Von %(all)d: %(n)i"),
        ("{0:N2} at {when, time}", "{when, time, short}: {0:N1}"),
        ("%s is 5%", "%s ist 5 %ig, als %-Angabe"),
        ('<a href="/en" title="Home">Go</a><br>', '<br/><a title="Start" href="/de">Los</a>'),
        ("copy <FILE> [APP_ID]", "copy <DATEI> [KENNUNG]"),
        ("{cmd} [message] in ms", "{cmd} [Nachricht] in [ms]"),
        ("Unknown '{name}'", "„{name}“ ist unbekannt"),
        ({"a": "no cars | {n} cars", "b": "%s has a pipe"}, {"a": "keine | {n} Autos", "b": "%s hat ein | darin"}),
        ("%b %d, %Y", "%d.%m.%Y"),
        ("MMMM d, yyyy", "d. MMMM yyyy"),
        (PLURAL, "{user}: {n, plural, =0 {nichts} =1 {eine Datei} other {{n} Dateien}}"),
        ("{g, select, male {He} female {She} other {They}}", "{g, select, other {Die Person}}"),
        (
            {"a_one": "One file", "a_other": "{{count}} files"},
            {"a_one": "{{count}} Datei", "a_other": "{{count}} Dateien"},
        ),
        (
            {"a_one": "{{count}} file", "a_other": "{{count}} files"},
            {"a_one": "Eine Datei", "a_other": "{{count}} Dateien"},
        ),
    ],
)
def test_what_a_translator_may_do(folder, source, target):
    assert kinds(folder, source, target) == []


@pytest.mark.parametrize(
    ("source", "target", "kind"),
    [
        ("Hello {name}", "Hallo {Name}", "placeholder"),
        ("Hello {{name}}", "Hallo {name}", "placeholder"),
        ("Hello {name}", "Hallo {name", "placeholder"),
        ("Hello", "Hallo {name}", "placeholder"),
        ("Move %s to %d", "Nach %d kommt %s", "placeholder"),
        ("Hello %s", "Hallo %s %s", "placeholder"),
        ("New %s%s%s rights", "Neue %s%d%s Rechte", "placeholder"),
        ("Unknown '{name}'", "'{nom}' ist unbekannt", "placeholder"),
        ("no cars | {n} cars", "{n} Autos", "plural"),
        ("{} and {}", "{} und", "placeholder"),
        ("Hello %{name}", "Hallo %{nom}", "placeholder"),
        ("Hello :name", "Hallo :nom", "placeholder"),
        ("Hello %name%", "Hallo %nom%", "placeholder"),
        ("See $t(menu.open)", "Siehe $t(menü.öffnen)", "placeholder"),
        ('<a href="{url}">Go</a>', '<a href="{uri}">Los</a>', "placeholder"),
        ("A <b>bold</b> word", "Ein <b>fettes Wort", "tag"),
        ("A <b>bold</b> word", "Ein </b>fettes<b> Wort", "tag"),
        ("A <0>bold</0> word", "Ein <1>fettes</1> Wort", "tag"),
        ('<a data-l10n-name="x">Go</a>', '<a data-l10n-name="y">Los</a>', "tag"),
        ("A [b]bold[/b] word", "Ein fettes Wort", "tag"),
        ("See [this](a.html)", "Siehe [dies] (a.html)", "tag"),
        (PLURAL, "{n, plural, one {# Datei} other {# Dateien von {user}}}", "placeholder"),
        (PLURAL, "{n, plural, one {# Datei von {user}} other {Dateien von {user}}}", "placeholder"),
        (PLURAL, "{n, plural, other {# Dateien von {user}}}", "plural"),
        (PLURAL, "{n, plural, eins {# Datei von {user}} other {# Dateien von {user}}}", "plural"),
        (PLURAL, "{n, plural, one {# Datei von {user}} other {# Dateien von {user}}", "plural"),
        (PLURAL, "{n} Dateien von {user}", "plural"),
        ("{g, select, male {He} other {They}}", "{g, select, mann {Er} other {Sie}}", "plural"),
        ({"a_one": "A file", "a_other": "Files"}, {"a_other": "Dateien"}, "plural"),
        ("Open", " ", "empty"),
        ("Open", None, "empty"),
        ("Open", 5, "empty"),
        ("Open", {}, "missing"),
    ],
)
def test_what_breaks_a_program(folder, source, target, kind):
    assert set(kinds(folder, source, target)) == {kind}


def test_plural_forms_are_the_target_languages(folder):
    forms = "{n, plural, one {# файл} few {# файла} many {# файлов} other {# файла}}"
    source = "{n, plural, one {# file} other {# files}}"
    assert kinds(folder, source, forms, "ru") == kinds(folder, source, "{n}個", "ja") == []
    assert kinds(folder, source, forms.replace("few {# файла}", ""), "ru") == ["plural"]
    assert kinds(folder, source, forms.replace("# файл}", "один файл}"), "ru") == ["placeholder"]


def test_the_project_names_its_own_placeholders(folder):
    assert kinds(folder, "Hello ~name~", "Hallo ~Name~") == []
    assert kinds(folder, "Hello ~name~", "Hallo ~Name~", top="placeholders = ['~\\w+~']") == ["placeholder"]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Two folders", "Zwei Mappen", []),
        ("The F&older", "Die Mappe", []),
        ("Open {folder}", "Öffne {folder}", []),
        ("A folder", "Ein Hefter", ["term-missing"]),
        ("A folder {Mappe}", "Ein Hefter {Mappe}", ["term-missing"]),
        ("A folder in a folder", "Eine Mappe im Ordner", ["term-forbidden", "term-missing"]),
        ("Your login", "Ihr Passwort", ["term-forbidden"]),
    ],
)
def test_terms(folder, source, target, expected):
    folder["terms.csv"] = "en,de,forbidden\nfolder,Mappe,Ordner\n,,Passwort\n"
    assert sorted(kinds(folder, source, target, top='glossary = "terms.csv"')) == expected


def test_the_three_outputs(app, run):
    assert run("check")[:2] == (0, "")
    app.replace("de.json", "{name}", "{na%me}")
    app.replace("en.json", "Quit now", "Quit")
    code, output, _ = run("check")
    assert (code, output.splitlines()) == (
        1,
        [
            "de.json:3: placeholder: greeting: lacks {name}",
            "de.json:4: stale: quit: its source has changed; run termweave sync",
        ],
    )
    app.replace("de.json", "{na%me}", "%{name}")
    annotation = (
        "::error file=de.json,line=3,title=termweave%3A placeholder::greeting: "
        "has %25{name} where the source has {name}"
    )
    assert run("check", "--output", "github")[1].splitlines()[0] == annotation
    report = json.loads(run("check", "--output", "json", "--strict")[1])
    assert (report["version"], report["units"], report["errors"]) == (1, 3, 3)
    assert report["findings"][0] == {
        "file": "de.json",
        "line": 2,
        "language": "de",
        "key": "open",
        "kind": "unreviewed",
        "message": "nobody has reviewed it",
        "level": "error",
    }


def test_paths_choose_among_a_projects_files(app, run):
    app.configure("en.json", "{lang}.json", ["de", "fr"])
    assert [run("check", *paths)[0] for paths in ([], ["de.json"], ["en.json"], ["--to", "de"], ["."])] == [
        1,
        0,
        1,
        0,
        1,
    ]


def test_files_and_folders_need_no_project(folder, run):
    folder["web/en.json"], folder["web/de.json"] = {"a": "Hello {name}"}, {"a": "Hallo {Name}"}
    folder["res/values/strings.xml"] = (
        '<resources>\n<string name="a">Hi <xliff:g xmlns:xliff="x">%s</xliff:g></string></resources>'
    )
    folder["res/values-fr/strings.xml"] = '<resources>\n<string name="a">Salut</string></resources>'
    folder["po/ru.po"] = 'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] "%d файл"\nmsgstr[1] ""\n'
    folder["docs/a.md"], folder["docs/a.de.md"] = "A <kbd>key</kbd> and *more*.\n", "Eine Taste und mehr.\n"
    folder["package.json"] = {"name": "web"}
    code, output, _ = run("check", ".")
    assert (code, [line.split(": ")[:2] for line in output.splitlines()]) == (
        1,
        [
            ["docs/a.de.md:1", "tag"],
            ["po/ru.po:1", "plural"],
            ["res/values-fr/strings.xml:2", "placeholder"],
            ["web/de.json:2", "placeholder"],
        ],
    )
    assert run("check", "web/de.json")[0] == 1
    assert run("check", "package.json")[::2] == (
        2,
        "termweave: package.json: is no translation whose source in en can be found; give --source\n",
    )


def test_two_text_files_are_checked_line_by_line(folder, run):
    folder["ui.en"], folder["ui.de"] = "Open %S\nA folder\n", "Öffnen\nEin Ordner\n"
    folder["terms.csv"] = "en,de\nfolder,Mappe\n"
    lines = run("check", "ui.de", "--source", "ui.en", "--glossary", "terms.csv")[1].splitlines()
    assert [line.split(": ")[:2] for line in lines] == [["ui.de:1", "placeholder"], ["ui.de:2", "term-missing"]]
