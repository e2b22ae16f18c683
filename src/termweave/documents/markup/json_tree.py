"""JSON as values that know their place in the text. Comments and trailing commas are allowed, as in JSONC."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import DEEPEST_NESTING

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'{_STRING}|[{{}}\[\]]|[^\s"{{}}\[\],:]++')
_OPEN_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf"{_OPEN_STRING}|(?P<extra>//[^\r\n]*+|/\*(?:[^*]++|\*(?!/))*+\*/)|/\*.*", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_OPEN_STRING}|[\[{{,]\s*+,|(?P<extra>,(?=\s*+[}}\]]))", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class Value:
    start: int
    end: int
    key: str = ""
    key_span: tuple[int, int] = (0, 0)
    text: str | None = None
    members: list["Value"] = field(default_factory=list)

    def find(self, key: str) -> "Value | None":
        return next((member for member in self.members if member.key == key), None)


def parse(buffer: SourceBuffer) -> Value:
    """The standard parser judges the text, but gives no positions; these come from a walk over its tokens."""
    try:
        text = _standard(buffer.text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise buffer.error(f"is not valid JSON: {cause[0].lower()}{cause[1:]}", error.pos) from error
    except RecursionError:
        buffer.options.check_depth(DEEPEST_NESTING + 1)
        raise
    tokens = _TOKEN.finditer(text)
    return _value(buffer, next(tokens), tokens, 0)


def _standard(text: str) -> str:
    """The text as valid JSON, with spaces in place of comments and trailing commas."""
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError:
        for pattern in (_COMMENT, _TRAILING_COMMA):
            text = pattern.sub(lambda found: " " * len(found[0]) if found["extra"] else found[0], text)
        json.loads(text, parse_int=str)
    return text


def _value(buffer: SourceBuffer, first: re.Match[str], tokens: Iterator[re.Match[str]], depth: int) -> Value:
    value = Value(*first.span())
    if first[0].startswith('"'):
        value.text = _string(buffer, first)
    elif first[0] in ("{", "["):
        if depth >= DEEPEST_NESTING:
            buffer.options.check_depth(depth + 1, buffer.line(value.start))
        while (token := next(tokens))[0] not in ("}", "]"):
            is_named = first[0] == "{"
            member = _value(buffer, next(tokens) if is_named else token, tokens, depth + 1)
            member.key, member.key_span = _string(buffer, token) if is_named else str(len(value.members)), token.span()
            value.members.append(member)
        value.end = token.end()
    return value


def _string(buffer: SourceBuffer, token: re.Match[str]) -> str:
    if "\\" not in token[0]:
        return token[0][1:-1]
    text: str = json.loads(token[0])
    if _SURROGATE.search(text):
        raise buffer.error("is not valid JSON: a \\u escape is half of a surrogate pair", token.start())
    return text
