"""termweave.lock: for each translated unit, the source that it was made for, and who made it."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from termweave.documents.units.reading import Texts, UnitFile, digest
from termweave.errors import InputError
from termweave.files import MEBIBYTE, read_text

LOCK_NAME = "termweave.lock"
VERSION = 1
LARGEST_LOCK = 1024 * MEBIBYTE

_END = {"end": True}  # shows that the file is whole
_CONFLICT_MARK = re.compile(r"\n(?:<{7}|={7}|>{7})")


class State(StrEnum):
    MACHINE = "machine"
    COPY = "copy"  # of a source that has nothing to translate
    LOCKED = "locked"  # a copy, because the project locks its key
    PERSON = "person"
    ADDED = "added"  # a paragraph that only the translation has
    MARKUP = "markup"  # what lies between the source's paragraphs, or around a group of its strings


@dataclass(slots=True)
class Entry:
    """Entries are shared, so they are replaced and never changed."""

    key: str = ""  # for a paragraph, the member of the archive that holds it
    state: State = State.MACHINE
    source: Texts = ()  # at the last sync
    digest: str = ""  # of the translation at the last sync
    previous: Texts = ()  # of a stale translation, the source that it was made for
    removed: bool = False  # it is only remembered
    draft: bool = False  # its file marks it as unreviewed
    terms: str = ""  # a digest of the glossary's entries that it was made with
    warnings: Texts = ()
    text: Texts = ()  # a person's translation, to bring it back; any paragraph's words, to find it again
    forms: Texts = ()
    comment: str = ""  # a digest of the source's comment
    notes: str = ""  # people's, from inside a removed unit
    frame: str = ""  # a digest of a paragraph's own markup in the source; of markup, one for each piece
    own_frame: str = ""  # and as termweave wrote it, where that differs


class Place(NamedTuple):
    """A translation, by its path from the project's folder. Some files hold several languages."""

    language: str
    file: str


@dataclass(slots=True)
class Section:
    source: str
    entries: Sequence[Entry]
    # Of a pending section: a mark for each translation that only the new file holds, and that only the old one does.
    writes: Texts = ()
    replaces: Texts = ()
    _lines: str | None = field(default=None, compare=False)

    def lines(self) -> str:
        if self._lines is None:
            self._lines = "".join([_line(_values(entry)) for entry in self.entries])
        return self._lines


_DEFAULTS = {one.name: one.default for one in fields(Entry)}
_STATES = {state.value: state for state in State}


@dataclass(slots=True)
class Lock:
    sections: dict[Place, Section] = field(default_factory=dict)
    # Written before a file is replaced, and cleared after. Whichever section fits the file is the true one.
    pending: dict[Place, Section] = field(default_factory=dict)
    newline: str = "\n"
    models: dict[str, str] = field(default_factory=dict)  # by language, what last translated into it

    @classmethod
    def load(cls, path: Path) -> "Lock":
        if not path.exists():
            return cls()
        text = read_text(path, LARGEST_LOCK)
        lock = cls(newline="\r\n" if "\r\n" in text[:100] else "\n")
        entries: list[Entry] | None = None
        for number, values in _records(text, path):
            try:
                if "file" in values:
                    entries = lock._open_section(**values)
                elif entries is None:
                    raise TypeError
                else:
                    entries.append(_entry(values))
            except (TypeError, KeyError) as error:
                raise _damaged("this is no entry of a lock", path, number) from error
        return lock

    def _open_section(self, file: str, language: str, source: str, pending: Any = None, model: str = "") -> list[Entry]:
        marks = [tuple(pending[name]) for name in ("writes", "replaces")] if pending else [(), ()]
        if not all(isinstance(value, str) for value in (file, language, source, model, *marks[0], *marks[1])):
            raise TypeError
        if model:
            self.models[language] = model
        sections = self.pending if pending else self.sections
        known = sections.get(place := Place(language, file))  # a merge may leave a section twice
        entries = list(known.entries) if known else []
        sections[place] = Section(source, entries, marks[0], marks[1])
        return entries

    def entries(self, place: Place, file: UnitFile | None) -> Sequence[Entry]:
        """Where a sync was interrupted, those that belong to the file as it is, and all that either remembers."""
        old = section.entries if (section := self.sections.get(place)) else ()
        if not (pending := self.pending.get(place)):
            return old
        held = marks_of(file)
        new, replaced = (len(held.intersection(marks)) for marks in (pending.writes, pending.replaces))
        if new > replaced or (not replaced and len(pending.replaces) > len(pending.writes)):
            return pending.entries
        # A person may have edited all that would tell. Then the old entries err on the side of a review.
        known = {(one.key, one.digest) for one in old if one.removed}
        known |= {(unit.key or unit.part, unit.fingerprint) for unit in file.units} if file else set()
        return [*old, *(one for one in pending.entries if one.removed and (one.key, one.digest) not in known)]

    def dump(self) -> bytes:
        """Entries stand in their source's order and apart, so that git merges them whenever it merges the files."""
        pieces = [_line({"version": VERSION})]
        models = dict(self.models)
        for place in sorted(self.sections.keys() | self.pending.keys()):
            for sections in (self.sections, self.pending):
                if section := sections.get(place):
                    header: dict[str, Any] = {"file": place.file, "language": place.language, "source": section.source}
                    if model := models.pop(place.language, None):  # once, with its language's first file
                        header["model"] = model
                    if sections is self.pending:
                        header["pending"] = {"writes": section.writes, "replaces": section.replaces}
                    pieces += [_line(header), section.lines()]
        return "".join([*pieces, _line(_END)[:-1]]).replace("\n", self.newline).encode(errors="backslashreplace")


