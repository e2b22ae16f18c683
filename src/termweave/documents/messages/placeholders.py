"""Placeholders and tags that are written inside a string."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from termweave.documents.core.inline import LINK, TAG, TEMPLATE, Named, codes_of, role_of, split, split_texts, tag_role
from termweave.documents.messages.dialect import Dialect
from termweave.text.markup import Code, Marked, Role

_SIZE = r"(?:\d++|\*(?:\d+\$)?)?"
_CONVERSION = rf"{_SIZE}(?:\.{_SIZE})?(?:(?:hh|ll|[hlLqjzt])?[A-Za-z@]|<PRI\w+>)"
_ARGUMENT = r"(?:\d+\$|\([^()\n]{0,200}\)|<\w*>?|\[\d+\])?"
_DIRECTIVE = rf"%#@\w+@|%{_ARGUMENT}[-+#0',]*+{_CONVERSION}"
# Unless the string is known to be a printf format, "5% off" and "5%off" are plain text.
_PRINTF = {True: rf"%{_ARGUMENT}[-+#0' ]*+{_CONVERSION}|{_DIRECTIVE}", False: rf"(?<!\d)(?:{_DIRECTIVE})"}
_BRACES = r"\{[^{}\n]*+(?:\{[^{}\n]*+\}[^{}\n]*+)*+\}"
QUOTED = r"(?<!\w)'[{}#][^']*+'"  # ICU's literal braces; after a letter it is an apostrophe, as in l'{name}
_OTHERS = (
    rf"[$%#]?{_BRACES}|%L?\d+(?![\d$])|\$t\([^()]*+\)|\$\(\w+\)|\$\w+\$?(?<![.,\d])|\$\d(?![\d.,]\d|\d)|@:[\w.]*\w"
    r"|`[^`\n']++`|<(?P<verbatim>code|tt|kbd)>[^<]*+</(?P=verbatim)>|\\[nrt]"
    rf"|{LINK}|(?P<bold_open>(?<![\w*])\*\*(?=\w))|(?P<bold_close>(?<=[^\s*])\*\*(?![\w*]))|{TAG}"
)
_BREAKING_TAGS = re.compile(r"br|hr|p|div|[uo]l|li|h\d|t[rdh]|table", re.IGNORECASE)
_UNNUMBERED_PRINTF = re.compile(rf"%%|%(?P<rest>(?![-+#0' ]*m)[-+#0', ]*+{_CONVERSION})")
_UNNUMBERED_BRACES = re.compile(r"\{\{|\{(?P<rest>[!:}.\[])")


@dataclass(frozen=True, slots=True)
class Literal(Named):
    """A code that is part of the string, so that its format escapes it as it does the words."""


def scan(text: str, dialect: Dialect, in_plural: bool = False) -> Iterator[str | Code]:
    """The text with its placeholders and tags as codes. Doubled signs stay doubled."""
    doubled = r"%%|\{\{|\}\}" if dialect.doubled_braces else "%%"
    choices = [f"(?P<doubled>{doubled})", _PRINTF[dialect.printf], TEMPLATE, _OTHERS]
    choices += [] if dialect.doubled_braces else [QUOTED]
    return split(re.compile("|".join(choices + ["#"] * in_plural)), text, _code)


def _code(found: re.Match[str]) -> str | Code:
    if found["doubled"]:
        return found[0]
    if name := found["tag"]:
        return Literal(found[0], Role.BREAK if _BREAKING_TAGS.fullmatch(name) else tag_role(found[0]), 0, name.lower())
    if found[0].startswith("\\"):
        return Literal(found[0], Role.BREAK)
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
    pattern = _UNNUMBERED_PRINTF if _arguments(source, _UNNUMBERED_PRINTF) else _UNNUMBERED_BRACES
    wanted, found = _arguments(source, pattern), _arguments(translated, pattern)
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
    return tuple(
        replace(part, raw=pattern.sub(lambda match: next(spellings) if match["rest"] else match[0], part.raw))
        if isinstance(part, Literal)
        else part
        for part in translated
    ), faithful


def _can_number(parts: Marked, dialect: Dialect) -> bool:
    if directives := _arguments(parts, _UNNUMBERED_PRINTF):
        return dialect.positions and not any("*" in raw for *_, raw in directives)
    return dialect.doubled_braces


def _arguments(parts: Marked, pattern: re.Pattern[str]) -> list[tuple[int, int, str]]:
    """Each unnumbered argument's code, its offset there (a tag may hold several), and its text."""
    return [
        (code.key, found.start(), found[0])
        for code in codes_of(parts)
        if isinstance(code, Literal)
        for found in pattern.finditer(code.raw)
        if found["rest"]
    ]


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
