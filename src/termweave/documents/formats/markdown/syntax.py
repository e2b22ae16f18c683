"""What a site generator adds to CommonMark."""

from dataclasses import dataclass
from functools import cached_property

import regex

from termweave.documents.core.inline import TAG

LINE_END = r"[ \t]*+$"
# Each dialect's inline extensions hold one of these. Most prose holds none, and is spared the search for them.
INLINE_SIGN = regex.compile(r"[\[\]{}<%$\\:+^~=#]|www\.")
# Nothing inside these is an extension: escapes, code spans, links' addresses and HTML's tags.
_COMMONMARK = (
    r"\\.|(?P<ticks>`++)(?:[^`]++|(?!(?P=ticks)(?!`))`++)*+(?P=ticks)|`++"
    rf"|\]\([^()\s{{]*+\)|<\w++:[^\s<>]*+>|{TAG.replace('?P<tag>', '?:')}"
)


@dataclass(frozen=True)
class Syntax:
    """One dialect, or with `|` several together, of which the left one has the first say.

    A pattern of `blocks` starts at a line's first mark, and what it matches is kept, but for these groups:

    - `title`: text for readers
    - `body`: an empty group at the end. The rest of the line, and the indented lines below, are Markdown.
    - `tag`: the name of a tag, whose attributes may hold text. If the page never closes it, it may be a word of a
      sentence that happens to fill a line.

    What a pattern of `inline` matches stands as a word, unless it has the group `tag`, or a group NAME_ROLE such as
    `link_open`. It must hold an `INLINE_SIGN`.
    """

    blocks: tuple[str, ...] = ()
    inline: tuple[str, ...] = ()
    sign: str = "(?!)"  # shows that a page is in this dialect
    heading_ids: bool = False  # "{#id}" after a heading is its anchor
    jsx: bool = False  # tags are JSX and braces hold JavaScript; indented text is no code

    def __or__(self, other: "Syntax") -> "Syntax":
        return Syntax(
            self.blocks + other.blocks,
            self.inline + other.inline,
            heading_ids=self.heading_ids or other.heading_ids,
            jsx=self.jsx or other.jsx,
        )

    @cached_property
    def block_pattern(self) -> regex.Pattern[str]:
        return regex.compile("|".join(self.blocks), regex.MULTILINE)

    @cached_property
    def inline_pattern(self) -> regex.Pattern[str]:
        """Its group `commonmark` holds what is left to the parser."""
        return regex.compile("|".join((*self.inline, f"(?P<commonmark>{_COMMONMARK})")))
