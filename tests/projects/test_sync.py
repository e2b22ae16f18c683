"""The rules of sync, on string files."""

import json
import shutil
from pathlib import Path

import pytest
from support.histories import killed_after

from termweave.projects import sync
from termweave.projects.project import Project


def test_a_correction_outlives_everything(app):
    app.replace("de.json", '"OPEN THE FOLDER"', '"Mappe \\u00f6ffnen"  ')
    corrected = app["de.json"]
    assert app.settle() == []
    assert app["de.json"] == corrected
    assert app.settle(refreshes=True) == ["Hello {name}", "Quit now"]
    app.replace("en.json", "Open the folder", "Open a folder")
    app.replace("en.json", "Quit now", "Quit")
    assert app.settle() == ["Quit"]
    assert app["de.json"] == corrected.replace("QUIT NOW", "QUIT")
    assert app.faults() == [("stale", "open")]
    app.replace("de.json", "Mappe", "Eine Mappe")
    assert app.faults() == []


def test_a_source_that_changes_back_is_no_longer_stale(app):
    app.replace("de.json", "QUIT NOW", "Beenden")
    for old, new, faults in (("Quit now", "Leave", [("stale", "quit")]), ("Leave", "Quit now", [])):
        app.replace("en.json", old, new)
        app.settle()
        assert app.faults() == faults


def test_what_is_there_is_adopted_and_what_is_empty_is_filled(folder):
    folder.configure("en.json", "{lang}.json")
    folder["en.json"] = {"a": "One", "b": "Two", "c": "Three", "size": 12, "blank": ""}
    folder["de.json"] = '\ufeff{\r\n\t"own": "Eigen",\r\n\t"a": "Eins",\r\n\t"b": ""\r\n}'
    assert folder.settle() == ["Two", "Three"]
    assert folder["de.json"] == (
        '\ufeff{\r\n\t"own": "Eigen",\r\n\t"a": "Eins",\r\n\t"b": "TWO",\r\n\t"c": "THREE",\r\n'
        '\t"size": 12,\r\n\t"blank": ""\r\n}'
    )
    assert folder.faults(strict=True) == [("unreviewed", "b"), ("unreviewed", "c")]


def test_keys_that_swap_take_their_translations_along(app):
    app.replace("de.json", "QUIT NOW", "Beenden")
    app["en.json"] = {"open": "Quit now", "quit": "Open the folder", "menu": {"hello": "Hello {name}"}}
    assert app.settle() == []
    assert app.json("de.json") == {"open": "Beenden", "quit": "OPEN THE FOLDER", "menu": {"hello": "HELLO {name}"}}


def test_a_key_renamed_in_all_files_stays_termweaves(app):
    for name in ("en.json", "de.json"):
        app.replace(name, '"quit"', '"exit"')
    app.settle()
    assert ("unreviewed", "exit") in app.faults(strict=True)


def test_a_key_removed_from_all_files_still_comes_back(app):
    app.replace("de.json", "QUIT NOW", "Beenden")
    app.settle()
    source = app["en.json"]
    for name in ("en.json", "de.json"):
        app[name] = {key: text for key, text in app.json(name).items() if key != "quit"}
    app.settle()
    app["en.json"] = source
    assert app.settle() == []
    assert app.json("de.json")["quit"] == "Beenden"


def test_deleting_a_translation_asks_for_a_new_one_but_a_lost_file_comes_back(app):
    app.replace("de.json", "QUIT NOW", "Beenden")
    app.settle()
    Path("de.json").unlink()
    assert app.settle() == ["Open the folder", "Hello {name}"]
    assert app.json("de.json")["quit"] == "Beenden"
    app["de.json"] = {key: text for key, text in app.json("de.json").items() if key != "quit"}
    assert app.settle() == ["Quit now"]


