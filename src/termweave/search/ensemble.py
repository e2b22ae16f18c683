"""Several models as one: their distributions are averaged before the best tokens are taken."""

from collections.abc import Sequence

import numpy as np

from termweave.decoding import NO_TOKEN, Decoding, Floats, Model, Scored, Scores, Source, Step, Tokens


def select(log_probs: Floats, step: Step, attention: Floats) -> Scores:
    """A step's answer from full distributions, which are overwritten."""
    rows = np.arange(len(log_probs))[:, None]
    wanted = np.where(step.wanted == NO_TOKEN, -np.inf, log_probs[rows, step.wanted]).astype(np.float32)
    row, column = np.nonzero(step.banned != NO_TOKEN)
    log_probs[row, step.banned[row, column]] = -np.inf
    k = min(step.k, log_probs.shape[1])
    top = np.argpartition(log_probs, -k, axis=1)[:, -k:]
    best = top[rows, np.lexsort((top, -log_probs[rows, top]))].astype(np.int32)
    return Scores(best, log_probs[rows, best], wanted, attention)


def _mean_probability(log_probs: Sequence[Floats]) -> Floats:
    stacked = np.stack(log_probs)
    peak = np.maximum(stacked.max(axis=0), -1e30)
    with np.errstate(divide="ignore"):
        result: Floats = peak + np.log(np.exp(stacked - peak).mean(axis=0))
    return result


class EnsembleDecoding:
    def __init__(self, members: Sequence[Decoding]) -> None:
        self._members = members
        self.joinable = all(member.joinable for member in members)

    def join(self, sources: Sequence[Source]) -> None:
        for member in self._members:
            member.join(sources)

    def distributions(self, step: Step) -> tuple[Floats, Floats]:
        log_probs, attention = zip(*(member.distributions(step) for member in self._members), strict=True)
        return _mean_probability(log_probs), attention[0]

    def step(self, step: Step) -> Scores:
        log_probs, attention = self.distributions(step)
        return select(log_probs, step, attention)


class Ensemble:
    """The members share their vocabularies. Attention is the first member's."""

    def __init__(self, members: Sequence[Model]) -> None:
        self._members = members
        self.attention_layers = members[0].attention_layers

    def start(self, sources: Sequence[Source], attention_layer: int) -> EnsembleDecoding:
        first, *others = self._members
        return EnsembleDecoding([first.start(sources, attention_layer), *(other.start(sources, 0) for other in others)])

    def score(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> list[Scored]:
        by_sentence = zip(*(member.score(sources, targets) for member in self._members), strict=True)
        return [Scored(_mean_probability([one.log_probs for one in all_]), all_[0].attention) for all_ in by_sentence]
