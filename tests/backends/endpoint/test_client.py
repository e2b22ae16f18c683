"""Servers that are slow, busy, broken or strict."""

import threading
import time
from email.utils import formatdate

import pytest
from support.chat import Reply, chat_server, completion, in_turn

from termweave import Endpoint, InputError, ModelError, Translator
from termweave.backends.endpoint import client

DOOR, OPEN, KEY = "The door is open.", "Die Tür ist offen.", "sk-not-a-real-key"


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(client, "_FIRST_PAUSE", 0.001)
    monkeypatch.setenv("TERMWEAVE_ENDPOINT_KEY", f"{KEY}\n")


def load(url, **settings):
    return Translator.load("small", source="en", target="de", endpoint=Endpoint(url, **settings))


def translate(url, texts=(DOOR,), **settings):
    return [result.text for result in load(url, **settings).translate(texts)]


def problem(status, message="", **fields):
    return Reply(status, {"error": {"message": message, **fields}})


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_an_address_as_people_give_it(ending):
    with chat_server(in_turn(OPEN)) as server:
        assert translate(server.url.removesuffix("/v1") + ending) == [OPEN]
    [asked] = server.asked
    assert (asked.path, asked.body["model"]) == ("/v1/chat/completions", "small")
    assert asked.headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    "settings",
    [
        {"url": "localhost:8080"},
        {"url": f"ftp://localhost/{KEY}"},
        {"url": f"http://me:{KEY}@localhost"},
        {"url": "http://localhost:port"},
        {"url": "http://localhost", "key": f"{KEY}\nX-Other: 1"},
        {"url": "http://localhost", "parallel": 0},
        {"url": "http://localhost", "timeout": float("nan")},
    ],
)
def test_bad_settings_are_refused_without_quoting_a_secret(settings):
    with pytest.raises(InputError) as error:
        Endpoint(**settings)
    assert KEY not in str(error.value)


def test_requests_run_in_parallel_up_to_the_limit_and_results_keep_their_order():
    together, running, most = threading.Barrier(3, timeout=20), [], []

    def script(asked):
        running.append(asked)
        most.append(len(running))
        together.wait()
        running.remove(asked)
        return asked.text.replace("Room", "Zimmer")

    with chat_server(script) as server:
        found = translate(server.url, [f"Room {number}" for number in range(9)], parallel=3)
    assert (found, max(most)) == ([f"Zimmer {number}" for number in range(9)], 3)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(as_date):
    times = []

    def script(asked):
        times.append(time.time())
        times.append(int(times[0]) + 1 if as_date else times[0] + 0.3)
        wait = formatdate(times[1], usegmt=True) if as_date else "0.3"
        return OPEN if times[2:] else Reply(429, headers=[("Retry-After", wait)])

    with chat_server(script) as server:
        assert translate(server.url) == [OPEN]
    assert times[2] >= times[1] - 0.01


@pytest.mark.parametrize(
    "failure", [None, Reply(429), Reply(503), Reply(500), Reply(200, b"{", [("Content-Length", "99")])], ids=str
)
def test_a_passing_failure_is_tried_again(failure):
    with chat_server(in_turn(failure, failure, OPEN)) as server:
        assert translate(server.url) == [OPEN]


def test_a_time_out_is_tried_again_and_then_reported():
    released = threading.Event()
    with chat_server(lambda asked: released.wait(20) and OPEN) as server:
        with pytest.raises(ModelError, match=r"no answer within 0\.05 s, 4 times"):
            translate(server.url, timeout=0.05)
        released.set()


FAILURES = [
    (problem(401, f"Incorrect key {KEY[:9]}"), "401: it refuses the key"),
    (problem(400, f"Bad header:\nBearer {KEY}"), "400: Bad header: Bearer ***"),
    (problem(404, "No such model"), "404: No such model; check the model's name"),
    (problem(429, "Pay up", code="insufficient_quota"), "429: Pay up"),
    (Reply(429, headers=[("Retry-After", "86400")]), "would keep a request waiting"),
    (Reply(500, b"<html>"), "500: no reason was given"),
    (Reply(200, b"<html>"), "doesn't answer as OpenAI's chat API does"),
    (Reply(200, {"choices": []}), "doesn't answer as OpenAI's chat API does"),
    (completion("x" * 5_000_000), "more than 4 MiB"),
]


@pytest.mark.parametrize(("reply", "cause"), FAILURES, ids=[cause for _, cause in FAILURES])
def test_a_lasting_failure_is_one_line_without_the_key(reply, cause):
    with chat_server(in_turn(reply)) as server, pytest.raises(ModelError) as error:
        translate(f"{server.url}?key={KEY}")
    assert cause in str(error.value) and str(error.value).startswith(server.url)
    assert KEY[:9] not in str(error.value) + repr(Endpoint(f"{server.url}?key={KEY}"))


def test_neither_a_redirect_nor_a_proxy_gets_a_local_servers_text(monkeypatch):
    with (
        chat_server(in_turn(OPEN)) as other,
        chat_server(in_turn(Reply(307, b"", [("Location", other.url)]))) as server,
    ):
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(ModelError, match="redirects are not followed"):
            translate(server.url)
    assert (len(server.asked), other.asked) == (1, [])


def test_parameters_that_a_model_refuses_are_left_out_from_then_on():
    def script(asked):
        refused = next((name for name in ("max_tokens", "temperature") if name in asked.body), None)
        return problem(400, "Unsupported", param=refused) if refused else OPEN

    with chat_server(script) as server:
        assert translate(server.url, [DOOR] * 2, parallel=1) == [OPEN] * 2
    assert len(server.asked) == 4 and "max_completion_tokens" in server.asked[-1].body


def test_a_text_that_the_server_refuses_costs_only_that_text():
    refusal = problem(400, type="exceed_context_size_error")
    with chat_server(lambda asked: OPEN if asked.text == DOOR else refusal) as server:
        long, short = load(server.url).translate(["A long one.", DOOR])
    assert (long.text, long.warnings[0].kind, short.text) == ("A long one.", "untranslated", OPEN)


def test_a_closed_stream_asks_for_no_more():
    released = threading.Event()
    with chat_server(lambda asked: OPEN if asked.text == DOOR or not released.wait(20) else "") as server:
        translator = load(server.url, parallel=1)
        stream = translator.stream([DOOR, *(f"Room {number}" for number in range(9))])
        next(stream)
        stream.close()
        released.set()
        translator.translate([DOOR])
    assert len(server.asked) <= 3
