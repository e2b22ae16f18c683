"""Placeholders and tags that are written inside a string."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import regex

from termweave.documents.core.inline import Named, codes_of, role_of, split, split_texts, tag_role
from termweave.documents.core.own_patterns import with_own
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects.printf import CONVERSION
from termweave.text.markup import Code, Marked, Role

_BREAKING_TAGS = re.compile(r"br|hr|p|div|[uo]l|li|h\d|t[rdh]|table", re.IGNORECASE)
_UNNUMBERED_PRINTF = re.compile(rf"%%|%(?P<rest>(?![-+#0' ]*m)[-+#0', ]*+{CONVERSION})")
_SURELY_PRINTF = re.compile(r"%[sd@](?![\w%.-])")
_UNNUMBERED_BRACES = re.compile(r"\{\{|\{(?P<rest>[!:}.\[])")


@dataclass(frozen=True, slots=True)
class Literal(Named):
    """A code that is part of the string, so that its format escapes it as it does the words."""


def scan(text: str, dialect: Dialect) -> Iterator[str | Code]:
    """The text with its placeholders and tags as codes. Doubled signs stay doubled."""
    position = 0
    for found in with_own(_compile(dialect.patterns), dialect.own_patterns, text):
        yield text[position : found.start()]
        position = found.end()
        if (group := found.lastgroup) in ("text", "label") and found[group] != found[0]:
            opening, closing = text[found.start() : found.start(group)], text[found.end(group) : position]
            yield Literal(opening, Role.OPEN, 0, opening)
            yield from scan(found[group], dialect)
            if group == "label" and dialect.name_target:
                closing = dialect.name_target(found[group], closing)
            yield Literal(closing, Role.CLOSE, 0, opening)
        else:
            yield _code(found)
    yield text[position:]


@lru_cache(maxsize=256)
def _compile(patterns: tuple[str, ...]) -> regex.Pattern[str]:
    return regex.compile("|".join(patterns))


def _code(found: regex.Match[str]) -> str | Code:
    if found.lastgroup == "literal":
        return found[0]
    if found.lastgroup == "tag":
        role = Role.BREAK if _BREAKING_TAGS.fullmatch(found["tag"]) else tag_role(found[0])
        return Literal(found[0], role, 0, found["tag"].lower())
    role, name = role_of(found)
    return Literal(found[0], role, 0, name)


def mark_movable(parts: Marked, dialect: Dialect) -> Marked:
    """Tell the translator that it needn't keep the placeholders in order, where they can be numbered."""
    if not _can_number(parts, dialect):
        return parts
    return tuple(replace(part, movable=True) if isinstance(part, Literal) else part for part in parts)


def keep_arguments_in_order(source: Marked, translated: Marked, dialect: Dialect) -> tuple[Marked, bool]:
    """Unnumbered arguments are taken in order, so moved ones get numbers.

    Where the program knows no numbers, they go back into the source's order, and the second result is false.
    """
    pattern = _UNNUMBERED_PRINTF if _arguments(source, _UNNUMBERED_PRINTF, dialect) else _UNNUMBERED_BRACES
    wanted, found = _arguments(source, pattern, dialect), _arguments(translated, pattern, dialect)
    if wanted == found:
        return translated, True
    places = {argument: number for number, argument in enumerate(wanted)}
    if not (faithful := _can_number(source, dialect)):
        spelled = [raw for *_, raw in wanted]
    elif pattern is _UNNUMBERED_PRINTF:
        spelled = [f"%{places[argument] + 1}${argument[2][1:]}" for argument in found]
    else:
        spelled = [f"{{{places[argument]}{argument[2][1:]}" for argument in found]
    spellings = iter(spelled)

    def respell(code: Literal) -> Literal:
        raw = pattern.sub(lambda found: next(spellings) if _is_argument(code, found, dialect) else found[0], code.raw)
        return replace(code, raw=raw)

    return tuple(respell(part) if isinstance(part, Literal) else part for part in translated), faithful


def _can_number(parts: Marked, dialect: Dialect) -> bool:
    if directives := _arguments(parts, _UNNUMBERED_PRINTF, dialect):
        return dialect.positions and not any("*" in raw for *_, raw in directives)
    return dialect.braces == "doubled"


def _arguments(parts: Marked, pattern: re.Pattern[str], dialect: Dialect) -> list[tuple[int, int, str]]:
    """Each unnumbered argument's code, its offset there (a tag may hold several), and its text."""
    return [
        (code.key, found.start(), found[0])
        for code in codes_of(parts)
        if isinstance(code, Literal)
        for found in pattern.finditer(code.raw)
        if _is_argument(code, found, dialect)
    ]


def _is_argument(code: Literal, found: re.Match[str], dialect: Dialect) -> bool:
    """What only looks like a directive, as in "%guest%" or a link's "%20file", must never be moved or numbered."""
    if not found["rest"] or found.re is _UNNUMBERED_BRACES or dialect.printf or code.name == "printf":
        return bool(found["rest"])
    return bool(_SURELY_PRINTF.match(code.raw, found.start()))


def with_count(singular: Marked, plural: Marked) -> Marked:
    """A wording for a form that serves 1 and other numbers too, such as 0 or 21: "One file" becomes "%d file"."""
    wanted, present = _raws(plural), set(_raws(singular))
    missing = [code for code in codes_of(plural) if code.raw not in present]
    if len(_raws(singular)) >= len(wanted):
        return singular
    one = re.compile(r"(?<![\w.,])(?:1|[Oo]ne)\b(?![.,]\d)")
    counted = split_texts(singular, lambda text: split(one, text, lambda found: missing[0] if missing else found[0]))
    return counted if _raws(counted) == wanted else plural


def _raws(parts: Iterable[str | Code]) -> list[str]:
    return [code.raw for code in codes_of(parts)]
