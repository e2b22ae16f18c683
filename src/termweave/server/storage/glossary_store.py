"""The glossaries that clients create."""

import sqlite3
import threading
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from cachetools import LRUCache

from termweave.errors import InputError, LimitError
from termweave.files import MEBIBYTE
from termweave.glossary.glossary import Glossary
from termweave.server.api.deepl.dictionaries import Dictionary, from_tsv, to_tsv
from termweave.server.catalogue import Pair
from termweave.server.http import limits
from termweave.server.http.refusals import Refusal
from termweave.server.storage.database import Database

_COMPILED_ENTRIES = 500_000  # in memory, ready to match
_QUOTA_EXCEEDED = 456  # DeepL's own status
_ONE_DICTIONARY = "FROM dictionaries WHERE glossary = ? AND source = ? AND target = ?"


@dataclass(frozen=True, slots=True)
class StoredGlossary:
    id: str
    name: str
    created: str
    counts: dict[Pair, int]  # of entries, for each dictionary


class GlossaryStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._compiled: LRUCache[int, Glossary] = LRUCache(_COMPILED_ENTRIES, _room)  # by revision
        self._lock = threading.Lock()

    def create(self, name: str, dictionaries: Iterable[Dictionary]) -> StoredGlossary:
        id, created = str(uuid.uuid4()), datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        with self._database.transaction(write=True) as connection:
            if connection.execute("SELECT count(*) FROM glossaries").fetchone()[0] >= limits.GLOSSARIES:
                raise Refusal(_QUOTA_EXCEEDED, f"the limit of {limits.GLOSSARIES:,} glossaries is reached; delete one")
            connection.execute("INSERT INTO glossaries VALUES (?, ?, ?)", (id, name, created))
            _write(connection, id, dictionaries, merge=True)
            return _get(connection, id)

    def update(self, id: str, name: str | None, dictionaries: Iterable[Dictionary], merge: bool) -> StoredGlossary:
        """A dictionary's entries are merged into those that its pair has, or else replace them."""
        with self._database.transaction(write=True) as connection:
            old = _get(connection, id)
            connection.execute("UPDATE glossaries SET name = ? WHERE id = ?", (name or old.name, id))
            _write(connection, id, dictionaries, merge)
            return _get(connection, id)

    def delete(self, id: str, pair: Pair | None = None) -> None:
        """The whole glossary, or one of its dictionaries."""
        with self._database.transaction(write=True) as connection:
            _get(connection, id, pair)
            if pair:
                connection.execute(f"DELETE {_ONE_DICTIONARY}", (id, *pair))
            else:
                connection.execute("DELETE FROM glossaries WHERE id = ?", (id,))

    def get(self, id: str) -> StoredGlossary:
        with self._database.transaction() as connection:
            return _get(connection, id)

    def all(self) -> list[StoredGlossary]:
        with self._database.transaction() as connection:
            ids = connection.execute("SELECT id FROM glossaries ORDER BY rowid").fetchall()
            return [_get(connection, id) for [id] in ids]

    def entries(self, id: str, pair: Pair) -> str:
        """As tab-separated lines."""
        with self._database.transaction() as connection:
            _get(connection, id, pair)
            return str(connection.execute(f"SELECT entries {_ONE_DICTIONARY}", (id, *pair)).fetchone()[0])

    def compiled(self, id: str, pair: Pair) -> Glossary:
        with self._database.transaction() as connection:
            if not (row := connection.execute(f"SELECT revision {_ONE_DICTIONARY}", (id, *pair)).fetchone()):
                _get(connection, id)
                raise InputError(f"the glossary {id} has no dictionary from {pair[0]} to {pair[1]}")
            [revision] = row
            with self._lock:
                if revision in self._compiled:
                    return self._compiled[revision]
            [text] = connection.execute(f"SELECT entries {_ONE_DICTIONARY}", (id, *pair)).fetchone()
        glossary = Glossary(from_tsv(text))
        with self._lock:
            self._compiled[revision] = glossary
        return glossary


def _room(glossary: Glossary) -> int:
    """Its share of the cache. The floor bounds the number of glossaries, and the ceiling lets the largest in."""
    return min(max(len(glossary), _COMPILED_ENTRIES // limits.GLOSSARIES), _COMPILED_ENTRIES)


def _get(connection: sqlite3.Connection, id: str, pair: Pair | None = None) -> StoredGlossary:
    """Refuses an unknown glossary, or one without a dictionary for `pair`."""
    if not (row := connection.execute("SELECT name, created FROM glossaries WHERE id = ?", (id,)).fetchone()):
        raise Refusal(404, "there is no glossary with that id")
    rows = connection.execute("SELECT source, target, count FROM dictionaries WHERE glossary = ? ORDER BY 1, 2", (id,))
    counts = {(source, target): count for source, target, count in rows}
    if pair and pair not in counts:
        raise Refusal(404, f"the glossary has no dictionary from {pair[0]} to {pair[1]}")
    return StoredGlossary(id, row["name"], row["created"], counts)


def _write(connection: sqlite3.Connection, id: str, dictionaries: Iterable[Dictionary], merge: bool) -> None:
    by_pair: dict[Pair, dict[str, str]] = {}
    for dictionary in dictionaries:
        if dictionary.pair not in by_pair:
            old = merge and connection.execute(f"SELECT entries {_ONE_DICTIONARY}", (id, *dictionary.pair)).fetchone()
            by_pair[dictionary.pair] = from_tsv(old[0]) if old else {}
        by_pair[dictionary.pair].update(dictionary.entries)
    for pair, entries in by_pair.items():
        text = to_tsv(entries)
        row = (id, *pair, len(entries), len(text.encode()), text)
        connection.execute("INSERT OR REPLACE INTO dictionaries VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
    [size] = connection.execute("SELECT total(size) FROM dictionaries WHERE glossary = ?", (id,)).fetchone()
    if size > limits.GLOSSARY_SIZE:
        raise LimitError(f"the glossary would be past the limit of {limits.GLOSSARY_SIZE // MEBIBYTE} MiB")
