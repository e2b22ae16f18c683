import copy

import numpy as np
import pytest
import torch
from support.training import corpus_of, toy_job

from termweave.training.data.batching import Partition, plan_epoch
from termweave.training.loop.cluster import Cluster
from termweave.training.loop.stepper import Stepper
from termweave.training.recipes.recipe import Batch, Recipe, Sampling
from termweave.training.sampled import draw_rows, sampled_loss
from termweave.training.scratch import from_scratch
from termweave.training.workspace import Workspace


def test_the_gradient_weighs_each_sampled_word_by_its_energy_over_q_and_the_right_one_by_its_energy():
    chance = np.random.default_rng(0)
    feature, weight, bias, q = (
        chance.normal(size=4),
        chance.normal(size=(6, 4)),
        chance.normal(size=6),
        chance.random(6),
    )
    importance = np.exp(weight @ feature + bias - np.log(np.where(np.arange(6) == 2, 1, q)))
    expected = weight[2] - importance @ weight / importance.sum()
    features = torch.tensor(feature[None], dtype=torch.float32, requires_grad=True)
    sampled_loss(features, *map(torch.Tensor, (weight, bias, np.log(q))), torch.tensor([2]), 0.0).backward()
    np.testing.assert_allclose(-features.grad[0], expected, atol=1e-5)


def test_negatives_estimate_the_whole_denominator_without_bias():
    chance = np.random.default_rng(0)
    energies = chance.normal(size=300)
    partition = Partition(None, None, np.arange(0, 60, 3), np.full(300, 0.5))
    draws = [draw_rows(partition, 300, Sampling(negatives=30), chance) for _ in range(300)]
    estimates = [np.exp(energies[rows] - log_q.numpy()).sum() for rows, log_q in draws]
    assert np.mean(estimates) == pytest.approx(np.exp(energies).sum(), rel=0.03)


@pytest.mark.parametrize("whole_batches", [True, False])
def test_corrected_denominators_average_to_the_whole_one_over_an_epoch(tmp_path, whole_batches):
    chance = np.random.default_rng(0)
    corpus = corpus_of(tmp_path, chance.zipf(1.3, (600, 2, 8)) % 500)
    energies, sampling = chance.normal(size=500), Sampling(tau=100, whole_batches=whole_batches)
    recipe = Recipe().model_copy(update={"sampling": sampling, "batch": Batch(tokens=60)})

    def mean_denominator(settings):
        plan = plan_epoch(corpus, recipe, 0, {0})
        draws = [draw_rows(partition, 500, settings, chance) for _, partition in plan]
        sums = [np.exp(energies[rows] - log_q.numpy()).sum() for rows, log_q in draws]
        return np.average(sums, weights=[len(batch) for batch, _ in plan])

    whole = np.exp(energies[np.union1d([0], corpus.occurrences(np.arange(600), 1)[0])]).sum()
    assert mean_denominator(sampling) == pytest.approx(whole, rel=1e-5)
    assert mean_denominator(Sampling(correction=False)) < whole / 3


def prepared(folder, preset, *settings):
    pairs = [(f"a{number} b{number} common", f"c{number} d{number} gemein") for number in range(100)]
    words = "vocabulary.kind=words", "vocabulary.least_count=1", "model.tied=none"
    job = toy_job(folder, preset, *words, "model.dropout=0", *settings, pairs=pairs)
    with (workspace := Workspace(job)).claim():
        return from_scratch(workspace), job.recipe


def partition_of(corpus, sentences):
    sides = (np.unique([2, 3, *(token for index in sentences for token in corpus[index][side])]) for side in (0, 1))
    return Partition(sentences, *sides, presence=np.full(150, 0.25))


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


def test_under_the_correction_a_words_first_bias_is_its_log_q(tmp_path):
    learner, recipe = prepared(tmp_path, "bahdanau", "sampling.tau=40")
    partition = partition_of(learner.corpus, np.arange(10))
    partition.presence[::2] = 0.01
    stepper = Stepper(learner, recipe, Cluster(torch.device("cpu")))
    stepper.step(0, partition.sentences, partition, 0.0)
    np.testing.assert_allclose(stepper.weights()["output.bias"][:4].exp(), [0.01, 0.25, 0.01, 0.25], rtol=1e-5)


def test_a_sample_of_the_whole_vocabulary_trains_as_the_full_softmax_does(tmp_path):
    learner, recipe = prepared(tmp_path, "luong", "optimiser.kind=sgd", "optimiser.rate=1", "optimiser.weight_decay=0")
    results = []
    for sampling in (Sampling(), Sampling(tau=40, negatives=1000, correction=False)):
        stepper = Stepper(
            copy.deepcopy(learner), recipe.model_copy(update={"sampling": sampling}), Cluster(torch.device("cpu"))
        )
        for step, start in enumerate((0, 10, 5)):
            partition = partition_of(learner.corpus, np.arange(start, start + 10))
            stepper.step(step, partition.sentences, partition, 1.0)
        results.append(stepper.weights())
    torch.testing.assert_close(*results)
