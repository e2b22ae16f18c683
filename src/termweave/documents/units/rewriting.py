"""Putting given words into a translated file's units, in place."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat

from termweave.documents.core.buffer import Excerpt
from termweave.documents.core.document import Segment, Warn, WriteContext
from termweave.documents.core.inline import Named, codes_of, collapse, map_text, merge, nest, split
from termweave.documents.core.scripts import unseal
from termweave.documents.units import archives
from termweave.documents.units.reading import Unit, UnitFile
from termweave.text.markup import Code, Marked

_ANYTHING = Segment((), "", "")
_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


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


def retyped(text: str, old: str, source: Unit) -> str:
    """A person's text, to stand in place of `old`. The line ends, and the white space around it, are the file's."""
    text, plain = (unicodedata.normalize("NFC", one.replace("\r\n", "\n").strip()) for one in (text, old))
    if text == plain:
        return old
    model = old if plain else source.texts[0]
    before, _, after = model.partition(model.strip()) if model.strip() else ("", "", "")
    return before + (text.replace("\n", "\r\n") if "\r\n" in model else text) + after


def unfit(text: str) -> str | None:
    """Why no format can hold a text."""
    if _CONTROL.search(text):
        return "its translation holds a control character"
    return None if text.strip() else "its translation is empty"


def obstacle(file: UnitFile, unit: Unit, texts: Sequence[str], source: Unit) -> str | None:
    """Why `rewrite` can't write these texts."""
    changes = dict(_changed(file, unit, texts, source))
    causes = [unfit(text) for text, old in zip(texts, unit.targets, strict=False) if text != old]
    causes += ["its tags don't pair up" for parts in changes.values() if nest(parts) != parts]
    if changes and file.is_archive and not any(causes):  # Excel's formulas may rely on a cell's text
        context = context_of(
            {segment: unseal(parts) for segment, parts in changes.items()},
            lambda segment, kind, message: causes.append(message.removeprefix("left as it was: ")),
        )
        unit.buffer.copy(context, unit.start, unit.end)
    return next(filter(None, causes), None)


def as_rewritten(file: UnitFile, unit: Unit, texts: Sequence[str], source: Unit) -> Unit:
    """For checking the texts without writing the file and reading it again."""
    changes, is_bilingual = dict(_changed(file, unit, texts, source)), file.document.bilingual
    edited = {
        one: replace(one, target=parts) if is_bilingual else replace(one, text=parts) for one, parts in changes.items()
    }
    segments = [edited.get(one, one) for one in unit.segments]
    return replace(unit, segments=segments, texts=unit.texts if is_bilingual else tuple(texts), targets=tuple(texts))


def _changed(file: UnitFile, unit: Unit, texts: Sequence[str], source: Unit) -> Iterator[tuple[Segment, Marked]]:
    lent = [_lent(code) for segment in source.segments for code in codes_of(segment.text) if not file.is_archive]
    for segment, old, text in zip(unit.segments, unit.targets, texts, strict=False):
        if text != old:
            own = codes_of((segment.target or ()) if file.document.bilingual else segment.text)
            spelled = {code.raw for code in own}
            parts = with_codes(text, [*own, *(code for code in lent if code.raw not in spelled)])
            yield segment, map_text(parts, collapse) if unit.block else parts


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
