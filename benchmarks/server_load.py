"""The server under load, on loopback: throughput, latency, memory, and what survives kill -9.

    python benchmarks/server_load.py SENTENCES.en STRINGS.en

SENTENCES is running text and STRINGS is interface strings, one a line. The clients run on the same cores as the server.
Throughput is given as a share of `Translator.translate` on the same sentences and glossaries, before and after.
With --against, it is also compared with that of another checkout's server, in turns.
"""

import argparse
import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from html import escape
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlencode

import psutil
import requests

from termweave import Glossary, Translator

CLIENTS = 16
PAIR = {"source_lang": "EN", "target_lang": "DE"}
TERMS = ("people", "government", "year", "time", "file", "page")
TARGETS = ("Leute", "Kabinett", "Saison", "Frist", "Akte", "Blatt", "Gruppe", "Runde")
WEBLATE_BATCH = 20
NATIVE_PAIR = {"source": "en", "target": "de"}
PARTS = ("throughput", "latency", "memory", "large", "kills")
TURNS = 6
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
def serving(model, folder, checkout=None):
    log = Path(folder, "log")
    command = [sys.executable, "-m", "termweave", "serve", "--model", f"en-de={model}", "--port", "0", "--data", folder]
    environment = os.environ | ({"PYTHONPATH": str(checkout / "src")} if checkout else {})
    with log.open("w") as file, subprocess.Popen(command, stderr=file, env=environment) as process:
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


def compare(model, checkout, sentences):
    """Both servers get the same sentences, a share at a time, and take turns to go first."""
    with ExitStack() as stack:
        folders = [stack.enter_context(tempfile.TemporaryDirectory()) for _ in range(2)]
        ports = [stack.enter_context(serving(model, *own))[1] for own in zip(folders, (None, checkout), strict=True)]
        ids = {port: [None, *create_glossaries(port)] for port in ports}
        seconds, errors = {port: [] for port in ports}, 0
        for turn in range(TURNS + 1):  # the first warms them up
            for port in ports[:: 1 if turn % 2 else -1]:
                answers, took = timed(send_singly, port, ids[port], sentences[turn :: TURNS + 1])
                seconds[port] += [took] if turn else []
                errors += answers.count(None)
    ours, theirs = seconds.values()
    ratios = sorted(other / own for own, other in zip(ours, theirs, strict=True))
    print(
        f"{CLIENTS} clients, single sentences, most with a stored glossary: {sum(theirs) / sum(ours):.2f} times the "
        f"throughput of {checkout} (from {ratios[0]:.2f} to {ratios[-1]:.2f} in {TURNS} turns); {errors} errors"
    )


def large_glossary(port, sentences, size):
    chance = random.Random(0)
    words = sorted({word for sentence in sentences for word in sentence.split() if word.isalpha()})
    terms = list(dict.fromkeys(" ".join(chance.sample(words, 2)) for _ in range(2 * size)))[:size]
    with closing(Client(port)) as client:
        id, created = timed(client.create_glossary, "\n".join(f"{term}\tWört{n}" for n, term in enumerate(terms)))
        path = f"/api/v1/glossaries/{id}"
        _, first = timed(client.translate, ["Open it."], glossary_id=id)
        seconds = defaultdict(list)
        for number, term in enumerate(chance.sample(terms, 20)):
            for label, text in (("finding a term", term), ("finding one letter", term[0])):
                query = urlencode({**NATIVE_PAIR, "q": text, "limit": 20})
                seconds[label].append(timed(client.call, "GET", f"{path}/entries?{query}")[1])
            edit = {**NATIVE_PAIR, "edits": [{"after": {"source": f"new {term}", "targets": ["Wort"]}}]}
            seconds["an edit"].append(timed(client.call, "POST", f"{path}/changes", edit)[1])
            for label, room in (("the next translation", 100 + number), ("the one after it", 200 + number)):
                seconds[label].append(timed(client.translate, [f"Open room {room}."], glossary_id=id)[1])
    medians = ", ".join(f"{label} {1000 * statistics.median(own):.0f} ms" for label, own in seconds.items())
    print(f"{len(terms):,} entries: created in {created:.1f} s, first used in {first:.1f} s; medians: {medians}")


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


