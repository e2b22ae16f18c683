"""Symfony's translator: %name%, and plurals such as "{0} None|]0,Inf[ %count% apples"."""

from termweave.documents.messages.branches import piped
from termweave.documents.messages.dialect import Dialect

_NUMBER = r"\s*+(?:[-+]?Inf|\*|-?\d++(?:\.\d++)?)\s*+"
INTERVAL = rf"\{{{_NUMBER}(?:,{_NUMBER})*+\}}|[\[\]]{_NUMBER},{_NUMBER}[\[\]]"
GRAMMAR = piped("plural", INTERVAL, count=r"%count%|:count\b")
# A short name that runs on into more text is rather two printf directives: "%dx%d", "%ld%%".
_NAME = r"%[^\W\d](?:[\w.-]{2,80}+%|\w?%(?![\w%(]))"
_SPACED_NAME = r"%(?<!\S%)[^\W\d]\w{3,40}+(?: [^\W\d]\w{1,40}+){1,2}%(?![\w%(])"

DIALECT = Dialect(
    (_NAME, _SPACED_NAME),
    sign=rf"{_SPACED_NAME}|%[^\W\d][\w.-]{{0,80}}\w%(?![\w%(])|%\w%(?![\w%(])|\|\s*+(?:{INTERVAL})(?<!\}})",
    grammars=(GRAMMAR,),
    escapes=((r"\|", "¦"),),
)
