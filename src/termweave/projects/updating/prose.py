"""A document of paragraphs. What the source changed in its markup is merged with what people changed in theirs."""

from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress

from termweave.documents.core.buffer import LINE_END
from termweave.documents.units import archives, prose
from termweave.documents.units.prose import Merged, Piece, Symbol
from termweave.documents.units.reading import Unit, UnitFile
from termweave.errors import InputError
from termweave.projects.drafting import Drafter
from termweave.projects.lock import Entry, State
from termweave.projects.project import Project
from termweave.projects.tracking import Item, Tracking, Work
from termweave.projects.updating.result import Updated

_BOTH_CHANGED = "a person and the source changed the same markup, and the source's stands"
_REBUILT = "its layout can't be merged with the source's, so it has the source's, with the paragraphs as they were"


def update(project: Project, tracking: Tracking, drafter: Drafter) -> Updated:
    return _Update(project, tracking).run(drafter)


def skeleton(source: UnitFile) -> list[Entry | int]:
    """The source as the lock has it: an entry for each line of markup, between the numbers of its units."""
    row: list[tuple[str, list[str]] | int] = []
    for part, pieces in _rows(source, {unit: number for number, unit in enumerate(source.units)}).items():
        last: list[str] | None = None
        for piece in pieces[:-1]:
            if isinstance(piece.symbol, int):
                last = None
                row.append(piece.symbol)
            elif last is not None and not piece.space:
                last.append(piece.symbol)
            else:
                row.append((part, last := [piece.symbol]))
    lines = (one if isinstance(one, int) else Entry(one[0], State.MARKUP, frame=" ".join(one[1])) for one in row)
    return [*lines, *(Entry(name, State.MARKUP, comment=own) for name, own in archives.digests(source).items())]


def _rows(file: UnitFile, numbers: dict[Unit, int]) -> dict[str, list[Piece]]:
    units = defaultdict(list)
    for unit in file.units:
        units[unit.part].append((numbers[unit], unit))
    return {part: prose.pieces(buffer, units[part]) for part, buffer in file.document.buffers.items()}


