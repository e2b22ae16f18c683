"""TermBase eXchange: version 2, and version 3 with data categories as attributes (DCA) or as tags (DCT)."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.glossary.entries import Entry
from termweave.glossary.labels import forbids, language_named, part_of_speech, serving
from termweave.xml import parse_xml

if TYPE_CHECKING:
    from lxml.etree import _Element

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_SECTIONS = ("{*}langSet", "{*}langSec")
_STATUSES = ("administrativeStatus", "normativeAuthorization", "usageStatus", "Status", "status")


class _Term(NamedTuple):
    text: str
    status: str = ""
    part_of_speech: str | None = None


def read_tbx(data: bytes, source: str, target: str, path: StrPath) -> Iterator[Entry]:
    """An entry for each source term of a concept, a deprecated one too, since texts may still use it."""
    root = parse_xml(data, path)
    if _name(root.tag) not in ("martif", "tbx", "TBX"):
        raise InputError(f"is XML with the root <{_name(root.tag)}>, but not TBX", path)
    labels = dict.fromkeys(_label(section) for section in root.iter(*_SECTIONS))
    tags = {label: language_named(label, (source, target)) or label for label in labels}
    source_tags, target_tags = (
        serving(tags.values(), source, target, path),
        serving(tags.values(), target, source, path),
    )
    if not source_tags or not target_tags:
        offered = ", ".join(sorted(filter(None, set(tags.values())))) or "none"
        raise InputError(f"has no terms in {target if source_tags else source}; its languages are {offered}", path)
    for concept in root.iter("{*}termEntry", "{*}conceptEntry"):
        terms: dict[str, list[_Term]] = {}
        facts: dict[str, str] = {}
        for child in concept:
            if not isinstance(child.tag, str):
                continue
            if _name(child.tag) not in ("langSet", "langSec"):
                facts |= _facts(child)
            elif (tag := tags[_label(child)]) in source_tags or tag in target_tags:
                terms.setdefault(tag, []).extend(_terms(child))
        sources = [term for tag in source_tags for term in terms.get(tag, ())]
        targets = next(filter(None, map(terms.get, target_tags)), [])
        yield from _entries(sources, targets, facts, concept.get("weblate-flags", ""))


def _entries(sources: list[_Term], targets: list[_Term], facts: dict[str, str], flags: str) -> Iterator[Entry]:
    forbidden = tuple(term.text for term in targets if forbids(term.status) or forbids(flags))
    preferred_first = sorted(targets, key=lambda term: not term.status.startswith("preferred"))
    accepted = tuple(term.text for term in preferred_first if term.text not in forbidden)
    keep = "read-only" in flags or facts.get("Translation needed", "").lower() == "no"
    kinds = [part_of_speech(facts.get("partOfSpeech", "")), *(term.part_of_speech for term in sources + targets)]
    note = facts.get("note") or facts.get("definition", "")
    if forbidden and not sources:
        yield Entry("", (), forbidden, note=note)
    for term in sources:
        if accepted or forbidden or keep:
            kind = term.part_of_speech or next(filter(None, kinds), None)
            yield Entry(term.text, (term.text,) if keep else accepted, forbidden, False, kind, note)


def _terms(section: "_Element") -> Iterator[_Term]:
    for element in section.iter("{*}term"):
        if not (text := _text(element)):
            continue
        facts: dict[str, str] = {}
        for sibling in element.itersiblings():
            facts |= _facts(sibling)
        if not facts:
            yield _Term(text)
            continue
        status = next((facts[name] for name in _STATUSES if name in facts), "")
        status = "forbidden" if facts.get("forbidden", "").lower() == "true" else status
        yield _Term(text, status, part_of_speech(facts.get("partOfSpeech", "")))


def _facts(element: "_Element") -> dict[str, str]:
    """The data categories in an element, each named by its `type` or else by its tag."""
    found = (child for child in element.iter() if isinstance(child.tag, str))
    return {child.get("type") or _name(child.tag): _text(child) for child in found if child.text}


def _label(section: "_Element") -> str:
    return section.get(_LANGUAGE) or section.get("lang") or ""


@lru_cache(maxsize=256)
def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _text(element: "_Element") -> str:
    text = element.xpath("string()") if len(element) else element.text
    return " ".join(str(text or "").split())
