"""Tables whose rows name their languages, as exports of many languages do. They become tables of one pair."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.glossary.readers.columns import Row, read_header, role_of
from termweave.glossary.readers.labels import language_named, serving
from termweave.languages.codes import base, is_common

_HEADING = re.compile(
    r"(?:(?P<source>source|src|from|quell|ausgangs)|target|tgt|trg|to|ziel|term|t)? ?"
    r"(?:(?:lang(?:uage|ue)?|lng|locale|sprache|idioma)(?: ?(?:code|id|tag|name))?|l code|lang ?set)"
    r"|(?P<bare_source>sl|from)|tl|to"
)
_PAIR_HEADING = re.compile(r"(?:lang(?:uage)? ?)?(?:pair|direction|combination)|languages")
_PAIR = re.compile(r"(\w\w)(?:[-_]\w\w)??\s*+(?:[-_/>→|:]|->)\s*+(\w\w)(?:[-_]\w\w)?")
_CONCEPT = re.compile(r"(?:(?:e|entry|concept|term|record|iate) ?)?(?:id|no|nr|number)|concept|entry|key")
_TERM_HEADINGS = ("text", "value", "label", "designation")  # which elsewhere could head anything
_EVERY_LANGUAGE = ("", "*", "all", "any")
_ABOUT_TARGET = ("status", "forbidden", "gender")


def implied_header(rows: Sequence[Row], pair: tuple[str, str]) -> list[Row]:
    """The header that a table lacks, if its rows are such as "folder, Mappe, de" or "7, de, Mappe"."""
    for header in (["source", "target", "language"], ["id", "language", "term"]):
        cells = [_cell(row, header.index("language")) for row in rows]
        if len(rows) > 1 and all(len(row[1]) == len(header) for row in rows) and not role_of(rows[0][1][0]):
            tags = {base(language_named(cell, pair) or "") for cell in cells}
            if base(pair[1]) in tags and len(tags) > 1 and all(tag and is_common(tag) for tag in tags):
                return [(rows[0][0], header)]
    return []


def for_pair(
    header: Row, sample: Sequence[Row], rest: Iterable[Row], pair: tuple[str, str], path: StrPath
) -> list[Row]:
    """A header and the pair's rows; nothing, and `rest` unread, if `header` names no column of languages."""
    headings = [re.sub(r"[\s_.:-]+", " ", cell).strip().lower() for cell in header[1]]
    for at, heading in enumerate(headings):
        if sample and _PAIR_HEADING.fullmatch(heading) and all(_PAIR.fullmatch(_cell(row, at)) for row in sample):
            sides = ((_PAIR.fullmatch(_cell(row, at)), row) for row in chain(sample, rest))
            return [header, *(row for named, row in sides if not named or _is_pair(named.groups(), pair))]
    columns = {
        at: bool(found["source"] or found["bare_source"])
        for at, heading in enumerate(headings)
        if (found := _HEADING.fullmatch(heading)) and _holds_languages((_cell(row, at) for row in sample), pair)
    }
    if not columns:
        return []
    rows, cells = [*sample, *rest], ["" if at in columns else cell for at, cell in enumerate(header[1])]
    terms = [at for at, cell in enumerate(cells) if role_of(cell) == "source" or cell.lower() in _TERM_HEADINGS]
    if len(columns) == 1 and not read_header(cells, *pair, path, strict=False):
        language, others = min(columns), [at for at in range(len(cells)) if at not in columns]
        named = (at for at, heading in enumerate(headings) if _CONCEPT.fullmatch(heading))
        joining = (at for at in others if at not in terms and _joins_languages(rows, at, language))
        concept = next(chain(named, joining), None)
        if not terms and concept is not None:
            terms = [at for at in others if at != concept and re.search("term|text|word|name", headings[at])]
            terms.sort(key=lambda at: -len({_cell(row, at) for row in rows}))
        if terms:
            cells[terms[0]] = "source"
            return [(header[0], [*cells, "target"]), *_pivot(rows, cells, language, terms[0], concept, pair, path)]
    for at, is_source in columns.items():
        wanted, other = pair if is_source else pair[::-1]
        if is_source or set(_tags(rows, at, pair).values()) != {other}:  # "Language" may be that of the source terms
            ranks = _ranks(rows, at, wanted, other, path)
            ranks |= dict.fromkeys((cell for row in rows if (cell := _cell(row, at)).lower() in _EVERY_LANGUAGE), 99)
            rows = [row for _, row in sorted((ranks[_cell(row, at)], row) for row in rows if _cell(row, at) in ranks)]
    return [(header[0], cells), *rows]


def _pivot(
    rows: list[Row],
    header: list[str],
    language: int,
    term: int,
    concept: int | None,
    pair: tuple[str, str],
    path: StrPath,
) -> Iterator[Row]:
    """From one term a row. Without a column for it, a concept starts wherever the first row's language comes again."""
    source_ranks, target_ranks = (_ranks(rows, language, *sides, path) for sides in (pair, pair[::-1]))
    concepts: defaultdict[object, list[Row]] = defaultdict(list)
    key: object = None
    for previous, row in zip([None, *rows], rows, strict=False):
        starts = _cell(row, language) == _cell(rows[0], language) != (previous and _cell(previous, language))
        key = (_cell(row, concept) or key) if concept is not None else row[0] if starts else key
        concepts[key].append(row)
    own = [role_of(cell) in _ABOUT_TARGET for cell in header]
    for members in concepts.values():
        targets = [row for row in members if _cell(row, language) in target_ranks]
        best = min((target_ranks[_cell(row, language)] for row in targets), default=0)
        for source, target in product((row for row in members if _cell(row, language) in source_ranks), targets):
            if target_ranks[_cell(target, language)] == best:
                cells = [_cell(source, at) * (not own[at]) or _cell(target, at) for at in range(len(header))]
                cells[term] = _cell(source, term)
                yield target[0], [*cells, _cell(target, term)]


def _joins_languages(rows: list[Row], at: int, language: int) -> bool:
    """Whether a column names concepts: its values recur across languages, but seldom within one, as a subject would."""
    in_language = {(_cell(row, at), _cell(row, language)) for row in rows}
    return len(in_language) >= 0.7 * len(rows) and len({value for value, _ in in_language}) <= 0.6 * len(in_language)


def _is_pair(named: Iterable[str], pair: tuple[str, str]) -> bool:
    return [code.lower() for code in named] == list(map(base, pair))


def _cell(row: Row, at: int) -> str:
    return row[1][at] if at < len(row[1]) else ""


def _holds_languages(cells: Iterable[str], pair: tuple[str, str]) -> bool:
    """Some tools head the terms themselves "Source language" and "Target language"."""
    named = [bool(language_named(cell, pair)) for cell in cells if cell.lower() not in _EVERY_LANGUAGE]
    return bool(named) and sum(named) >= 0.8 * len(named)


def _tags(rows: list[Row], at: int, pair: tuple[str, str]) -> dict[str, str]:
    cells = dict.fromkeys(_cell(row, at) for row in rows)
    return {cell: language_named(cell, pair) or cell for cell in cells if cell.lower() not in _EVERY_LANGUAGE}


def _ranks(rows: list[Row], at: int, wanted: str, other: str, path: StrPath) -> dict[str, int]:
    """The cells that name a language which serves `wanted`, with 0 for the best."""
    tags = _tags(rows, at, (wanted, other))
    if not (best := serving(tags.values(), wanted, other, path)) and tags:
        raise InputError(f"has no rows for {wanted}; its languages are {', '.join(sorted(set(tags.values())))}", path)
    return {cell: best.index(tag) for cell, tag in tags.items() if tag in best}
