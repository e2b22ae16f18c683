"""Where a file's strings and paragraphs lie, so that one can be added, replaced or removed and the rest left alone."""

from dataclasses import dataclass, field
from typing import NamedTuple

Span = tuple[int, int]


class Switch(NamedTuple):
    """A stretch of a bilingual file that says whether a translation is reviewed, with its text for either state."""

    start: int
    end: int
    draft: str
    reviewed: str


@dataclass(slots=True, eq=False)
class Member:
    """A named string of a file, or a group of them. A member belongs to the group whose span holds it."""

    name: str  # among its siblings, and the same in every language; an item of a list has its number
    start: int  # all of it, without a separator, a line end or the comments around it
    end: int
    value: Span  # a string as it is spelled, or in a bilingual file its source; all that a group holds
    is_group: bool = False
    separator: str = ""  # between a group's members, apart from white space
    form: str = ""  # a plural category; siblings that are forms of one string share their name
    omitted: bool = False  # a translated file goes without it, by its platform's custom
    switches: tuple[Switch, ...] = ()
    previous: str = ""  # the source that its translation was made for, where the file says that this has changed
    notes: str = ""  # the comments inside it
    comment: str = ""  # for translators, where the format has a field for it


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, a cell or a cue, which has a place in a document but no name."""

    start: int  # with the markup that comes and goes with it
    end: int
    value: Span  # its words


@dataclass(slots=True)
class Outline:
    members: list[Member] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    indents_values: bool = False  # a value's later lines must be indented as its key is

    def add_string(
        self,
        name: str,
        span: Span,
        value: Span,
        *,
        form: str = "",
        omitted: bool = False,
        switches: tuple[Switch, ...] = (),
        previous: str = "",
        notes: str = "",
        comment: str = "",
    ) -> None:
        self.members.append(Member(name, *span, value, False, "", form, omitted, switches, previous, notes, comment))

    def add_group(self, name: str, span: Span, inside: Span, separator: str = "") -> None:
        self.members.append(Member(name, *span, inside, True, separator))

    def add_block(self, span: Span, value: Span) -> None:
        self.blocks.append(Block(*span, value))
