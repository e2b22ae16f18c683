"""Servers for tests, each on a free port of loopback."""

import os
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from types import MappingProxyType

import requests
from support.scripted import ScriptedBackend

from termweave import Translator
from termweave.server.catalogue import Catalogue
from termweave.server.running import Server, bind
from termweave.server.service import Service
from termweave.server.storage.database import Database

MODEL = "google-t5/t5-small"
KEY = "correct-horse"
PAIR = {"source_lang": "EN", "target_lang": "DE"}


WORDS = {"Open": "Öffne", "Close": "Schließe", "the": "den", "folder": "Ordner", "report": "Bericht", "file": "Datei"}


class ScriptedCatalogue(Catalogue):
    """English to German, word for word. A document waits while `gate` is closed."""

    def __init__(self):
        super().__init__([])
        self.gate, self.is_waiting = threading.Event(), threading.Event()
        self.gate.set()
        self._models["en", "de"] = Translator(backend := ScriptedBackend(self._translate))
        self.requests = backend.requests
        self.targets, self.all_targets = {"en": ["de"]}, ["de"]

    def _translate(self, request):
        if not self.gate.is_set():
            self.is_waiting.set()
        assert self.gate.wait(120)
        return re.sub(r"\w+", lambda word: WORDS.get(word[0], word[0]), request.text)


class Http(requests.Session):
    """Takes paths, and sends them to one server."""

    def __init__(self, url, key=None):
        super().__init__()
        self.url, self.trust_env = url, False
        if key:
            self.headers["Authorization"] = f"DeepL-Auth-Key {key}"

    def request(self, method, path, **options):
        return super().request(method, self.url + path, **{"timeout": 120} | options)

    def translate(self, text, **options):
        response = self.post("/v2/translate", json={"text": [text], **PAIR, **options})
        assert response.ok, response.text
        return response.json()["translations"][0]["text"]

    def create_glossary(self, entries):
        response = self.post("/v2/glossaries", json={"name": "terms", "entries": entries, **PAIR})
        assert response.status_code == 201, response.text
        return response.json()["glossary_id"]

    def submit(self, text):
        """Gives the path of the document."""
        response = self.post(
            "/api/v1/documents", data={"source": "en", "target": "de"}, files={"file": ("a.txt", text)}
        )
        assert response.status_code == 202, response.text
        return f"/api/v1/documents/{response.json()['key']}"

    def review(self, name, content, **fields):
        """Gives the path of the document, once it is translated."""
        fields = {"source": "en", "target": "de", "review": "true", **fields}
        response = self.post("/api/v1/documents", data=fields, files={"file": (name, content)})
        assert response.status_code == 202, response.text
        path = f"/api/v1/documents/{response.json()['key']}"
        wait_for(lambda: self.get(path).json()["status"] in ("done", "error"))
        return path

    def metric(self, name):
        return float(re.search(rf"^{re.escape(name)} (.*)", self.get("/metrics").text, re.MULTILINE)[1])


def wait_for(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.02)
    raise TimeoutError


def numbered_lines(count):
    return [f"The meeting in room {number} starts after lunch." for number in range(count)]


@contextmanager
def serving(catalogue, folder, glossaries=(), key=None, hosts=(), port=0):
    """In a thread, so that a test can lower a limit."""
    with bind("127.0.0.1", port, open_to_others=False) as listener:
        service = Service(catalogue, Database(folder), glossaries, [key] if key else [])
        server = Server(service, listener, hosts)
        thread = threading.Thread(target=server.serve_until_stopped)
        thread.start()
        try:
            wait_for(lambda: server.started or not thread.is_alive())
            with Http(server.url, key) as http:
                http.service = service
                yield http
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def serving_process(folder, key=None):
    """The real command. Its log is `folder`/log."""
    log = folder / "log"
    command = [sys.executable, "-m", "termweave", "serve", "--model", f"en-de={MODEL}", "--port", "0", "--data", folder]
    environment = os.environ | {"TERMWEAVE_API_KEY": key or ""}
    with log.open("w") as file, subprocess.Popen(command, stderr=file, env=environment) as process:
        try:
            wait_for(lambda: "Serving" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            with Http(re.search(r"http://\S+", log.read_text())[0], key) as http:
                yield process, http
        finally:
            process.kill()


class Terms:
    """A new stored glossary from English to German, through termweave's own routes."""

    PAIR = MappingProxyType({"source": "en", "target": "de"})

    def __init__(self, http, *entries, name="terms", id=None):
        fields = {"name": name, "dictionaries": [{**self.PAIR, "entries": entries}]}
        self.http, self.id = http, id or http.post("/api/v1/glossaries", json=fields).json()["id"]
        self.path = f"/api/v1/glossaries/{self.id}"

    def get(self, route, **query):
        return self.http.get(f"{self.path}/{route}", params={**self.PAIR, **query})

    def post(self, route, **fields):
        return self.http.post(f"{self.path}/{route}", json={**self.PAIR, **fields})

    def find(self, q="", **query):
        return self.get("entries", q=q, **query).json()["entries"]

    def entries(self):
        """Without the fields that are empty."""
        return [{name: value for name, value in one["entry"].items() if value} for one in self.find(limit=1000)]

    def add(self, entry):
        return self.post("changes", edits=[{"after": entry}])

    def change(self, listed, **fields):
        """Without fields, removes it."""
        after = listed["entry"] | fields if fields else None
        return self.post("changes", edits=[{"id": listed["id"], "before": listed["entry"], "after": after}])


def entry(source, *targets, **details):
    return {name: value for name, value in {"source": source, "targets": list(targets)}.items() if value} | details
