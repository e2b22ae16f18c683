"""DrawingML: the text of slides, text boxes, charts and SmartArt."""

from collections.abc import Iterator
from itertools import count

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.formats.office.package import Package, proofing_language
from termweave.documents.formats.office.paragraphs import add_paragraph, add_plain_text
from termweave.documents.formats.office.spelling import DRAWING
from termweave.documents.markup.flow import add_attribute
from termweave.documents.markup.tree import Element, set_attribute

KINDS = (r"drawingml\.(?:chart|chartshapes|diagramData|diagramDrawing)", r"ms-office\.chartex")
_RUN_PROPERTIES = ("rPr", "endParaRPr", "defRPr")
_TEMPLATES = ("sldLayout", "sldMaster")
_SHOWN_PLACEHOLDERS = ("ftr", "hdr")


def read_part(package: Package, name: str) -> SourceBuffer:
    buffer, root = package.open(name)
    language = proofing_language(package.options)
    numbers = count(1)
    for parent, element in _elements(root, root.local_name in _TEMPLATES):
        if element.local_name == "p":
            add_paragraph(buffer, element, f"{name}, paragraph {next(numbers)}", DRAWING)
        elif element.local_name == "cNvPr":
            for attribute in ("title", "descr"):
                add_attribute(buffer, element, attribute, f"{name}, picture {element.attributes.get('id')} {attribute}")
        elif element.local_name in _RUN_PROPERTIES and language and "lang" in element.attributes:
            set_attribute(buffer, element, "lang", language)
        elif text := _plain_text(parent, element):
            add_plain_text(buffer, text, f"{name}, paragraph {next(numbers)}")
    return buffer


def _elements(parent: Element, is_template: bool) -> Iterator[tuple[Element, Element]]:
    """Each with its parent. A layout's prompts, such as "Click to add title", are on no slide, and are left out."""
    for element in parent.elements():
        if not (is_template and _is_prompt(element)):
            yield parent, element
            yield from _elements(element, is_template)


def _is_prompt(shape: Element) -> bool:
    properties = (holder := shape.find("nvSpPr")) and holder.find("nvPr")
    placeholder = properties and properties.find("ph")
    return bool(placeholder and placeholder.attributes.get("type") not in _SHOWN_PLACEHOLDERS)


def _plain_text(parent: Element, element: Element) -> Element | None:
    """A comment's text, or a chart's name for a series or a category."""
    if element.local_name == "pt" and parent.local_name in ("strCache", "strLit", "lvl"):
        return element.find("v")
    return element if (parent.local_name, element.local_name) in (("cm", "text"), ("tx", "v")) else None