class _Update:
    def __init__(self, project: Project, tracking: Tracking) -> None:
        self._project, self._tracking, self._files = project, tracking, tracking.files
        self._entries = [one for one in self._files.entries if not one.removed and one.state is not State.ADDED]
        self._numbers = {id(entry): number for number, entry in enumerate(self._entries)}
        self._items = {
            self._numbers.get(id(item.entry), number): item
            for number, item in enumerate(tracking.items, len(self._entries))
        }
        self._theirs = _rows(self._files.source, {item.source: number for number, item in self._items.items()})
        self._conflict = ""
        self._reframed: set[Item] = set()
        self._has_references = False  # to links or pictures, in what was taken from the source

    def run(self, drafter: Drafter) -> Updated:
        files, items = self._files, self._tracking.items
        base, members = self._base()
        if files.target and self._is_settled(base, members):
            return Updated(files.target, {item: item.target for item in items if item.target})
        self._draft, self._context = drafter.draft(
            files.source, [(one, one.source) for one in items if one.work is Work.TRANSLATE]
        )
        if files.target:
            with suppress(InputError):  # a merge of markup can be malformed
                if updated := self._merge(files.target, base, members):
                    return updated
            self._conflict = _REBUILT
        merged = {part: self._merge_part(part, [], [], renumbers=True) for part in self._theirs}
        return self._located(archives.pack(files.source, {part: one.text for part, one in merged.items()}), merged)

    def _base(self) -> tuple[dict[str, list[Symbol]], dict[str, str]]:
        """The source at the last sync: the row of each part, and the digest of each other member of an archive."""
        if not self._entries:
            rows = {part: [piece.symbol for piece in row[:-1]] for part, row in self._theirs.items()}
            return rows, archives.digests(self._files.source)
        rows = defaultdict(list)
        for number, entry in enumerate(self._entries):
            rows[entry.key] += entry.frame.split() if entry.state is State.MARKUP else [number]
        members = {entry.key: entry.comment for entry in self._entries if entry.state is State.MARKUP and entry.comment}
        return {part: row for part, row in rows.items() if part not in members}, members

    def _is_settled(self, base: dict[str, list[Symbol]], members: dict[str, str]) -> bool:
        for item in self._tracking.items:
            if item.work is not Work.NONE or item.saved or (item.entry and item.entry.frame != item.source.frame):
                return False
        rows = ((base.get(part, []), [piece.symbol for piece in row[:-1]]) for part, row in self._theirs.items())
        is_same = all(old == new for old, new in rows) and members == archives.digests(self._files.source)
        return is_same and not self._tracking.gone

    def _merge(self, target: UnitFile, base: dict[str, list[Symbol]], members: dict[str, str]) -> Updated | None:
        numbers = {unit: -number for number, unit in enumerate(target.units, 1)}
        numbers |= {unit: self._numbers[id(entry)] for entry, unit in self._tracking.gone if unit}
        numbers |= {item.target: number for number, item in self._items.items() if item.target}
        ours = _rows(target, numbers)
        merged = {part: self._merge_part(part, base.get(part, []), ours.get(part, [])) for part in self._theirs}
        texts = {part: one.text for part, one in merged.items()}
        if self._has_references and archives.is_renumbered(target, members):
            return None
        old = dict.fromkeys(base, "") | members
        data = (
            archives.merge(target, self._files.source, old, texts)
            if target.is_archive
            else archives.pack(target, texts)
        )
        if data is None:
            return None
        updated = self._located(data, merged)
        return updated if len(updated.units) == len(self._items) else None

    def _merge_part(self, part: str, base: list[Symbol], ours: list[Piece], renumbers: bool = False) -> Merged:
        source, target = self._draft.document.buffers[part], self._files.target
        buffer = (target and ours and target.document.buffers[part]) or source

        def spell(piece: Piece) -> str:
            item = self._items[piece.symbol] if isinstance(piece.symbol, int) else None
            text = self._paragraph(item, renumbers) if item else self._copy(part, piece.start, piece.end)
            is_as_it_was = item and item.target and text == "".join(item.target.spelled)
            return text if is_as_it_was or part else LINE_END.sub(buffer.newline, text)

        merged = prose.merge(base, ours, self._theirs[part], buffer, spell)
        self._conflict = self._conflict or _BOTH_CHANGED * merged.has_conflict
        return merged

    def _paragraph(self, item: Item, renumbers: bool) -> str:
        """Its words are new, saved or as they were. The markup around them is that of whoever changed it."""
        source, target = item.source, item.target
        assert source.block
        start, (first, last), end = source.block.start, source.block.value, source.block.end
        if item.saved:
            words = item.saved.text[-1]
        elif target and item.work is Work.NONE:
            words = target.spelled[1]
            if renumbers:
                words = archives.renumber(words, archives.references([words]), archives.references(source.spelled[1:2]))
        else:
            words = self._copy(source.part, first, last)
        if not target or (renumbers and source.part):
            sides = [True, True]
        else:
            sides = [self._takes_markup(item, target, side) for side in (0, 1)]
        if any(sides):
            self._reframed.add(item)
        if all(sides) and item.work is not Work.NONE:
            return self._copy(source.part, start, end)
        own = target.spelled if target else ("", "", "")
        before = self._copy(source.part, start, first) if sides[0] else own[0]
        return before + words + (self._copy(source.part, last, end) if sides[1] else own[2])

    def _takes_markup(self, item: Item, target: Unit, side: int) -> bool:
        """Whether the markup before a paragraph's words (side 0) or after them (1) is to be the source's."""
        if not (entry := item.entry):
            return False
        frames = (entry.frame, entry.own_frame or entry.frame, item.source.frame, target.frame)
        old, written, theirs, ours = (frame.partition("-")[2 * side] for frame in frames)
        if ours not in (written, theirs) and theirs != old:
            self._conflict = self._conflict or _BOTH_CHANGED
        return theirs != old or (ours == written and item.work is not Work.NONE)

    def _copy(self, part: str, start: int, end: int) -> str:
        text = self._draft.document.buffers[part].copy(self._context, start, end)
        self._has_references |= bool(part and archives.references([text]))
        return text

    def _located(self, data: bytes, merged: dict[str, Merged]) -> Updated:
        file = self._project.open_target(self._files.link, data, None)
        parts = defaultdict(list)
        for unit in file.units if file else ():
            parts[unit.part].append(unit)
        found = {}
        for part, one in merged.items():
            units = parts[part]
            starts = [unit.block.value[0] for unit in units if unit.block]
            for position, (number, (start, end)) in enumerate(one.spans.items()):
                index = position if len(units) == len(one.spans) else bisect_left(starts, start)
                if (
                    number in self._items
                    and index < len(units)
                    and (len(units) == len(one.spans) or starts[index] < end)
                ):
                    found[self._items[number]] = units[index]
        return Updated(file, found, self._conflict, self._reframed)
