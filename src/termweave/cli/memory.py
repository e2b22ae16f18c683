"""`termweave memory`."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from termweave.cli import options
from termweave.cli.console import say
from termweave.cli.options import Command
from termweave.cli.outputs import replacing
from termweave.cli.project import ProjectPath, Targets, guard_of, languages_of, rare_collection
from termweave.errors import InputError
from termweave.projects.memory import as_tmx
from termweave.projects.project import Project

command = Typer(no_args_is_help=True, help="A project's translations by people, as a translation memory.")


@command.command(cls=Command)
def export(
    file: Annotated[Path, Argument(metavar="FILE", help="A .tmx file.")],
    targets: Targets = None,
    encoding: options.Encoding = None,
    path: ProjectPath = None,
) -> None:
    """Write the translations that people have made or confirmed, and that are up to date, as TMX."""
    project = Project.open(path)
    if file.suffix.lower() != ".tmx":
        raise InputError("a memory is written as .tmx", file)
    guard_of(project).claim(file)
    with rare_collection():
        data, count = as_tmx(project, languages_of(project, targets), version("termweave"))
    with replacing(file) as output:
        output.write(data)
    say(f"{file}: {count:,} units")
