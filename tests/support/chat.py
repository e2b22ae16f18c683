"""A server on a free loopback port that speaks OpenAI's chat API, and answers from a script."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Asked(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def text(self):
        return re.search(r"<text>(.*)</text>\Z", self.prompt)[1]


class Reply(NamedTuple):
    status: int
    body: object = b""
    headers: tuple = ()


def completion(content, finish_reason="stop", **message):
    return Reply(200, {"choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}]})


def in_turn(*replies):
    """A script that gives these, and then the last for ever."""
    left = list(replies)
    return lambda asked: left.pop(0) if left[1:] else left[0]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = Asked(self.path, dict(self.headers), json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.asked.append(asked)
        if (reply := self.server.script(asked)) is None:
            return
        status, body, headers = completion(reply) if isinstance(reply, str) else reply
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(OSError):  # the client has given up
            self.send_response(status)
            for name, value in ({"Content-Length": str(len(body))} | dict(headers)).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def chat_server(script):
    """`script` takes an `Asked`, and gives a text, a `Reply`, or None to hang up. The server has `url` and `asked`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.asked, server.url = script, [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
