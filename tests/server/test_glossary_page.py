"""The page's glossary editor, in Chromium."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browsers import add_entry
from support.serving import Terms, entry

# What the first release's page left in localStorage, after an upload and some typing.
RELEASED = Path(__file__).parents[1] / "promises/releases/a858450/browser.json"
FOLDER = entry("folder", "Mappe", "Akte", forbidden=["Ordner"], part_of_speech="noun", note="paper", gender="feminine")
FILL_STORAGE = """() => {
    localStorage.filler = ""
    for (let size = 1 << 23; size; size >>= 1) try { localStorage.filler += "x".repeat(size) } catch {}
}"""
MARKUP = '<img src="x" onerror="throw 1">'


@pytest.fixture
def open_server(scripted_server):
    return scripted_server


def glossaries(http):
    return http.get("/api/v1/glossaries").json()["glossaries"]


def stored(http):
    """The entries of the latest glossary."""
    return Terms(http, id=glossaries(http)[-1]["id"]).entries()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def edit(page, term):
    press(page, f"Edit {term}")
    return page.get_by_role("form", name="Edit entry")


def rows(page):
    return page.locator("#entries tr")


def test_two_tabs_add_to_one_glossary_and_a_conflict_is_shown(page, open_server):
    other = page.context.new_page()
    other.goto(page.url)
    add_entry(page, "folder", "Mappe")
    add_entry(other, "tray | drawer", "Fach")
    expect(rows(page)).to_have_count(3)

    mine, theirs = edit(page, "folder"), edit(other, "folder")
    theirs.get_by_label("Translate as").fill("Akte")
    theirs.get_by_label("Note").fill("theirs")
    press(other, "Save")
    expect(theirs).to_be_hidden()
    mine.get_by_label("Translate as").fill("Ablage")
    press(page, "Save")
    expect(mine.get_by_role("alert")).to_contain_text("changed this entry to: folder → Akte")
    press(page, "Save mine")
    expect(mine).to_be_hidden()
    assert stored(open_server) == [
        entry("drawer", "Fach"),
        entry("folder", "Ablage", note="theirs"),
        entry("tray", "Fach"),
    ]
    assert len(glossaries(open_server)) == 1


def test_every_field_is_edited_by_keyboard_and_outlives_a_reload_and_a_lost_answer(page, open_server):
    Terms(open_server, entry("book", "buchen", part_of_speech="verb"), entry("bill", "Beleg"))
    page.reload()
    page.get_by_label("Find an entry").fill("BOOK")
    expect(rows(page)).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    for typed in ("Buch | a \\| b", "Heft", "n", "n"):
        page.keyboard.press("Tab")
        page.keyboard.type(typed)
    for key in ("Tab", "Space", "Tab", "x"):
        page.keyboard.press(key)

    page.reload()
    page.route("**/changes?*", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_role("form", name="Edit entry").get_by_label("Note").press("Enter")
    expect(page.get_by_role("button", name="Edit book")).to_be_focused()
    details = {"exact": True, "part_of_speech": "noun", "note": "x", "gender": "neuter"}
    assert stored(open_server)[1] == entry("book", "Buch", "a | b", forbidden=["Heft"], **details)


def test_a_double_click_removes_one_entry_and_everything_can_be_undone(page, open_server):
    entries = [FOLDER, entry("Folder", "Ablage"), entry("tray", "Fach")]
    Terms(open_server, *entries)
    page.reload()
    press(page, "2 duplicates")
    expect(rows(page)).to_have_count(2)
    page.get_by_role("button", name="Remove folder", exact=True).hover()
    page.mouse.down(), page.mouse.up()
    expect(rows(page)).to_have_text(["Folder Ablage Edit✕", "tray Fach Edit✕"], use_inner_text=True)
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    press(page, "Remove tray")
    expect(rows(page)).to_have_count(1)
    press(page, "Undo")
    expect(rows(page)).to_have_count(2)
    press(page, "History")
    press(page, "Undo “folder” removed")
    expect(rows(page)).to_have_count(3)
    press(page, "Manage")
    press(page, "Delete")
    expect(rows(page)).to_have_count(0)
    press(page, "Manage")
    press(page, "Restore terms")
    expect(rows(page)).to_have_count(3)
    assert stored(open_server) == entries


def test_each_export_comes_back_and_text_stays_text(page, open_server, tmp_path):
    entries = [
        entry("# of pages", "AGB; Bedingungen", note="=1+1\nsecond line", exact=True),
        entry(MARKUP, MARKUP, forbidden=[MARKUP + "!"], note=MARKUP, part_of_speech=MARKUP),
        FOLDER,
        entry("yes", "jawohl", forbidden=["ja"]),
    ]
    Terms(open_server, *entries, name=MARKUP)
    page.reload()
    for format in ("CSV", "XLSX", "TBX"):
        press(page, "Export")
        with page.expect_download() as download:
            press(page, format)
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        press(page, "Manage")
        page.get_by_label("Name of a new glossary").fill(format)
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog")).to_have_count(0)
        page.set_input_files("#glossary-file", path)
        expect(page.get_by_role("dialog")).to_contain_text("Adds 4 entries")
        assert stored(open_server) == []
        press(page, "Import")
        expect(rows(page)).to_have_count(4)
        assert stored(open_server) == entries
    expect(page.locator("#entries")).to_contain_text(MARKUP)
    assert page.locator("#glossary img").count() == 0


def test_the_browsers_own_glossary_moves_once_and_is_never_lost(page, open_server):
    keys = json.loads(RELEASED.read_text())
    for script, word in (("Hans", "文件夹"), ("Hant", "資料夾")):
        keys[f"glossary v1 en zh-{script}"] = json.dumps([entry("folder", word, forbidden=[])])
    page.evaluate("keys => Object.assign(localStorage, keys)", keys)
    page.evaluate(FILL_STORAGE)
    page.route("**/glossaries", lambda r: r.fulfill(status=500) if r.request.method == "POST" else r.continue_())
    page.reload()
    expect(page.locator("#glossary .notice")).to_contain_text("stays here")
    page.unroute_all()
    for tab in (page.context.new_page(), page):
        tab.goto(open_server.url)
        expect(tab.locator("#glossary .notice").last).to_contain_text("half typed")
    moved = [Terms(open_server, id=glossary["id"]) for glossary in glossaries(open_server)]
    assert moved[0].entries() == [
        entry("", forbidden=["Handy"]),
        entry("book", "buchen", part_of_speech="verb"),
        entry("drawer", "Fach"),
        entry("folder", "Mappe", "Akte", forbidden=["Ordner"], part_of_speech="noun"),
        entry("scanner", "Scanner", exact=True),
        entry("tray", "Fach"),
    ]
    others = zip(moved, ("fr", "zh", "zh"), strict=True)
    found = [one["entry"]["targets"] for terms, target in others for one in terms.find(target=target)]
    assert found == [["classeur"], ["文件夹"], ["資料夾"]]


def test_on_a_phone_with_blocked_storage_nothing_is_cut_or_lost(page, open_server):
    page.set_viewport_size({"width": 340, "height": 700})
    page.add_init_script(
        "for (const name of ['localStorage', 'sessionStorage'])"
        "  Object.defineProperty(window, name, { get() { throw new DOMException('no', 'SecurityError') } })"
    )
    page.reload()
    add_entry(page, "motor liability insurance", "Kraftfahrzeug-Haftpflichtversicherung")
    page.reload()
    form = edit(page, "motor liability insurance")
    parts = page.locator("#glossary").or_(form.get_by_label("Term"))
    assert parts.evaluate_all("all => all.map(one => one.scrollWidth - one.clientWidth)") == [0, 0]
    assert page.evaluate("document.documentElement.scrollWidth") == 340
