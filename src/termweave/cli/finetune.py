"""`termweave finetune`: continues a Transformer on the user's own translations."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from termweave.cli.train import (
    Dev,
    Minutes,
    Output,
    Seed,
    Settings,
    Source,
    Steps,
    Target,
    Terms,
    TermSources,
    Train,
    TrainingDevice,
    all_settings,
    run_job,
    term_glossary,
)
from termweave.errors import InputError, require_torch
from termweave.languages.codes import normalise

if TYPE_CHECKING:
    from termweave.training.loop.state import Progress
    from termweave.training.recipes.finetuning import TuningRecipe

OnlyTerms = Annotated[
    bool, Option("--only-terms", help="Train only the new term parameters: sentences without terms stay as they were.")
]


def command(
    model: Annotated[str, Argument(metavar="MODEL", help="A Hugging Face name or a folder.")],
    source: Source,
    target: Target,
    train: Train,
    output: Output,
    dev: Dev = None,
    terms: Terms = None,
    glossaries: TermSources = None,
    only_terms: OnlyTerms = False,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Seed = None,
    settings: Settings = None,
    device: TrainingDevice = "cpu",
) -> None:
    """Continue a Transformer's training on your own translations, and teach it to follow terms."""
    require_torch("fine-tuning")
    from termweave.checkpoints.loading import load_checkpoint
    from termweave.training.finetuning.run import Finetuning, recipe_for
    from termweave.training.workspace import TrainingJob

    if Path(model).resolve() == output.resolve():
        raise InputError("is the model to start from; name a new folder for the result", output)
    base = load_checkpoint(model)
    changes = all_settings(settings, minutes, steps, seed, terms)
    recipe = recipe_for(base, [*changes, "tuning.parameters=terms"] if only_terms else changes)
    job = TrainingJob(recipe, normalise(source), normalise(target), train, dev or (), output, device)
    tuning = Finetuning(base, recipe, term_glossary(glossaries, job, recipe))
    _report(run_job(tuning.identify(job), tuning), recipe)


def _report(progress: "Progress", recipe: "TuningRecipe") -> None:
    from termweave.training.loop.curve import METRIC_NAMES

    before, after = progress.validations[0], progress.best
    if before.step:  # validation.at_start was switched off
        return
    given = f", given terms by {recipe.terms.method}" if recipe.terms.chosen else ""
    metric = METRIC_NAMES[recipe.validation.metric]
    print(f"{metric} on the validation pairs{given}: {before.score:.1f} before, {after.score:.1f} after")
    if not after.step:
        print(
            "termweave: training brought no gain, so the folder holds the weights that it started from", file=sys.stderr
        )
