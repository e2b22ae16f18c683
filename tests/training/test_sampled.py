import copy

import numpy as np
import pytest
import torch
from support.training import toy_job

from termweave.training.data.batching import Partition
from termweave.training.loop.cluster import Cluster
from termweave.training.loop.stepper import Stepper
from termweave.training.recipes.recipe import Sampling
from termweave.training.sampled import draw_rows, sampled_loss
from termweave.training.scratch import from_scratch
from termweave.training.workspace import Workspace


def test_the_gradient_weighs_each_sampled_word_by_its_energy_over_q():
    chance = np.random.default_rng(0)
    feature, weight, bias, q = (
        chance.normal(size=4),
        chance.normal(size=(6, 4)),
        chance.normal(size=6),
        chance.random(6),
    )
    importance = np.exp(weight @ feature + bias - np.log(q))
    expected = weight[2] - importance @ weight / importance.sum()
    features = torch.tensor(feature[None], dtype=torch.float32, requires_grad=True)
    sampled_loss(features, *map(torch.Tensor, (weight, bias, np.log(q))), torch.tensor([2]), 0.0).backward()
    np.testing.assert_allclose(-features.grad[0], expected, atol=1e-5)


def test_negatives_estimate_the_whole_denominator_without_bias():
    chance = np.random.default_rng(0)
    energies = chance.normal(size=300)
    draws = [draw_rows(np.arange(0, 60, 3), 300, 30, chance) for _ in range(300)]
    estimates = [np.exp(energies[rows] - log_q.numpy()).sum() for rows, log_q in draws]
    assert np.mean(estimates) == pytest.approx(np.exp(energies).sum(), rel=0.03)


def prepared(folder, preset, *settings):
    pairs = [(f"a{number} b{number} common", f"c{number} d{number} gemein") for number in range(100)]
    words = "vocabulary.kind=words", "vocabulary.least_count=1", "model.tied=none"
    job = toy_job(folder, preset, *words, "model.dropout=0", *settings, pairs=pairs)
    with (workspace := Workspace(job)).claim():
        return from_scratch(workspace), job.recipe


def partition_of(corpus, sentences):
    sides = (np.unique([2, 3, *(token for index in sentences for token in corpus[index][side])]) for side in (0, 1))
    return Partition(sentences, *sides)


@pytest.mark.parametrize("preset", ["bahdanau", "transformer-tiny"])
def test_only_the_partitions_rows_and_their_optimiser_state_change(tmp_path, preset):
    learner, recipe = prepared(tmp_path, preset, "sampling.tau=40", "optimiser.weight_decay=0.1")
    stepper = Stepper(learner, recipe, Cluster(torch.device("cpu")))
    first, second = (partition_of(learner.corpus, np.arange(start, start + 10)) for start in (0, 10))
    stepper.step(0, first.sentences, first, 1.0)
    before = copy.deepcopy(stepper.tensors())
    stepper.step(1, second.sentences, second, 1.0)
    after = stepper.tensors()

    def changed(name):
        return (before[name] != after[name]).any(1).nonzero()[:, 0].tolist()

    assert len(learner.network.output.weight) == 40 < len(after["output.weight"])
    for suffix in ("", "/exp_avg", "/exp_avg_sq"):
        assert changed(f"output.weight{suffix}") == list(second.target_tokens)
    assert changed("target_embedding.weight") == list(second.target_tokens)
    assert changed("source_embedding.weight") == list(second.source_tokens)


def test_a_sample_of_the_whole_vocabulary_trains_as_the_full_softmax_does(tmp_path):
    learner, recipe = prepared(tmp_path, "luong", "optimiser.kind=sgd", "optimiser.rate=1", "optimiser.weight_decay=0")
    results = []
    for sampling in (Sampling(), Sampling(tau=40, negatives=1000)):
        stepper = Stepper(
            copy.deepcopy(learner), recipe.model_copy(update={"sampling": sampling}), Cluster(torch.device("cpu"))
        )
        for step, start in enumerate((0, 10, 5)):
            partition = partition_of(learner.corpus, np.arange(start, start + 10))
            stepper.step(step, partition.sentences, partition, 1.0)
        results.append(stepper.weights())
    torch.testing.assert_close(*results)
