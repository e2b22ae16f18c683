"""A new model with a term method. Terms are sampled from a model's alignments, so a plain model is trained first."""

from collections.abc import Callable
from dataclasses import replace

from termweave.checkpoints.loading import load_checkpoint
from termweave.errors import InputError
from termweave.glossary.glossary import Glossary
from termweave.training.finetuning.run import Finetuning
from termweave.training.loop.state import Progress
from termweave.training.recipes.finetuning import Tuning, TuningRecipe
from termweave.training.recipes.recipe import Budget, Recipe, Sampling, TransformerSettings
from termweave.training.run import Build, train
from termweave.training.scratch import from_scratch
from termweave.training.workspace import TrainingJob, Workspace

PLAIN_FOLDER = "plain"
Run = Callable[[TrainingJob, Build], Progress]


def train_with_terms(
    job: TrainingJob,
    recipe: TuningRecipe,
    glossary: Glossary | None,
    run: Run = train,
) -> Progress:
    plain, recipe = _split(job, recipe)
    # Once the second stage has begun, its start must stay as it is, even under a longer budget.
    if not Workspace(job).state.exists():
        run(plain, from_scratch)
    elif not plain.folder.exists():
        raise InputError("holds a run that began without --terms; repeat its command or name a new folder", job.folder)
    tuning = Finetuning(load_checkpoint(plain.folder), glossary)
    return run(tuning.identify(replace(job, recipe=recipe)), tuning)


def _split(job: TrainingJob, recipe: TuningRecipe) -> tuple[TrainingJob, TuningRecipe]:
    """The job of the plain stage, and the recipe that continues its model. They share the budget."""
    if not isinstance(recipe.model, TransformerSettings):
        raise InputError("--terms needs a Transformer, such as the preset transformer-tiny")
    share = recipe.terms.stage
    plain = Recipe(**{name: getattr(recipe, name) for name in Recipe.model_fields})
    plain = plain.model_copy(update={"budget": _part(recipe.budget, 1 - share)})
    changes = {
        "model": None,
        "budget": _part(recipe.budget, share),
        "sampling": Sampling(),
        "optimiser": recipe.optimiser.model_copy(update={"rate": recipe.optimiser.rate / 2}),
        "validation": recipe.validation.model_copy(update={"times": max(1, round(recipe.validation.times * share))}),
        "tuning": Tuning(**{"dropout": recipe.model.dropout, **recipe.tuning.model_dump(exclude_unset=True)}),
    }
    return replace(job, recipe=plain, folder=job.folder / PLAIN_FOLDER), recipe.model_copy(update=changes)


def _part(budget: Budget, share: float) -> Budget:
    return Budget(
        minutes=budget.minutes and budget.minutes * share,
        steps=budget.steps and max(1, round(budget.steps * share)),
        epochs=budget.epochs and budget.epochs * share,
    )
