"""Jekyll's Liquid tags and kramdown's extensions. Hexo, Eleventy, GitBook and Markdoc write their tags alike."""

from termweave.documents.formats.markdown.syntax import LINE_END, Syntax
from termweave.documents.markup.embedded import between

_REST = r"(?:(?!\{%|%\})[\s\S])*+%\}"
_CODE_NAME = r"(?:highlight|comment|code(?:block)?|mermaid|katex|math|graphviz|plantuml|javascript|style|schema)\b"
_CODE = between(rf"\{{%-?\s*+{_CODE_NAME}", rf"\{{%-?\s*+end{_CODE_NAME}") + _REST
# A raw block with code spans or fences in it is ordinary Markdown, whose code happens to hold braces.
_RAW = rf"\{{%-?\s*+raw\b{_REST}(?:(?!\{{%-?\s*+(?:end)?raw\b|~~~)[^`])*+\{{%-?\s*+endraw\b{_REST}"
_NAMED = rf"\{{%-?\s*+(?P<tag>include\w*+|link|post_url|data|cite|figure|tab|hint|callout)\b{_REST}"
_KRAMDOWN = between(r"\{::(?:comment|nomarkdown)", r"\{:/\w*+\}")

SYNTAX = Syntax(
    blocks=(rf"(?:{_CODE}|{_RAW}|{_KRAMDOWN}|{_NAMED}){LINE_END}", rf"(?!{_NAMED})(?:\{{%{_REST}[ \t]*+)++$"),
    inline=(_CODE, _RAW, _KRAMDOWN, _NAMED),
)
