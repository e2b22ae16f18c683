"""i18next: {{name}} and $t(key)."""

from termweave.documents.messages.dialect import Dialect

_NESTED_KEY = r"\$t\((?:[^()]++|\([^()]*+\))*+\)"
# It has no escape, so a word joiner splits what would open a placeholder.
ESCAPES = ((r"(?<=\{)(?=\{)|(?<=\$)(?=t\()", "\u2060"),)

DIALECT = Dialect((_NESTED_KEY,), sign=r"\{\{|\$t\(", escapes=ESCAPES)
