"""Hugo's shortcodes: {{< figure src="a.png" >}}, {{% note %}}…{{% /note %}}."""

from termweave.documents.formats.markdown.syntax import LINE_END, Syntax

_REST = r"(?:(?!\{\{[<%]|[>%]\}\})[\s\S])*+[>%]\}\}"
_TAG = rf"\{{\{{[<%]\s*+/?\s*+(?P<tag>[\w./-]++){_REST}"
_CODE_WORDS = "highlight|code|mermaid|math|katex|latex|chart|diagram|plantuml|goat|terminal|console|shell|command"
_CODE_NAME = rf"(?=[\w-]{{0,30}}?(?:{_CODE_WORDS}|comment|rawhtml|script(?!i)))[\w-]++"
_CODE_OPENING = rf"\{{\{{[<%]\s*+(?:{_CODE_NAME}|(?=[^{{}}\n]*? (?:code)?lang=)[\w-]++)"
_CODE = (
    rf"(?={_CODE_OPENING})\{{\{{[<%]\s*+(?P<code>[\w-]++){_REST}"
    rf"(?:(?!{_CODE_OPENING}|\{{\{{[<%]\s*+/\s*+(?P=code)\b)[\s\S])*+\{{\{{[<%]\s*+/{_REST}"
)

SYNTAX = Syntax(
    blocks=(rf"{_CODE}{LINE_END}", rf"(?:{_TAG}[ \t]*+)++$"),
    inline=(_CODE, _TAG),
    sign=r"\{\{[<%]|\A\+\+\+",
    heading_ids=True,
)
