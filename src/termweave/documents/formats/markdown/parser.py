"""markdown-it, taught a dialect's blocks, and to note where its inline tokens lie."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import regex
from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from termweave.documents.core.document import DEEPEST_NESTING
from termweave.documents.formats.markdown.syntax import Syntax

Rule = Callable[[StateInline, bool], bool]

_CLOSED_TAG = re.compile(r"(?:\{\{[<%]\s*+/\s*+|\{%-?\s*+(?:end|/)|</)([\w.:$/-]++)")
_SENTENCE_GOES_ON = re.compile(r"\n[ \t>]*+(?:[a-z]|[.,;)](?!\S))")
_BODY_INDENT = 4


@lru_cache(maxsize=32)
def parser(syntax: Syntax) -> MarkdownIt:
    """Parsing blocks needs the page's `closed_tags` in its environment, under that name."""
    settings = {"maxNesting": DEEPEST_NESTING + 2, "inline_definitions": True}
    markdown = MarkdownIt("commonmark", settings).enable(["table", "strikethrough"])
    if syntax.jsx:
        markdown.disable(["code", "html_block"]).block.ruler.at("paragraph", _jsx_paragraph)
    interrupted = ["paragraph", "reference", "blockquote"]
    markdown.block.ruler.before("table", "extension", partial(_extension, syntax.block_pattern), {"alt": interrupted})
    rules: dict[str, Rule] = {
        "newline": rules_inline.newline,
        "escape": rules_inline.escape,
        "backticks": rules_inline.backtick,
        "strikethrough": rules_inline.strikethrough.tokenize,
        "emphasis": rules_inline.emphasis.tokenize,
        "link": rules_inline.link,
        "image": rules_inline.image,
        "autolink": rules_inline.autolink,
        "html_inline": rules_inline.html_inline,
    }
    for name, rule in rules.items():
        markdown.inline.ruler.at(name, partial(_track, rule))
    return markdown


def closed_tags(text: str) -> set[str]:
    """The names of the shortcodes, template tags and elements that the page closes somewhere."""
    return set(_CLOSED_TAG.findall(text))


def _extension(pattern: regex.Pattern[str], state: StateBlock, line: int, limit: int, silent: bool) -> bool:
    """Pushes a token whose `meta` has the match. Positions in it count back from the ends of their lines."""
    if state.is_code_block(line) or not (found := pattern.match(state.src, state.bMarks[line] + state.tShift[line])):
        return False
    groups = {name: text for name, text in found.groupdict().items() if text is not None}
    is_lone = "tag" in groups and groups["tag"] not in state.env["closed_tags"]
    if is_lone and _SENTENCE_GOES_ON.match(state.src, found.end()):
        return False
    if silent:  # asked whether it ends a paragraph
        return "statement" not in groups and "element" not in groups
    state.line = after = min(line + found[0].count("\n") + 1, limit)
    token = state.push("extension", "", 1 if "body" in groups else 0)
    token.map, token.meta = [line, after], {"groups": groups, "start": found.start() - state.eMarks[line]}
    if "title" in groups:
        token.meta["title"] = list(_spans(state, range(line, after), *found.span("title")))
    if "body" in groups:
        _body(state, line, found.end(), limit)
        state.line = max(state.line, after)
        state.push("extension_close", "", -1)
    return True


def _spans(state: StateBlock, lines: range, start: int, end: int) -> Iterator[tuple[int, int, int]]:
    for line in lines:
        first, last = max(start, state.bMarks[line] + state.tShift[line]), min(end, state.eMarks[line])
        if first < last:
            yield line, first - state.eMarks[line], last - state.eMarks[line]


def _jsx_paragraph(state: StateBlock, line: int, limit: int, silent: bool) -> bool:
    """Without indented code, another block may end a paragraph at any indentation."""
    rules, saved = state.md.block.ruler.getRules("paragraph"), (state.lineMax, state.parentType)
    state.parentType = "paragraph"
    for below in range(line + 1, state.lineMax):
        if state.isEmpty(below) or (
            state.sCount[below] >= 0 and any(rule(state, below, limit, True) for rule in rules)
        ):
            state.lineMax = below
            break
    rules_block.paragraph(state, line, limit, silent)
    state.lineMax, state.parentType = saved
    return True


def _body(state: StateBlock, line: int, start: int, limit: int) -> None:
    """Parse what follows a container's mark, as markdown-it does a list item."""
    saved = state.bMarks[line], state.tShift[line], state.sCount[line], state.blkIndent
    below = state.skipEmptyLines(line + 1)
    deeper = state.sCount[below] - state.sCount[line] if below < limit else 0
    state.blkIndent = state.sCount[line] + (deeper if 1 < deeper < _BODY_INDENT else _BODY_INDENT)
    state.bMarks[line], state.tShift[line], state.sCount[line] = start, 0, state.blkIndent
    state.md.block.tokenize(state, line, limit)
    state.bMarks[line], state.tShift[line], state.sCount[line], state.blkIndent = saved


def _track(rule: Rule, state: StateInline, silent: bool) -> bool:
    """Run a rule, and note in its tokens where they lie, which markdown-it doesn't."""
    start, first = state.pos, len(state.tokens)
    if not (matched := rule(state, silent)) or silent:
        return matched
    tokens = state.tokens[first:]
    if rule in (rules_inline.emphasis.tokenize, rules_inline.strikethrough.tokenize):
        end = state.pos
        for token in reversed(tokens):
            token.meta["span"] = (end - len(token.content), end)
            end -= len(token.content)
    elif tokens:
        tokens[-1].meta["span"] = (start, state.pos)
        if rule in (rules_inline.link, rules_inline.image):
            label_end = state.md.helpers.parseLinkLabel(state, start + (rule is rules_inline.image))
            opener = next(token for token in tokens if token.type in ("link_open", "image"))
            tokens[-1].meta |= {"label_end": label_end, "title": opener.attrs.get("title")}
            if opener is not tokens[-1]:
                opener.meta["span"], tokens[-1].meta["span"] = (start, start + 1), (label_end, state.pos)
    return True
