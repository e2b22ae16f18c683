"""People's translations in a project, as a translation memory."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from termweave.corpora.pairs import Pair, plain_text
from termweave.documents.core.inline import codes_of, merge
from termweave.documents.units.comparing import faults, variants
from termweave.errors import InputError
from termweave.projects.patterns import LANGUAGE
from termweave.projects.planning import track_language
from termweave.projects.project import Project
from termweave.projects.tracking import Status, Tracking
from termweave.text.markup import Marked, Role, flatten
from termweave.translation.memory import TranslationMemory, read_units
from termweave.xml import printable

if TYPE_CHECKING:
    from lxml.etree import _Element

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def peoples_units(trackings: Iterable[Tracking]) -> Iterator[tuple[Marked, Marked]]:
    """Those that are up to date, not marked for review, and without faults. A copy of the source is none."""
    for tracking in trackings:
        file, language = tracking.files.target, tracking.files.link.place.language
        for item in tracking.items:
            source, target = item.source, item.target
            if not (file and target) or item.status is not Status.PERSON or (item.saved and not item.has_moved):
                continue
            if (
                (target.draft and not item.entry)
                or source.texts == target.targets
                or faults(source, target, file, language)
            ):
                continue
            if source.block and len(source.segments) == len(target.segments):
                yield from ((one.text, other.text) for one, other in zip(source.segments, target.segments, strict=True))
            elif not source.block:  # the general plural comes last, so it wins over forms with the same source
                yield from ((one.source, one.target) for one in variants(source, target, file))


def peoples_pairs(project: Project, source: str, target: str) -> list[Pair]:
    """`peoples_units` as plain text, to train on."""
    settings = project.settings
    if source != settings.source:
        raise InputError(f"translates from {settings.source}, not from {source}", settings.path)
    units = peoples_units(track_language(project, *project.languages([target]))[0])
    if not (pairs := [(plain_text(first), plain_text(second)) for first, second in units]):
        raise InputError(f"has no translation into {target} that a person has made or confirmed", settings.path)
    return pairs


def project_memory(
    project: Project, language: str, trackings: Iterable[Tracking], warn: Callable[[str], None]
) -> TranslationMemory:
    """The project's own translations win over those of its memory files."""
    settings, target = project.settings, project.settings.targets[language]
    units: list[tuple[Marked, Marked]] = []
    for name in (*settings.memory, *target.memory):
        path = project.path(name.replace(LANGUAGE, target.code or language))
        try:
            units += read_units(path, settings.source, language)
        except InputError as error:
            if name in target.memory or len(settings.targets) == 1 or not (path.exists() or LANGUAGE in name):
                raise
            warn(f"{error}; {language} goes without this memory")
    return TranslationMemory(chain(units, peoples_units(trackings)), settings.source, language)


def as_tmx(project: Project, languages: Iterable[str], version: str) -> tuple[bytes, int]:
    """People's translations as TMX 1.4, and how many there are. `version` is termweave's."""
    from lxml import etree

    source = project.settings.source
    root = etree.Element("tmx", version="1.4")
    facts = {"segtype": "block", "o-tmf": "termweave", "adminlang": "en", "srclang": source, "datatype": "plaintext"}
    etree.SubElement(root, "header", {"creationtool": "termweave", "creationtoolversion": version, **facts})
    body = etree.SubElement(root, "body")
    root.text = root[0].tail = body.text = body.tail = "\n"
    for language in languages:
        units = peoples_units(track_language(project, language)[0])
        for sides in {(flatten(first), flatten(second)): (first, second) for first, second in units}.values():
            unit = etree.SubElement(body, "tu")
            unit.tail = "\n"
            for name, parts in zip((source, language), sides, strict=True):
                _spell(etree.SubElement(etree.SubElement(unit, "tuv", {_XML_LANG: name}), "seg"), parts, sides[0])
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8") + b"\n", len(body)


def _spell(segment: "_Element", parts: Marked, source: Marked) -> None:
    """A code's "x" is the number of its twin in the source."""
    unused = list(enumerate(codes_of(source), 1))
    opened: list[str] = []
    for part in merge(parts):
        if isinstance(part, str):
            setattr(*((segment[-1], "tail") if len(segment) else (segment, "text")), printable(part))
            continue
        twin = next((one for one in unused if (one[1].raw, one[1].role) == (part.raw, part.role)), None)
        number = str(unused.pop(unused.index(twin))[0] if twin else len(source) + len(segment) + 1)
        if part.role is Role.OPEN:
            code = segment.makeelement("bpt", {"i": number, "x": number})
            opened.append(number)
        elif part.role is Role.CLOSE and opened:
            code = segment.makeelement("ept", {"i": opened.pop()})
        else:
            code = segment.makeelement("ph", {"x": number})
        code.text = printable(part.raw)
        segment.append(code)
