"""A low-rank preview of the output layer, which finds the tokens that deserve an exact logit.

With mean m and covariance R R' of the decoder's states h, the logits W h are W m + (W R) z for white z = R^-1 (h - m).
The preview keeps the directions of z that move the logits most.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self, cast

import numpy as np

from termweave.decoding import Floats, Model, Source, Step
from termweave.engine.kernels.products import WIDTH_UNIT
from termweave.engine.model import EngineDecoding
from termweave.engine.network import Network
from termweave.engine.output import OutputLayer
from termweave.engine.packing import pack_linear, round_up
from termweave.engine.store import Arrays, Named, in_memory
from termweave.search.beam import search
from termweave.search.jobs import Job, Settings

SMALLEST_VOCABULARY = 16000  # below this, the full output layer is cheap enough
_MOST_MISSES = 0.005  # of best tokens, on made-up text, which is much harder than real text
_PART = 256  # states, where a matrix is as wide as the vocabulary


def fit_preview(network: Network, probes: Sequence[Job]) -> Iterator[Named]:
    """The smallest preview that finds the best token on held-out states, or nothing if none saves enough."""
    states = _visited_states(network, probes)
    held_out, states = states[: len(states) // 4], states[len(states) // 4 :]
    exact, nothing = OutputLayer(network), np.zeros((len(held_out), 0), np.int32)
    best, _, _ = exact.select(held_out, 1, nothing, nothing)

    # Tokens of the target language matter more than the rest of a multilingual vocabulary.
    sample = states[::8]
    usage = sum(np.exp(exact.distributions(sample[i : i + _PART])).sum(axis=0) for i in range(0, len(sample), _PART))
    importance = np.zeros(len(network.table("output")), np.float32)
    importance[: network.description.target_vocabulary] = (usage / len(sample) + 1e-7) ** 0.25

    states = states * network.description.output_scale
    covariance = np.cov(states.T)
    root = np.linalg.cholesky(covariance + 1e-3 * np.diag(covariance.diagonal() + covariance.diagonal().mean() * 1e-3))
    weighted = (words * weights[:, None] for words, weights in _parts(network, importance))
    strengths, directions = np.linalg.eigh(root.T @ sum(part.T @ part for part in weighted) @ root)
    for rank in range(round_up(network.width // 4), network.width // 2 + 1, WIDTH_UNIT):
        # Both factors are quantised, so each takes half of a direction's strength.
        share = np.maximum(strengths[-rank:], 1e-12) ** 0.25
        narrow = (np.linalg.solve(root.T, directions[:, -rank:]) * share).T
        arrays = _pack(network, narrow, root @ directions[:, -rank:] / share, states.mean(axis=0))
        previewed = OutputLayer(replace(network, arrays=network.arrays | arrays))
        # The preview has missed the best token if naming that token changes its answer.
        unaided, aided = (previewed.select(held_out, 1, named, nothing)[0] for named in (nothing, best))
        if np.mean(unaided != aided) <= _MOST_MISSES:
            yield from arrays.items()
            return


class _Recorder(EngineDecoding):
    """A model of one decoding, which keeps the decoder's states."""

    def __init__(self, network: Network) -> None:
        super().__init__(network, 0)
        self.states: list[Floats] = []

    def start(self, sources: Sequence[Source], attention_layer: int) -> Self:
        self.join(sources)
        return self

    def advance(self, step: Step) -> tuple[Floats, Floats]:
        states, attention = super().advance(step)
        self.states.append(states.copy())
        return states, attention


def _visited_states(network: Network, probes: Sequence[Job]) -> Floats:
    """The decoder's states as it translates the probes."""
    search(cast(Model, recorder := _Recorder(network)), probes, Settings(beam=1), np.zeros(0, bool), batch=48)
    return np.concatenate(recorder.states)


def _parts(network: Network, values: Floats) -> Iterator[tuple[Floats, Floats]]:
    """The output matrix in parts, each with its tokens' `values`."""
    table = network.table("output")
    for first in range(0, len(table), 4096):
        yield table[first : first + 4096].astype(np.float32), values[first : first + 4096]


def _pack(network: Network, narrow: Floats, widen: Floats, mean: Floats) -> Arrays:
    widen, narrow = widen.astype(np.float32), narrow.astype(np.float32)
    parts = [
        (words @ widen, bias + words @ mean) for words, bias in _parts(network, network.arrays["output.columns"][0])
    ]
    matrix, bias = map(np.concatenate, zip(*parts, strict=True))
    first = pack_linear("preview.narrow", narrow, -narrow @ mean, int8=True)
    return in_memory([*first, *pack_linear("preview.widen", matrix, bias, int8=True)])
