"""Which of a YAML file's values are strings for people, and the language that a Rails file has for its root."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions
from termweave.documents.core.outline import Span
from termweave.documents.formats.string_table import Plural, StringTable
from termweave.documents.formats.yaml import scalars, tree
from termweave.documents.formats.yaml.tree import Node
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import choose_dialect
from termweave.documents.messages.plurals import CATEGORIES
from termweave.languages import codes as languages

_LOCALE = re.compile(r"([a-z]{2,3})(?:[-_][A-Z0-9]\w{1,3}){0,2}")
_BEFORE_DASH = re.compile(r"(?:[^#-]|#[^\r\n]*+)*+")
_HTML_KEY = re.compile(rf"[._]html(?:\.(?:{'|'.join(CATEGORIES)}))?\Z")  # Rails puts it into a page unescaped
_RAILS_SETTINGS = re.compile(r"date\.order\.|(?:date|time)\.formats\.|i18n\.|number\..*\.round_mode\Z")


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options)
    buffer.outline.indents_values = True
    roots = tree.parse(buffer)
    locales = [_locale(buffer, root) for root in roots]
    texts = [text for root in roots for text in _texts(root)]
    table = StringTable(buffer, choose_dialect(options, texts, *["rails"] * any(locales)))
    for number, (root, locale) in enumerate(zip(roots, locales, strict=True)):
        name = str(number or "")
        reader = _Reader(table, locale)
        reader.add(root, name, (root.start, root.end), root.start, name)
        if locale and options.target:
            buffer.replace(locale.value_start, locale.end, scalars.spell(buffer, locale, False, options.target))
    return buffer.document(source_language=next((locale.text for locale in locales if locale), None))


def _texts(node: Node) -> Iterator[str]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        waiting += [value for _, value in node.members or ()]
        if node.text:
            yield node.text


def _locale(buffer: SourceBuffer, root: Node) -> Node | None:
    """The key under which Rails puts all strings."""
    keys = [key for key, value in root.members or () if key and not value.text and _is_locale(buffer, key.text or "")]
    if not keys or len(keys) < len(root.members or ()):
        return None
    if len({key.text for key in keys}) > 1:
        names = ", ".join(str(key.text) for key in keys[:3])
        raise buffer.error(f"holds several languages ({names}); give each a file of its own", keys[1].start)
    return keys[0]


def _is_locale(buffer: SourceBuffer, key: str) -> bool:
    """Three letters, as in "app" or "nav", are a language only where the file's name has them too."""
    if not (code := _LOCALE.fullmatch(key)):
        return False
    is_likely = len(code[1]) == 2 or key in Path(buffer.options.name or "").name.split(".")
    return is_likely and bool(languages.recognise(key))


class _Reader:
    def __init__(self, table: StringTable, locale: Node | None) -> None:
        self._table, self._buffer, self._locale = table, table.buffer, locale
        self._html = StringTable(table.buffer, table.dialect | Dialect(escapes=(("<", "&lt;"),)))

    def add(self, node: Node, name: str, span: Span, inside_start: int, path: str) -> None:
        """Add a collection, whose entry lies at `span`. In block style, its members lie after `inside_start`."""
        buffer, members = self._buffer, node.members or []
        is_flow = bool(node.style)
        inside = (
            (node.value_start + 1, node.end - 1) if is_flow and node.members is not None else (inside_start, node.end)
        )
        buffer.outline.add_group(name, span, inside, "," * is_flow)
        strings = {key.text: value.text for key, value in members if key and key.text and value.is_string}
        plural = Plural(buffer, strings.keys() & CATEGORIES) if _is_plural(node, strings) else None
        previous_end = node.start
        for number, (key, value) in enumerate(members):
            start = key.start if key else value.start if is_flow else self._dash(previous_end, value.start)
            previous_end = value.end
            name = str(number) if not key else "" if key is self._locale else key.text or f"?{number}"
            inner_path = f"{path}.{name}" if path and name else path or name
            if value.members is not None or (key and key is self._locale):
                opener = buffer.text.find(":", key.end, value.end) if key else start
                self.add(value, name, (start, value.end), max(opener + 1, start), inner_path)
                continue
            form, spelled = name if plural and name in CATEGORIES else "", (value.value_start, value.end)
            buffer.outline.add_string("" if form else name, (start, value.end), spelled, form=form)
            # The lists of go-i18n name each string by an "id".
            is_setting = (self._locale and _RAILS_SETTINGS.match(inner_path)) or (
                name == "id" and any(other and other.text == "translation" for other, _ in members[:4])
            )
            if value.is_string and not is_setting:
                counted = strings["other"] if plural and plural.needs_count(name) else None
                spell = partial(scalars.spell, buffer, value, is_flow)
                table = self._html if _HTML_KEY.search(inner_path) else self._table
                message = table.add(inner_path, value.text or "", spelled, spell, counted)
                if plural and name == "other":
                    plural.add_missing(message.segments, start, "other: ", spelled, self._separator(start, is_flow))

    def _separator(self, start: int, is_flow: bool) -> str:
        """What a new sibling needs before the indent of the key at `start`, which may share its line with a dash."""
        buffer = self._buffer
        if is_flow or (indent := buffer.indent_before(start)).startswith(buffer.newline):
            return "," * is_flow
        return buffer.newline + " " * (start - buffer.line_starts[buffer.line(start) - 1] - len(indent))

    def _dash(self, start: int, end: int) -> int:
        """Where the item whose value is at `end` begins."""
        found = _BEFORE_DASH.match(self._buffer.text, start, end)
        return found.end() if found else start


def _is_plural(node: Node, strings: dict[str, str | None]) -> bool:
    """A lone "other" is as likely a choice in a list, unless it shows a count."""
    names = {key.text for key, _ in node.members or () if key}
    if "other" not in strings or not names <= {*CATEGORIES, "0", "1", "description"}:
        return False
    return len(names.intersection(CATEGORIES)) > 1 or "count" in (strings["other"] or "").lower()
