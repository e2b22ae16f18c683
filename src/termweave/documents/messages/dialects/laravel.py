"""Laravel: :name, and plurals such as "{0} None|[1,*] :count apples"."""

from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import symfony

_NAME = r":(?<![\w:@}%\])]:)[A-Za-z_]\w++(?![:`])"

DIALECT = Dialect(
    (_NAME, r"(?<!\S):[a-z]\b"),  # one letter is too little to recognise a file by
    sign=rf"{_NAME}|^(?:{symfony.INTERVAL})[^|\n]++\|(?:{symfony.INTERVAL})",
    grammars=(symfony.GRAMMAR,),
    escapes=((r"\|", "¦"),),
)
