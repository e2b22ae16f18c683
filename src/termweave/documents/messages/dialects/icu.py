"""ICU MessageFormat: {name}, {n, plural, one {…} other {…}}, and apostrophes that quote braces."""

import re

from termweave.documents.messages.branches import Grammar
from termweave.documents.messages.dialect import Dialect

QUOTED = r"(?<!\w)'[{}#][^']*+'"  # after a letter it is an apostrophe, as in l'{name}
ARGUMENT = re.compile(r"\{\s*\w+\s*[,}]")
_OPENS_QUOTATION = re.compile(r"'(?=['{}#]|$)")
GRAMMAR = Grammar(
    "ICU",
    opening=re.compile(r"\{\s*+[\w.]++\s*+,\s*+(?P<kind>plural|select|selectordinal)\s*+,(?:\s*+offset\s*:\s*\d+)?"),
    branch=re.compile(r"\s*+(?P<selector>[^\s{}]++)\s*+\{"),
    closing=re.compile(r"\s*+\}"),
    signs=re.compile(rf"''|{QUOTED}|[{{}}]"),
    branch_end="}",
    quotes=True,
)

LIKELY = Dialect((QUOTED,))
DIALECT = LIKELY | Dialect(braces="icu")
IN_PLURAL = Dialect(("#",))
FLUTTER = DIALECT | Dialect(exact_is_category=True)


def quote(text: str, in_plural: bool, apostrophes_are_doubled: bool) -> str:
    if not apostrophes_are_doubled:  # not every reader knows '', but a curly apostrophe is safe in all
        text = _OPENS_QUOTATION.sub("’", text)
    return re.sub("[{}#]+" if in_plural else "[{}]+", r"'\g<0>'", text)
