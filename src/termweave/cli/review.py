"""`termweave review`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from termweave.cli import options
from termweave.cli.console import say
from termweave.cli.options import Command
from termweave.cli.outputs import replacing
from termweave.cli.project import ProjectPath, Targets, guard_of, languages_of, rare_collection, warn
from termweave.errors import InputError
from termweave.projects.project import Project
from termweave.projects.review.files import read_answers, writer_for
from termweave.projects.review.importing import Imported, import_answers
from termweave.projects.review.rows import confirmations, export_rows

command = Typer(no_args_is_help=True, help="Send translations to a reviewer, and take the corrections back.")


@command.command(cls=Command)
def export(
    file: Annotated[Path, Argument(metavar="FILE", help="A .xlsx or .xlf file.")],
    target: options.OptionalTarget = None,
    everything: Annotated[bool, Option("--all", help="Also the units that a person has already seen.")] = False,
    encoding: options.Encoding = None,
    path: ProjectPath = None,
) -> None:
    """Write what needs a person, the most doubtful first."""
    project, write = Project.open(path), writer_for(file)
    language, *others = languages_of(project, [target] if target else None)
    if others:
        raise InputError(f"name the language with --to: {', '.join([language, *others])}")
    guard_of(project).claim(file)
    with rare_collection():
        rows = export_rows(project, language, everything, warn)
    data = write(rows, (project.settings.source, language))
    with replacing(file) as output:
        output.write(data)
    counts = ", ".join(f"{count:,} {status}" for status, count in Counter(row.status for row in rows).items())
    say(f"{file}: {counts or 'nothing needs a person'}")


@command.command("import", cls=Command)
def import_file(
    file: Annotated[Path, Argument(metavar="FILE", help="What review export wrote, as the reviewer saved it.")],
    encoding: options.Encoding = None,
    path: ProjectPath = None,
) -> None:
    """Take corrections and confirmations back. Exits with 1 if a row is refused; the others are taken."""
    project, answers = Project.open(path), read_answers(file)
    with rare_collection():
        _tell(import_answers(project, answers, warn), f"{file}, ")


@command.command(cls=Command)
def confirm(
    names: Annotated[list[str], Argument(metavar="KEY|FILE[:LINE]...", help="As termweave check shows them.")],
    targets: Targets = None,
    encoding: options.Encoding = None,
    path: ProjectPath = None,
) -> None:
    """Say that translations are right as they stand, so that they are no longer stale or unreviewed."""
    project = Project.open(path)
    languages = languages_of(project, targets)
    with rare_collection():
        _tell(import_answers(project, confirmations(project, languages, names, bool(targets)), warn), "")


def _tell(imported: Imported, prefix: str) -> None:
    for answer, cause in imported.refused:
        print(f"{prefix}{answer.place}: refused: {' '.join(cause.split())}")
    counts = (
        f"{imported.corrected:,} corrected, {imported.confirmed:,} confirmed, {imported.untouched:,} left as they were"
    )
    say(f"Rows: {counts}, {len(imported.refused):,} refused.")
    if imported.refused:
        raise Exit(1)
