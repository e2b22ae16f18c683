"""Word documents."""

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions
from termweave.documents.formats.office.package import Package, proofing_language
from termweave.documents.formats.office.paragraphs import add_paragraph
from termweave.documents.formats.office.spelling import WORD
from termweave.documents.markup.flow import add_attribute
from termweave.documents.markup.tree import Element, set_attribute
from termweave.errors import InputError

_KINDS = [
    rf"(?:wordprocessingml|ms-word)\.(?:\w+\.)*{kind}"
    for kind in ("main", "header", "footer", "footnotes", "endnotes", "comments", "styles")
]


def read(data: bytes, options: ReadOptions) -> Document:
    package = Package(data, options, "docx")
    if not package.parts(_KINDS[0]):
        raise InputError("is not a Word document: it has no main part", options.name)
    return package.document({name: _read_part(package, name) for name in package.parts(*_KINDS)})


def _read_part(package: Package, name: str) -> SourceBuffer:
    buffer, root = package.open(name)
    language = proofing_language(package.options)
    paragraphs = 0
    for element in (node for node in root.descendants() if isinstance(node, Element)):
        if element.name == f"{root.prefix}p":
            paragraphs += 1
            add_paragraph(buffer, element, f"{name}, paragraph {paragraphs}", WORD)
        elif element.local_name == "docPr":  # a picture's alternative text
            for attribute in ("title", "descr"):
                add_attribute(buffer, element, attribute, f"{name}, picture {element.attributes.get('id')} {attribute}")
        elif element.name == f"{root.prefix}lang" and language and f"{root.prefix}val" in element.attributes:
            set_attribute(buffer, element, f"{root.prefix}val", language)
    return buffer
