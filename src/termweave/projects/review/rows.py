"""The rows of a review: one for each text of a unit that needs a person."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from termweave.documents.units.reading import Unit, digest
from termweave.errors import InputError
from termweave.glossary.entries import Entry
from termweave.projects.check import UNREVIEWED, faults_of, name_of
from termweave.projects.lock import State
from termweave.projects.memory import project_memory
from termweave.projects.patterns import LANGUAGE
from termweave.projects.planning import track, track_language
from termweave.projects.project import Project, shown_key
from termweave.projects.terms import load_terms
from termweave.projects.tracking import Item, Status, Tracking
from termweave.text.markup import Marked, flatten

VERSION = 1

_ID = re.compile(r"tw(\d{1,4}):(.*)")
_ID_PARTS = re.compile(r"([A-Za-z0-9-]+):(\w{12}):(\d{1,4}):(\w{12}):(\w{12})")
_RANKS = ("stale", "faulty", "doubtful", "unreviewed", "reviewed")


class RowId(NamedTuple):
    """All that an import needs, so that rows may be sorted, filtered or deleted."""

    language: str
    unit: str
    position: int  # among the unit's texts
    source: str  # digests of what the reviewer was shown
    translation: str

    def __str__(self) -> str:
        return ":".join([f"tw{VERSION}", *map(str, self)])

    @classmethod
    def parse(cls, text: str, file: str) -> "RowId | None":
        if not (found := _ID.fullmatch(text.strip())):
            return None
        if int(found[1]) > VERSION:
            raise InputError(f"has the format version {found[1]}, and this termweave reads {VERSION}; upgrade it", file)
        parts = _ID_PARTS.fullmatch(found[2])
        return cls(parts[1], parts[2], int(parts[3]), parts[4], parts[5]) if parts else None


@dataclass(frozen=True, slots=True)
class Row:
    id: RowId
    status: str
    file: str
    key: str
    source: str
    translation: str
    terms: str
    warnings: str
    previous: str  # the source that a stale translation was made for
    close_match: str


class Answer(NamedTuple):
    """A row as it comes back."""

    place: str  # for people: "row 12"
    id: RowId | None
    translation: str
    is_approved: bool


def text_digest(text: str) -> str:
    """Blind to what a spreadsheet or an editor may change by itself."""
    return digest(unicodedata.normalize("NFC", text.strip()))


def source_digest(unit: Unit) -> str:
    return digest("\0".join(unit.texts))


def unit_ids(tracking: Tracking) -> Iterator[tuple[str, Item]]:
    """A paragraph is known by its words, and by how many like it come before."""
    seen: Counter[tuple[str, ...]] = Counter()
    for item in tracking.items:
        name = (item.source.key,) if item.source.key else item.source.texts
        seen[name] += 1
        yield digest("\0".join([tracking.files.link.place.file, *name, str(seen[name])])), item


def is_reviewable(item: Item, tracking: Tracking) -> bool:
    """Any other needs a sync first."""
    if not item.target or item.has_moved or item.status is Status.OUTDATED:
        return False
    return not (tracking.is_bilingual and item.entry and item.entry.source != item.source.texts)


def export_rows(project: Project, language: str, wants_all: bool, warn: Callable[[str], None]) -> list[Row]:
    """The most doubtful first, and otherwise in the order of their files."""
    terms, trackings = load_terms(project, warn)[language], track_language(project, language)[0]
    memory = project_memory(project, language, trackings, warn)
    rows, unsynced = [], 0
    for tracking in trackings:
        for unit_id, item in unit_ids(tracking):
            faults = faults_of(item, tracking, terms)
            if not (target := item.target) or not is_reviewable(item, tracking):
                unsynced += bool(faults)
                continue
            is_own = item.entry and item.status is Status.OWN
            if not faults and (not wants_all or (is_own and item.entry and item.entry.state is not State.MACHINE)):
                continue
            notices = [warning.split(": ", 1) for warning in item.entry.warnings] if item.entry and is_own else []
            doubts = [fault.message for fault in faults if fault is not UNREVIEWED]
            status = (
                "stale"
                if item.status is Status.STALE
                else "faulty"
                if doubts
                else "unreviewed"
                if faults
                else "reviewed"
            )
            if status == "unreviewed" and any(notice[0] != "memory" for notice in notices):
                status = "doubtful"
            warnings = "\n".join(dict.fromkeys([*doubts, *(notice[-1] for notice in notices)]))
            previous = "\n".join(item.made_for) if item.status is Status.STALE else ""
            for position, (label, original) in enumerate(sources_of(item.source, target, tracking.is_bilingual)):
                source, translation = flatten(original), target.targets[position]
                row_id = RowId(language, unit_id, position, source_digest(item.source), text_digest(translation))
                close = memory.close_match(source)
                match = str(close) if close and close.translation.strip() != translation.strip() else ""
                key = f"line {target.line}" if target.block and target.line else name_of(item.source)
                place = tracking.files.link.place.file, f"{key} {label}".strip()
                rows.append(
                    Row(
                        row_id,
                        status,
                        *place,
                        source,
                        translation,
                        _terms(terms.entries_in(item.source)),
                        warnings,
                        previous,
                        match,
                    )
                )
    if unsynced:
        warn(f"{unsynced:,} units are left out, since they need termweave sync first")
    return sorted(rows, key=lambda row: _RANKS.index(row.status))


def sources_of(source: Unit, target: Unit, is_bilingual: bool) -> Iterator[tuple[str, Marked]]:
    """For each text of a translation, its label and its source."""
    by_key = {segment.key: segment for segment in source.segments}
    is_parallel = len(source.segments) == len(target.segments) and source.forms == target.forms
    for position, segment in enumerate(target.segments if source.segments else ()):
        if is_bilingual and set(target.texts) <= set(source.texts):
            original = segment
        else:
            original = source.segments[position] if is_parallel else by_key.get(segment.key, source.segments[-1])
        label = target.forms[position] if target.forms else segment.place.removeprefix(target.key)
        yield f"[{label}]" if len(target.segments) > 1 and label and not target.block else "", original.text


def _terms(entries: list[Entry]) -> str:
    lines = (
        f"{entry.source} → {' | '.join(entry.targets)}"
        + f" (never {' | '.join(entry.forbidden)})" * bool(entry.forbidden)
        + (entry.note and f": {entry.note}")
        for entry in entries
    )
    return "\n".join(lines)


def confirmations(project: Project, languages: Sequence[str], names: Sequence[str], are_named: bool) -> list[Answer]:
    """Rows that approve the units of these keys, files or lines. A key needs its languages named."""
    answers, unused = [], dict.fromkeys(names)
    places = {name: re.fullmatch(r"(.*?)(?::(\d{1,9}):?)?", name, re.DOTALL) for name in names}
    for link in (link for link in project.links.values() if link.place.language in languages):
        tracking, path = track(project.open_link(link)), project.path(link.place.file).resolve()
        lines = {name: int(one[2] or 0) for name, one in places.items() if one and Path(one[1]).resolve() == path}
        for unit_id, item in unit_ids(tracking):
            if not (target := item.target) or not item.source.segments:
                continue
            keys = {item.source.key, shown_key(item.source.key), name_of(item.source)} & places.keys()
            if (
                (keys or (lines and link.is_in_place and LANGUAGE not in link.rule.source))
                and len(languages) > 1
                and not are_named
            ):
                raise InputError(f"name the language with --to: {', '.join(languages)}")
            if own := [*keys, *(name for name, line in lines.items() if line in (0, target.line))]:
                unused = {name: None for name in unused if name not in own}
                for position, text in enumerate(target.targets):
                    row_id = RowId(
                        link.place.language, unit_id, position, source_digest(item.source), text_digest(text)
                    )
                    answers.append(Answer(f"{link.place.file}: {name_of(item.source)}", row_id, text, True))
    if unused:
        raise InputError(f"no translation has the key, file or line {next(iter(unused))!r}")
    return answers
