"""reStructuredText's inline markup, as in Sphinx's catalogues: roles, links, literals and emphasis."""

import re

from termweave.documents.messages.dialect import Dialect
from termweave.text.markup import Code, Marked, Role

_START = r"(?<![\w\\`*|])"
_ROLE = r":[\w+-]++(?:[:.][\w+-]++){0,3}:"
_SHOWN_ROLE = r":(?:guilabel|menuselection|dfn|emphasis|strong|title(?:-reference)?):"
_CODE_ROLE = r":(?:code|samp|math|file|kbd|command|regexp|literal|raw-\w++):"
_PATTERNS = (
    r"\\[^\w]",
    r"``(?:[^`]|`(?!`))++``",
    rf"{_START}{_CODE_ROLE}`[^`]++`",
    rf"{_START}(?:{_ROLE})?`(?P<text>[^`<\s]++(?:\s++[^`<\s]++)*+)\s++<[^`<>]++>`_{{0,2}}",
    rf"{_START}{_SHOWN_ROLE}`(?P<text>[^`]++)`",
    rf"{_START}:abbr:`[^`(]++\((?P<text>[^`()]++)\)`",
    rf"{_START}(?:{_ROLE}|_)?`[^`]++`(?:{_ROLE}|_{{0,2}})",  # its text is also the name of its target
    rf"{_START}\*\*(?P<text>[^\s*][^*]*+)(?<!\s)\*\*|{_START}\*(?P<text>[^\s*][^*]*+)(?<![\s\\])\*",
    rf"{_START}\|[^\s|][^|\n]{{0,80}}+(?<!\s)\|_{{0,2}}|\[[\w#*.-]++\]_|(?<![\w.-])[^\W_]++(?:[._-][^\W_]++)*+__?(?!\w)",
)
_MARKS = tuple("`*|_")
_MAY_PRECEDE = re.compile(r"""[\s\-:/'"<(\[{«„“‘–—]""")
_MAY_FOLLOW = re.compile(r"""[\s\-.,:;!?\\/'")\]}>»“”’…–—]""")


def _keep_apart(parts: Marked) -> Marked:
    """Markup counts only at a word's edge, and with no space just inside it. An escaped space makes an unseen edge."""
    spaced = list(parts)
    for position, code in enumerate(parts):
        if not isinstance(code, Code) or not code.raw.strip("\\").startswith((*_MARKS, ":", "[", " <")):
            continue
        before, after = (
            spaced[position - 1] if position else None,
            next(iter(spaced[position + 1 : position + 2]), None),
        )
        if isinstance(before, str) and before and code.raw[0] != "\\":
            joined = code.role is not Role.CLOSE and not _MAY_PRECEDE.match(before[-1])
            spaced[position - 1] = before.rstrip() if code.role is Role.CLOSE else before + "\\ " * joined
        if isinstance(after, str) and after and code.raw[0] != "\\":
            joined = code.role is not Role.OPEN and not _MAY_FOLLOW.match(after)
            spaced[position + 1] = after.lstrip() if code.role is Role.OPEN else "\\ " * joined + after
    return tuple(spaced)


DIALECT = Dialect(
    _PATTERNS,
    sign=rf"{_ROLE}`|`__?(?!\w)|``[^`\n']++``",
    escapes=tuple((sign, r"\\\g<0>") for sign in (r"\\", r"\*", "`", r"\|", r"(?<=[^\W_])_(?![^\W_])")),
    finishers=(_keep_apart,),
    braces="plain",
)
