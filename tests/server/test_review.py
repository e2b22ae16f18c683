"""Reviewing a document through the API."""

import io
import json
import time
from concurrent.futures import ThreadPoolExecutor

import docx
import polib
import pytest
import xlsxwriter
from support.serving import ScriptedCatalogue, serving, serving_process, wait_for

from termweave.server.http import limits

LINES = "Open the folder.\nClose the folder.\nOpen the report.\nClose the report.\n"


@pytest.fixture
def http(scripted_server):
    return scripted_server


def segments(http, path, since=0):
    return http.get(f"{path}/segments", params={"since": since}).json()["segments"]


def edit(http, path, number, text, revision=1, **fields):
    response = http.put(f"{path}/segments/{number}", json={"text": text, "revision": revision, **fields})
    assert response.ok, response.text
    return next(one for one in response.json()["segments"] if one["number"] == number)


def warnings(segment):
    return [(one["kind"], one["message"]) for one in segment["warnings"]]


@pytest.mark.parametrize(
    ("name", "content", "text", "written"),
    [
        ("a.txt", "Open the folder.\r\n", "Auf < & zu", "Auf < & zu\r\n"),
        ("a.json", '{"a": " Open the {name} folder"}', '"{name}" auf', '{"a": " \\"{name}\\" auf"}'),
        ("a.html", "<p>Open the <b>folder</b>.</p>", "<b>Mappe</b> <script>", "<p><b>Mappe</b> &lt;script"),
        ("a.md", "# Open the [folder](x.md) file\n", "[Mappe](x.md)\nauf", "# [Mappe](x.md) auf\n"),
        ("a.md", "Open the folder\\\r\nClose the file\r\n", "Auf\\\nZu", "Auf\\\r\nZu\r\n"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nOpen the folder.\n", "Auf!", "02,000\nAuf!\n"),
        ("a.yml", "en:\n  a: Open the folder\n", "Auf: zu", 'de:\n  a: "Auf: zu"\n'),
        ("a.xml", '<resources><string name="a">Open the folder</string></resources>', "Wie's", ">Wie\\'s<"),
    ],
)
def test_the_download_has_the_correction_as_its_format_spells_it(http, name, content, text, written):
    path = http.review(name, content)
    assert not warnings(edit(http, path, 1, text))
    assert written in http.get(f"{path}/result").content.decode()


def test_a_word_file_keeps_its_formatting(http):
    paragraph = (document := docx.Document()).add_paragraph("Open the ")
    paragraph.add_run("folder").bold = True
    paragraph.add_run(" file")
    document.save(data := io.BytesIO())
    path = http.review("a.docx", data.getvalue())
    edit(http, path, 1, "<b>Mappe</b> auf")
    [paragraph] = docx.Document(io.BytesIO(http.get(f"{path}/result").content)).paragraphs
    assert [(run.text, run.bold) for run in paragraph.runs] == [("Mappe", True), (" auf", None)]


def test_an_edit_is_told_of_tags_that_only_their_order_tells_apart(http):
    paragraph = (document := docx.Document()).add_paragraph("Open the ")
    paragraph.add_run("folder").font.strike = True
    paragraph.add_run(" and the ")
    paragraph.add_run("file").font.small_caps = True
    document.save(data := io.BytesIO())
    path, text = http.review("a.docx", data.getvalue()), "Auf mit <span>Mappe</span> und <span>Akte</span>"
    [(kind, message)] = warnings(edit(http, path, 1, text))
    assert kind == "tag-order" and "2 <span>" in message
    assert not warnings(edit(http, path, 1, text, confirmed=True))


def test_a_catalogue_says_what_is_confirmed_and_keeps_what_it_held(http):
    entries = [
        'msgid "Open the folder"\nmsgstr ""',
        'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""',
        'msgid "Close the folder"\nmsgstr "Zu damit"',
        '#, fuzzy\nmsgid "Open the report"\nmsgstr "Vielleicht"',
    ]
    path = http.review("app.pot", "\n\n".join(entries) + "\n")
    assert [one["state"] for one in segments(http, path)] == [*["machine"] * 3, "confirmed", "edited"]
    edit(http, path, 1, "Auf damit", confirmed=True)
    edit(http, path, 3, "%d Akten", confirmed=True)
    result = http.get(f"{path}/result")
    assert result.headers["Content-Disposition"].endswith("app.po")
    assert [(one.msgstr or one.msgstr_plural[1], one.fuzzy) for one in polib.pofile(result.text)] == [
        ("Auf damit", False),
        ("%d Akten", True),  # its singular is not confirmed
        ("Zu damit", False),
        ("Vielleicht", True),
    ]


def test_an_edit_is_checked_as_check_would(http):
    glossary = json.dumps([{"source": "folder", "targets": ["Mappe"], "forbidden": ["Ordner"]}])
    path = http.review("a.json", '{"a": "🎉 Open the folder {name}"}', glossary=glossary)
    assert warnings(edit(http, path, 1, "Mappe {nme}")) == [("placeholder", "has {nme} where the source has {name}")]
    assert [kind for kind, _ in warnings(edit(http, path, 1, "Ordner {name}"))] == ["term-missing", "term-forbidden"]
    segment = edit(http, path, 1, "🎉 Mappen {name}")
    [term] = segment["terms"]
    assert (term["source_span"], term["target_span"], segment["warnings"]) == ([11, 17], [2, 8], [])


@pytest.mark.parametrize(("text", "cause"), [("<b>Mappe", "tags don't pair up"), (" ", "empty"), ("a\0", "control")])
def test_a_text_that_the_file_cannot_hold_is_saved_and_stops_the_download(http, text, cause):
    path = http.review("a.html", "<p>Open the <b>folder</b>.</p>")
    assert cause in edit(http, path, 1, text)["warnings"][0]["message"]
    assert segments(http, path)[0]["text"] == text
    refusal = http.get(f"{path}/result")
    assert refusal.status_code == 409 and "segment 1 " in refusal.text and cause in refusal.text


def test_a_cell_that_a_formula_needs_is_not_dropped_in_silence(http):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        book.add_worksheet().write_row(0, 0, ["Open", '=A1="Open"'])
    path = http.review("a.xlsx", data.getvalue())
    assert "a formula" in edit(http, path, 1, "Offen")["warnings"][0]["message"]


def test_an_edit_keeps_what_it_replaced_unseen(http):
    path = http.review("a.txt", LINES)
    edit(http, path, 1, "Annas", editor="anna", serial=1, confirmed=True)
    segment = edit(http, path, 1, "Bens", editor="ben", serial=1, confirmed=True)
    assert (segment["text"], segment["rivals"], segment["state"]) == ("Bens", ["Annas"], "edited")
    assert edit(http, path, 1, "Bens!", editor="ben", serial=2)["rivals"] == ["Annas"]
    seen = segments(http, path)[0]["revision"]
    assert edit(http, path, 1, "Unser", seen, editor="anna", serial=2, discarded=["Annas"])["rivals"] == []


def test_an_edit_that_was_overtaken_changes_nothing(http):
    path = http.review("a.txt", LINES)
    edit(http, path, 1, "Zwei", editor="anna", serial=2)
    segment = edit(http, path, 1, "Eins", editor="anna", serial=1)
    assert (segment["text"], segment["rivals"]) == ("Zwei", [])


def test_a_new_term_translates_again_only_what_no_person_has_touched(http):
    path = http.review("a.txt", LINES + "Open the folder!\n")
    edit(http, path, 2, "Meins")
    revision = edit(http, path, 5, "Öffne den Ordner!", confirmed=True)["revision"]
    http.put(f"{path}/glossaries", json={"glossary_ids": [id := http.create_glossary("folder\tSchrank")]})
    changed = segments(http, path, revision)
    assert [(one["number"], one["outdated"]) for one in changed] == [(1, True), (2, True), (5, False)]
    assert all(warnings(one) == [("term-missing", '"folder" should be "Schrank"')] for one in changed)
    assert http.post(f"{path}/translate-again").json() == {"remaining": 0}
    first, second, *_, last = after = segments(http, path)
    assert "Schrank" in first["text"] and not any(one["outdated"] for one in after)
    assert (second["text"], last["text"]) == ("Meins", "Öffne den Ordner!") and "Schrank" in second["machine"]
    assert http.get(f"{path}/result").text.startswith(first["text"])
    http.delete(f"/v2/glossaries/{id}")
    assert not warnings(edit(http, path, 2, "Noch meins", 99))


def test_an_edit_during_a_new_translation_stays(http):
    path, gate = http.review("a.txt", LINES), http.service.catalogue.gate
    http.put(f"{path}/glossaries", json={"glossary_ids": [http.create_glossary("folder\tSchrank")]})
    gate.clear()
    with ThreadPoolExecutor() as pool:
        again = pool.submit(http.post, f"{path}/translate-again")
        wait_for(http.service.catalogue.is_waiting.is_set)
        edit(http, path, 1, "Meins")
        gate.set()
        assert again.result().ok
    first, second, *_ = segments(http, path)
    assert first["text"] == "Meins" and "Schrank" in second["text"]


def test_subtitles_are_translated_again_by_whole_sentences(http):
    cues = "1\n00:00:01,000 --> 00:00:02,000\nOpen the report and\n\n2\n00:00:02,000 --> 00:00:03,000\nthe folder.\n"
    path = http.review("a.srt", cues)
    http.put(f"{path}/glossaries", json={"glossary_ids": [http.create_glossary("folder\tSchrank")]})
    http.post(f"{path}/translate-again")
    assert " ".join(one["text"] for one in segments(http, path)) == "Öffne den Bericht and den Schrank."
    assert http.service.catalogue.requests[-1].text.startswith("Open the report and")


def test_an_acknowledged_edit_outlives_a_kill(tmp_path):
    with serving_process(tmp_path) as (process, http):
        path = http.review("a.txt", "Open the folder.\n")
        edit(http, path, 1, "Meins", confirmed=True)
        process.kill()
    with serving(ScriptedCatalogue(), tmp_path) as http:
        assert http.get(f"{path}/result").text == "Meins\n"
        assert http.get(path).json()["review"] == {"segments": 1, "confirmed": 1, "with_warnings": 0}


def test_a_review_is_kept_from_its_last_use_and_then_leaves_no_trace(http, tmp_path, monkeypatch):
    path, now = http.review("a.txt", "Open the Quillfeather."), time.time()
    for share in (0.9, 1.8):
        monkeypatch.setattr(time, "time", lambda share=share: now + share * limits.REVIEW_SECONDS)
        assert segments(http, path)
    monkeypatch.setattr(time, "time", lambda: now + 3 * limits.REVIEW_SECONDS)
    assert http.put(f"{path}/segments/1", json={"text": "a", "revision": 1}).status_code == 404
    http.service.jobs.delete_expired()
    assert not any(b"Quillfeather" in file.read_bytes() for file in tmp_path.iterdir())


def test_reviews_leave_room_for_other_documents(http, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENTS", 1)
    http.review("a.txt", LINES)
    assert http.get(f"{http.submit(LINES)}/segments").status_code == 409
    fields = {"source": "en", "target": "de", "review": "true"}
    assert "remove some" in http.post("/api/v1/documents", data=fields, files={"file": ("a.txt", "a")}).text


def test_a_refusal_names_no_option_of_the_command_line(http):
    catalogue = 'msgid ""\nmsgstr "Language: fr\\n"\n\nmsgid "Open"\nmsgstr "Ouvrir"\n'
    refusal = http.post("/api/v1/documents", data={"target": "de"}, files={"file": ("a.po", catalogue)})
    assert refusal.json()["message"] == "a.po: holds translations into fr, not de"
