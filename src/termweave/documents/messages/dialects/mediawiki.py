"""MediaWiki's messages: $1, {{PLURAL:$1|page|pages}}, [[Page|links]] and '''bold'''."""

import re

from termweave.documents.messages.branches import Grammar
from termweave.documents.messages.dialect import Dialect

_CHOICE = r"\{\{\s*+(?i:(?P<count>PLURAL)|GENDER):[^{}|]*+(?:\{\{[^{}]*+\}\})?\|"
_GRAMMAR = Grammar(
    "MediaWiki",
    opening=re.compile(_CHOICE),
    branch=re.compile(r"(?P<selector>\d++=)?"),
    closing=re.compile(r"\}\}"),
    signs=re.compile(r"\[\[[^\[\]{}|]*+\||[{}|]"),
    separator="|",
)
_PATTERNS = (
    r"\$\d++",
    r"\[\[[^\[\]|]++\]\]|\[\[(?i:File|Image|Category):[^\[\]]++\]\]",
    r"(?P<page_open>\[\[[^\[\]|]++\|)|(?P<page_close>\]\])",
    r"\[(?:\$\d|https?://|//|\{\{[^{}\[\]]++(?:\{\{[^{}]++\}\}[^{}\[\]]*+)?\}\})[^\s\[\]]*+ (?P<text>[^\[\]]++)\]",
    r"'''(?P<text>(?:[^'\n]|'(?!''))++)'''|''(?P<text>(?:[^'\n]|'(?!'))++)''",
    r"<nowiki>[^<]*+</nowiki>",
)

DIALECT = Dialect(
    _PATTERNS,
    sign=r"\{\{(?i:PLURAL|GENDER|GRAMMAR|int|fullurl):|\{\{SITENAME\}\}|\[\[[^\[\]|\n]++\||\[\$\d ",
    grammars=(_GRAMMAR,),
    escapes=((r"\|", "&#124;"), (r"\{", "&#123;"), (r"\}", "&#125;"), (r"\[(?=\[)", "&#91;"), ("'(?=')", "&#39;")),
    braces="plain",
)
