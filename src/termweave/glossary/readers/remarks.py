"""What people write in a term's cell that is no part of the term: "screen (noun)", "Mappe (f)", "n/a"."""

import re
from typing import NamedTuple

from termweave.glossary.readers.labels import gender, is_part_of_speech

_BRACKETS = r"\([^()]*+\)|\[[^\[\]]*+\]|\{[mfn]\.?\}|（[^（）]*+）"
_REMARK = re.compile(
    rf"(?<=\S)(?: |(?=（))({_BRACKETS})\Z|(?<=[^\W\d]{{3}})(\((?:e?[sn]|e|x|ies)\))\Z|\A(\((?:to|an?|the|sich|se)\)) "
    r"|, (der|die|das|le|la|[mfn]\.)\Z"
)
# Case matters: "todo" and "null" are words.
_FILLER = re.compile(
    r"[(\[<]?(?:(?i:#?n/a|n\.a\.|tb[acd]|t\.b\.d\.|to be \w+ed|not translated|no translation|x{3,})"
    r"|TODO|FIXME|NULL|NaN|#[A-Z/0]++[!?]|(?<=[(\[<])(?i:none|empty|blank|missing|null|todo))[)\]>]?|[-–—?.…_/]++"
)
_MEANS_FILLER = re.compile(r"(?i)\W++|.*\b(?:applicable|available|to be|to.?do|null|nan|number|dash|hyphen|n/a)\b.*")
_KEEP = re.compile(r"(?i)[(\[<]?(?:dnt|do not translate|don't translate|same as (?:source|english)|keep in \w+)[)\]>]?")
# Tested on a source and its target with a tab between, to spare most rows the rest.
MAY_HOLD_REMARK = r"[()\[\]{}（,]|\t.{0,3}\Z|\t(?i:#|<|t\.?b|to|no|fix|nul|x{3}|n\.a|do|same|keep|\W)"


class Annotated(NamedTuple):
    term: str
    part_of_speech: str = ""
    gender: str | None = None
    note: str = ""


def read_term(cell: str, is_target: bool, keeps_names: bool = True) -> Annotated:
    """In a source, "(n)" is a part of speech; in a target, a gender.

    With `keeps_names`, brackets that start with a capital belong to the term, as an abbreviation after it does.
    """
    found = Annotated(cell)
    while (remark := _REMARK.search(found.term)) and (term := _REMARK.sub("", found.term, count=1)):
        text = remark[remark.lastindex or 0].strip("()[]{}（） ")
        first = text.partition(",")[0]
        if gender(first) and is_target and remark.lastindex in (1, 4):
            found = found._replace(term=term, gender=gender(first))
        elif is_part_of_speech(first) and remark[1]:
            found = found._replace(term=term, part_of_speech=first)
        elif (keeps_names and not text[:1].islower()) or remark.lastindex == 4 or "%" in text:
            break
        else:
            found = found._replace(term=term, note=f"{text} {found.note}".strip() if remark[1] else found.note)
    return found


def read_target(cell: str, source: str) -> str:
    """Nothing for a filler, and the source for a wish to keep it."""
    if cell != source and _FILLER.fullmatch(cell) and not _MEANS_FILLER.fullmatch(source):
        return ""
    return source if _KEEP.fullmatch(cell) and "transl" not in source.lower() else cell
