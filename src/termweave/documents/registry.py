"""Which module reads which file. A format's parser is imported only when it is needed."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import LARGEST_TEXT, Document, ReadOptions, UnsupportedError
from termweave.errors import InputError, LimitError
from termweave.files import MEBIBYTE, StrPath, read_bytes

LARGEST_FILE = 128 * MEBIBYTE  # an Office file, with its pictures


@dataclass(frozen=True, slots=True)
class _Format:
    module: str
    extensions: tuple[str, ...]
    reader: str = "read"
    limit: int = LARGEST_TEXT


_FORMATS = {
    "po": _Format("po.reader", ("po", "pot")),
    "xliff": _Format("xliff", ("xlf", "xliff", "xlf2")),
    "json": _Format("json", ("json", "jsonc")),
    "arb": _Format("json", ("arb",), "read_arb"),
    "android": _Format("android", ("xml",)),
    "strings": _Format("apple.strings", ("strings",)),
    "stringsdict": _Format("apple.stringsdict", ("stringsdict",)),
    "xcstrings": _Format("apple.xcstrings", ("xcstrings",)),
    "yaml": _Format("yaml.reader", ("yml", "yaml")),
    "properties": _Format("properties", ("properties",)),
    "fluent": _Format("fluent", ("ftl",)),
    "resx": _Format("resx", ("resx", "resw")),
    "qt": _Format("qt", ("ts",)),
    "html": _Format("html", ("html", "htm", "xhtml")),
    "markdown": _Format("markdown.reader", ("md", "markdown")),
    "mdx": _Format("markdown.reader", ("mdx",), "read_mdx"),
    "rst": _Format("rst.reader", ("rst", "rest")),
    "docx": _Format("office.word", ("docx", "docm", "dotx"), limit=LARGEST_FILE),
    "pptx": _Format("office.powerpoint", ("pptx", "pptm", "potx", "ppsx"), limit=LARGEST_FILE),
    "xlsx": _Format("office.excel", ("xlsx", "xlsm", "xltx"), limit=LARGEST_FILE),
    "srt": _Format("subtitles.reader", ("srt",), "read_srt"),
    "vtt": _Format("subtitles.reader", ("vtt",), "read_vtt"),
    "text": _Format("plain", ("txt",)),
}
FORMATS = tuple(_FORMATS)
_PROSE = frozenset({"html", "markdown", "mdx", "rst", "docx", "pptx", "xlsx", "srt", "vtt", "text"})
_BY_EXTENSION = {extension: name for name, format in _FORMATS.items() for extension in format.extensions}
EXTENSIONS = tuple(f".{extension}" for extension in _BY_EXTENSION)
_BY_NAME = _BY_EXTENSION | {name: name for name in FORMATS} | {"webvtt": "vtt", "i18next": "json"}


def format_of(path: StrPath | None, name: str | None = None) -> str | None:
    """The format that `name` asks for, or else that of the file's extension; None for an unknown extension."""
    if name is None:
        return _BY_EXTENSION.get(Path(path or "").suffix[1:].lower())
    if (known := _BY_NAME.get(name.lower().removeprefix("."))) is None:
        raise InputError(f"unknown format {name!r}; the formats are {', '.join(FORMATS)}")
    return known


def is_prose(format: str) -> bool:
    """Whether a format holds paragraphs, rather than strings by their keys."""
    return format in _PROSE


def read(data: bytes, name: StrPath, format: str | None = None, **options: Any) -> Document:
    """A file's content as a document. `options` are the fields of `ReadOptions`."""
    chosen = _choose(name, format)
    if len(data) > chosen.limit:
        raise LimitError(f"is larger than the limit of {chosen.limit // MEBIBYTE} MiB", name)
    reader: Callable[[bytes, ReadOptions], Document] = getattr(
        import_module(f"{__package__}.formats.{chosen.module}"), chosen.reader
    )
    settings = ReadOptions(name, **options)
    if not settings.dialects and not settings.placeholders:
        return reader(data, settings)
    check_syntax(settings.dialects, settings.placeholders)
    return replace(reader(data, settings), placeholders=settings.placeholders)


def load(path: StrPath, format: str | None = None, **options: Any) -> Document:
    return read(read_bytes(path, _choose(path, format).limit), path, format, **options)


def check_syntax(dialects: Sequence[str], placeholders: Sequence[str]) -> None:
    """Raises InputError for an unknown dialect, or a pattern that can't serve."""
    if dialects or placeholders:
        from termweave.documents.messages.dialects import chosen_by_user

        chosen_by_user(dialects, placeholders)


def linked_anchors(paths: Iterable[StrPath]) -> frozenset[str]:
    """The headings that a site's pages link to in one another, as the option `anchors` of `read`."""
    from termweave.documents.formats.markdown.headings import anchors_in

    anchors: set[str] = set()
    for path in paths:
        if format_of(path) in ("markdown", "mdx", "html"):
            with suppress(InputError, OSError):  # reported when the page is translated
                anchors.update(anchors_in(SourceBuffer.decode(read_bytes(path, LARGEST_TEXT), ReadOptions(path)).text))
    return frozenset(anchors)


def _choose(path: StrPath, name: str | None) -> _Format:
    if (format := format_of(path, name)) is None:
        raise UnsupportedError(f"is not of a known format; the formats are {', '.join(FORMATS)}", path)
    return _FORMATS[format]
