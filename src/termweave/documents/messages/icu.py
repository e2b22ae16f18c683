"""The plural and select arguments of ICU MessageFormat, with their places in the message."""

import re
from dataclasses import dataclass

from termweave.documents.messages.placeholders import QUOTED

DEEPEST_NESTING = 20
CHOICE = re.compile(r"\{\s*+[\w.]++\s*+,\s*+(plural|select|selectordinal)\s*+,(?:\s*+offset\s*:\s*\d+)?")
_SIGN = re.compile(rf"''|{QUOTED}|[{{}}]")
_SELECTOR = re.compile(r"(\s*+)([^\s{}]++)(\s*+)\{")
_END = re.compile(r"\s*+\}")


@dataclass(frozen=True, slots=True)
class Body:
    start: int
    end: int
    choices: tuple["Choice", ...]


@dataclass(frozen=True, slots=True)
class Branch:
    before: str  # white space
    selector: str
    after: str
    body: Body


@dataclass(frozen=True, slots=True)
class Choice:
    start: int
    end: int
    kind: str
    opening: str
    branches: tuple[Branch, ...]
    closing: str
    plural_depth: int  # how many levels of plurals it has, itself included


def parse(text: str) -> Body:
    """Raises ValueError, with the cause, for a malformed message."""
    return _body(text, 0, 0) if CHOICE.search(text) else Body(0, len(text), ())


def _body(text: str, start: int, depth: int) -> Body:
    if depth > DEEPEST_NESTING:
        raise ValueError(f"its branches are nested deeper than the limit of {DEEPEST_NESTING} levels")
    choices = []
    position, braces = start, 0
    while sign := _SIGN.search(text, position):
        position = sign.end()
        if opening := CHOICE.match(text, sign.start()):
            choices.append(_choice(text, opening, depth))
            position = choices[-1].end
        elif sign[0] == "}" and depth and not braces:
            return Body(start, sign.start(), tuple(choices))
        else:
            braces += (sign[0] == "{") - (sign[0] == "}")
    if depth:
        raise ValueError("a branch lacks its closing brace")
    return Body(start, len(text), tuple(choices))


def _choice(text: str, opening: re.Match[str], depth: int) -> Choice:
    branches: dict[str, Branch] = {}
    position = opening.end()
    while selector := _SELECTOR.match(text, position):
        if (name := selector[2]) in branches:
            raise ValueError(f"an argument has the branch {name[:20]!r} twice")
        branches[name] = Branch(selector[1], name, selector[3], _body(text, selector.end(), depth + 1))
        position = branches[name].body.end + 1
    if not (closing := _END.match(text, position)):
        raise ValueError(f"expected a branch or a closing brace at {text[position : position + 20]!r}")
    inner = max((choice.plural_depth for branch in branches.values() for choice in branch.body.choices), default=0)
    levels = inner + (opening[1] != "select")
    return Choice(opening.start(), closing.end(), opening[1], opening[0], tuple(branches.values()), closing[0], levels)
