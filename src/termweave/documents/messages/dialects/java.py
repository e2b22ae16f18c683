"""Java's MessageFormat: {0}, {0,choice,0#none|1#one|1<{0} files}, and doubled apostrophes."""

import re

from termweave.documents.messages.branches import Grammar
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import icu

_CHOICE = r"\{\s*+\d++\s*+,\s*+choice\s*+,"
_GRAMMAR = Grammar(
    "MessageFormat",
    opening=re.compile(_CHOICE),
    branch=re.compile(r"\s*+(?P<selector>-?[\d.∞]++\s*+[#<≤])"),
    closing=re.compile(r"\}"),
    signs=re.compile(rf"''|{icu.QUOTED}|[{{}}|]"),
    separator="|",
    quotes=True,
)

CHOICES = Dialect(sign=_CHOICE, grammars=(_GRAMMAR,), escapes=((r"\|", "¦"),))
DIALECT = CHOICES | Dialect(doubles_apostrophes=True)
