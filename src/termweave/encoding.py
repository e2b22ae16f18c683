"""Bytes to text. Every file that a user gives is decoded here, and no encoding is guessed without a warning."""

import codecs
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from io import BufferedIOBase
from os import PathLike

from termweave.errors import InputError

Name = str | PathLike[str] | None  # what messages call the data
Declaration = re.Pattern[str] | None  # finds the name that a format gives its encoding

BYTE_ORDER_MARK = "\ufeff"
XML_DECLARATION = re.compile(r"""\A\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)""")
DECLARATION_REACH = 1 << 14

_CHUNK = 1 << 20
_MARKED_CODECS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
_ADVICE = "save it as UTF-8, or name its encoding with --encoding"

_named: ContextVar[str | None] = ContextVar("named", default=None)
_warn: ContextVar[Callable[[UnicodeWarning], None]] = ContextVar("warn", default=warnings.warn)


@contextmanager
def assuming(encoding: str | None, warn: Callable[[UnicodeWarning], None] | None = None) -> Iterator[None]:
    """In the block, text that isn't Unicode and declares nothing is in `encoding`; or `warn` is told of the guess."""
    if encoding and not _lookup(encoding):
        raise InputError(f"unknown encoding {encoding!r}; give a name such as windows-1251 or shift_jis")
    named, told = _named.set(_lookup(encoding) if encoding else _named.get()), _warn.set(warn or _warn.get())
    try:
        yield
    finally:
        _named.reset(named)
        _warn.reset(told)


def choose_codec(data: bytes, name: Name, declaration: Declaration = None) -> str:
    """By the byte-order mark; else UTF-8 if it is valid; else as declared; else as the user named it; else a guess."""
    if marked := next((codec for codec in _MARKED_CODECS if data.startswith(BYTE_ORDER_MARK.encode(codec))), None):
        return marked
    # Editors leave an old declaration standing, so it counts only where the bytes don't contradict it.
    declared = declared_codec(data[:DECLARATION_REACH].decode("latin-1"), declaration)
    if declared and not declared.startswith(("utf", "ascii")) and (data.isascii() or not _is_utf8(data)):
        return declared
    return "utf-8" if _is_utf8(data) else _named.get() or _guess(data, name)


def declared_codec(text: str, declaration: Declaration) -> str | None:
    found = declaration and declaration.search(text, 0, DECLARATION_REACH)
    return _lookup(found[1]) if found else None


def decode(data: bytes, name: Name = None, declaration: Declaration = None) -> str:
    """Without a byte-order mark. Line ends are kept."""
    return decode_as(choose_codec(data, name, declaration), data, name)


def decode_as(codec: str, data: bytes, name: Name) -> str:
    try:
        return _checked(data.decode(codec), name)
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].decode(codec, "replace").count("\n") + 1
        raise InputError(f"is not valid {codec}; {_ADVICE}", name, line) from error


def decode_stream(file: BufferedIOBase, name: Name, declaration: Declaration = None) -> Iterator[str]:
    """The text in pieces, as it arrives. ASCII fits many encodings, so the first piece with other bytes decides."""
    head, decoder = b"", None
    try:
        while data := file.read1(_CHUNK):
            if decoder:
                yield decoder.decode(data)
                continue
            data += b"" if data[-1:].isascii() else file.readline(_CHUNK)  # the rest of a character
            codec = choose_codec(head + data, name, declaration)
            head = head or data[:DECLARATION_REACH]
            decoder = None if data.isascii() and codec == "utf-8" else codecs.getincrementaldecoder(codec)()
            yield _checked(decoder.decode(data), name) if decoder else data.decode()
        yield decoder.decode(b"", final=True) if decoder else ""
    except UnicodeDecodeError as error:
        sample = error.object[max(error.start - 20, 0) : error.end + 20].decode(codec, "replace")
        raise InputError(f"is not valid {codec}, or mixes encodings near {sample!r}; {_ADVICE}", name) from error
    except UnicodeError as error:
        raise InputError(f"is not valid {codec} ({error}); {_ADVICE}", name) from error


def _is_utf8(data: bytes) -> bool:
    try:
        codecs.utf_8_decode(data, "strict", len(data) < _CHUNK)  # a full piece may end within a character
    except UnicodeDecodeError:
        return False
    return b"\0" not in data and b"\x1b$" not in data  # these tell of UTF-16 and ISO-2022, which use ASCII's bytes


def _guess(data: bytes, name: Name) -> str:
    from charset_normalizer import from_bytes

    # Given more candidates, the library takes short Windows-1252 texts for something else. With this one, it refuses
    # most text in other scripts.
    if b"\0" in data or not from_bytes(data, cp_isolation=["cp1252"], threshold=0.5, preemptive_behaviour=False):
        raise InputError(f"is not text in UTF-8, UTF-16 or Windows-1252; {_ADVICE}", name)
    _warn.get()(UnicodeWarning(f"{name}: is not Unicode, so Windows-1252 was assumed; if that is wrong, {_ADVICE}"))
    return "cp1252"


def _lookup(encoding: str) -> str | None:
    try:
        "a".encode(encoding)  # refuses the codecs that aren't for text, such as "zip"
    except (LookupError, ValueError):
        return None
    return codecs.lookup(encoding).name


def _checked(text: str, name: Name) -> str:
    if (null := text.find("\0")) >= 0:
        raise InputError("is not text: it holds a null character", name, text.count("\n", 0, null) + 1)
    return text.removeprefix(BYTE_ORDER_MARK)
