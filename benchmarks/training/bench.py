"""What the training benchmarks share: their data, and runs that resume."""

import platform
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from termweave.cli.training import run_job
from termweave.corpora import Pair, read_pairs
from termweave.training.loop.state import Progress
from termweave.training.recipes.files import read_recipe
from termweave.training.recipes.recipe import Recipe
from termweave.training.scratch import from_scratch
from termweave.training.workspace import TrainingJob

Result = dict[str, Any]
Row = tuple[str, Callable[[], Result]]  # a label, and how to measure it
TARGETS = {"multi30k": "de", "europarl": "fr", "hansards": "fr"}  # the source is always English


@dataclass(frozen=True)
class Bench:
    options: Namespace
    results: Path

    def pairs(self, corpus: str, part: str) -> list[Pair]:
        folder, target = getattr(self.options, corpus), TARGETS[corpus]
        paths = [next(folder.glob(f"{part}.{language}*")) for language in ("en", target)]
        return list(islice(read_pairs(paths, "en", target), self.options.lines))

    def files(self, corpus: str, part: str) -> list[Path]:
        """Plain line-parallel copies, cut to --lines."""
        paths = [self.options.work / corpus / f"{part}.{language}" for language in ("en", TARGETS[corpus])]
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        for path, side in zip(paths, zip(*self.pairs(corpus, part), strict=True), strict=True):
            path.write_text("".join(f"{line}\n" for line in side), encoding="utf-8")
        return paths

    def minutes(self, minutes: float) -> str:
        return f"budget.minutes={minutes * self.options.share}"

    def steps(self, steps: int) -> str:
        return f"budget.steps={max(2, round(steps * self.options.share))}"

    def train(self, name: str, corpus: str, preset: str, settings: Sequence[str]) -> tuple[TrainingJob, Progress]:
        recipe = read_recipe(preset, [*settings, *["validation.times=1"] * bool(self.options.lines)], Recipe)
        dev = self.files(corpus, "val") if corpus == "multi30k" else ()
        job = TrainingJob(recipe, "en", TARGETS[corpus], self.files(corpus, "train"), dev, self.options.work / name)
        return job, run_job(job, from_scratch)

    def conditions(self) -> Result:
        cpuinfo = Path("/proc/cpuinfo")
        names = [line for line in cpuinfo.read_text().splitlines() if "model name" in line] if cpuinfo.exists() else []
        cpu = names[0].partition(": ")[2] if names else platform.processor()
        shortened = {"share": self.options.share, "lines": self.options.lines}
        return {"cpu": cpu, "threads": torch.get_num_threads(), "torch": torch.__version__, **shortened}
