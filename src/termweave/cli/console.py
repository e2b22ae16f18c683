"""The standard streams: results on one, and progress and messages on the other."""

import io
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from termweave.errors import InputError
from termweave.progress import Report

STANDARD_INPUT = "standard input"
_BROKEN_PIPE = 141  # the exit code of a program that SIGPIPE has ended, as `| head` does
_bar_shown = threading.Lock()  # two bars would draw over each other


class _StandardOutput(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())  # or Python's last flush would fail again
            if isinstance(error, BrokenPipeError):
                sys.exit(_BROKEN_PIPE)
            raise InputError(f"can't be written: {error.strerror}", "standard output") from error


def set_up_standard_streams() -> None:
    """Output is UTF-8, and a failure to write it is one line. A closed input is empty, and a closed output fails."""
    warnings.showwarning = lambda message, *_: say(f"termweave: {message}")
    sys.stdin = sys.stdin or os.fdopen(os.open(os.devnull, os.O_RDONLY))
    descriptor = sys.stdout.fileno() if sys.stdout else os.open(os.devnull, os.O_RDONLY)
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    file = sys.stdout.buffer if os.isatty(descriptor) else io.BufferedWriter(_StandardOutput(descriptor, "w", False))
    sys.stdout = io.TextIOWrapper(file, "utf-8", "backslashreplace", line_buffering=file.isatty())


@contextmanager
def progress(name: str, shown: bool = True) -> Iterator[Report]:
    """Gives a function of (done, total), which moves a bar if someone is watching."""
    if not (shown and sys.stderr.isatty()) or _bar_shown.locked():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with _bar_shown, Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(name), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def library_progress(title: str, logged: bool) -> AbstractContextManager[Report]:
    if logged:
        say(title)
    return progress("" if logged else title)


def say(message: object) -> None:
    print(*str(message).splitlines(), file=sys.stderr)
