"""Word links for a given sentence pair, by forced decoding."""

import numpy as np

from termweave.alignment.links import links, spaced_words
from termweave.backends.protocol import ScoreRequest, Work
from termweave.translation.results import Alignment


def align_pair(source: str, target: str) -> Work[Alignment]:
    [scored] = yield ScoreRequest(((source, target),))
    assert scored.alignment is not None
    weights = scored.alignment.between(spaced_words(source), spaced_words(target))
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    return Alignment(tuple(source.split()), tuple(target.split()), tuple(links(weights)), shares)
