"""What `train` and `finetune` share: their options, and running a job."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from termweave.cli.options import Encoding, OptionalSource, OptionalTarget, load_glossaries
from termweave.cli.outputs import Guard
from termweave.cli.project import guard_of
from termweave.corpora import Pair, read_pairs
from termweave.errors import InputError
from termweave.files import StrPath
from termweave.glossary.glossary import Glossary
from termweave.languages.codes import normalise
from termweave.projects.memory import peoples_pairs
from termweave.projects.project import Project

if TYPE_CHECKING:
    from termweave.training.loop.state import Progress
    from termweave.training.recipes.finetuning import TuningRecipe
    from termweave.training.run import Build
    from termweave.training.workspace import TrainingJob


@dataclass(frozen=True, slots=True)
class TrainingOptions:
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The model. The same command resumes it.")]
    source: OptionalSource = None
    target: OptionalTarget = None
    train: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Two line-parallel files, source first; or TMX, TSV, PO, XLIFF or termweave.toml."),
    ] = None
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

    def pair(self) -> tuple[str, str]:
        """A project settles the source language, and the target too if it has only one."""
        source, target = self.source, self.target
        if path := next(filter(is_project, self.train or ()), None):
            settings = Project.open(path).settings
            if not target and len(settings.targets) > 1:
                raise InputError(f"a model learns one language: name {' or '.join(settings.targets)} with --to", path)
            source, target = source or settings.source, target or next(iter(settings.targets))
        if not source or not target:
            raise InputError("name the two languages, with --from and --to")
        return normalise(source), normalise(target)

    def prepare(self, recipe: "TuningRecipe", *inputs: StrPath | None) -> tuple["TrainingJob", Glossary | None]:
        """The job and its terms. `inputs` are what else the command reads."""
        from termweave.training.workspace import TrainingJob

        if not self.train:
            raise InputError("name the translations to learn from, with --train")
        files = [*self.train, *(self.dev or ())]
        projects = (guard_of(Project.open(path)) for path in filter(is_project, files))
        for guard in (Guard(*files, *(self.glossary or ()), *inputs), *projects):
            guard.claim(self.output, *self.output.glob("training/**/*"))
        if self.glossary and not recipe.terms.chosen:
            raise InputError("--glossary gives the terms to train with, so it needs --terms, such as --terms vectors")
        pair = self.pair()
        job = TrainingJob(recipe, *pair, self.train, self.dev or (), self.output, self.device, read=read_corpus)
        return job, load_glossaries(self.glossary, *pair) if self.glossary else None


def is_project(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".toml"


def read_corpus(paths: Sequence[StrPath], source: str, target: str) -> Iterator[Pair]:
    """As `read_pairs`, and of a project file, the translations that people have made or confirmed."""
    for are_projects, group in groupby(paths, is_project):
        if not are_projects:
            yield from read_pairs(list(group), source, target)
            continue
        for path in group:
            yield from peoples_pairs(Project.open(Path(path)), source, target)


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