def test_plurals_get_the_languages_forms_and_move_as_one(folder):
    folder.configure("en.json", "{lang}.json", ["ru", "ja"])
    folder["en.json"] = {"file_one": "{{count}} file", "file_other": "Many files"}
    folder["ja.json"] = {"file_other": "ファイル"}
    folder.settle()
    folder.replace("ru.json", '"file_few": "MANY FILES"', '"file_few": "файла"')
    folder.replace("en.json", '"file_', '"item_')
    assert folder.settle() == []
    assert folder.json("ja.json") == {"item_other": "ファイル"}
    assert folder.json("ru.json").keys() == {"item_one", "item_few", "item_many", "item_other"}
    assert folder.json("ru.json")["item_few"] == "файла"


def test_android_leaves_out_what_is_untranslatable(folder):
    folder.configure("res/values/strings.xml", "res/values-{lang}/strings.xml", ["pt-BR", "zh-Hans"])
    lines = [
        '<string name="app" translatable="false">Lumen</string>',
        '<string name="link">@string/app</string>',
        '<color name="red">#f00</color>',
        '<string name="open">It\\\'s <b>open</b></string>',
    ]
    folder["res/values/strings.xml"] = "<resources>\n  " + "\n  ".join(lines) + "\n</resources>\n"
    folder.settle()
    expected = '<resources>\n  <string name="open">IT\\\'S <b>OPEN</b></string>\n</resources>\n'
    assert folder["res/values-pt-rBR/strings.xml"] == folder["res/values-b+zh+Hans/strings.xml"] == expected


def test_arb_gets_its_locale_and_no_descriptions(folder):
    folder.configure("app_en.arb", "app_{lang}.arb", ["pt-BR"])
    folder["app_en.arb"] = {"@@locale": "en", "open": "Open", "@open": {"description": "A verb"}}
    folder.settle()
    assert folder.json("app_pt_BR.arb") == {"@@locale": "pt_BR", "open": "OPEN"}


def test_a_changed_glossary_entry_concerns_only_own_units_that_hold_it(folder):
    folder.configure("en.json", "{lang}.json", top='glossary = ["terms.csv"]')
    folder["terms.csv"] = "en,de\nfolder,Mappe\nfolder name,Titel\ntray,Einzug\n"
    texts = ["Two folders", "A folder", "The folder name", "Open {folder}", "The tray"]
    folder["en.json"] = dict(zip("abcde", texts, strict=True))
    folder.settle()
    folder.replace("de.json", "A FOLDER", "Eine Mappe")
    folder.replace("terms.csv", "Mappe", "Ordner")
    assert folder.settle() == ["Two folders"]
    folder.replace("terms.csv", "tray,Einzug\n", "")
    assert folder.settle() == ["The tray"]


def test_keys_can_be_excluded_or_locked(app):
    app.configure("en.json", "{lang}.json", rule='exclude_keys = ["debug.*"]\nlock_keys = ["brand", "quit"]')
    app["en.json"] = app.json("en.json") | {"debug": {"dump": "Dump"}, "brand": "Lumen box"}
    assert app.settle(refreshes=True) == ["Open the folder", "Hello {name}"]
    assert app.json("de.json").keys() == {"open", "greeting", "quit", "brand"}
    assert (app.json("de.json")["brand"], app.faults()) == ("Lumen box", [])
    app.replace("en.json", "Quit now", "Quit")
    assert (app.settle(), app.faults()) == ([], [("stale", "quit")])
    app.configure("en.json", "{lang}.json")
    assert app.settle() == ["Quit", "Dump", "Lumen box"]


def test_files_can_be_excluded_or_locked(folder):
    folder.configure("en/*.json", "{lang}/*.json", rule='exclude = ["draft.json"]\nlock = ["de/legal.json"]')
    folder["en/draft.json"] = folder["en/legal.json"] = {"a": "Terms", "b": "Privacy"}
    folder["de/legal.json"] = signed = json.dumps({"a": "AGB"})
    assert folder.settle() == []
    folder.replace("en/legal.json", "Terms", "New terms")
    assert (folder.settle(), folder["de/legal.json"], Path("de/draft.json").exists()) == ([], signed, False)
    assert folder.faults() == [("stale", "a"), ("missing", "b")]


