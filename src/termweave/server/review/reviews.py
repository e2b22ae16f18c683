"""Documents in review. The database has all that counts; memory only saves reading their files again."""

import operator
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from cachetools import LRUCache, cached

from termweave.errors import InputError
from termweave.glossary.glossary import Glossary
from termweave.projects.terms import Terms, terms_for
from termweave.server.api.translating import Translating
from termweave.server.catalogue import Pair
from termweave.server.http import limits
from termweave.server.http.guesses import noting_guesses
from termweave.server.http.refusals import Refusal
from termweave.server.review.bitext import Bitext
from termweave.server.review.segments import Edit, ReviewSegment, check_unit, needs_check, redraft_unit
from termweave.server.storage.database import Database
from termweave.server.storage.document_rows import ASKED, IS_FOR_REVIEW, Asked, find
from termweave.server.storage.segment_table import SegmentTable

_OPEN_CHARACTERS = 16_000_000  # of the files that stay in memory, read
_OPEN_DOCUMENTS = 100
_UNITS_AT_ONCE = 100  # so that neither a request nor a transaction takes long
_EXPIRY_STEP = 600  # seconds; moving the expiry for every keystroke would read the whole file each time


@dataclass(frozen=True, slots=True)
class Review:
    revision: int
    expires: datetime
    glossary_ids: Sequence[str]  # those of the document's glossaries that are still there
    segments: Sequence[ReviewSegment]


@dataclass(eq=False)
class _Open:
    bitext: Bitext
    pair: Pair
    lock: threading.Lock = field(default_factory=threading.Lock)
    glossaries: Sequence[Glossary] = ()  # the stored ones, as `terms` has them
    terms: Terms | None = None
    checked_with: Terms | None = None


def terms_of(glossary: Glossary, pair: Pair) -> Terms:
    return terms_for({pair[1]: glossary}, pair[0])[pair[1]]


