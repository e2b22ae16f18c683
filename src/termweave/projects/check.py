"""`check`: what is wrong with translations. It needs no model, and writes nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from termweave.documents.units.comparing import Fault, faults, variants
from termweave.documents.units.reading import Unit, UnitFile
from termweave.projects.cache import LastResult
from termweave.projects.lock import State
from termweave.projects.planning import track
from termweave.projects.project import Project, shown_key
from termweave.projects.terms import Terms, load_terms
from termweave.projects.tracking import Item, Status, Tracking, words
from termweave.translation.checking import check as check_terms
from termweave.translation.results import TermStatus

UNREVIEWED = Fault("unreviewed", "nobody has reviewed it")
DOUBTS = ("term-doubtful", "term-form", UNREVIEWED.kind)  # these fail only a strict check

_SHOWN_LENGTH = 60


class Finding(NamedTuple):
    file: str
    line: int | None
    language: str
    key: str  # for a paragraph, its first words
    kind: str
    message: str


@dataclass(slots=True)
class Report:
    findings: list[Finding] = field(default_factory=list)
    files: int = 0
    units: int = 0
    unreviewed: int = 0


def check(trackings: Iterable[tuple[Tracking, Terms]], lists_unreviewed: bool = False) -> Report:
    report = Report()
    for tracking, terms in trackings:
        files, language = tracking.files, tracking.files.link.place.language
        report.files, report.units = report.files + 1, report.units + len(tracking.items)
        if not files.target and tracking.items:
            report.findings.append(Finding(files.name, 1, language, "", "missing", "the file is missing or empty"))
        for item in tracking.items if files.target else ():
            for fault in faults_of(item, tracking, terms):
                report.unreviewed += fault is UNREVIEWED
                if fault is not UNREVIEWED or lists_unreviewed:
                    unit = item.target if item.target and not item.has_moved else item.source
                    name = files.name if unit is item.target else files.source.reader.name
                    report.findings.append(Finding(name, unit.line, language, name_of(item.source), *fault))
    return report


def check_project(
    project: Project, languages: Sequence[str], lists_unreviewed: bool, warn: Callable[[str], None]
) -> Report:
    names = project.languages(languages)
    last = LastResult(project, "check", names, lists_unreviewed)
    if stored := last.load():
        return Report([Finding(*finding) for finding in stored[0]], *stored[1:])
    terms = load_terms(project, warn)
    links = (link for link in project.links.values() if link.place.language in names)
    report = check(((track(project.open_link(link)), terms[link.place.language]) for link in links), lists_unreviewed)
    last.save([report.findings, report.files, report.units, report.unreviewed])
    return report


def name_of(unit: Unit) -> str:
    name = " ".join((words(unit.texts) if unit.block else shown_key(unit.key)).split())
    return name if len(name) <= _SHOWN_LENGTH or not (unit.block or " " in name) else f"{name[: _SHOWN_LENGTH - 1]}…"


def faults_of(item: Item, tracking: Tracking, terms: Terms) -> list[Fault]:
    source, target, file = item.source, item.target, tracking.files.target
    if not source.segments:
        return []
    if not (target and file) or item.has_moved:
        is_excused = item.is_locked and tracking.is_bilingual
        return [] if is_excused else [Fault("missing", f"has no translation in {tracking.files.name}")]
    if not target.is_translated:
        if item.is_locked or not words(source.texts).strip():
            return []
        return [
            Fault("missing", "has no translation")
            if tracking.is_bilingual
            else Fault("empty", "its translation is empty")
        ]
    if not target.segments and not target.is_alias and not target.block:
        return [Fault("empty", f"its translation is {target.targets[0][:20]}, which is no text")]
    if item.status is Status.OUTDATED:
        return [Fault("stale", "its source has changed; run termweave sync")]
    state = item.entry.state if item.entry else item.state
    if item.status is Status.OWN and state is not State.MACHINE:
        return []
    found = faults(source, target, file, terms.pair[1])
    if item.status is Status.STALE:
        found.insert(0, Fault("stale", "its source has changed since a person translated it; edit or confirm it"))
    if not item.is_locked and not terms.are_plainly_kept(source, target.targets):
        found += dict.fromkeys(term_faults(source, target, file, terms))
    if item.status is Status.OWN and item.entry:
        doubts = (
            Fault(*warning.split(": ", 1)) for warning in item.entry.warnings if warning.startswith("term-form: ")
        )
        found += [*doubts, UNREVIEWED]
    elif target.draft and item.status is Status.PERSON:
        found.append(UNREVIEWED)
    return found


def term_faults(source: Unit, target: Unit, file: UnitFile, terms: Terms) -> Iterator[Fault]:
    for variant in variants(source, target, file):
        for term in check_terms(variant.source, variant.target, terms.glossary, terms.pair).terms:
            if term.status is TermStatus.FORBIDDEN:
                yield Fault(
                    "term-forbidden", f'"{term.target}" is forbidden' + (term.source and f' for "{term.source}"')
                )
            elif term.status is TermStatus.MISSING:
                yield Fault("term-missing", f'"{term.source}" should be "{term.target}"')
            elif term.status is TermStatus.DOUBTFUL:
                yield Fault(
                    "term-doubtful", f'"{term.source}" is not "{term.target}", but may be another part of speech'
                )
