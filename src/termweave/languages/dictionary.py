"""simplemma's dictionary of a language as a table on disk, which opens at once and takes no memory.

The table is built on first use, in the cache folder. A word has one lemma in it, so a form that two words share
is listed under only one of them, and a participle may be both a verb's form and the lemma of its own forms.
"""

import lzma
import os
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from termweave.errors import InputError
from termweave.files import cache_folder
from termweave.progress import shown_progress

_VERSION = 1
_DICTIONARY_NAMES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs", "sh": "hbs", "fil": "tl"}
_lock = threading.Lock()  # one build at a time, and one query at a time on the shared connections


def has_dictionary(language: str) -> bool:
    return _dictionary_file(language) is not None


@lru_cache(maxsize=1 << 16)
def listed_lemma(word: str, language: str) -> str | None:
    """The lemma of a word spelled exactly so, or None if it isn't listed."""
    found = _ask("SELECT coalesce(lemma, form) FROM words WHERE form = ?", word, language)
    return found[0] if found else None


@lru_cache(maxsize=1 << 13)
def listed_forms(lemma: str, language: str) -> tuple[str, ...]:
    """The words listed under a lemma, without the lemma itself."""
    found = _ask("SELECT forms FROM paradigms WHERE lemma = ?", lemma, language)
    return tuple(sorted(found[0].split("\t"))) if found else ()


def lemmas_beginning(start: str, language: str) -> list[str]:
    query = (
        "SELECT group_concat(form, char(9)) FROM words WHERE form BETWEEN ?1 AND ?1 || char(65535) AND lemma IS NULL"
    )
    found = _ask(query, start, language)
    return found[0].split("\t") if found and found[0] else []


def _ask(query: str, word: str, language: str) -> tuple[str] | None:
    if (dictionary := _dictionary_file(language)) is None or not word.isprintable():
        return None
    with _lock:
        try:
            return _connect(dictionary).execute(query, (word,)).fetchone()  # type: ignore[no-any-return]
        except sqlite3.DatabaseError:  # a damaged table is only a cache
            _connect.cache_clear()
            _build(dictionary, _table_file(dictionary))
            return _connect(dictionary).execute(query, (word,)).fetchone()  # type: ignore[no-any-return]


@cache
def _dictionary_files() -> dict[str, Path]:
    # Found without importing simplemma, which only a build needs.
    package = find_spec("simplemma")
    assert package and package.origin
    return {file.stem: file for file in Path(package.origin).parent.glob("strategies/dictionaries/data/*.plzma")}


def _dictionary_file(language: str) -> Path | None:
    return _dictionary_files().get(_DICTIONARY_NAMES.get(language, language))


def _table_file(dictionary: Path) -> Path:
    return cache_folder("forms").resolve() / f"{dictionary.stem}-{dictionary.stat().st_size}-v{_VERSION}.sqlite"


@cache
def _connect(dictionary: Path) -> sqlite3.Connection:
    table = _table_file(dictionary)
    if not table.exists():
        _build(dictionary, table)
    return sqlite3.connect(f"{table.as_uri()}?immutable=1", uri=True, check_same_thread=False)


def _after_fork() -> None:
    """Another thread may have held the lock, and a connection must not cross a fork."""
    global _lock
    _lock = threading.Lock()
    _connect.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def _build(dictionary: Path, table: Path) -> None:
    """Processes that build at once each write their own draft; the drafts are equal, so any may win."""
    draft = table.with_suffix(f".{secrets.token_hex(4)}.part")
    try:
        title = f"Indexing the words of {dictionary.stem}, for the first use only"
        with shown_progress(title), closing(sqlite3.connect(draft)) as database:
            database.executescript("""
                PRAGMA journal_mode = OFF;
                CREATE TABLE words (form TEXT PRIMARY KEY, lemma TEXT) WITHOUT ROWID;
                CREATE TABLE paradigms (lemma TEXT PRIMARY KEY, forms TEXT) WITHOUT ROWID;
            """)
            database.executemany("INSERT INTO words VALUES (?, ?)", _records(dictionary))
            database.execute("""
                INSERT INTO paradigms
                SELECT lemma, group_concat(form, char(9)) FROM words WHERE lemma IS NOT NULL GROUP BY lemma
            """)
            database.commit()
        draft.replace(table)
    except (sqlite3.Error, OSError) as error:
        raise InputError(f"can't be written ({error}); set TERMWEAVE_CACHE", table) from error
    finally:
        draft.unlink(missing_ok=True)


def _records(dictionary: Path) -> Iterator[tuple[str, str | None]]:
    # simplemma's public readers hold the whole dictionary, or decode a block for each word. This one streams;
    # it is private, which is why pyproject.toml holds simplemma to one minor version.
    from simplemma.strategies.dictionaries import frontcode

    data = lzma.decompress(dictionary.read_bytes())
    backwards, _, start = frontcode._read_header(data)
    step = -1 if backwards else 1
    for _, form, lemma in frontcode._iter_records(data, start):
        yield form[::step].decode(), None if form == lemma else lemma[::step].decode()
