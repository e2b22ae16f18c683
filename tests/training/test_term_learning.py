"""Term vectors on a toy language, whose words are translated by adding 10, but whose terms are arbitrary."""

from dataclasses import replace

import numpy as np
import torch
from support.checkpoints import toy_checkpoint

from termweave.checkpoints.description import TransformerDescription
from termweave.decoding import Source, TermPair
from termweave.models.transformer import Transformer
from termweave.search.allocators import Allocator
from termweave.search.beam import search
from termweave.search.constraints import Constraint
from termweave.search.jobs import Job, Settings
from termweave.training.finetuning_learner import TuningLearner
from termweave.training.finetuning_recipe import TuningRecipe
from termweave.training.learner import Example

TERM_TOKENS, STEPS = np.arange(23, 39), 320


def example(rng, unseen):
    """The unseen terms are those of three tokens whose numbers add up to a multiple of 5."""
    words, place = rng.integers(3, 13, 2).tolist(), int(rng.integers(2))
    while True:
        term = rng.choice(TERM_TOKENS, rng.integers(1, 4), replace=False)
        if (len(term) == 3 and term.sum() % 5 == 0) == unseen:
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


def test_term_vectors_learn_to_produce_unseen_terms():
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    sizes = TransformerDescription(39, 39, 32, 2, 16, 32, 1, 1)
    network = Transformer(replace(sizes, attention_scale=0.25, embedding_scale=4.0, term_vectors=True))
    torch.nn.init.normal_(network.output.weight, std=0.12)
    learner = TuningLearner(toy_checkpoint(), network, None, "en", "de", TuningRecipe())
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = 0.006 * min(1, 2 * (1 - step / STEPS))
        learner.loss([example(rng, unseen=False) for _ in range(24)], smoothing=0).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()

    unseen = [example(rng, unseen=True) for _ in range(100)]
    assert share_right(network.eval(), unseen) >= 0.9
    assert share_right(network, [(replace(source, terms=()), target) for source, target in unseen]) == 0
