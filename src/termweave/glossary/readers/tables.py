"""Entries from the rows of a table, whatever file the table came from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.glossary.entries import Entry, Skip
from termweave.glossary.readers.columns import Layout, Row, guess_layout, read_header
from termweave.glossary.readers.labels import forbids, gender, part_of_speech
from termweave.glossary.readers.language_columns import for_pair, implied_header
from termweave.glossary.readers.remarks import ABBREVIATION, MAY_HOLD_REMARK, NAME, read_target, read_term
from termweave.languages.codes import base, recognise

_FORMULA = re.compile(r'"?[=+@-]')  # a spreadsheet drops the quotation mark
_HEADER_REACH = 20  # rows, so that titles may stand above the header
_YES = frozenset({"true", "yes", "y", "x", "1", "wahr", "ja", "j", "vrai", "oui", "sí", "si", "✓", "✔"})
_NO = frozenset({"", "false", "no", "n", "0", "-", "falsch", "nein", "faux", "non"})
_MAY_NEED_CLEANING = re.compile(r"['|;]|  |[^\S ]")  # what `_term` and `_alternatives` may change
_MAY_HOLD_REMARK = re.compile(MAY_HOLD_REMARK)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_WRITTEN_TERM = re.compile(r"(?:\\.|[^|])++", re.DOTALL)
_FENCE = re.compile(r"(?:```|~~~)[\w`~]*+")  # around a table that was copied from a chat or a Markdown page


class _Details(NamedTuple):
    """What a row's other columns say about its terms."""

    forbids_target: bool
    forbidden: tuple[str, ...]
    keep: bool
    exact: bool
    part_of_speech: str | None
    gender: str | None
    as_written: bool


class Table:
    def __init__(self, rows: Iterable[Row], source: str, target: str, path: StrPath) -> None:
        self._path, self._target = path, target
        rows = (row for row in rows if any(row[1]) and not (row[1][0][:1] in "#`~" and _is_comment(row[1])))
        head = list(islice(rows, _HEADER_REACH))
        if _names_pair_in_each_row(head):
            self._layout, pair = Layout([[0]], [[1]], {}), [base(source), base(target)]
            self._rows: Iterable[Row] = (row for row in chain(head, rows) if list(map(base, row[1][2:])) == pair)
            return
        first = next((index for index, (_, cells) in enumerate(head) if sum(map(bool, cells)) > 1), 0)
        head[first:first] = implied_header(head[first:], (source, target))
        for index, row in enumerate(head[first:], first):
            if chosen := for_pair(row, head[index + 1 :], rows, (source, target), path):
                head, rows, first = chosen[:1], (row for row in chosen[1:]), 0
                break
            if read_header(row[1], source, target, path, strict=False):
                break  # below it, "language" is a term
        for index, (_, cells) in enumerate(head[first:], first):
            # Below the first row, two codes may as well be an entry ("it", "es"); three or more can't.
            strict = index == first or sum(map(bool, cells)) > max(2, len(head[first][1]))
            if layout := read_header(cells, source, target, path, strict):
                self._layout, self._rows = layout, (row for row in chain(head[index + 1 :], rows) if row[1] != cells)
                return
        self._layout, self._rows = guess_layout(head), chain(head, rows)

    @property
    def has_header(self) -> bool:
        return self._layout.width is not None

    def entries(self, skip: Skip = None) -> Iterator[Entry]:
        return (entry for _, entry in self.numbered_entries(skip))

    def numbered_entries(self, skip: Skip = None) -> Iterator[tuple[int, Entry]]:
        """Each with its row's number."""
        layout = self._layout
        padding = [""] * (max(chain(*layout.sources, *layout.targets, *layout.details.values())) + 1)
        note_columns = layout.details.get("note", [])
        detail_columns = [at for role, columns in layout.details.items() if role != "note" for at in columns]
        [source_column, *_], [target_column, *_] = layout.sources[0], layout.targets[0]
        has_synonyms = len(layout.sources[0]) + len(layout.targets[0]) > 2
        targets: tuple[str, ...]
        known_details: dict[tuple[str, ...], _Details] = {}  # few rows differ in these
        for line, cells in self._rows:
            if len(cells) != layout.width:
                self._check_width(cells, line)
            cells = cells + padding
            source, target = cells[source_column], cells[target_column]
            if source and target and not has_synonyms and not _MAY_NEED_CLEANING.search(f"{source} {target}"):
                sources, targets = [source], (target,)
            else:
                sources = _first_group(cells, layout.sources)
                listed = _first_group(cells, layout.targets)
                targets = _alternatives(listed, sources)
                sources = _source_synonyms(sources, listed)
            note = _without_apostrophe(" ".join([cells[at] for at in note_columns]).strip())
            if (about := known_details.get(key := tuple([cells[at] for at in detail_columns]))) is None:
                about = known_details[key] = self._details(cells, line)
            if about.as_written:
                yield from ((line, entry) for entry in _as_written(source, target, note, about))
                continue
            forbidden = targets if about.forbids_target else about.forbidden
            has_remarks = not about.exact and (has_synonyms or _MAY_HOLD_REMARK.search(f"{source}\t{target}"))
            for source in sources or [""]:
                accepted = () if not source else (source,) if about.keep else () if about.forbids_target else targets
                entry = Entry(source, accepted, forbidden, about.exact, about.part_of_speech, note, about.gender)
                entry = _without_remarks(entry, self._target) if has_remarks else entry
                if entry.forbidden or entry.targets:
                    yield line, entry
                elif skip and (term := source or target):
                    skip(term)

    def _check_width(self, cells: list[str], line: int) -> None:
        width = self._layout.width
        if width and any(cells[width:]) and width - 1 not in self._layout.details.get("note", ()):
            cause = f"has {len(cells)} cells, but the header has {width}; put quotes around a term with a separator"
            raise InputError(cause, self._path, line)
        if len(cells) == 1 and re.fullmatch(r"[^\t;,]+(\t|[;,](?![\s\d]))[^\t;,]+", cells[0]):
            raise InputError("has another separator than the other lines", self._path, line)

    def _details(self, cells: list[str], line: int) -> _Details:
        columns = self._layout.details.items()
        details = {role: next(filter(None, (cells[at] for at in ats)), "") for role, ats in columns}
        untranslatable = bool(details.get("translatable")) and not self._flag(details, "translatable", line)
        # This column either marks the row's own target as forbidden, or lists other terms that are.
        listed = details.get("forbidden", "")
        if as_written := self._flag(details, "as_written", line):
            forbidden = _written_terms(listed)
        else:
            forbidden = () if listed.lower() in _YES | _NO else _alternatives([_term(listed)], [])
        kind = _without_apostrophe(details.get("part_of_speech", ""))
        return _Details(
            forbids_target=listed.lower() in _YES or forbids(details.get("status", "")),
            forbidden=forbidden,
            keep=untranslatable or self._flag(details, "keep", line),
            exact=self._flag(details, "exact", line),
            part_of_speech=part_of_speech(_unescaped(kind) if as_written else kind),
            gender=gender(details.get("gender", "")),
            as_written=as_written,
        )

    def _flag(self, details: dict[str, str], role: str, line: int) -> bool:
        value = details.get(role, "").lower()
        if value in _YES or value in (role, "dnt"):
            return True
        if value not in _NO:
            raise InputError(f"has {details[role]!r} where yes or no is expected", self._path, line)
        return False


