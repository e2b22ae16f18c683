"""The `termweave` command: finds the subcommand, and turns errors into one line and an exit code."""

import io
import sys
from importlib import import_module

import typer

from termweave.errors import TermweaveError

COMMANDS = ("translate", "align", "evaluate", "glossary", "train", "finetune", "serve")


def build(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    """Each command is a module of this package with a `command`: a function, or a Typer of subcommands."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Neural machine translation that obeys your glossary, offline and fast.")(lambda: None)
    for name in names:
        command = import_module(f"termweave.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # Only the named command is imported, which keeps the start quick.
    named = tuple(name for name in arguments[:1] if name in COMMANDS)
    try:
        sys.exit(build(named or COMMANDS)(arguments or ["--help"], prog_name="termweave", standalone_mode=False) or 0)
    except (TermweaveError, typer.TyperException) as error:
        cause = str(error) if isinstance(error, TermweaveError) else error.format_message()
        print(f"termweave: {' '.join(cause.splitlines())}", file=sys.stderr)
        sys.exit(2)
