"""The YAML or TOML block at the top of a Markdown page. Only the values that readers see are translated."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator

import yaml

from termweave.documents.document import Results, Segment
from termweave.documents.inline import collapse, has_words
from termweave.documents.sheet import Sheet
from termweave.text.markup import flatten

_BLOCK = re.compile(r"(---|\+\+\+)[ \t]*\r?\n(.*?)^(?:\1|\.\.\.)[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_TOML_STRING = re.compile(r"""^(\w+)[ \t]*=[ \t]*("(?!"")(?:[^"\\\n]|\\.)*+"|'(?!'')[^'\n]*+')""", re.MULTILINE)
_SHOWN = {"title", "subtitle", "description", "summary", "excerpt", "abstract", "caption", "linktitle", "sidebar_label"}

Value = tuple[str, str, int, int]  # a key, its text and that text's span


def add(sheet: Sheet) -> int:
    """Add the front matter's segments, and tell where the page's body starts."""
    if not (block := _BLOCK.match(sheet.text.replace("\r", "\n") if sheet.newline == "\r" else sheet.text)):
        return 0
    is_yaml = block[1] == "---"
    if is_yaml and not re.search(r"^[\w\"'-][^\n]*?:(\s|$)|\A\s*\Z", block[2], re.MULTILINE):  # two rules, no mapping
        return 0
    for key, text, start, end in (_yaml_values if is_yaml else _toml_values)(sheet, *block.span(2)):
        spell = _speller(sheet.text[start], is_yaml)
        if key.lower() in ("lang", "language") and sheet.request.target and re.fullmatch(r"[a-z]{2}([-_]\w+)?", text):
            sheet.replace(start, end, spell(sheet.request.target))
        elif key.lower() in _SHOWN and has_words([text]):
            _add_value(sheet, Segment((collapse(text).strip(),), sheet.place(start, key), key), start, end, spell)
    return block.end()


def _add_value(sheet: Sheet, segment: Segment, start: int, end: int, spell: Callable[[str], str]) -> None:
    def write(results: Results) -> str | None:
        return spell(flatten(results.translations[segment])) if segment in results.translations else None

    sheet.add_segments(start, [segment])
    sheet.edit(start, end, write)


def _speller(first: str, is_yaml: bool) -> Callable[[str], str]:
    def spell(text: str) -> str:
        if is_yaml and first != '"' and text.isprintable():
            style = "'" if first == "'" else None  # without one, PyYAML quotes only where it must
            return yaml.safe_dump([text], allow_unicode=True, width=1 << 30, default_style=style)[2:-1]
        return json.dumps(text, ensure_ascii=not text.isprintable())

    return spell


def _yaml_values(sheet: Sheet, start: int, end: int) -> Iterator[Value]:
    depth, key = 0, None
    try:
        for event in yaml.parse(sheet.text[start:end], yaml.SafeLoader):
            if depth == 1 and isinstance(event, yaml.NodeEvent):
                text = event.value if isinstance(event, yaml.ScalarEvent) and not (event.anchor or event.tag) else ""
                if key and text and event.start_mark and event.end_mark:
                    first, last = start + event.start_mark.index, start + event.end_mark.index
                    yield key, text, first, first + len(sheet.text[first:last].rstrip())
                key = text if key is None else None
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            sheet.request.check_depth(depth, sheet.line(start))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", "it holds a control character")
        raise sheet.error(
            f"its front matter is not valid YAML: {cause}", start + (mark.index if mark else 0)
        ) from error


def _toml_values(sheet: Sheet, start: int, end: int) -> Iterator[Value]:
    table = re.compile(r"^\[", re.MULTILINE).search(sheet.text, start, end)
    for found in _TOML_STRING.finditer(sheet.text, start, table.start() if table else end):
        try:
            yield found[1], tomllib.loads(found[0])[found[1]], *found.span(2)
        except tomllib.TOMLDecodeError as error:
            raise sheet.error("its front matter has an invalid TOML string", found.start()) from error
