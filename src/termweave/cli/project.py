"""What the commands for projects share."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from termweave.cli.console import say
from termweave.cli.outputs import Guard
from termweave.languages.codes import normalise
from termweave.projects.lock import LOCK_NAME
from termweave.projects.project import Project

Targets = Annotated[list[str] | None, Option("--to", metavar="LANG", help="A target language; may be repeated.")]
ProjectPath = Annotated[
    Path | None, Option("--project", metavar="FILE", help="By default, the termweave.toml here or above.")
]


def warn(message: str) -> None:
    say(f"termweave: warning: {message}")


def languages_of(project: Project, names: Iterable[str] | None) -> list[str]:
    return project.languages([normalise(name) for name in names or ()])


def guard_of(project: Project) -> Guard:
    """Keeps an output off every file of the project."""
    settings = project.settings
    names = [LOCK_NAME, *(name for link in project.links.values() for name in (link.source, link.place.file))]
    names += [name for target in settings.targets.values() for name in (*target.glossary, *target.memory)]
    names += [*settings.glossary, *settings.memory]
    return Guard(settings.path, *(settings.root / name for name in names))


@contextmanager
def rare_collection() -> Iterator[None]:
    """Units are many small objects that stay in use, which Python's collector would scan again and again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(2_000_000, 2, 2)
    try:
        yield
    finally:
        gc.freeze()  # with unfreeze, it makes them old without a scan
        gc.unfreeze()
        gc.set_threshold(*thresholds)
