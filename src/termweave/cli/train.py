"""`termweave train`, and the options and the display that `finetune` shares with it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from termweave.errors import require_torch
from termweave.languages import normalise

if TYPE_CHECKING:
    from termweave.training.run import Build
    from termweave.training.state import Progress
    from termweave.training.workspace import Job

Source = Annotated[str, Option("--from", metavar="LANG", help="The source language, such as en.")]
Target = Annotated[str, Option("--to", metavar="LANG", help="The target language, such as de.")]
Train = Annotated[
    list[Path],
    Option("--train", metavar="FILE", help="Two line-parallel files, source first; or TMX, TSV, PO or XLIFF."),
]
Dev = Annotated[
    list[Path] | None,
    Option("--dev", metavar="FILE", help="Validation pairs, as for --train. Without them, some pairs are held out."),
]
Output = Annotated[Path, Option("-o", "--output", metavar="DIR", help="The model folder. The same command resumes it.")]
Minutes = Annotated[float | None, Option(help="Fit the schedule to this time, in place of the recipe's budget.")]
Steps = Annotated[int | None, Option(help="Fit the schedule to this many updates, in place of the recipe's budget.")]
Seed = Annotated[int | None, Option(help="Decides the first weights, the order of batches and dropout.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change the recipe, as in model.dropout=0.2.")
]
TrainingDevice = Annotated[Literal["cpu", "cuda"], Option(help="cuda trains in mixed precision.")]


def command(
    recipe: Annotated[
        str, Argument(metavar="PRESET|RECIPE.toml", help="Such as transformer-tiny, bahdanau, luong or rnnencdec.")
    ],
    source: Source,
    target: Target,
    train: Train,
    output: Output,
    dev: Dev = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Seed = None,
    settings: Settings = None,
    device: TrainingDevice = "cpu",
) -> None:
    """Train a new model on parallel text."""
    require_torch("training")
    from termweave.training.recipe import Recipe
    from termweave.training.recipe_files import read_recipe
    from termweave.training.scratch import from_scratch
    from termweave.training.workspace import Job

    chosen = read_recipe(recipe, all_settings(settings, minutes, steps, seed), Recipe)
    run_job(Job(chosen, normalise(source), normalise(target), train, dev or (), output, device), from_scratch)


def all_settings(settings: list[str] | None, minutes: float | None, steps: int | None, seed: int | None) -> list[str]:
    """`--set`, and the options that are short for it."""
    options = {"budget.minutes": minutes, "budget.steps": steps, "seed": seed}
    return [*(settings or ()), *(f"{key}={value}" for key, value in options.items() if value is not None)]


def run_job(job: "Job", build: "Build") -> "Progress":
    from termweave.cli.training_display import TrainingDisplay
    from termweave.training.run import train

    with TrainingDisplay(job) as display:
        return train(job, build, display)
