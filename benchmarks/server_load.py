"""The server under load, on loopback: throughput, latency, memory, and what survives kill -9.

    python benchmarks/server_load.py SENTENCES.en STRINGS.en

SENTENCES is running text and STRINGS is interface strings, one a line. The clients run on the same cores as the server.
Throughput is given as a share of `Translator.translate` on the same sentences and glossaries, before and after.
"""

import argparse
import http.client
import json
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from html import escape
from itertools import cycle, islice
from pathlib import Path

import psutil
import requests

from termweave import Glossary, Translator

CLIENTS = 16
PAIR = {"source_lang": "EN", "target_lang": "DE"}
TERMS = ("people", "government", "year", "time", "file", "page")
TARGETS = ("Leute", "Kabinett", "Saison", "Frist", "Akte", "Blatt", "Gruppe", "Runde")
WEBLATE_BATCH = 20
WRITERS, WRITES = 4, 50  # in each round; all rounds together stay below the server's limit of glossaries


class Client:
    """On http.client, which leaves more of the processor to the server than requests would."""

    def __init__(self, port):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    def call(self, method, path, fields=None):
        self.connection.request(method, path, fields and json.dumps(fields), {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        body = response.read()
        if response.status >= 400:
            raise http.client.HTTPException(f"{response.status} {body[:200]}")
        return json.loads(body) if "json" in response.getheader("Content-Type", "") else body.decode()

    def translate(self, texts, **options):
        answer = self.call("POST", "/v2/translate", {"text": texts, **PAIR, **options})
        return [translation["text"] for translation in answer["translations"]]

    def create_glossary(self, entries):
        return self.call("POST", "/v2/glossaries", {"name": "load", "entries": entries, **PAIR})["glossary_id"]

    def close(self):
        self.connection.close()


@contextmanager
def serving(model, folder):
    log = Path(folder, "log")
    command = [sys.executable, "-m", "termweave", "serve", "--model", f"en-de={model}", "--port", "0", "--data", folder]
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            for _ in range(3000):
                if "Serving" in log.read_text() or process.poll() is not None:
                    break
                time.sleep(0.1)
            if "Serving" not in log.read_text():
                sys.exit(f"the server didn't start:\n{log.read_text()}")
            yield process, int(log.read_text().rpartition(":")[2])
        finally:
            process.terminate()


def timed(function, *arguments, **options):
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


def create_glossaries(port):
    """Each has other targets, so that an answer made with another request's glossary shows."""
    tables = [dict(zip(TERMS, TARGETS[first:] + TARGETS, strict=False)) for first in range(len(TARGETS))]
    with closing(Client(port)) as client:
        return {client.create_glossary("\n".join(map("\t".join, one.items()))): Glossary(one) for one in tables}


def send_singly(port, ids, sentences):
    """The sentences take the glossaries in turn. An error's answer is None."""
    answers, indices = [None] * len(sentences), iter(range(len(sentences)))

    def send(_):
        with closing(Client(port)) as client:
            for index in indices:
                with suppress(OSError, http.client.HTTPException):
                    [answers[index]] = client.translate([sentences[index]], glossary_id=ids[index % len(ids)])

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(send, range(CLIENTS)))
    return answers


def throughput(translator, port, glossaries, sentences, label):
    """`glossaries` are by their id on the server."""
    own = list(islice(cycle(glossaries.values()), len(sentences)))
    translator.translate(sentences[:32], own[:32])
    send_singly(port, list(glossaries), sentences[:32])
    expected, before = timed(translator.translate, sentences, own)
    answers, served = timed(send_singly, port, list(glossaries), sentences)
    _, after = timed(translator.translate, sentences, own)
    count, bulk = len(sentences), (before + after) / 2
    wrong = sum(answer not in (None, result.text) for answer, result in zip(answers, expected, strict=True))
    print(
        f"{CLIENTS} clients, {count} single sentences, {label}: {count / served:.1f} a second, "
        f"{bulk / served:.0%} of bulk ({count / before:.1f} before, {count / after:.1f} after); "
        f"{answers.count(None)} errors, {wrong} answers unlike bulk's; "
        f"{sum(bool(result.terms) for result in expected)} sentences with a term"
    )


def interface_strings(port, glossary, strings, label):
    options = {"tag_handling": "xml", "ignore_tags": ["x"], "glossary_id": glossary}
    batches = [strings[first : first + WEBLATE_BATCH] for first in range(0, len(strings), WEBLATE_BATCH)]
    with closing(Client(port)) as client:
        seconds = [timed(client.translate, list(map(escape, batch)), **options)[1] for batch in batches]
    print(
        f"{WEBLATE_BATCH} interface strings in one request, {label}: "
        f"median {statistics.median(seconds):.2f} s, slowest of {len(seconds)} {max(seconds):.2f} s"
    )


@contextmanager
def long_document(port, sentences):
    url = f"http://127.0.0.1:{port}/api/v1/documents"
    file = ("long.txt", "\n".join(sentences))
    url += "/" + requests.post(url, {"source": "en", "target": "de"}, files={"file": file}, timeout=60).json()["key"]
    time.sleep(1)
    yield
    if requests.get(url, timeout=60).json()["status"] != "translating":
        print("  (the document ended early, so that figure is too good; give more sentences)")
    requests.delete(url, timeout=60)


def memory(process, port, ids, strings, count):
    sizes, errors = [], 0
    for part in range(10):
        # No two requests are alike, so that a cache without a bound would show.
        numbers = range(part * count // 10, (part + 1) * count // 10)
        errors += send_singly(port, ids, [f"{strings[n % len(strings)]} {n}" for n in numbers]).count(None)
        sizes.append(psutil.Process(process.pid).memory_info().rss / 2**20)
    print(f"Resident MiB after each tenth of {count} requests:", *(f"{size:.0f}" for size in sizes), end="; ")
    print(f"{sizes[-1] - sizes[1]:+.1f} after the first fifth; {errors} errors")


def write_until_killed(process, port, after):
    """Gives the acknowledged glossaries. The kill comes after that many, while other writers are in mid-request."""
    acknowledged, enough = {}, threading.Event()

    def write(writer):
        with closing(Client(port)) as client, suppress(OSError, http.client.HTTPException):
            for number in range(WRITES):
                entries = "\n".join(f"term {line}\tWort {after} {writer} {number}" for line in range(500))
                acknowledged[client.create_glossary(entries)] = entries
                if len(acknowledged) >= after:
                    enough.set()

    with ThreadPoolExecutor(WRITERS) as pool:
        pool.map(write, range(WRITERS))
        enough.wait(60)
        process.kill()
    return acknowledged


def kills(model, rounds):
    acknowledged, lost = {}, set()
    moments = random.Random(0).sample(range(10, WRITERS * WRITES // 2), rounds)
    with tempfile.TemporaryDirectory() as folder:
        for after in [*moments, None]:
            with serving(model, folder) as (process, port), closing(Client(port)) as client:
                listed = {found["glossary_id"] for found in client.call("GET", "/v2/glossaries")["glossaries"]}
                for id, entries in acknowledged.items():
                    if id not in listed or client.call("GET", f"/v2/glossaries/{id}/entries") != entries:
                        lost.add(id)
                if after:
                    acknowledged |= write_until_killed(process, port, after)
    print(f"kill -9 while writing, {rounds} times: {len(lost)} of {len(acknowledged)} acknowledged glossaries lost")


def distinct_lines(path):
    lines = list(dict.fromkeys(filter(None, map(str.strip, path.read_text("utf-8").splitlines()))))
    random.Random(0).shuffle(lines)
    return lines


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("strings", type=Path)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--count", type=int, default=480, help="sentences for the throughput")
    parser.add_argument("--requests", type=int, default=5000, help="requests for the memory")
    parser.add_argument("--kills", type=int, default=5)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    sentences, strings = distinct_lines(options.sentences), distinct_lines(options.strings)
    with tempfile.TemporaryDirectory() as folder, serving(options.model, folder) as (process, port):
        translator, glossaries = Translator.load(options.model, source="en", target="de"), create_glossaries(port)
        ids = list(glossaries)
        throughput(translator, port, {None: None}, sentences[: options.count], "no glossary")
        throughput(translator, port, glossaries, sentences[: options.count // 2], f"{len(ids)} glossaries")
        interface_strings(port, ids[0], strings[:100], "alone")
        with long_document(port, sentences):
            interface_strings(port, ids[0], strings[:100], "beside a long document")
        memory(process, port, ids, [string for string in strings if len(string.split()) <= 4], options.requests)
    kills(options.model, options.kills)


if __name__ == "__main__":
    main()
