"""vue-i18n: links such as @:key and @.lower:key, literals such as {'@'}, and "car | cars"."""

from termweave.documents.messages.branches import piped
from termweave.documents.messages.dialect import Dialect

_INDEX = r"\[[^\[\]\n]++\]"
_LINK = rf"@(?:\.[A-Za-z]++)?:(?:\([^()\n]++\)|\{{[^{{}}\n]++\}}|(?:[\w$-]++|{_INDEX})(?:[./][\w$-]++|{_INDEX})*+)"
_LITERAL = r"\{\s*+'(?:[^'\\\n]|\\.){1,80}+'\s*+\}"

DIALECT = Dialect(
    (_LINK, _LITERAL),
    sign=rf"{_LINK}|{_LITERAL}| \| [^|\n]{{0,80}}\{{(?:n|count)\}}",
    grammars=(piped("plural"),),  # a program sets its own order of forms, so none are added
    escapes=((r"[{}@|]", r"{'\g<0>'}"),),
    braces="plain",
)
