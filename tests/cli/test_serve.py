import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
import requests
from support.serving import KEY, Http, Terms, entry, numbered_lines, serving_process, wait_for

from termweave.server.running import bind


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--host", "0.0.0.0"], "other machines can reach 0.0.0.0"),
        (["--api-key", ""], "an API key must"),
        (["--api-key", "a", "--no-api-key"], "contradicts"),
        (["--model", "en-xx=a"], "unknown language 'xx'"),
    ],
)
def test_bad_options(run, tmp_path, arguments, cause):
    code, _, error = run("serve", "--port", 0, "--data", tmp_path, *arguments, "--model", tmp_path / "none")
    assert code == 2 and cause in error


def test_a_port_in_use(run, tmp_path):
    with bind("127.0.0.1", 0, open_to_others=False) as taken:
        taken.listen()
        code, _, error = run("serve", "--port", taken.getsockname()[1], "--data", tmp_path)
    assert code == 2 and "in use" in error


def test_a_newer_or_damaged_database_is_left_alone(run, tmp_path):
    path = tmp_path / "termweave.sqlite3"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "schema version 99" in run("serve", "--port", 0, "--data", tmp_path)[2]
    path.write_text("not a database, but someone's notes")
    assert "can't be used" in run("serve", "--port", 0, "--data", tmp_path)[2]
    assert path.read_text() == "not a database, but someone's notes"


def test_kill_loses_nothing_acknowledged_and_sigterm_finishes_work_in_flight(tmp_path):
    glossaries, entries = {}, []

    def write(url, writer):
        with Http(url, KEY) as http, suppress(requests.RequestException):
            for number in range(400):
                glossaries[http.create_glossary(f"folder\tMappe {number}")] = f"folder\tMappe {number}"
                Terms(http, id=shared).add(new := entry(f"term {writer} {number}", "Wort")).raise_for_status()
                entries.append(new)

    with serving_process(tmp_path, KEY) as (process, http), ThreadPoolExecutor() as pool:
        shared = Terms(http).id
        pool.map(write, [http.url] * 2, range(2))
        wait_for(lambda: len(entries) > 20)
        document = http.submit("\n".join(numbered_lines(40)))
        process.kill()

    with serving_process(tmp_path, KEY) as (process, http), ThreadPoolExecutor() as pool:
        assert {id: http.get(f"/v2/glossaries/{id}/entries").text for id in glossaries} == glossaries
        stored = Terms(http, id=shared).entries()
        assert all(one in stored for one in entries)
        wait_for(lambda: http.get(f"{document}/result").ok)
        assert "39" in http.get(f"{document}/result").text.splitlines()[39]

        in_flight = pool.submit(Http(http.url, KEY).translate, "\n".join(numbered_lines(60)))
        wait_for(lambda: http.metric("termweave_requests_in_flight") == 2)
        http.submit("\n".join(numbered_lines(80)))
        process.terminate()
        assert len(in_flight.result().splitlines()) == 60
        assert process.wait() == 0

    with closing(sqlite3.connect(tmp_path / "termweave.sqlite3")) as connection:
        assert connection.execute("SELECT status FROM documents").fetchall() == [("done",), ("done",)]
    log = (tmp_path / "log").read_text()
    assert "POST /v2/translate 200" in log
    assert not any(secret in log for secret in (KEY, "meeting", document.rpartition("/")[2], "Traceback"))
