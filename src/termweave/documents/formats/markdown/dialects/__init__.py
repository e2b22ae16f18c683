"""One module for each dialect of Markdown, and the choice among them for a page."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from termweave.documents.formats.markdown.dialects import common, docusaurus, hugo, jekyll, mdx, mkdocs, obsidian
from termweave.documents.formats.markdown.syntax import Syntax

DIALECTS = {
    "hugo": hugo.SYNTAX,
    "jekyll": jekyll.SYNTAX,
    "mkdocs": mkdocs.SYNTAX,
    "docusaurus": docusaurus.SYNTAX,
    "obsidian": obsidian.SYNTAX,
}


def choose_syntax(names: Sequence[str], text: str, is_mdx: bool) -> Syntax:
    """The dialects that the user named. Without any, all are read, since no two give one mark different meanings."""
    named = [DIALECTS[name.lower()] for name in names if name.lower() in DIALECTS]
    likely = [replace(one, heading_ids=bool(re.search(one.sign, text, re.MULTILINE))) for one in DIALECTS.values()]
    syntax = reduce(or_, [*(named or likely), common.SYNTAX])
    if re.search(r"^#.*\{#[\w-]++\}\s*$", text, re.MULTILINE):
        syntax = replace(syntax, heading_ids=True)
    return mdx.SYNTAX | syntax if is_mdx or docusaurus.SYNTAX in named else syntax
