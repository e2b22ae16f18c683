"""`termweave check`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from termweave.cli import options
from termweave.cli.console import say
from termweave.cli.project import ProjectPath, Targets, rare_collection, warn
from termweave.errors import InputError
from termweave.languages.codes import normalise
from termweave.projects.check import DOUBTS, Finding, check, check_project
from termweave.projects.project import Project
from termweave.projects.selection import Selection
from termweave.projects.settings import FileRule

JSON_VERSION = 1

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})  # as GitHub's workflow commands escape
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def command(
    paths: Annotated[list[Path] | None, Argument(metavar="[PATH]...", help="By default, the whole project.")] = None,
    strict: Annotated[bool, Option("--strict", help="Also fail on doubtful terms and unreviewed units.")] = False,
    output: Annotated[Literal["text", "json", "github"], Option(help="github writes annotations.")] = "text",
    targets: Targets = None,
    source: options.OptionalSource = None,
    source_path: Annotated[
        Path | None, Option("--source", metavar="FILE", help="Outside a project: the original file or folder.")
    ] = None,
    glossary: options.Glossaries = None,
    format: Annotated[str | None, Option(metavar="FORMAT", help="If the name doesn't tell.")] = None,
    dialect: options.Dialects = None,
    placeholder: options.Placeholders = None,
    encoding: options.Encoding = None,
    path: ProjectPath = None,
) -> None:
    """Check translations for gaps, stale units, placeholders, tags, plural forms and terms. Exits with 1 on a fault."""
    if missing := next((one for one in (*(paths or ()), source_path) if one and not one.exists()), None):
        raise InputError("can't be read: No such file or directory", missing)
    if source_path and len(paths or ()) != 1:
        raise InputError("--source goes with one translated file or folder")
    syntax = FileRule("", "", format, dialects=tuple(dialect or ()), placeholders=tuple(placeholder or ()))
    languages = [normalise(name) for name in targets or ()]
    selection = Selection(path, languages, glossary or (), warn, source and normalise(source), source_path, syntax)
    with rare_collection():
        if paths or glossary or encoding:
            report = check(selection.trackings(paths or ()), strict)
        else:
            report = check_project(Project.open(path), languages, strict, warn)

    def level(finding: Finding) -> str:
        return "warning" if finding.kind in DOUBTS and not strict else "error"

    errors = sum(level(finding) == "error" for finding in report.findings)
    if output == "json":
        findings = [finding._asdict() | {"level": level(finding)} for finding in report.findings]
        totals = {"files": report.files, "units": report.units, "unreviewed": report.unreviewed, "errors": errors}
        print(json.dumps({"version": JSON_VERSION, **totals, "findings": findings}, ensure_ascii=False, indent=2))
    else:
        spell: Callable[[Finding, str], str] = _annotation if output == "github" else _line
        print(*(spell(finding, level(finding)) + "\n" for finding in report.findings), sep="", end="")
    units = f"{report.units:,}, of which {report.unreviewed:,} unreviewed"
    say(f"Files: {report.files:,}. Units: {units}. Faults: {errors:,}.")
    if errors:
        raise Exit(1)


def _line(finding: Finding, level: str) -> str:
    place = f"{finding.file}:{finding.line}" if finding.line else finding.file
    text = f"{place}: {'warning: ' * (level != 'error')}{finding.kind}: {_message(finding)}"
    return "".join(char if char.isprintable() else " " for char in text)


def _annotation(finding: Finding, level: str) -> str:
    properties = {
        "file": Path(finding.file).as_posix(),
        "line": finding.line or 1,
        "title": f"termweave: {finding.kind}",
    }
    listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {listed}::{_message(finding).translate(_IN_MESSAGE)}"


def _message(finding: Finding) -> str:
    return f"{finding.key}: {finding.message}" if finding.key else finding.message
