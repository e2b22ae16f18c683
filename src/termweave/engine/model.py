"""The engine's side of the contract with search."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from termweave.decoding import (
    NO_TOKEN,
    Flags,
    Floats,
    Ints,
    Plugged,
    Scored,
    Scores,
    Source,
    Step,
    Tokens,
    stack_rows,
    table_of,
)
from termweave.engine.beam import CompiledBeam
from termweave.engine.network import Network
from termweave.engine.prefixes import PrefixTree
from termweave.engine.runner import Runner
from termweave.engine.terms import PlugInOutputLayer
from termweave.errors import ModelError
from termweave.search.beam import Batch, Beam
from termweave.search.jobs import Settings


class EngineDecoding:
    joinable = True

    def __init__(self, network: Network, attention_layer: int) -> None:
        self._runner = Runner(network, (attention_layer,))
        self._output = PlugInOutputLayer(network, network.shortlisted)
        self._histories = self._sources = self._candidates = self._term_targets = np.zeros((0, 0), np.int32)

    def join(self, sources: Sequence[Source]) -> None:
        slots = self._runner.encode(sources, (self._histories, self._sources))
        self._sources = stack_rows(self._sources, slots, 0)
        self._histories = stack_rows(self._histories, slots[:, :0], 0)
        self._candidates = stack_rows(self._candidates, table_of([source.candidates for source in sources]))
        self._term_targets = stack_rows(self._term_targets, self._output.term_targets(sources))

    def advance(self, step: Step) -> tuple[Floats, Floats]:
        """The decoder's states, and the attention."""
        if len(step.tokens) != len(step.parents):
            raise ModelError("a step needs one token for each row")
        self._sources = _trimmed(self._sources[step.parents], 0)
        self._candidates = _trimmed(self._candidates[step.parents], NO_TOKEN)
        self._term_targets = _trimmed(self._term_targets[step.parents], NO_TOKEN)
        earlier = _trimmed(self._histories[step.parents], 0)
        self._histories = np.concatenate([earlier, np.zeros((len(earlier), 1), np.int32)], axis=1)
        slots = self._runner.allocate(len(earlier), (earlier, self._sources))
        self._histories[np.arange(len(earlier)), np.count_nonzero(earlier, axis=1)] = slots
        hidden, attention = self._runner.decode(step.tokens, self._histories, self._sources)
        return hidden, attention[0]

    def step(self, step: Step) -> Scores:
        hidden, attention = self.advance(step)
        named = np.concatenate([step.wanted, self._candidates], axis=1)
        plugged = Plugged.of(self._term_targets, step.inference_mask)
        tokens, log_probs, named_log_probs = self._output.select(hidden, step.k, named, step.banned, plugged)
        return Scores(tokens, log_probs, named_log_probs[:, : step.wanted.shape[1]], attention)

    def distributions(self, step: Step) -> tuple[Floats, Floats]:
        hidden, attention = self.advance(step)
        return self._output.distributions(hidden, Plugged.of(self._term_targets, step.inference_mask)), attention


def _trimmed(table: Ints, padding: int) -> Ints:
    """Without the columns that only retired rows used."""
    return table[:, : np.count_nonzero((table != padding).any(axis=0))]


class Engine:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.attention_layers = network.description.decoder_layers
        self._idle_scorers: list[tuple[Runner, PlugInOutputLayer]] = []  # each costs a short sentence to set up

    def start(self, sources: Sequence[Source], attention_layer: int) -> EngineDecoding:
        decoding = EngineDecoding(self.network, attention_layer)
        decoding.join(sources)
        return decoding

    def new_batch(self, settings: Settings, continues_word: Flags) -> Batch[Any]:
        """The plug-in distribution of term vectors is mixed in NumPy, between the output layer and search."""
        if self.network.description.term_vectors:
            return Beam(self, settings, continues_word)
        return CompiledBeam(self.network, settings, continues_word)

    def score(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> list[Scored]:
        if not sources:
            return []
        try:
            runner, output = self._idle_scorers.pop()
        except IndexError:
            runner, output = Runner(self.network, tuple(range(self.attention_layers))), PlugInOutputLayer(self.network)
        tree = PrefixTree(sources, targets)
        hidden, attention = tree.run(runner)
        candidates = table_of([source.candidates for source in tree.sources])
        self.network.check_tokens("target", candidates, lowest=NO_TOKEN)
        candidates = (candidates if self.network.previewed else candidates[:, :0])[tree.sentences]
        named = np.concatenate([table_of(tree.followers), candidates], axis=1)
        plugged = Plugged.of(output.term_targets(tree.sources)[tree.sentences])
        _, _, log_probs = output.select(hidden, 0, named, named[:, :0], plugged)
        self._idle_scorers.append((runner, output))
        return [
            Scored(
                log_probs[path, [tree.followers[row].index(token) for row, token in zip(path, target, strict=True)]],
                attention[:, path, : len(source.tokens)],
            )
            for source, target, path in zip(sources, targets, tree.paths, strict=True)
        ]
