"""A model small enough for all of its translations to be listed."""

import itertools

import numpy as np

from termweave.decoding import Scored
from termweave.search.ensemble import select

END, START, SIZE = 0, 4, 5  # tokens 1 to 3 are words


class ToyModel:
    """Its distribution depends on the source and on the whole prefix."""

    attention_layers = 1

    def __init__(self, seed=0, joinable=True):
        self.seed, self.joinable, self.rows_run = seed, joinable, 0

    def log_probs(self, source, prefix):
        logits = np.random.default_rng([self.seed, *source.tokens, 99, *prefix]).normal(0, 1.5, SIZE)
        return (logits - np.log(np.exp(logits).sum())).astype(np.float32)

    def start(self, sources, attention_layer):
        return ToyDecoding(self, sources)

    def score(self, sources, targets):
        return [
            Scored(
                np.array(
                    [self.log_probs(source, source.start + target[:at])[token] for at, token in enumerate(target)]
                ),
                np.zeros((1, len(target), len(source.tokens))),
            )
            for source, target in zip(sources, targets, strict=True)
        ]

    def ranked(self, source, longest, allowed=lambda tokens: True):
        """Every allowed translation with its score, best first."""
        every = [one for length in range(longest + 1) for one in itertools.product((1, 2, 3), repeat=length)]
        targets = [(*tokens, END) for tokens in every if allowed(tokens)]
        scores = [one.log_probs.mean() for one in self.score([source] * len(targets), targets)]
        return sorted(((score, target[:-1]) for score, target in zip(scores, targets, strict=True)), reverse=True)


class ToyDecoding:
    def __init__(self, model, sources):
        self.model, self.joinable, self.rows = model, model.joinable, []
        self.join(sources)

    def join(self, sources):
        self.rows += [(source, ()) for source in sources]

    def distributions(self, step):
        moves = zip(step.parents.tolist(), step.tokens.tolist(), strict=True)
        self.rows = [(self.rows[parent][0], (*self.rows[parent][1], token)) for parent, token in moves]
        self.model.rows_run += len(self.rows)
        # The attention names the token that was read, so that a test can follow it.
        attention = np.repeat(step.tokens[:, None], max(len(source.tokens) for source, _ in self.rows), axis=1)
        return np.stack([self.model.log_probs(*row) for row in self.rows]), attention.astype(np.float32)

    def step(self, step):
        log_probs, attention = self.distributions(step)
        return select(log_probs, step, attention)
