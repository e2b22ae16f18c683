"""`init`, the project file and the lock."""

import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest

from termweave.projects.patterns import target_of
from termweave.projects.project import Project

STRINGS = '{"open": "Open it"}'
PO = 'msgid "Open it"\nmsgstr ""\n'
ANDROID = '<resources><string name="open">Open it</string></resources>'
APPLE = '"open" = "Open it";\n'
CATALOGUE = '{"sourceLanguage": "en", "strings": {"Open it": {"localizations": {"fr": {}}}}}'


@pytest.mark.parametrize(
    ("files", "content", "expected", "targets"),
    [
        ("locales/en.json locales/fr.json", STRINGS, "locales/en.json locales/{lang}.json", ["fr"]),
        ("l/en-US/a.json l/en-US/b.json l/pt-BR/a.json", STRINGS, "l/en-US/*.json l/{lang}/*.json", ["pt-BR"]),
        ("l10n/app_en.arb l10n/app_pt_BR.arb", STRINGS, "l10n/app_en.arb l10n/app_{lang}.arb", ["pt-BR"]),
        ("ts/app_en.json", STRINGS, "ts/app_en.json ts/app_{lang}.json", ["de"]),
        ("po/app.pot po/fr.po", PO, "po/app.pot po/{lang}.po", ["fr"]),
        ("locale/app.pot", PO, "locale/app.pot locale/{lang}/LC_MESSAGES/app.po", ["de"]),
        ("l/fr/LC_MESSAGES/django.po", PO, "l/{lang}/LC_MESSAGES/django.po", ["fr"]),
        ("values/a.xml values-fr-rCA/a.xml values-night/a.xml", ANDROID, "values/a.xml values-{lang}/a.xml", ["fr-CA"]),
        ("res/values/strings.xml", ANDROID, "res/values/strings.xml res/values-{lang}/strings.xml", ["de"]),
        ("en.lproj/A.strings zh-Hans.lproj/A.strings", APPLE, "en.lproj/A.strings {lang}.lproj/A.strings", ["zh-Hans"]),
        ("App/Localizable.xcstrings", CATALOGUE, "App/Localizable.xcstrings", ["fr"]),
        (
            "config/locales/app.en.yml",
            "en:\n  a: Open it\n",
            "config/locales/app.en.yml config/locales/app.{lang}.yml",
            ["de"],
        ),
        (
            "messages.properties messages_fr.properties",
            "a=Open it\n",
            "messages.properties messages_{lang}.properties",
            ["fr"],
        ),
        (
            "docs/a.md docs/api/b.md docs/fr/a.md docs/fr/own.md",
            "Open it\n",
            "docs/**/*.md docs/{lang}/**/*.md",
            ["fr"],
        ),
        ("site/en/a.md site/fr/a.md", "Open it\n", "site/en/**/*.md site/{lang}/**/*.md", ["fr"]),
    ],
)
def test_init_writes_a_project_that_works(folder, run, files, content, expected, targets):
    for name in files.split():
        folder[name] = content
    folder["package.json"] = folder["node_modules/x/locales/en.json"] = STRINGS
    folder["README.md"], folder["src/app.ts"] = "Read me\n", "let a = 1;\n"
    assert run("init")[0] == 0
    settings = tomllib.loads(folder["termweave.toml"])
    assert ([" ".join(rule.values()) for rule in settings["files"]], settings["targets"]) == ([expected], targets)
    folder.settle()
    assert folder.faults() == []
    assert run("init")[0] == 2


def test_init_takes_languages_a_model_and_a_glossary_that_it_finds(folder, run):
    folder["fr.json"], folder["terms.csv"] = STRINGS, "fr,en\ndossier,folder\n"
    assert run("init", "--from", "es")[0] == 2
    assert run("init", "--from", "fr", "--to", "en", "--model", "a/b")[0] == 0
    settings = tomllib.loads(folder["termweave.toml"])
    assert [settings[name] for name in ("source", "targets", "model", "glossary")] == [
        "fr",
        ["en"],
        "a/b",
        ["terms.csv"],
    ]


