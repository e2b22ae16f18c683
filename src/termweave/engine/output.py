"""The output layer: from decoder states to the few log-probabilities that are asked for."""

import numpy as np

from termweave.decoding import Floats, Ints
from termweave.engine.kernels import output
from termweave.engine.kernels.compiler import Program
from termweave.engine.network import Network, Products, aligned

_LOGITS_AT_ONCE = 3 << 20


class OutputLayer:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._table = network.table("output")
        self._row_count = max(24, min(96, _LOGITS_AT_ONCE // len(self._table)))
        self._hidden, self._logits = aligned(self._row_count, network.width), aligned(self._row_count, len(self._table))
        products = Products(network, self._row_count, network.width)
        self._exact = self._quickest = Program(network.library)
        products.add(self._exact, self._hidden, {"output": self._logits})
        if "preview.narrow.weight" in network.arrays:
            narrow = aligned(self._row_count, network.arrays["preview.narrow.columns"].shape[1])
            self._quickest = Program(network.library)
            products.add(self._quickest, self._hidden, {"preview.narrow": narrow})
            products.add(self._quickest, narrow, {"preview.widen": self._logits})

    def _fill_logits(self, program: Program, hidden: Floats) -> Floats:
        np.multiply(hidden, self._network.description.output_scale, out=self._hidden[: len(hidden)])
        program.run(len(hidden))
        return self._logits[: len(hidden)]

    def distributions(self, hidden: Floats) -> Floats:
        result = np.empty((len(hidden), self._network.description.target_vocabulary), np.float32)
        for first in range(0, len(hidden), self._row_count):
            rows = slice(first, first + self._row_count)
            result[rows] = self._fill_logits(self._exact, hidden[rows])[:, : result.shape[1]]
        result -= result.max(axis=1, keepdims=True)
        result -= np.log(np.exp(result).sum(axis=1, keepdims=True))
        return result

    def select(self, hidden: Floats, k: int, named: Ints, banned: Ints) -> tuple[Ints, Floats, Floats]:
        """The best `k` tokens of each row, their log-probabilities, and those of the `named` tokens."""
        network, count, banned_from = self._network, len(hidden), named.shape[1]
        named = np.concatenate([named, banned], axis=1, dtype=np.int32)
        short_list = None if self._quickest is self._exact else np.empty(output.SHORT_LIST + banned_from + 1, np.int32)
        tokens, logits = np.empty((count, k), np.int32), np.empty((count, k), np.float32)
        named_logits, partitions = np.empty(named.shape, np.float32), np.empty((count, 2), np.float32)
        exact = self._hidden, network.width, self._table, network.arrays["output.columns"], short_list
        for first in range(0, count, self._row_count):
            rows = slice(first, first + self._row_count)
            row_logits = self._fill_logits(self._quickest, hidden[rows])
            names = named[rows], named.shape[1], banned_from, named_logits[rows]
            program = Program(network.library)
            program.add(
                output.select,
                row_logits,
                len(self._table),
                *exact,
                *names,
                k,
                tokens[rows],
                logits[rows],
                partitions[rows],
            )
            program.run(len(row_logits))
        normaliser = partitions[:, :1] + np.log(partitions[:, 1:])
        logits[tokens >= network.description.target_vocabulary] = -np.inf
        tokens[logits == -np.inf] = 0
        return tokens, logits - normaliser, named_logits[:, :banned_from] - normaliser
