"""The page, in headless Chromium."""

from playwright.sync_api import expect
from support.browsers import add_entry
from support.serving import KEY


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button, exact=True).click()
    return download.value


def test_the_translation_follows_the_glossary_and_the_language(page):
    page.keyboard.type("🎉 Open the folder.")
    expect(page.locator("#target")).to_contain_text("Ordner")
    add_entry(page, "folder", "Mappe")
    expect(page.locator("#target mark.placed")).to_have_text("Mappe")
    expect(page.locator("#mirror mark.placed")).to_have_text("folder")
    page.get_by_label("Remove folder").click()
    expect(page.locator("#target")).to_contain_text("Ordner")
    page.click("#glossary-undo")
    expect(page.locator("#tally")).to_have_text("1 term placed")
    page.select_option("#to", "fr")
    expect(page.locator("#target")).to_contain_text("dossier")
    page.select_option("#to", "de")
    page.reload()
    expect(page.locator("#entries")).to_contain_text("Mappe")


def test_pointer_and_keyboard_show_counterparts_and_the_sentences_attention(page):
    page.fill("#source", "The dog sleeps. The house is old.")
    expect(page.locator("#heat-map tbody th")).to_have_text(["Das", "Haus", "ist", "alt."])
    page.locator("#mirror span span", has_text="house").hover(force=True)
    expect(page.locator("#target .lit")).to_have_text("Haus")
    page.locator("#target span span", has_text="alt").hover()
    expect(page.locator("#mirror .lit")).to_have_text("old.")
    page.focus("#target")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#mirror .lit")).to_have_text("dog")
    expect(page.locator("#heat-map thead th")).to_have_text(["The", "dog", "sleeps."])


def test_text_is_never_markup(page):
    markup = '<img src="x" id="injected">'
    add_entry(page, "house", "<u>Haus</u>")
    page.fill("#source", f"The house {markup} is <b>old</b>.")
    page.set_input_files("#document-file", {"name": f"{markup}.pdf", "mimeType": "text/plain", "buffer": b"a"})
    expect(page.locator("#target")).to_contain_text(markup)
    expect(page.locator("#heat-map")).to_contain_text("<img")
    expect(page.locator("#jobs")).to_contain_text("is not of a known format")
    assert page.locator("main img, main b, main u").count() == 0


def test_a_dropped_file_is_translated_with_the_glossary(page):
    add_entry(page, "folder", "Mappe")
    files = page.evaluate_handle(
        "() => { const drop = new DataTransfer(); "
        "drop.items.add(new File(['# Open the folder'], 'a.md')); return drop }"
    )
    page.dispatch_event("#source", "drop", {"dataTransfer": files})
    download = downloaded(page, "Download translation")
    assert download.suggested_filename == "a.de.md"
    assert (text := download.path().read_text()).startswith("# ") and "Mappe" in text


def test_a_phone_in_dark_mode(page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.click("#example")
    expect(page.locator("#tally")).to_have_text("5 terms placed")
    expect(page.locator("#heat-map table")).to_be_visible()
    boxes = [page.locator(name).bounding_box() for name in ("#source", "#target", "#glossary-undo", "#heat-map")]
    assert all(box["x"] + box["width"] <= 340 for box in boxes) and boxes[1]["y"] > boxes[0]["y"]
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 19, 25)"


def test_the_page_asks_for_the_key(page, server):
    page.goto(server.url)
    for key, message in (("wrong", ""), (KEY, "That key is wrong.")):
        expect(page.locator("#key-error")).to_have_text(message)
        page.fill("#key", key)
        page.keyboard.press("Enter")
    expect(page.locator("#example")).to_be_visible()
    page.fill("#source", "Open the dashboard.")
    expect(page.locator("#target mark")).to_have_text("Leitstand")
