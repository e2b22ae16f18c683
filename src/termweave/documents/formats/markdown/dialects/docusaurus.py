"""Docusaurus, which reads even a .md file as MDX. VitePress, Pandoc and MyST write their containers alike."""

from termweave.documents.formats.markdown.syntax import LINE_END, Syntax
from termweave.documents.markup.embedded import between

_COMMENT = between(r"\{\s*+/\*", r"\*/\s*+\}")
_SOURCE = r"""["'][^"'\n]++["']"""
# It runs to a blank line, but an export may have blank lines before what is indented or closes a bracket.
_STATEMENT = (
    rf"(?<![^\n])(?:import (?:{_SOURCE}|(?:[\w$*, ]|\{{[^{{}}]*+\}}){{1,200}}?\bfrom ?{_SOURCE})"
    r"|export (?:(?:const|let|var) [\w${\[][^=\n]{0,200}=|(?:default|async) \S|function\b|class \w|[{*]))"
    r".*+(?:\n(?:[ \t]*+\n)*+(?=[ \t]++\S|[})\]]).*+|\n\S.*+)*+"
)

SYNTAX = Syntax(
    blocks=(
        rf"(?P<statement>{_STATEMENT})",
        rf"{_COMMENT}{LINE_END}",
        r"::++[\w-]++\[(?P<title>.*)\](?:\{.*\})?" + LINE_END,
        r"(?!::: ++\w++\.\w):::++ *+(?:[\w-]++|\{(?:note|tip|warning|admonition|dropdown)\})\h++(?P<title>[^\s{:].*+)",
        r""":::++ *+[\w-]++ *+\{[^{}\n]*?\btitle="(?P<title>[^"\n]++)".*+""",
        r":::.*+|<<< .*+",
    ),
    inline=(rf"(?P<comment_anchor>{_COMMENT})",),
    sign=r"""["']@(?:site|theme|docusaurus)/|^sidebar_(?:position|label):""",
    heading_ids=True,
)
