"""XML and zip archives from outside, read without reaching other files and without unbounded growth."""

import io
from typing import TYPE_CHECKING

from termweave.errors import InputError, LimitError
from termweave.files import MEBIBYTE, StrPath

if TYPE_CHECKING:
    from zipfile import ZipFile

    from lxml.etree import _Element


def parse_xml(data: bytes, name: StrPath | None) -> "_Element":
    """The root element, with comments and CDATA kept. No outside entity or DTD is ever read.

    libxml2 itself refuses nesting past 256 levels and entities that multiply.
    """
    from lxml import etree

    parser = etree.XMLParser(resolve_entities="internal", load_dtd=False, no_network=True, strip_cdata=False)  # type: ignore[arg-type]
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = str(error.msg).rsplit(", line ", 1)[0]
        raise InputError(f"is not well-formed XML: {cause}", name, error.lineno) from error


def open_zip(data: bytes, name: StrPath | None, limit: int) -> "ZipFile":
    """An archive whose members together unpack to at most `limit` bytes, and are whole."""
    import lzma
    import zipfile
    import zlib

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
