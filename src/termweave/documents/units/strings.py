"""Editing a string file. The translated file is the base, and gets entries and values from a draft of it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from termweave.documents.core.buffer import LINE_END
from termweave.documents.units.reading import Node, Texts, Unit, UnitFile, digest

_BETWEEN = re.compile(r"(?P<comment>(?:#|//|!)[^\r\n]*|/\*.*?\*/|<!--.*?-->)|\n[ \t\r]*(?=\n)|\S", re.DOTALL)
_INDENT = re.compile(r"(?<=[\r\n])[ \t]*\Z")


@dataclass(slots=True)
class _Item:
    """A member with the text around it, and without its separator."""

    apart: str  # blank lines and headings before it, and its indent
    comment: str  # its own, up to where it starts
    text: str
    after: str  # the rest of its line
    padding: str = ""  # before its separator


class Editor:
    """Collects changes to a file's members, and writes each group that holds one anew from its old pieces."""

    def __init__(self, file: UnitFile) -> None:
        self.file = file
        self._text = file.buffer.text
        self._texts: dict[Node, list[str]] = {}  # what stands in a member's place
        self._comments: dict[Node, str | None] = {}  # the digest of a comment that goes with its member; None for any
        self._added: defaultdict[Node, list[_Item]] = defaultdict(list)  # after a member
        self._first: defaultdict[Node, list[_Item]] = defaultdict(list)  # at the start of a group
        self._changed: set[Node] = set()
        self._items: dict[Node, tuple[str, dict[Node, _Item], str, bool]] = {}

    def remove(self, unit: Unit, comment: str | None = None) -> None:
        """The comment above it stays, unless `comment` is its digest or None."""
        for node in unit.nodes:
            self._set(node, [])
            while node.parent:
                self._comments[node] = comment
                node = node.parent

    def set_values(self, unit: Unit, values: Texts, forms: Texts = ()) -> None:
        """The unit with just these forms. One that it lacks is modelled on its last."""
        wanted = dict(zip((forms or ("other",)) if unit.forms else ("",), values, strict=False))
        for node in unit.nodes:
            form = node.member.form
            self._set(node, [self._with_value(node, wanted.pop(form), form)] if form in wanted else [])
        last = unit.nodes[-1]
        self._texts[last][:0] = [self._with_value(last, value, form) for form, value in wanted.items()]

    def comment_of(self, unit: Unit) -> str:
        """A digest of the comment above a unit, or above the group that holds nothing else."""
        node = unit.nodes[0]
        if node.member.form and not node.member.name and node.parent and node.parent.parent:
            node = node.parent
        return _comment_digest(self._item(node).comment)

    def take(self, draft: "Editor", units: Iterable[Unit], whole: bool) -> None:
        """Put these units of the draft, as its editor has them, in their places: `whole`, or else their values."""
        wanted: set[Node] = set()
        for unit in units:
            own = self.file.by_key.get(unit.key)
            # An entry without a value, such as <string/>, may have no place for one.
            is_plain = own and own.nodes[0] not in self._texts and unit.nodes[-1] not in draft._texts
            if own and is_plain and not whole and own.forms == unit.forms and all(own.spelled):
                self.set_values(own, placed(portable(unit), own), unit.forms)
                continue
            if own:
                self.remove(own, "")
            node: Node | None
            for node in unit.nodes:
                while node and node not in wanted:
                    wanted.add(node)
                    node = node.parent
        self._take_members(self.file.root, draft, draft.file.root, wanted)

    def text(self) -> str:
        return self._inside(self.file.root) if self._changed else self._text

    def _set(self, node: Node, texts: list[str]) -> None:
        self._texts[node] = texts
        self._touch(node.parent)

    def _touch(self, group: Node | None) -> None:
        while group and group not in self._changed:
            self._changed.add(group)
            group = group.parent

    def _with_value(self, node: Node, value: str, form: str) -> str:
        member = node.member
        before = self._text[member.start : member.value[0]]
        if form != member.form:
            before = form.join(before.rsplit(member.form, 1))
        return before + value + self._text[member.value[1] : member.end]

    def _take_members(self, group: Node, draft: "Editor", model: Node, wanted: set[Node]) -> None:
        own = {(node.member.name, node.member.form): node for node in group.children}
        previous = None
        for node in model.children:
            twin = own.get((node.member.name, node.member.form))
            if node in wanted and twin and twin.children and node.member.is_group:
                self._take_members(twin, draft, node, wanted)
            elif node in wanted:
                item = draft._item(node)
                if twin:  # one that has no members, is of the other kind, or is being replaced
                    self._set(twin, [])
                    self._comments[twin] = _comment_digest(item.comment)
                    previous = twin
                neighbour = self._item(previous or group.children[0]) if group.children else item
                for text in draft._written(node):
                    new = self._adapted(replace(item, text=text), neighbour, node.member.is_group)
                    (self._added[previous] if previous else self._first[group]).append(new)
                    item = replace(item, comment="")
                self._touch(group)
            previous = twin or previous

    def _adapted(self, item: _Item, neighbour: _Item, is_group: bool) -> _Item:
        """Laid out as its new neighbour is."""
        text, comment = (self._adapt(text, item, neighbour) for text in (item.text, item.comment))
        if not (self.file.buffer.outline.indents_values or is_group):  # the white space may be part of a value
            text = LINE_END.sub(self.file.buffer.newline, item.text)
        if (indent := _INDENT.search(neighbour.apart)) is None:
            return _Item(" " * neighbour.apart.endswith(" "), "", text, "")
        lines = 2 if len(LINE_END.findall(item.apart)) > 1 else 1
        return _Item(self.file.buffer.newline * lines + indent[0], comment, text, item.after.rstrip())

    def _adapt(self, text: str, item: _Item, neighbour: _Item) -> str:
        if "\n" not in text and "\r" not in text:
            return text
        old, new = (found[0] if (found := _INDENT.search(one.apart)) else "" for one in (item, neighbour))
        first, *others = LINE_END.split(text)
        moved = (new + line.removeprefix(old) if line.startswith(old) else line for line in others)
        return self.file.buffer.newline.join([first, *moved])

    def _item(self, node: Node) -> _Item:
        assert node.parent
        return self._split(node.parent)[1][node]

    def _split(self, group: Node) -> tuple[str, dict[Node, _Item], str, bool]:
        """The rest of the group's first line, its items, what follows them, and whether the last has a separator."""
        if group in self._items:
            return self._items[group]
        (position, end), separator = group.member.value, group.member.separator
        items: dict[Node, _Item] = {}
        last = opening = _Item("", "", "", "")
        for node in [*group.children, None]:
            gap = self._text[position : node.member.start if node else end]
            if not group.parent and last is opening:
                gap = self.file.buffer.newline + gap
            if is_separated := bool(separator and items) and gap.lstrip().startswith(separator):
                last.padding, _, gap = gap.partition(separator)
            line_end = found.start() if (found := LINE_END.search(gap)) else 0 if node or group.parent else len(gap)
            last.after, gap = gap[:line_end], gap[line_end:]
            if node:
                start, position = comment_start(gap), node.member.end
                items[node] = last = _Item(gap[:start], gap[start:], self._text[node.member.start : position], "")
        self._items[group] = opening.after, items, gap, is_separated
        return self._items[group]

    def _written(self, node: Node) -> list[str]:
        member = node.member
        if node in self._texts:
            return self._texts[node]
        if node not in self._changed:
            return [self._text[member.start : member.end]]
        inside = self._inside(node)
        if not inside.strip() and member.name:
            return []
        return [self._text[member.start : member.value[0]] + inside + self._text[member.value[1] : member.end]]

    def _inside(self, group: Node) -> str:
        opening, old, tail, ends_separated = self._split(group)
        items = [replace(item) for item in self._first.get(group, ())]
        left = ""  # what a removed member leaves behind
        for number, (node, item) in enumerate(old.items()):
            texts = self._written(node)
            if not number and (items or not texts):  # what heads the group stays at its head
                opening += item.apart.rstrip()
                space = item.apart[len(item.apart.rstrip()) :]
                item = replace(item, apart=items[0].apart if items else space)
            if texts:
                indent = item.apart[max(item.apart.rfind("\n") - ("\r\n" in item.apart), 0) :]
                items.append(replace(item, apart=left + item.apart, text=texts[0]))
                items += [_Item(indent if indent.isspace() else " ", "", text, "") for text in texts[1:]]
                left = ""
            elif self._comments.get(node, "") is None:
                left += item.apart.rstrip()
            else:
                stays = self._comments.get(node) != _comment_digest(item.comment)
                left += (item.apart + item.comment * stays + item.after.strip()).rstrip()
            for new in self._added.get(node, ()):
                items.append(replace(new, apart=left + new.apart))
                left = ""
        if items and old and not items[0].apart.strip():
            first = next(iter(old.values())).apart
            items[0].apart = first[len(first.rstrip()) :]
        separators = [item.padding + group.member.separator for item in items]
        if items and not ends_separated:
            separators[-1] = ""
        if not old:
            opening, tail = opening + tail.rstrip(), self.file.buffer.newline
        body = (f"{i.apart}{i.comment}{i.text}{mark}{i.after}" for i, mark in zip(items, separators, strict=True))
        inside = "".join([opening, *body, left, tail])
        return inside if group.parent else inside.removeprefix(self.file.buffer.newline)


