"""The lock's entries for a file, once it is up to date."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from termweave.documents.units.reading import Unit
from termweave.documents.units.strings import Editor
from termweave.projects.lock import Entry, State
from termweave.projects.terms import Terms
from termweave.projects.tracking import Item, Status, Tracking, Work, comment_of, text_of, words
from termweave.projects.updating.prose import skeleton
from termweave.projects.updating.result import Updated


def record(tracking: Tracking, updated: Updated, terms: Terms) -> list[Entry]:
    """In the source's order. An entry without a source stays behind the one that it followed."""
    files, items = tracking.files, tracking.items
    recorder = _Recorder(tracking, updated, terms)
    entries = {item: recorder.entry(item) for item in items}
    after: defaultdict[Item | None, list[Entry]] = defaultdict(list)
    for anchor, entry in [*_added(tracking, updated), *_others(tracking, entries)]:
        after[anchor].append(entry)
    row = after[None]
    for one in skeleton(files.source) if files.source.is_prose else _grouped(items):
        if isinstance(one, Entry):
            row.append(one)
            continue
        if entry_now := entries[items[one]]:
            row.append(entry_now)
        row += after.get(items[one], ())
    return row


def _grouped(items: list[Item]) -> Iterator[Entry | int]:
    """The items' numbers, with a line where a group opens or closes, so that additions to two groups lie apart."""
    opened: list[str] = []
    parent = None
    for number, item in enumerate([*items, None]):
        if not item or item.source.nodes[0].parent is not parent:
            parent = item.source.nodes[0].parent if item else None
            groups = item.source.groups if item else []
            while opened != groups[: len(opened)]:
                yield Entry(opened.pop() + "}", State.MARKUP)
            yield from (Entry(group + "{", State.MARKUP) for group in groups[len(opened) :])
            opened = groups
        if item:
            yield number


class _Recorder:
    def __init__(self, tracking: Tracking, updated: Updated, terms: Terms) -> None:
        files = tracking.files
        self._updated, self._terms, self._is_bilingual = updated, terms, tracking.is_bilingual
        self._has_template = files.link.format == "po" and not files.link.is_in_place
        self._editor = None if files.source.is_prose or tracking.is_bilingual else Editor(files.source)

    def entry(self, item: Item) -> Entry | None:
        source, old, unit = item.source, item.entry, self._updated.units.get(item)
        if item.work is Work.LATER or not unit:
            return old
        is_as_it_was = item.is_untouched and item.work is Work.NONE and unit is item.target and not source.block
        if old and is_as_it_was and (old.key, old.source, old.draft) == (source.key, source.texts, unit.draft):
            return old
        entry = self._new_entry(item, unit)
        if source.block:
            own_frame = unit.frame if item in self._updated.reframed else old.own_frame if old else ""
            entry.text, entry.frame = entry.text or (words(unit.texts),), source.frame
            entry.own_frame = own_frame if own_frame != source.frame else ""
        elif self._editor and old and item.target and not item.has_moved:
            entry.comment = old.comment  # the file's comment was not renewed
        elif self._editor or self._has_template:
            entry.comment = comment_of(source, self._editor)
        return entry

    def _new_entry(self, item: Item, unit: Unit) -> Entry:
        source, old = item.source, item.saved or item.entry
        entry = Entry(source.key or source.part, item.state, source.texts, unit.fingerprint, draft=unit.draft)
        if item.work is Work.TRANSLATE:
            entry.terms, entry.warnings = self._terms.digest(source, unit.targets), tuple(item.warnings)
        elif item.is_persons:
            entry.state, entry.text, entry.forms = State.PERSON, text_of(unit, self._is_bilingual), unit.forms
            entry.previous = item.made_for if item.status is Status.STALE else ()
        elif item.work is Work.NONE and old:
            entry.state, entry.terms, entry.warnings = old.state, old.terms, old.warnings
        return entry


