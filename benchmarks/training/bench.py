"""What the training benchmarks share: their data, and runs that resume."""

import json
import platform
import re
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import torch

from termweave.cli.training import run_job
from termweave.corpora import Pair, read_pairs
from termweave.files import write_atomically
from termweave.training.loop.state import Progress
from termweave.training.recipes.files import read_recipe
from termweave.training.recipes.recipe import Recipe
from termweave.training.scratch import from_scratch
from termweave.training.workspace import TrainingJob

Result = dict[str, Any]
TARGETS = {"multi30k": "de", "europarl": "fr", "hansards": "fr"}  # the source is always English


class Row(NamedTuple):
    label: str
    measure: Callable[[], Result]
    needs: Sequence[str] = ()  # the labels of the figure's rows that come first, unless --only leaves them out


@dataclass(frozen=True)
class Bench:
    options: Namespace
    results: Path
    work: Path  # one figure's own

    def pairs(self, corpus: str, part: str) -> list[Pair]:
        return list(islice(read_pairs(self._originals(corpus, part), "en", TARGETS[corpus]), self.options.lines))

    def files(self, corpus: str, part: str, most: int | None = None) -> list[Path]:
        """Line-parallel files, cut to `most` lines and to --lines."""
        if not (most or self.options.lines):
            return self._originals(corpus, part)
        paths = [self.work / corpus / f"{part}.{language}" for language in ("en", TARGETS[corpus])]
        for path, side in zip(paths, zip(*self.pairs(corpus, part)[:most], strict=True), strict=True):
            _write(path, "".join(f"{line}\n" for line in side))
        return paths

    def keep(self, name: str, translations: Sequence[str]) -> None:
        """For the rows that compare runs."""
        _write(self._translations(name), json.dumps(translations))

    def kept(self, name: str) -> list[str] | None:
        return json.loads(path.read_bytes()) if (path := self._translations(name)).exists() else None

    def folder(self, name: str) -> Path:
        return self.work / _slug(name)

    def minutes(self, minutes: float) -> str:
        return f"budget.minutes={minutes * self.options.share}"

    def steps(self, steps: int) -> str:
        return f"budget.steps={max(2, round(steps * self.options.share))}"

    def train(
        self, name: str, corpus: str, preset: str, settings: Sequence[str], pairs: int | None = None
    ) -> tuple[TrainingJob, Progress]:
        recipe = read_recipe(preset, [*settings, *["validation.times=1"] * bool(self.options.lines)], Recipe)
        dev = self.files(corpus, "val") if corpus == "multi30k" else ()
        train = self.files(corpus, "train", pairs)
        job = TrainingJob(recipe, "en", TARGETS[corpus], train, dev, self.folder(name), self.options.device)
        return job, run_job(job, from_scratch)

    def conditions(self) -> Result:
        cpuinfo = Path("/proc/cpuinfo")
        names = [line for line in cpuinfo.read_text().splitlines() if "model name" in line] if cpuinfo.exists() else []
        cpu = names[0].partition(": ")[2] if names else platform.processor()
        shortened = {"share": self.options.share, "lines": self.options.lines}
        gpu = {"gpu": torch.cuda.get_device_name()} if self.options.device == "cuda" else {}
        return {"cpu": cpu, **gpu, "threads": torch.get_num_threads(), "torch": torch.__version__, **shortened}

    def _translations(self, name: str) -> Path:
        return self.work / "translations" / f"{_slug(name)}.json"

    def _originals(self, corpus: str, part: str) -> list[Path]:
        return [next(getattr(self.options, corpus).glob(f"{part}.{side}*")) for side in ("en", TARGETS[corpus])]


def _slug(name: str) -> str:
    return re.sub(r"\W+", "-", name)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_atomically(path) as file:
        file.write(text.encode())
