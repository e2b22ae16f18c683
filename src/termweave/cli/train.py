"""`termweave train`."""

from typing import Annotated

from typer import Argument

from termweave.cli.training import TrainingOptions, run_job, with_training_options
from termweave.errors import require_torch

_RECIPE = Argument(metavar="PRESET|RECIPE.toml", help="Such as transformer-tiny, bahdanau, luong or rnnencdec.")


@with_training_options
def command(options: TrainingOptions, recipe: Annotated[str, _RECIPE]) -> None:
    """Train a new model on parallel text."""
    require_torch("training")
    from termweave.training.recipes.files import read_recipe
    from termweave.training.recipes.finetuning import TuningRecipe
    from termweave.training.scratch import from_scratch
    from termweave.training.terms.two_stages import train_with_terms

    chosen = read_recipe(recipe, options.recipe_changes(), TuningRecipe)
    job, glossary = options.prepare(chosen)
    if chosen.terms.chosen:
        train_with_terms(job, chosen, glossary, run_job)
    else:
        run_job(job, from_scratch)
