"""Keeping a file that is about to be replaced, if it may hold a person's work."""

import filecmp
import hashlib
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from termweave.errors import InputError
from termweave.files import cache_folder, write_atomically


def keep_copy(path: Path) -> Path:
    """As NAME.~1~, which is how cp and mv number backups. Android's build and site generators ignore such names."""
    copies = (path.with_name(f"{path.name}.~{number}~") for number in count(1))
    copy = next(one for one in copies if not os.path.lexists(one) or filecmp.cmp(one, path, shallow=False))
    with write_atomically(copy) as file, path.open("rb") as original:
        shutil.copyfileobj(original, file)
    shutil.copymode(path, copy)
    return copy


def note_as_own(path: Path) -> None:
    """The note lies in the cache. Without one, a file counts as a person's."""
    with suppress(OSError, InputError):
        _note_of(path).write_text(_digest(path))


def is_own(path: Path) -> bool:
    """Whether the file is as termweave wrote it."""
    try:
        return _note_of(path).read_text() == _digest(path)
    except (OSError, ValueError, InputError):
        return False


def _note_of(path: Path) -> Path:
    return cache_folder("outputs") / hashlib.sha256(bytes(path.resolve())).hexdigest()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