def _as_written(sources: str, target: str, note: str, about: _Details) -> Iterator[Entry]:
    """Nothing in such a row is a remark or a filler. Bars part its terms, and a backslash protects what follows."""
    for source in _written_terms(sources) or [""]:
        targets = _written_terms(target) if source else ()
        if targets or about.forbidden:
            yield Entry(
                source, targets, about.forbidden, about.exact, about.part_of_speech, _unescaped(note), about.gender
            )


def _written_terms(cell: str) -> tuple[str, ...]:
    parts = _WRITTEN_TERM.findall(_without_apostrophe(cell))
    return tuple(filter(None, (_unescaped(part.strip()) for part in parts)))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text)


def _without_remarks(entry: Entry, language: str) -> Entry:
    cells = [target for cell in entry.targets if (target := read_target(cell, entry.source, language))]
    # A German note starts with a capital too, so only a name's translation keeps every such bracket.
    is_name = not entry.source[:1].islower() and NAME.search(read_term(entry.source, False, NAME).term)
    targets = [read_term(cell, True, NAME if is_name else ABBREVIATION) for cell in cells]
    # "Portable Document Format (PDF)" is a term, with its brackets, if its translation has them too.
    is_whole = any(target.term.endswith((")", "]", ">")) or target.term[0] == "[" for target in targets)
    source = read_term(entry.source, False, NAME if is_whole else None)
    remarks = [source, *targets[:1]]
    return Entry(
        source.term,
        tuple(dict.fromkeys(target.term for target in targets)),
        tuple(cell for cell in entry.forbidden if read_target(cell, entry.source, language)),
        part_of_speech=entry.part_of_speech or part_of_speech(source.part_of_speech or remarks[-1].part_of_speech),
        note="; ".join(filter(None, (*(remark.note for remark in remarks), entry.note))),
        gender=entry.gender or remarks[-1].gender,
    )


def _is_comment(cells: list[str]) -> bool:
    """OmegaT's comments start with "#". An entry may too ("#hashtag"), and so may a header ("#", "en", "de")."""
    is_alone = not any(cells[1:]) and (cells[0].startswith("#") or bool(_FENCE.fullmatch(cells[0])))
    return is_alone or cells[0].startswith(("# ", "##"))


def _names_pair_in_each_row(rows: Sequence[Row]) -> bool:
    """DeepL's layout, which has no header: source, target, source language, target language."""
    has_pair = (len(row) == 4 and all(len(base(c)) == 2 and recognise(c) for c in row[2:]) for _, row in rows[:2])
    return bool(rows) and all(has_pair) and (len(rows) > 1 or not all(map(recognise, rows[0][1])))


def _first_group(cells: list[str], groups: Sequence[Sequence[int]]) -> list[str]:
    for group in groups:
        if terms := [_term(cells[at]) for at in group if cells[at]]:
            return terms
    return []


def escape_formula(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _without_apostrophe(cell: str) -> str:
    """Undoes `escape_formula`."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell, 1) else cell


def _term(cell: str) -> str:
    return " ".join(_without_apostrophe(cell).split())


def _source_synonyms(sources: list[str], targets: list[str]) -> list[str]:
    """A bar that the translation lacks is no part of the term."""
    parts = [part.strip() for source in sources for part in source.split("|")]
    return parts if targets and all(parts) and "|" not in "".join(targets) else sources


def _alternatives(terms: list[str], sources: list[str]) -> tuple[str, ...]:
    """A cell may list several terms with "|" or ";", unless the source has that character too."""
    for mark in "|;":
        if mark in "".join(terms) and mark not in "".join(sources):
            terms = [part.strip() for term in terms for part in term.split(mark) if part.strip()]
    return tuple(terms)
