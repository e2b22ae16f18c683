"""The format strings of .NET and of Python's str.format: {0}, {name:N2}. A literal brace is written twice."""

from termweave.documents.messages.dialect import Dialect

DIALECT = Dialect((r"(?P<literal>\{\{|\}\}|')",), braces="doubled")
