"""Who is let in, and what happens past each limit."""

import logging
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
import requests
from support.serving import KEY, PAIR, Http, numbered_lines, serving, wait_for

from termweave.server.api.translating import Translating
from termweave.server.http import limits

OPEN_ROUTES = {"/health", "/languages", "/frontend/settings", "/download_file/{name}"}


def test_every_other_route_needs_the_key(server):
    paths = server.get("/openapi.json").json()["paths"]
    with Http(server.url, "wrong") as http:
        answers = {
            (path, http.request(method, re.sub(r"{\w+}", "x", path)).status_code)
            for path, methods in paths.items()
            for method in methods
        }
    assert len(paths) > 20 and {path for path, status in answers if status != 403} == OPEN_ROUTES


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:5000", 200),
        ("[::1]:80", 200),
        ("MT.example", 200),
        ("other.example", 400),
        ("localhost.example", 400),
    ],
)
def test_the_host_header_is_checked(catalogue, tmp_path, host, status):
    with serving(catalogue, tmp_path, hosts=["mt.example"]) as http:
        assert http.get("/health", headers={"Host": host}).status_code == status


def test_other_sites_pages_are_refused_without_a_key(open_server):
    origins = {"https://other.example": 403, "null": 403, open_server.url: 200, "moz-extension://abc": 200}
    assert {one: open_server.post("/v2/usage", headers={"Origin": one}).status_code for one in origins} == origins


def test_a_body_without_a_length_is_bounded_too(open_server):
    assert open_server.post("/v2/translate", data=(b"a" * 1024 for _ in range(200))).status_code == 413


def test_an_upload_may_be_larger_than_a_text_but_has_a_limit(open_server):
    def upload(size):
        return open_server.post("/v2/document", data=PAIR, files={"file": ("a.html", b"<!--%b-->" % (b"a" * size))})

    assert (upload(2 * limits.TEXT_BODY).status_code, upload(limits.UPLOAD_BODY).status_code) == (200, 413)


def begin_request(server):
    connection = HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    connection.request("POST", "/v2/translate", b"text", {"Content-Length": "100"})
    return closing(connection)


def test_a_full_queue_is_429_and_health_still_answers(open_server, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS", 1)
    with begin_request(open_server):
        wait_for(lambda: open_server.metric("termweave_requests_in_flight") == 2)
        assert open_server.get("/v2/usage").status_code == 429
        assert "busy" in open_server.get("/languages").json()["error"]
        assert open_server.get("/health").ok
    wait_for(lambda: open_server.get("/v2/usage").ok)


def test_a_body_that_never_comes_is_given_up(open_server, monkeypatch):
    monkeypatch.setattr(limits, "BODY_PAUSE", 0.05)
    with begin_request(open_server) as connection:
        assert connection.getresponse().status == 408


def test_stored_things_have_limits(open_server, monkeypatch):
    for name, value in {"GLOSSARIES": 1, "GLOSSARY_SIZE": 20, "DOCUMENTS": 1}.items():
        monkeypatch.setattr(limits, name, value)
    id = open_server.create_glossary("folder\tMappe")
    assert open_server.post("/v2/glossaries", json={"name": "b", "entries": "a\tb", **PAIR}).status_code == 456
    more = {"name": "grown", "dictionaries": [{"entries": "battery\tAkku", **PAIR}]}
    assert open_server.patch(f"/v3/glossaries/{id}", json=more).status_code == 413
    assert open_server.get(f"/v2/glossaries/{id}").json()["name"] == "terms"
    open_server.submit("a")
    assert open_server.post("/v2/document", data=PAIR, files={"file": ("a.txt", "a")}).status_code == 429


def test_a_failure_is_logged_without_the_text_or_the_key(server, monkeypatch, caplog):
    def fail(self, texts, *_, **__):
        raise KeyError(texts[0].original)

    monkeypatch.setattr(Translating, "translate", fail)
    caplog.set_level(logging.INFO, "termweave")
    response = server.post("/v2/translate", params={"auth_key": KEY, "text": "Quillfeather", **PAIR})
    assert response.status_code == 500 and "KeyError" in caplog.text
    assert not re.search(f"Quillfeather|{KEY}", caplog.text + response.text)


def test_concurrent_requests_each_get_their_own_text_and_glossary(server):
    targets = ["Mappe", "Akte", "Hefter", "Ablage"]
    ids = [server.create_glossary(f"folder\t{target}") for target in targets]

    def translate(number):
        with Http(server.url, KEY) as http:
            return http.translate(f"The folder has {100 + number} pages.", glossary_id=ids[number % 4])

    with ThreadPoolExecutor(16) as pool:
        for number, text in enumerate(pool.map(translate, range(32))):
            assert str(100 + number) in text and [one for one in targets if one in text] == [targets[number % 4]]


def test_a_long_document_holds_up_neither_texts_nor_short_documents(open_server):
    long = open_server.submit("\n".join(numbered_lines(5000)))
    wait_for(lambda: open_server.get(long).json()["progress"])
    assert open_server.translate("The house") == "Das Haus"
    short = open_server.submit("The house")
    wait_for(lambda: open_server.get(f"{short}/result").ok)
    assert open_server.get(long).json()["progress"] < 0.2
    assert open_server.get(f"{long}/result").status_code == 409
    open_server.delete(long)


def test_work_stops_when_the_client_has_gone(open_server):
    text = "\n".join(numbered_lines(2500))
    with pytest.raises(requests.Timeout):
        open_server.post("/v2/translate", json={"text": [text], **PAIR}, timeout=0.5)
    wait_for(lambda: 'status="499"' in open_server.get("/metrics").text)
    assert open_server.metric("termweave_characters_total") < len(text) / 2
