"""What has become of each unit since the last sync: where its translation lies, and whose it is."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from termweave.documents.units import strings
from termweave.documents.units.aligning import closest
from termweave.documents.units.reading import Texts, Unit, digest, is_listed
from termweave.projects.lock import Entry, State
from termweave.projects.project import Files


class Status(Enum):
    MISSING = auto()
    OUTDATED = auto()  # termweave's own, for a source that has changed
    OWN = auto()
    PERSON = auto()
    STALE = auto()  # a person's, for a source that has changed


class Work(Enum):
    NONE = auto()
    TRANSLATE = auto()
    COPY = auto()
    LATER = auto()  # the unit and its entry stay as they are


@dataclass(slots=True, eq=False)
class Item:
    """A unit of the source."""

    source: Unit
    entry: Entry | None = None  # perhaps under another key
    target: Unit | None = None  # likewise
    status: Status = Status.MISSING
    made_for: Texts = ()  # the source of a stale translation
    is_untouched: bool = False  # the translation is as the entry has it
    is_locked: bool = False
    work: Work = Work.NONE
    saved: Entry | None = None  # a translation from elsewhere, to be put in its place
    state: State = State.MACHINE  # of a translation that this sync makes
    warnings: list[str] = field(default_factory=list)

    @property
    def is_persons(self) -> bool:
        return self.status is Status.PERSON or self.status is Status.STALE

    @property
    def has_moved(self) -> bool:
        return self.target is not None and self.target.key != self.source.key

    def as_saved(self, is_bilingual: bool) -> Entry:
        """Its own translation, to be put under another key."""
        assert self.target
        return leaver(self.entry or Entry(state=State.PERSON), self.target, is_bilingual)

    def restore(self, saved: Entry) -> None:
        self.saved, self.made_for = saved, saved.previous or saved.source
        is_stale = self.made_for != self.source.texts
        self.status = Status.OWN if saved.state is not State.PERSON else Status.STALE if is_stale else Status.PERSON


@dataclass(slots=True)
class Tracking:
    files: Files
    items: list[Item]
    gone: list[tuple[Entry, Unit | None]]  # entries whose source is gone, each with its translation in the file
    added: list[Unit] = field(default_factory=list)  # paragraphs that only the translation has

    @property
    def is_bilingual(self) -> bool:
        return self.files.source.document.bilingual

    def leavers(self) -> list[Entry]:
        """For each of `gone`, an entry that holds its translation as it is now."""
        return [leaver(entry, unit, self.is_bilingual) for entry, unit in self.gone]


def leaver(entry: Entry, unit: Unit | None, is_bilingual: bool) -> Entry:
    if not unit or not unit.is_translated:
        return replace(entry, removed=True, text=entry.text if entry.state is State.PERSON else ())
    if not _is_untouched(entry, unit):
        entry = Entry(entry.key, State.PERSON, entry.source, unit.fingerprint, draft=unit.draft)
    notes = unit.notes if is_bilingual and not unit.notes.startswith("#") else ""  # PO keeps its own
    return replace(entry, removed=True, text=text_of(unit, is_bilingual), forms=unit.forms, notes=notes)


def text_of(unit: Unit, is_bilingual: bool) -> Texts:
    """What it takes to write a translation again. A paragraph has its words, and their spelling if that differs."""
    if unit.block:
        return tuple(dict.fromkeys([words(unit.texts), unit.spelled[1].replace("\r\n", "\n")]))
    return unit.targets if is_bilingual else strings.portable(unit)


def comment_of(source: Unit, editor: strings.Editor | None) -> str:
    """A digest of a source's comment, which lies above it or, as in PO, inside it."""
    return editor.comment_of(source) if editor else source.notes and digest(source.notes)


def words(texts: Texts) -> str:
    return " ".join(texts)


def judge(item: Item, is_bilingual: bool) -> None:
    source, entry, target = item.source, item.entry, item.target
    if target is None:
        return
    # Tools leave empty translations to be filled. But in a file of one language, a person may have emptied it.
    if not target.is_translated and (is_bilingual or not entry) and source.segments and words(source.texts).strip():
        return
    if not entry:
        previous = target.nodes[0].member.previous if target.nodes else ""
        is_copy = not source.segments and source.texts == target.texts
        item.state, item.made_for = State.COPY, (previous,)
        item.status = Status.OWN if is_copy else Status.STALE if previous else Status.PERSON
        return
    item.is_untouched = _is_untouched(entry, target)
    if item.is_untouched and entry.state is not State.PERSON:
        is_current = entry.source == source.texts and (item.is_locked or entry.state is not State.LOCKED)
        item.status = Status.OWN if is_current else Status.OUTDATED
    else:
        # An edit counts for the source of the last sync. Whether its author saw a later one can't be known.
        item.made_for = (item.is_untouched and entry.previous) or entry.source
        item.status = Status.PERSON if item.made_for == source.texts else Status.STALE


def _is_untouched(entry: Entry, unit: Unit) -> bool:
    return entry.digest == unit.fingerprint and (unit.draft or not entry.draft)


