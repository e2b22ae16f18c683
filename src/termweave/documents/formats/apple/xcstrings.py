"""Xcode's string catalogues, which hold each string in all languages."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions, WriteContext
from termweave.documents.core.outline import Switch
from termweave.documents.formats.string_table import Plural
from termweave.documents.markup import json_tree
from termweave.documents.markup.json_tree import Value
from termweave.documents.messages import plurals
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import choose_dialect
from termweave.documents.messages.message import Message, Origin
from termweave.languages.codes import recognise

Path = tuple[str, ...]  # the keys from a localisation down to one of its values
Tree = dict[str, Any]

_UNIT = "stringUnit"
_DRAFT, _REVIEWED, _NEW = "needs_review", "translated", "new"
_CONTAINERS = (_UNIT, "variations", "substitutions", "plural", "device")
_NOTHING = Value(0, 0)
_APPLE_NAMES = {"zh": "zh-Hans", "zh-CN": "zh-Hans", "zh-TW": "zh-Hant", "no": "nb"}
_FIRST_KEY = re.compile(r'\s*\{(?:\s*[\r\n])?([ \t]*)"(?:[^"\\]|\\.)*+"(\s*:\s*)')


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options)
    root = json_tree.parse(buffer)
    source, strings = _text(root, "sourceLanguage"), root.find("strings")
    if not source or not strings or not _is_object(buffer, strings):
        raise buffer.error('is not a string catalogue: it needs "sourceLanguage" and "strings"', root.start)
    entries = [entry for entry in strings.members if _is_wanted(buffer, entry)]
    present = {inner.key for entry in entries for inner in (entry.find("localizations") or _NOTHING).members}
    if source not in present and not recognise(source):
        raise buffer.error(f"its sourceLanguage, {source[:40]!r}, is no language", root.start)
    source = _spelled(source.strip(), present)
    others = present - {source}
    # A catalogue with one translation needs no word on which is meant.
    target = _spelled(options.target, present) if options.target else others.pop() if len(others) == 1 else None
    if target == source:
        raise buffer.error(f"has {source} as its source language, so it can't be the target", root.start)
    originals = [_original(entry, source) for entry in entries]
    texts = [_text(unit, "value") for original in originals for unit in _units(original).values()]
    dialect = choose_dialect(options, texts, "apple")
    buffer.outline.add_group("", (strings.start, strings.end), (strings.start + 1, strings.end - 1), ",")
    for entry, original in zip(entries, originals, strict=True):
        _String(buffer, entry, original, target, dialect)
    return buffer.document(bilingual=True, source_language=source, target_language=target)


def _spelled(language: str, present: set[str]) -> str:
    """As the catalogue has it, or else as Xcode would."""
    spellings = {name.lower().replace("_", "-"): name for name in present}
    return spellings.get(language.lower().replace("_", "-"), _APPLE_NAMES.get(language, language))


def _text(value: Value, key: str) -> str:
    return (value.find(key) or _NOTHING).text or ""


def _is_object(buffer: SourceBuffer, value: Value) -> bool:
    return buffer.text.startswith("{", value.start)


def _is_wanted(buffer: SourceBuffer, entry: Value) -> bool:
    for value in (entry, entry.find("localizations") or entry):
        if not _is_object(buffer, value):
            raise buffer.error(f"is not a string catalogue: {value.key[:40]!r} must hold an object", value.start)
    is_locked = (flag := entry.find("shouldTranslate")) and buffer.text.startswith("false", flag.start)
    return bool(entry.key) and not is_locked and _text(entry, "extractionState") != "stale"


def _localisation(entry: Value, language: str | None) -> Value | None:
    return (entry.find("localizations") or _NOTHING).find(language or "")


def _original(entry: Value, language: str) -> Value:
    """A string without a text in the source language has its key for one."""
    if (found := _localisation(entry, language)) and found.members:
        return found
    return Value(0, 0, members=[Value(0, 0, _UNIT, members=[Value(0, 0, "value", text=entry.key)])])


def _leaves(value: Value, path: Path = ()) -> Iterator[tuple[Path, Value]]:
    """The units of a localisation, and the facts of its substitutions."""
    for member in value.members:
        if member.members and member.key != _UNIT:
            yield from _leaves(member, (*path, member.key))
        else:
            yield (*path, member.key), member


def _units(localisation: Value | None) -> dict[Path, Value]:
    return {path[:-1]: value for path, value in _leaves(localisation or _NOTHING) if path[-1] == _UNIT}


def _shape(units: dict[Path, Value]) -> set[Path]:
    """How a string varies. A language may vary it by number or by device where the source doesn't, or the reverse."""
    return {tuple(key for key, before in zip(path, ("", *path), strict=False) if before != "plural") for path in units}


