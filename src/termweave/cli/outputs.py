"""Where results go, and the guard that keeps them off the user's other files."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from termweave.errors import InputError
from termweave.files import StrPath, write_atomically

STDIN, STDOUT = Path("/dev/stdin"), Path("/dev/stdout")  # the files that the shell may have put there


def open_output(path: Path | None) -> AbstractContextManager[BinaryIO]:
    return write_atomically(path) if path else nullcontext(sys.stdout.buffer)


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
