"""`termweave init`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from termweave.cli import options
from termweave.cli.console import say
from termweave.cli.project import Targets
from termweave.languages.codes import normalise
from termweave.projects.init import init
from termweave.projects.settings import PROJECT_NAME


def command(
    source: Annotated[str, Option("--from", metavar="LANG", help="The source language.")] = "en",
    targets: Targets = None,
    model: Annotated[str | None, Option(metavar="NAME|DIR", help="By default, each pair's own.")] = None,
    glossary: options.Glossaries = None,
    encoding: options.Encoding = None,
) -> None:
    """Find the localisation files below here, and write termweave.toml."""
    proposal = init(Path(), normalise(source), list(map(normalise, targets or ())), model, glossary or ())
    for layout in proposal.layouts:
        print(f"{layout.source} -> {layout.target}")
    if not targets and not any(layout.languages for layout in proposal.layouts):
        say(f"There are no translations yet, so the target is {proposal.targets[0]}; name yours in {PROJECT_NAME}.")
    terms = f", with the glossary {', '.join(proposal.glossaries)}" if proposal.glossaries else ""
    say(f"Wrote {PROJECT_NAME} for {', '.join(proposal.targets)}{terms}. Now run termweave sync.")
