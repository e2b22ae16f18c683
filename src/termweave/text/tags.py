"""Finds the tags in a plain string. All else in it, entities too, stays as it was typed."""

import re

from termweave.text.markup import Code, Marked, Role

_TAG = re.compile(
    r"""<!--[^<>]*+>|<(?P<closing>/)?(?P<name>[A-Za-z][\w:.-]*+|\d++)
    (?P<attributes>(?:\s++[\w:.@-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)|\s++[a-z-]++(?=\s++[\w:-]++=|\s*+/?>))*+)
    \s*+(?P<empty>/)?>""",
    re.VERBOSE,
)
_NOT_TRANSLATED = re.compile(
    r"""\btranslate\s*=\s*["']?no\b|\bclass\s*=\s*["']?[^"'=]*\bnotranslate\b""", re.IGNORECASE
)
_KEPT = frozenset({"code", "kbd", "samp", "var", "tt", "pre", "script", "style"})
_BREAKING = frozenset(
    {"br", "hr", "p", "div", "li", "ul", "ol", "dl", "dt", "dd", "table", "thead", "tbody", "tr", "td", "th"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "section", "html", "head", "title", "body", "option"}
)


def parse_tags(text: str) -> Marked:
    """A tag without a partner, such as "<file>" or "<img src=x>", stands as a word."""
    tags = list(_TAG.finditer(text))
    partners = _partners(tags)
    parts: list[str | Code] = []
    done = 0
    for index, tag in enumerate(tags):
        if tag.start() < done:
            continue
        name, end, partner = (tag["name"] or "").lower(), tag.end(), partners.get(index)
        if partner is not None and not tag["closing"] and _is_kept(tag, tags[partner]):
            role, end = Role.WORD, tags[partner].end()
        elif name in _BREAKING:
            role = Role.BREAK
        elif partner is not None:
            role = Role.CLOSE if tag["closing"] else Role.OPEN
        else:
            role = Role.ANCHOR if tag["closing"] or not name else Role.WORD
        parts += [text[done : tag.start()], Code(text[tag.start() : end], role)]
        done = end
    return tuple(filter(None, [*parts, text[done:]]))


def _is_kept(opening: re.Match[str], closing: re.Match[str]) -> bool:
    empty = opening.end() == closing.start() and opening["name"].lower() not in _BREAKING
    return empty or opening["name"].lower() in _KEPT or bool(_NOT_TRANSLATED.search(opening["attributes"]))


def _partners(tags: list[re.Match[str]]) -> dict[int, int]:
    """Well-nested pairs, by position in both directions. A closing tag abandons what was opened inside its pair."""
    partners: dict[int, int] = {}
    stack: list[int] = []
    open_by_name: dict[str, list[int]] = {}
    for index, tag in enumerate(tags):
        if not tag["name"] or tag["empty"]:
            continue
        same = open_by_name.setdefault(tag["name"].lower(), [])
        if not tag["closing"]:
            stack.append(index)
            same.append(index)
        elif same:
            opening = same[-1]
            while stack and stack[-1] >= opening:
                open_by_name[tags[stack.pop()]["name"].lower()].pop()
            partners[opening], partners[index] = index, opening
    return partners
