"""The output layer: from decoder states to the few log-probabilities that are asked for."""

import numpy as np

from termweave.decoding import NO_TOKEN, Floats, Ints
from termweave.engine.kernels import output
from termweave.engine.kernels.compiler import Program
from termweave.engine.network import LinearChain, Network
from termweave.errors import ModelError

_LOGITS_AT_ONCE = 3 << 20
Selection = tuple[Ints, Floats, Floats]


class OutputLayer:
    def __init__(self, network: Network) -> None:
        self._network, self._table = network, network.table("output")
        row_count = max(24, min(96, _LOGITS_AT_ONCE // len(self._table)))
        self._exact = self._quickest = LinearChain(network, ["output"], row_count)
        if "preview.narrow.weight" in network.arrays:
            self._quickest = LinearChain(network, ["preview.narrow", "preview.widen"], row_count)

    def distributions(self, hidden: Floats) -> Floats:
        description = self._network.description
        result = self._exact(hidden * description.output_scale)[:, : description.target_vocabulary]
        result -= result.max(axis=1, keepdims=True)
        result -= np.log(np.exp(result).sum(axis=1, keepdims=True))
        return result

    def select(self, hidden: Floats, k: int, named: Ints, banned: Ints) -> Selection:
        """The best `k` tokens of each row, their log-probabilities, and those of the `named` tokens."""
        network, count, banned_from = self._network, len(hidden), named.shape[1]
        if k < 0 or not count == len(named) == len(banned):
            raise ModelError("a step needs wanted and banned tokens for each row, and a k of at least 0")
        named = np.concatenate([named, banned], axis=1)
        network.check_tokens("target", named, lowest=NO_TOKEN)
        named = np.ascontiguousarray(named, np.int32)
        short_list = None if self._quickest is self._exact else np.empty(output.SHORT_LIST + banned_from + 1, np.int32)
        tokens, logits = np.empty((count, k), np.int32), np.empty((count, k), np.float32)
        named_logits, partitions = np.empty(named.shape, np.float32), np.empty((count, 2), np.float32)
        exact = self._quickest.inputs, network.width, self._table, network.arrays["output.columns"], short_list
        for rows, row_logits in self._quickest.parts(hidden * network.description.output_scale):
            names = named[rows], named.shape[1], banned_from, named_logits[rows]
            best = k, tokens[rows], logits[rows], partitions[rows]
            program = Program(network.library)
            program.add(output.select, row_logits, len(self._table), *exact, *names, *best)
            program.run(len(row_logits))
        normaliser = partitions[:, :1] + np.log(partitions[:, 1:])
        logits[tokens >= network.description.target_vocabulary] = -np.inf
        tokens[logits == -np.inf] = 0
        return tokens, logits - normaliser, named_logits[:, :banned_from] - normaliser
