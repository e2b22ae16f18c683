"""The branches of a message, such as ICU's plural and select arguments, with their places in it."""

import re
from dataclasses import dataclass

DEEPEST_NESTING = 20


@dataclass(frozen=True, slots=True)
class Body:
    start: int
    end: int
    choices: tuple["Choice", ...]


@dataclass(frozen=True, slots=True)
class Branch:
    selector: str
    opening: str  # what stands before its text: " one {" or "[1,9] "
    body: Body


@dataclass(frozen=True, slots=True)
class Choice:
    start: int
    end: int
    kind: str  # ICU's plural, selectordinal or select; or "ordered", a plural whose forms are known by their order
    opening: str
    branches: tuple[Branch, ...]
    closing: str
    plural_depth: int  # how many levels of plurals it has, itself included


@dataclass(frozen=True, slots=True)
class Grammar:
    """How a dialect writes a choice. One whose `opening` matches no characters is the whole message."""

    name: str
    opening: re.Pattern[str]  # the group "kind" is ICU's; the group "count" shows a plural without selectors
    branch: re.Pattern[str]  # starts a branch; its group "selector" may be empty
    closing: re.Pattern[str]
    signs: re.Pattern[str]  # finds each brace and separator, and the stretches in which those mean nothing
    branch_end: str = ""
    separator: str = ""
    quotes: bool = False  # a message with such a choice quotes its braces as ICU does

    def parse(self, text: str) -> Body | None:
        """None for a message without choices. Raises ValueError, with the cause, for a malformed one."""
        if not (opening := self.opening.search(text)):
            return None
        try:
            return self._body(text, 0, 0) if opening[0] else Body(0, len(text), (self._choice(text, opening, 0),))
        except ValueError as error:
            raise ValueError(f"malformed {self.name} message: {error}") from error

    def _body(self, text: str, start: int, depth: int) -> Body:
        if depth > DEEPEST_NESTING:
            raise ValueError(f"its branches are nested deeper than the limit of {DEEPEST_NESTING} levels")
        choices = []
        position, braces = start, 0
        while sign := self.signs.search(text, position):
            position = sign.end()
            if (start or not depth) and (opening := self.opening.match(text, sign.start())):
                choices.append(self._choice(text, opening, depth))
                position = choices[-1].end
            elif depth and braces <= 0 and (sign[0] == self.separator or self.closing.match(text, sign.start())):
                return Body(start, sign.start(), tuple(choices))
            else:
                braces += (sign[0] == "{") - (sign[0] == "}")
        if depth and not self.closing.match(text, len(text)):
            raise ValueError("a branch lacks its closing brace")
        return Body(start, len(text), tuple(choices))

    def _choice(self, text: str, opening: re.Match[str], depth: int) -> Choice:
        found: list[tuple[re.Match[str], Body]] = []
        position = opening.end()
        while start := self.branch.match(text, position):
            found.append((start, body := self._body(text, start.end(), depth + 1)))
            position = body.end + len(self.branch_end)
            if not text.startswith(self.separator, position):
                break
            position += len(self.separator)
        if not (closing := self.closing.match(text, position)):
            raise ValueError(f"expected a branch or a closing brace at {text[position : position + 20]!r}")
        unnamed = {0: "one", len(found) - 1: "other"}
        branches: dict[str, Branch] = {}
        for number, (start, body) in enumerate(found):
            if (name := start["selector"] or unnamed.get(number, str(number))) in branches:
                raise ValueError(f"it has the branch {name[:20]!r} twice")
            branches[name] = Branch(name, start[0], body)
        groups = opening.groupdict()
        is_ordered = groups.get("count") and branches.keys() == {"one", "other"}
        kind = groups.get("kind") or ("ordered" if is_ordered else "select")
        inner = max((choice.plural_depth for _, body in found for choice in body.choices), default=0)
        levels = inner + (kind != "select")
        return Choice(opening.start(), closing.end(), kind, opening[0], tuple(branches.values()), closing[0], levels)


def piped(name: str, selector: str = "", count: str = r"(?!)") -> Grammar:
    """For "One apple|Many apples". Only a message that shows its `count` is surely a plural."""
    signs = r"\|\|+|[\[(<][\w-]++(?:\|[\w-]++)++[\])>]|\{[^{}]*+\}+|<[^<>]*+>|`[^`]*+`|\|"
    opening = rf"(?s)\A(?=.*?(?P<count>{count})|)(?=(?:(?!\|[^|])(?:{signs})|[^|])++\|[^|])"
    branch = rf"(?:\s*+(?=(?:{selector})))?(?P<selector>{selector})?" if selector else "(?P<selector>)"
    return Grammar(name, re.compile(opening), re.compile(branch), re.compile(r"\Z"), re.compile(signs), separator="|")
