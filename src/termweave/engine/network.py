"""The Transformer as programs of kernel calls over fixed buffers."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from termweave.checkpoints.description import TransformerDescription, relative_buckets, sinusoids
from termweave.decoding import Floats, Ints, Tokens, check_ids
from termweave.engine.kernels import attention, pairing, products, rows
from termweave.engine.kernels.compiler import Library, Program, load_library
from termweave.engine.kernels.language import LANES
from termweave.engine.kernels.target import Target
from termweave.engine.packing import round_up, table_names
from termweave.engine.store import Arrays

Biases = tuple[Floats | None, Floats | None]  # of attention scores: by relative position, and for term keys
Watched = tuple[Floats | None, int]  # where the mean attention goes, and of how many heads


@dataclass(frozen=True)
class Network:
    """All that decodings share. None of its arrays is ever written to."""

    description: TransformerDescription
    target: Target
    library: Library
    arrays: Arrays
    shortlisted: bool = False  # search sees only `Source.candidates` and the tokens that it wants

    @property
    def width(self) -> int:
        return round_up(self.description.width)

    @property
    def attention_width(self) -> int:
        return round_up(self.description.heads * self.target.head_width)

    @property
    def previewed(self) -> bool:
        return "preview.narrow.weight" in self.arrays

    @cached_property
    def _orders(self) -> dict[str, Ints]:
        return {}

    def orders(self, layer: str) -> Ints:
        """Of a linear layer's steps. They are found at its first use, which is quicker than reading them."""
        if layer not in self._orders:
            self._orders[layer] = step_orders(self.target, self.arrays[f"{layer}.weight"])
        return self._orders[layer]

    def check_tokens(self, side: str, tokens: Ints | Tokens, lowest: int = 0) -> None:
        check_ids(f"a {side} token", tokens, getattr(self.description, f"{side}_vocabulary"), lowest)

    def table(self, user: str) -> NDArray[Any]:
        return self.arrays[f"{table_names(self.description)[user]}.table"]


def step_orders(target: Target, weights: NDArray[Any]) -> Ints:
    blocks, steps = weights.shape[:2]
    orders, program = np.zeros((blocks, (1 + steps) * target.pairs_steps), np.int32), Program(load_library(target))
    program.add(pairing.find_order, weights, steps, orders)
    program.run(blocks * target.pairs_steps)
    return orders


