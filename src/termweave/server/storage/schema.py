"""The database's tables, as the steps from an empty file to today's version. A released step never changes."""

import sqlite3
from collections.abc import Callable, Sequence

from termweave.glossary.entries import Entry
from termweave.server.storage.glossary_edits import Edit
from termweave.server.storage.glossary_entries import StoredEntries

Migration = Sequence[str | Callable[[sqlite3.Connection], None]]  # statements, and functions that move data

_VERSION_1: Migration = (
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


def _split_dictionaries(connection: sqlite3.Connection) -> None:
    """Version 1 kept each dictionary as one text."""
    for old in connection.execute("SELECT * FROM dictionaries_1"):
        row = (old["revision"], old["glossary"], old["source"], old["target"])
        connection.execute("INSERT INTO dictionaries (id, glossary, source, target) VALUES (?, ?, ?, ?)", row)
        pairs = (line.split("\t") for line in old["entries"].split("\n"))
        StoredEntries(connection, row[0]).write([Edit(None, None, Entry(term, (target,))) for term, target in pairs])


_GLOSSARIES_2: Migration = (
    "ALTER TABLE glossaries ADD COLUMN deleted REAL",  # when, if it can still be restored
    "ALTER TABLE dictionaries RENAME TO dictionaries_1",
    """CREATE TABLE dictionaries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, glossary TEXT NOT NULL REFERENCES glossaries ON DELETE CASCADE,
        source TEXT NOT NULL, target TEXT NOT NULL,
        revision INTEGER NOT NULL DEFAULT 0, last_id INTEGER NOT NULL DEFAULT 0,  -- no entry's id is used twice
        entries INTEGER NOT NULL DEFAULT 0, terms INTEGER NOT NULL DEFAULT 0, duplicates INTEGER NOT NULL DEFAULT 0,
        size INTEGER NOT NULL DEFAULT 0,
        UNIQUE (glossary, source, target))""",
    """CREATE TABLE entries (
        dictionary INTEGER NOT NULL REFERENCES dictionaries ON DELETE CASCADE,
        key TEXT NOT NULL,  -- the source term's words, case-folded
        id INTEGER NOT NULL, duplicate INTEGER NOT NULL, size INTEGER NOT NULL,
        folded TEXT NOT NULL,  -- what a search looks through
        source TEXT NOT NULL, targets TEXT NOT NULL, forbidden TEXT NOT NULL,  -- lists are tab-separated
        exact INTEGER NOT NULL, part_of_speech TEXT, note TEXT NOT NULL, gender TEXT,
        PRIMARY KEY (dictionary, key, id), UNIQUE (dictionary, id)) WITHOUT ROWID""",
    """CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, dictionary INTEGER NOT NULL REFERENCES dictionaries ON DELETE CASCADE,
        time REAL NOT NULL, cause TEXT NOT NULL,
        added INTEGER NOT NULL, changed INTEGER NOT NULL, removed INTEGER NOT NULL, term TEXT NOT NULL,
        undone INTEGER NOT NULL, size INTEGER NOT NULL,
        edits TEXT NOT NULL)  -- JSON: each entry's id, and its columns before and after""",
    "CREATE INDEX changes_by_dictionary ON changes (dictionary)",
    _split_dictionaries,
    "DROP TABLE dictionaries_1",
)

_REVIEWS_2: Migration = (
    "CREATE TABLE reviews (document TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE, upload BLOB NOT NULL)",
    """CREATE TABLE segments (
        document TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
        number INTEGER NOT NULL, unit INTEGER NOT NULL, revision INTEGER NOT NULL,
        is_confirmed INTEGER NOT NULL, has_warnings INTEGER NOT NULL, is_outdated INTEGER NOT NULL,
        content BLOB NOT NULL,  -- JSON: all of the segment
        PRIMARY KEY (document, number))""",
    "CREATE INDEX segments_by_unit ON segments (document, unit)",
    "CREATE INDEX segments_by_revision ON segments (document, revision)",
)

MIGRATIONS = (_VERSION_1, (*_GLOSSARIES_2, *_REVIEWS_2))
