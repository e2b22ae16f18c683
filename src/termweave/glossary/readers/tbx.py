"""TermBase eXchange: version 2, and version 3 with data categories as attributes (DCA) or as tags (DCT)."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.glossary.entries import Entry, Skip
from termweave.glossary.readers.labels import forbids, gender, language_named, part_of_speech, serving
from termweave.xml import parse_xml

if TYPE_CHECKING:
    from lxml.etree import _Element

EXACT = "x-exact"  # termweave's own category, since the standard has none for "never inflected"
_LANGUAGE, _SPACE = (f"{{http://www.w3.org/XML/1998/namespace}}{name}" for name in ("lang", "space"))
_STATUSES = ("administrativeStatus", "normativeAuthorization", "usageStatus", "Status", "status")
_CATEGORIES = {"partOfSpeech", "grammaticalGender", "note", "definition", "forbidden", "Translation needed", EXACT}
_CATEGORIES.update(_STATUSES)

Facts = dict[str, str]  # data categories, each named by its element's `type` or else by its tag
Term = tuple[str, Facts]


def read_tbx(text: str, source: str, target: str, path: StrPath, skip: Skip = None) -> Iterator[Entry]:
    """An entry for each source term of a concept, a deprecated one too, since texts may still use it."""
    root = parse_xml(text, path)
    if _name(root.tag) not in ("martif", "tbx", "TBX"):
        raise InputError(f"is XML with the root <{_name(root.tag)}>, but not TBX", path)
    labels = dict.fromkeys(map(_label, root.iter("{*}langSet", "{*}langSec")))
    tags = {label: language_named(label, (source, target)) or label for label in labels}
    source_labels, target_labels = (
        [label for tag in serving(tags.values(), wanted, other, path) for label in labels if tags[label] == tag]
        for wanted, other in ((source, target), (target, source))
    )
    if not source_labels or not target_labels:
        offered = ", ".join(sorted(filter(None, set(tags.values())))) or "none"
        raise InputError(f"has no terms in {target if source_labels else source}; its languages are {offered}", path)
    for concept in root.iter("{*}termEntry", "{*}conceptEntry"):
        terms, facts = _read_concept(concept)
        sources = [term for label in source_labels for term in terms.get(label, ())]
        targets = next(filter(None, map(terms.get, target_labels)), [])
        entries = _entries(sources, targets, facts, concept.get("weblate-flags", ""))
        if skip and not entries and (lone := sources or targets):
            skip(lone[0][0])
        yield from entries


def _read_concept(concept: "_Element") -> tuple[dict[str, list[Term]], Facts]:
    """Its terms by language, and its own facts. In every dialect, what is said about a term follows the term."""
    terms: dict[str, list[Term]] = {}
    concept_facts: Facts = {}
    facts, label = concept_facts, ""
    for element in concept.iterdescendants():
        name = _name(element.tag)
        if name == "term":
            facts = {}
            if text := _text(element):
                terms.setdefault(label, []).append((text, facts))
        elif name in ("langSet", "langSec"):
            facts, label = {}, _label(element)
        elif name not in ("tig", "termSec") and (category := element.get("type", name)) in _CATEGORIES:
            (concept_facts if element.getparent() is concept else facts)[category] = _text(element)
    return terms, concept_facts


def _entries(sources: list[Term], targets: list[Term], facts: Facts, flags: str) -> list[Entry]:
    forbidden = tuple(text for text, about in targets if forbids(_status(about) + flags))
    allowed = [(text, status) for text, about in targets if not forbids((status := _status(about)) + flags)]
    accepted = tuple(text for text, _ in sorted(allowed, key=lambda term: not term[1].startswith("preferred")))
    keep = "read-only" in flags or facts.get("Translation needed", "").lower() == "no"
    note = facts.get("note") or facts.get("definition", "")
    if not sources or not (accepted or forbidden or keep):
        return [Entry("", (), forbidden, note=note)] if forbidden else []
    # Synonyms share a part of speech, which is often given for only one of them.
    described = [about for _, about in reversed(sources)] + [facts] + [about for _, about in targets]
    kind = next(filter(None, (about.get("partOfSpeech") for about in described)), "")
    kinds = ((text, part_of_speech(about.get("partOfSpeech", kind))) for text, about in sources)
    preferred = next((about for text, about in targets if (text,) == accepted[:1] and not keep), {})
    its_gender = gender(preferred.get("grammaticalGender", ""))
    exact = facts.get(EXACT) == "yes"
    return [Entry(text, (text,) if keep else accepted, forbidden, exact, own, note, its_gender) for text, own in kinds]


def _status(about: Facts) -> str:
    if about.get("forbidden", "").lower() == "true":
        return "forbidden"
    return next((about[name] for name in _STATUSES if name in about), "")


def _label(section: "_Element") -> str:
    return section.get(_LANGUAGE) or section.get("lang") or ""


@lru_cache(maxsize=256)
def _name(tag: object) -> str:
    """Without its namespace. A comment's tag is no string."""
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def _text(element: "_Element") -> str:
    text = str(element.xpath("string()") if len(element) else element.text or "")
    return text.strip() if element.get(_SPACE) == "preserve" else " ".join(text.split())
