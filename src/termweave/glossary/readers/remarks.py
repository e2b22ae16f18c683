"""What people write in a term's cell that is no part of the term: "screen (noun)", "Mappe (f)", "n/a"."""

import re
from typing import NamedTuple

from termweave.glossary.readers.labels import gender, is_part_of_speech
from termweave.languages.codes import base

_BRACKETS = r"\([^()]*+\)|\[[^\[\]]*+\]|\{[mfn]\.?\}|<[\w .]++>|（[^（）]*+）"
_REMARK = re.compile(
    rf"(?<=\S)(?: |(?=（|[(\[](?:noun|verb|adj\w*+|[nv]\.)[)\]]))({_BRACKETS})\Z"
    rf"|(?<=[^\W\d]{{3}})(\((?:e?[sn]|e|x|ies)\))\Z|\A(\((?:to|an?|the|sich|se|der|die|das|le|la)\)|\[[^\[\]]++\]) "
    r"|, (der|die|das|le|la|[mfn]\.)\Z"
)
_FILLER = re.compile(
    r"[(\[<]?(?:(?i:#?n ?/ ?a|[nk]\. ?a\.|tb[acd]|t\.b\.d\.|to be \w+ed|not translated|no translation|x{3,})"
    r"|TODO|FIXME|NULL|NaN|NA|#[A-Z/0]++[!?])[)\]>]?[.?]?|[-–—?.…_/]++"
)
_FILLER_WORD = re.compile(
    r"(?i)[(\[<]?(none|empty|blank(?=\W)|missing|null|nan|to.?do|unknown|pending|untranslated|undefined"
    r"|not (?:applicable|available|found|set)|(?:needs|missing) translation|no equivalent)[)\]>]?"
)
_ALSO_WORDS = {"todo": ("es", "pt", "gl"), "null": ("de", "no", "nb", "nn", "et")}
_MEANS_FILLER = re.compile(
    r"(?i)\W++|n\w+ a\w+|.*\b(?:applicable|available|specified|to be|to.?do|null|nan|number|dash|hyphen|n/a)\b.*"
)
_KEEP = re.compile(r"(?i)[(\[<]?(?:dnt|do not translate|don't translate|same as (?:source|english)|keep in \w+)[)\]>]?")
NAME = re.compile(r"[(\[<（](?![a-zß-ÿ])|<")  # as in "Office (Beta)"
ABBREVIATION = re.compile(r"[(（](?:\d|[A-Z]\w*?[A-Z\d])|<")
# Tested on a source and its target with a tab between, to spare most rows the rest.
MAY_HOLD_REMARK = r"[()\[\]{}<（,]|\t.{0,3}\Z|\t(?i:t\.?b|to|no|nee|fix|nul|x{3}|n\W|do|same|keep|em|mi|un|pe|k\.|\W)"


class Annotated(NamedTuple):
    term: str
    part_of_speech: str = ""
    gender: str | None = None
    note: str = ""


def read_term(cell: str, is_target: bool, own: re.Pattern[str] | None = None) -> Annotated:
    """In a source, "(n)" is a part of speech; in a target, a gender.

    Brackets that `own` matches belong to the term.
    """
    found = Annotated(cell)
    while (remark := _REMARK.search(found.term)) and (term := _REMARK.sub("", found.term, count=1)):
        brackets = remark[remark.lastindex or 0]
        is_own = own and remark.lastindex != 2 and own.match(brackets)
        text = brackets.strip("()[]{}<>（） ")
        first = text.partition(",")[0]
        if gender(first) and is_target and remark.lastindex in (1, 3, 4):
            found = found._replace(term=term, gender=gender(first))
        elif is_part_of_speech(first) and remark[1]:
            found = found._replace(term=term, part_of_speech=first)
        elif is_own or remark.lastindex == 4 or "%" in text:
            break
        else:
            found = found._replace(term=term, note=f"{text} {found.note}".strip() if remark[1] else found.note)
    return found


def read_target(cell: str, source: str, language: str) -> str:
    """Nothing for a filler, and the source for a wish to keep it. "todo" is a filler in German, but not in Spanish."""
    word = _FILLER_WORD.fullmatch(cell)
    is_filler = _FILLER.fullmatch(cell) or (
        word and base(language) not in ("en", *_ALSO_WORDS.get(word[1].lower(), ()))
    )
    if is_filler and cell.lower() != source.lower() and not _MEANS_FILLER.fullmatch(source):
        return ""
    return source if _KEEP.fullmatch(cell) and "transl" not in source.lower() else cell
