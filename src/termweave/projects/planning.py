"""What a sync has to do in one language."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

from termweave.documents.units.archives import references
from termweave.documents.units.reading import Texts
from termweave.projects.lock import Entry, Place, State
from termweave.projects.paragraphs import track_paragraphs
from termweave.projects.project import Files, Link, Project
from termweave.projects.terms import Terms
from termweave.projects.tracking import Item, Status, Tracking, Work, track_strings
from termweave.projects.updating.prose import skeleton

_COMMENT = re.compile(r"#|//|/\*|<!--|^\s*!", re.MULTILINE)


def track(files: Files) -> Tracking:
    return track_paragraphs(files) if files.source.is_prose else track_strings(files)


def track_language(project: Project, language: str) -> tuple[list[Tracking], list[Tracking]]:
    """Each file, and each translation whose source is gone. A renamed source takes its translation along."""
    orphans = {link.place: link for link in project.orphans(language)}
    trackings = []
    for link in (link for link in project.links.values() if link.place.language == language):
        files = project.open_link(link)
        if (
            orphans
            and not link.is_locked
            and all(entry.removed for entry in files.entries)
            and (old := _renamed(project, files, orphans))
        ):
            files = project.open_link(link, orphans.pop(old).place)
        trackings.append(track(files))
    return trackings, [tracking for link in orphans.values() if (tracking := _track_orphan(project, link))]


def _renamed(project: Project, files: Files, orphans: dict[Place, Link]) -> Place | None:
    sources = {unit.texts for unit in files.source.units}
    shares: Counter[Place] = Counter()
    for place, link in orphans.items():
        section = project.lock.sections.get(place)
        if section and link.format == files.link.format and not (files.target and project.path(place.file).exists()):
            old = {entry.source for entry in section.entries if entry.source and not entry.removed}
            shares[place] = len(old & sources) * (2 * len(old & sources) >= len(old))
    return next((place for place, share in shares.most_common(1) if share), None)


def _track_orphan(project: Project, link: Link) -> Tracking | None:
    if link.is_locked:
        return None
    if not (target := project.open_target(link, project.read(link.place.file), None)):
        return None
    source = copy(target)
    source.units, source.by_key = [], {}
    return track(Files(link, target.reader.name, source, target, project.lock.entries(link.place, target)))


def holds_persons_work(orphan: Tracking) -> bool:
    """Whether a file without a source may hold more than what termweave wrote."""
    target = orphan.files.target
    assert target
    if target.is_archive or orphan.is_bilingual or sum(bool(unit) for _, unit in orphan.gone) < len(target.units):
        return True
    if any(entry.state is State.PERSON for entry in orphan.leavers()):
        return True
    if target.is_prose:
        markup = [
            [one.frame for one in row if isinstance(one, Entry) and one.state is State.MARKUP]
            for row in (skeleton(target), orphan.files.entries)
        ]
        return markup[0] != markup[1] or any(
            unit and unit.frame != (one.own_frame or one.frame) for one, unit in orphan.gone
        )
    ends = [0, *(unit.end for unit in target.units)]
    starts = [*(unit.start for unit in target.units), len(target.buffer.text)]
    return any(_COMMENT.search(target.buffer.text[end:start]) for end, start in zip(ends, starts, strict=True))


@dataclass(frozen=True, slots=True)
class _Spare:
    entry: Entry
    place: Place
    is_recent: bool  # it left its file in this sync


class Spares:
    """The translations that have no source: those that are remembered, and those that are just losing theirs."""

    def __init__(self, project: Project, language: str, trackings: list[Tracking]) -> None:
        self._spares: defaultdict[tuple[str, Texts], list[_Spare]] = defaultdict(list)
        tracked = {tracking.files.moved_from or tracking.files.link.place for tracking in trackings}
        for tracking in trackings:
            link = tracking.files.link
            self._add(link, (entry for entry in tracking.files.entries if entry.removed), False)
            leavers = zip(tracking.leavers(), tracking.gone, strict=True)
            self._add(link, (one for one, (_, unit) in leavers if one.state is State.PERSON or unit), True)
        for link in (link for link in project.orphans(language) if link.place not in tracked):
            entries = project.lock.entries(link.place, None)
            self._add(link, (entry for entry in entries if entry.state is State.PERSON), False)

    def _add(self, link: Link, entries: Iterator[Entry], is_recent: bool) -> None:
        for entry in entries:
            # An Office file's links are numbers, which mean other things elsewhere.
            if any(entry.text) and entry.state in (State.PERSON, State.MACHINE) and not references(entry.text):
                for source in {entry.source, entry.previous} - {()}:
                    self._spares[link.format, source].append(_Spare(entry, link.place, is_recent))

    def find(self, link: Link, item: Item) -> Entry | None:
        """A person's before termweave's; then the one of the same key, the latest, and the one of the same file."""
        spares = self._spares.get((link.format, item.source.texts))
        if not spares:
            return None
        key = item.source.key or item.source.part
        best = max(
            spares,
            key=lambda one: (
                one.entry.state is State.PERSON,
                one.entry.key == key,
                one.is_recent,
                one.place == link.place,
            ),
        )
        if item.source.block and len(spares) > 1:  # a paragraph that stood twice has two translations
            spares.remove(best)
        return best.entry


def plan(tracking: Tracking, spares: Spares, terms: Terms, refreshes: bool, done: set[str]) -> None:
    """Give each item its work. The keys `done` have had theirs in this sync."""
    files = tracking.files
    for item in tracking.items:
        entry = item.entry
        if item.status is Status.MISSING or item.status is Status.OUTDATED:
            is_elsewhere = entry and (not files.target or entry.key != (item.source.key or entry.key))
            if entry and is_elsewhere and not item.target and entry.state is State.PERSON and _can_restore(entry):
                item.restore(entry)
            elif not (entry and entry.source == item.source.texts) and (spare := spares.find(files.link, item)):
                item.restore(spare)  # but whoever deletes a translation asks for a new one
        elif item.has_moved:
            item.saved = item.as_saved(tracking.is_bilingual)
        if item.status is Status.OWN and (entry := item.saved or entry) and entry.state is State.MACHINE:
            translation = item.target.targets if item.target else entry.text
            is_due = refreshes and item.source.key not in done
            is_due = is_due or terms.have_changed(entry.terms, item.source, translation)
            if is_due and not item.is_locked and not files.link.is_locked:
                item.saved, item.status = None, Status.OUTDATED
        if item.status is Status.MISSING or item.status is Status.OUTDATED:
            item.work = _work(item, tracking)
        if files.link.is_locked and (item.work is not Work.NONE or item.saved):
            item.work, item.saved = Work.LATER, None


def _can_restore(entry: Entry) -> bool:
    return any(entry.text) and not references(entry.text)


def _work(item: Item, tracking: Tracking) -> Work:
    if not item.source.segments and not tracking.is_bilingual:
        item.state = State.COPY
        return Work.COPY
    if not item.is_locked:
        return Work.TRANSLATE
    is_translated = item.target and item.entry and item.entry.state is State.MACHINE and not item.has_moved
    if tracking.is_bilingual or is_translated:
        return Work.LATER
    item.state = State.LOCKED
    return Work.COPY


def put_off(tracking: Tracking, limit: int) -> bool:
    """Leave the strings past a limit for another round, so that an interruption costs little. True if there are any."""
    if tracking.files.source.is_prose:
        return False
    taken = {item.target.key for item in tracking.items if item.target and item.has_moved}
    taken |= {unit.key for _, unit in tracking.gone if unit}
    free = [
        item
        for item in tracking.items
        if item.work is Work.TRANSLATE and not (item.source.is_list_item or item.source.key in taken)
        if not item.entry or item.entry.key == item.source.key
    ]
    for item in free[limit:]:
        item.work = Work.LATER
    return len(free) > limit
