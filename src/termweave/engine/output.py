"""The output layer: from decoder states to the few log-probabilities that are asked for."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from termweave.decoding import NO_TOKEN, Floats, Ints
from termweave.engine.kernels import output, products
from termweave.engine.kernels.compiler import Program
from termweave.engine.kernels.language import LANES
from termweave.engine.network import Linear, Network, Products, aligned
from termweave.errors import ModelError

Selection = tuple[Ints, Floats, Floats]


class OutputLayer:
    """Fill `states` and `queries`, and run `program`; or let `select` do that.

    If it is `shortlisted`, only a query's candidates and wanted tokens have any probability.
    """

    def __init__(self, network: Network, row_count: int = 96, shortlisted: bool = False) -> None:
        self._shortlisted = shortlisted
        self._network, self._tallies = network, np.zeros(row_count, output.Tally.dtype)
        self.states = aligned(row_count, network.width)  # times the description's `output_scale`
        self.queries = np.zeros(row_count, output.Query.dtype)

    @cached_property
    def program(self) -> Program:
        network, row_count, program = self._network, len(self.states), Program(self._network.library)
        program.add(output.begin, self.queries, self._tallies)
        previewed = network.previewed and not self._shortlisted
        lists = aligned(row_count, output.LIST_SIZE, kind=np.int32), aligned(row_count, output.LIST_SIZE)
        if previewed:
            narrow = aligned(row_count, network.arrays["preview.narrow.columns"].shape[1])
            Products(network, *self.states.shape).add(program, self.states, {"preview.narrow": narrow})
            for stretch in self._stretches(program, "preview.widen", narrow):
                program.add(output.sift, self._tallies, *stretch, *lists)
        if previewed or self._shortlisted:
            table = network.table("output")
            exact = self.states, network.width, table, network.arrays["output.columns"]
            room = (aligned(len(table) + LANES, kind=kind) for kind in (np.int32, np.float32, np.int32))
            program.add(output.rescore, self.queries, self._tallies, *lists, *exact, *room)
        else:
            for stretch in self._stretches(program, "output", self.states):
                program.add(output.rank, self.queries, self._tallies, *stretch)
        program.add(output.conclude, self.queries, self._tallies)
        return program

    def _stretches(self, program: Program, layer: str, x: Floats) -> Iterator[tuple[Floats, int, int]]:
        """Adds a vocabulary-wide layer a stretch at a time. Gives the logits, their count and the first token."""
        weights, columns = (self._network.arrays[f"{layer}.{part}"] for part in ("weight", "columns"))
        inputs, ranges, logits = x, aligned(len(x), 2), aligned(len(x), output.STRETCH)
        if self._network.target.int8:
            program.add(products.quantise, x, x.shape[1], inputs := aligned(*x.shape, kind=np.uint8), ranges)
        for first in range(0, columns.shape[1], output.STRETCH):
            own = np.ascontiguousarray(columns[:, first : first + output.STRETCH])
            part = weights[first // LANES :], self._network.orders(layer)[first // LANES :], own, own.shape[1]
            program.add(products.multiply, inputs, ranges, x.shape[1], *part, logits, False, -np.inf, None, None)
            yield logits, own.shape[1], first

    @cached_property
    def _all_logits(self) -> Linear:
        return Linear(self._network, "output")

    def distributions(self, hidden: Floats) -> Floats:
        description = self._network.description
        result = self._all_logits(hidden * description.output_scale)[:, : description.target_vocabulary]
        result -= result.max(axis=1, keepdims=True)
        result -= np.log(np.exp(result).sum(axis=1, keepdims=True))
        return result

    def select(self, hidden: Floats, k: int, named: Ints, banned: Ints) -> Selection:
        """The best `k` tokens of each row, their log-probabilities, and those of the `named` tokens."""
        network, count, size = self._network, len(hidden), named.shape[1]
        if k < 0 or not count == len(named) == len(banned):
            raise ModelError("a step needs wanted and banned tokens for each row, and a k of at least 0")
        for listed in (named, banned):
            network.check_tokens("target", listed, lowest=NO_TOKEN)
        tokens, log_probs = np.empty((count, size + k), np.int32), np.empty((count, size + k), np.float32)
        wanted, banned = (np.ascontiguousarray(listed, np.int32) for listed in (named, banned))
        queries = np.zeros(count, output.Query.dtype)
        for field, rows in {"wanted": wanted, "banned": banned, "tokens": tokens, "log_probs": log_probs}.items():
            queries[field] = rows.ctypes.data + rows.shape[1] * rows.itemsize * np.arange(count)
        queries["wanted_count"], queries["banned_count"], queries["k"] = size, banned.shape[1], k
        for first in range(0, count, len(self.states)):
            part = slice(first, first + len(self.states))
            some = len(queries[part])
            self.states[:some], self.queries[:some] = hidden[part] * network.description.output_scale, queries[part]
            self.program.run(some)
        return tokens[:, size:], log_probs[:, size:], log_probs[:, :size]
