"""`termweave finetune`: continues a Transformer on the user's own translations."""

from typing import Annotated

from typer import Argument, Option

from termweave.cli.console import say
from termweave.cli.training import TrainingOptions, run_job, with_training_options
from termweave.errors import require_torch

_ONLY_TERMS = Option("--only-terms", help="Train only the term parameters: sentences without terms stay as they were.")


@with_training_options
def command(
    options: TrainingOptions,
    model: Annotated[str, Argument(metavar="MODEL", help="A Hugging Face name, a folder, or firefox.")],
    only_terms: Annotated[bool, _ONLY_TERMS] = False,
) -> None:
    """Continue a Transformer's training on your own translations, and teach it to follow terms."""
    require_torch("fine-tuning")
    from termweave.checkpoints.loading import load_checkpoint
    from termweave.training.finetuning.run import Finetuning, recipe_for
    from termweave.training.loop.curve import METRIC_NAMES

    base, changes = load_checkpoint(model, options.pair), options.recipe_changes()
    recipe = recipe_for(base, [*changes, "tuning.parameters=terms"] if only_terms else changes)
    job, glossary = options.prepare(recipe, model)
    tuning = Finetuning(base, recipe, glossary)
    progress = run_job(tuning.identify(job), tuning)
    before, after = progress.validations[0], progress.best
    if before.step:  # validation.at_start was switched off
        return
    given = f", given terms by {recipe.terms.method}" if recipe.terms.chosen else ""
    metric = METRIC_NAMES[recipe.validation.metric]
    print(f"{metric} on the validation pairs{given}: {before.score:.1f} before, {after.score:.1f} after")
    if not after.step:
        say("termweave: training brought no gain, so the folder holds the weights that it started from")
