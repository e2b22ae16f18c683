"""Taking a reviewer's corrections and confirmations into the project."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from termweave.documents.units import rewriting
from termweave.documents.units.comparing import faults
from termweave.documents.units.reading import Unit, UnitFile
from termweave.errors import InputError
from termweave.projects.check import name_of, term_faults
from termweave.projects.journal import Journal, open_journal
from termweave.projects.lock import State
from termweave.projects.planning import track
from termweave.projects.project import Project
from termweave.projects.review.rows import Answer, is_reviewable, source_digest, text_digest, unit_ids
from termweave.projects.terms import Terms, load_terms
from termweave.projects.tracking import Item, Tracking, text_of


@dataclass(slots=True)
class Imported:
    corrected: int = 0
    confirmed: int = 0
    untouched: int = 0
    refused: list[tuple[Answer, str]] = field(default_factory=list)  # each with its cause


@dataclass(slots=True)
class _Request:
    """What the rows of one unit ask for."""

    item: Item
    target: Unit
    texts: list[str]
    answers: list[Answer] = field(default_factory=list)


def import_answers(project: Project, answers: Sequence[Answer], warn: Callable[[str], None]) -> Imported:
    imported = Imported()
    by_unit: defaultdict[tuple[str, str], list[Answer]] = defaultdict(list)
    for answer in answers:
        if not answer.id:
            imported.refused.append((answer, "its ID is missing or damaged"))
        elif answer.is_approved or text_digest(answer.translation) != answer.id.translation:
            by_unit[answer.id.language, answer.id.unit].append(answer)
        else:
            imported.untouched += 1
    with open_journal(project, warn) as journal:
        terms = load_terms(project, warn)
        for language in project.languages({language for language, _ in by_unit}) if by_unit else ():
            for link in (link for link in project.links.values() if link.place.language == language):
                tracking = track(project.open_link(link))
                asked = ((item, by_unit.pop((language, name), [])) for name, item in unit_ids(tracking))
                requests = [one for item, own in asked if own and (one := _request(item, own, tracking, imported))]
                if requests:
                    _apply(project, tracking, requests, terms[language], imported, journal, warn)
            journal.commit()  # the next language may be in the same file
    if journal.skipped:
        raise InputError("was saved during the import; import again", journal.skipped[0].file)
    imported.refused += [(one, "its source has since changed or gone") for own in by_unit.values() for one in own]
    order = {id(answer): number for number, answer in enumerate(answers)}
    imported.refused.sort(key=lambda refusal: order[id(refusal[0])])
    return imported


def _request(item: Item, answers: Iterable[Answer], tracking: Tracking, imported: Imported) -> _Request | None:
    request = item.target and _Request(item, item.target, list(item.target.targets))
    given: dict[int, str] = {}
    for answer in answers:
        assert answer.id
        text, position = (
            unicodedata.normalize("NFC", answer.translation.replace("\r\n", "\n").strip()),
            answer.id.position,
        )
        if answer.id.source != source_digest(item.source):
            cause = "its source has since changed"
        elif not (request and is_reviewable(item, tracking) and position < len(request.texts)):
            cause = "its translation is no longer there; run termweave sync, and import again"
        elif item.is_persons and text_digest(request.target.targets[position]) not in (
            answer.id.translation,
            text_digest(text),
        ):
            cause = "a person has since changed its translation"
        elif given.setdefault(position, text) != text:
            cause = "an earlier row gives it another translation"
        elif unfit := rewriting.unfit(text):
            cause = unfit
        else:
            request.texts[position] = rewriting.retyped(text, request.target.targets[position], item.source)
            request.answers.append(answer)
            continue
        imported.refused.append((answer, cause))
    return request if request and request.answers else None


def _apply(
    project: Project,
    tracking: Tracking,
    requests: list[_Request],
    terms: Terms,
    imported: Imported,
    journal: Journal,
    warn: Callable[[str], None],
) -> None:
    files = tracking.files
    assert files.target
    causes = {
        id(one): cause
        for one in requests
        if (cause := rewriting.obstacle(files.target, one.target, one.texts, one.item.source))
    }
    while True:
        imported.refused += [
            (answer, causes[id(one)]) for one in requests if id(one) in causes for answer in one.answers
        ]
        requests = [one for one in requests if id(one) not in causes]
        file, units = _rewritten(project, tracking, requests)
        found = ((one, _cause(one, unit, file, files.target, terms)) for one, unit in zip(requests, units, strict=True))
        if not (causes := {id(one): cause for one, cause in found if cause}):
            break
    entries = {}
    for request, unit in zip(requests, units, strict=True):
        assert unit
        source, entry = request.item.source, request.item.entry
        for answer in request.answers:
            is_new = answer.id and request.texts[answer.id.position] != request.target.targets[answer.id.position]
            imported.corrected, imported.confirmed = (
                imported.corrected + bool(is_new),
                imported.confirmed + (not is_new),
            )
        for fault in dict.fromkeys(term_faults(source, unit, file, terms)):
            if fault.kind == "term-missing":
                warn(f"{request.answers[0].place}: {name_of(source)}: imported, but {fault.message}")
        if entry:  # without one, it is a person's already
            person = replace(entry, state=State.PERSON, source=source.texts, previous=(), terms="", warnings=())
            person.digest, person.draft, person.forms = unit.fingerprint, unit.draft, unit.forms
            person.text = text_of(unit, tracking.is_bilingual)
            entries[id(entry)] = person
    journal.add(files, file, [entries.get(id(entry), entry) for entry in files.entries])


def _rewritten(project: Project, tracking: Tracking, requests: list[_Request]) -> tuple[UnitFile, list[Unit | None]]:
    files, old = tracking.files, tracking.files.target
    assert old
    positions = {unit: position for position, unit in enumerate(old.units)}
    source = None if files.link.is_in_place else files.source
    data = rewriting.rewrite(old, [(one.target, one.texts, one.item.source) for one in requests])
    file = (data != old.data and project.open_target(files.link, data, source)) or old
    if len(file.units) != len(old.units):
        return file, [None] * len(requests)
    if tracking.is_bilingual:
        data = rewriting.mark(file, {file.units[positions[one.target]]: False for one in requests})
        file = project.open_target(files.link, data, source) or file
    return file, [file.units[positions[one.target]] for one in requests]


def _cause(request: _Request, unit: Unit | None, file: UnitFile, old: UnitFile, terms: Terms) -> str | None:
    """Why the unit as it was written can't stay. A missing term is the reviewer's to judge."""
    if not unit:
        return "a row for this file would add or remove a paragraph"
    source, language = request.item.source, terms.pair[1]
    # A row can't add a plural form, so one that was missing before is no reason.
    known = [
        fault
        for fault in faults(source, request.target, old, language)
        if fault.message.startswith("lacks the plural") or fault.message.endswith("is empty")
    ]
    found = [fault for fault in faults(source, unit, file, language) if fault not in known and fault.kind != "missing"]
    found += [fault for fault in term_faults(source, unit, file, terms) if fault.kind == "term-forbidden"]
    return found[0].message if found else None
