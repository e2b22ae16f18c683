"""Translation memories in TMX 1.1 to 1.4, read a unit at a time."""

from collections.abc import Iterator

from lxml import etree

from termweave.corpora.streams import read_pieces
from termweave.corpora.variants import closest
from termweave.documents.core.inline import Named
from termweave.encoding import XML_DECLARATION
from termweave.errors import InputError
from termweave.files import StrPath
from termweave.text.markup import Code, Marked, Role
from termweave.xml import PARSER_OPTIONS, well_formed

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_ROLES = {"bpt": Role.OPEN, "ept": Role.CLOSE, "it": Role.ANCHOR, "ph": Role.WORD, "ut": Role.WORD}


def read_tmx(path: StrPath, source: str, target: str) -> Iterator[tuple[Marked, Marked]]:
    """The units that hold both languages. A code's name is the same on both sides; pairs may overlap."""
    seen: set[str] = set()
    found = False
    for unit in _units(path):
        variants = [variant for variant in unit.iterfind("{*}tuv") if variant.find("{*}seg") is not None]
        tags = [variant.get(_XML_LANG) or variant.get("lang") or "" for variant in variants]
        seen.update(tag.lower() for tag in tags if tag)
        first, second = closest(tags, source, target), closest(tags, target, source)
        if first is not None and second is not None and first != second:
            found = True
            yield _marked(variants[first]), _marked(variants[second])
    if seen and not found:
        raise InputError(f"has no unit in both {source} and {target}; it holds {', '.join(sorted(seen))}", path)


def _units(path: StrPath) -> Iterator[etree._Element]:
    parser, started = etree.XMLPullParser(tag="{*}tu", **PARSER_OPTIONS), False
    with well_formed(path):
        for piece in read_pieces(path, XML_DECLARATION):
            parser.feed(piece if started else piece.lstrip())  # editors leave blank lines before the declaration
            started = True
            for _, unit in parser.read_events():
                assert isinstance(unit, etree._Element)
                yield unit
                if (body := unit.getparent()) is not None:
                    del body[: body.index(unit)]
        root = etree.QName(parser.close()).localname
    if root != "tmx":
        raise InputError(f"is not a TMX file: its root element is <{root}>", path)


def _marked(variant: etree._Element) -> Marked:
    parts: list[str | Code] = []
    opened: dict[str | None, str] = {}

    def walk(parent: etree._Element) -> None:
        parts.append(parent.text or "")
        for child in parent:
            name = etree.QName(child).localname if isinstance(child.tag, str) else None
            if name in _ROLES:
                label = child.get("x") or child.get("i") or "".join(map(str, child.itertext())) or name
                if name == "bpt":
                    opened[child.get("i")] = label
                elif name == "ept":
                    label = opened.get(child.get("i"), label)
                parts.append(Named("".join(map(str, child.itertext())), _ROLES[name], len(parts), label))
            elif name:
                walk(child)
            parts.append(child.tail or "")

    for segment in variant.iterfind("{*}seg"):
        walk(segment)
    return tuple(filter(None, parts))