@dataclass(frozen=True, slots=True)
class _Unit:
    message: Message
    source: str
    is_empty: bool


class _String:
    def __init__(
        self, buffer: SourceBuffer, entry: Value, original: Value, language: str | None, dialect: Dialect
    ) -> None:
        self._buffer, self._entry, self._original, self._language = buffer, entry, original, language or ""
        self._existing = _localisation(entry, language)
        sources, targets = _units(original), _units(self._existing)
        filled = {path: unit for path, unit in targets.items() if _text(unit, "value") and _text(unit, "state") != _NEW}
        self._is_reshaped = bool(targets) and _shape(sources) != _shape(targets)
        general = filled.get(()) or next(reversed(filled.values()), None) if self._is_reshaped else None
        self._units: dict[Path, _Unit] = {}
        self._copies: dict[Path, list[plurals.Form]] = {}  # the categories that repeat a general form
        for path, unit in sources.items():
            counted = None
            if path[-2:-1] == ("plural",):
                plural = Plural(buffer, [name for name in plurals.CATEGORIES if (*path[:-1], name) in sources])
                if path[-1] not in ("zero", *plural.forms):  # Apple takes "zero" for 0 in every language
                    continue
                if plural.needs_count(path[-1]):
                    counted = (_text(sources[*path[:-1], "other"], "value"),)
                if path[-1] == "other":
                    self._copies[path] = [form for form in plural.forms.values() if form.origin != form.category]
            text, target = _text(unit, "value"), filled.get(path) or general
            names = [name for name in path if name not in _CONTAINERS]
            label = " ".join([entry.key[:40].strip().partition("\n")[0], *(f"[{name}]" for name in names)])
            origin = Origin(buffer, entry.key_span[0], "/".join([entry.key, *names]), dialect, label)
            is_draft = bool(target and _text(target, "state") != _REVIEWED)
            message = Message((text,), origin, (_text(target, "value"),) if target else None, is_draft, counted)
            self._units[path] = _Unit(message, text, target is None)
        divided = buffer.options.divided
        if divided is not None and entry.key_span[0] not in divided and filled and self._units:
            self._add_own_forms(filled, dialect)
        self._filled = () if buffer.options.overwrite else filled.keys()
        buffer.edit(entry.start, entry.end, self._write)
        states = filter(None, (unit.find("state") for unit in filled.values()))
        switches = tuple(Switch(state.start + 1, state.end - 1, _DRAFT, _REVIEWED) for state in states)
        spelled = (original.start, original.end) if original.end else (entry.start, entry.start)
        span, comment = (entry.key_span[0], entry.end), _text(entry, "comment")
        buffer.outline.add_string(entry.key, span, spelled, switches=switches, comment=comment)

    def _add_own_forms(self, filled: dict[Path, Value], dialect: Dialect) -> None:
        """To a project, the forms that only the translation has are texts of its unit too."""
        general = next(reversed(self._units.values())).source
        for path, unit in ((path, unit) for path, unit in filled.items() if path not in self._units):
            label = " ".join(f"[{name}]" for name in path if name not in _CONTAINERS)
            origin = Origin(self._buffer, self._entry.key_span[0], f"{self._entry.key}/{label}", dialect, label)
            message = Message((general,), origin, (_text(unit, "value"),), _text(unit, "state") != _REVIEWED)
            self._units[path] = _Unit(message, general, False)
        if self._is_reshaped:  # it keeps its own shape
            self._units = {path: unit for path, unit in self._units.items() if path in filled}
            self._is_reshaped = False

    def _write(self, context: WriteContext) -> str | None:
        written = {
            path: {"state": _DRAFT if unit.message.segments else _REVIEWED, "value": unit.message.text(context)}
            for path, unit in self._units.items()
            if unit.message.is_filled(context) and (unit.message.segments or unit.is_empty)
        }
        if not written or not self._language:
            return None
        for path in self._copies.keys() & written.keys():
            copies = [form for form in self._copies[path] if (*path[:-1], form.category) not in self._filled]
            guesses = [form.category for form in copies if form.is_guess]
            plurals.warn_of_guesses(context, self._units[path].message.segments, guesses)
            written |= {(*path[:-1], form.category): written[path] for form in copies}
        # Xcode needs all parts of a string, so those without a translation stand as in the source, marked as new.
        for path, unit in self._units.items():
            if path not in written and (self._is_reshaped or unit.is_empty):
                written[path] = {"state": _NEW, "value": unit.source}
        values: dict[Path, Any] = {(*path, _UNIT): unit for path, unit in written.items()}
        for path, fact in _leaves(self._original):
            if path[-1] in ("argNum", "formatSpecifier") and not fact.members:
                values[path] = json.loads(self._buffer.text[fact.start : fact.end])
        localisation: Tree = {}
        for path, value in values.items():
            tree = localisation
            for key in path[:-1]:
                tree = tree.setdefault(key, {})
            tree[path[-1]] = value
        replaced = self._existing if self._is_reshaped else None
        changes = {"localizations": {self._language: localisation}}
        return _Writer(self._buffer, replaced).merge(self._entry, changes, 2)


