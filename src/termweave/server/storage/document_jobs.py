"""Uploaded documents. They wait in the database, so that a restart loses none, and they expire."""

import hashlib
import secrets
import threading
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Literal

from pydantic import TypeAdapter

from termweave import documents
from termweave.documents.core.inline import texts_of
from termweave.errors import LimitError, TermweaveError
from termweave.languages.codes import normalise
from termweave.languages.grammar import Formality
from termweave.server.api.translating import RequestedGlossaries, Translating
from termweave.server.http import limits
from termweave.server.http.guesses import noting_guesses
from termweave.server.http.logs import FAILURE, log_failure
from termweave.server.http.refusals import Refusal
from termweave.server.storage.database import Database
from termweave.translation.documents import translate_document

_AT_ONCE = 3  # so that a long document doesn't hold up a short one
_LISTED_WARNINGS = 100


@dataclass(frozen=True, slots=True)
class _Asked(RequestedGlossaries):
    formality: Formality | None = None


@dataclass(frozen=True, slots=True)
class DocumentWarning:
    place: str
    kind: str
    message: str


@dataclass(frozen=True, slots=True)
class Outcome:
    error: str | None = None
    terms: dict[str, int] = field(default_factory=dict)  # by status
    warning_count: int = 0
    warnings: tuple[DocumentWarning, ...] = ()  # the first ones


@dataclass(frozen=True, slots=True)
class DocumentState:
    name: str
    status: Literal["queued", "translating", "done", "error"]
    characters: int
    progress: float  # from 0 to 1
    seconds_remaining: int | None
    outcome: Outcome


_ASKED, _OUTCOME = TypeAdapter(_Asked), TypeAdapter(Outcome)


class _AbandonedError(Exception):
    """The document is deleted, or the server is stopping."""


def id_of(key: str) -> str:
    """The key is a client's secret. The database holds only this digest of it."""
    return hashlib.sha256(key.encode()).hexdigest()[:32].upper()


