"""Word documents: the archive and its parts."""

import io
import re
import zipfile
from copy import copy
from dataclasses import replace

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import LARGEST_TEXT, Document, ReadOptions, WriteContext
from termweave.documents.core.encoding import XML_DECLARATION
from termweave.documents.formats.docx.paragraphs import add_paragraph
from termweave.documents.markup import xml_tree
from termweave.documents.markup.flow import add_attribute
from termweave.documents.markup.tree import Element, set_attribute
from termweave.errors import InputError, LimitError
from termweave.files import MEBIBYTE
from termweave.xml import open_zip

LARGEST_UNPACKED = 256 * MEBIBYTE
LARGEST_XML = 2 * LARGEST_TEXT
_CONTENT_TYPES = "[Content_Types].xml"
_KINDS = ("main", "header", "footer", "footnotes", "endnotes", "comments", "styles")
_KIND = re.compile(rf"(?:wordprocessingml|ms-word)\.(?:\w+\.)*({'|'.join(_KINDS)})\+xml")


def read(data: bytes, options: ReadOptions) -> Document:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("has a password or is an old .doc file; save it as a plain .docx", options.name)
    archive = open_zip(data, options.name, LARGEST_UNPACKED)
    if sum(member.file_size for member in archive.infolist() if member.filename.endswith(".xml")) > LARGEST_XML:
        raise LimitError(f"holds more XML than the limit of {LARGEST_XML // MEBIBYTE} MiB", options.name)
    buffers = {name: _read_part(archive, name, options) for name in _text_parts(archive, options)}

    def render(context: WriteContext) -> bytes:
        parts = {name: buffer.render(context) for name, buffer in buffers.items()}
        if all(content == archive.read(name) for name, content in parts.items()):
            return data
        with zipfile.ZipFile(written := io.BytesIO(), "w") as output:
            for member in archive.infolist():
                output.writestr(copy(member), parts.get(member.filename) or archive.read(member))
        return written.getvalue()

    segments = [segment for buffer in buffers.values() for segment in buffer.segments]
    return Document(segments, render, options.name, buffers=buffers)


def _open_part(archive: zipfile.ZipFile, name: str, options: ReadOptions) -> tuple[SourceBuffer, Element]:
    buffer = SourceBuffer.decode(archive.read(name), replace(options, name=f"{options.name}, {name}"), XML_DECLARATION)
    return buffer, xml_tree.parse(buffer)


def _text_parts(archive: zipfile.ZipFile, options: ReadOptions) -> list[str]:
    present = {name for name in archive.namelist() if name.endswith(".xml")}
    listed = _open_part(archive, _CONTENT_TYPES, options)[1].elements() if _CONTENT_TYPES in present else []
    kinds = {
        name: _KINDS.index(kind[1])
        for part in listed
        if (kind := _KIND.search(part.attributes.get("ContentType", "")))
        and (name := part.attributes.get("PartName", "/word/document.xml").removeprefix("/")) in present
    }
    if 0 not in kinds.values():
        raise InputError("is not a Word document: it has no main part", options.name)
    return sorted(kinds, key=lambda name: (kinds[name], name))


def _read_part(archive: zipfile.ZipFile, name: str, options: ReadOptions) -> SourceBuffer:
    buffer, root = _open_part(archive, name, options)
    language = options.target and _with_region(options.target)
    paragraphs = 0
    for element in (node for node in root.descendants() if isinstance(node, Element)):
        if element.name == f"{root.prefix}p":
            paragraphs += 1
            add_paragraph(buffer, element, f"{name}, paragraph {paragraphs}")
        elif element.local_name == "docPr":  # a picture's alternative text
            for attribute in ("title", "descr"):
                add_attribute(buffer, element, attribute, f"{name}, picture {element.attributes.get('id')} {attribute}")
        elif element.name == f"{root.prefix}lang" and language and f"{root.prefix}val" in element.attributes:
            set_attribute(buffer, element, f"{root.prefix}val", language)
    return buffer


def _with_region(language: str) -> str:
    """Word checks spelling only in a language with its region."""
    from babel.core import get_global

    likely = get_global("likely_subtags").get(language)
    return f"{language}-{likely.rpartition('_')[2]}" if likely else language
