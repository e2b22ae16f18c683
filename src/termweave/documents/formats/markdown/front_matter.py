"""The YAML or TOML block at the top of a Markdown page. Only the values that readers see are translated."""

import json
import re
import tomllib
from collections.abc import Iterator
from functools import partial

import yaml

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Segment, WriteContext
from termweave.documents.core.inline import collapse, has_words
from termweave.text.markup import Marked, flatten

_BLOCK = re.compile(r"(---|\+\+\+)[ \t]*\r?\n(.*?)^(?:\1|\.\.\.)[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_TOML_STRING = re.compile(r"""^(\w+)[ \t]*=[ \t]*("(?!"")(?:[^"\\\n]|\\.)*+"|'(?!'')[^'\n]*+')""", re.MULTILINE)
_SHOWN = {"title", "subtitle", "description", "summary", "excerpt", "abstract", "caption", "linktitle", "sidebar_label"}

Value = tuple[str, str, int, int]  # a key, its text and that text's span


def add(buffer: SourceBuffer) -> int:
    """Add the front matter's segments, and tell where the page's body starts."""
    if not (block := _BLOCK.match(buffer.text.replace("\r", "\n") if buffer.newline == "\r" else buffer.text)):
        return 0
    is_yaml = block[1] == "---"
    if is_yaml and not re.search(r"^[\w\"'-][^\n]*?:(\s|$)|\A\s*\Z", block[2], re.MULTILINE):  # two rules, no mapping
        return 0
    for key, text, start, end in (_yaml_values if is_yaml else _toml_values)(buffer, *block.span(2)):
        spell = partial(_spell, buffer.text[start] if is_yaml else '"')
        if key.lower() in ("lang", "language") and buffer.options.target and re.fullmatch(r"[a-z]{2}([-_]\w+)?", text):
            buffer.replace(start, end, spell((buffer.options.target,)))
        elif key.lower() in _SHOWN and has_words([text]):
            buffer.add_segment(Segment((collapse(text).strip(),), buffer.place(start, key), key), start, end, spell)
    return block.end()


def _spell(quote: str, parts: Marked, context: WriteContext | None = None) -> str:
    """`quote` is the first character of the value as it was written. YAML and TOML both read JSON's strings."""
    text = flatten(parts)
    if quote != '"' and text.isprintable():
        style = "'" if quote == "'" else None  # without one, PyYAML quotes only where it must
        return yaml.safe_dump([text], allow_unicode=True, width=1 << 30, default_style=style)[2:-1]
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _yaml_values(buffer: SourceBuffer, start: int, end: int) -> Iterator[Value]:
    depth, key = 0, None
    try:
        for event in yaml.parse(buffer.text[start:end], yaml.SafeLoader):
            if depth == 1 and isinstance(event, yaml.NodeEvent):
                text = event.value if isinstance(event, yaml.ScalarEvent) and not (event.anchor or event.tag) else ""
                if key and text and event.start_mark and event.end_mark:
                    first, last = start + event.start_mark.index, start + event.end_mark.index
                    yield key, text, first, first + len(buffer.text[first:last].rstrip())
                key = text if key is None else None
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            buffer.options.check_depth(depth, buffer.line(start))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", "it holds a control character")
        raise buffer.error(
            f"its front matter is not valid YAML: {cause}", start + (mark.index if mark else 0)
        ) from error


def _toml_values(buffer: SourceBuffer, start: int, end: int) -> Iterator[Value]:
    text = buffer.text[:end].replace("\r", "\n")
    table = re.compile(r"^\[", re.MULTILINE).search(text, start)
    for found in _TOML_STRING.finditer(text, start, table.start() if table else end):
        try:
            yield found[1], tomllib.loads(found[0])[found[1]], *found.span(2)
        except tomllib.TOMLDecodeError as error:
            raise buffer.error("its front matter has an invalid TOML string", found.start()) from error
