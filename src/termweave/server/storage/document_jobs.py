"""Uploaded documents. They wait in the database, so that a restart loses none, and they expire."""

import re
import secrets
import threading
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from datetime import UTC, datetime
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
from termweave.server.http.refusals import Refusal, without_options
from termweave.server.review.bitext import Bitext
from termweave.server.review.reviews import Reviews, terms_of
from termweave.server.review.segments import StoredSegment, first_segments
from termweave.server.storage.database import Database
from termweave.server.storage.document_rows import ASKED, IS_FOR_REVIEW, Asked, find, id_of
from termweave.server.storage.segment_table import ReviewProgress, SegmentTable
from termweave.translation.documents import translate_document
from termweave.translation.results import TermStatus

_AT_ONCE = 3  # so that a long document doesn't hold up a short one
_LISTED = 100  # warnings, and doubtful terms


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
    doubtful_terms: tuple[str, ...] = ()  # likewise


@dataclass(frozen=True, slots=True)
class DocumentState:
    name: str
    source: str
    target: str
    expires: datetime
    status: Literal["queued", "translating", "done", "error"]
    characters: int
    progress: float  # from 0 to 1
    seconds_remaining: int | None
    outcome: Outcome
    review: ReviewProgress | None  # if it was uploaded for review


_OUTCOME = TypeAdapter(Outcome)


class _AbandonedError(Exception):
    """The document is deleted, or the server is stopping."""


