"""--endpoint, in each command that takes it."""

import json

import pytest
from support.chat import Reply, chat_server, in_turn
from support.projects import Folder
from support.serving import PAIR, serving

from termweave import Endpoint
from termweave.server.catalogue import Catalogue

DOOR, OPEN, KEY = "The door is open.", "Die Tür ist offen.", "sk-not-a-real-key"
MODEL = ("--from", "en", "--to", "de", "--model", "small")


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERMWEAVE_ENDPOINT_KEY", KEY)
    with chat_server(in_turn(OPEN)) as server:
        yield server


def test_a_record_brings_its_comment_and_the_prompt_may_be_the_users(run, server, tmp_path):
    (tmp_path / "in.jsonl").write_text(f'{json.dumps({"source": DOOR, "comment": "A sign"})}\n{{"source": "42"}}\n')
    (tmp_path / "prompt.txt").write_text("Be brief.\r\n---\r\n{comment} {after}\r\n\r\n{text}", "utf-16")
    code, out, errors = run("translate", "in.jsonl", *MODEL, "--endpoint", server.url, "--prompt", "prompt.txt")
    assert (code, errors, [json.loads(line)["translation"] for line in out.splitlines()]) == (0, "", [OPEN, "42"])
    assert [one["content"] for one in server.asked[0].body["messages"]] == ["Be brief.", f'"A sign" "42"\n\n{DOOR}']


def test_a_failure_is_one_line_and_leaves_the_old_output(run, server, tmp_path):
    server.script = in_turn(Reply(400, {"error": f"No such key: {KEY}"}))
    (tmp_path / "in.txt").write_text(DOOR)
    (tmp_path / "out.txt").write_text("old")
    code, _, errors = run("translate", "in.txt", "-o", "out.txt", *MODEL, "--endpoint", server.url)
    assert (code, errors) == (2, f"termweave: {server.url}/chat/completions: answered 400: No such key: ***\n")
    assert (tmp_path / "out.txt").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (MODEL[:4], "one of its models"),
        (MODEL[4:], "both languages"),
        ((*MODEL, "--via", "fr"), "--via doesn't work"),
        ((*MODEL, "--n-best", 2), "--n-best doesn't work"),
        ((*MODEL, "--terms", "grid"), "can't constrain"),
        ((*MODEL, "--prompt", "in.txt"), "in.txt: the prompt lacks the field {text}"),
    ],
)
def test_options_that_cant_work_send_nothing(run, server, tmp_path, arguments, cause):
    (tmp_path / "in.txt").write_text(DOOR)
    code, _, errors = run("translate", "in.txt", *arguments, "--endpoint", server.url)
    assert (code, cause in errors, server.asked) == (2, True, [])


def test_only_the_command_line_can_name_a_projects_endpoint(run, server, tmp_path):
    folder = Folder(tmp_path).configure("en.properties", "{lang}.properties", top=f'endpoint = "{server.url}"')
    folder["en.properties"] = f"# On a sign\ndoor = {DOOR}\n"
    code, _, errors = run("sync", "--model", "small")
    assert (code, "give sync --endpoint" in errors, server.asked) == (2, True, [])

    folder.configure("en.properties", "{lang}.properties", top='formality = "less"')
    assert run("sync", "--model", "small", "--endpoint", server.url)[0] == 0
    assert "On a sign" in server.asked[0].prompt and "informally" in server.asked[0].prompt
    assert "offen" in folder["de.properties"] and "with small" in folder["termweave.lock"]
    assert not any(secret.encode() in data for data in folder.contents().values() for secret in (KEY, server.url))


def test_the_server_passes_requests_on_and_blames_no_client_for_a_failure(server, tmp_path):
    with serving(Catalogue(["en-de=small", "en-fr=small"], endpoint=Endpoint(server.url)), tmp_path) as http:
        assert http.translate(DOOR) == OPEN
        http.translate(DOOR, target_lang="FR")
        assert "into French" in server.asked[-1].prompt
        server.script = in_turn(Reply(401))
        assert http.post("/v2/translate", json={"text": [DOOR], **PAIR}).status_code == 502
