"""Interruptions, full disks and several processes leave the same weights."""

import errno
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
from support.training import stored_weights, toy_arguments, toy_job, toy_pairs

from termweave.errors import InputError
from termweave.training.learner import Learner
from termweave.training.loop.state import read_tensors
from termweave.training.run import train

ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}
SAMPLED = ("vocabulary.kind=words", "model.tied=none", "sampling.tau=40", "sampling.negatives=5")
MANY_WORDS = [(f"{source} a{n % 150}", f"{target} b{n % 150}") for n, (source, target) in enumerate(toy_pairs(300))]


def assert_same_weights(first, second, tolerance=0):
    for read in (stored_weights, lambda folder: read_tensors(folder / "training" / "state.safetensors")[0]):
        expected, found = read(first), read(second)
        assert found.keys() == expected.keys()
        for name in expected:
            np.testing.assert_allclose(found[name], expected[name], atol=tolerance, rtol=0, err_msg=name)


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    settings = "budget.steps=30", "validation.times=2", "save_seconds=0"
    command = [
        sys.executable,
        "-m",
        "termweave",
        *toy_arguments(tmp_path, "transformer-tiny", *settings, name="killed"),
    ]
    with subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": str(torch.get_num_threads())}) as process:
        while process.poll() is None and not (tmp_path / "killed" / "model.json").exists():
            time.sleep(0.01)
        process.kill()
    assert 15 <= read_tensors(tmp_path / "killed" / "training" / "state.safetensors")[1].step < 30
    for name in ("whole", "killed"):
        train(toy_job(tmp_path, "transformer-tiny", *settings, name=name))
    assert_same_weights(tmp_path / "whole", tmp_path / "killed")


@pytest.fixture
def quick_validation(monkeypatch, loss_only_validation):
    monkeypatch.setattr(Learner, "validate", lambda self, *_: (self.network.output.weight.sum().item(), 0.0))


def test_a_run_resumes_from_the_middle_of_any_write(tmp_path, monkeypatch, quick_validation):
    settings = *SAMPLED, "budget.steps=4", "validation.times=2", "save_seconds=0"
    job, moments = toy_job(tmp_path, "luong", *settings, pairs=MANY_WORDS), []
    monkeypatch.setattr(
        os, "fsync", lambda _: moments.append(shutil.copytree(job.folder, tmp_path / str(len(moments))))
    )
    expected = [(one.step, one.loss) for one in train(job).validations]
    monkeypatch.setattr(os, "fsync", lambda _: None)
    assert len(moments) > 20
    for folder in moments:
        assert [(one.step, one.loss) for one in train(replace(job, folder=folder)).validations] == expected
        assert_same_weights(job.folder, folder)
        assert not list(folder.rglob("*.part"))


def test_a_full_disk_leaves_the_last_checkpoint_and_model_whole(tmp_path, monkeypatch, quick_validation):
    settings = "budget.steps=6", "validation.times=3", "optimiser.kind=adadelta", "optimiser.rate=1"
    whole, job = (toy_job(tmp_path, "bahdanau", *settings, name=name) for name in ("whole", "full"))

    def fill_up(_):
        if (job.folder / "training" / "snapshot-4-1.safetensors").exists():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"state.safetensors.*No space left"):
        patch.setattr(os, "fsync", fill_up)
        train(job)
    assert read_tensors(job.folder / "training" / "state.safetensors")[1].step == 2
    assert stored_weights(job.folder)
    train(job)
    train(whole)
    assert_same_weights(whole.folder, job.folder)


def test_a_run_of_the_first_format_goes_on_with_the_defaults_that_it_had(tmp_path, quick_validation):
    def extended(name, *settings):
        return toy_job(tmp_path, "luong", *SAMPLED[:3], "budget.steps=4", *settings, name=name, pairs=MANY_WORDS)

    former = "sampling.whole_batches=false", "sampling.correction=false", "model.reverse_source=true"
    for name in ("today", "released"):
        train(extended(name, *former, "budget.steps=2"))
    with pytest.raises(InputError, match="reverse_source = True, not False"):
        train(extended("today"))
    manifest = json.loads((path := tmp_path / "released" / "training" / "run.json").read_text())
    del manifest["run"]["sampling.whole_batches"], manifest["run"]["sampling.correction"]
    path.write_text(json.dumps(manifest | {"format": 1}))
    train(extended("today", *former))
    train(extended("released"))
    assert_same_weights(tmp_path / "today", tmp_path / "released")


# SGD, as Adam would blow rounding errors in gradients near zero up to whole steps.
EXACT = ("budget.steps=8", "model.dropout=0", "optimiser.kind=sgd", "optimiser.rate=0.5", "validation.average=1")


def test_two_processes_learn_what_one_does(tmp_path, loss_only_validation):
    settings = *EXACT, *SAMPLED, "validation.times=2"
    progress = train(toy_job(tmp_path, "transformer-tiny", *settings, name="one"))
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    arguments = toy_arguments(tmp_path, "transformer-tiny", *settings, "batch.parts=2", name="two")
    subprocess.run([*torchrun, "--nproc-per-node=2", "-m", "termweave", *arguments], env=ONE_THREAD, check=True)
    assert progress.validations[1].loss < progress.validations[0].loss
    assert_same_weights(tmp_path / "one", tmp_path / "two", tolerance=1e-5)


def test_a_batch_in_more_parts_than_sentences_gives_the_same_update(tmp_path, loss_only_validation):
    for name, parts in (("whole", 1), ("parts", 4)):
        train(toy_job(tmp_path, "luong", *EXACT, "batch.sentences=3", f"batch.parts={parts}", name=name))
    assert_same_weights(tmp_path / "whole", tmp_path / "parts", tolerance=1e-5)
