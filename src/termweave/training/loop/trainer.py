"""The training loop: the budget, validation, checkpoints, and the choice of the weights to keep."""

import time
from collections import Counter

from termweave.training.data.batching import plan_epoch
from termweave.training.learner import Learner
from termweave.training.loop.cluster import Cluster
from termweave.training.loop.curve import draw_curve
from termweave.training.loop.optimiser import Tensors
from termweave.training.loop.state import Progress, Validation, read_tensors, write_tensors
from termweave.training.loop.stepper import Stepper
from termweave.training.workspace import Workspace


class Observer:
    """Told how a run goes, on the leading process. This one does nothing with it."""

    def prepared(self, learner: Learner, dropped: Counter[str], progress: Progress) -> None: ...

    def stepped(self, progress: Progress, spent: float) -> None: ...

    def validated(self, validation: Validation, is_best: bool) -> None: ...

    def finished(self, progress: Progress) -> None: ...


class Trainer:
    """Files are written in an order that leaves a run to resume at every moment: snapshot, state, model, clean-up."""

    def __init__(
        self, learner: Learner, workspace: Workspace, cluster: Cluster, observer: Observer, started: float
    ) -> None:
        self._learner, self._workspace, self._cluster, self._observer = learner, workspace, cluster, observer
        self._recipe = workspace.job.recipe
        self._stepper = Stepper(learner, self._recipe, cluster)
        self.progress = Progress()
        if workspace.state.exists():
            tensors, self.progress = read_tensors(workspace.state)
            self._stepper.load(tensors)
            self._stepper.scaler.load_state_dict(self.progress.scaler)
        self._clock_zero = started - self.progress.seconds
        self._saved_at = self._seconds()
        self._plan_epoch()

    def run(self) -> Progress:
        recipe, progress = self._recipe, self.progress
        dropped = self._workspace.dropped() + Counter({"too long": self._learner.corpus.skipped})
        self._observer.prepared(self._learner, dropped, progress)
        ending = f"{recipe.budget.model_dump_json()} {recipe.validation.patience}"
        if progress.ended_with != ending:
            self._train()
            if self._cluster.leads:
                self._try_average()
                progress.ended_with = ending
                self._save()
        if self._cluster.leads:
            self._update_folder(read_tensors(self._workspace.folder / progress.best.snapshot)[0])
        self._observer.finished(progress)
        return self._cluster.from_leader(progress)

    def _train(self) -> None:
        recipe, progress = self._recipe, self.progress
        if recipe.validation.at_start and not progress.validations:
            self._validate()
        if not progress.step:
            progress.preparing_seconds = self._seconds()
        spent = self._spent() if progress.step else 0.0
        while spent < 1 and not progress.stalled(recipe.validation.patience):
            self._step(recipe.schedule.share_of_peak(max(spent, self._counted_share(0.5))))
            before, spent = spent, max(spent, self._spent())
            self._observer.stepped(progress, spent)
            if int(spent * recipe.validation.times) > int(before * recipe.validation.times):
                self._validate()
            elif self._cluster.leads and self._seconds() - self._saved_at >= recipe.save_seconds:
                self._save()
        if not progress.validations or progress.validations[-1].step < progress.step:  # the budget has been cut
            self._validate()

    def _step(self, rate: float) -> None:
        progress, started = self.progress, time.monotonic()
        loss, tokens = self._stepper.step(progress.step, *self._plan[progress.batch], rate)
        progress.training_seconds += time.monotonic() - started
        progress.step += 1
        progress.batch += 1
        progress.tokens += tokens
        progress.recent_loss += loss
        progress.recent_tokens += tokens
        if progress.batch == len(self._plan):
            progress.epoch, progress.batch = progress.epoch + 1, 0
            self._plan_epoch()

    def _plan_epoch(self) -> None:
        frame = self._learner.frame
        marks = {*frame.source_prefix, *frame.source_suffix, *frame.start, frame.end}
        marks.add(self._learner.checkpoint.target_vocabulary.unknown)
        self._plan = plan_epoch(self._learner.corpus, self._recipe, self.progress.epoch, marks)

    def _seconds(self) -> float:
        return time.monotonic() - self._clock_zero

    def _counted_share(self, steps_ahead: float) -> float:
        budget, progress = self._recipe.budget, self.progress
        steps = progress.step + steps_ahead
        epochs = progress.epoch + (progress.batch + steps_ahead) / len(self._plan)
        return max(steps / budget.steps if budget.steps else 0, epochs / budget.epochs if budget.epochs else 0)

    def _spent(self) -> float:
        """The share of the budget that is gone, by whichever limit is nearest."""
        minutes, progress = self._recipe.budget.minutes, self.progress
        progress.seconds = self._seconds()
        timed = 0.0
        if minutes:
            # The last validation, and that of the average, must fit in too.
            available = 60 * minutes - progress.preparing_seconds - 2.5 * progress.validating_seconds
            timed = (progress.seconds - progress.preparing_seconds) / available if available > 0 else 1.0
            timed = self._cluster.from_leader(timed)
        return min(1.0, max(timed, self._counted_share(0)))

    def _validate(self) -> None:
        if self._cluster.leads:
            self._evaluate(self._stepper.weights(), averaged=1)
        self.progress.validations = self._cluster.from_leader(self.progress.validations)

    def _try_average(self) -> None:
        latest = self.progress.singles[-self._recipe.validation.average :]
        latest = [one for one in latest if one.step]
        if len(latest) > 1 and self.progress.validations[-1].averaged == 1:
            snapshots = (read_tensors(self._workspace.folder / one.snapshot)[0] for one in latest)
            total = next(snapshots)
            for snapshot in snapshots:
                for name, tensor in snapshot.items():
                    total[name] += tensor
            self._evaluate({name: tensor / len(latest) for name, tensor in total.items()}, len(latest))

    def _evaluate(self, weights: Tensors, averaged: int) -> None:
        settings, progress, started = self._recipe.validation, self.progress, self._seconds()
        with self._learner.with_weights(weights):
            loss, score = self._learner.validate(self._workspace.validation_pairs(), settings)
        training_loss = progress.recent_loss / progress.recent_tokens if progress.recent_tokens else None
        validation = Validation(progress.step, self._seconds(), training_loss, loss, score, averaged)
        progress.validations.append(validation)
        progress.recent_loss, progress.recent_tokens = 0.0, 0
        write_tensors(self._workspace.folder / validation.snapshot, weights)
        self._save()
        self._update_folder(weights if progress.best is validation else None)
        progress.validating_seconds = self._seconds() - started
        self._observer.validated(validation, progress.best is validation)

    def _save(self) -> None:
        self.progress.seconds = self._seconds()
        self.progress.scaler = self._stepper.scaler.state_dict()
        write_tensors(self._workspace.state, self._stepper.tensors(), self.progress)
        self._saved_at = self._seconds()

    def _update_folder(self, best_weights: Tensors | None) -> None:
        """Bring the model and the learning curve up to date, and remove the snapshots that are no longer needed."""
        folder, progress = self._workspace.job.folder, self.progress
        if best_weights is not None:
            with self._learner.with_weights(best_weights):
                self._learner.save(folder)
        draw_curve(folder / "learning-curve.svg", progress, self._recipe.validation.metric)
        needed = {one.snapshot for one in (progress.best, *progress.singles[-self._recipe.validation.average :])}
        for path in self._workspace.folder.glob("snapshot-*"):
            if path.name not in needed:
                path.unlink()
