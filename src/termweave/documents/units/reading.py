"""Any format's document as units: the strings of a string file, or the paragraphs of prose."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions, Segment
from termweave.documents.core.outline import Block, Member, Span
from termweave.documents.messages.plurals import CATEGORIES
from termweave.documents.registry import is_prose, read
from termweave.text.markup import flatten

Texts = tuple[str, ...]

_CLOSING_TAG = re.compile(r"\s*</([\w:.-]+)>")
_LINE_REST = re.compile(r"[^\r\n]*")
_VOLATILE = re.compile(r' (?:w:rsid\w*|w14:(?:para|text)Id)="\w*"|\r')  # changes with every save or checkout


@dataclass(slots=True, eq=False)
class Node:
    """A member of a string file, in its tree."""

    member: Member
    parent: "Node | None"
    prefix: str  # of its members' keys
    children: list["Node"]


@dataclass(slots=True, eq=False)
class Unit:
    """A string with all its plural forms, or a paragraph with the texts inside it, such as a picture's."""

    key: str  # empty for a paragraph
    buffer: SourceBuffer
    start: int
    nodes: list[Node]  # of a string, one for each form
    block: Block | None = None
    part: str = ""  # the member of an archive that holds it
    segments: list[Segment] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)  # of each segment
    texts: Texts = ()  # in a bilingual file, the source's
    targets: Texts = ()  # its translation: `texts` again, unless the file is bilingual
    forms: Texts = ()  # the plural category of each node
    draft: bool = False

    @property
    def fingerprint(self) -> str:
        """Changes with its translation, but not with the way that the file spells it."""
        return _hash("\0".join(self.targets + self.forms).replace("\r", ""))

    @property
    def notes(self) -> str:
        return self.nodes[0].member.notes if self.nodes else ""

    @property
    def spelled(self) -> Texts:
        """As the file has it: each form's value, or a paragraph's words between the markup before and after them."""
        text = self.buffer.text
        if block := self.block:
            return text[block.start : block.value[0]], text[slice(*block.value)], text[block.value[1] : block.end]
        return tuple(text[slice(*node.member.value)] for node in self.nodes)

    @property
    def frame(self) -> str:
        """A digest of a paragraph's own markup."""
        return frame_of(self.spelled) if self.block else ""

    @property
    def end(self) -> int:
        return self.block.end if self.block else self.nodes[-1].member.end

    @property
    def line(self) -> int | None:
        return None if self.part else self.buffer.line(self.offsets[0] if self.offsets else self.start)

    @property
    def is_omitted(self) -> bool:
        return bool(self.nodes) and self.nodes[0].member.omitted

    @property
    def groups(self) -> list[str]:
        """What each named group around a string puts before its key, from the outside in."""
        prefixes, node = [], self.nodes[0].parent
        while node:
            prefixes += [node.prefix] * bool(node.member.name and node.prefix != f"{self.key}.")
            node = node.parent
        return prefixes[::-1]

    @property
    def is_list_item(self) -> bool:
        return is_listed(self.key)

    @property
    def is_translated(self) -> bool:
        return "".join(self.targets).strip() not in (("",) if self.segments else ("", "null", "~"))

    @property
    def is_alias(self) -> bool:
        """In YAML, a reference to another value."""
        return not self.segments and self.spelled[0].startswith("*")


@dataclass(frozen=True)
class Reader:
    """How to read one file. `options` go to `documents.read`."""

    name: str
    format: str
    options: Mapping[str, Any] = field(default_factory=dict)

    def read(
        self,
        data: bytes,
        target: str | None = None,
        *,
        source: "UnitFile | None" = None,
        old_plurals: Iterable[str] = (),
        divided: Container[int] = (),
        overwrite: bool = False,
    ) -> "UnitFile":
        """A translation's plurals are grouped as its `source` has them, or had them under the keys `old_plurals`.

        Only the strings at the offsets `divided` are parsed into segments for a translator.
        """
        if source and not source.document.bilingual:
            target = None  # so that it keeps every form, even one that its language doesn't need
        options = {"target": target, "overwrite": overwrite, "divided": divided, **self.options}
        if source and not source.is_prose and not options.get("dialects"):
            options["dialects"] = ("icu",)  # any will do, as its source's counts; naming one saves recognising it
        document = read(data, self.name, self.format, **options)
        return UnitFile(self, data, document, dict.fromkeys(old_plurals, True) | source.plurals if source else {})


class UnitFile:
    def __init__(self, reader: Reader, data: bytes, document: Document, model: Mapping[str, bool]) -> None:
        self.reader, self.data, self.document = reader, data, document
        self.buffer = next(iter(document.buffers.values()), None) or SourceBuffer("", ReadOptions(reader.name))
        self.is_archive = "" not in document.buffers
        self.is_prose = is_prose(reader.format)
        self.root = Node(Member("", 0, len(self.buffer.text), (0, len(self.buffer.text)), True), None, "", [])
        self.units: list[Unit] = []
        for part, buffer in document.buffers.items():
            if self.is_prose:
                units = [Unit("", buffer, block.start, [], block, part) for block in _blocks(buffer)]
                _fill(buffer, [(unit.start, unit.end, unit) for unit in units])
            else:
                units = _strings(buffer, self.root, {} if document.bilingual else model)
            self.units += units
        _read_texts(self.units, document.bilingual)

    @cached_property
    def plurals(self) -> dict[str, bool]:
        """For each key, whether its string has forms."""
        return {unit.key: bool(unit.forms) for unit in self.units}

    @cached_property
    def by_key(self) -> dict[str, Unit]:
        """Where a key stands twice, programs take the last."""
        return {unit.key: unit for unit in self.units}