@pytest.fixture
def modules(folder):
    folder.configure("en/*.json", "{lang}/*.json")
    folder["en/a.json"], folder["en/b.json"] = {"open": "Open", "save": "Save 2 files."}, {"quit": "Quit"}
    folder["de/a.json"] = {"open": "Öffnen", "save": "2 Dateien speichern."}
    folder.settle()
    return folder


def test_a_string_moves_to_another_file(modules):
    modules["en/a.json"], modules["en/b.json"] = {"quit": "Quit"}, modules.json("en/a.json")
    assert modules.settle() == []
    assert (modules.json("de/a.json"), modules.json("de/b.json")["open"]) == ({"quit": "QUIT"}, "Öffnen")
    assert modules.faults(strict=True) == [("unreviewed", "quit")]


def test_peoples_translations_serve_the_other_files(modules):
    modules["en/b.json"] = {"go": "Open", "keep": "Save 3 files?"}
    assert modules.settle() == []
    assert modules.json("de/b.json") == {"go": "Öffnen", "keep": "3 Dateien speichern?"}


def test_a_renamed_source_takes_its_translation_along(modules):
    before = modules["de/a.json"]
    Path("en/a.json").rename("en/c.json")
    assert modules.settle() == []
    assert (modules["de/c.json"], Path("de/a.json").exists(), modules.warnings) == (before, False, [])


def test_a_removed_source_takes_its_translation_away_until_it_returns(modules):
    source, translation = modules["en/a.json"], modules["de/a.json"]
    Path("en/a.json").unlink()
    Path("en/b.json").unlink()
    modules.settle()
    assert [path.name for path in Path("de").iterdir()] == ["a.json.~1~"]
    modules["en/a.json"] = source
    assert (modules.settle(), modules["de/a.json"]) == ([], translation)


def test_a_language_that_leaves_the_project_keeps_its_files_and_entries(app):
    german, lock = app["de.json"], app["termweave.lock"]
    app.configure("en.json", "{lang}.json", ["fr"]).settle()
    assert app["de.json"] == german
    assert lock.rpartition('{"end"')[0] in app["termweave.lock"]


@pytest.mark.parametrize("writes", range(7))
def test_a_long_file_is_saved_in_rounds_that_a_kill_leaves_whole(folder, monkeypatch, writes):
    monkeypatch.setattr(sync, "_ROUND", 2)
    folder.configure("en.json", "{lang}.json")
    folder["en.json"] = {f"k{number}": f"Text {'abcde'[number]}" for number in range(5)}
    with killed_after(writes):
        folder.sync()
    saved = len(folder.json("de.json")) if Path("de.json").exists() else 0
    assert saved == (writes + 1) // 3 * 2
    assert len(folder.settle()) == 5 - saved
    assert list(folder.json("de.json")) == list(folder.json("en.json"))
    assert len(folder.faults(strict=True)) == 5


def test_a_file_that_is_saved_during_a_sync_is_not_replaced(app, run, monkeypatch):
    stream = app.translator.stream

    def save_and_stream(*arguments, **options):
        app.replace("de.json", "QUIT NOW", "Beenden")
        return stream(*arguments, **options)

    app.replace("en.json", "Open the folder", "Open")
    with monkeypatch.context() as patch:
        patch.setattr(app.translator, "stream", save_and_stream)
        code, _, errors = run("sync")
    assert (code, "was saved while" in errors) == (2, True)
    assert app.settle() == ["Open"]
    assert app.json("de.json")["quit"] == "Beenden"


def test_the_command_says_what_it_does_and_a_dry_run_does_nothing(app, run):
    app.configure("en.json", "{lang}.json", ["de", "fr"])
    app["en.json"] = {"open": "Open it", "exit": "Quit now"}
    before = app.contents()
    assert run("sync", "--dry-run")[:2] == (
        0,
        "de.json: 1 to translate, 1 to carry, 1 to remove\nfr.json: 2 to translate\n",
    )
    assert app.contents() == before
    assert run("sync", "--to", "fr")[:2] == (0, "fr.json: 2 translated\n")
    assert app["de.json"].encode() == before["de.json"]
    assert run("sync", "--to", "fr") == (0, "", "Everything is up to date.\n")


