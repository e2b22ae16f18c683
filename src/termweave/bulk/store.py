"""A job's finished translations on disk, each under a digest of all that it depends on."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from termweave.errors import InputError

VERSION = 1
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE translations (key BLOB NOT NULL UNIQUE, record TEXT NOT NULL);
    CREATE TABLE facts (name TEXT PRIMARY KEY, digest TEXT NOT NULL);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def count(self, prefix: bytes = b"") -> int:
        """Of the translations whose keys start so."""
        query = "SELECT count(*) FROM translations WHERE key BETWEEN ? AND ?"
        return int(self._connection.execute(query, (prefix, prefix + b"\xff" * 64)).fetchone()[0])

    def get(self, key: bytes) -> str | None:
        row = self._connection.execute("SELECT record FROM translations WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else None

    def add(self, records: Iterable[tuple[bytes, str]]) -> None:
        """Once this returns, they survive the death of the process."""
        with self._connection:
            self._connection.executemany("INSERT OR IGNORE INTO translations VALUES (?, ?)", records)

    def changed(self, facts: Mapping[str, str]) -> list[str]:
        """The names of those that differ from the last run's, whose place they take."""
        earlier = dict(self._connection.execute("SELECT name, digest FROM facts"))
        with self._connection:
            self._connection.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", facts.items())
        return [name for name, digest in facts.items() if earlier.get(name, digest) != digest]


@contextmanager
def open_store(path: Path | None) -> Iterator[Store]:
    """The file stays if the block fails with translations in it. Without one, SQLite's temporary file is used."""
    try:
        with closing(sqlite3.connect(path.absolute() if path else "", timeout=0)) as connection:
            _prepare(connection, path)
            store, is_done = Store(connection), False
            try:
                yield store
                is_done = True
            finally:
                if path and (is_done or not store.count()):
                    connection.close()
                    path.unlink(missing_ok=True)
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise InputError("another termweave is at work on this job", path) from error
        is_damaged = error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
        advice = "; delete it to start again" * is_damaged
        raise InputError(f"the job's state can't be kept: {error}{advice}", path) from error


def _prepare(connection: sqlite3.Connection, path: Path | None) -> None:
    """The lock is held to the end. With it, the log needs no shared memory, which network file systems lack."""
    connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
        raise InputError(f"has the format version {version}, and this termweave reads {VERSION}; upgrade it", path)
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
    if not version:
        connection.executescript(_SCHEMA)
