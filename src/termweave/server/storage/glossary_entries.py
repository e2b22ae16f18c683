"""The entries of one stored dictionary: reading, finding and editing them, and the history of their changes."""

import json
import re
import sqlite3
import time
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from termweave.glossary.entries import Entry
from termweave.glossary.glossary import duplicates, key_of
from termweave.server.http import limits
from termweave.server.http.refusals import Refusal
from termweave.server.storage.glossary_edits import Edit, preferred_targets

Cause = Literal["edit", "import", "deepl", "undo"]

_COLUMNS = "source, targets, forbidden, exact, part_of_speech, note, gender"
_LISTED = "IN (SELECT value FROM json_each(?))"
_ACCENTS = re.compile("[\u0300-\u036f]")
# The term itself comes first, then a whole translation, a whole word, a beginning, and the shortest.
_BEST_FIRST = """source != :typed, instr(folded, :field) != 1, NOT instr(folded, :field),
    NOT instr(replace(folded, char(9), ' '), :word), NOT instr(folded, :beginning), length(source),"""


class Found(NamedTuple):
    id: int
    entry: Entry
    is_duplicate: bool


class Written(NamedTuple):
    """The edits with their ids, and every entry of the source terms that they touched."""

    edits: list[Edit]
    sources: set[str]
    entries: list[Entry]


@dataclass(frozen=True, slots=True)
class Change:
    id: int
    time: float
    cause: Cause
    added: int
    changed: int
    removed: int
    term: str  # the first that it touched
    undone: bool


