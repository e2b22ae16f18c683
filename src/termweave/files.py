"""Reading text, writing files atomically, and the cache folder."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from termweave.errors import InputError, LimitError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

StrPath = str | os.PathLike[str]
MEBIBYTE = 1 << 20


def read_bytes(path: StrPath, limit: int) -> bytes:
    """A file's content, refused if it is longer than `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            # Pipes report no size, so the read is bounded too.
            if os.fstat(file.fileno()).st_size > limit or len(data := file.read(limit + 1)) > limit:
                raise LimitError(f"is larger than the limit of {limit // MEBIBYTE} MiB", path)
            return data
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", path) from error


def decode(data: bytes, name: StrPath | None = None) -> str:
    """Text from bytes in the encodings that people save, without a byte-order mark. Line ends are kept."""
    return str(_detect(data, name))


def encoding_of(data: bytes, name: StrPath | None = None) -> str:
    """The codec that `decode` reads the bytes with: "utf_8" (a mark or none), "utf_16", "utf_32" or "cp1252"."""
    return _detect(data, name).encoding


def _detect(data: bytes, name: StrPath | None) -> "CharsetMatch":
    from charset_normalizer import from_bytes

    # Given more candidates, the library takes short Windows-1252 and even UTF-8 texts for something else.
    # With these, text in another script's legacy encoding looks too messy to it, and is refused.
    # An encoding that the text declares is ignored, as editors leave old declarations standing.
    candidates = ["utf_8", "utf_16", "utf_32", "cp1252"]
    match = from_bytes(data, cp_isolation=candidates, threshold=0.5, preemptive_behaviour=False).best()
    if match is None:
        raise InputError("is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8", name)
    if (null := str(match).find("\0")) >= 0:
        line = str(match).count("\n", 0, null) + 1
        raise InputError("is not text, as it holds a null character; save it as UTF-8", name, line)
    return match


def read_text(path: StrPath, limit: int) -> str:
    return decode(read_bytes(path, limit), path)


@contextmanager
def write_atomically(path: StrPath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once the block has ended well."""
    destination = Path(path)
    try:
        if destination.exists() and not destination.is_file():  # a device or a pipe can't be replaced
            with destination.open("wb") as file:
                yield file
            return
        destination = destination.resolve()
        draft = destination.with_name(f".{destination.name}.{secrets.token_hex(4)}.part")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if destination.exists():
                shutil.copymode(destination, draft)
            draft.replace(destination)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"can't be written: {error.strerror}", path) from error


def cache_folder(name: str) -> Path:
    """A folder for things that can be made again, under $TERMWEAVE_CACHE or the user's cache."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("TERMWEAVE_CACHE") or user_cache / "termweave") / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"can't hold the cache ({error.strerror}); set TERMWEAVE_CACHE", folder) from error
    return folder
