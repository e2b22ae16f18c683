"""The segments of reviews, as the database holds them."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from pydantic import TypeAdapter

from termweave.server.review.segments import StoredSegment

_SEGMENT = TypeAdapter(StoredSegment)


@dataclass(frozen=True, slots=True)
class ReviewProgress:
    segments: int
    confirmed: int
    with_warnings: int


@dataclass(frozen=True, slots=True)
class SegmentTable:
    """One document's, within a transaction."""

    connection: sqlite3.Connection
    document: str

    @property
    def revision(self) -> int:
        return int(self._select("coalesce(max(revision), 0)").fetchone()[0])

    @property
    def progress(self) -> ReviewProgress:
        return ReviewProgress(*map(int, self._select("count(*), total(is_confirmed), total(has_warnings)").fetchone()))

    def changed_since(self, revision: int) -> list[StoredSegment]:
        return self._segments("AND revision > ?", revision)

    def unit_of(self, number: int) -> int | None:
        row = self._select("unit", "AND number = ?", number).fetchone()
        return row[0] if row else None

    def unit(self, unit: int) -> list[StoredSegment]:
        return self._segments("AND unit = ?", unit)

    def units(self) -> list[list[StoredSegment]]:
        return [list(own) for _, own in groupby(self.changed_since(0), lambda segment: segment.unit)]

    def outdated_units(self) -> list[int]:
        return [unit for [unit] in self._select("DISTINCT unit", "AND is_outdated ORDER BY unit")]

    def save(self, segments: Iterable[StoredSegment]) -> int:
        """As the next revision. Gives the bytes that they take."""
        revision, rows = self.revision + 1, []
        for one in segments:
            one.revision = revision
            flags = one.state == "confirmed", bool(one.warnings or one.rivals), one.outdated
            rows.append((self.document, one.number, one.unit, revision, *flags, _SEGMENT.dump_json(one)))
        self.connection.executemany("INSERT OR REPLACE INTO segments VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        return sum(len(row[-1]) for row in rows)

    def _segments(self, condition: str, value: int) -> list[StoredSegment]:
        segments = (_SEGMENT.validate_json(content) for [content] in self._select("content", condition, value))
        return sorted(segments, key=lambda segment: segment.number)

    def _select(self, columns: str, condition: str = "", *values: int) -> sqlite3.Cursor:
        query = f"SELECT {columns} FROM segments WHERE document = ? {condition}"
        return self.connection.execute(query, (self.document, *values))
