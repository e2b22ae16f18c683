"""The `termweave` command: finds the subcommand, and turns errors into one line and an exit code."""

import atexit
import gc
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from termweave.cli.console import library_progress, say, set_up_standard_streams
from termweave.cli.options import Command
from termweave.errors import TermweaveError
from termweave.progress import display

COMMANDS = (
    "init",
    "sync",
    "check",
    "review",
    "memory",
    "translate",
    "models",
    "align",
    "evaluate",
    "glossary",
    "train",
    "finetune",
    "serve",
)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"termweave {version('termweave')}")
        raise typer.Exit


def _termweave(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Neural machine translation that obeys your glossary, offline and fast."""


def build(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    """Each command is a module of this package with a `command`: a function, or a Typer of subcommands."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_termweave)
    for name in names:
        command = import_module(f"termweave.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=Command)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:  # the process is termweave's own
        arguments = sys.argv[1:]
        set_up_standard_streams()
        _exit_on_signals()
        atexit.register(gc.freeze)  # collecting what is left would only delay the end
    display.set(library_progress)
    # Only the named command is imported, which keeps the start quick.
    named = tuple(name for name in arguments[:1] if name in COMMANDS)
    try:
        code = build(() if arguments == ["--version"] else named or COMMANDS)(
            arguments or ["--help"], prog_name="termweave", standalone_mode=False
        )
        sys.stdout.flush()
    except (TermweaveError, typer.TyperException) as error:
        say(f"termweave: {error if isinstance(error, TermweaveError) else error.format_message()}")
        code = 2
    sys.exit(code or 0)


def _exit_on_signals() -> None:
    """Python's own way is to die at once, which would leave the drafts of outputs behind."""
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) is signal.SIG_DFL:  # nohup's choice stands
            signal.signal(number, lambda number, _: sys.exit(128 + number))