@pytest.mark.parametrize("target", ["{lang}/**/*.md", "{lang}/{path}", "{lang}/", "{lang}"])
def test_the_ways_to_name_a_globs_target(target):
    assert target_of("en/a/b.md", "en/**/*.md", target) == "{lang}/a/b.md"


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("termweave.toml", "targets", "targtes", "line 2: unknown key 'targtes'; did you mean targets?"),
        (
            "termweave.toml",
            "[[files]]",
            '[[files]]\nmodel = "a"',
            "unknown key 'model' in [[files]] number 1; move it above",
        ),
        ("termweave.toml", '["de"]', '["de", 1]', "'targets' must be a list"),
        ("termweave.toml", '["de"]', '["de", "xx"]', "unknown language 'xx'"),
        ("termweave.toml", '["de"]', '["de"', "is not valid TOML"),
        ("termweave.toml", "[[files]]", "version = 2\n[[files]]", "has the format version 2"),
        ("termweave.toml", "[[files]]", 'dialects = "icy"\n[[files]]', "unknown dialect 'icy'"),
        ("termweave.toml", "[[files]]", 'glossary = "../terms.csv"\n[[files]]', "leaves the project"),
        ("termweave.toml", "{lang}.json", "../{lang}.json", "line 6: the path '../{lang}.json' leaves the project"),
        ("termweave.toml", "{lang}.json", "/tmp/{lang}.json", "leaves the project"),
        ("termweave.toml", "{lang}.json", "outside/{lang}.json", "leaves the project"),
        ("termweave.toml", "{lang}.json", "de.json", "lacks {lang}"),
        ("termweave.toml", '"en.json"', '"de.json"', "holds one language"),
        ("termweave.toml", '"en.json"', '"eng.json"', "no file matches"),
        ("termweave.lock", '{"key": "quit"', '<<<<<<< HEAD\n{"key": "quit"', "line 9: has a merge conflict"),
        ("termweave.lock", '{"key": "quit"', '{"key": "quit', "line 9: is damaged"),
        ("termweave.lock", '"key": "quit"', '"key": 3', "line 9: is damaged"),
        ("termweave.lock", '{"end": true}', "", "its end is missing"),
        ("termweave.lock", '"version": 1', '"version": 2', "has the format version 2"),
        ("de.json", "}\n", "", "is not valid JSON"),
    ],
)
def test_a_bad_project_gets_one_line_and_nothing_is_written(app, run, name, old, new, message):
    Path("outside").symlink_to("..")
    app.replace("en.json", "Quit now", "Quit")
    app.replace(name, old, new)
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    for command in ("sync", "check"):
        code, output, errors = run(command)
        assert (code, output, errors.count("\n")) == (2, "", 1)
        assert message in errors
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_a_lock_with_windows_line_ends_or_both_sides_of_a_conflict_is_read(app):
    app["termweave.lock"] = app["termweave.lock"].replace("\n", "\r\n")
    before = app.contents()
    assert (app.sync(), app.contents()) == ([], before)
    other = '{"key": "quit", "state": "person", "source": "Leave", "digest": "000000000000"}\n'
    app.replace("termweave.lock", '{"key": "quit"', other + '{"key": "quit"')
    assert (app.settle(), app.contents()) == ([], before)


def test_a_glossary_for_several_targets_must_name_its_language(app, run):
    app.configure("en.json", "{lang}.json", ["de", "fr"], 'glossary = "terms.csv"')
    app["terms.csv"] = "folder,Mappe\n"
    assert "doesn't say which language" in run("sync")[2]
    app["terms.csv"] = "en,de\nfolder,Mappe\n"
    assert "fr goes without this glossary" in run("sync")[2]


def test_commands_find_the_project_from_a_folder_below(app, run, monkeypatch):
    app["src/main.js"] = ""
    app.replace("en.json", "Quit now", "Quit")
    monkeypatch.chdir("src")
    assert run("sync")[:2] == (0, f"{Path('../de.json')}: 1 translated\n")


def test_version(run):
    assert run("--version") == (0, f"termweave {version('termweave')}\n", "")


def test_an_unchanged_project_is_not_read_again_but_any_change_is_seen(app, run, monkeypatch):
    app.configure("en.json", "{lang}.json", top='glossary = "terms.csv"')
    app["terms.csv"] = "en,de\nlid,Deckel\n"
    app.replace("de.json", "QUIT NOW", "Beenden")
    app.replace("en.json", "Quit now", "Quit")
    run("sync")
    results = run("check")
    with monkeypatch.context() as patch:
        patch.setattr(Project, "open_link", None)
        assert (run("sync")[1], run("check")) == ("de.json: 1 stale\n", results)
    changes = [
        ("de.json", "Beenden", "Ende", "1 adopted"),
        ("terms.csv", "lid", "folder", "1 translated"),
        ("en.json", "Hello", "Hi", "1 translated"),
        ("termweave.lock", '"Hi {name}"', '"Hey"', "1 translated"),
        ("termweave.toml", '"de"', '"de", "de-AT"', "3 translated"),
    ]
    for name, old, new, summary in changes:
        results = run("check")
        app.replace(name, old, new)
        assert run("check") != results
        assert summary in run("sync")[1]
