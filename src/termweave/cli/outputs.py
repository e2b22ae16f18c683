"""Where results go, and the guard that keeps them off the user's other files."""

import filecmp
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from termweave import backups
from termweave.cli.console import say
from termweave.errors import InputError
from termweave.files import StrPath, write_atomically

STDIN, STDOUT = Path("/dev/stdin"), Path("/dev/stdout")  # the files that the shell may have put there


def open_output(path: Path | None) -> AbstractContextManager[BinaryIO]:
    return write_atomically(path) if path else nullcontext(sys.stdout.buffer)


@contextmanager
def replacing(path: Path, advice: str = "", is_own: bool = True) -> Iterator[BinaryIO]:
    """An output whose old content is kept, unless termweave wrote it all. `is_own` says that of the new content."""
    with write_atomically(path) as file:
        yield file
        file.flush()
        is_draft = isinstance(file.name, str) and Path(file.name) != path  # and not a stream
        is_lost = is_draft and path.is_file() and path.stat().st_size and not filecmp.cmp(file.name, path, False)
        if is_lost and not backups.is_own(path):
            copy = backups.keep_copy(path)
            say(f"{path}: it held more than termweave wrote, so the old file is kept as {copy}{advice}")
    if is_draft and is_own:
        backups.note_as_own(path)


def open_translation(path: Path | None, is_own: bool = True) -> AbstractContextManager[BinaryIO]:
    advice = "; termweave sync updates a translation and keeps people's work in it"
    return replacing(path, advice, is_own) if path else open_output(None)


class Guard:
    """Refuses an output that is one of the command's inputs or other outputs, by whichever name or link."""

    def __init__(self, *inputs: StrPath | None, models: Iterable[str] | None = None) -> None:
        self._uses: dict[object, str] = {}
        self.protect(*inputs)
        for model in map(Path, models or ()):
            self.protect(model, *model.glob("*"))

    def protect(self, *inputs: StrPath | None) -> None:
        for path in filter(None, inputs):
            self._uses |= dict.fromkeys(_identities(path), f"would replace the input {path}")

    def claim(self, *outputs: Path | None) -> None:
        for path in filter(None, outputs):
            identities = _identities(path)
            if clash := next(filter(None, map(self._uses.get, identities)), None):
                raise InputError(f"{clash}; name another place for the output", path)
            self._uses |= dict.fromkeys(identities, f"would replace the other output {path}")


def _identities(path: StrPath) -> list[object]:
    """A device or a pipe has none, as writing to it replaces nothing."""
    try:
        status = Path(path).stat()
    except OSError:
        return [os.path.realpath(path)]
    is_stored = stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
    return [os.path.realpath(path), (status.st_dev, status.st_ino)] if is_stored else []
