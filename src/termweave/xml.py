"""XML and zip archives from outside, read without reaching other files and without unbounded growth."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from termweave.errors import InputError, LimitError
from termweave.files import MEBIBYTE, StrPath

if TYPE_CHECKING:
    from lxml.etree import _Element

# No outside entity or DTD is ever read. libxml2 itself refuses nesting past 256 levels and entities that multiply.
PARSER_OPTIONS: dict[str, Any] = {"resolve_entities": "internal", "load_dtd": False, "no_network": True}


def parse_xml(text: str, name: StrPath | None) -> "_Element":
    """The root element, with comments kept."""
    from lxml import etree

    with well_formed(name):
        return etree.fromstring(text.lstrip().encode(), etree.XMLParser(encoding="utf-8", **PARSER_OPTIONS))


def printable(text: str) -> str:
    """With U+FFFD for the characters that XML can't hold."""
    return re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", text)


@contextmanager
def well_formed(name: StrPath | None) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:  # as lxml's errors of parsing are
        raise InputError(f"is not well-formed XML: {error.msg.rsplit(', line ', 1)[0]}", name, error.lineno) from error


def open_zip(data: bytes, name: StrPath | None, limit: int) -> zipfile.ZipFile:
    """An archive whose members together unpack to at most `limit` bytes, and are whole."""
    import lzma  # which some builds of Python lack

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise LimitError(f"unpacks to more than the limit of {limit // MEBIBYTE} MiB", name)
        # The checksums also expose a member that understates its size.
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(f"{damaged} is damaged")
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"is damaged, encrypted or not a zip archive: {error}", name) from error
    return archive