class StoredEntries:
    """For the length of one transaction."""

    def __init__(self, connection: sqlite3.Connection, dictionary: int) -> None:
        self._connection, self.dictionary = connection, dictionary

    def all(self) -> dict[int, Entry]:
        """By id, the oldest first."""
        return self._select("TRUE")

    def with_ids(self, ids: Iterable[int]) -> dict[int, Entry]:
        return self._select(f"id {_LISTED}", ids)

    def like(self, sources: Iterable[str]) -> dict[int, Entry]:
        """Those whose source terms may match the same words as one of these."""
        return self._select(f"key {_LISTED}", set(map(key_of, sources)))

    def _select(self, condition: str, *lists: Iterable[object]) -> dict[int, Entry]:
        query = f"SELECT id, {_COLUMNS} FROM entries WHERE dictionary = ? AND {condition}"
        rows = self._connection.execute(query, (self.dictionary, *(json.dumps([*one]) for one in lists)))
        return {row[0]: _entry(row[1:]) for row in sorted(rows, key=lambda row: row[0])}

    def find(self, text: str, only_duplicates: bool, offset: int, limit: int) -> tuple[int, list[Found]]:
        """How many entries hold the text in any term or note, and some of them. Case and accents don't count."""
        folded = _fold(typed := " ".join(text.split()))
        values = {"dictionary": self.dictionary, "typed": typed, "text": folded, "offset": offset, "limit": limit}
        values |= {"field": f"\t{folded}\t", "word": f" {folded} ", "beginning": f"\t{folded}"}
        where = (
            "FROM entries WHERE dictionary = :dictionary AND instr(folded, :text)" + " AND duplicate" * only_duplicates
        )
        [count] = self._connection.execute(f"SELECT count(*) {where}", values).fetchone()
        order = f"ORDER BY {_BEST_FIRST if folded else ''} key, id LIMIT :limit OFFSET :offset"
        rows = self._connection.execute(f"SELECT id, duplicate, {_COLUMNS} {where} {order}", values)
        return count, [Found(row[0], _entry(row[2:]), bool(row[1])) for row in rows]

    def write(self, edits: Sequence[Edit]) -> Written:
        """Each edit's `before` is the entry as it is stored. Its neighbours are written again, as duplicates or not."""
        execute = self._connection.execute
        last_id, count = execute("SELECT last_id, entries FROM dictionaries WHERE id = ?", [self.dictionary]).fetchone()
        edits = [edit if edit.id else Edit(last_id := last_id + 1, None, edit.after) for edit in edits]
        sources = {entry.source for edit in edits for entry in (edit.before, edit.after) if entry}
        old = self.like(sources if count else ()) | {edit.id: edit.before for edit in edits if edit.id and edit.before}
        edited: dict[Any, Entry | None] = {**old, **{edit.id: edit.after for edit in edits}}
        new = {id: entry for id in sorted(edited) if (entry := edited[id])}
        ours = (self.dictionary, json.dumps([*old]))
        old_size, old_duplicates = execute(
            f"SELECT total(size), total(duplicate) FROM entries WHERE dictionary = ? AND id {_LISTED}", ours
        ).fetchone()
        execute(f"DELETE FROM entries WHERE dictionary = ? AND id {_LISTED}", ours)
        rows = _rows(self.dictionary, new)
        self._connection.executemany(f"INSERT INTO entries VALUES ({', '.join('?' * 13)})", rows)
        execute(
            "UPDATE dictionaries SET revision = revision + 1, last_id = ?, entries = entries + ?, terms = terms + ?, "
            "duplicates = duplicates + ?, size = size + ? WHERE id = ?",
            (
                last_id,
                len(new) - len(old),
                len(preferred_targets(new.values())) - len(preferred_targets(old.values())),
                sum(row[3] for row in rows) - old_duplicates,
                sum(row[4] for row in rows) - old_size,
                self.dictionary,
            ),
        )
        return Written(edits, sources | {entry.source for entry in old.values()}, list(new.values()))

    def record(self, edits: Sequence[Edit], cause: Cause) -> int:
        """Keeps the edits so that they can be undone, and forgets the oldest. Gives the change's id."""
        added, removed = sum(not edit.before for edit in edits), sum(not edit.after for edit in edits)
        [first, *_] = filter(None, (edits[0].after, edits[0].before))
        text = json.dumps([[id, *(entry and _columns(entry) for entry in sides)] for id, *sides in edits])
        counts, term = (added, len(edits) - added - removed, removed), first.source or first.forbidden[0]
        id = self._connection.execute(
            "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, FALSE, ?, ?)",
            (self.dictionary, time.time(), cause, *counts, term, len(text), text),
        ).lastrowid
        self._connection.execute(
            """DELETE FROM changes WHERE id IN (SELECT id FROM (
                SELECT id, count(*) OVER newer AS count, sum(size) OVER newer - size AS size FROM changes
                WHERE dictionary = ? WINDOW newer AS (ORDER BY id DESC)) WHERE count > ? OR size > ?)""",
            (self.dictionary, limits.CHANGES, limits.CHANGES_SIZE),
        )
        return id or 0

    def changes(self) -> list[Change]:
        """The latest first."""
        query = "SELECT id, time, cause, added, changed, removed, term, undone FROM changes WHERE dictionary = ?"
        rows = self._connection.execute(f"{query} ORDER BY id DESC", (self.dictionary,))
        return [Change(**{**row, "undone": bool(row["undone"])}) for row in rows]

    def take_back(self, change: int) -> list[Edit]:
        """Marks a change as undone, and gives the edits that reverse it."""
        ours = (change, self.dictionary)
        row = self._connection.execute("SELECT edits FROM changes WHERE id = ? AND dictionary = ?", ours).fetchone()
        if not row:
            raise Refusal(404, "there is no such change, or it is too old to undo")
        self._connection.execute("UPDATE changes SET undone = TRUE WHERE id = ?", (change,))
        return [
            Edit(id, after and _entry(after), before and _entry(before)) for id, before, after in json.loads(row[0])
        ]


def _rows(dictionary: int, entries: Mapping[int, Entry]) -> list[tuple[Any, ...]]:
    by_key: defaultdict[str, list[int]] = defaultdict(list)
    for id, entry in entries.items():
        by_key[key_of(entry.source)].append(id)
    rows = []
    for key, ids in sorted(by_key.items()):
        marks = duplicates([entries[id] for id in ids]) if len(ids) > 1 else [False]
        for id, is_duplicate in zip(ids, marks, strict=True):
            entry = entries[id]
            text = "\t".join((entry.source, *entry.targets, *entry.forbidden, entry.note))
            rows.append((dictionary, key, id, is_duplicate, len(text.encode()), f"\t{_fold(text)}\t", *_columns(entry)))
    return rows


def _columns(entry: Entry) -> tuple[Any, ...]:
    targets, forbidden = "\t".join(entry.targets), "\t".join(entry.forbidden)
    return entry.source, targets, forbidden, entry.exact, entry.part_of_speech, entry.note, entry.gender


def _entry(columns: Sequence[Any]) -> Entry:
    source, targets, forbidden, exact, *details = columns
    return Entry(source, _terms(targets), _terms(forbidden), bool(exact), *details)


def _terms(column: str) -> tuple[str, ...]:
    return tuple(column.split("\t")) if column else ()


def _fold(text: str) -> str:
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
    return text.casefold().replace("-", " ").replace("\n", " ")
