"""What a code means to a program, so that "%s" and "%1$s" are the same, and a translated title makes no other tag."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from termweave.documents.core.inline import TEMPLATE, codes_of
from termweave.documents.markup.html_tree import BLOCKS, VOID, names
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.placeholders import scan
from termweave.text.markup import Code, Marked, Role

_TAG = re.compile(r"<(/?)([\w:.-]++)([^<>]*+)>")
_BRACKET_TAG = re.compile(r"\[(/?)(\w[\w-]*+)")
_TAG_NAME = re.compile(r"""\s(?:id|data-l10n-name)\s*=\s*\\?["']?([^\s"'\\/>]+)""")
_HTML = BLOCKS | VOID | names("a b i u s em strong span small sub sup code")
_PRINTF = re.compile(r"%(?:(\d+)\$)?(\(.*\)|#@.*@|<\w+>)?[-+#0', ]*+[\d*$.]*+(.*)", re.DOTALL)
_BRACES = re.compile(r"([$%#]?\{++)\s*+(?:- ++)?(.*?)\s*+\}++", re.DOTALL)
_BRACED_NAME = re.compile(r"(?:[A-Z]+\(\s*)?\$?(-?[\w.\[\]$-]*+)\s*+(?:[,:!|()].*)?", re.DOTALL)
_LIKELY_PRINTF = re.compile(r"%(?:\d+\$|\(\w+\))?l{0,2}[sSd@]")
# In a command's help, "[FILE]" is a word.
_PLACEHOLDER = re.compile(r"[%$@^:][^`]++|\[(?=.*[a-z])[^|]++|\*\|.*", re.DOTALL)
_STRFTIME = re.compile(r"%[-0]?[YyBbHIMAZ]")
_PROSE = Dialect((TEMPLATE,))


class Meaning(NamedTuple):
    kind: str  # "placeholder" or "tag"
    identity: str
    shown: str
    is_doubtful: bool = False  # it may be plain text, such as the "%-A" of "%-Angabe"


def meanings(parts: Marked, dialect: Dialect | None) -> list[Meaning]:
    """Of the codes that a translation must keep. Layout, emphasis, dates and the like are a translator's to change."""
    found, unnumbered = [], 0
    for meaning in (meaning for code in codes_of(parts) for meaning in _meanings(code, dialect or _PROSE)):
        if "\0" in meaning.identity:  # arguments without a number are taken in order
            number = unnumbered + meaning.identity.startswith("%")
            meaning, unnumbered = meaning._replace(identity=meaning.identity.replace("\0", str(number))), unnumbered + 1
        found.append(meaning)
    return found


def is_date_format(found: list[Meaning]) -> bool:
    """Each language chooses its own fields for strftime."""
    return any(_STRFTIME.fullmatch(meaning.shown) for meaning in found)


def _meanings(code: Code, dialect: Dialect) -> Iterator[Meaning]:
    raw = code.raw
    if any(regex.fullmatch(pattern, raw) for pattern in dialect.own_patterns):
        yield Meaning("placeholder", raw, raw)
    elif tag := _TAG.match(raw):
        # Help texts write "<FILE>", and translators leave out Android's <xliff:g> around a placeholder.
        is_word = code.role is Role.WORD and tag[0] == raw == f"<{tag[2]}>" and tag[2] not in _HTML
        if not is_word and tag[2] != "xliff:g":
            name = _TAG_NAME.search(tag[3])
            yield Meaning("tag", f"{tag[1]}{tag[2].lower()} {name[1] if name else ''}", tag[0])
        yield from _inside(tag[3] + raw[tag.end() :].rpartition("<")[0], dialect)
    elif raw.startswith("]("):
        yield Meaning("tag", "link", f"[…{raw}")
        yield from _inside(raw[2:], dialect)
    elif code.role is not Role.WORD:
        if code.role is not Role.BREAK and (tag := _BRACKET_TAG.match(raw)) and raw.endswith("]"):
            yield Meaning("tag", tag[0].lower(), raw)
    elif braces := _BRACES.fullmatch(raw):
        if name := _BRACED_NAME.fullmatch(braces[2]):
            yield Meaning("placeholder", braces[1] + (name[1] or "\0"), raw)
        elif braces[1] != "{" or braces[2].startswith("%"):
            yield Meaning("placeholder", re.sub(r"""\s|"[^"]*"|'[^']*'""", "", raw), raw)
    elif raw.startswith("%") and getattr(code, "name", "") == "printf" and (printf := _PRINTF.fullmatch(raw)):
        identity = printf[2] or f"%{printf[1] or chr(0)}${re.sub('[iu]$', 'd', printf[3])}"
        yield Meaning("placeholder", identity, raw, not (dialect.printf or _LIKELY_PRINTF.fullmatch(raw)))
    elif _PLACEHOLDER.fullmatch(raw):  # Laravel's :Name is :name with a capital, and $t(key, …) may have any options
        yield Meaning("placeholder", raw.lower() if raw[0] == ":" else raw.partition(",")[0].rstrip(")"), raw)
    elif raw.startswith(("`", "<?")) or (
        raw[:1] == "'" and dialect.braces != "icu" and not dialect.doubles_apostrophes
    ):
        yield from _inside(raw.strip("`'<?>"), dialect)  # only ICU and Java take '{name}' for text


def _inside(text: str, dialect: Dialect) -> Iterator[Meaning]:
    """The placeholders in a tag or a piece of code."""
    for code in codes_of(scan(text, dialect)):
        if code.raw.startswith(("%", "{", "${")):
            yield from (one for one in _meanings(code, dialect) if not one.is_doubtful)
