"""The database's tables, as the steps from an empty file to today's version. A released step never changes."""

import sqlite3
from collections.abc import Callable, Sequence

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

_VERSION_2: Migration = ()

MIGRATIONS = (_VERSION_1, _VERSION_2)
