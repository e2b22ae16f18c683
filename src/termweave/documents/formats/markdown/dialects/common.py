"""What GitHub and most site generators add: footnotes, tasks, definitions, attributes, templates, TeX and emoji."""

from termweave.documents.formats.markdown.syntax import LINE_END, Syntax
from termweave.documents.markup.embedded import TEMPLATES, TEX_BLOCK, TEX_BRACKETS, TEX_DOLLARS

_ATTRIBUTES = r"""\{(?::|[ ]*+(?:[#.][\w-]|[\w-]++=["'\w]))[^{}\n]*+\}"""
_TEX = rf"(?=\\[(\[][^()\[\]]{{0,200}}?(?:\\[A-Za-z]|[_^=]))(?:{TEX_BRACKETS})"  # "\(a\)" is rather an escaped "(a)"
_ADDRESS = r"""\b(?:https?://|www\.)(?:[^\s<>()\[\]{}`]|\([^\s<>()]*+\))+(?<![.,:;!?"'*_~])"""

SYNTAX = Syntax(
    blocks=(
        r"(?:\[\^[^\[\]\s]++\]:[ \t]*+|:[ \t]++(?=\S))(?P<body>)",
        rf"(?:{TEX_BLOCK}|\\\[$(?:(?!\\[\[\]])[\s\S])*+\\\]|{_ATTRIBUTES}){LINE_END}",
        rf"(?i:\[\[?_?toc_?\]\]?){LINE_END}",
    ),
    inline=(
        r"(?P<task_break>\A\[[ xX]\] ++)|(?P<note_anchor>\[\^[^\[\]\s]++\])",
        TEMPLATES,
        rf"(?P<attributes_anchor>{_ATTRIBUTES}|\{{(?<=[)\]]\{{) *+[\w-]++ *+\}})",
        TEX_BLOCK,
        _TEX,
        TEX_DOLLARS,
        r"(?<![\w:]):[a-z_+-][\w+-]*+:(?!\w)",
        _ADDRESS,
    ),
)
