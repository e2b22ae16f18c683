"""Apple's format strings: %@, a stringsdict's %1$#@name@, and ^[text](inflect: true)."""

from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import printf

_VARIABLE = r"(?P<printf_word>%(?:\d+\$)?#@[\w.-]++@)|%arg\b"
_ATTRIBUTED = r"\^\[(?P<text>[^\[\]]++)\]\([^()]++\)"

DIALECT = Dialect((_VARIABLE, _ATTRIBUTED), sign=r"%(?:\d+\$)?#?@|\]\(inflect:", positions=True) | printf.LIKELY
