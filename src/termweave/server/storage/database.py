"""The SQLite file that holds glossaries and uploaded documents."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from termweave.errors import InputError

SCHEMA_VERSION = 1  # kept as the file's user_version
_SCHEMA = (
    "CREATE TABLE glossaries (id TEXT PRIMARY KEY, name TEXT NOT NULL, created TEXT NOT NULL)",
    """CREATE TABLE dictionaries (
        revision INTEGER PRIMARY KEY AUTOINCREMENT,  -- a changed dictionary is a new row
        glossary TEXT NOT NULL REFERENCES glossaries ON DELETE CASCADE,
        source TEXT NOT NULL, target TEXT NOT NULL, count INTEGER NOT NULL, size INTEGER NOT NULL,
        entries TEXT NOT NULL,  -- tab-separated
        UNIQUE (glossary, source, target))""",
    """CREATE TABLE documents (
        id TEXT PRIMARY KEY, expires REAL NOT NULL, status TEXT NOT NULL, size INTEGER NOT NULL,
        name TEXT NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL, characters INTEGER NOT NULL,
        outcome TEXT,  -- JSON: the error, or the counts of terms and the warnings
        terms TEXT,  -- JSON: the glossaries and the formality that the upload asked for
        content BLOB NOT NULL)  -- the upload, and then its translation""",
)


class Database:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "termweave.sqlite3"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            self._set_up()
        except OSError as error:
            raise InputError(f"can't hold the server's data: {error.strerror}", folder) from error
        except sqlite3.Error as error:
            raise InputError(f"can't be used as the server's database: {error}", self._path) from error

    def _set_up(self) -> None:
        with self.transaction(write=True) as connection:
            [version] = connection.execute("PRAGMA user_version").fetchone()
            if version > SCHEMA_VERSION:
                raise InputError(
                    f"has schema version {version}, from a newer termweave; upgrade to read it", self._path
                )
            if not version:
                for statement in (*_SCHEMA, f"PRAGMA user_version = {SCHEMA_VERSION}"):
                    connection.execute(statement)

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """What the block wrote is on disk when it ends. What it deleted is overwritten, as no log is kept."""
        with closing(sqlite3.connect(self._path, timeout=60, isolation_level=None)) as connection:
            connection.row_factory = sqlite3.Row
            if write:
                connection.executescript(
                    "PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON"
                )
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.commit()
