"""Which columns of a table hold what, from its header if it has one."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.glossary.readers.labels import language_named, serving
from termweave.languages.codes import base, is_common

Row = tuple[int, list[str]]  # its line in the file, and its cells without the space around them

_LONGEST_HEADING = 60
_HEADINGS = {
    "source": "(source|src|original)( ?(terms?|text|language|word|phrase))?|(t )?terms?|words?|phrase"
    "|quelle|quell(text|begriff)|ausgangs(text|sprache|begriff)|begriff|benennung|terme( source)?|término",
    "target": "(target|tgt|trg|translated|preferred|approved)( ?(terms?|text|language|word|phrase|translation))?"
    "|translations?|ziel(text|sprache|begriff)?|übersetzung|(terme )?cible|traduction|traducción",
    "forbidden": "(forbidden|deprecated|banned|prohibited|rejected)( (terms?|targets?|translations?))?"
    "|avoid|do not use|verboten",
    "status": "((term|administrative|usage) ?)?status|(t )?evaluation",
    "exact": "exact",
    "as_written": "as written",
    "keep": "dnt|do not translate|untranslatable|non translatable",
    "translatable": "translatable",
    "part_of_speech": "pos|part ?of ?speech|word class|wortart",
    "gender": "(target |grammatical ?)?gender|genus|genre|género|(grammatisches )?geschlecht|article|artikel",
    "note": "(developer |translator )?(notes?|comments?)|remarks?|description|definition|info|context"
    "|kommentar|anmerkung|bemerkung|hinweis|commentaire|remarque",
}
_ROLES = re.compile("|".join(f"(?P<{role}>{pattern})" for role, pattern in _HEADINGS.items()))
_TERM_ROLES = ("source", "target", "language")


class _Heading(NamedTuple):
    role: str
    language: str | None = None


class Layout(NamedTuple):
    """Column numbers. Each side has groups of synonym columns, of which the first with a term in it counts."""

    sources: Sequence[Sequence[int]]
    targets: Sequence[Sequence[int]]
    details: dict[str, list[int]]  # by role
    width: int | None = None  # of the header


def read_header(cells: list[str], source: str, target: str, path: StrPath, strict: bool) -> Layout | None:
    """The layout, if the cells are a header for this pair. If `strict`, a header for another pair is an error."""
    found = {at: heading for at, cell in enumerate(cells) if (heading := _heading(cell, (source, target)))}
    terms = {at: heading for at, heading in found.items() if heading.role in _TERM_ROLES}
    # An entry such as "source, Quelle" or "English, Englisch" says one thing twice, which no header does.
    if not terms or len(set(found.values())) < 2:
        return None
    offered = [heading.language for heading in terms.values() if heading.language]
    source_tags, target_tags = serving(offered, source, target, path), serving(offered, target, source, path)
    sources, targets = _side(terms, source_tags, "source"), _side(terms, target_tags, "target")
    if not sources or not targets:
        if not strict:
            return None
        names = ", ".join(cells[at] for at in terms)
        raise InputError(f"has no column for {target if sources else source}; its term columns are {names}", path)
    details: dict[str, list[int]] = {}
    repeats = Counter(found.values())
    for at, heading in found.items():
        language = heading.language
        if not language and repeats[heading] > 1:  # a column that each language has follows that language's own
            language = next((terms[left].language for left in reversed(terms) if left < at), None)
        about = target_tags if heading.role in ("forbidden", "status", "gender") else source_tags + target_tags
        if at not in terms and (language is None or language in about):
            details.setdefault(heading.role, []).append(at)
    return Layout(sources, targets, details, len(cells))


def guess_layout(rows: Sequence[Row]) -> Layout:
    """Without a header: source, target and note, after any columns that are empty or only number the rows."""
    full = [cells for _, cells in rows if sum(map(bool, cells)) > 1]
    first = 0
    while full and all(len(cells) > first + 2 and re.fullmatch(r"\d*\.?", cells[first]) for cells in full):
        first += 1
    return Layout([[first]], [[first + 1]], {"note": [first + 2]})


def _side(terms: dict[int, _Heading], tags: list[str], role: str) -> list[list[int]]:
    named = [[at for at, heading in terms.items() if heading.language == tag] for tag in tags]
    # Of two columns called "Term", or "Source" beside "Term", neither can be told from a remark on the other.
    unnamed = [at for at, heading in terms.items() if heading == (role, None)]
    return named or ([unnamed[:1]] if unnamed else [])


def _heading(cell: str, pair: tuple[str, str]) -> _Heading | None:
    if not 0 < len(cell) <= _LONGEST_HEADING:
        return None
    if role := role_of(cell):
        return _Heading(role)
    if language := _language(cell, pair):
        return _Heading("language", language)
    # "Term [de]", "Part of speech (en-US)", "English Info", "de_notes"
    for gap in re.finditer(r"[\s_:(\[-]+", cell):
        left, right = cell[: gap.start()], cell[gap.end() :].rstrip(")]")
        for name, tag in ((left, right), (right, left)):
            if (role := role_of(name)) and (language := _language(tag, pair)):
                return _Heading("language" if role in _TERM_ROLES else role, language)
        if (language := _language(right, pair)) and base(_language(left, pair) or "") == base(language):
            return _Heading("language", language)  # "German (de-DE)"
    return None


def role_of(text: str) -> str | None:
    found = _ROLES.fullmatch(re.sub(r"[\s_-]+", " ", text).strip(" :?*#").lower())
    return found and found.lastgroup


def _language(text: str, pair: tuple[str, str]) -> str | None:
    """Most short words are the code of some language, so a rare one counts only where it was asked for."""
    tag = language_named(text.strip(" :*#"), pair)
    if tag is None or base(tag) in map(base, pair) or len(text) > 3:
        return tag
    return tag if is_common(tag) and (len(text) == 2 or text.isupper()) and text.lower() != "id" else None