def test_a_real_model_is_loaded_once_for_all_languages(tmp_path, run, monkeypatch, translator):
    loads = []
    monkeypatch.setattr(type(translator), "load", lambda *model, **options: loads.append(model) or translator)
    example = Path(__file__).parents[2] / "examples" / "project"
    tried = shutil.ignore_patterns("de", "fr", "de.json", "fr.json", "*.lock")  # what the README's commands leave
    monkeypatch.chdir(shutil.copytree(example, tmp_path / "project", ignore=tried))
    assert run("sync")[0] == run("sync")[0] == run("check")[0] == 0
    assert len(loads) == 1
    assert "Mappe" in Path("docs/de/start.md").read_text("utf-8")
    assert "classeur" in Path("locales/fr.json").read_text("utf-8")


def test_a_key_of_a_persons_own_that_stands_in_the_way_is_kept_in_a_copy(app):
    app["de.json"] = before = json.dumps(app.json("de.json") | {"menu": "Eigenes Menü"})
    app["en.json"] = app.json("en.json") | {"menu": {"file": "File"}}
    app.settle()
    assert (app.json("de.json")["menu"], app["de.json.~1~"]) == ({"file": "FILE"}, before)


def test_a_form_that_the_language_does_not_need_is_a_persons_work_too(folder):
    folder.configure("values/a.xml", "values-{lang}/a.xml")
    folder["values/a.xml"] = '<resources><plurals name="n"><item quantity="other">%d files</item></plurals></resources>'
    folder.settle()
    folder.replace("values-de/a.xml", "</plurals>", '<item quantity="zero">Keine</item></plurals>')
    folder.replace("values/a.xml", '"n"', '"files"')
    assert (folder.settle(refreshes=True), "Keine" in folder["values-de/a.xml"], folder.faults()) == ([], True, [])


def test_null_is_no_translation(folder):
    folder.configure("en.json", "{lang}.json")
    folder["en.json"], folder["de.json"] = {"a": "Open", "b": None}, {"a": None, "b": None}
    assert (folder.settle(), folder.json("de.json")) == (["Open"], {"a": "OPEN", "b": None})


def test_an_alias_is_left_out_where_the_translation_lacks_its_anchor(folder):
    folder.configure("en.yml", "{lang}.yml")
    folder["en.yml"] = "en:\n  base: &b\n    hi: Hello\n  more:\n    <<: *b\n    long: Text\n"
    folder["de.yml"] = exported = "de:\n  base:\n    hi: Hallo\n  more:\n    hi: Hallo\n"
    assert (folder.settle(), folder.faults()) == (["Text"], [])
    assert sorted(folder["de.yml"].splitlines()) == sorted([*exported.splitlines(), "    long: TEXT"])


def test_the_lock_records_each_languages_model_and_a_change_is_told(folder):
    folder.configure("en.json", "{lang}.json", ("de", "pt"), '[languages.de]\nmodel = "ours"')
    folder["en.json"], folder["ours/model.json"] = {"a": "One"}, ""
    folder.settle()
    models = Project.open(folder.root).lock.models
    assert models == {"de": "en to de with ours", "pt": "en to pt with firefox"}
    folder.replace("termweave.toml", 'model = "ours"', 'via = "fr"\nmodel = ["first", "second"]')
    assert folder.sync() == []
    assert (Project.open(folder.root).lock.models, folder.warnings) == (models, [])
    folder["en.json"] = {"a": "One", "b": "Two"}
    folder.settle()
    assert Project.open(folder.root).lock.models["de"] == "en to fr with first, then fr to de with second"
    assert folder.warnings == [
        "de: earlier units were translated from en to de with ours; sync --refresh translates them again"
    ]
