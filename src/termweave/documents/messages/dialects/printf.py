"""printf's directives, as C, Python, PHP, Java and Go write them: %s, %2$d, %(name)s."""

from termweave.documents.messages.dialect import Dialect

_SIZE = r"(?:\d++|\*(?:\d+\$)?)?"
CONVERSION = rf"{_SIZE}(?:\.{_SIZE})?(?:(?:hh|ll|[hlLqjzt])?[A-Za-z@]|<PRI\w+>)"
_ARGUMENT = r"(?:\d+\$|\([^()\n]{0,200}\)|<\w*>?|\[\d+\])?"
_DIRECTIVE = rf"%(?!L\d){_ARGUMENT}[-+#0',]*+{CONVERSION}"  # %L1 is Qt's
_PERCENT = "(?P<literal>%%)"

DIALECT = Dialect((_PERCENT, rf"(?P<printf_word>%{_ARGUMENT}[-+#0' ]*+{CONVERSION}|{_DIRECTIVE})"), printf=True)
NUMBERED = DIALECT | Dialect(positions=True)
# Unless a string is known to be a printf format, "5% off" and "5%off" are plain text.
LIKELY = Dialect((_PERCENT, rf"(?<!\d)(?P<printf_word>{_DIRECTIVE})"), sign=_DIRECTIVE)
