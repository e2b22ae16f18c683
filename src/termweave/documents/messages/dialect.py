"""What a program will make of a string."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Literal

from termweave.documents.messages.branches import Grammar
from termweave.text.markup import Marked


@dataclass(frozen=True, slots=True)
class Dialect:
    """One syntax for strings, or with `|` several together, of which the left one has the first say.

    What a pattern matches is a placeholder that stands as a word, unless the last group that it ends says otherwise:

    - `literal`: it is text after all, as "%%" is
    - `text`: the group is text, and what stands around it is a pair of codes
    - `label`: as `text`, but it also names a link's target, which `name_target` writes into the closing code
    - `tag`: it is a tag, and the group is its name
    - NAME_ROLE, such as `link_open` or `layout_break`: a code of that `Role`, which pairs with those of its name
    """

    patterns: tuple[str, ...] = ()
    sign: str = ""  # a file uses this dialect if one of its strings matches
    grammars: tuple[Grammar, ...] = ()
    # Patterns with their replacements, which keep translated words from reading as syntax. One that matches the
    # source's own words is not applied: the program evidently takes them as they are.
    escapes: tuple[tuple[str, str], ...] = ()
    finishers: tuple[Callable[[Marked], Marked], ...] = ()  # make a translation valid once its codes are in place
    name_target: Callable[[str, str], str] | None = None  # of a label and its closing code
    own_patterns: tuple[str, ...] = ()  # the user's, which come before all others
    braces: Literal["", "icu", "doubled", "plain"] = ""  # how a literal brace is written; "": as the string suggests
    printf: bool = False  # every string is a printf format, so that even "% d" is a directive
    positions: bool = False  # its printf takes numbered arguments: %2$s
    doubles_apostrophes: bool = False  # in a string with arguments, a lone one would open a quotation
    exact_is_category: bool = False  # the branch "=1" is another name for "one"
    accelerators: str = ""  # the marks that may stand before an access key
    bare_underscores: bool = False  # the file is known to mark access keys with "_", so "Pre_ferences" is no name

    def __or__(self, other: "Dialect") -> "Dialect":
        return Dialect(*(_join(getattr(self, field.name), getattr(other, field.name)) for field in fields(self)))


def _join(first: Any, second: Any) -> Any:
    return tuple(dict.fromkeys(first + second)) if isinstance(first, tuple) else first or second
