"""`termweave sync`."""

from dataclasses import replace
from typing import Annotated

from typer import Exit, Option

from termweave.cli import options
from termweave.cli.console import progress, say
from termweave.cli.project import ProjectPath, Targets, languages_of, rare_collection, warn
from termweave.projects.project import Project
from termweave.projects.sync import Models, Outcome, Sync

_COUNTS = ("translated", "copied", "carried", "adopted", "removed", "stale", "renamed")
_PLANS = {
    "translated": "to translate",
    "copied": "to copy",
    "carried": "to carry",
    "adopted": "to adopt",
    "removed": "to remove",
}


def command(
    targets: Targets = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would be done, and write nothing.")] = False,
    refresh: Annotated[
        bool, Option("--refresh", help="Translate termweave's own units again, but no person's.")
    ] = False,
    model: Annotated[list[str] | None, Option(metavar="NAME|DIR", help="In place of the project's.")] = None,
    via: options.Via = None,
    threads: options.Threads = None,
    encoding: options.Encoding = None,
    path: ProjectPath = None,
    endpoint: options.EndpointUrl = None,
    prompt: options.PromptFile = None,
    parallel: options.Parallel = None,
    timeout: options.Timeout = None,
) -> None:
    """Translate what is new or changed in a project. A person's translation is never replaced."""
    project, server = Project.open(path), options.endpoint_of(endpoint, prompt, parallel, timeout)
    if model or via or server:
        own = {
            name: replace(target, model=tuple(model or target.model), via=via if via or server else target.via)
            for name, target in project.settings.targets.items()
        }
        project = Project(replace(project.settings, targets=own))
    with rare_collection():
        models = Models(threads, lambda legs: say(f"termweave: {legs}"), server)
        sync = Sync(project, models, refresh, dry_run, not encoding, warn, lambda link: progress(link.place.file))
        outcomes = sync.run(languages_of(project, targets))
    done = [outcome for outcome in outcomes if (outcome.counts or outcome.is_changed) and not outcome.is_skipped]
    for outcome in done:
        language = f" ({outcome.link.place.language})" if outcome.link.is_in_place else ""
        print(f"{project.settings.root / outcome.link.place.file}{language}: {_summary(outcome, dry_run)}")
    if any(outcome.is_skipped for outcome in outcomes):
        raise Exit(2)
    stale, doubtful = sum(one.counts["stale"] for one in done), sum(one.doubtful for one in done)
    if stale or doubtful:
        say(f"For a person: {stale:,} stale, {doubtful:,} with warnings. termweave review export puts them first.")
    elif not done:
        say("Everything is up to date.")


def _summary(outcome: Outcome, is_plan: bool) -> str:
    names = _PLANS if is_plan else {}
    counts = (f"{outcome.counts[name]:,} {names.get(name, name)}" for name in _COUNTS[:-1] if outcome.counts[name])
    return ", ".join([*["follows its renamed source"] * outcome.counts["renamed"], *counts]) or "updated"
