"""Android's strings: Java's printf, and the ^1 of TextUtils.expandTemplate."""

from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import printf

TEMPLATES = Dialect((r"\^\^|\^[1-9]",), sign=r"\^(?<![\w)]\^)[1-9]\b")
DIALECT = TEMPLATES | Dialect(positions=True) | printf.LIKELY
