"""What every request passes first: who may ask, how much at once, and the record of what was answered."""

import asyncio
import ipaddress
import re
import time
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from termweave.server.http import limits
from termweave.server.http.logs import FAILURE, log, log_failure
from termweave.server.http.refusals import Refusal, refuse
from termweave.server.service import Service

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_WATCHING = ("/health", "/metrics")  # answered however busy the server is, and not logged
_POLLS = {("GET /api/v1/glossaries", 200), ("GET /api/v1/documents/{key}/segments", 200)}  # open pages repeat these
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d{1,5})?")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


class RequestGuard:
    def __init__(self, app: ASGIApp, service: Service, hosts: Collection[str] | None) -> None:
        """`hosts` are the names that the server answers to beside loopback's; None for any."""
        self._app, self._service = app, service
        self._hosts = None if hosts is None else {host.lower() for host in hosts}
        self._requests = self._held = 0  # only the event loop touches these
        service.metrics.in_flight.set_function(lambda: self._requests)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status, path = time.monotonic(), 0, scope["path"]
        state = scope.setdefault("state", {})
        state.update(size=0, size_limit=limits.SMALL_BODY)  # a route may raise the limit before it reads

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        self._requests += 1
        try:
            self._admit(path, Headers(scope=scope))
            await self._app(scope, self._bounded(receive, state), answer)
        except ClientDisconnect:
            status = 499
        except Refusal as refusal:
            await refuse(path, refusal)(scope, receive, answer)
        except Exception as error:
            log_failure(_route(scope), error)
            if not status:
                await refuse(path, Refusal(500, FAILURE))(scope, receive, answer)
        finally:
            self._requests -= 1
            self._held -= state["size"]
            self._record(_route(scope), status, time.monotonic() - began, quietly=path in _WATCHING)
        return None

    def _admit(self, path: str, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        if self._hosts is not None:
            # DNS rebinding: a web page can point its own name at loopback, and could then read the answers.
            name = found[1] or found[2] if (found := _HOST.fullmatch(host)) else ""
            if not (is_loopback(name) or name in self._hosts):
                raise Refusal(400, "the Host header names another server; --allow-host admits a name")
        # Any web page may post a form to loopback. Browser extensions, whose origins have other schemes, may pass.
        scheme, _, origin = headers.get("origin", "").lower().partition("://")
        is_foreign = scheme == "null" or (scheme in ("http", "https") and origin != host)
        if is_foreign and not self._service.needs_key and headers.get("sec-fetch-site") != "same-origin":
            raise Refusal(403, "requests from other sites' pages are refused while the server has no API key")
        if self._requests > limits.REQUESTS and path not in _WATCHING:
            raise _busy()

    def _bounded(self, receive: Receive, state: dict[str, int]) -> Receive:
        async def bounded() -> Message:
            try:
                async with asyncio.timeout(limits.BODY_PAUSE if not state.get("read") else None):
                    message = await receive()
            except TimeoutError:
                raise Refusal(408, "the rest of the body never came") from None
            size = len(message.get("body", b""))
            state.update(size=state["size"] + size, read=not message.get("more_body"))
            self._held += size
            if state["size"] > state["size_limit"]:
                raise Refusal(413, f"the request is past the limit of {state['size_limit']:,} bytes")
            if size and self._held > limits.HELD_BODIES:
                raise _busy()
            return message

        return bounded

    def _record(self, route: str, status: int, seconds: float, quietly: bool) -> None:
        self._service.metrics.requests.labels(route, status).inc()
        self._service.metrics.seconds.labels(route).observe(seconds)
        if not quietly and (route, status) not in _POLLS:
            log.info("%s %d %.0f ms", route, status, seconds * 1000)


def _busy() -> Refusal:
    return Refusal(429, "the server is too busy; try again shortly", {"Retry-After": "2"})


def _route(scope: Scope) -> str:
    """The route's pattern, since a real path or query may hold a key or a text."""
    method = scope["method"] if scope["method"] in _METHODS else "OTHER"
    return f"{method} {getattr(scope.get('route'), 'path', 'other')}"
