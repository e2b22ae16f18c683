"""Finding a document in the database."""

import hashlib
import sqlite3
import time
from dataclasses import dataclass

from pydantic import TypeAdapter

from termweave.languages.grammar import Formality
from termweave.server.api.translating import RequestedGlossaries
from termweave.server.http.refusals import Refusal

IS_FOR_REVIEW = "id IN (SELECT document FROM reviews)"


@dataclass(frozen=True, slots=True)
class Asked(RequestedGlossaries):
    """With an upload."""

    formality: Formality | None = None


ASKED = TypeAdapter(Asked)


def id_of(key: str) -> str:
    """The key is a client's secret. The database holds only this digest of it."""
    return hashlib.sha256(key.encode()).hexdigest()[:32].upper()


def find(connection: sqlite3.Connection, id: str, columns: str) -> sqlite3.Row:
    query = f"SELECT {columns} FROM documents WHERE id = ? AND expires > ?"
    row: sqlite3.Row | None = connection.execute(query, (id, time.time())).fetchone()
    if not row:
        raise Refusal(404, "there is no such document, or it has expired")
    return row
