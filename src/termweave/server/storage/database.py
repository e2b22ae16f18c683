"""The SQLite file that holds glossaries and uploaded documents."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

from termweave.errors import InputError
from termweave.server.storage.schema import MIGRATIONS

SCHEMA_VERSION = len(MIGRATIONS)  # kept as the file's user_version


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
        """In one transaction, so that an interrupted migration leaves the file as it was."""
        with self.transaction(write=True) as connection:
            [version] = connection.execute("PRAGMA user_version").fetchone()
            if version > SCHEMA_VERSION:
                raise InputError(
                    f"has schema version {version}, from a newer termweave; upgrade to read it", self._path
                )
            for step in chain(*MIGRATIONS[version:]):
                if callable(step):
                    step(connection)
                else:
                    connection.execute(step)
            if version < SCHEMA_VERSION:
                connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """What the block wrote is on disk when it ends. What it deleted is overwritten, as no log is kept."""
        with closing(sqlite3.connect(self._path, timeout=60, isolation_level=None)) as connection:
            connection.row_factory = sqlite3.Row
            if write:
                connection.executescript(
                    "PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON;"
                    "PRAGMA cache_spill = OFF"  # or a long write would keep readers out before it commits
                )
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.commit()
