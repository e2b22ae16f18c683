"""All that a running server holds, and how routes reach it."""

import hashlib
import hmac
import threading
import time
from collections.abc import Callable, Sequence
from typing import Annotated

from anyio import from_thread
from fastapi import Depends, Request

from termweave.server.api.translating import Translating
from termweave.server.catalogue import Catalogue
from termweave.server.http.metrics import Metrics
from termweave.server.http.refusals import Refusal
from termweave.server.review.reviews import Reviews
from termweave.server.storage.database import Database
from termweave.server.storage.document_jobs import DocumentJobs
from termweave.server.storage.glossary_files import load_for_pairs
from termweave.server.storage.glossary_store import GlossaryStore

_CLIENT_CHECK_SECONDS = 0.5
_CLIENT_CLOSED = 499
_CHALLENGE = {"WWW-Authenticate": "Bearer"}  # tells the page to ask for a key


class Service:
    def __init__(
        self, catalogue: Catalogue, database: Database, glossaries: Sequence[str] = (), keys: Sequence[str] = ()
    ) -> None:
        self.catalogue, self.metrics, self.store = catalogue, Metrics(), GlossaryStore(database)
        self.translating = Translating(catalogue, load_for_pairs(glossaries, catalogue), self.store, self.metrics)
        self.reviews = Reviews(database, self.translating)
        self.jobs = DocumentJobs(database, self.translating, self.reviews)
        self.heavy = threading.Semaphore(2)  # for parsing files and aligning, which no scheduler bounds
        self._keys = [_digest(key) for key in keys]

    @property
    def needs_key(self) -> bool:
        return bool(self._keys)

    def check_key(self, key: str | None, missing_status: int = 403) -> None:
        if self._keys and not key:
            raise Refusal(missing_status, "this server needs an API key", _CHALLENGE)
        # Digests are all equally long, and every one is compared, so the timing reveals nothing of a key.
        if self._keys and not sum(hmac.compare_digest(_digest(key or ""), ours) for ours in self._keys):
            raise Refusal(403, "the API key is wrong", _CHALLENGE)


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _client_check(request: Request) -> Callable[[], None]:
    """Clients that time out send the request again, so work for one that has gone would pile up."""
    checked = time.monotonic()

    def check() -> None:
        nonlocal checked
        if time.monotonic() - checked > _CLIENT_CHECK_SECONDS:
            checked = time.monotonic()
            if from_thread.run(request.is_disconnected):
                raise Refusal(_CLIENT_CLOSED, "the client has gone")

    return check


TheService = Annotated[Service, Depends(_service)]
ClientCheck = Annotated[Callable[[], None], Depends(_client_check)]
