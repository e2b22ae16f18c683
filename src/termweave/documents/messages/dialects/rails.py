"""Ruby's I18n: %{name} and %<name>.2f."""

from termweave.documents.messages.dialect import Dialect

_NAME = r"%\{[\w|]++\}|%<\w++>[-+#0 ]*+\d*+(?:\.\d++)?[A-Za-z]"

DIALECT = Dialect(("(?P<literal>%%)", _NAME), sign=_NAME, escapes=((r"(?<!%)%(?=[{<])", "%%"),), braces="plain")
