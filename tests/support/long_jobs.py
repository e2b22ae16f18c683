"""Inputs for long jobs, and a model that translates "one" to "five" in no time."""

import itertools
import json
import shutil
from pathlib import Path

from promises.usage import RELEASES

SENTENCES = [" ".join(words) for words in itertools.product(["one", "two", "three", "four", "five"], repeat=4)]
OPTIONS = ("--model", "model", "--precision", "float32", "--glossary", "terms.tsv", "--report", "report.jsonl")


def records(count):
    """Some have terms of their own, and each sentence comes twice."""
    return "".join(
        json.dumps({"id": number, "source": SENTENCES[number // 2], "terms": [["five", "eins"]][: number % 3]}) + "\n"
        for number in range(count)
    )


FILES = {
    "terms.tsv": "two\tdrei\n",
    "memory.tsv": f"{SENTENCES[1]}\taus dem Speicher\n",
    "in.txt": "".join(f"{one}\n" for one in [*SENTENCES[:20], "", "42", "one <b>two</b> %s", SENTENCES[0]]),
    "in.jsonl": records(24),
    "in/a.html": "".join(f"<p><b>{one}</b> <img src=x> <b>four</b></p>\n" for one in SENTENCES[:6]),
    "in/b/c.po": "".join(f'msgid "{one} %s %d"\nmsgstr ""\n\n' for one in SENTENCES[6:18]),
    "in/b/d.md": f"# one two\n\n[{SENTENCES[30]}](a.html) `code`\n",
    "in/style.css": "p {}",
}


def set_up(folder):
    shutil.copytree(RELEASES / "a858450" / "transformer", folder / "model", ignore=shutil.ignore_patterns("training"))
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def take_outputs():
    """Removes all that a job has left in the current folder, hidden files included, and gives it."""
    paths = [path for pattern in ("out", "out/**/*", ".*", "report.jsonl") for path in Path().glob(pattern)]
    contents = {str(path): path.read_bytes() for path in paths if path.is_file()}
    for name in contents:
        Path(name).unlink()
    shutil.rmtree("out", ignore_errors=True)
    return contents
