"""`termweave finetune`: continues a Transformer on the user's own translations."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from termweave.cli.console import say
from termweave.cli.training import TrainingOptions, is_project, run_job, with_training_options
from termweave.corpora import Pair
from termweave.errors import InputError, require_torch
from termweave.projects.project import Project

if TYPE_CHECKING:
    from termweave.checkpoints.defaults import Leg
    from termweave.training.finetuning.comparison import Comparison
    from termweave.training.workspace import TrainingJob

_MODEL = Argument(metavar="MODEL", help="A name, a folder or firefox; or termweave.toml, for its model and its text.")
_ONLY_TERMS = Option("--only-terms", help="Train only the term parameters: sentences without terms stay as they were.")
_GENERAL = Option(metavar="FILE", help="Pairs from other domains, as for --train, whose score shows what is forgotten.")


@with_training_options
def command(
    options: TrainingOptions,
    model: Annotated[str, _MODEL],
    only_terms: Annotated[bool, _ONLY_TERMS] = False,
    general: Annotated[list[Path] | None, _GENERAL] = None,
) -> None:
    """Continue a Transformer's training on your own translations, and teach it to follow terms."""
    require_torch("fine-tuning")
    from termweave.training.finetuning.comparison import Comparison
    from termweave.training.finetuning.run import Finetuning, recipe_for
    from termweave.training.loop.curve import METRIC_NAMES
    from termweave.training.workspace import Workspace

    if is_project(model):
        options = replace(options, train=[Path(model), *(options.train or ())])
    leg, changes = _starting_leg(model, *options.pair()), options.recipe_changes()
    [base] = leg.load()
    recipe = recipe_for(base, [*changes, "tuning.parameters=terms"] if only_terms else changes)
    job, glossary = options.prepare(recipe, *leg.models, *(general or ()))
    general_pairs = _read_general(general, job) if general else []
    tuning = Finetuning(base, glossary)
    progress = run_job(tuning.identify(job), tuning)
    before, after, comparison = progress.validations[0], progress.best, Comparison(base, job)
    if not after.step:
        say("termweave: training brought no gain, so the folder holds the weights that it started from")
    if general_pairs:
        _print_change("chrF on the general pairs", *comparison.on(general_pairs))
    if before.step:  # validation.at_start was switched off
        return
    if not general_pairs:
        _print_agreement(comparison)
    title = f"{METRIC_NAMES[recipe.validation.metric]} on the validation pairs"
    if recipe.terms.chosen:
        _print_change("chrF on the validation pairs, without terms", *comparison.on(Workspace(job).validation_pairs()))
        title += f", given terms by {recipe.terms.method}"
    _print_change(title, before.score, after.score)


def _starting_leg(model: str, source: str, target: str) -> "Leg":
    """The model that is named, or the one that a project uses for the language."""
    from termweave.checkpoints.defaults import Leg, describe, route

    if not is_project(model):
        return Leg(source, target, (model,))
    project = Project.open(Path(model))
    own = project.settings.targets[project.languages([target])[0]]
    legs = route(source, target, [project.model_path(name) for name in own.model if name], own.via)
    if len(legs) > 1 or len(legs[0].models) > 1:
        cause = f"translates {describe(legs)}; name the one model to tune, and give the project with --train"
        raise InputError(cause, model)
    return legs[0]


def _read_general(paths: list[Path], job: "TrainingJob") -> list[Pair]:
    """Before training, so that a fault in them costs no time."""
    pairs = [pair for pair in job.read(paths, job.source, job.target) if all(pair)]
    if not pairs:
        raise InputError("holds no sentence pair to score", paths[0])
    return pairs[: job.recipe.validation.sentences]


def _print_change(title: str, before: float, after: float) -> None:
    print(f"{title}: {before:.1f} before, {after:.1f} after")


def _print_agreement(comparison: "Comparison") -> None:
    if (agreement := comparison.agreement()) is None:
        say("termweave: to see what the model forgets, give pairs from other domains with --general")
    else:
        print(f"Agreement with the starting model on general sentences: {agreement:.1f} of 100, by chrF")
