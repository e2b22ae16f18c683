"""YAML as nodes that know their place, from PyYAML's events. No object is built, and no alias is followed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, cast

import yaml

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import DEEPEST_NESTING, LARGEST_TEXT
from termweave.documents.core.inline import SPACE
from termweave.errors import LimitError
from termweave.files import MEBIBYTE

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_PROPERTIES = re.compile(r"(?:[&!]\S*+(?:\s|#[^\r\n]*+)*+)*+")  # an anchor and a tag
_STRING_TAGS = (None, "!", "tag:yaml.org,2002:str")
_SMALLEST_NODE = 8  # characters that a value is taken to cost, however short it is


@dataclass(slots=True)
class Node:
    start: int  # with its anchor and tag
    value_start: int
    end: int
    text: str | None = None  # of a scalar
    style: str = ""  # a scalar's opening sign, if any; "{" or "[" for a collection in flow style
    tag: str | None = None
    members: list[tuple["Node | None", "Node"]] | None = None  # with their keys; a list's items have none
    size: int = field(default=_SMALLEST_NODE, repr=False)  # in characters, were its aliases expanded

    @property
    def is_string(self) -> bool:
        """Not a number, a date, a truth value, one of Ruby's symbols, or a program's own type."""
        if self.text is None or self.tag not in _STRING_TAGS:
            return False
        return bool(self.style or self.tag) or (is_plain_string(self.text) and not self.text.startswith(":"))


def is_plain_string(text: str) -> bool:
    return not any(pattern.match(text) for _, pattern in yaml.SafeLoader.yaml_implicit_resolvers.get(text[:1], ()))


def parse(buffer: SourceBuffer) -> list[Node]:
    """The root of each document."""
    builder = _YamlTreeBuilder(buffer)
    try:
        return [builder.node(event, 0) for event in builder.events if isinstance(event, yaml.NodeEvent)]
    except yaml.MarkedYAMLError as error:
        # An unclosed quotation is noticed only at the end of the file, so its start is the place to name.
        mark = error.context_mark if "quoted" in (error.context or "") else error.problem_mark
        if "nesting depth" in (error.problem or ""):  # the scanner runs ahead, and may meet its own limit first
            buffer.options.check_depth(DEEPEST_NESTING + 1, mark.line + 1 if mark else None)
        cause = " ".join(filter(None, [error.problem, error.context]))
        if mark and buffer.text.startswith("\t", mark.index):
            cause = "it is indented with a tab; use spaces"
        raise buffer.error(f"is not valid YAML: {cause}", mark.index if mark else 0) from error
    except yaml.reader.ReaderError as error:
        found = yaml.reader.Reader.NON_PRINTABLE.search(buffer.text)
        raise buffer.error("is not valid YAML: it holds a control character", found.start() if found else 0) from error


class _YamlTreeBuilder:
    def __init__(self, buffer: SourceBuffer) -> None:
        self.events: Iterator[Any] = yaml.parse(buffer.text, _LOADER)
        self._buffer = buffer
        self._sizes: dict[str, int] = {}  # by anchor
        self._aliased = 0

    def node(self, event: Any, depth: int) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        node = Node(start, start, end)
        if isinstance(event, yaml.AliasEvent):
            node.size = self._alias_size(str(event.anchor), start)
            return node
        text, node.tag = self._buffer.text, event.tag
        if (event.anchor or event.tag) and (properties := _PROPERTIES.match(text, start, end)):
            node.value_start = properties.end()
        if isinstance(event, yaml.ScalarEvent):
            node.text, node.style, node.size = event.value, event.style or "", len(event.value) + _SMALLEST_NODE
            if node.style in ("|", ">"):
                node.end = start + len(text[start:end].rstrip(SPACE))
        else:
            self._buffer.options.check_depth(depth + 1, event.start_mark.line + 1)
            self._add_members(node, event, depth + 1)
        if event.anchor:
            self._sizes[event.anchor] = node.size
        return node

    def _add_members(self, node: Node, opening: Any, depth: int) -> None:
        is_mapping, node.members = isinstance(opening, yaml.MappingStartEvent), []
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            key = self.node(event, depth) if is_mapping else None
            value = self.node(next(self.events) if is_mapping else event, depth)
            node.members.append((key, value))
            node.size += value.size + (key.size if key else 0)
            node.end = value.end
        if opening.flow_style:
            node.style, node.end = "{" if is_mapping else "[", cast(Any, event).end_mark.index

    def _alias_size(self, anchor: str, offset: int) -> int:
        buffer = self._buffer
        if anchor not in self._sizes:
            raise buffer.error(f"the alias *{anchor} names no finished value before it", offset)
        self._aliased += self._sizes[anchor]
        if self._aliased > LARGEST_TEXT:
            cause = f"its aliases expand to more than the limit of {LARGEST_TEXT // MEBIBYTE} MiB"
            raise LimitError(cause, buffer.options.name, buffer.line(offset))
        return self._sizes[anchor]
