"""--ray. One test starts Ray; in the others a stand-in for its pool runs the workers in this process."""

import os
import pickle
import socket
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

import pytest
from support import long_jobs
from support.long_jobs import OPTIONS, records, take_outputs

from termweave import Translator
from termweave.errors import InputError

TESTS = Path(long_jobs.__file__).parents[1]


class Backwards:
    """A pool to which everything travels as a pickle, and whose last chunk is done first. A death loses a chunk."""

    def __init__(self):
        self.rounds, self.deaths = [], 0

    def size(self):
        return 2

    def map(self, worker, chunks):
        self.rounds.append(sum(map(len, chunks.values())))
        worker, chunks = pickle.loads(pickle.dumps((worker, chunks)))
        if self.deaths:
            self.deaths -= 1
            chunks.popitem()
        return ((number, worker(chunk)) for number, chunk in reversed(chunks.items()))


@pytest.fixture
def pool(monkeypatch):
    pool = Backwards()
    monkeypatch.setattr("termweave.cli.translate.long_jobs.connected", lambda *_: nullcontext(pool))
    monkeypatch.setattr("termweave.bulk.cluster._ROUND", 250)
    monkeypatch.setattr("termweave.bulk.cluster._SMALLEST_CHUNK", 150)
    return pool


def test_two_nodes_give_a_plain_runs_bytes_though_one_is_killed_with_its_worker(translate):
    Path("in.jsonl").write_text(records(500))
    Path("regex.py").write_text("raise SystemExit('workers must not import from the current folder')")
    _, plain_said = translate("in.jsonl")
    plain = take_outputs()
    command = [sys.executable, TESTS / "support" / "two_nodes.py", "translate", "in.jsonl", "-o", "out", *OPTIONS]
    with tempfile.TemporaryDirectory() as short:  # Ray's sockets lie in it, and their paths have a limit
        # Each of Ray's processes would otherwise compile Ray anew, and a node that starts slowly is given up.
        environment = os.environ | {"RAY_TMPDIR": short, "PYTHONDONTWRITEBYTECODE": ""}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    distinct = len({(number // 2, number % 3 > 0) for number in range(500)})
    assert done.stderr.endswith(f"termweave: the cluster translated {distinct} texts\n{plain_said}"), done.stderr
    assert (done.returncode, done.stdout) == (0, "")
    assert take_outputs() == plain
    workers = list(Path("workers").iterdir())
    assert len({one.stem for one in workers}) == 2


@pytest.mark.parametrize("job", ["in.txt --n-best 2", "in.jsonl", "in/b/c.po", "in --memory memory.tsv"])
def test_workers_translate_everything_in_bounded_rounds(translate, pool, saved, job):
    _, plain_said = translate(*job.split())
    plain = take_outputs()
    code, said = translate(*job.split(), "--ray", "local")
    assert (code, said) == (0, f"termweave: the cluster translated {len(saved)} texts\n{plain_said}")
    assert take_outputs() == plain
    assert len(pool.rounds) > 1 and max(pool.rounds) <= 11 and sum(pool.rounds) == len(saved)


@pytest.mark.parametrize(("first", "second"), [("--ray local", ""), ("", "--ray local"), ("--ray local",) * 2])
def test_a_job_goes_on_with_or_without_the_cluster(translate, pool, saved, first, second):
    translate("in")
    plain, saved.limit = take_outputs(), 5
    assert translate("in", "--resume", *first.split())[0] == 130
    assert "the job goes on" in translate("in", "--resume", *second.split())[1]
    assert take_outputs() == plain
    assert len(saved) == len(dict(saved))


def test_a_dead_workers_texts_are_sent_again_but_not_for_ever(translate, pool):
    pool.deaths = 4
    assert "the cluster translated 23 texts" in translate("in.txt", "--ray", "local")[1]
    pool.deaths = 5
    code, said = translate("in.txt", "--ray", "local")
    assert (code, "died 5 times on the same texts" in said) == (2, True)


def test_a_refused_text_fails_only_its_own_file(translate, pool):
    Path("in/bad.po").write_text('msgid "one')
    Path("in/deep.html").write_text(f"<p>one two</p><p>one {'<b>two ' * 101}three{'</b>' * 101}</p>")
    code, said = translate("in")
    plain = take_outputs()
    on_cluster = translate("in", "--ray", "local")
    assert (code, "2 failed" in said) == (2, True)
    assert on_cluster[0] == 2 and on_cluster[1].endswith(said) and take_outputs() == plain


@pytest.mark.parametrize("source", ["in.txt", "in/a.html", "in"])
def test_an_output_that_cant_be_written_costs_no_work(translate, pool, source):
    assert (translate(source, "-o", "in.jsonl/out", "--ray", "local")[0], pool.rounds) == (2, [])


def test_a_node_with_another_installation_stops_the_job(translate, pool, monkeypatch):
    monkeypatch.setattr("termweave.bulk.worker.installation", lambda translator: "termweave 0.0.1")
    code, said = translate("in", "--ray", "local")
    assert (code, "it has termweave 0.0.1, but" in said, take_outputs()) == (2, True, {})


def test_a_node_without_the_model_stops_the_job(translate, pool, monkeypatch):
    def load(*arguments, threads, load=Translator.load, **options):
        if threads == 1:
            raise InputError("is not on this node", "model")
        return load(*arguments, **options)

    monkeypatch.setattr(Translator, "load", load)
    assert translate("in", "--ray", "local") == (2, "termweave: model: is not on this node\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in.txt --ray ray://127.0.0.1:{port}", "takes local, auto, or the HOST:PORT"),
        ("in.txt --ray 127.0.0.1:{port}", "no Ray cluster answers"),
        ("in.txt --ray local --endpoint http://127.0.0.1:{port}", "raise --parallel"),
        ("- --ray local", "name a file"),
    ],
)
def test_what_cant_run_on_a_cluster_is_refused(translate, arguments, cause):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        code, said = translate(*arguments.format(port=deaf.getsockname()[1]).split())
    assert (code, cause in said) == (2, True)