class _Writer:
    """Adds to an object in Xcode's layout, with its keys in order. What isn't changed keeps its bytes."""

    def __init__(self, buffer: SourceBuffer, replaced: Value | None) -> None:
        self._buffer, self._replaced = buffer, replaced
        found = _FIRST_KEY.match(buffer.text)
        self._indent, self._colon = found.groups() if found else ("  ", " : ")

    def merge(self, value: Value | None, changes: Any, depth: int) -> str:
        if not isinstance(changes, dict):
            return json.dumps(changes, ensure_ascii=False)
        text, line = self._buffer.text, self._line(depth + 1)
        members = value.members if value and value is not self._replaced and _is_object(self._buffer, value) else []
        waiting = sorted(changes.keys() - {member.key for member in members}, reverse=True)

        def add_next() -> str:
            key = waiting.pop()
            return json.dumps(key, ensure_ascii=False) + self._colon + self.merge(None, changes[key], depth + 1)

        if not value or not members:
            return f"{{{','.join([line + add_next() for _ in range(len(waiting))])}{self._line(depth)}}}"
        pieces, position = [], value.start
        for member in members:
            pieces.append(text[position : member.key_span[0]])
            while waiting and waiting[-1] < member.key:
                pieces.append(f"{add_next()},{line}")
            position = member.key_span[0]
            if member.key in changes:
                pieces += [text[position : member.start], self.merge(member, changes[member.key], depth + 1)]
                position = member.end
        pieces.append(text[position : members[-1].end])
        pieces += [f",{line}{add_next()}" for _ in range(len(waiting))]
        return "".join([*pieces, text[members[-1].end : value.end]])

    def _line(self, depth: int) -> str:
        return self._buffer.newline + self._indent * depth if self._indent else ""
