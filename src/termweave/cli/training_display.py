"""Training's progress on standard error: a live bar on a terminal, and a line for each validation."""

import time
from collections import Counter
from contextlib import nullcontext
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bar

from termweave.training.learner import Learner
from termweave.training.loop.curve import METRIC_NAMES
from termweave.training.loop.state import Progress, Validation
from termweave.training.loop.trainer import Observer
from termweave.training.workspace import TrainingJob

_LOG_SECONDS = 60  # between lines of progress, where there is no terminal for the bar


class TrainingDisplay(Observer):
    def __init__(self, job: TrainingJob) -> None:
        self._job = job
        self._metric = METRIC_NAMES[job.recipe.validation.metric]
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        columns = BarColumn(20), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
        self._bar = Bar(*columns, console=self._console, transient=True, refresh_per_second=1)
        self._task = self._bar.add_task("preparing the corpus", total=None)
        self._logged_at = time.monotonic()
        self.live = self._bar if self._console.is_terminal else nullcontext()  # the bar shows while this is entered

    def prepared(self, learner: Learner, dropped: Counter[str], progress: Progress) -> None:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in dropped.most_common())
        self._say(f"Training on {len(learner.corpus):,} pairs; dropped {reasons or 'none'}.")
        if not self._job.dev:
            self._say(f"Validating on pairs held out in {self._job.folder / 'training' / 'dev.tsv'}.")
        sizes = len(learner.checkpoint.source_vocabulary.pieces), len(learner.checkpoint.target_vocabulary.pieces)
        parameters = sum(parameter.numel() for parameter in learner.trainable().values())
        self._say("Vocabularies of {:,} and {:,} tokens; {:,} parameters in each update.".format(*sizes, parameters))
        if progress.step:
            self._say(f"Resuming after step {progress.step:,}.")

    def stepped(self, progress: Progress, spent: float) -> None:
        loss, speed = progress.recent_loss / progress.recent_tokens, progress.tokens / progress.training_seconds
        status = f"step {progress.step:,}, epoch {progress.epoch + 1}, loss {loss:.2f}, {speed:,.0f} tokens/s"
        self._bar.update(self._task, description=status, completed=spent, total=1)
        if not self._console.is_terminal and time.monotonic() - self._logged_at > _LOG_SECONDS:
            self._say(f"{spent:.0%}: {status}")

    def validated(self, validation: Validation, is_best: bool) -> None:
        result = f"validation loss {validation.loss:.3f}, {self._metric} {validation.score:.1f}"
        self._say(f"{timedelta(seconds=round(validation.seconds))} {_name(validation)}: {result}{' *' * is_best}")

    def finished(self, progress: Progress) -> None:
        if progress.stalled(patience := self._job.recipe.validation.patience):
            self._say(f"Stopped: {patience} validations brought no improvement.")
        best = progress.best
        self._say(f"{self._job.folder} holds the best model, {_name(best)}, with {self._metric} {best.score:.1f}.")

    def _say(self, line: str) -> None:
        self._console.print(line)
        self._logged_at = time.monotonic()


def _name(validation: Validation) -> str:
    count = validation.averaged
    return f"the mean of the last {count} snapshots" if count > 1 else f"step {validation.step:,}"
