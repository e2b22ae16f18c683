"""The glossaries that the server keeps. Each has a dictionary of entries for each of its language pairs."""

import sqlite3
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from cachetools import LRUCache

from termweave.errors import InputError, LimitError
from termweave.files import MEBIBYTE
from termweave.glossary.entries import Entry
from termweave.glossary.glossary import Glossary, revised
from termweave.server.api.deepl.dictionaries import Dictionary
from termweave.server.catalogue import Pair
from termweave.server.http import limits
from termweave.server.http.refusals import Refusal
from termweave.server.storage.database import Database
from termweave.server.storage.glossary_edits import ConflictError, Edit, plan_targets, rebased
from termweave.server.storage.glossary_entries import Cause, StoredEntries

_COMPILED_ENTRIES = 500_000  # in memory, ready to match
_QUOTA_EXCEEDED = 456  # DeepL's own status
_DICTIONARIES = "SELECT dictionaries.* FROM dictionaries JOIN glossaries ON glossaries.id = glossary WHERE glossary = ?"
_ONE_DICTIONARY = f"{_DICTIONARIES} AND source = ? AND target = ? AND deleted IS NULL"

Planner = Callable[[StoredEntries], Sequence[Edit]]


class Summary(NamedTuple):
    """Of a dictionary."""

    revision: int  # rises with every change
    entries: int
    terms: int  # source terms that have a target, which is what DeepL counts
    duplicates: int


@dataclass(frozen=True, slots=True)
class StoredGlossary:
    id: str
    name: str
    created: str
    dictionaries: dict[Pair, Summary]
    is_deleted: bool


class Changed(NamedTuple):
    change: int | None  # its id, unless there was nothing to do
    edits: Sequence[Edit]


class _Compiled(NamedTuple):
    revision: int
    entries: int
    glossary: Glossary


class GlossaryStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._compiled: LRUCache[int, _Compiled] = LRUCache(_COMPILED_ENTRIES, _room)  # by dictionary
        self._lock = threading.Lock()  # for the cache itself
        self._compiling = threading.RLock()  # so that callers wait for a result that is under way

    def create(self, name: str, entries: Mapping[Pair, Iterable[Entry]], id: str | None = None) -> StoredGlossary:
        """If there is a glossary with that `id` already, it is left as it is."""
        id, created = id or str(uuid.uuid4()), datetime.now(UTC).isoformat(timespec="milliseconds")
        with self._database.transaction(write=True) as connection:
            with suppress(Refusal):
                return _get(connection, id, or_deleted=True)
            connection.execute("INSERT INTO glossaries VALUES (?, ?, ?, NULL)", (id, name, f"{created[:-6]}Z"))
            _check_count(connection)
            for pair, own in entries.items():
                _open(connection, id, pair).write([Edit(None, None, entry) for entry in own])
            _check_size(connection, id)
            return _get(connection, id)

    def update(
        self, id: str, name: str | None, dictionaries: Iterable[Dictionary] = (), merge: bool = True
    ) -> StoredGlossary:
        """A dictionary's targets are merged into those that its pair has, or else replace them."""
        with self._writing() as (connection, write):
            connection.execute("UPDATE glossaries SET name = ? WHERE id = ?", (name or _get(connection, id).name, id))
            for pair, wanted in by_pair(dictionaries).items():
                stored = _open(connection, id, pair)
                write(stored, plan_targets(stored.like(wanted) if merge else stored.all(), wanted, merge), "deepl")
            _check_size(connection, id)
            return _get(connection, id)

    def change(self, id: str, pair: Pair, plan: Planner, cause: Cause) -> Changed:
        """Makes all the edits that `plan` finds for the entries as they are now, or none."""
        with self._writing() as (connection, write):
            stored = _open(connection, id, pair)
            changed = write(stored, plan(stored), cause)
            _check_size(connection, id)
        self.compiled(id, pair)  # now, if it isn't in memory, and not when a translation waits for it
        return changed

    def edit(self, id: str, pair: Pair, edits: Sequence[Edit]) -> Changed:
        """Raises `ConflictError`. To repeat a request changes nothing, so a client may if its answer was lost."""

        def plan(stored: StoredEntries) -> list[Edit]:
            current = stored.with_ids(edit.id for edit in edits if edit.id)
            known = set(stored.like(edit.after.source for edit in edits if edit.after and not edit.id).values())
            return [
                rebased(edit, current.get(edit.id)) if edit.id else edit
                for edit in dict.fromkeys(edits)
                if edit.id or edit.after not in known
            ]

        return self.change(id, pair, plan, "edit")

    def undo(self, id: str, pair: Pair, change: int) -> tuple[Changed, int]:
        """Also gives the number of entries that were left alone, since someone has changed them again."""
        conflicts: list[ConflictError] = []

        def plan(stored: StoredEntries) -> list[Edit]:
            reverse, edits = stored.take_back(change), []
            current = stored.with_ids(edit.id for edit in reverse if edit.id)
            for edit in reverse:
                try:
                    edits.append(rebased(edit, current.get(edit.id or 0)))
                except ConflictError as conflict:
                    conflicts.append(conflict)
            if not edits:
                raise conflicts[0]
            return edits

        return self.change(id, pair, plan, "undo"), len(conflicts)

    @contextmanager
    def _writing(
        self,
    ) -> Iterator[tuple[sqlite3.Connection, Callable[[StoredEntries, Sequence[Edit], Cause], Changed]]]:
        """A transaction, and a way to edit entries in it. Once it is committed, the cache follows those edits."""
        ready: dict[int, _Compiled] = {}

        def write(stored: StoredEntries, edits: Sequence[Edit], cause: Cause) -> Changed:
            if not (edits := [edit for edit in edits if edit.before != edit.after]):
                return Changed(None, ())
            written = stored.write(edits)
            query = "SELECT revision, entries FROM dictionaries WHERE id = ?"
            revision, count = connection.execute(query, (stored.dictionary,)).fetchone()
            if (old := self._cached(stored.dictionary, revision - 1)) is not None:
                ready[stored.dictionary] = _Compiled(revision, count, revised(old, written.sources, written.entries))
            return Changed(stored.record(written.edits, cause), written.edits)

        with self._compiling:
            with self._database.transaction(write=True) as connection:
                yield connection, write
            with self._lock:
                self._compiled.update(ready)

    def delete(self, id: str, pair: Pair | None = None) -> None:
        """For good: the whole glossary, or one of its dictionaries."""
        with self._database.transaction(write=True) as connection:
            _get(connection, id, pair)
            if pair:
                connection.execute("DELETE FROM dictionaries WHERE (glossary, source, target) = (?, ?, ?)", (id, *pair))
            else:
                connection.execute("DELETE FROM glossaries WHERE id = ?", (id,))

    def set_deleted(self, id: str, is_deleted: bool) -> StoredGlossary:
        """Deletes a glossary so that it can be restored, or restores it."""
        with self._database.transaction(write=True) as connection:
            connection.execute(
                "UPDATE glossaries SET deleted = ? WHERE id = ?", (time.time() if is_deleted else None, id)
            )
            _check_count(connection)
            return _get(connection, id, or_deleted=True)

    def delete_expired(self) -> None:
        with self._database.transaction(write=True) as connection:
            connection.execute(
                "DELETE FROM glossaries WHERE deleted <= max(?, "
                "ifnull((SELECT deleted FROM glossaries ORDER BY deleted DESC LIMIT 1 OFFSET ?), 0))",
                (time.time() - limits.DELETED_SECONDS, limits.DELETED_GLOSSARIES),
            )

    def get(self, id: str, pair: Pair | None = None) -> StoredGlossary:
        """Refuses one without a dictionary for `pair`."""
        with self._database.transaction() as connection:
            return _get(connection, id, pair)

    def all(self, or_deleted: bool = False) -> list[StoredGlossary]:
        with self._database.transaction() as connection:
            ids = connection.execute(
                "SELECT id FROM glossaries WHERE ? OR deleted IS NULL ORDER BY rowid", (or_deleted,)
            )
            return [_get(connection, id, or_deleted=True) for [id] in ids.fetchall()]

    @contextmanager
    def reading(self, id: str, pair: Pair) -> Iterator[StoredEntries]:
        """Where the glossary has no dictionary for the pair, there are no entries."""
        with self._database.transaction() as connection:
            _get(connection, id)
            row = connection.execute(_ONE_DICTIONARY, (id, *pair)).fetchone()
            yield StoredEntries(connection, row["id"] if row else 0)

    def entries(self, id: str, pair: Pair) -> dict[int, Entry]:
        with self.reading(id, pair) as stored:
            return stored.all()

    def compiled(self, id: str, pair: Pair) -> Glossary:
        with self._database.transaction() as connection:
            row = _dictionary(connection, id, pair)
        if (glossary := self._cached(row["id"], row["revision"])) is not None:
            return glossary
        with self._compiling:
            with self._database.transaction() as connection:
                row = _dictionary(connection, id, pair)
                if (glossary := self._cached(row["id"], row["revision"])) is not None:
                    return glossary
                entries = StoredEntries(connection, row["id"]).all()
            glossary = Glossary(entries.values())
            with self._lock:
                self._compiled[row["id"]] = _Compiled(row["revision"], len(entries), glossary)
        return glossary

    def _cached(self, dictionary: int, revision: int) -> Glossary | None:
        with self._lock:
            found = self._compiled.get(dictionary)
        return found.glossary if found and found.revision == revision else None


