"""Putting given words into a translated file's units, in place."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat

from termweave.documents.core.buffer import Excerpt
from termweave.documents.core.document import Segment, Warn, WriteContext
from termweave.documents.core.inline import Named, codes_of, merge, nest, split
from termweave.documents.core.scripts import unseal
from termweave.documents.units import archives
from termweave.documents.units.reading import Unit, UnitFile
from termweave.text.markup import Code, Marked

_ANYTHING = Segment((), "", "")


def context_of(translations: Mapping[Segment, Marked], warn: Warn | None = None) -> WriteContext:
    """Never empty, so that a format also makes the edits that come with any translation, such as its language."""
    return WriteContext({_ANYTHING: (), **translations}, warn or (lambda segment, kind, message: None))


def with_codes(text: str, codes: Sequence[Code]) -> Marked:
    """The text with each code where its spelling stands. A code that stands too often comes twice."""
    unused: dict[str, list[Code]] = {}
    for code in (code for code in codes if code.raw):
        unused.setdefault(code.raw, []).append(code)
    if not unused:
        return (text,)
    spellings = re.compile("|".join(map(re.escape, sorted(unused, key=len, reverse=True))))
    queues = {raw: chain(same, repeat(same[0])) for raw, same in unused.items()}
    return merge(split(spellings, text, lambda found: next(queues[found[0]])))


def rewrite(file: UnitFile, changes: Iterable[tuple[Unit, Sequence[str], Unit]]) -> bytes:
    """Each change is a unit, the new text of each of its segments, and its source, whose codes the texts may use."""
    translations: dict[Segment, Marked] = {}
    spans: dict[str, list[tuple[int, int]]] = {}
    for unit, texts, source in changes:
        translations |= {segment: unseal(parts) for segment, parts in _changed(file, unit, texts, source)}
        members = [(node.member.start, node.member.end) for node in unit.nodes]
        spans.setdefault(unit.part, []).extend(members or [(unit.start, unit.end)])
    if not translations:
        return file.data
    context = context_of(translations)
    if file.document.bilingual:
        return file.document.render(context)
    written = {}
    for part, places in spans.items():
        buffer = file.document.buffers[part]
        written[part] = _splice(buffer.text, ((*place, buffer.copy(context, *place)) for place in places))
    return archives.pack(file, written)


def fits(file: UnitFile, unit: Unit, texts: Sequence[str], source: Unit) -> bool:
    """Whether the format's own codes pair up in the new texts, as they must for `rewrite`."""
    return all(nest(parts) == parts for _, parts in _changed(file, unit, texts, source))


def _changed(file: UnitFile, unit: Unit, texts: Sequence[str], source: Unit) -> Iterator[tuple[Segment, Marked]]:
    lent = [_lent(code) for segment in source.segments for code in codes_of(segment.text) if not file.is_archive]
    for segment, old, text in zip(unit.segments, unit.targets, texts, strict=False):
        if text != old:
            own = codes_of((segment.target or ()) if file.document.bilingual else segment.text)
            spelled = {code.raw for code in own}
            yield segment, with_codes(text, [*own, *(code for code in lent if code.raw not in spelled)])


def mark(file: UnitFile, drafts: Mapping[Unit, bool]) -> bytes:
    """A bilingual file that says of these units whether they need review."""
    edits = [
        (switch.start, switch.end, switch.draft if is_draft else switch.reviewed)
        for unit, is_draft in drafts.items()
        if unit.draft != is_draft
        for node in unit.nodes
        for switch in node.member.switches
    ]
    return archives.pack(file, {"": _splice(file.buffer.text, edits)}) if edits else file.data


def _lent(code: Code) -> Code:
    """An excerpt is a place in its own file, so another file gets only its text."""
    return Named(code.raw, code.role, code.key, code.name) if isinstance(code, Excerpt) else code


def _splice(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    pieces, position = [], 0
    for start, end, new in sorted(edits):
        pieces += [text[position:start], new]
        position = end
    return "".join([*pieces, text[position:]])
