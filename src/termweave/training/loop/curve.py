"""The learning curve."""

from pathlib import Path

from termweave.files import write_atomically
from termweave.training.loop.state import Progress

METRIC_NAMES = {"bleu": "BLEU", "chrf": "chrF"}


def draw_curve(path: Path, progress: Progress, metric: str) -> None:
    from matplotlib.figure import Figure

    singles = progress.singles
    trained = [(one.step, one.training_loss) for one in singles if one.training_loss is not None]
    steps = [one.step for one in singles]
    figure = Figure(figsize=(10, 4))
    losses, scores = figure.subplots(1, 2, gridspec_kw={"left": 0.07, "right": 0.98, "top": 0.95, "bottom": 0.13})
    losses.plot(steps, [one.loss for one in singles], marker=".", label="validation")
    losses.plot(*zip(*trained, strict=True), marker=".", label="training, with dropout and smoothing")
    losses.set(xlabel="step", ylabel="loss per token")
    scores.plot(steps, [one.score for one in singles], marker=".", label="validation")
    for one in progress.validations:
        if one.averaged > 1:
            scores.plot(one.step, one.score, "*", markersize=10, label=f"mean of {one.averaged} snapshots")
    scores.set(xlabel="step", ylabel=METRIC_NAMES[metric])
    for axes in (losses, scores):
        axes.grid(alpha=0.3)
        axes.legend()
    with write_atomically(path) as file:
        figure.savefig(file, format="svg")