class DocumentJobs:
    def __init__(self, database: Database, translating: Translating) -> None:
        self._database, self._translating = database, translating
        self._pool = ThreadPoolExecutor(_AT_ONCE, "termweave-document")
        self._unfinished: dict[str, Future[None]] = {}
        self._progress: dict[str, tuple[float, float]] = {}  # the share that is done, and when it was begun
        self._lock = threading.RLock()  # cancelling a future calls `_forget` again
        translating.metrics.documents.set_function(lambda: len(self._unfinished))

    def submit(
        self,
        data: bytes,
        name: str,
        source: str | None,
        target: str,
        terms: RequestedGlossaries,
        formality: Formality | None = None,
    ) -> str:
        """Refuses now what can be known to fail. Gives the document's key."""
        with noting_guesses():  # the outcome will tell of them
            document = documents.read(data, name, target=(target := normalise(target)))
        words = [text for segment in document.pending for text in texts_of(segment.text)]
        if (characters := sum(map(len, words))) > limits.DOCUMENT_CHARACTERS:
            raise LimitError(f"has {characters:,} characters, past the limit of {limits.DOCUMENT_CHARACTERS:,}", name)
        [(source, _)] = self._translating.sources([" ".join(words)], source, target)
        self._translating.glossary(self._translating.catalogue.find(source, target), terms)
        key, asked = (
            secrets.token_hex(32).upper(),
            _ASKED.dump_json(_Asked(terms.ids, terms.entries, formality)).decode(),
        )
        size, expires = len(data) + len(asked), time.time() + limits.QUEUED_SECONDS
        with self._database.transaction(write=True) as connection:
            count, held = connection.execute("SELECT count(*), total(size) FROM documents").fetchone()
            if count >= limits.DOCUMENTS or held + size > limits.DOCUMENT_BYTES:
                raise Refusal(429, "the server holds too many documents; try again later", {"Retry-After": "60"})
            row = (id_of(key), expires, size, name, source, target, characters, asked, data)
            connection.execute("INSERT INTO documents VALUES (?, ?, 'queued', ?, ?, ?, ?, ?, NULL, ?, ?)", row)
        self._start(id_of(key))
        return key

    def job(self, key: str) -> DocumentState:
        begun = self._progress.get(id := id_of(key))
        with self._database.transaction() as connection:
            query = "SELECT name, status, characters, outcome FROM documents WHERE id = ? AND expires > ?"
            if not (row := connection.execute(query, (id, time.time())).fetchone()):
                raise Refusal(404, "there is no such document, or it has expired")
        name, status, characters, outcome = row
        if outcome:
            return DocumentState(name, status, characters, 1.0, None, _OUTCOME.validate_json(outcome))
        share, since = begun or (0.0, 0.0)
        remaining = round((time.monotonic() - since) * (1 - share) / share) if share else None
        return DocumentState(name, "translating" if begun else "queued", characters, share, remaining, Outcome())

    def wait(self, key: str, seconds: float) -> bool:
        """Whether the document's translation has ended."""
        future = self._unfinished.get(id_of(key))
        return not future or bool(wait([future], seconds).done)

    def result(self, key: str, unfinished_status: int) -> tuple[str, bytes]:
        """The name and content of the translated file."""
        job = self.job(key)
        if job.outcome.error:
            raise Refusal(400, job.outcome.error)
        if job.status != "done":
            raise Refusal(unfinished_status, "the document is not translated yet")
        with self._database.transaction() as connection:
            if not (row := connection.execute("SELECT content FROM documents WHERE id = ?", (id_of(key),)).fetchone()):
                raise Refusal(404, "the document has been deleted")
        return job.name, row[0]

    def delete(self, key: str) -> None:
        self._forget(id_of(key))
        with self._database.transaction(write=True) as connection:
            connection.execute("DELETE FROM documents WHERE id = ?", (id_of(key),))

    def delete_expired(self) -> None:
        with self._database.transaction(write=True) as connection:
            connection.execute("DELETE FROM documents WHERE expires <= ?", (time.time(),))

    def resume(self) -> None:
        """Takes up what an earlier run left unfinished."""
        self.delete_expired()
        with self._database.transaction() as connection:
            ids = connection.execute("SELECT id FROM documents WHERE status = 'queued' ORDER BY rowid").fetchall()
        for [id] in ids:
            self._start(id)

    def stop(self, seconds: float) -> None:
        """Documents get this long to finish. The rest stay queued for the next start."""
        wait(list(self._unfinished.values()), seconds)
        for id in list(self._unfinished):
            self._forget(id)
        self._pool.shutdown()

    def _start(self, id: str) -> None:
        with self._lock:
            self._unfinished[id] = future = self._pool.submit(self._run, id)
        future.add_done_callback(lambda _: self._forget(id))

    def _forget(self, id: str) -> None:
        with self._lock:
            if future := self._unfinished.pop(id, None):
                future.cancel()
            self._progress.pop(id, None)

    def _run(self, id: str) -> None:
        try:
            content, outcome = self._translate(id)
        except _AbandonedError:
            return
        except TermweaveError as error:
            content, outcome = b"", Outcome(str(error))
        except Exception as error:
            log_failure("a document", error)
            content, outcome = b"", Outcome(FAILURE)
        status, expires = "error" if outcome.error else "done", time.time() + limits.RESULT_SECONDS
        with self._database.transaction(write=True) as connection:
            connection.execute(
                "UPDATE documents SET status = ?, expires = ?, size = ?, outcome = ?, terms = NULL, content = ? "
                "WHERE id = ? AND status = 'queued'",
                (status, expires, len(content), _OUTCOME.dump_json(outcome).decode(), content, id),
            )

    def _translate(self, id: str) -> tuple[bytes, Outcome]:
        since = time.monotonic()

        def advance(done: int, total: int) -> None:
            with self._lock:
                if id not in self._unfinished:
                    raise _AbandonedError
                self._progress[id] = done / total, since

        advance(0, 1)
        with self._database.transaction() as connection:
            query = "SELECT * FROM documents WHERE id = ? AND status = 'queued'"
            if not (row := connection.execute(query, (id,)).fetchone()):
                raise _AbandonedError
        pair = self._translating.catalogue.find(row["source"], row["target"])
        asked = _ASKED.validate_json(row["terms"])
        with noting_guesses() as guesses:
            document = documents.read(row["content"], row["name"], source=row["source"], target=row["target"])
        translated = translate_document(
            document,
            self._translating.catalogue.translator(pair),
            self._translating.glossary(pair, asked),
            progress=advance,
            formality=asked.formality,
        )
        terms: Counter[str] = Counter()
        warnings = [DocumentWarning(row["name"], notice.kind, notice.message) for notice in guesses]
        for segment, result in translated.results.items():
            self._translating.metrics.count(result)
            terms.update(term.status.value for term in result.terms)
            warnings += [DocumentWarning(segment.place, notice.kind, notice.message) for notice in result.warnings]
        return translated.data, Outcome(None, dict(terms), len(warnings), tuple(warnings[:_LISTED_WARNINGS]))