def _added(tracking: Tracking, updated: Updated) -> list[tuple[Item | None, Entry]]:
    """The paragraphs that only the translation has, each with the item before it."""
    if not (updated.file and updated.file.is_prose):
        return []
    owners = {unit: item for item, unit in updated.units.items()}
    found, anchor = [], None
    for unit in updated.file.units:
        anchor = owners.get(unit, anchor)
        if unit not in owners:
            entry = Entry(unit.part, State.ADDED, digest=unit.fingerprint, text=(words(unit.texts),), frame=unit.frame)
            found.append((anchor, entry))
    return found


def _others(tracking: Tracking, entries: dict[Item, Entry | None]) -> list[tuple[Item | None, Entry]]:
    """The entries that are remembered or excluded, each with the item before it."""
    files = tracking.files
    if len(files.entries) == len(entries) and not tracking.gone and all(one.entry and not one.saved for one in entries):
        return []
    is_prose = files.source.is_prose
    leavers = {id(entry): leaver for (entry, _), leaver in zip(tracking.gone, tracking.leavers(), strict=True)}
    if files.link.is_locked:  # its translations are still there
        leavers = {id(entry): entry for entry, _ in tracking.gone}
    # What a person has written since for the same key and source takes the place of what is remembered.
    written = [entries[item] for item in entries if not item.is_untouched and not item.saved]
    persons = [entry for entry in [*written, *leavers.values()] if entry and entry.state is State.PERSON]
    superseded = set() if is_prose else {(entry.key, entry.source) for entry in persons}
    # One that comes back under another name is still remembered for its own.
    restored = {
        id(item.saved)
        for item in entries
        if item.saved and (item.saved.key == item.source.key or item.source.block or item.source.is_list_item)
    }
    owners = {id(item.entry): item for item in entries}
    found, anchor = [], None
    for entry in files.entries:
        anchor = owners.get(id(entry), anchor)
        if entry.removed and id(entry) not in restored and (entry.key, entry.source) not in superseded:
            found.append((anchor, entry))
        elif id(entry) in leavers:
            found.append((anchor, leavers.pop(id(entry))))
        elif not (
            entry.removed or is_prose or id(entry) in owners or entry.state is State.MARKUP
        ) and files.link.excludes(entry.key):
            found.append((anchor, entry))
    for item, now in entries.items():  # what didn't fit its new place whole is remembered too
        if item.saved and item.saved.state is State.PERSON and not (now and now.digest == item.saved.digest):
            found.append((item, replace(item.saved, removed=True)))
    found += [(anchor, leaver) for leaver in leavers.values() if leaver.removed]
    return [(anchor, entry) for anchor, entry in found if _is_worth_keeping(entry)]


def _is_worth_keeping(entry: Entry) -> bool:
    return not entry.removed or bool(entry.notes or (entry.state is State.PERSON and any(entry.text)))


def remembered(orphan: Tracking) -> list[Entry]:
    """The entries of a file whose source is gone."""
    entries = [*(entry for entry in orphan.files.entries if entry.removed), *orphan.leavers()]
    return list(filter(_is_worth_keeping, entries))


def has_lost(tracking: Tracking, updated: Updated) -> bool:
    """Whether a person's translation is not in the new file as it was in the old. That should never be."""
    if updated.file is tracking.files.target:
        return False
    for item in tracking.items:
        if item.is_persons and item.target and (item.has_moved or not item.saved) and item.work is Work.NONE:
            unit = updated.units.get(item)
            if not unit or not _texts(item.target) <= _texts(unit):
                return True
    # A key that the lock doesn't know may have stood where the source now has a group, or the other way round.
    before, after = tracking.files.target, updated.file
    claimed = {*(item.target for item in tracking.items), *(unit for _, unit in tracking.gone)}
    unknown = (unit for unit in before.by_key.values() if unit not in claimed) if before and not before.is_prose else ()
    return any(unit.segments and unit.is_translated and not (after and unit.key in after.by_key) for unit in unknown)


def _texts(unit: Unit) -> set[str]:
    return {"", *(text.replace("\r", "") for text in unit.targets)}
