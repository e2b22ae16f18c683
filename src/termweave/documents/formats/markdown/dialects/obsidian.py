"""Obsidian: callouts, which GitHub calls alerts; [[wiki links]], comments, highlights, tags and block ids."""

from termweave.documents.formats.markdown.syntax import LINE_END, Syntax
from termweave.documents.markup.embedded import between

_COMMENT = between(r"(?<![\w%])%%(?![%\d])", "%%")
_BLOCK_ID = r"\^[A-Za-z\d-]++"

SYNTAX = Syntax(
    blocks=(
        rf"\[![\w|-]++\][+-]?(?:[ \t]++(?P<title>\S.*+)|{LINE_END})",
        rf"(?:{_COMMENT}|{_BLOCK_ID}|!\[\[[^\[\]\n]++\]\]){LINE_END}",
        r"[\w-]++:: .*+",  # Dataview's fields
    ),
    inline=(
        r"!\[\[[^\[\]]++\]\]|\[\[[^\[\]|]++\]\]",
        r"(?P<page_open>\[\[[^\[\]|]++\|(?=[^\[\]]++\]\]))|(?P<page_close>\]\](?<=\[\[[^\[\]]{1,500}\]\]))",
        rf"(?P<comment_anchor>{_COMMENT}|(?<!\S){_BLOCK_ID}(?=\s*+\Z))",
        r"(?P<note_open>\^\[(?=[^\[\]]++\]))|(?P<note_close>\](?<=\^\[[^\[\]]{1,500}\]))",
        r"(?P<mark_open>(?<![\w=])==(?=\w))|(?P<mark_close>(?<=[^\s=])==(?![\w=}]))",
        r"(?<!\S)#[^\W\d][\w/-]*+",
    ),
)
