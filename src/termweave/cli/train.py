"""`termweave train`, and the options and the display that `finetune` shares with it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from termweave.errors import InputError, require_torch
from termweave.languages.codes import normalise

if TYPE_CHECKING:
    from termweave.glossary.glossary import Glossary
    from termweave.training.loop.state import Progress
    from termweave.training.recipes.finetuning import TuningRecipe
    from termweave.training.run import Build
    from termweave.training.workspace import TrainingJob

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
Terms = Annotated[
    Literal["off", "switch", "append", "termmind", "vectors"] | None,
    Option(case_sensitive=False, help="Teach the model this way of being given terms."),
]
TermSources = Annotated[
    list[Path] | None,
    Option("--glossary", metavar="FILE", help="Train with these terms, and not with phrases found by word alignment."),
]


def command(
    recipe: Annotated[
        str, Argument(metavar="PRESET|RECIPE.toml", help="Such as transformer-tiny, bahdanau, luong or rnnencdec.")
    ],
    source: Source,
    target: Target,
    train: Train,
    output: Output,
    dev: Dev = None,
    terms: Terms = None,
    glossaries: TermSources = None,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Seed = None,
    settings: Settings = None,
    device: TrainingDevice = "cpu",
) -> None:
    """Train a new model on parallel text."""
    require_torch("training")
    from termweave.training.recipes.files import read_recipe
    from termweave.training.recipes.finetuning import TuningRecipe
    from termweave.training.scratch import from_scratch
    from termweave.training.terms.two_stages import train_with_terms
    from termweave.training.workspace import TrainingJob

    chosen = read_recipe(recipe, all_settings(settings, minutes, steps, seed, terms), TuningRecipe)
    job = TrainingJob(chosen, normalise(source), normalise(target), train, dev or (), output, device)
    glossary = term_glossary(glossaries, job, chosen)
    if chosen.terms.chosen:
        train_with_terms(job, chosen, glossary, run_job)
    else:
        run_job(job, from_scratch)


def term_glossary(paths: list[Path] | None, job: "TrainingJob", recipe: "TuningRecipe") -> "Glossary | None":
    from termweave.cli.glossary import load_glossaries

    if not paths:
        return None
    if not recipe.terms.chosen:
        raise InputError("--glossary gives the terms to train with, so it needs --terms, such as --terms vectors")
    return load_glossaries(paths, job.source, job.target)


def all_settings(
    settings: list[str] | None, minutes: float | None, steps: int | None, seed: int | None, terms: str | None
) -> list[str]:
    """`--set`, and the options that are short for it."""
    options = {"budget.minutes": minutes, "budget.steps": steps, "seed": seed, "terms.method": terms}
    return [*(settings or ()), *(f"{key}={value}" for key, value in options.items() if value is not None)]


def run_job(job: "TrainingJob", build: "Build") -> "Progress":
    from termweave.cli.training_display import TrainingDisplay
    from termweave.training.run import train

    with TrainingDisplay(job) as display:
        return train(job, build, display)
