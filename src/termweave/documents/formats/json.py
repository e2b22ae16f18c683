"""Message catalogues in JSON: i18next, ICU, Flutter's ARB, browser extensions and FormatJS."""

import json
import re
from collections.abc import Iterator
from itertools import takewhile

from termweave.documents.core.buffer import SourceBuffer, spellings
from termweave.documents.core.document import Document, ReadOptions, WriteContext
from termweave.documents.markup import json_tree
from termweave.documents.markup.json_tree import Value
from termweave.documents.messages import plurals
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import choose_dialect, i18next
from termweave.documents.messages.message import Message, Origin

_ESCAPE = re.compile(r"\\u[\da-fA-F]{4}|\\.")
_NON_ASCII_ESCAPE = re.compile(r"\\u(?!00[0-7]|202[89]|00a0)", re.IGNORECASE)
_METADATA = ("@", "$schema", "_comment", "//")
_MESSAGE_KEYS = ("message", "defaultMessage")


def read(data: bytes, options: ReadOptions) -> Document:
    return _Catalogue(SourceBuffer.decode(data, options)).document()


def read_arb(data: bytes, options: ReadOptions) -> Document:
    return _Catalogue(SourceBuffer.decode(data, options), "flutter").document()


class _Catalogue:
    def __init__(self, buffer: SourceBuffer, *known: str) -> None:
        self._buffer = buffer
        self._root = json_tree.parse(buffer)
        # Any catalogue may be i18next's, even if no string shows it.
        self._dialect = choose_dialect(buffer.options, _texts(self._root), *known)
        self._dialect |= Dialect(escapes=() if known else i18next.ESCAPES)
        self._is_ascii = buffer.text.isascii() and bool(_NON_ASCII_ESCAPE.search(buffer.text))

    def document(self) -> Document:
        buffer, root = self._buffer, self._root
        entries = [member for member in root.members if not member.key.startswith(_METADATA)]
        # {"save": {"message": "Save", "description": "For translators"}}, unless it could be a nested catalogue.
        described = list(takewhile(bool, map(_message_of, entries)))
        is_described = len(described) == len(entries)
        if is_described:
            for entry, value in zip(entries, filter(None, described), strict=True):
                self._add(value, f"{entry.key}.{value.key}")
        else:
            self._add(root, "")
        self._outline(root, "", is_described=bool(entries) and is_described)
        locale = next((member for member in root.members if member.key == "@@locale"), None)
        if locale and buffer.options.target:
            buffer.replace(locale.start, locale.end, json.dumps(buffer.options.target.replace("-", "_")))
        return buffer.document(source_language=locale.text if locale else None)

    def _outline(self, value: Value, name: str, form: str = "", is_described: bool = False, comment: str = "") -> None:
        outline, span = self._buffer.outline, (value.key_span[0] or value.start, value.end)
        omitted = (name.startswith(_METADATA) and name != "@@locale") or (is_described and name == "description")
        if omitted or self._buffer.text[value.start] not in "{[":
            outline.add_string(name, span, (value.start, value.end), form=form, omitted=omitted, comment=comment)
            return
        outline.add_group(name, span, (value.start + 1, value.end - 1), ",")
        strings = {member.key: member for member in value.members if member.text is not None}
        # ARB describes a string under its key with an "@".
        described = {member.key[1:]: member for member in value.members if member.key.startswith("@")}
        for member in value.members:
            stem, _, category = member.key.rpartition("_")
            if category in plurals.CATEGORIES and member.text is not None and _is_plural(stem, strings):
                self._outline(member, f"{stem}_", category)
            else:
                holder = value if is_described and member.key in _MESSAGE_KEYS else described.get(member.key)
                description = holder and holder.find("description")
                self._outline(member, member.key, "", is_described, (description and description.text) or "")

    def _add(self, value: Value, path: str, plural: Value | None = None) -> Message | None:
        if value.text is not None:
            origin = Origin(self._buffer, value.start, path, self._dialect, path)
            message = Message((value.text,), origin, plural=(plural.text or "",) if plural else None)
            self._buffer.edit(value.start, value.end, lambda context: self._spell(value, message, context))
            return message
        strings = {member.key: member for member in value.members if member.text is not None}
        for member in value.members:
            if member.key.startswith(_METADATA):
                continue
            inner_path = f"{path}.{member.key}" if path else member.key
            stem, _, category = member.key.rpartition("_")
            if category not in plurals.CATEGORIES:
                self._add(member, inner_path)
                continue
            forms = self._forms(stem, strings)
            counted = category in forms and forms[category].needs_count and not stem.endswith("_ordinal")
            inner = self._add(member, inner_path, strings[f"{stem}_other"] if counted else None)
            added = [form for form in forms.values() if form.origin != form.category]
            if inner and added and category == "other":
                self._add_forms(member, inner, added)
        return None

    def _forms(self, stem: str, strings: dict[str, Value]) -> dict[str, plurals.Form]:
        """The forms of an i18next plural, whose keys end in _one, _other and so on."""
        present = {category for category in plurals.CATEGORIES if f"{stem}_{category}" in strings}
        if not _is_plural(stem, strings):
            return {}
        forms = plurals.forms(self._buffer.options.target, present, stem.endswith("_ordinal"))
        return {form.category: form for form in forms}

    def _add_forms(self, other: Value, message: Message, added: list[plurals.Form]) -> None:
        buffer, start = self._buffer, other.key_span[0]
        stem = other.key.removesuffix("other")
        colon, separator = buffer.text[other.key_span[1] : other.start], f",{buffer.indent_before(start)}"

        def write(context: WriteContext) -> str | None:
            if (text := self._spell(other, message, context)) is None:
                return None
            plurals.warn_of_guesses(context, message.segments, [form.category for form in added if form.is_guess])
            keys = (json.dumps(stem + form.category, ensure_ascii=self._is_ascii) for form in added)
            return "".join(key + colon + text + separator for key in keys)

        buffer.edit(start, start, write)

    def _spell(self, value: Value, message: Message, context: WriteContext) -> str | None:
        if not message.is_translated(context):
            return None
        kept = spellings(_ESCAPE, self._buffer.text[value.start : value.end], lambda escape: json.loads(f'"{escape}"'))
        text = message.text(context)
        if not kept:
            return json.dumps(text, ensure_ascii=self._is_ascii)
        escapes = {ord(char): json.dumps(char, ensure_ascii=self._is_ascii)[1:-1] for char in set(text)}
        return f'"{text.translate(escapes | kept)}"'


def _texts(value: Value) -> Iterator[str]:
    yield value.text or ""
    for member in value.members:
        if not member.key.startswith(_METADATA):
            yield from _texts(member)


def _is_plural(stem: str, strings: dict[str, Value]) -> bool:
    general = strings.get(f"{stem}_other")
    has_others = any(f"{stem}_{category}" in strings for category in plurals.CATEGORIES[:-1])
    return general is not None and (has_others or "count" in (general.text or ""))


def _message_of(entry: Value) -> Value | None:
    messages = (inner for inner in entry.members if inner.key in _MESSAGE_KEYS)
    return next(messages, None) if all(_is_description(inner.key) for inner in entry.members) else None


def _is_description(key: str) -> bool:
    return key in (*_MESSAGE_KEYS, "description", "placeholders", "id", "file", "start", "end", "line", "col")
