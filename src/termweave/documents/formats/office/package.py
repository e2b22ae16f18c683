"""The archive of an Office file: its parts by their kind, and the same archive with some parts replaced."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from urllib.parse import unquote

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import LARGEST_TEXT, Document, ReadOptions, WriteContext
from termweave.documents.core.encoding import XML_DECLARATION
from termweave.documents.markup import xml_tree
from termweave.documents.markup.tree import Element
from termweave.errors import InputError, LimitError
from termweave.files import MEBIBYTE
from termweave.xml import open_zip

LARGEST_UNPACKED = 256 * MEBIBYTE
LARGEST_XML = 2 * LARGEST_TEXT
_CONTENT_TYPES = "[Content_Types].xml"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


class _Part(SourceBuffer):
    def place(self, offset: int, label: str = "") -> str:
        """The part's name, since Office writes it all on one line."""
        return str(self.options.name).rpartition(", ")[2]


class Package:
    """`extension` is the usual one of the kind of file that is expected."""

    def __init__(self, data: bytes, options: ReadOptions, extension: str) -> None:
        if data.startswith(_COMPOUND_FILE):
            cause = f"has a password or is an old .{extension[:-1]} file; save it as a plain .{extension}"
            raise InputError(cause, options.name)
        self.data, self.options = data, options
        self.archive = open_zip(data, options.name, LARGEST_UNPACKED)
        members = [member for member in self.archive.infolist() if member.filename.endswith((".xml", ".rels"))]
        if sum(member.file_size for member in members) > LARGEST_XML:
            raise LimitError(f"holds more XML than the limit of {LARGEST_XML // MEBIBYTE} MiB", options.name)
        self._names = {member.filename.lower(): member.filename for member in members}  # case doesn't count
        listed = self.open(name)[1].elements() if (name := self._names.get(_CONTENT_TYPES.lower())) else []
        self._types = {name: part.attributes.get("ContentType", "") for part in listed for name in self._named(part)}

    def parts(self, *kinds: str) -> list[str]:
        """Those of each kind in turn, in their numbers' order. A kind is a pattern for the end of a content type."""
        return [
            name
            for kind in kinds
            for name in sorted(self._types, key=lambda name: (len(name), name))
            if re.search(rf"\b(?:{kind})\+xml\Z", self._types[name])
        ]

    def place(self, part: str) -> str:
        return f"{self.options.name}, {part}"

    def open(self, part: str) -> tuple[SourceBuffer, Element]:
        options = replace(self.options, name=self.place(part))
        buffer = _Part.decode(self.archive.read(part), options, XML_DECLARATION)
        return buffer, xml_tree.parse(buffer)

    def related(self, part: str) -> dict[str, str]:
        """The XML parts that a part refers to, by the ids that it uses."""
        folder, base = posixpath.split(part)
        listing = self._names.get(posixpath.join(folder, "_rels", f"{base}.rels").lower())
        links = [link.attributes for link in self.open(listing)[1].elements()] if listing else []
        found = {link.get("Id", ""): self._find(posixpath.join(folder, link.get("Target", ""))) for link in links}
        return {identifier: name for identifier, name in found.items() if name}

    def document(self, buffers: Mapping[str, SourceBuffer], finish: Callable[[bytes], bytes] = bytes) -> Document:
        def render(context: WriteContext) -> bytes:
            written = self.replaced({name: buffer.render(context) for name, buffer in buffers.items()})
            return written if written is self.data else finish(written)

        segments = [segment for buffer in buffers.values() for segment in buffer.segments]
        return Document(segments, render, self.options.name, buffers=buffers, finish=finish)

    def replaced(self, parts: Mapping[str, bytes]) -> bytes:
        """The very same bytes, if no part differs."""
        if all(content == self.archive.read(name) for name, content in parts.items()):
            return self.data
        with zipfile.ZipFile(written := io.BytesIO(), "w") as output:
            for member in self.archive.infolist():
                output.writestr(copy(member), parts.get(member.filename) or self.archive.read(member))
        return written.getvalue()

    def _find(self, path: str) -> str | None:
        path = posixpath.normpath(path).lstrip("/").lower()
        return self._names.get(path) or self._names.get(unquote(path))

    def _named(self, entry: Element) -> list[str]:
        """Microsoft's SDK gives the main part its type through the default for all XML."""
        paths = ["word/document.xml", "ppt/presentation.xml", "xl/workbook.xml"]
        if "PartName" in entry.attributes:
            paths = [entry.attributes["PartName"]]
        elif ".main+" not in entry.attributes.get("ContentType", ""):
            return []
        return [name for path in paths if (name := self._find(path))]


def proofing_language(options: ReadOptions) -> str | None:
    """Office checks spelling only in a language with its region."""
    from babel.core import get_global

    likely = get_global("likely_subtags").get(options.target or "")
    return f"{options.target}-{likely.rpartition('_')[2]}" if likely else options.target
