"""Files and their review on the page, in Chromium, with a scripted model."""

import json

import pytest
from playwright.sync_api import expect
from support.browsers import add_entry, watched_page
from support.serving import wait_for

STRINGS = {
    "a": "Open the report.",
    "b": "Close the folder {name}.",
    "c": "Open the folder.",
    "d": "Stay as it is today.",
}


@pytest.fixture
def page(browser, scripted_server):
    with watched_page(browser, scripted_server.url) as page:
        yield page


def choose(page, name, content):
    page.set_input_files("#document-file", {"name": name, "mimeType": "text/plain", "buffer": content.encode()})


def review(page, name, content):
    choose(page, name, content)
    page.get_by_role("link", name=f"Review {name}").click()
    expect(page.locator("#segments textarea").first).to_be_focused()


def translation(page, number):
    return page.get_by_role("textbox", name=f"Translation {number}", exact=True)


def downloaded(page, button="Download"):
    with page.expect_download() as download:
        page.get_by_role("button", name=button, exact=True).click()
    return download.value.suggested_filename, download.value.path().read_text()


def test_a_review_by_keyboard(page):
    add_entry(page, "folder", "Schrank")
    review(page, "app.json", json.dumps(STRINGS))
    expect(page.get_by_role("rowheader")).to_have_text(["4", "1", "2", "3"])
    expect(page.locator("[data-number='3'] mark.placed")).to_have_text(["folder", "Schrank"])
    page.keyboard.press("Alt+ArrowDown")
    page.keyboard.press("Enter")
    expect(translation(page, 2)).to_be_focused()
    page.keyboard.press("Control+A")
    page.keyboard.type("Zu mit {nme}")
    faults = ["has {nme} where the source has {name}", '"folder" should be "Schrank"']
    expect(page.locator("#notes-2 .error")).to_have_text(faults)
    expect(translation(page, 2)).to_have_attribute("aria-invalid", "true")
    page.keyboard.press("Control+A")
    page.keyboard.type("Schrank {name} zu\n")
    name, text = downloaded(page)  # at once, before the edit's pause is over
    assert (name, json.loads(text)["b"]) == ("app.de.json", "Schrank {name} zu")
    expect(page.locator("#review-count")).to_contain_text("2 of 4 confirmed · 1 with warnings")
    expect(page.get_by_role("button", name="Confirm 2", pressed=True)).to_be_visible()


def test_a_selected_pair_becomes_a_term_and_spares_the_edits(page):
    review(page, "a.txt", "Open the folder\nClose the folder\nOpen the folder now\nClose the folder now\n")
    page.keyboard.press("Enter")
    translation(page, 2).fill("Zu den Schrank")
    words = page.locator("#source-2 span").bounding_box()
    page.mouse.dblclick(words["x"] + words["width"] - 10, words["y"] + 5)
    expect(page.locator("#review-add")).to_have_text("Add “folder → …”")
    translation(page, 2).press("End")
    page.keyboard.press("Control+Shift+ArrowLeft")
    expect(page.locator("#review-add")).to_have_text("Add “folder → Schrank”")
    page.keyboard.press("Control+g")
    page.keyboard.press("Enter")
    expect(translation(page, 4)).to_have_value("Schließe den Schrank now")
    expect(page.locator("#review-outdated")).to_be_hidden()
    assert downloaded(page)[1] == "Öffne den Ordner\nZu den Schrank\nÖffne den Schrank now\nSchließe den Schrank now\n"
    page.locator("#notes-2").get_by_role("button", name="Use").click()
    expect(translation(page, 2)).to_have_value("Schließe den Schrank")
    page.keyboard.press("Control+z")
    expect(translation(page, 2)).to_have_value("Zu den Schrank")
    page.get_by_role("link", name="Back to the files").click()
    expect(page.locator("#entries")).to_contain_text("Schrank")


def test_a_glossary_that_came_later_can_be_chosen(page, scripted_server):
    review(page, "a.txt", "Open the folder.")
    scripted_server.create_glossary("folder\tSchrank")
    page.get_by_label("Glossary of this document").select_option(label="Terms: terms")
    expect(page.locator("#notes-1 .error")).to_have_text('"folder" should be "Schrank"')
    page.get_by_role("button", name="Translate again").click()
    expect(translation(page, 1)).to_have_value("Öffne den Schrank.")


def test_a_long_document_keeps_few_rows_and_finds_all(page):
    review(page, "a.txt", "".join(f"Open the file {number}.\n" for number in range(1, 201)))
    expect(page.get_by_role("table")).to_have_attribute("aria-rowcount", "201")
    translation(page, 1).fill("Meins")
    wait_for(lambda: page.evaluate("scrollBy(0, 1e6)") or translation(page, 200).count())
    assert page.get_by_role("row").count() < 100
    page.keyboard.press("Control+f")
    page.keyboard.type("FILE 150\n")
    expect(translation(page, 150)).to_be_focused()


def test_a_refused_edit_is_told_and_sent_again(page):
    review(page, "a.txt", "Open the folder.")
    page.route("**/segments/1", lambda route: route.fulfill(status=500, json={"message": "the disk is full"}))
    translation(page, 1).fill("Meins")
    expect(page.get_by_role("alert").filter(has_text="can’t be saved: the disk is full")).to_be_in_viewport()
    page.reload()
    expect(page.locator("#review-error")).to_contain_text("the disk is full")
    page.unroute("**/segments/1")
    expect(translation(page, 1)).to_have_value("Meins")


def test_a_files_row_says_what_became_of_it(page):
    choose(page, "numbers.txt", "1 2 3")
    choose(page, "app.pot", 'msgid "Open"\nmsgstr ""\n')
    expect(page.locator("#jobs li").last).to_contain_text("English → German · there was nothing to translate")
    assert downloaded(page, "Download app.pot")[0] == "app.de.po"
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove app.pot").click()
    expect(page.locator("#jobs strong")).to_have_text(["numbers.txt"])


def test_a_review_on_a_phone_keeps_text_as_text(page):
    page.set_viewport_size({"width": 340, "height": 700})
    markup = "<img src=x id=injected>"
    review(page, f"{markup}.json", json.dumps({markup: f"Open the {markup} {'long' * 30}"}))
    translation(page, 1).fill("<u>Auf</u>")
    expect(page.locator("#notes-1 .error")).to_contain_text(markup)
    assert page.locator("main img, main u").count() == 0
    boxes = [one.bounding_box() for one in (page.locator("#source-1"), translation(page, 1), page.locator(".confirm"))]
    assert all(box["x"] + box["width"] <= 340 for box in boxes) and boxes[1]["y"] > boxes[0]["y"]
