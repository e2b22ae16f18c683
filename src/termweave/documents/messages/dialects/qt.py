"""Qt and KDE: %1, %L1, the count %n, and access keys such as &File."""

from termweave.documents.messages.dialect import Dialect

_ARGUMENT = r"%L?\d++(?!\$)"

ARGUMENTS = Dialect((_ARGUMENT,), sign=_ARGUMENT)
DIALECT = ARGUMENTS | Dialect((r"%L?n",), accelerators="&", braces="plain")
