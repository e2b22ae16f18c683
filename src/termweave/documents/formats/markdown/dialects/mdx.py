"""MDX: JSX's tags, and JavaScript in braces."""

from termweave.documents.formats.markdown.syntax import LINE_END, Syntax
from termweave.documents.markup.embedded import between

DEEPEST_EXPRESSION = 16

# A quotation mark after a letter is an apostrophe in the text of an inner element.
_STRING = r"""(?<!\w)(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|`(?:[^`\\]|\\[\s\S])*+`"""
_COMMENT = between(r"/\*", r"\*/")
_EXPRESSION = "(?!)"
for _ in range(DEEPEST_EXPRESSION):
    _EXPRESSION = rf"""\{{(?:[^{{}}"'`/]++|{_STRING}|{_COMMENT}|["'`/]|{_EXPRESSION})*+\}}"""
# The long pattern is written once, and called by its name.
_DEFINITION = rf"(?(DEFINE)(?P<expression>{_EXPRESSION}))(?!)"
_ATTRIBUTES = r"""(?:\s++|[\w:.$-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|(?&expression)))?|(?&expression))*+"""
_TAG = rf"</?(?:(?P<tag>[A-Za-z_$][\w:.$-]*+)(?<!:){_ATTRIBUTES}/?|(?P<tag>))>"
_CODE_NAME = r"(?:code|kbd|samp|var|pre|script|style|svg|math|Code|CodeBlock|InlineCode|Kbd|head|Head)(?![\w.-])"
_CODE = rf"(?=<{_CODE_NAME})<(?P<code>\w++){_ATTRIBUTES}>(?:(?!</?(?P=code)\b)[\s\S])*+</\w++>"
# With its text, on lines of its own. One of them may start with the ">" of its tag, which is then no quotation.
_ELEMENT = rf"(?=<(?P<element>[\w.]++)){_TAG}(?:(?!\n[ \t]*+\n|</?(?P=element)\b)[\s\S]){{0,3000}}+</(?P=element)>"
_HTML_COMMENT = between("<!--", "-->")

SYNTAX = Syntax(
    blocks=(
        _DEFINITION,
        rf"<Meta\s{_ATTRIBUTES}/>{LINE_END}",  # Storybook's, whose title is the page's address
        rf"</?>{LINE_END}",
        rf"(?:(?:{_CODE}|{_TAG}|{_HTML_COMMENT})[ \t]*+)++$",
        rf"(?P<tag>)(?&expression){LINE_END}",
        rf"(?P<title>{_ELEMENT})[ \t]*+(?=\n[ \t]*+(?:<|$)|\Z)",
    ),
    inline=(_DEFINITION, _CODE, _TAG, r"(?!\{[#:.]|\{\s*+/\*)(?&expression)", r"(?P<unclosed>\{(?![#:.]|\s*+/\*))"),
    jsx=True,
)
