"""Stored glossaries, through termweave's own routes and as DeepL's see them."""

import random
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
from support.serving import PAIR, Terms, entry, serving

from termweave.errors import InputError
from termweave.glossary.entries import Entry
from termweave.glossary.glossary import Glossary
from termweave.server.http import limits
from termweave.server.storage import glossary_store
from termweave.server.storage.database import Database
from termweave.server.storage.glossary_edits import ConflictError, Edit, preferred_targets
from termweave.server.storage.glossary_entries import StoredEntries

RELEASED = Path(__file__).parents[1] / "promises/releases/a858450/server"
FOLDER = entry("folder", "Mappe", "Akte", forbidden=["Ordner"], part_of_speech="noun", note="paper", gender="feminine")


def upload(terms, route, text, name="a.csv", **fields):
    path = "/api/v1/glossaries/preview" if route == "preview" else f"{terms.path}/import"
    fields |= {"glossary": terms.id} if route == "preview" else {}
    return terms.http.post(path, data={**terms.PAIR, **fields}, files={"file": (name, text)})


def test_deepl_sees_the_same_glossary_and_erases_nothing_that_it_cannot_see(server):
    terms = Terms(server, FOLDER, entry("folder", "Ablage"), entry("", forbidden=["Handy"]), entry("tray", "Fach"))
    assert server.get(f"/v2/glossaries/{terms.id}").json()["entry_count"] == 2
    assert server.get(f"/v2/glossaries/{terms.id}/entries").text == "folder\tMappe\ntray\tFach"
    assert "Mappe" in server.translate("Open the folder.", glossary_id=terms.id)
    server.put(f"/v3/glossaries/{terms.id}/dictionaries", json={"entries": "folder\tMappe\nbill\tBeleg", **PAIR})
    kept = [entry("", forbidden=["Handy"]), entry("bill", "Beleg"), FOLDER, entry("folder", "Ablage")]
    assert terms.entries() == kept
    server.patch(f"/v3/glossaries/{terms.id}", json={"dictionaries": [{"entries": "folder\tOrdner", **PAIR}]})
    assert terms.entries()[2] == entry("folder", "Ordner", part_of_speech="noun", note="paper")
    terms.post("undo", change=terms.get("changes").json()["changes"][0]["id"])
    assert terms.entries() == kept


def test_two_people_may_change_different_fields_but_not_the_same(server):
    terms = Terms(server, FOLDER)
    [seen] = terms.find()
    assert terms.change(seen, note="theirs").ok and terms.change(seen, exact=True).ok
    both = FOLDER | {"note": "theirs", "exact": True}
    for refused in (terms.change(seen, note="mine"), terms.change(seen)):
        assert (refused.status_code, refused.json()["current"]) == (409, both)
    assert terms.entries() == [both]
    terms.change(terms.find()[0])
    assert terms.change(seen, note="mine").json() == {"message": "someone else has removed this entry", "current": None}


def test_a_gender_is_not_joined_to_another_persons_word(server):
    terms = Terms(server, entry("folder", "Mappe"))
    [seen] = terms.find()
    terms.change(seen, targets=["Ordner"])
    assert terms.change(seen, gender="feminine").status_code == 409


def test_a_repeated_request_changes_nothing_more(server):
    terms = Terms(server)
    assert [terms.add(FOLDER).json()["added"] for _ in range(2)] == [1, 0]
    [seen] = terms.find()
    assert [terms.change(seen, note="x").json()["changed"] for _ in range(2)] == [1, 0]
    again = server.post("/api/v1/glossaries", json={"name": "other", "id": terms.id}).json()
    assert (again["name"], again["dictionaries"][0]["entries"]) == ("terms", 1)