def marks_of(file: UnitFile | None) -> set[str]:
    """A digest of each translation with its key or markup, and of each two paragraphs that follow one another."""
    marks = [(unit.key or unit.frame) + unit.fingerprint for unit in file.units] if file else []
    neighbours = map("".join, pairwise(marks)) if file and file.is_prose else ()
    return set(map(digest, [*marks, *neighbours]))


_decode = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(ensure_ascii=False).encode


def _line(values: dict[str, Any]) -> str:
    return _encode(values) + "\n\n"


def _values(entry: Entry) -> dict[str, Any]:
    values = {name: value for name in _DEFAULTS if (value := getattr(entry, name))}
    return {name: value[0] if type(value) is tuple and len(value) == 1 else value for name, value in values.items()}


def _entry(values: dict[str, Any]) -> Entry:
    """Raises TypeError or KeyError for what is no entry."""
    singles, lists = _texts_among(tuple(values), tuple(map(type, values.values())))
    for name in singles:
        values[name] = (values[name],)
    for name in lists:
        values[name] = tuple(map(str.__str__, values[name]))
    values["state"] = _STATES[values["state"]]
    return Entry(**values)


@cache
def _texts_among(names: tuple[str, ...], types: tuple[type, ...]) -> tuple[list[str], list[str]]:
    """The fields of several texts that a line gives as one text, and as a list."""
    given = {name: kind for name, kind in zip(names, types, strict=True) if name != "state"}
    for name, kind in given.items():
        if kind not in ((str, list) if _DEFAULTS[name] == () else (type(_DEFAULTS[name]),)):
            raise TypeError
    texts = [name for name in given if _DEFAULTS[name] == ()]
    return [name for name in texts if given[name] is str], [name for name in texts if given[name] is list]


def _records(text: str, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """The lines between the version and the end, with their numbers."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line and not line.isspace()]
    if mark := _CONFLICT_MARK.search(f"\n{text}"):
        conflict = text.count("\n", 0, mark.start()) + 1
        cause = "has a merge conflict; keep the lines of both sides, delete the marks, and run termweave sync"
        raise InputError(cause, path, conflict)
    version = _parse(*lines[0], path).get("version") if lines else None
    if type(version) is not int or version < 1:
        raise _damaged("it doesn't start with its version", path, 1)
    if version > VERSION:
        raise InputError(f"has the format version {version}, and this termweave reads {VERSION}; upgrade it", path)
    for number, line in lines[1:-1]:
        yield number, _parse(number, line, path)
    if _parse(*lines[-1], path) != _END:
        raise _damaged("its end is missing", path, lines[-1][0])


def _parse(number: int, line: str, path: Path) -> dict[str, Any]:
    try:
        values, end = _decode(line := line.strip())
    except (ValueError, RecursionError):
        values, end = None, 0
    if not isinstance(values, dict) or end < len(line):
        raise _damaged("this is no entry of a lock", path, number)
    return values


def _damaged(cause: str, path: Path, line: int) -> InputError:
    return InputError(f"is damaged: {cause}; restore it from version control", path, line)
