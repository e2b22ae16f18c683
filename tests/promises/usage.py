"""What a user does with termweave: the same when a release's files are recorded and when they are checked."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import requests

RELEASES = Path(__file__).with_name("releases")
PAIR = ("--from", "en", "--to", "de")
MODELS = ("transformer", "recurrent")
SENTENCES = ["one two three four", "four three one two", "two four one", "three one four two"]
TERMWEAVE = (sys.executable, "-m", "termweave")


def termweave(*arguments, folder):
    """Runs a command in `folder`, and gives its standard error."""
    finished = subprocess.run([*TERMWEAVE, *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished.stderr


def train(model, steps, folder):
    files = ("--train", "corpus.tsv", "-o", model)
    return termweave("train", f"{model}.toml", *PAIR, *files, "--steps", steps, folder=folder)


def write_report(name, folder):
    files = ("source.txt", "--glossary", "glossary.csv", "--report", name)
    termweave("translate", *files, "--model", "transformer", "--precision", "float32", "--threads", 1, folder=folder)


@contextmanager
def serving(folder):
    """Gives a function that sends a request to a server whose data lies in `folder`/server."""
    command = [*TERMWEAVE, "serve", "--model", "transformer", "--threads", "1", "--port", "0", "--data", "server"]
    environment = os.environ | {"TERMWEAVE_API_KEY": ""}
    with (
        subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, env=environment) as process,
        requests.Session() as session,
    ):
        try:
            log = ""
            while not (address := re.search(r"Serving .* (http://\S+)", log)):
                log += (line := process.stderr.readline())
                assert line, log
            session.trust_env = False

            def request(method, path, **options):
                response = session.request(method, address[1] + path, timeout=60, **options)
                assert response.ok, response.text
                return response

            yield request
        finally:
            process.terminate()


def read_glossaries(request):
    """All that a server holds of its glossaries."""
    glossaries = request("GET", "/v3/glossaries").json()["glossaries"]
    for glossary in glossaries:
        for dictionary in glossary["dictionaries"]:
            pair = {key: dictionary[key] for key in ("source_lang", "target_lang")}
            answer = request("GET", f"/v3/glossaries/{glossary['glossary_id']}/entries", params=pair).json()
            dictionary["entries"] = answer["dictionaries"][0]["entries"]
    return glossaries
