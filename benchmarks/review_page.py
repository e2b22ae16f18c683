"""A long document in review, in headless Chromium: opening, scrolling, typing, and what survives kill -9.

    python benchmarks/review_page.py STRINGS.en STRINGS.de GLOSSARY

The document is a PO file of the strings with their translations, all marked for review, so no time goes into
translating it. The browser runs on the same cores as the server.
"""

import argparse
import random
import shutil
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path

import polib
import requests
from playwright.sync_api import sync_playwright
from server_load import Client, serving

from termweave import Glossary

OPENINGS = 5
FRAMES, PIXELS_A_FRAME = 600, 60
LATE_FRAME = 25  # milliseconds: one and a half frames at 60 Hz
WRITERS = 4

# The time since the navigation began, at the frame after the first row has taken the focus.
WATCH_OPENING = """window.opened = new Promise((resolve) => addEventListener("focusin", ({ target }) => {
    if (target.closest(".segment")) requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
}))"""
SCROLL = """async ([frames, pixels]) => {
    const times = []
    let blank = 0
    while (times.length <= frames) {
        times.push(await new Promise(requestAnimationFrame))
        blank += !document.elementFromPoint(innerWidth / 2, innerHeight - 5).closest(".segment")
        scrollBy(0, pixels)
    }
    return [times.slice(1).map((time, index) => time - times[index]), blank]
}"""
BREAK_A_PLACEHOLDER = """() => new Promise((resolve) => {
    const start = performance.now()
    const notes = document.activeElement.closest(".segment").querySelector(".notes")
    const look = () => notes.textContent.includes("{stray}") && resolve(performance.now() - start)
    new MutationObserver(look).observe(notes, { childList: true })
    document.execCommand("insertText", false, "{stray} ")
})"""


def catalogue(sources, targets, count):
    lines = (path.read_text("utf-8").splitlines() for path in (sources, targets))
    file = polib.POFile()
    for source, target in list(dict(zip(*lines, strict=True)).items())[:count]:
        file.append(polib.POEntry(msgid=source, msgstr=target, flags=["fuzzy"]))
    return str(file)


def upload(port, content, glossary):
    """Gives the document's key."""
    terms = {entry.source: entry.targets[0] for entry in Glossary.load(glossary, source="en", target="de")}
    with closing(Client(port)) as client:
        id = client.create_glossary("\n".join(map("\t".join, terms.items())))
    fields = {"source": "en", "target": "de", "review": "true", "glossary_ids": id}
    url = f"http://127.0.0.1:{port}/api/v1/documents"
    key = requests.post(url, fields, files={"file": ("long.po", content)}, timeout=120).json()["key"]
    while (state := requests.get(f"{url}/{key}", timeout=120).json())["status"] in ("queued", "translating"):
        time.sleep(0.5)
    print("{segments:,} segments, {with_warnings:,} with warnings,".format(**state["review"]), len(terms), "terms")
    return key


def open_page(browser, url):
    """With an empty cache. Gives the page, and the seconds until its first row could be edited."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.add_init_script(WATCH_OPENING)
    page.goto(url)
    return page, page.evaluate("opened") / 1000


def scrolling(page):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    gaps, blank = page.evaluate(SCROLL, [FRAMES, PIXELS_A_FRAME])
    busy = {one["name"]: one["value"] for one in devtools.send("Performance.getMetrics")["metrics"]}["TaskDuration"]
    print(
        f"Scrolling {PIXELS_A_FRAME} pixels a frame: {1000 / statistics.mean(gaps):.0f} frames a second; of {FRAMES}, "
        f"{sum(gap > LATE_FRAME for gap in gaps)} late and {blank} with rows missing; the slowest {max(gaps):.0f} ms; "
        f"{1000 * busy / FRAMES:.1f} ms of the main thread's processor time a frame"
    )


def typing(page):
    waits = []
    for _ in range(10):
        page.keyboard.press("Alt+ArrowDown")
        waits.append(page.evaluate(BREAK_A_PLACEHOLDER))
    print(f"From a key to its warning: median {statistics.median(waits):.0f} ms, slowest of 10 {max(waits):.0f} ms")


def browse(url):
    with sync_playwright() as playwright:
        # The whole browser builds a window for each page, on the same cores.
        path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        page, first = open_page(browser, url)
        page.evaluate(BREAK_A_PLACEHOLDER)
        checked = page.evaluate("performance.now()") / 1000
        print(f"After a restart of the server: opens in {first:.2f} s, and an edit is checked after {checked:.2f} s")
        seconds = []
        for _ in range(OPENINGS):
            page.close()
            page, took = open_page(browser, url)
            seconds.append(took)
        print(f"Opening: median {statistics.median(seconds):.2f} s, slowest of {OPENINGS} {max(seconds):.2f} s")
        scrolling(page)
        typing(page)


def edit_until_killed(process, port, path, numbers, after):
    """Gives the acknowledged texts. The kill comes after that many, while other writers are in mid-request."""
    acknowledged, enough = {}, threading.Event()

    def write(_):
        with closing(Client(port)) as client, suppress(OSError, HTTPException):
            for number in numbers:
                client.call("PUT", f"{path}/{number}", {"text": (text := f"Text {number}"), "revision": 1})
                acknowledged[number] = text
                if len(acknowledged) >= after:
                    enough.set()

    with ThreadPoolExecutor(WRITERS) as pool:
        pool.map(write, range(WRITERS))
        enough.wait(120)
        process.kill()
    return acknowledged


def kills(model, folder, key, rounds, count):
    path, numbers = f"/api/v1/documents/{key}/segments", iter(range(1, count + 1))
    acknowledged, lost = {}, set()
    for after in [*random.Random(0).sample(range(20, 100), rounds), None]:
        with serving(model, folder) as (process, port), closing(Client(port)) as client:
            segments = client.call("GET", path)["segments"]
            lost |= {number for number, text in acknowledged.items() if segments[number - 1]["text"] != text}
            if after:
                acknowledged |= edit_until_killed(process, port, path, numbers, after)
    print(f"kill -9 while editing, {rounds} times: {len(lost)} of {len(acknowledged)} acknowledged edits lost")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("sources", "targets", "glossary"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--segments", type=int, default=5000)
    parser.add_argument("--kills", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        with serving(options.model, folder) as (_, port):
            key = upload(port, catalogue(options.sources, options.targets, options.segments), options.glossary)
        with serving(options.model, folder) as (_, port):
            browse(f"http://127.0.0.1:{port}/#review={key}")
        if options.kills:
            kills(options.model, folder, key, options.kills, options.segments)


if __name__ == "__main__":
    main()