@pytest.mark.parametrize(
    "bad", [entry("a"), entry("", "b"), entry("a", "b\tc"), entry("a", "b" * 1001), entry("a", "b", note="n" * 10_000)]
)
def test_a_bad_entry_stops_the_whole_request(server, bad):
    terms = Terms(server)
    assert terms.post("changes", edits=[{"after": FOLDER}, {"after": bad}]).status_code == 400
    assert terms.entries() == []


def test_undo_spares_what_was_changed_since_and_can_be_undone(server):
    terms = Terms(server, FOLDER)
    change = upload(terms, "import", "folder,Ablage\ntray,Fach\nbill,Beleg").json()["change"]
    terms.change(terms.find("tray")[0], note="mine")
    after = terms.entries()
    undone = terms.post("undo", change=change).json()
    assert (undone["skipped"], terms.entries()) == (1, [FOLDER, entry("tray", "Fach", note="mine")])
    terms.post("undo", change=undone["change"])
    assert terms.entries() == after


def test_the_oldest_changes_are_forgotten(server, monkeypatch):
    monkeypatch.setattr(limits, "CHANGES", 2)
    terms = Terms(server)
    first, *_ = (terms.add(entry(term, "x")).json()["change"] for term in "abc")
    assert [change["term"] for change in terms.get("changes").json()["changes"]] == ["c", "b"]
    assert terms.post("undo", change=first).status_code == 404


def test_a_deleted_glossary_can_be_restored_until_it_expires(server, monkeypatch):
    terms = Terms(server, FOLDER)
    server.delete(terms.path)
    assert server.get(f"/v3/glossaries/{terms.id}").status_code == 404
    assert terms.id not in server.get("/v3/glossaries").text
    server.service.store.delete_expired()
    assert server.post(f"{terms.path}/restore").ok and terms.entries() == [FOLDER]
    server.delete(terms.path)
    monkeypatch.setattr(limits, "DELETED_SECONDS", 0)
    server.service.store.delete_expired()
    assert server.post(f"{terms.path}/restore").status_code == 404


def test_the_term_itself_is_found_first(server):
    crowd = [entry(f"a community item {number}", "Einheit") for number in range(300)]
    wanted = [entry("unit", "Größe"), entry("it", "es"), entry("IT", "EDV"), entry("top-level", "x", note="100%")]
    terms = Terms(server, *crowd, *wanted, entry("business unit", "Sparte"))

    def sources(text):
        return [one["entry"]["source"] for one in terms.find(text, limit=2)]

    assert (sources("IT"), sources("Unit")) == (["IT", "it"], ["unit", "business unit"])
    assert (sources("grosse"), sources("top level"), sources("%")) == (["unit"], ["top-level"], ["top-level"])
    assert terms.get("entries", q="einheit").json()["count"] == 300


def test_duplicates_are_marked_until_one_is_left(server):
    terms = Terms(server, FOLDER, entry("Folder", "Ablage"), entry("folder", "falten", part_of_speech="Verb"))
    assert len(terms.find(duplicates=True)) == 3
    terms.change(terms.find("Ablage")[0])
    assert terms.find(duplicates=True) == []


def test_a_preview_tells_what_the_import_then_does(server):
    terms = Terms(server, FOLDER, entry("tray", "Fach", note="kept"))
    text = "en,de\nfolder,Ablage\ntray,Fach\nbill,Beleg\nbill,Beleg\nbill,Rechnung\nlonely,\nbad,a\x01b\n"
    preview = upload(terms, "preview", text).json()
    assert [preview[kind]["count"] for kind in ("added", "replaced", "skipped")] == [2, 1, 4]
    assert [one["entry"]["source"] for one in preview["skipped"]["first"]] == ["lonely", "bill", "bad", "tray"]
    assert (preview["replaced"]["first"][0]["before"]["targets"], preview["repeated"]) == (["Mappe", "Akte"], 1)
    other = upload(terms, "preview", text, replace=False, merge=True).json()
    assert (other["replaced"]["count"], other["added"]["first"][0]["entry"]["targets"]) == (0, ["Beleg", "Rechnung"])
    assert len(terms.entries()) == 2

    terms.change(terms.find("folder")[0], note="new")
    assert upload(terms, "import", text, plan=preview["plan"]).status_code == 409
    done = upload(terms, "import", text, plan=upload(terms, "preview", text).json()["plan"]).json()
    assert (done["added"], done["changed"], done["skipped"]) == (2, 1, 4)
    assert terms.entries()[2] == entry("folder", "Ablage", forbidden=["Ordner"], part_of_speech="noun", note="new")


