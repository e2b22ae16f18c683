"""Laravel: :name, and plurals such as "{0} None|[1,*] :count apples"."""

from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import symfony

_NAME = r":(?<![\w:@}%\])]:)[A-Za-z_]\w++(?:::[a-z_]\w++)*+(?![:`])"
_LETTER = r":(?<!\S:)[a-z]\b"

DIALECT = Dialect(
    (_NAME, _LETTER),
    sign=rf"{_NAME}|:(?<!\S:)[a-z] [a-z]|^(?:{symfony.INTERVAL})[^|\n]++\|(?:{symfony.INTERVAL})",
    grammars=(symfony.GRAMMAR,),
    escapes=((r"\|", "¦"),),
)
