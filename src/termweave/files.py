"""Reading files within a limit, writing them atomically, and the user's folders."""

import glob
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO, Literal

import platformdirs
from platformdirs.unix import Unix

from termweave.encoding import decode
from termweave.errors import InputError, LimitError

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


def read_text(path: StrPath, limit: int) -> str:
    return decode(read_bytes(path, limit), path)


@contextmanager
def write_atomically(path: StrPath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once the block has ended well. A stream is written as it stands."""
    try:
        with _open_stream(Path(path)) or _draft_of(Path(os.path.realpath(path))) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"can't be written: {error.strerror}", path) from error


def _open_stream(path: Path) -> BinaryIO | None:
    """A device, a pipe, or a descriptor that the shell has opened, such as /dev/stdout. None for any other path."""
    while path.exists():
        if path.parent.resolve() == Path("/dev/fd").resolve():
            return os.fdopen(os.dup(int(path.name)), "wb")  # opened by name, it would lose what `>>` is to keep
        if not path.is_symlink():
            return None if path.is_file() else path.open("wb")
        path = path.parent / path.readlink()
    return None


@contextmanager
def _draft_of(destination: Path) -> Iterator[BinaryIO]:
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


def remove_drafts(path: Path) -> None:
    """Those that killed runs left of a file, or of any file in a folder. Nothing may be writing it."""
    ending, real = f".{'[0-9a-f]' * 8}.part", Path(os.path.realpath(path))
    for draft in real.rglob(f".*{ending}") if real.is_dir() else real.parent.glob(f".{glob.escape(real.name)}{ending}"):
        with suppress(OSError):
            draft.unlink()


def user_folder(kind: Literal["data", "cache"]) -> Path:
    """The first release used Linux's places on every system, so a folder there is still taken."""
    places = Unix("termweave"), platformdirs.PlatformDirs("termweave", appauthor=False)
    earlier, native = (Path(getattr(place, f"user_{kind}_dir")) for place in places)
    return earlier if earlier.is_dir() else native


def cache_folder(name: str) -> Path:
    """A folder for things that can be made again, under $TERMWEAVE_CACHE or the user's cache."""
    root = Path(os.environ.get("TERMWEAVE_CACHE") or user_folder("cache"))
    try:
        (root / name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"can't hold the cache ({error.strerror}); set TERMWEAVE_CACHE", root / name) from error
    _start_using(root / name)
    return root / name


@cache
def _start_using(folder: Path) -> None:
    """A process shares a lock on the folder until it ends. So one that is alone there can clear killed runs' drafts."""
    with suppress(OSError), ExitStack() as finish:  # another process holds the lock, or the file system has none
        if sys.platform != "win32":  # which needs none: it refuses to delete a file that is being written
            import fcntl

            lock = os.open(folder, os.O_RDONLY)
            finish.callback(fcntl.flock, lock, fcntl.LOCK_SH)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        for draft in folder.glob("*.part"):
            (shutil.rmtree if draft.is_dir() else os.unlink)(draft)
