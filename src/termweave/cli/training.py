"""What `train` and `finetune` share: their options, and running a job."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from termweave.cli.options import Encoding, Source, Target, load_glossaries
from termweave.cli.outputs import Guard
from termweave.errors import InputError
from termweave.glossary.glossary import Glossary
from termweave.languages.codes import normalise

if TYPE_CHECKING:
    from termweave.training.loop.state import Progress
    from termweave.training.recipes.finetuning import TuningRecipe
    from termweave.training.run import Build
    from termweave.training.workspace import TrainingJob


@dataclass(frozen=True, slots=True)
class TrainingOptions:
    source: Source
    target: Target
    train: Annotated[
        list[Path], Option(metavar="FILE", help="Two line-parallel files, source first; or TMX, TSV, PO or XLIFF.")
    ]
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The model. The same command resumes it.")]
    dev: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Validation pairs, as for --train; else some are held out.")
    ] = None
    terms: Annotated[
        Literal["off", "switch", "append", "termmind", "vectors"] | None,
        Option(case_sensitive=False, help="Teach the model this way of being given terms."),
    ] = None
    glossary: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Train with these terms, not with phrases found by alignment.")
    ] = None
    encoding: Encoding = None
    minutes: Annotated[float | None, Option(help="Fit the schedule to this time, not to the recipe's budget.")] = None
    steps: Annotated[int | None, Option(help="Fit the schedule to this many updates.")] = None
    seed: Annotated[int | None, Option(help="Decides the first weights, the order of batches and dropout.")] = None
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change the recipe, as in model.dropout=0.2.")
    ] = None
    device: Annotated[Literal["cpu", "cuda"], Option(help="cuda trains in mixed precision.")] = "cpu"

    def recipe_changes(self) -> list[str]:
        """`--set`, and the options that are short for it."""
        short = {"budget.minutes": self.minutes, "budget.steps": self.steps, "seed": self.seed}
        short_forms = (short | {"terms.method": self.terms}).items()
        return [*(self.settings or ()), *(f"{key}={value}" for key, value in short_forms if value is not None)]

    @property
    def pair(self) -> tuple[str, str]:
        return normalise(self.source), normalise(self.target)

    def prepare(self, recipe: "TuningRecipe", model: str | None = None) -> tuple["TrainingJob", Glossary | None]:
        """The job and its terms. `model` is the one that it starts from."""
        from termweave.training.workspace import TrainingJob

        guard = Guard(*self.train, *(self.dev or ()), *(self.glossary or ()), model)
        guard.claim(self.output, *self.output.glob("training/**/*"))
        if self.glossary and not recipe.terms.chosen:
            raise InputError("--glossary gives the terms to train with, so it needs --terms, such as --terms vectors")
        job = TrainingJob(recipe, *self.pair, self.train, self.dev or (), self.output, self.device)
        return job, load_glossaries(self.glossary, *self.pair) if self.glossary else None


def with_training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of options, so it is shown the fields in place of the command's first parameter."""
    shared = inspect.signature(TrainingOptions).parameters
    _, *own = inspect.signature(command).parameters.values()

    def expanded(**values: Any) -> None:
        command(TrainingOptions(**{name: values.pop(name) for name in shared}), **values)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *shared.values())]
    vars(expanded)["__signature__"], expanded.__doc__ = inspect.Signature(parameters), command.__doc__
    return expanded


def run_job(job: "TrainingJob", build: "Build") -> "Progress":
    from termweave.cli.training_display import TrainingDisplay
    from termweave.training.run import train

    with (display := TrainingDisplay(job)).live:
        return train(job, build, display)
