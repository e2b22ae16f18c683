"""The page, in headless Chromium."""

from playwright.sync_api import expect
from support.browsers import add_entry
from support.serving import KEY


def word(page, pane, text):
    return page.locator(f"{pane} [data-word]", has_text=text)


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
    page.fill("#source", "Mr. Smith comes on May 15. The house is old.")
    word(page, "#mirror", "house").hover(force=True)
    expect(page.locator("#target .lit")).to_have_text("Haus")
    expect(page.locator("#heat-map tbody th")).to_have_text(["Das", "Haus", "ist", "alt."])
    word(page, "#target", "Mai").hover()  # a browser would end sentences after "Mr." and "am 15."
    expect(page.locator("#heat-map thead th")).to_have_text(["Mr.", "Smith", "comes", "on", "May", "15."])
    expect(page.locator("#heat-map .current")).to_contain_text("Mai")
    page.focus("#target")
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#mirror .lit")).to_have_text("is")
    expect(page.locator("#counterpart")).to_have_text("ist: is")
    page.keyboard.press("Escape")
    expect(page.locator("#heat-map")).to_be_hidden()


def test_on_a_long_text_the_word_and_its_heat_map_and_any_error_are_in_sight(page):
    page.set_viewport_size({"width": 340, "height": 500})
    page.fill("#source", "The house is old." + "\n" * 60 + "The dog sleeps in the garden behind the old house today.")
    expect(page.locator("#copy")).to_be_enabled()
    page.locator("#target").press("End")
    for part in ("#target .lit", "#heat-map .current", "#heat-map thead th >> nth=-1"):
        expect(page.locator(part)).to_be_in_viewport()
    lit, box = (page.locator(part).bounding_box() for part in ("#target .lit", "#heat-map"))
    assert 0 < min(abs(box["y"] - lit["y"] - lit["height"]), abs(lit["y"] - box["y"] - box["height"])) < 20
    page.route("**/translate", lambda route: route.fulfill(status=500, json={"message": "it broke"}), times=1)
    page.locator("#source").press("Control+End")
    page.keyboard.press("Backspace")
    expect(page.get_by_text("it broke")).to_be_in_viewport()
    expect(page.locator("#target")).not_to_contain_text("Hund")
    page.click("#try-again")
    expect(page.locator("#target")).to_contain_text("Hund")


def test_a_request_that_hangs_is_told_of_and_made_again(page):
    page.clock.install()
    page.fill("#source", "The house is old.")
    expect(page.locator("#target")).to_contain_text("Haus")
    page.route("**/translate", lambda route: None, times=1)
    with page.expect_request("**/translate"):
        page.fill("#source", "The dog sleeps.")
    page.clock.fast_forward(11_000)
    expect(page.locator("#state")).to_contain_text("slow to answer")
    expect(page.locator("#target")).to_be_empty()
    page.clock.fast_forward(20_000)
    expect(page.locator("#target")).to_contain_text("Hund")


def test_a_refused_clipboard_leaves_the_translation_selected(page):
    page.evaluate(
        "navigator.clipboard.writeText = () => Promise.reject(new Error()), document.execCommand = () => false"
    )
    page.fill("#source", "The house is old.")
    page.click("#copy")
    expect(page.locator("#state")).to_contain_text("for you to copy")
    assert page.evaluate("String(getSelection())") == "Das Haus ist alt."


def test_marks_lie_under_their_words_after_a_line_that_runs_right_to_left(page):
    page.fill("#source", "שלום\nThe house is old.")
    word(page, "#mirror", "house").dblclick(force=True)
    assert page.evaluate("source.value.slice(source.selectionStart, source.selectionEnd)") == "house"


def test_text_is_never_markup(page):
    markup = '<img src="x" id="injected">'
    add_entry(page, "house", "<u>Haus</u>")
    page.fill("#source", f"The house {markup} is <b>old</b>.")
    page.set_input_files("#document-file", {"name": f"{markup}.pdf", "mimeType": "text/plain", "buffer": b"a"})
    expect(page.locator("#target")).to_contain_text(markup)
    page.locator("#target").press("Home")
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
    with page.expect_download() as waiting:
        page.get_by_role("button", name="Download a.md").click()
    assert (download := waiting.value).suggested_filename == "a.de.md"
    assert (text := download.path().read_text()).startswith("# ") and "Mappe" in text


def test_a_phone_in_dark_mode(page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.click("#example")
    expect(page.locator("#tally")).to_have_text("5 terms placed")
    expect(page.locator("#glossary")).not_to_contain_text("Leitstand")
    boxes = [page.locator(name).bounding_box() for name in ("#source", "#target", "#glossary", "#documents")]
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
