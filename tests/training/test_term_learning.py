"""Term vectors on a toy language, whose words are translated by adding 10, but whose terms are arbitrary."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from support.checkpoints import toy_checkpoint
from torch.nn.functional import cross_entropy

from termweave.checkpoints.description import TransformerDescription
from termweave.decoding import NO_TOKEN, Plugged, Source, TermPair
from termweave.models.loading import load_model
from termweave.models.transformer import Transformer
from termweave.search.allocators import Allocator
from termweave.search.beam import search
from termweave.search.constraints import Constraint
from termweave.search.jobs import Job, Settings
from termweave.training.finetuning.learner import TuningLearner
from termweave.training.learner import Example
from termweave.training.recipes.finetuning import TuningRecipe

TERM_TOKENS, STEPS = np.arange(23, 39), 320


def example(rng, unseen):
    """Unseen terms are three tokens of which the last two have never stood side by side."""
    words, place = rng.integers(3, 13, 2).tolist(), int(rng.integers(2))
    while True:
        term = rng.choice(TERM_TOKENS, rng.integers(1, 4), replace=False)
        held_out = [(first + second) % 5 == 0 for first, second in pairwise(term)]
        if held_out[1:] == [True] if unseen else not any(held_out):
            break
    target = [word + 10 for word in words]
    target[place : place + 1] = term.tolist()
    return Example(Source((*words, 2), (1,), terms=(TermPair(place, place + 1, tuple(term.tolist())),)), (*target, 2))


def share_right(network, examples):
    # The constraints are only followed, for the inference mask: plain search enforces nothing.
    jobs = [
        Job(source, 2, 10, (), tuple(Constraint((term.target,)) for term in source.terms), (), Allocator.PLAIN)
        for source, _ in examples
    ]
    found = search(network, jobs, Settings(beam=1, inference_mask=True), np.zeros(39, bool), len(jobs))
    return np.mean([best.tokens == target[:-1] for (best,), (_, target) in zip(found, examples, strict=True)])


def test_the_loss_is_the_smoothed_cross_entropy_of_the_mixture_with_more_weight_on_terms():
    network = load_model(toy_checkpoint(term_vectors=True))
    learner = TuningLearner(toy_checkpoint(), network, None, ("en", "de"), TuningRecipe(terms={"weight": 3}))
    sources = [Source((5, 6, 2), (1,), terms=(TermPair(0, 1, (20, 21)),)), Source((7, 2), (1,))]
    targets = [(20, 21, 9, 2), (8, 2)]
    plugged = Plugged(np.int32([[20], [21], *[[NO_TOKEN]] * 4]), np.arange(6) == 1)
    log_probs = network.log_probs(network.features(sources, targets), plugged)
    losses = cross_entropy(log_probs, torch.tensor([20, 21, 9, 2, 8, 2]), reduction="none", label_smoothing=0.1)
    expected = losses @ torch.tensor([3.0, 3, 1, 1, 1, 1])
    torch.testing.assert_close(learner.loss(list(map(Example, sources, targets)), smoothing=0.1), expected)


def test_term_vectors_learn_to_produce_unseen_terms():
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    sizes = TransformerDescription(39, 39, 32, 2, 16, 32, 1, 1)
    network = Transformer(replace(sizes, attention_scale=0.25, embedding_scale=4.0, term_vectors=True))
    torch.nn.init.normal_(network.output.weight, std=0.12)
    learner = TuningLearner(toy_checkpoint(), network, None, ("en", "de"), TuningRecipe(optimiser={"rate": 0.006}))
    groups = [{"params": [one], "factor": learner.rate_factor(name)} for name, one in network.named_parameters()]
    optimiser = torch.optim.Adam(groups, fused=True)
    for step in range(STEPS):
        for group in optimiser.param_groups:
            group["lr"] = group["factor"] * 0.006 * min(1, 2 * (1 - step / STEPS))
        learner.loss([example(rng, unseen=False) for _ in range(24)], smoothing=0).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()

    unseen = [example(rng, unseen=True) for _ in range(100)]
    assert share_right(network.eval(), unseen) >= 0.9
    assert share_right(network, [(replace(source, terms=()), target) for source, target in unseen]) == 0
