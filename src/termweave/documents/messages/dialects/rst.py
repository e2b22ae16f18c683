"""reStructuredText's inline markup, as in Sphinx's catalogues: roles, links, literals and emphasis."""

import re
from itertools import pairwise

from termweave.documents.core.inline import map_text, merge
from termweave.documents.messages.dialect import Dialect
from termweave.text.markup import Code, Marked, Role, flatten

_QUOTED = r"""(?<=").{1,2}"|(?<=').{1,2}'|(?<=\().{1,2}\)|(?<=\[).{1,2}\]|(?<=<).{1,2}>"""  # as the star in "*" is
_START = rf"(?<![\w\\`*|])(?!{_QUOTED})"
_END = r"(?![\w`])"
_ROLE = r":[\w+-]++(?:[:.][\w+-]++){0,3}:"
_SHOWN_ROLE = r":(?:guilabel|menuselection|dfn|emphasis|strong|title(?:-reference)?):"
_CODE_ROLE = r":(?:code|samp|math|file|kbd|command|regexp|literal|raw-\w++):"
_PATTERNS = (
    r"(?P<edge_anchor>\\ )|\\[^\w]",
    rf"{_START}``(?=\S)(?:(?!(?<!\s)``{_END}|\s``\w)[\s\S])++``{_END}",
    r"""\b(?:https?://|ftp://|mailto:)[^\s<>`]*[\w/=#~]|(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)++""",
    rf"{_START}{_CODE_ROLE}`[^`]++`",
    rf"{_START}(?:{_ROLE})?`(?P<text>[^`<\s]++(?:\s++[^`<\s]++)*+)\s++<[^`<>]++>`_{{0,2}}",
    rf"{_START}{_SHOWN_ROLE}`(?P<text>[^`]++)`",
    rf"{_START}:abbr:`[^`(]++\((?P<text>[^`()]++)\)`",
    rf"{_START}`(?P<text>[^`<>]++)`__",
    rf"{_START}:term:`(?P<label>[^`<>]++)`",
    rf"{_START}`(?=[a-z]++[ `]|[^`<>]* [a-z])(?P<label>[^`<>]++)`_",  # without a small letter first, it is a name
    rf"{_START}(?:{_ROLE}|_)?`[^`]++`(?:{_ROLE}|_{{0,2}})",  # a name, or a label that the page's title will replace
    rf"{_START}\*\*(?P<text>[^\s*][^*]*+)(?<!\s)\*\*|{_START}\*(?P<text>[^\s*][^*]*+)(?<![\s\\])\*",
    rf"{_START}\|[^\s|][^|\n]{{0,80}}+(?<!\s)\|_{{0,2}}|\[[\w#*.:+-]++\]_|(?<![\w.-])[^\W_]++(?:[._-][^\W_]++)*+__?(?!\w)",
)
_SIGN = re.compile(r"[*`|]|(?<=[^\W_]|\])_(?![^\W_])")
_MARKUP = re.compile(r"\A[`*|:\[]|[`_]\Z")
_MAY_PRECEDE = re.compile(r"""[\s\-:/'"<(\[{«„“‘–—]""")
_MAY_FOLLOW = re.compile(r"""[\s\-.,:;!?\\/'")\]}>»“”’…–—]""")


def _escape(parts: Marked) -> Marked:
    """Even a sign that the source had bare: among other words, it may find a partner."""
    return map_text(parts, lambda text: _SIGN.sub(r"\\\g<0>", text))


def _keep_apart(parts: Marked) -> Marked:
    """Markup counts only at a word's edge, and with no space just inside it. An escaped space makes an unseen edge."""
    spaced: list[str | Code] = []
    for left, right in pairwise(("", *parts, "")):
        before, after = flatten((left,))[-1:], flatten((right,))[:1]
        if _role(left) is Role.OPEN and isinstance(right, str):
            right = right.lstrip()
        elif _role(right) is Role.CLOSE and isinstance(left, str):
            spaced[-1] = flatten((spaced[-1],)).rstrip()
        elif before and after and _role(left) is not Role.OPEN and _role(right) is not Role.CLOSE:
            touches = (_role(right) and not _MAY_PRECEDE.match(before)) or (
                _role(left) and not _MAY_FOLLOW.match(after)
            )
            spaced += ["\\ "] * bool(touches)
        spaced.append(right)
    return merge(spaced)


def _role(part: str | Code) -> Role | None:
    return part.role if isinstance(part, Code) and _MARKUP.search(part.raw) else None


def _name_target(label: str, closing: str) -> str:
    """With two underscores, the translated words don't become a target of their own."""
    return f" <{label}>`" if closing == "`" else f" <{label}_>`__"


DIALECT = Dialect(
    _PATTERNS,
    sign=rf"{_ROLE}`|`__?(?!\w)|``[^`\n']++``",
    escapes=((r"\\", r"\\\\"),),
    finishers=(_escape, _keep_apart),
    name_target=_name_target,
    braces="plain",
)