def portable(unit: Unit) -> Texts:
    """Its values, without what depends on their place."""
    return tuple(LINE_END.sub("\n", value).replace(f"\n{_indent(unit)}", "\n") for value in unit.spelled)


def placed(values: Texts, unit: Unit) -> Texts:
    """Portable values as they are spelled in a unit's place."""
    return tuple(
        re.sub(r"\n(?=(\n)?)", lambda end: unit.buffer.newline + _indent(unit) * (not end[1]), v) for v in values
    )


def _indent(unit: Unit) -> str:
    buffer = unit.buffer
    return " " * (unit.start - buffer.line_starts[buffer.line(unit.start) - 1]) if buffer.outline.indents_values else ""


def comment_start(gap: str) -> int:
    """Where the comments begin that no blank line parts from the member after `gap`."""
    start = None
    if gap.strip():
        for found in _BETWEEN.finditer(gap):
            start = (found.start() if start is None else start) if found["comment"] else None
    return len(gap) if start is None else start


def _comment_digest(comment: str) -> str:
    return digest(" ".join(comment.split())) if comment else ""


def merge(
    target: UnitFile | None,
    draft: UnitFile,
    fresh: Iterable[str],
    carried: Mapping[str, tuple[Texts, Texts]],
    removed: Mapping[str, str],
) -> bytes:
    """The target with the draft's units of the keys `fresh`, and without the keys `removed`.

    `carried` gives other keys their portable values and their forms. `removed` holds the digest of each one's comment.
    """
    wanted = {*fresh, *carried}
    model = Editor(draft)
    for unit in draft.units:
        if unit.key not in wanted or unit is not draft.by_key[unit.key]:
            model.remove(unit)
        elif unit.key in carried:
            values, forms = carried[unit.key]
            model.set_values(unit, placed(values, unit), forms)
    if target is None:
        return draft.buffer.encoding.encode_translated(model.text())
    editor = Editor(target)
    for unit in target.units:
        if unit.key in removed:
            editor.remove(unit, removed[unit.key])
    editor.take(model, (unit for key, unit in draft.by_key.items() if key in wanted), draft.document.bilingual)
    return target.buffer.encoding.encode_translated(editor.text())