def is_listed(key: str) -> bool:
    """Whether a key leads through a list, whose items are known only by their number."""
    return any(map(str.isdigit, key.split(".")))


def digest(text: str) -> str:
    return _hash(_VOLATILE.sub("", text))


def _hash(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def frame_of(spelled: Texts) -> str:
    """A digest of the markup before a paragraph's words, a dash, and one of that after them."""
    return "-".join(side and digest(side)[:8] for side in (spelled[0], spelled[2].rstrip())).removesuffix("-")


def _strings(buffer: SourceBuffer, root: Node, model: Mapping[str, bool]) -> list[Unit]:
    units: list[Unit] = []
    by_key: dict[str, Unit] = {}
    leaves: list[tuple[int, int, Unit]] = []
    group = root
    for member in sorted(buffer.outline.members, key=lambda member: (member.start, -member.end, not member.is_group)):
        while member.end > group.member.end and group.parent:
            group = group.parent
        key = group.prefix + member.name if member.name else _key(group, "")
        if model and key not in model and not member.is_group:
            member = _regrouped(member, group, model)
            key = _key(group, member.name)
        node = Node(member, group, key and f"{key}." if member.is_group else "", [])
        group.children.append(node)
        if member.is_group:
            group = node
            continue
        if (unit := by_key.get(key)) and unit.nodes[0].member.name != member.name:  # {"a.b": …} beside {"a": {"b": …}}
            unit = by_key.get(key := f"{group.prefix}[{member.name}]")
        if unit and member.form and unit.forms and unit.nodes[0].parent is group:
            unit.nodes.append(node)
        else:
            units.append(unit := Unit(key, buffer, member.start, [node]))
            by_key[key] = unit
        if member.form:
            unit.forms += (member.form,)
        leaves.append((member.start, member.end, unit))
    _fill(buffer, leaves)
    return units


def _key(group: Node, name: str) -> str:
    return group.prefix + name if name else group.prefix[:-1]


def _regrouped(member: Member, group: Node, model: Mapping[str, bool]) -> Member:
    """Whether "item_other" is a plural form can't be told from a translation, which may have no other."""
    if member.form:
        name = member.name + member.form
        return replace(member, name=name, form="") if _key(group, name) in model else member
    for form in CATEGORIES:
        stem = member.name.removesuffix(form)
        if stem != member.name and model.get(_key(group, stem)):
            return replace(member, name=stem, form=form)
    return member


def _fill(buffer: SourceBuffer, spans: list[tuple[int, int, Unit]]) -> None:
    """Give each segment to the unit whose span holds it."""
    starts = [span[0] for span in spans]
    for offset, segment in buffer.placed_segments if spans else ():
        start, end, unit = spans[bisect_right(starts, offset) - 1]
        if start <= offset <= end:
            unit.segments.append(segment)
            unit.offsets.append(offset)


def _read_texts(units: list[Unit], bilingual: bool) -> None:
    for unit in units:
        segments = unit.segments
        if bilingual:
            unit.texts = tuple(dict.fromkeys([flatten(segment.text) for segment in segments]))
            unit.targets = tuple([flatten(segment.target or ()) for segment in segments])
            unit.draft = any(segment.draft for segment in segments)
        elif len(segments) == 1 and segments[0].text:
            unit.texts = unit.targets = (flatten(segments[0].text),)
        elif unit.forms or any(segment.text for segment in segments):
            unit.texts = unit.targets = tuple([flatten(segment.text) for segment in segments])
        else:
            unit.texts = unit.targets = unit.spelled[1:2] if unit.block else unit.spelled


def _blocks(buffer: SourceBuffer) -> list[Block]:
    """Those that the format names, and for any other segment the outermost edit around it."""
    named = sorted(buffer.outline.blocks, key=lambda block: (block.start, -block.end))
    spans = sorted([*((block.start, block.end) for block in named), *buffer.edit_spans], key=lambda s: (s[0], -s[1]))
    by_span = {(block.start, block.end): block for block in named if block.value[0] < block.value[1]}
    offsets = [offset for offset, _ in buffer.placed_segments]
    outermost = [
        span
        for span in _outermost(spans)
        if span in by_span or bisect_right(offsets, span[0] - 1) < bisect_right(offsets, span[1] - 1)
    ]
    blocks: list[Block] = []
    for number, span in enumerate(outermost, 1):
        limits = (blocks[-1].end if blocks else 0, outermost[number][0] if number < len(outermost) else None)
        blocks.append(by_span.get(span) or Block(*_widen(buffer, span, *limits), span))
    return blocks


def _outermost(spans: list[Span]) -> Iterator[Span]:
    covered = 0
    for start, end in spans:
        if covered <= start < end:
            yield start, end
            covered = end


def _widen(buffer: SourceBuffer, span: Span, earliest: int, latest: int | None) -> Span:
    """To the tags around the words alone, and then to whole lines if no other unit shares them."""
    text, (start, end) = buffer.text, span
    latest = len(text) + 1 if latest is None else latest
    while closing := _CLOSING_TAG.match(text, end, latest):
        if end > span[1] and "\n" in closing[0]:  # such as a list around its only item
            break
        first = text.rfind("<", earliest, start)
        if first < 0 or not re.fullmatch(rf"<{re.escape(closing[1])}(?:\s[^<>]*)?>\s*", text[first:start]):
            break
        start, end = first, closing.end()
    line_start = buffer.line_starts[buffer.line(start) - 1]
    line_end = rest.end() if (rest := _LINE_REST.match(text, end, latest)) else end
    if line_start < earliest or line_end == latest:
        return start, end
    # Tags that open or close something larger belong to the document, and not to this paragraph.
    if end > span[1] and (text[line_start:start] + text[end:line_end]).strip():
        return start, end
    return line_start, line_end