def write_until_killed(process, port, shared, after):
    """Gives the acknowledged glossaries, and the entries added to the `shared` one.

    The kill comes after that many glossaries, while other writers are in mid-request.
    """
    glossaries, terms, enough = {}, set(), threading.Event()

    def write(writer):
        with closing(Client(port)) as client, suppress(OSError, http.client.HTTPException):
            for number in range(WRITES):
                entries = "\n".join(f"term {line}\tWort {after} {writer} {number}" for line in range(500))
                glossaries[client.create_glossary(entries)] = entries
                for term in (f"term {after} {writer} {number} {edit}" for edit in range(3)):
                    edits = [{"after": {"source": term, "targets": ["Wort"]}}]
                    client.call("POST", f"/api/v1/glossaries/{shared}/changes", {**NATIVE_PAIR, "edits": edits})
                    terms.add(f"{term}\tWort")
                if len(glossaries) >= after:
                    enough.set()

    with ThreadPoolExecutor(WRITERS) as pool:
        pool.map(write, range(WRITERS))
        enough.wait(60)
        process.kill()
    return glossaries, terms


def kills(model, rounds):
    glossaries, terms, lost, lost_terms, shared = {}, set(), set(), set(), None
    moments = random.Random(0).sample(range(10, WRITERS * WRITES // 2), rounds)
    with tempfile.TemporaryDirectory() as folder:
        for after in [*moments, None]:
            with serving(model, folder) as (process, port), closing(Client(port)) as client:
                shared = shared or client.create_glossary("term\tWort")
                lost_terms |= terms.difference(client.call("GET", f"/v2/glossaries/{shared}/entries").split("\n"))
                listed = {found["glossary_id"] for found in client.call("GET", "/v2/glossaries")["glossaries"]}
                for id, entries in glossaries.items():
                    if id not in listed or client.call("GET", f"/v2/glossaries/{id}/entries") != entries:
                        lost.add(id)
                if after:
                    new_glossaries, new_terms = write_until_killed(process, port, shared, after)
                    glossaries |= new_glossaries
                    terms |= new_terms
    print(
        f"kill -9 while writing, {rounds} times: lost {len(lost)} of {len(glossaries)} acknowledged glossaries, "
        f"and {len(lost_terms)} of {len(terms)} single entries"
    )


def distinct_lines(path):
    lines = list(dict.fromkeys(filter(None, map(str.strip, path.read_text("utf-8").splitlines()))))
    random.Random(0).shuffle(lines)
    return lines


def measure(process, port, sentences, strings, options):
    glossaries = create_glossaries(port)
    ids = list(glossaries)
    if "throughput" in options.parts:
        translator = Translator.load(options.model, source="en", target="de")
        throughput(translator, port, {None: None}, sentences[: options.count], "no glossary")
        throughput(translator, port, glossaries, sentences[: options.count // 2], f"{len(ids)} glossaries")
    if "latency" in options.parts:
        interface_strings(port, ids[0], strings[:100], "alone")
        with long_document(port, sentences):
            interface_strings(port, ids[0], strings[:100], "beside a long document")
    if "memory" in options.parts:
        memory(process, port, ids, [string for string in strings if len(string.split()) <= 4], options.requests)
    if "large" in options.parts:
        large_glossary(port, sentences, options.entries)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("strings", type=Path)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--count", type=int, default=480, help="sentences for the throughput")
    parser.add_argument("--requests", type=int, default=5000, help="requests for the memory")
    parser.add_argument("--kills", type=int, default=5)
    parser.add_argument("--entries", type=int, default=100_000, help="in the large glossary")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    sentences, strings = distinct_lines(options.sentences), distinct_lines(options.strings)
    if options.against:
        compare(options.model, options.against, sentences[: options.count])
    if set(options.parts) - {"kills"}:
        with tempfile.TemporaryDirectory() as folder, serving(options.model, folder) as (process, port):
            measure(process, port, sentences, strings, options)
    if "kills" in options.parts:
        kills(options.model, options.kills)


if __name__ == "__main__":
    main()
