"""The engine's side of the contract with search."""

from collections.abc import Sequence

import numpy as np

from termweave.decoding import NO_TOKEN, Floats, Ints, Scored, Scores, Source, Step, Tokens, stack_rows, table_of
from termweave.engine.network import Network
from termweave.engine.output import OutputLayer
from termweave.engine.runner import Runner


class EngineDecoding:
    joinable = True

    def __init__(self, network: Network, attention_layer: int) -> None:
        self._runner, self._output = Runner(network, (attention_layer,)), OutputLayer(network)
        self._histories = self._sources = self._candidates = np.zeros((0, 0), np.int32)

    def join(self, sources: Sequence[Source]) -> None:
        slots = self._runner.encode(sources, (self._histories, self._sources))
        self._sources = stack_rows(self._sources, slots, 0)
        self._histories = stack_rows(self._histories, slots[:, :0], 0)
        self._candidates = stack_rows(self._candidates, table_of([source.candidates for source in sources]))

    def advance(self, step: Step) -> tuple[Floats, Floats]:
        """The decoder's states, and the attention."""
        self._sources = _trimmed(self._sources[step.parents], 0)
        self._candidates = _trimmed(self._candidates[step.parents], NO_TOKEN)
        earlier = _trimmed(self._histories[step.parents], 0)
        self._histories = np.concatenate([earlier, np.zeros((len(earlier), 1), np.int32)], axis=1)
        slots = self._runner.allocate(len(earlier), (earlier, self._sources))
        self._histories[np.arange(len(earlier)), np.count_nonzero(earlier, axis=1)] = slots
        hidden, attention = self._runner.decode(step.tokens, self._histories, self._sources)
        return hidden, attention[0]

    def step(self, step: Step) -> Scores:
        hidden, attention = self.advance(step)
        named = np.concatenate([step.wanted, self._candidates], axis=1)
        tokens, log_probs, named_log_probs = self._output.select(hidden, step.k, named, step.banned)
        return Scores(tokens, log_probs, named_log_probs[:, : step.wanted.shape[1]], attention)

    def distributions(self, step: Step) -> tuple[Floats, Floats]:
        hidden, attention = self.advance(step)
        return self._output.distributions(hidden), attention


def _trimmed(table: Ints, padding: int) -> Ints:
    """Without the columns that only retired rows used."""
    return table[:, : np.count_nonzero((table != padding).any(axis=0))]


class Engine:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.attention_layers = network.description.decoder_layers

    def start(self, sources: Sequence[Source], attention_layer: int) -> EngineDecoding:
        decoding = EngineDecoding(self.network, attention_layer)
        decoding.join(sources)
        return decoding

    def score(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> list[Scored]:
        """Equal sources are encoded once, and their targets share the rows of a common prefix."""
        if not sources:
            return []
        runner = Runner(self.network, tuple(range(self.attention_layers)))
        distinct = {source: index for index, source in enumerate(dict.fromkeys(sources))}
        rows: dict[tuple[int, int, int], int] = {}  # (source, the row before, token) -> row
        paths: list[list[int]] = []
        histories: list[list[int]] = []
        followers: list[list[int]] = []
        for source, target in zip(sources, targets, strict=True):
            path, sentence = [], distinct[source]
            for position, token in enumerate(source.start + target):
                before = path[-1] if path else -1
                path.append(rows.setdefault((sentence, before, token), len(rows)))
                if path[-1] == len(histories):
                    histories.append(path.copy())
                    followers.append([])
                    if position:
                        followers[before].append(token)
            paths.append(path[len(source.start) - 1 :])

        sentences, _, tokens = np.array(list(rows), np.int32).T
        source_slots = runner.encode(list(distinct))
        slots = np.append(runner.allocate(len(rows), [source_slots]), np.int32(0))  # padding indexes this last one
        hidden, attention = runner.decode(tokens, slots[table_of(histories)], source_slots[sentences])
        following = table_of(followers)
        named = np.concatenate([following, table_of([source.candidates for source in distinct])[sentences]], axis=1)
        _, _, log_probs = OutputLayer(self.network).select(hidden, 0, named, named[:, :0])
        return [
            Scored(
                log_probs[path[:-1], [followers[row].index(token) for row, token in zip(path, target, strict=False)]],
                attention[:, path[1:], : len(source.tokens)],
            )
            for source, target, path in zip(sources, targets, paths, strict=True)
        ]