def track_strings(files: Files) -> Tracking:
    link, is_bilingual = files.link, files.source.document.bilingual
    has_rules = bool(link.rule.exclude_keys or link.rule.lock_keys)
    items = [Item(unit) for unit in files.source.by_key.values() if not unit.is_omitted]
    found = dict(files.target.by_key) if files.target else {}  # the translations that nothing has claimed
    entries = _by_key(files.entries, found)
    if has_rules:
        for item in items:
            item.is_locked = link.locks(item.source.key) or link.excludes(item.source.key)
        # An item of a list can't be left out, since the later ones would take its number.
        items = [item for item in items if item.source.is_list_item or not link.excludes(item.source.key)]
        keys = {item.source.key for item in items}
        found = {key: unit for key, unit in found.items() if key in keys or not link.excludes(key)}
        entries = {key: entry for key, entry in entries.items() if key in keys or not link.excludes(key)}
    if is_bilingual and not link.is_in_place and found.keys() - entries.keys():
        entries |= _told_by_file(files, [unit for key, unit in found.items() if key not in entries])
    waiting = []
    for item in items:
        key = item.source.key
        if (entry := entries.get(key)) and entry.source == item.source.texts:
            item.entry, item.target = entries.pop(key), found.pop(key, None)
        else:
            waiting.append(item)
    if waiting and (files.entries or entries):
        _find_entries(waiting, entries, found, files)
    gone = _claim(waiting, list(entries.values()), found)
    for item in items:
        judge(item, is_bilingual)
    return Tracking(files, items, gone)


def _by_key(entries: Sequence[Entry], found: dict[str, Unit]) -> dict[str, Entry]:
    """Where a merge has left two entries for a key, the one that fits the file."""
    by_key: dict[str, Entry] = {}
    for entry in entries:
        if entry.removed or entry.state is State.MARKUP:
            continue
        if by_key.setdefault(entry.key, entry) is not entry and entry.key in found:
            rank = [
                (one.digest == found[entry.key].fingerprint, one.state is State.PERSON)
                for one in (entry, by_key[entry.key])
            ]
            by_key[entry.key] = entry if rank[0] > rank[1] else by_key[entry.key]
    return by_key


def _told_by_file(files: Files, units: Iterable[Unit]) -> dict[str, Entry]:
    """A bilingual file shows the source of its translations, so those for another source than today's get entries."""
    entries = {}
    for unit in units:
        source = files.source.by_key.get(unit.key)
        if not source or not (set(unit.texts) <= set(source.texts) or unit.spelled == source.spelled):
            state = State.PERSON if unit.is_translated else State.COPY
            entries[unit.key] = Entry(unit.key, state, unit.texts, unit.fingerprint, draft=unit.draft)
    return entries


def _find_entries(items: list[Item], entries: dict[str, Entry], found: dict[str, Unit], files: Files) -> None:
    """For units that have moved or changed. The entries that are taken leave `entries`."""
    known, remembered = set(entries), {(entry.key, entry.source) for entry in files.entries if entry.removed}
    newcomers = [
        one for one in items if one.source.is_list_item or (one.source.key, one.source.texts) not in remembered
    ]

    def unknown_at(item: Item) -> Unit | None:
        unit = found.get(item.source.key)
        return unit if unit and unit.is_translated and unit.key not in known else None

    # The same source under another key. But a translation that a person has put at the new key stays there.
    by_source = defaultdict(list)
    for entry in reversed(entries.values()):
        for source in {entry.source, entry.previous}:
            by_source[source].append(entry)
    for item in newcomers:
        candidates, own = by_source.get(item.source.texts, []), unknown_at(item)
        while candidates and not item.entry and (not own or own.draft or own.fingerprint == candidates[-1].digest):
            item.entry = entries.pop(candidates.pop().key, None)
    # A list's keys are only numbers, so an edit of an item counts for more.
    listed = [entry for entry in entries.values() if is_listed(entry.key)]
    _pair_close([item for item in items if item.source.is_list_item and not item.entry], listed, entries)
    # Another source under the same key.
    for item in (item for item in items if not item.entry):
        item.entry = entries.pop(item.source.key, None)
    # The same translation under another key: an editor has renamed it in all files, or msgmerge has lent it.
    by_digest = {entry.digest: entry for entry in files.entries if not entry.removed}
    for item in (item for item in items if not item.entry):
        if (own := unknown_at(item)) and (lender := by_digest.get(own.fingerprint)):
            has_left = lender.key not in found and entries.pop(lender.key, None) is not None
            if has_left or own.draft:
                item.entry, item.target = lender, found.pop(own.key)
    # Where the text is the key, as in gettext, a changed source is a close one under a new key.
    new = [item for item in newcomers if not item.entry and _is_own_key(item.source.key, item.source.texts)]
    new = [item for item in new if not (own := unknown_at(item)) or own.draft]
    old = [one for one in entries.values() if one.state is not State.COPY and _is_own_key(one.key, one.source)]
    _pair_close(new, old, entries)


def _pair_close(items: list[Item], candidates: list[Entry], entries: dict[str, Entry]) -> None:
    for i, j in closest([words(entry.source) for entry in candidates], [words(item.source.texts) for item in items]):
        items[j].entry = entries.pop(candidates[i].key)


def _is_own_key(key: str, source: Texts) -> bool:
    return bool(source and source[0]) and any(
        one == source[0] or one.endswith(f".{source[0]}") for one in key.split("\4")
    )


def _claim(items: list[Item], gone: list[Entry], found: dict[str, Unit]) -> list[tuple[Entry, Unit | None]]:
    """Give each its translation. A person may have moved it already, as when an item is added to a list by hand."""
    for item in items:
        for key in (item.entry.key, item.source.key) if item.entry and not item.target else ():
            if item.entry and key in found and found[key].fingerprint == item.entry.digest:
                item.target = found.pop(key)
                break
    for item in items:
        if item.entry and not item.target:
            item.target = found.pop(item.entry.key, None)
    leaving = [(entry, found.pop(entry.key, None)) for entry in gone]
    for item in items:
        if (own := found.pop(item.source.key, None)) and not item.target:
            item.target = own if own.is_translated or not item.entry or own.key == item.entry.key else None
        elif own and own.is_translated and not (item.target and own.fingerprint == item.target.fingerprint):
            leaving.append((Entry(own.key, State.PERSON, item.source.texts), own))  # a carried one will replace it
    return leaving
