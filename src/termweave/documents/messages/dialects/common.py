"""What strings hold in every dialect: HTML, some Markdown, braces, shell variables, and the layout of help text."""

from termweave.documents.core.inline import CODE_SPAN, LINK, TAG, TEMPLATE
from termweave.documents.messages.dialect import Dialect

_KEPT_ELEMENTS = ("code", "tt", "kbd", "samp", "pre", "script", "style")
_HTML = (
    r"(?P<comment_break><!--(?:[^<-]|<(?!!--)|-(?!->))*+-->|<!(?i:doctype)[^<>]*+>|<!\[CDATA\[|\]\]>)",
    r"<\?(?:[^<?]|<(?!\?)|\?(?!>))*+\?>",
    "|".join(rf"<{name}(?:\s[^<>]*+)?>(?:[^<]|<(?!/?{name}\b))*+</{name}>" for name in _KEPT_ELEMENTS),
    TAG,
)
_MARKDOWN = (
    rf"(?!`[^`\n]*'(?!`))(?:{CODE_SPAN})",  # GNU programs write quotation marks `like this'
    LINK,
    r"(?P<bold_open>(?<![\w*])\*\*(?=\w))|(?P<bold_close>(?<=[^\s*])\*\*(?![\w*]))",
)
_VARIABLES = (
    TEMPLATE,
    r"\*\|[A-Z][^|\n]*+\|\*",  # Mailchimp's
    r"[$%#]?\{[^{}\n]*+(?:\{[^{}\n]*+\}[^{}\n]*+)*+\}",
    r"\$\(\w+\)|\$\w+\$?(?<![.,\d])|\$\d(?![\d.,]\d|\d)",
)
_OPTION = r"--?[\w?][^\s,]*+(?:,? (?:--?[\w?]|[A-Z<\[])[^\s,]*+){0,5}(?: [a-z]\w*+(?= {2}|\t))?"
_SUBCOMMAND = r"[a-z][\w:-]++(?:, [a-z][\w:-]*+)?"
_LAYOUT = (
    # The first column of a command's help names an option or a subcommand.
    rf"(?P<layout_break>(?<![^\n])(?:[ \t]*+{_OPTION}|[ \t]++{_SUBCOMMAND})(?: {{2,}}+|\t++)(?=\S))",
    r"(?P<choices_word>[\[(<][\w-]++(?:\|[\w-]++)++[\])>])",
    # Two spaces are a column's edge after a label, or after the first words of an indented line.
    r"(?P<layout_break> {2}(?! )(?<=:  |(?<![^\n])[ \t]{1,8}\S{1,40}(?: \S{1,40})?(?<![.!?])  ))",
    r"(?P<layout_break> {3,}+|\|++)|(?P<line_break>\\[nrt])",
)

DIALECT = Dialect(_HTML + _MARKDOWN + _VARIABLES + _LAYOUT)
