"""What a translation must carry over unchanged."""

from collections.abc import Iterator

import regex

from termweave.text.subwords import Span

# In the text that is translated, each placeholder or inline code is one of these characters.
WORD_MARK = "\ufffc"
BREAK_MARK = "\u2029"

_PRINTF_TAIL = r"[-+#0']{0,3}(?:\d{1,3}|\*)?(?:\.(?:\d{1,3}|\*))?(?:hh|ll|[hlLzjtq])?[A-Za-z@]"
_UNNUMBERED = regex.compile(rf"%{_PRINTF_TAIL}|\{{\}}")
_PATH_PART = r"[\w.@%+~*-]*[\w*]"
_END = r"""(?<![.,;:!?'"”’»\]])"""

_NAME = r"[A-Za-z_][A-Za-z0-9_]{0,60}+"
# Models cut these at their marks, and then translate the pieces: a.b.Name, Intent.ACTION_SEND, std::map, open().
_IDENTIFIER = (
    rf"(?=\w\w|\w\.\w\w){_NAME}(?:\.{_NAME}){{2,20}}+(?<=\w\w)(?:\(\))?"
    rf"|{_NAME}(?:(?:::|->(?=[a-z_])){_NAME}){{1,20}}+(?:\(\))?|{_NAME}(?:\.{_NAME})?\(\)"
    rf"|{_NAME}\.(?=[A-Za-z0-9]*_|[a-z]+[A-Z]|[A-Z][a-z]+[A-Z]){_NAME}"
)

# Never shown to a model. Each alternative is bounded or possessive, so a search takes linear time.
_OPAQUE = regex.compile(
    rf"""
      (?:\b[A-Za-z][A-Za-z0-9+.-]{{1,20}}://|\bwww\.|\bmailto:)
        (?:[^\s<>"(){WORD_MARK}\p{{Han}}\u3000-\u30ff\uff00-\uffef]|\([^\s<>"()]{{0,200}}\))+{_END}|\b[a-z]{{2,20}}://
    | (?<![\w.+-])[\w.+-]{{1,64}}+@[\w-]{{1,63}}(?:\.[\w-]{{1,63}})+
    | [$%#]?\{{(?:[^{{}}]{{1,200}}+|\{{(?:[^{{}}]{{1,200}}+|\{{[^{{}}]{{0,200}}+\}}){{0,20}}+\}}){{0,20}}+\}}
    | %%|%[A-Z][A-Z0-9_]{{1,40}}%|%\#@\w{{1,40}}@
    | %(?:\d{{1,2}}\$|\([\w.]{{1,60}}\)|<\w{{1,60}}>){_PRINTF_TAIL}
    | (?:(?<!\d)|(?=%[sd@](?![a-z])))%(?!-[a-z]{{2}}){_PRINTF_TAIL} | (?<!\d)%L?\d{{1,2}}(?!\d)
    | \$\([^()\s]{{1,60}}\) | \$t\([^()]{{1,200}}\) | (?<!\w)\$[A-Za-z_]\w{{1,60}}\$?
    | (?<![\w~])~[aAsSdD]\b | \[X\d{{1,6}}X\] | \[\[[^\[\]]{{1,100}}\]\] | `[^`]{{1,200}}+`
    | &(?:[A-Za-z][\w.]{{1,40}}|\#\d{{1,7}}|\#x[0-9A-Fa-f]{{1,6}});
    | (?<![\w/.)])(?:~|\.{{1,2}})?(?:/{_PATH_PART})+/?
    | (?:\b[A-Za-z]:|(?<![\w\\])\\)(?:\\(?:(?:[\w.()-]{{1,40}}\ ){{1,3}}[\w.()-]{{1,40}}(?=\\)|{_PATH_PART}))+\\?
    | (?<![\w./-])(?:[\w.-]{{1,60}}+/){{1,20}}+[\w-]{{1,60}}+\.[a-z][a-z0-9]{{0,4}}\b
    | (?<![\w.$:-])(?:{_IDENTIFIER})(?![\w-])
    | [!-~]{{80,}}+(?<=[\w=/]) | [{WORD_MARK}\ufffd]
    """,
    regex.VERBOSE,
)
_BREAK = regex.compile(r"\r\n|[\n\r\t\v\f\x00-\x1f\x85\u2028\u2029]|(?:\\[nrt])+")
# No placeholder or code starts in a plain word. Passing over those saves trying every rule at each of their letters.
_PAST_PROSE = r"(?:[A-Z]?[a-z]{1,30}+[,.]?(?:\ |\Z))++(*SKIP)(*FAIL)"
_PLACEHOLDER = regex.compile(rf"{_PAST_PROSE}|(?P<word>{_OPAQUE.pattern})|{_BREAK.pattern}", regex.VERBOSE)