class DocumentJobs:
    def __init__(self, database: Database, translating: Translating, reviews: Reviews) -> None:
        self._database, self._translating, self._reviews = database, translating, reviews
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
        for_review: bool = False,
    ) -> str:
        """Refuses now what can be known to fail. Gives the document's key."""
        with noting_guesses():  # the outcome will tell of them
            document = documents.read(data, name, target=(target := normalise(target)))
        words = [text for segment in document.pending for text in texts_of(segment.text)]
        if (characters := sum(map(len, words))) > limits.DOCUMENT_CHARACTERS:
            raise LimitError(f"has {characters:,} characters, past the limit of {limits.DOCUMENT_CHARACTERS:,}", name)
        [(source, _)] = self._translating.sources([" ".join(words)], source, target)
        self._translating.glossary(self._translating.catalogue.find(source, target), terms)
        if for_review and (count := len(document.segments)) > limits.REVIEW_SEGMENTS:
            raise LimitError(f"has {count:,} segments, past the limit of {limits.REVIEW_SEGMENTS:,} for review", name)
        key, asked = secrets.token_hex(32).upper(), ASKED.dump_json(Asked(terms.ids, terms.entries, formality)).decode()
        size, expires = len(data) + len(asked), time.time() + limits.QUEUED_SECONDS
        with self._database.transaction(write=True) as connection:
            # Reviews stay for weeks, and must not crowd out the documents that only pass through.
            query = f"SELECT count(*), total(size) FROM documents WHERE ({IS_FOR_REVIEW}) = ?"
            count, held = connection.execute(query, (for_review,)).fetchone()
            if count >= limits.DOCUMENTS or held + size > limits.DOCUMENT_BYTES:
                if for_review:
                    raise Refusal(409, "the server holds too many documents for review; remove some")
                raise Refusal(429, "the server holds too many documents; try again later", {"Retry-After": "60"})
            row = (id_of(key), expires, size, name, source, target, characters, asked, data)
            connection.execute("INSERT INTO documents VALUES (?, ?, 'queued', ?, ?, ?, ?, ?, NULL, ?, ?)", row)
            if for_review:
                connection.execute("INSERT INTO reviews VALUES (?, ?)", (id_of(key), data))
        self._start(id_of(key))
        return key

    def job(self, key: str) -> DocumentState:
        begun = self._progress.get(id := id_of(key))
        with self._database.transaction() as connection:
            columns = f"name, source, target, expires, status, characters, outcome, {IS_FOR_REVIEW}"
            name, source, target, expires, status, characters, outcome, is_for_review = find(connection, id, columns)
            review = SegmentTable(connection, id).progress if is_for_review else None
        facts = name, source, target, datetime.fromtimestamp(expires, UTC)
        if outcome:
            return DocumentState(*facts, status, characters, 1.0, None, _OUTCOME.validate_json(outcome), review)
        share, since = begun or (0.0, 0.0)
        remaining = round((time.monotonic() - since) * (1 - share) / share) if share else None
        return DocumentState(
            *facts, "translating" if begun else "queued", characters, share, remaining, Outcome(), review
        )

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
        name = re.sub(r"(?i)(?<=\.po)t\Z", "", job.name)  # a template, once filled, is a catalogue
        if job.review:
            return name, self._reviews.written(id_of(key))
        with self._database.transaction() as connection:
            return name, find(connection, id_of(key), "content")[0]

    def delete(self, key: str) -> None:
        self._forget(id_of(key))
        self._reviews.forget(id_of(key))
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
            content, outcome, segments = self._translate(id)
        except _AbandonedError:
            return
        except TermweaveError as error:
            content, outcome, segments = b"", Outcome(without_options(str(error))), None
        except Exception as error:
            log_failure("a document", error)
            content, outcome, segments = b"", Outcome(FAILURE), None
        status = "error" if outcome.error else "done"
        with self._database.transaction(write=True) as connection:
            query = "SELECT size, terms FROM documents WHERE id = ? AND status = 'queued'"
            if not (row := connection.execute(query, (id,)).fetchone()):
                return
            size, terms, kept = len(content), None, limits.RESULT_SECONDS
            if segments is not None:
                size += row["size"] + SegmentTable(connection, id).save(segments)
                terms, kept = row["terms"], limits.REVIEW_SECONDS
            connection.execute(
                "UPDATE documents SET status = ?, expires = ?, size = ?, outcome = ?, terms = ?, content = ? "
                "WHERE id = ?",
                (status, time.time() + kept, size, _OUTCOME.dump_json(outcome).decode(), terms, content, id),
            )

    def _translate(self, id: str) -> tuple[bytes, Outcome, list[StoredSegment] | None]:
        since = time.monotonic()

        def advance(done: int, total: int) -> None:
            with self._lock:
                if id not in self._unfinished:
                    raise _AbandonedError
                self._progress[id] = done / total, since

        advance(0, 1)
        with self._database.transaction() as connection:
            query = f"SELECT *, {IS_FOR_REVIEW} AS is_for_review FROM documents WHERE id = ? AND status = 'queued'"
            if not (row := connection.execute(query, (id,)).fetchone()):
                raise _AbandonedError
        pair = self._translating.catalogue.find(row["source"], row["target"])
        asked = ASKED.validate_json(row["terms"])
        name, languages = row["name"], (row["source"], row["target"])
        with noting_guesses() as guesses:
            document = documents.read(row["content"], name, source=languages[0], target=languages[1])
        translator, glossary = self._translating.catalogue.translator(pair), self._translating.glossary(pair, asked)
        translated = translate_document(document, translator, glossary, progress=advance, formality=asked.formality)
        warnings = [DocumentWarning(name, notice.kind, notice.message) for notice in guesses]
        for segment, result in translated.results.items():
            self._translating.metrics.count(result)
            warnings += [
                DocumentWarning(segment.place, one.kind, without_options(one.message)) for one in result.warnings
            ]
        terms = [term for result in translated.results.values() for term in result.terms]
        doubtful = tuple(dict.fromkeys(term.source for term in terms if term.status is TermStatus.DOUBTFUL))
        counts = dict(Counter(term.status.value for term in terms))
        outcome = Outcome(None, counts, len(warnings), tuple(warnings[:_LISTED]), doubtful[:_LISTED])
        if not row["is_for_review"]:
            return translated.data, outcome, None
        with noting_guesses():
            bitext = Bitext(name, languages, row["content"], translated.data)
        return translated.data, outcome, list(first_segments(bitext, translated, terms_of(glossary, languages)))
