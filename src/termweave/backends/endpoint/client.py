"""One chat completion over HTTP, with the patience that a busy server needs."""

import ipaddress
import json
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from email.message import Message
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib import request as http
from urllib.parse import parse_qsl, urlsplit

from termweave.backends.endpoint.settings import KEY_VARIABLE, Endpoint
from termweave.errors import EndpointError
from termweave.files import MEBIBYTE

_MOST_FAILURES = 4  # of one request: time-outs, broken connections and the server's own errors
_PATIENCE = 600  # seconds that one request may spend on being told to wait
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30.0  # seconds, where the server names none
_LARGEST_ANSWER = 4 * MEBIBYTE
_ROOM_TO_REASON = 8192  # tokens
_BUSY = (429, 503)
_OF_THIS_TEXT = ("context_length", "context_size", "context length", "content_filter")

Messages = tuple[tuple[str, str], ...]  # (role, content)


class Completion(NamedTuple):
    text: str
    is_cut_off: bool = False
    has_reasoned: bool = False  # in a field of its own


class _Response(NamedTuple):
    status: int
    headers: Message
    body: bytes


class Client:
    """Threads share it, so that all of them wait when one is told to."""

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._endpoint, self._model = endpoint, model
        # No handler follows redirects, which would take the key and the text to another host.
        self._opener = http.OpenerDirector()
        proxies = http.ProxyHandler({} if _is_loopback(endpoint.url) else None)
        for handler in (proxies, http.HTTPHandler(), http.HTTPSHandler()):
            self._opener.add_handler(handler)
        self._lock = threading.Lock()
        self._not_before, self._has_answered = 0.0, False
        self._refused: frozenset[str] = frozenset()  # parameters
        self.reasons = False  # set once the model is seen to spend its tokens on reasoning

    def complete(self, messages: Messages, most_tokens: int, is_dropped: Callable[[], bool]) -> Completion:
        """Empty where the server refuses this one text, as too long or as forbidden."""
        failures, refusals, started = 0, 0, time.monotonic()
        while True:
            self._wait(is_dropped)
            body = self._body(messages, most_tokens)
            try:
                status, headers, content = self._post(body)
            except (OSError, HTTPException) as error:
                cause = getattr(error, "reason", error)
                is_late = isinstance(cause, TimeoutError)
                if (failures := failures + 1) == _MOST_FAILURES or not (
                    is_late or self._has_answered or isinstance(cause, ConnectionResetError)
                ):
                    late = f"gave no answer within {self._endpoint.timeout:g} s, {failures} times"
                    raise self._error(late if is_late else f"can't be reached: {cause}") from None
                self._pause(_backoff(failures))
                continue
            self._has_answered = True
            if status == 200:
                return self._completion(content)
            problem = _problem(content)
            if status in _BUSY and "insufficient_quota" not in str(problem):
                pause = _retry_after(headers) or _backoff(refusals := refusals + 1)
                if time.monotonic() + pause - started > _PATIENCE:
                    raise self._error(f"answered {status}, and would keep a request waiting for over {_PATIENCE} s")
                self._pause(pause)
            elif status in (400, 413, 500) and any(sign in str(problem).lower() for sign in _OF_THIS_TEXT):
                return Completion("")
            elif status == 400 and (name := problem.get("param")) in ("max_tokens", "temperature") and name in body:
                with self._lock:
                    self._refused |= {name}
            elif (status >= 500 or status == 408) and (failures := failures + 1) < _MOST_FAILURES:
                self._pause(_backoff(failures))
            else:
                raise self._error(f"answered {status}: {self._explanation(status, problem)}")

    def _body(self, messages: Messages, most_tokens: int) -> dict[str, Any]:
        """OpenAI's reasoning models refuse a temperature and `max_tokens`, whose successor some servers ignore."""
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        return {
            "model": self._model,
            "messages": [{"role": role, "content": content} for role, content in messages],
            limit: most_tokens + _ROOM_TO_REASON * self.reasons,
            **({} if "temperature" in self._refused else {"temperature": 0}),
        }

    def _post(self, body: dict[str, Any]) -> _Response:
        endpoint = self._endpoint
        headers = {"Content-Type": "application/json", "User-Agent": "termweave"}
        headers |= {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        request = http.Request(endpoint.chat_url, json.dumps(body).encode(), headers)
        deadline, content = time.monotonic() + endpoint.timeout, bytearray()
        with self._opener.open(request, timeout=endpoint.timeout) as response:
            while piece := response.read1():
                content += piece
                if len(content) > _LARGEST_ANSWER:
                    raise self._error(f"sent an answer of more than {_LARGEST_ANSWER // MEBIBYTE} MiB")
                if time.monotonic() > deadline:  # the socket's time-out starts anew with every byte
                    raise TimeoutError
            if response.length:
                raise ConnectionResetError("the answer broke off")
            return _Response(response.status, response.headers, bytes(content))

    def _completion(self, content: bytes) -> Completion:
        try:
            answer = json.loads(content)
            choice = answer["choices"][0]
            message, spent = choice["message"], (answer.get("usage") or {}).get("completion_tokens_details") or {}
            text = message.get("content") or ""
            if isinstance(text, list):
                text = "".join(part["text"] for part in text if part["type"] == "text")
            reasoning = message.get("reasoning_content") or message.get("reasoning") or spent.get("reasoning_tokens")
            return Completion(text.strip(), choice.get("finish_reason") == "length", bool(reasoning))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            said = self._quoted(_problem(content))
            raise self._error("doesn't answer as OpenAI's chat API does" + (said and f": {said}")) from None

    def _wait(self, is_dropped: Callable[[], bool]) -> None:
        while not is_dropped():
            if (left := self._not_before - time.monotonic()) <= 0:
                return
            time.sleep(min(left, 1))
        raise CancelledError

    def _pause(self, seconds: float) -> None:
        with self._lock:
            self._not_before = max(self._not_before, time.monotonic() + seconds)

    def _explanation(self, status: int, problem: dict[str, Any]) -> str:
        if status in (401, 403):  # the server's own words may quote a part of the key
            return "it refuses the key" if self._endpoint.key else f"it wants a key; put one in {KEY_VARIABLE}"
        if 300 <= status < 400:
            return "redirects are not followed; name the final address"
        advice = "check the model's name, and that the address ends as its API's does, such as in /v1"
        return "; ".join(filter(None, [self._quoted(problem), advice * (status == 404)])) or "no reason was given"

    def _quoted(self, problem: dict[str, Any]) -> str:
        """The server's own message, on one line and without secrets."""
        said = str(problem.get("message") or problem.get("detail") or "")
        secrets = [self._endpoint.key, *(value for _, value in parse_qsl(urlsplit(self._endpoint.url).query))]
        for secret in filter(None, secrets):
            said = said.replace(secret, "***")
        return "".join(filter(str.isprintable, " ".join(said.split())))[:300]

    def _error(self, cause: str) -> EndpointError:
        return EndpointError(f"{self._endpoint}: {cause}")


def _is_loopback(url: str) -> bool:
    """Such a server is never asked through a proxy, or the text would leave the machine."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host.rpartition(".")[2] == "localhost"


def _problem(content: bytes) -> dict[str, Any]:
    """An error's fields, which servers put in "error" or at the top."""
    with suppress(ValueError, AttributeError, RecursionError):
        answer = json.loads(content)
        problem = answer.get("error") or answer
        return problem if isinstance(problem, dict) else {"message": problem}
    return {}


def _retry_after(headers: Message) -> float:
    """In seconds, or as a date. 0 where there is none."""
    value = headers.get("Retry-After", "").strip()
    with suppress(ValueError):
        is_seconds = value.replace(".", "", 1).isdecimal()
        return float(value) if is_seconds else max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return 0


def _backoff(times: int) -> float:
    return min(_FIRST_PAUSE * 2.0 ** (times - 1), _LONGEST_PAUSE) * random.uniform(0.75, 1.25)
