"""What commands say on standard error while they work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(name: str) -> Iterator[Callable[[int, int | None], None] | None]:
    """A bar that takes (done, total), or None where no one is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(name), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def say(*lines: str) -> None:
    sys.stderr.writelines(f"{' '.join(line.splitlines())}\n" for line in lines)
