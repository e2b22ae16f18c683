import json
import time

import pytest
from support.serving import wait_for

from termweave.server.http import limits

PAIR = {"source": "en", "target": "de"}


def translate(server, text, **fields):
    return server.post("/api/v1/translate", json={"texts": [text], **PAIR, **fields})


def test_spans_and_links_point_at_the_right_words(server):
    source = "🎉 Open the folder."
    [result] = translate(server, source, glossary=[["folder", "Mappe"]]).json()["translations"]
    [term] = result["terms"]
    assert term["status"] == "placed"
    assert (source[slice(*term["source_span"])], result["text"][slice(*term["target_span"])]) == ("folder", "Mappe")
    links = [
        (source[slice(*result["source_words"][i])], result["text"][slice(*result["words"][j])])
        for i, j in result["alignment"]
    ]
    assert ("folder.", "Mappe.") in links


def test_sentences_are_those_that_were_translated(server):
    first, second = "🎉 Mr. Smith comes on <b>15 May</b>.", "The house is old."
    [result] = translate(server, source := f"{first} {second}").json()["translations"]
    pairs = [
        (source[slice(*one["source_span"])], result["text"][slice(*one["target_span"])]) for one in result["sentences"]
    ]
    assert pairs[0][0] == first[2:] and "Mai" in pairs[0][1]
    assert pairs[1:] == [(second, "Das Haus ist alt.")]


def test_a_requests_own_entries_win(server):
    fields = {"glossary": [["dashboard", "Cockpit"]], "glossary_ids": [server.create_glossary("dashboard\tTafel")]}
    assert "Cockpit" in translate(server, "Open the dashboard.", **fields).json()["translations"][0]["text"]


def test_formality(server, plain_romanian):
    asked = {"texts": ["You can close your window."], "source": "en", "formality": "less"}
    german, romanian = (server.post("/api/v1/translate", json=asked | {"target": one}) for one in ("de", "ro"))
    assert german.json()["translations"][0]["text"].startswith("Du kannst dein")
    assert romanian.status_code == 400


def test_an_unconfirmed_form_is_reported(server, plain_romanian):
    asked = {"texts": ["Open the folder."], "source": "en", "target": "ro", "glossary": [["folder", "sertar"]]}
    [result] = server.post("/api/v1/translate", json=asked).json()["translations"]
    assert [one["kind"] for one in result["warnings"]] == ["term-form"]


def test_a_missed_term_is_reported(server):
    entry = {"source": "house", "targets": ["Palast"]}
    [result] = translate(server, "The house is old.", glossary=[entry], terms="off").json()["translations"]
    assert [term["status"] for term in result["terms"]] == ["missing"]


@pytest.mark.parametrize(
    "fields",
    [{"beam": 9}, {"n_best": 9}, {"terms": "magic"}, {"terms": "vectors"}, {"model": "x"}, {"glossary": [["a"]]}],
    ids=str,
)
def test_refusals(server, fields):
    assert translate(server, "a", **fields).status_code == 400


def test_attention(server):
    found = server.post("/api/v1/align", json={"text": "The red house", "translation": "Das rote Haus", **PAIR}).json()
    assert [row.index(max(row)) for row in found["attention"]] == [0, 1, 2]


def test_a_glossary_file_is_read_and_its_faults_name_it(server):
    def read(text):
        return server.post("/api/v1/read-glossary", data=PAIR, files={"file": ("my.csv", text.encode("utf-16"))}).json()

    [entry] = read("German;English;forbidden\nTür;door;Tor\n")["glossary"]
    assert (entry["source"], entry["targets"], entry["forbidden"]) == ("door", ["Tür"], ["Tor"])
    assert read("en;fr\ndoor;porte\n")["message"].startswith("my.csv: has no column for de")


def test_a_document_reports_its_terms(server):
    fields = {**PAIR, "glossary": json.dumps([["folder", "Mappe"]])}
    answer = server.post("/api/v1/documents", data=fields, files={"file": ("a.json", '{"open": "Open the folder."}')})
    path = f"/api/v1/documents/{answer.json()['key']}"
    wait_for(lambda: server.get(path).json()["status"] == "done")
    assert server.get(path).json()["outcome"]["terms"] == {"placed": 1}
    assert "Mappe" in server.get(f"{path}/result").json()["open"]


def test_an_expired_document_leaves_no_trace(open_server, tmp_path, monkeypatch):
    path = open_server.submit("Quillfeather is here.")
    wait_for(lambda: open_server.get(f"{path}/result").ok)
    assert b"Quillfeather" in (tmp_path / "termweave.sqlite3").read_bytes()
    later = time.time() + limits.RESULT_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert open_server.get(f"{path}/result").status_code == 404
    open_server.service.jobs.delete_expired()
    assert not any(b"Quillfeather" in file.read_bytes() for file in tmp_path.iterdir())


def test_metrics_count_requests_by_route_and_terms_by_status(open_server):
    open_server.translate("Open the folder.", glossary_id=open_server.create_glossary("folder\tMappe"))
    open_server.get("/v2/glossaries/unknown")
    assert open_server.metric('termweave_terms_total{status="placed"}') == 1
    assert open_server.metric('termweave_requests_total{route="GET /v2/glossaries/{id}",status="404"}') == 1


def test_an_upload_in_a_guessed_encoding_says_so(server):
    file = "my.csv", "en;de\nthe door;die Tür\n".encode("cp1252")
    read = server.post("/api/v1/read-glossary", data=PAIR, files={"file": file})
    assert read.json()["glossary"][0]["targets"] == ["die Tür"]
    assert "Windows-1252 was assumed" in read.headers["Termweave-Warning"]
    file = "a.txt", "The café is open.".encode("cp1252")
    path = f"/api/v1/documents/{server.post('/api/v1/documents', data=PAIR, files={'file': file}).json()['key']}"
    wait_for(lambda: server.get(path).json()["status"] == "done")
    assert [one["kind"] for one in server.get(path).json()["outcome"]["warnings"]] == ["encoding"]