def test_an_accent_is_the_same_however_it_is_encoded(server):
    terms = Terms(server, entry("café", "Kaffeehaus"))
    upload(terms, "import", "en,de\ncafe\u0301,Cafe\u0301")
    assert terms.entries() == [entry("café", "Café")]


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.html", "a,b"), ("a.properties", "a=b,c"), ("a.txt", "When you are done, close the lid and wait a while.")],
)
def test_a_document_is_no_glossary(server, name, text):
    assert upload(Terms(server), "preview", text, name).json()["message"].startswith(f"{name}: ")


def test_after_any_edits_the_counts_and_matches_are_those_of_a_fresh_glossary(tmp_path, monkeypatch):
    store, pair, chance = glossary_store.GlossaryStore(Database(tmp_path)), ("en", "de"), random.Random(0)
    id, sources, changes = (
        store.create("a", {pair: []}).id,
        ["tray", "Tray", "paper tray", "paper-tray", "IT", "it"],
        [],
    )
    store.compiled(id, pair)
    monkeypatch.setattr(glossary_store, "Glossary", None)  # no edit may build it anew
    for step in range(80):
        old = chance.choice([(None, None)] * 3 + list(store.entries(id, pair).items()))
        new = Entry(chance.choice(sources), (f"Wort{step}",), part_of_speech=chance.choice([None, "noun"]))
        new = chance.choice([new, new, Entry("", (), (chance.choice("ab"),)), None])
        with suppress(ConflictError):
            undoes = changes and chance.random() < 0.25
            done = (
                store.undo(id, pair, chance.choice(changes))[0] if undoes else store.edit(id, pair, [Edit(*old, new)])
            )
            changes += filter(None, [done.change])
        entries, text = store.entries(id, pair).values(), "Fill the paper tray. The TRAY has it, says IT."
        assert store.compiled(id, pair).match(text, "en") == Glossary(entries).match(text, "en")
        assert set(store.compiled(id, pair)) == set(Glossary(entries))
        with store.reading(id, pair) as stored:
            counts = len(entries), len(preferred_targets(entries)), stored.find("", True, 0, 1)[0]
        assert store.get(id).dictionaries[pair][1:] == counts


def test_a_database_of_the_first_release_migrates(catalogue, tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    for _ in range(2):
        with serving(catalogue, tmp_path) as http:
            [glossary] = http.get("/api/v1/glossaries").json()["glossaries"]
            terms = Terms(http, id=glossary["id"])
            terms.add(entry("tray", "Fach"))
            assert [(own["target"], own["entries"]) for own in glossary["dictionaries"]][1] == ("ja", 1)
            assert http.get(f"/v3/glossaries/{terms.id}/entries", params=PAIR).json()["dictionaries"][0]["entries"] == (
                "two\tdrei\nfolder\tMappe\nsize\tGröße\ntray\tFach"
            )


def test_a_failed_migration_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    def fail(*_):
        raise sqlite3.OperationalError("database or disk is full")

    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(StoredEntries, "write", fail)
    with pytest.raises(InputError, match="disk is full"):
        Database(tmp_path)
    with closing(sqlite3.connect(tmp_path / "termweave.sqlite3")) as connection:
        assert connection.execute("PRAGMA user_version").fetchall() == [(1,)]
        assert connection.execute("SELECT sum(count) FROM dictionaries").fetchall() == [(4,)]