def by_pair(dictionaries: Iterable[Dictionary]) -> dict[Pair, dict[str, str]]:
    """Of two targets for a term, the later wins."""
    joined: dict[Pair, dict[str, str]] = {}
    for dictionary in dictionaries:
        joined.setdefault(dictionary.pair, {}).update(dictionary.entries)
    return joined


def _room(compiled: _Compiled) -> int:
    """Its share of the cache. The floor bounds the number of glossaries, and the ceiling lets the largest in."""
    return min(max(compiled.entries, _COMPILED_ENTRIES // limits.GLOSSARIES), _COMPILED_ENTRIES)


def _get(connection: sqlite3.Connection, id: str, pair: Pair | None = None, or_deleted: bool = False) -> StoredGlossary:
    """Refuses an unknown glossary, or one without a dictionary for `pair`."""
    row = connection.execute("SELECT * FROM glossaries WHERE id = ?", (id,)).fetchone()
    if not row or (row["deleted"] and not or_deleted):
        raise Refusal(404, "there is no glossary with that id")
    dictionaries = {
        (own["source"], own["target"]): Summary(*(own[name] for name in Summary._fields))
        for own in connection.execute(f"{_DICTIONARIES} ORDER BY source, target", (id,))
    }
    if pair and pair not in dictionaries:
        raise Refusal(404, f"the glossary has no dictionary from {pair[0]} to {pair[1]}")
    return StoredGlossary(id, row["name"], row["created"], dictionaries, bool(row["deleted"]))


def _dictionary(connection: sqlite3.Connection, id: str, pair: Pair) -> sqlite3.Row:
    row: sqlite3.Row | None = connection.execute(_ONE_DICTIONARY, (id, *pair)).fetchone()
    if not row:
        _get(connection, id)
        raise InputError(f"the glossary {id} has no dictionary from {pair[0]} to {pair[1]}")
    return row


def _open(connection: sqlite3.Connection, id: str, pair: Pair) -> StoredEntries:
    """Makes the dictionary, if the glossary lacks it."""
    if pair not in _get(connection, id).dictionaries:
        connection.execute("INSERT INTO dictionaries (glossary, source, target) VALUES (?, ?, ?)", (id, *pair))
    return StoredEntries(connection, _dictionary(connection, id, pair)["id"])


def _check_count(connection: sqlite3.Connection) -> None:
    if connection.execute("SELECT count(*) FROM glossaries WHERE deleted IS NULL").fetchone()[0] > limits.GLOSSARIES:
        raise Refusal(_QUOTA_EXCEEDED, f"the limit of {limits.GLOSSARIES:,} glossaries is reached; delete one")


def _check_size(connection: sqlite3.Connection, id: str) -> None:
    [size] = connection.execute("SELECT total(size) FROM dictionaries WHERE glossary = ?", (id,)).fetchone()
    if size > limits.GLOSSARY_SIZE:
        raise LimitError(f"the glossary would be past the limit of {limits.GLOSSARY_SIZE // MEBIBYTE} MiB")