def aligned(*shape: int, kind: Any = np.float32) -> NDArray[Any]:
    """Zeros that start on a cache line."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    raw = np.zeros(size + 64, np.uint8)
    return np.ndarray(shape, kind, raw, offset=-raw.ctypes.data % 64)


class Products:
    """Adds linear layers to programs, with the scratch space that they need."""

    def __init__(self, network: Network, row_count: int, widest: int) -> None:
        self._network = network
        self._levels, self._ranges = aligned(row_count, widest, kind=np.uint8), aligned(row_count, 2)
        self._listed = aligned(row_count, products.list_size(widest), kind=np.int32)

    def add(
        self, program: Program, x: Floats, outputs: dict[str, Floats], accumulate: bool = False, relu: bool = False
    ) -> None:
        """Several named layers that all read `x`, which is quantised once."""
        arrays, int8, width = self._network.arrays, self._network.target.int8, x.shape[1]
        if int8:
            program.add(products.quantise, x, width, self._levels, self._ranges)
        for name, y in outputs.items():
            layer = arrays[f"{name}.weight"], self._network.orders(name), arrays[f"{name}.columns"]
            result = y.shape[1], y, accumulate, 0.0 if relu else -math.inf, arrays.get(f"{name}.by_input"), self._listed
            program.add(products.multiply, self._levels if int8 else x, self._ranges, width, *layer, *result)


class Linear:
    """One linear layer, for any number of rows."""

    def __init__(self, network: Network, name: str, row_count: int = 48) -> None:
        _, steps, _, depth = network.arrays[f"{name}.weight"].shape
        self._inputs = aligned(row_count, steps * depth)
        self._outputs = aligned(row_count, network.arrays[f"{name}.columns"].shape[1])
        self._program = Program(network.library)
        Products(network, *self._inputs.shape).add(self._program, self._inputs, {name: self._outputs})

    def __call__(self, x: Floats) -> Floats:
        result = np.empty((len(x), self._outputs.shape[1]), np.float32)
        for first in range(0, len(x), len(self._inputs)):
            count = min(len(self._inputs), len(x) - first)
            self._inputs[:count] = x[first : first + count]
            self._program.run(count)
            result[first : first + count] = self._outputs[:count]
        return result


class Keys:
    """For each row, the slots that it attends to."""

    def __init__(self, row_count: int, list_size: int) -> None:
        self.slots: Ints = np.zeros((row_count, list_size), np.int32)
        self.counts: Ints = np.zeros(row_count, np.int32)
        self.own_counts: Ints = np.zeros(row_count, np.int32)  # without the term keys at the list's end


class Buffers:
    """Room for up to `row_count` tokens, of sentences up to `list_size` long, and the programs that run on them.

    Fill `tokens`, `positions`, `slots` and the keys, then run a program. `pool` is [decoder layers, slots, key and
    value]: a target token's slot serves self-attention or the SSRU, and a source token's slot serves cross-attention.
    """

    def __init__(
        self, network: Network, pool: NDArray[Any], row_count: int, list_size: int, watched: tuple[int, ...]
    ) -> None:
        self.network, self.pool, self.row_count, self.list_size = network, pool, row_count, list_size
        self._description = description = network.description
        self.tokens, self.factors, self.positions, self.slots = (np.zeros(row_count, np.int32) for _ in range(4))
        self.source_keys, self.target_keys = Keys(row_count, list_size), Keys(row_count, list_size)
        self.attention = {layer: aligned(row_count, list_size) for layer in watched}
        self._x, self._normed = aligned(row_count, network.width), aligned(row_count, network.width)
        self.hidden = self._normed if description.pre_norm else self._x  # a stack's output
        self._queries, self._context = (aligned(row_count, network.attention_width) for _ in range(2))
        self._pairs = aligned(row_count, 2 * network.attention_width)
        self._inner = aligned(row_count, round_up(description.inner_width))
        self._gate = aligned(*self._inner.shape) if description.gated else None
        self._scores = aligned(description.heads, list_size + LANES)
        self._products = Products(network, row_count, max(network.width, network.attention_width, self._inner.shape[1]))
        # What the terms' slots hold for each encoder layer, then for the first decoder layer. Spare rows go to slot 0.
        self.term_slots = np.zeros(row_count, np.int32)
        self.term_pairs = [
            aligned(*self._pairs.shape) for _ in range(description.encoder_layers + 1) if description.term_vectors
        ]

    @cached_property
    def encoder(self) -> Program:
        """Encodes whole sentences, and leaves their cross-attention keys and values in their slots."""
        program, bias = self._embed("encoder")
        for index in range(self._description.encoder_layers):
            # The source's slots are free until the encoder ends, so its own layers borrow them.
            self._write_terms(program, index)
            biases = bias, self._term_bias("encoder", index)
            self._self_attention(program, f"encoder.layers.{index}", self.pool[0], self.source_keys, biases)
            self._feed_forward(program, f"encoder.layers.{index}")
        self._before(program, "encoder.norm")
        self._write_terms(program, -1)
        for index, pool in enumerate(self.pool):
            self._products.add(program, self.hidden, {f"decoder.layers.{index}.cross_attention.pair": self._pairs})
            program.add(attention.write_slots, self._pairs, self._pairs.shape[1], self.slots, pool)
        return program

    @cached_property
    def decoder(self) -> Program:
        """One target token a row. A row may attend to another of the same run, as all keys are written first."""
        program, bias = self._embed("decoder")
        for index, pool in enumerate(self.pool):
            layer = f"decoder.layers.{index}"
            if self._description.ssru:
                self._recur(program, f"{layer}.ssru", pool)
            else:
                self._self_attention(program, layer, pool, self.target_keys, (bias, None))
            name = f"{layer}.cross_attention"
            self._products.add(program, self._before(program, f"{name}_norm"), {f"{name}.query": self._queries})
            biases = None, self._term_bias("decoder", index)
            watched = self.attention.get(index), self._description.watched_heads(index)
            self._attend(program, name, pool, self.source_keys, biases, watched)
            self._feed_forward(program, layer)
        self._before(program, "decoder.norm")
        return program

    def _embed(self, stack: str) -> tuple[Program, Floats | None]:
        """A stack's first call, and its relative bias if it has one."""
        network, description, size = self.network, self._description, self.list_size
        position_table, bias = aligned(size, network.width), None
        if description.positions == "relative":
            buckets = relative_buckets(np.arange(-size, size, dtype=np.int32), description, stack == "encoder")
            bias = network.arrays[f"{stack}.relative_bias"][buckets].T.copy()
        else:
            position_table[:, : description.width] = sinusoids(description.positions, size, description.width)
        program, scale = Program(network.library), float(description.embedding_scale)
        words = self.tokens, network.table(stack), scale, stack == "decoder" and description.zero_start
        factors = self.factors, network.arrays.get("factors") if stack == "encoder" else None
        program.add(rows.embed, *words, self.positions, position_table, *factors, network.width, self._x)
        return program, bias

    def _write_terms(self, program: Program, index: int) -> None:
        if self.term_pairs:
            program.add(
                attention.write_slots, self.term_pairs[index], self._pairs.shape[1], self.term_slots, self.pool[0]
            )

    def _term_bias(self, stack: str, index: int) -> Floats | None:
        return self.network.arrays[f"terms.{stack}.attention_bias"][index] if self._description.term_vectors else None

    def _self_attention(self, program: Program, layer: str, pool: NDArray[Any], keys: Keys, biases: Biases) -> None:
        name = f"{layer}.self_attention"
        x = self._before(program, f"{name}_norm")
        self._products.add(program, x, {f"{name}.query": self._queries, f"{name}.pair": self._pairs})
        program.add(attention.write_slots, self._pairs, self._pairs.shape[1], self.slots, pool)
        self._attend(program, name, pool, keys, biases, (None, 0))

    def _recur(self, program: Program, name: str, pool: NDArray[Any]) -> None:
        gates = {f"{name}.{part}": aligned(*self._x.shape) for part in ("candidate", "forget")}
        self._products.add(program, self._before(program, f"{name}_norm"), gates)
        memory = pool, pool.shape[1], self.target_keys.slots, self.list_size, self.target_keys.counts
        program.add(attention.recur, *gates.values(), self.network.width, *memory, self._x)
        self._after(program, f"{name}_norm")

    def _attend(
        self, program: Program, name: str, pool: NDArray[Any], keys: Keys, biases: Biases, watched: Watched
    ) -> None:
        description = self._description
        queries = self._queries, self._queries.shape[1], description.heads, float(description.attention_scale)
        memory = pool, keys.slots, self.list_size, keys.counts, self.positions, biases[0], keys.own_counts, biases[1]
        program.add(attention.attend, *queries, *memory, self._scores, self._context, *watched)
        self._add_to_residual(program, self._context, f"{name}.output", f"{name}_norm")

    def _feed_forward(self, program: Program, layer: str) -> None:
        name = f"{layer}.feed_forward"
        gate = {} if self._gate is None else {f"{name}.gate": self._gate}
        x, relu = self._before(program, f"{name}_norm"), self._description.activation == "relu" and not gate
        self._products.add(program, x, {f"{name}.inner": self._inner, **gate}, relu=relu)
        if not relu:
            activation = list(rows.ACTIVATIONS).index(self._description.activation)
            program.add(rows.activate, self._inner, self._inner.shape[1], activation, self._gate)
        self._add_to_residual(program, self._inner, f"{name}.outer", f"{name}_norm")

    def _before(self, program: Program, norm: str) -> Floats:
        """A block's input."""
        if self._description.pre_norm:
            self._normalise(program, norm)
        return self.hidden

    def _add_to_residual(self, program: Program, x: Floats, linear: str, norm: str) -> None:
        self._products.add(program, x, {linear: self._x}, accumulate=True)
        self._after(program, norm)

    def _after(self, program: Program, norm: str) -> None:
        if not self._description.pre_norm:
            self._normalise(program, norm)

    def _normalise(self, program: Program, name: str) -> None:
        description = self._description
        settings = float(description.width), float(description.norm == "layer"), float(description.norm_epsilon)
        program.add(rows.normalise, self._x, self.network.width, *settings, self.network.arrays[name], self.hidden)