EMOJI = r"(?:(?=[\p{Extended_Pictographic}\p{Regional_Indicator}](?<![©®™])|[\d#*]\ufe0f?\u20e3)\X)+"

# Shown as they are, since models copy them and make use of them; checked afterwards.
_CODE = regex.compile(
    _PAST_PROSE
    + r"""|(?<![\w.])(?:
      [vV]?\d+(?:\.(?:\d+|[xX*])){2,}(?:[-+][A-Za-z0-9]+(?:\.\d+)*(?<=\d))? | [vV]\d+(?:\.\d+)* | \d+\.[xX]
    | (?:[A-Za-z0-9]++|_++[a-z0-9]*+)(?:_++[A-Za-z0-9]++)+_*+ | _++[a-z]\w*+
    | (?:[A-Za-z][\w-]++\.){1,6}[a-z][a-z0-9]{1,4}
    | (?:[A-Z]++-)?+[A-Za-z]++\d[A-Za-z0-9]*+(?:-[A-Z0-9]++\b)*+
    | [A-Z]{2,}+(?:-[A-Z]*+\d[A-Z0-9]*+)++ | 0x[0-9A-Fa-f]++
    | [a-z]{2,}+(?:[A-Z][a-z]++)++
    | (?<!-)--[a-z][a-z-]++ | [\#@][A-Za-z0-9]\w*+
    )(?!\w)""",
    regex.VERBOSE | regex.ASCII,
)


# What may be some program's syntax: a sign that prose doesn't use, touching a letter.
_SIGN = r"[%$@#^\\_{}|=~*]"
_CODE_LIKE = regex.compile(
    rf"[A-Za-z]{_SIGN}|{_SIGN}[A-Za-z]|(?<![\w)\]]):[a-z_]{{2}}|[@^%#]\d.*{_SIGN}|\^\d|\[[/A-Z_]{{2}}|[a-z]\[\w*\]"
)
_LONGEST_CODE = 60
_CHUNK = regex.compile(r"[!-~]++")
_PUNCTUATION = "\"'.,;!?()"


def placeholders(text: str) -> Iterator[tuple[Span, str]]:
    """Placeholders, addresses and paths, which get `WORD_MARK`; and line breaks and tabs, which get `BREAK_MARK`."""
    return ((found.span(), WORD_MARK if found["word"] else BREAK_MARK) for found in _PLACEHOLDER.finditer(text))


def codes(text: str) -> Iterator[Span]:
    """Version numbers, part numbers, identifiers, file names and flags."""
    for found in _CODE.finditer(text):
        if not (text[found.start() - 1 : found.start()].isalpha() or text[found.end() : found.end() + 1].isalpha()):
            yield found.span()


def splits_code(text: str, start: int, end: int) -> bool:
    """Whether a stretch is only a part of a file's name or the like, as "folder" is of "folder.txt"."""
    if text[start - 1 : start] not in (".", "-", "#", "@") and not regex.match(r"[.-]\w", text[end : end + 2]):
        return False
    offset = max(start - _LONGEST_CODE, 0)
    spans = ((first + offset, last + offset) for first, last in codes(text[offset : end + _LONGEST_CODE]))
    return any(first <= start and end <= last and last - first > end - start for first, last in spans)


def code_like(text: str) -> Iterator[Span]:
    """Stretches that no rule may know, but that look like code: @name@, *|NAME|*, \\cmd."""
    for chunk in _CHUNK.finditer(text):
        word = chunk[0].lstrip(_PUNCTUATION)
        start, word = chunk.end() - len(word), word.rstrip(_PUNCTUATION + ":").removesuffix("'s")
        word = word.removesuffix("*") if word.count("*") == 1 else word  # the mark of a footnote
        if _CODE_LIKE.search(word[:200]):
            yield start, start + len(word)


def is_unnumbered(placeholder: str) -> bool:
    """Whether it takes the next argument, so that its order among its kind matters."""
    return _UNNUMBERED.fullmatch(placeholder) is not None