class Reviews:
    def __init__(self, database: Database, translating: Translating) -> None:
        self._database, self._translating = database, translating
        self._cache: LRUCache[str, _Open] = LRUCache(_OPEN_CHARACTERS, _room)
        self._cache_lock = threading.Condition()
        self._open = cached(self._cache, lambda id: id, condition=self._cache_lock)(self._read)

    def since(self, id: str, revision: int) -> Review:
        """Revision 0 gives all segments at once, as last checked. Any other first checks them against the glossary."""
        if revision:
            self._check_again(id)
        with self._segments(id, write=not revision) as table:
            row = find(table.connection, id, "expires, source, target, terms")
            current, segments = table.revision, table.changed_since(revision)
        ids = list(self._glossaries(ASKED.validate_json(row["terms"]), (row["source"], row["target"])))
        return Review(current, datetime.fromtimestamp(row["expires"], UTC), ids, segments)

    def edit(self, id: str, number: int, edit: Edit) -> Sequence[ReviewSegment]:
        """Gives the segments of its unit. The edit is on disk by then."""
        document, terms = self._with_terms(id)
        with self._segments(id, write=True) as table:
            if (unit := table.unit_of(number)) is None:
                raise Refusal(404, "the document has no segment with that number")
            segments = table.unit(unit)
            segments[number - segments[0].number].edit(edit, table.revision + 1)
            check_unit(segments, document.bitext, terms)
            table.save(segments)
        return segments

    def use_glossaries(self, id: str, ids: Sequence[str]) -> None:
        with self._segments(id, write=True) as table:
            row = find(table.connection, id, "source, target, terms")
            asked = ASKED.dump_json(replace(ASKED.validate_json(row["terms"]), ids=ids)).decode()
            table.connection.execute("UPDATE documents SET terms = ? WHERE id = ?", (asked, id))

    def translate_again(self, id: str) -> int:
        """Some of the outdated units. Gives how many are left."""
        self._check_again(id)
        document, terms = self._with_terms(id)
        with self._segments(id) as table:
            units, formality = table.outdated_units(), _asked(table.connection, id).formality
        if units:
            translator = self._translating.catalogue.translator(self._translating.catalogue.find(*document.pair))
            with noting_guesses():
                drafts = document.bitext.draft(units[:_UNITS_AT_ONCE], translator, terms, formality)
            with self._segments(id, write=True) as table:
                for unit, draft in drafts.items():
                    redraft_unit(segments := table.unit(unit), draft, document.bitext, terms)
                    table.save(segments)
            document.checked_with = None  # the glossary may have changed meanwhile
        return len(units[_UNITS_AT_ONCE:])

    def written(self, id: str) -> bytes:
        """The translated file, with every correction."""
        with self._segments(id) as table:
            units = {segments[0].unit: segments for segments in table.units()}
        bitext, texts = self._open(id).bitext, {unit: [one.text for one in own] for unit, own in units.items()}
        for unit, own in texts.items():
            if cause := bitext.obstacle(unit, own):
                raise Refusal(409, f"segment {units[unit][0].number} can't be written into the file: {cause}")
        confirmed = {unit for unit, own in units.items() if all(one.state == "confirmed" for one in own)}
        with noting_guesses():
            return bitext.write(texts, confirmed)

    def forget(self, id: str) -> None:
        with self._cache_lock:
            self._cache.pop(id, None)

    @contextmanager
    def _segments(self, id: str, write: bool = False) -> Iterator[SegmentTable]:
        """Writing also puts off the document's expiry."""
        with self._database.transaction(write) as connection:
            status, expires, is_for_review = find(connection, id, f"status, expires, {IS_FOR_REVIEW}")
            if not is_for_review:
                raise Refusal(409, "the document was not uploaded for review")
            if status != "done":
                raise Refusal(409, "the document is not translated")
            if write and expires < (later := time.time() + limits.REVIEW_SECONDS):
                connection.execute("UPDATE documents SET expires = ? WHERE id = ?", (later + _EXPIRY_STEP, id))
            yield SegmentTable(connection, id)

    def _read(self, id: str) -> _Open:
        with self._segments(id) as table:
            name, source, target, translation = find(table.connection, id, "name, source, target, content")
            [upload] = table.connection.execute("SELECT upload FROM reviews WHERE document = ?", (id,)).fetchone()
            sources = [[segment.source for segment in segments] for segments in table.units()]
        with noting_guesses():
            bitext = Bitext(name, (source, target), upload, translation)
        if sources != [bitext.sources(unit) for unit in range(len(bitext.units))]:
            raise Refusal(409, "another version of termweave divided this document; finish its review with that one")
        return _Open(bitext, (source, target))

    def _glossaries(self, asked: Asked, pair: Pair) -> dict[str, Glossary]:
        """A glossary that was deleted must not end a review."""
        found = {}
        for id in asked.ids:
            with suppress(Refusal, InputError):
                found[id] = self._translating.stored(self._served(pair), id)
        return found

    def _with_terms(self, id: str) -> tuple[_Open, Terms]:
        document = self._open(id)
        with document.lock:
            with self._segments(id) as table:
                asked = _asked(table.connection, id)
            stored = self._glossaries(asked, document.pair)
            now, before = list(stored.values()), document.glossaries
            if not document.terms or len(now) != len(before) or any(map(operator.is_not, now, before)):
                glossary = self._translating.glossary(self._served(document.pair), replace(asked, ids=list(stored)))
                document.glossaries, document.terms = now, terms_of(glossary, document.pair)
            return document, document.terms

    def _served(self, pair: Pair) -> Pair:
        """Nor must a model that is gone."""
        with suppress(InputError):
            return self._translating.catalogue.find(*pair)
        return pair

    def _check_again(self, id: str) -> None:
        document, terms = self._with_terms(id)
        if document.checked_with is terms:
            return
        with self._segments(id) as table:
            units = table.units()
        touched = [segments[0].unit for segments in units if needs_check(segments, document.bitext, terms)]
        for first in range(0, len(touched), _UNITS_AT_ONCE):
            with self._segments(id, write=True) as table:
                for unit in touched[first : first + _UNITS_AT_ONCE]:
                    check_unit(segments := table.unit(unit), document.bitext, terms)
                    table.save(segments)
        document.checked_with = terms


def _asked(connection: sqlite3.Connection, id: str) -> Asked:
    return ASKED.validate_json(find(connection, id, "terms")[0])


def _room(document: _Open) -> int:
    return min(max(document.bitext.size, _OPEN_CHARACTERS // _OPEN_DOCUMENTS), _OPEN_CHARACTERS)
