import itertools
import time

import numpy as np
import pytest
import torch
from support.training import SMALL, stored_weights, toy_job

from termweave.errors import InputError
from termweave.training.learner import Learner
from termweave.training.loop.state import read_tensors
from termweave.training.loop.stepper import Stepper
from termweave.training.recipes.files import presets
from termweave.training.run import train
from termweave.training.scratch import from_scratch
from termweave.training.workspace import Workspace

pytestmark = pytest.mark.usefixtures("loss_only_validation")


def script_validations(monkeypatch, *results):
    results = iter(results)
    monkeypatch.setattr(Learner, "validate", lambda *_: next(results))


def snapshot(job, validation):
    return read_tensors(job.folder / "training" / validation.snapshot)[0]


def test_training_stops_when_neither_loss_nor_score_improves_and_keeps_the_best(tmp_path, monkeypatch):
    script_validations(monkeypatch, (3, 10), (2, 20), (2.5, 15), (1, 15), (1.5, 19), (1.5, 18), (1.5, 17))
    job = toy_job(tmp_path, "luong", "budget.steps=20", "validation.times=10", "validation.patience=2")
    progress = train(job)
    assert (progress.step, progress.best.step) == (12, 4)
    np.testing.assert_array_equal(
        stored_weights(job.folder)["combine.weight"], snapshot(job, progress.best)["combine.weight"]
    )
    assert len(list(job.folder.glob("training/snapshot-*"))) == 4


def test_the_mean_of_the_last_snapshots_is_kept_if_it_is_better(tmp_path, monkeypatch):
    script_validations(monkeypatch, *((1, score) for score in range(5)))
    job = toy_job(tmp_path, "luong", "budget.steps=8", "validation.times=4", "validation.average=3")
    mean = np.mean([snapshot(job, one)["combine.weight"] for one in train(job).validations[1:4]], axis=0)
    np.testing.assert_allclose(stored_weights(job.folder)["combine.weight"], mean, atol=1e-6)


def test_the_schedule_and_the_last_validations_fit_the_minutes(tmp_path, monkeypatch):
    clock, rates = [0.0], []

    def step(self, number, batch, partition, rate):
        clock[0] += 1
        rates.append(rate)
        return 1.0, 1

    def validate(*_, losses=itertools.count(0, -1)):  # noqa: B008
        clock[0] += 10
        return next(losses), 0.0

    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(Stepper, "step", step)
    monkeypatch.setattr(Learner, "validate", validate)
    train(toy_job(tmp_path, "luong", "budget.minutes=10", "validation.times=5"))
    assert 585 < clock[0] <= 600
    assert max(rates) > 0.99 and rates[-1] < 0.01


def test_a_finished_run_is_left_alone_and_a_larger_budget_extends_it(tmp_path):
    first = train(toy_job(tmp_path, "luong", "budget.steps=3"))
    assert train(toy_job(tmp_path, "luong", "budget.steps=3")).validations == first.validations
    assert [one.step for one in train(toy_job(tmp_path, "luong", "budget.steps=5")).singles] == [3, 5]


def test_the_first_weights_can_be_validated_too(tmp_path):
    job = toy_job(tmp_path, "luong", "budget.steps=20", "validation.at_start=true")
    assert [one.step for one in train(job).validations] == [0, 20]


def test_only_parameters_that_require_a_gradient_learn(tmp_path):
    before = {}

    def build(workspace):
        learner = from_scratch(workspace)
        learner.network.requires_grad_(False).decoder.requires_grad_(True)
        before.update({name: tensor.clone().numpy() for name, tensor in learner.network.state_dict().items()})
        return learner

    job = toy_job(tmp_path, "luong", "budget.steps=20")
    train(job, build)
    for name, weights in stored_weights(job.folder).items():
        assert (weights != before[name]).any() == name.startswith("decoder.")


@pytest.mark.parametrize("preset", SMALL)
@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_mixed_precision_follows_full_precision(tmp_path, preset, precision):
    """After only a few steps, different weights may round to the same loss."""
    full, mixed = (
        train(toy_job(tmp_path, preset, "budget.steps=20", f"optimiser.precision={name}", name=name)).best.loss
        for name in ("float32", precision)
    )
    assert full != mixed == pytest.approx(full, rel=0.05)


def test_a_second_run_is_kept_out_of_the_folder(tmp_path):
    job = toy_job(tmp_path, "luong", "budget.steps=1")
    with Workspace(job).claim(), pytest.raises(InputError, match="another run"):
        train(job)


@pytest.mark.parametrize("preset", [name for name in presets() if name not in SMALL])
def test_the_papers_presets_take_a_step(tmp_path, monkeypatch, preset):
    family = {"jean": "bahdanau", "transformer": "transformer-tiny"}.get(name := preset.split("-")[0], name)
    monkeypatch.setitem(SMALL, preset, SMALL[family])
    job = toy_job(tmp_path, preset, "budget.steps=2")
    assert train(job).step == 2
    assert all(torch.tensor(weights).isfinite().all() for weights in stored_weights(job.folder).values())
