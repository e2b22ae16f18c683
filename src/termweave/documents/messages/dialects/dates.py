"""Patterns for dates and times, whose letters are a program's: "MMMM d, yyyy", "F j, Y"."""

from termweave.documents.messages.dialect import Dialect

# Unicode's field letters, with those of .NET and Moment.
_LONG = (
    r"(?:yyyy|yy|YYYY|YY|uuuu|M{2,5}|L{3,5}|d{2,4}|D{2,4}|E{3,6}|c{3,5}|HH|hh|kk|mm|ss|SSS|fff|QQQQ?|tt|zzz+|ZZ+|aa)"
)
_FIELD = rf"(?:{_LONG}|Do|LTS?|[yYMdDEHhkmsaAzZxXGQwvT])"
_BETWEEN = r"[\s,.:/()–-]|'[^'\n]{0,20}+'|\[[^\[\]\n]{0,20}+\]"
_WHOLE = rf"\A(?=[^\n]{{0,40}}?(?<![A-Za-z]){_LONG}|.{{0,9}}[Md][/.-][Md][/.-]y)(?:{_FIELD}|{_BETWEEN}){{1,60}}+\Z"
_PHP = (
    r"\A(?=.{0,20}?(?:\b[YFj]\b|[HhGg]:i))(?=.{0,9}[,.:/-]|\w \w \w\Z|F [jY]\Z)"
    r"(?:jS|\\\w|[A-Za-z]\b|[ ,.:/@-]){3,40}+\Z"
)
_IN_SENTENCE = (
    rf"\b(?:(?:(?:dd?|DD?|Do) )?(?:M{{3,4}}|E{{3,4}}|d{{3,4}})(?:,? (?:{_LONG}|Do|[dDy])\b){{1,4}}"
    rf"|(?:hh?|HH?):mm(?::ss)?(?: [aA](?! ?\w))?|{_LONG}(?:[./:-]{_LONG}){{1,6}})\b"
)

DIALECT = Dialect((f"(?P<date_word>{_WHOLE}|{_PHP}|{_IN_SENTENCE})",))
