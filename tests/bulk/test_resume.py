"""--resume: the same bytes as a plain run's, and no text translated twice."""

import hashlib
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.chat import Reply, chat_server
from support.long_jobs import FILES, OPTIONS, SENTENCES, take_outputs

from termweave import Glossary
from termweave.bulk.records import decode, encode, portable
from termweave.bulk.store import open_store
from termweave.documents import read

STATE = Path(".out.resume")
DIES_AT_THE_TENTH = """
import itertools, os, signal
from termweave.bulk.store import Store
from termweave.cli.app import main
add, calls = Store.add, itertools.count(1)
Store.add = lambda *given: add(*given) if next(calls) < 10 else os.kill(os.getpid(), signal.SIGKILL)
main()
"""


@pytest.fixture
def stop(translate, saved):
    def stop(*arguments):
        """Interrupts a job, and gives the keys of what it has saved."""
        saved.limit = 9
        assert translate(*arguments, "--resume")[0] == 130
        keys = set(dict(saved))
        saved.clear()
        return keys

    return stop


@pytest.mark.parametrize(
    "job", ["in.txt --n-best 2", "in.txt --memory memory.tsv", "in.jsonl", "in/b/c.po", "in --memory memory.tsv"]
)
def test_an_interrupted_job_ends_as_a_plain_one(translate, stop, saved, job):
    translate(*job.split())
    plain = take_outputs()
    before = stop(*job.split())
    code, said = translate(*job.split(), "--resume")
    assert (code, "goes on; 9 translations" in said, "changed" in said) == (0, True, False)
    assert take_outputs() == plain
    assert saved and before.isdisjoint(dict(saved))


def test_a_killed_job_goes_on_and_leaves_nothing_behind(translate):
    translate("in")
    plain = take_outputs()
    command = [sys.executable, "-c", DIES_AT_THE_TENTH, "translate", "in", "-o", "out", *OPTIONS, "--resume"]
    assert subprocess.run(command, capture_output=True).returncode == -9
    assert len(list(Path().rglob(".*.part"))) == 2
    assert "9 translations are saved" in translate("in", "--resume")[1]
    assert take_outputs() == plain


def train_on():
    """A model folder's weights are named after their content."""
    [old] = Path("model").glob("weights-*")
    data = old.read_bytes()[:-4] + bytes(4)
    old.with_name(name := f"weights-{hashlib.sha256(data).hexdigest()[:16]}.safetensors").write_bytes(data)
    Path("model/model.json").write_text(Path("model/model.json").read_text().replace(old.name, name))


@pytest.mark.parametrize(
    ("changed", "change", "options"),
    [
        ("input", lambda: Path("in.txt").write_text(f"five five two\n{FILES['in.txt']}"), ()),
        ("glossary", lambda: Path("terms.tsv").write_text("two\tvier\n"), ()),
        ("model", train_on, ()),
        ("options", lambda: None, ("--terms", "off")),
    ],
)
def test_a_change_is_noticed(translate, stop, saved, changed, change, options):
    stop("in.txt")
    change()
    said = translate("in.txt", *options, "--resume")[1]
    assert f"changed since the job stopped: the {changed}\n" in said
    assert ("starts again" in said) == (changed != "input")
    assert len(dict(saved)) == (24 - 9 if changed == "input" else 23)
    resumed = take_outputs()
    translate("in.txt", *options)
    assert resumed == take_outputs()


def test_a_run_with_a_forgotten_option_costs_no_work(translate, stop):
    stop("in.txt", "--beam", 2)
    stop("in.txt")
    assert "goes on; 9 translations" in translate("in.txt", "--beam", 2, "--resume")[1]


def test_a_correction_between_two_runs_is_kept(translate, stop):
    stop("in")
    Path("out/a.html").write_text("<p>corrected</p>")
    assert "kept as" in translate("in", "--resume")[1]
    assert Path("out/a.html.~1~").read_text() == "<p>corrected</p>"


def test_a_folder_with_a_bad_file_keeps_its_work_until_that_is_mended(translate, saved):
    Path("in/bad.po").write_text('msgid "one')
    assert translate("in", "--resume")[0] == 2
    before = len(saved)
    Path("in/bad.po").write_text('msgid "five five"\nmsgstr ""\n')
    assert (translate("in", "--resume")[0], len(saved) - before, list(Path("out").glob(".*"))) == (0, 1, [])


def test_an_endpoint_is_not_asked_again_for_what_it_has_answered(run, translate):
    Path("in.txt").write_text("The door is open.\nThe house is red.\n")
    job = ["translate", "in.txt", "-o", "out", "--from", "en", "--to", "de", "--model", "small", "--resume"]
    with chat_server(lambda asked: "Die Tür ist offen." if "door" in asked.text else Reply(401)) as server:
        assert run(*job, "--endpoint", server.url)[0] == 2
        server.script, server.asked = lambda asked: "Das Haus ist rot.", []
        assert run(*job, "--endpoint", server.url)[0] == 0
    assert Path("out").read_text("utf-8") == "Die Tür ist offen.\nDas Haus ist rot.\n"
    assert ["door" in asked.prompt and asked.text for asked in server.asked] == ["The house is red."]


def test_a_state_that_cant_be_used_is_refused_and_left_alone(translate, stop):
    stop("in.txt")
    with open_store(STATE) as store:
        assert "another termweave" in translate("in.txt", "--resume")[1]
        assert store.count() == 9
    with closing(sqlite3.connect(STATE)) as newer:
        newer.execute("PRAGMA user_version = 2")
    assert "format version 2" in translate("in.txt", "--resume")[1]
    STATE.write_text(SENTENCES[0] * 99)
    assert "delete it to start again" in translate("in.txt", "--resume")[1]
    assert take_outputs() == {str(STATE): SENTENCES[0].encode() * 99}


@pytest.mark.parametrize(
    ("source", "output", "cause"),
    [("in.txt", os.devnull, "needs a file or a folder"), ("in", "in", "in place"), ("in.txt", "no/out", "no/")],
)
def test_what_cant_be_resumed_is_refused(translate, source, output, cause):
    code, said = translate(source, "-o", output, "--resume")
    assert (code, cause in said) == (2, True)


def test_a_record_holds_every_field_of_a_translation(translator):
    [segment] = read(b"<p>Open <b>the folder</b><br>and <b>Qwxz</b>. It is red.</p>", "a.html").segments
    for text in (segment.text, "Open <b>the folder</b> of %s. Deny"):
        direct, carried = translator.translate([text, portable(text)], Glossary({"folder": "Mappe"}), n_best=2)
        assert direct.terms and direct.alternatives and direct.alignment and direct.sentences
        assert decode(encode(carried), text) == direct
