"""Tags and variables in square brackets, as in forums, Godot, Ren'Py and WordPress: [b]…[/b], [name]."""

from termweave.documents.messages.dialect import Dialect

_VALUE = r"""(?:"[^"\[\]\n]*+"|[^\[\]\s]*+)"""
_ATTRIBUTES = rf"(?:=[^\[\]\n]*+|(?: ++[\w-]++={_VALUE})++ ?/?)"
_VERBATIM = "|".join(rf"\[{name}(?:[= ][^\[\]]*+)?\][^\[]*+\[/{name}\]" for name in ("code", "img", "kbd", "youtube"))
_VARIABLE = r"\[(?:[a-z]\w*+(?:\.\w++)*+(?:![a-z]++)?|[^\W_]++_\w++)\](?![(\[])"
# With a capital, it must stand in a sentence: "[Draft] Report" has a label.
_CAPITALISED = r"\[(?<=[a-z,] \[)[A-Z]\w++\](?![(\[])|\[[A-Z]\w++\](?=,? [a-z]|'s)|\[[A-Z][a-z]++[A-Z]\w++\](?![(\[])"

DIALECT = Dialect(
    (
        rf"(?i:{_VERBATIM}|\[url\][^\[]*+\[/url\])",
        r"(?P<item_break>\[(?:\*|br|hr|/?(?:list|ul|ol|li|p|cell|table)(?:=\w++)?)\])",
        rf"\[/(?P<tag>[A-Za-z][\w-]*+)\]|\[(?P<tag>[A-Za-z][\w-]*+){_ATTRIBUTES}\]",
        r"\[(?P<tag>[A-Za-z][\w-]*+)\](?=[\s\S]{0,2000}?\[/(?i:(?P=tag))\])",
        rf"(?!\A\[[a-z]++\]\Z){_VARIABLE}",  # on its own, "[deleted]" is a word in brackets
        rf"(?:{_CAPITALISED})(?<!(?i:usage|or): [^\n]{{0,200}})",  # a command's synopsis names its arguments for people
    ),
    sign=rf"\[/[A-Za-z][\w-]*+\]|\[[a-z][\w-]*+{_ATTRIBUTES}\]|(?!^\[[a-z]++\]$){_VARIABLE}|{_CAPITALISED}",
    escapes=((r"\[(?=/?[a-z])", "[\u2060"),),
)
