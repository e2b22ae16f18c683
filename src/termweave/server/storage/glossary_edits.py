"""Edits of stored entries: what they may hold, how two people's are joined, and those that an import makes."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from termweave.errors import InputError
from termweave.glossary.entries import MAX_TERM_LENGTH, Entry
from termweave.glossary.readers.labels import part_of_speech
from termweave.server.http import limits

CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")  # DeepL's clients, or XML, refuse these
_FIELDS = [one.name for one in fields(Entry)]
_UNCHANGED = "the glossary has it already"
_DETAILS = ("forbidden", "exact", "part_of_speech", "note", "gender")


class Edit(NamedTuple):
    """Without `before` it adds an entry, and without `after` it removes one."""

    id: int | None
    before: Entry | None
    after: Entry | None


class ConflictError(Exception):
    def __init__(self, current: Entry | None) -> None:
        super().__init__(f"someone else has {'changed' if current else 'removed'} this entry")
        self.current = current


def storable(entry: Entry) -> Entry:
    """The entry in the form that every export can hold. Refuses one that would do nothing."""
    source = _tidy(entry.source)
    targets, forbidden = (
        tuple(dict.fromkeys(filter(None, map(_tidy, terms)))) for terms in (entry.targets, entry.forbidden)
    )
    kind = " ".join((entry.part_of_speech or "").split()) if source else ""
    note = "\n".join(CONTROL.sub(" ", line) for line in entry.note.splitlines()).strip()
    terms = (source, kind, *targets, *forbidden)
    if not (targets or forbidden) or (targets and not source):
        raise InputError("an entry needs a term and a translation, or a forbidden term")
    if CONTROL.search(joined := "".join(terms)):
        raise InputError("a term must not hold a line break, a tab or another control character")
    if max(map(len, terms)) > MAX_TERM_LENGTH:
        raise InputError(f"a term is past the limit of {MAX_TERM_LENGTH:,} characters")
    if len(joined) + len(terms) + len(note) > limits.ENTRY_CHARACTERS:
        raise InputError(f"the entry is past the limit of {limits.ENTRY_CHARACTERS:,} characters")
    exact, gender = (entry.exact, entry.gender) if targets else (False, None)
    return Entry(source, targets, forbidden, exact, part_of_speech(kind), note, gender)


def _tidy(term: str) -> str:
    return unicodedata.normalize("NFC", term.strip())  # or one file's "é" would not replace another's


def rebased(edit: Edit, current: Entry | None) -> Edit:
    """The edit, made to the entry as it is now. Two people may change different fields, but not the same one."""
    _, before, after = edit
    if current in (before, after):
        return Edit(edit.id, current, after)
    if not (before and after and current):
        raise ConflictError(current)
    mine = {name: getattr(after, name) for name in _FIELDS if getattr(after, name) != getattr(before, name)}
    if any(getattr(current, name) not in (getattr(before, name), value) for name, value in mine.items()):
        raise ConflictError(current)
    for one, other in ((after, current), (current, after)):
        if one.targets[:1] != other.targets[:1] == before.targets[:1] and before.gender != other.gender != one.gender:
            raise ConflictError(current)  # one gave a gender to the word that the other replaced
    try:
        return Edit(edit.id, current, storable(replace(current, **mine)))
    except InputError:
        raise ConflictError(current) from None


@dataclass(frozen=True, slots=True)
class Plan:
    """What an import would do."""

    edits: list[Edit] = field(default_factory=list)
    skipped: list[tuple[Entry, str]] = field(default_factory=list)  # each with the reason


def plan_import(stored: Mapping[int, Entry], read: Iterable[Entry], replacing: bool) -> Plan:
    """An entry replaces one with the same source term, unless they name different parts of speech."""
    plan, known = Plan(), set(stored.values())
    incoming: dict[Entry, None] = {}
    for entry in read:
        try:
            if (entry := storable(entry)) in incoming:
                plan.skipped.append((entry, "it is in the file twice"))
            incoming[entry] = None
        except InputError as error:
            plan.skipped.append((entry, str(error)))
    given = {name for name in _DETAILS if any(getattr(entry, name) for entry in incoming)}
    # By source and part of speech, with the oldest last. An entry that the file has unchanged is replaced by no other.
    free: defaultdict[str, defaultdict[str | None, list[int]]] = defaultdict(lambda: defaultdict(list))
    for id, entry in reversed(list(stored.items())):
        if entry.source and entry not in incoming:
            free[entry.source][entry.part_of_speech].append(id)
    for entry in incoming:
        kinds: Mapping[str | None, list[int]] = free.get(entry.source, {})
        others = [None] if entry.part_of_speech else kinds
        ids = next(filter(None, map(kinds.get, [entry.part_of_speech, *others])), None)
        if entry in known:
            plan.skipped.append((entry, _UNCHANGED))
        elif not ids:
            plan.edits.append(Edit(None, None, entry))
        elif (after := _overlaid(before := stored[id := ids.pop()], entry, given)) == before:
            plan.skipped.append((entry, _UNCHANGED))
        elif replacing:
            plan.edits.append(Edit(id, before, after))
        else:
            plan.skipped.append((entry, "the glossary's own entry is kept"))
    plan.skipped.sort(key=lambda skipped: skipped[1] == _UNCHANGED)
    return plan


def preferred_targets(entries: Iterable[Entry]) -> dict[str, str]:
    """All that DeepL's routes can show: one target for each source term."""
    found: dict[str, str] = {}
    for entry in entries:
        if entry.targets:
            found.setdefault(entry.source, entry.targets[0])
    return found


def plan_targets(stored: Mapping[int, Entry], wanted: Mapping[str, str], merge: bool) -> list[Edit]:
    """The edits after which DeepL's routes show `wanted`. What their clients can't see, they don't erase."""
    edits, missing = [], dict(wanted)
    for id, entry in stored.items():
        if entry.targets and not merge and entry.source not in wanted:
            edits.append(Edit(id, entry, None))
        elif entry.targets and (target := missing.pop(entry.source, entry.targets[0])) != entry.targets[0]:
            edits.append(Edit(id, entry, _overlaid(entry, Entry(entry.source, (target,)), ())))
    return edits + [Edit(None, None, Entry(source, (target,))) for source, target in missing.items()]


def _overlaid(old: Entry, new: Entry, given: Collection[str]) -> Entry:
    """`new`, with the old entry's details other than those `given`, as far as they still hold."""
    still: dict[str, Any] = {
        "forbidden": tuple(term for term in old.forbidden if term not in new.targets),
        "part_of_speech": old.part_of_speech,
        "note": old.note,
    }
    if new.targets[:1] == old.targets[:1]:
        still |= {"exact": old.exact, "gender": old.gender}
    return replace(new, **{name: value for name, value in still.items() if name not in given})
