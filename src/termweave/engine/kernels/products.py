"""Matrix products: rows of activations times packed weights.

Weights lie in blocks of `LANES` outputs, as [block, inputs / 4, LANES, 4] bytes or [block, inputs, LANES] floats,
so that one vector load gives a step of the sum for a whole block.
"""

from functools import reduce
from typing import TypeVar

from llvmlite import ir

from termweave.engine.kernels import arm, pairing
from termweave.engine.kernels.arrays import ByteArray, FloatArray, IntArray, Pointer
from termweave.engine.kernels.language import (
    F32,
    I8,
    I16,
    I32,
    I64,
    LANES,
    Cell,
    Real,
    Value,
    call,
    loop,
    repeat_while,
    traced,
    when,
)
from termweave.engine.kernels.maths import choose, filled, larger, multiply_add, set_bits, smaller
from termweave.engine.kernels.target import Target

Size = TypeVar("Size", int, Value)
WIDTH_UNIT = 4 * LANES  # every width is padded to a multiple of this
_SPARSE, _SPARSE_WITH_DOT = 3, 8  # skipping zeros pays where at most one level in so many is not zero
_LISTED_LEVEL = 127  # a higher one is listed in parts, so that it is a signed byte and any two products fit in 16 bits


def quantise(_: Target, rows: Value, x: FloatArray, width: Value, levels: ByteArray, ranges: FloatArray) -> None:
    """x = low + step * level, with levels from 0 to 255 and a `(step, low)` for each row of its own."""
    # A few rows at a time: they stay in the cache, and none need wait for its step.
    for first in loop(rows, 2):
        for row in loop(smaller(first + 2, rows), start=first):
            values, lowest, highest = x + row * width, Cell(filled(0.0)), Cell(filled(0.0))
            for i in loop(width, WIDTH_UNIT):
                parts = [values.vector(i + at) for at in range(0, WIDTH_UNIT, LANES)]
                lowest.value = smaller(lowest.value, reduce(smaller, parts))
                highest.value = larger(highest.value, reduce(larger, parts))
            low = lowest.value.fold(smaller)
            step = larger(highest.value.fold(larger) - low, 1e-30) / 255.0
            ranges[2 * row], ranges[2 * row + 1] = step, low
        for row in loop(smaller(first + 2, rows), start=first):
            inverse, low = traced(1.0) / ranges[2 * row], ranges[2 * row + 1]
            for i in loop((row + 1) * width, WIDTH_UNIT, start=row * width):
                levels[i] = multiply_add(x.vector(i, WIDTH_UNIT) - low, inverse, 0.5).convert("fptosi", I32)


def _dot_bytes(instructions: str, total: Value, levels: Value, weights: Value) -> Value:
    """To each lane of `total`, add the products of its four unsigned levels and four signed weights."""
    bits, kind = 32 * total.lanes, total.code.type
    if instructions.endswith("vnni"):
        # LLVM 22 takes the factors as bytes, and upgrades this older spelling itself.
        factors = (side.reinterpret(I32, total.lanes) for side in (levels, weights))
        return call(f"llvm.x86.avx512.vpdpbusd.{bits}", kind, total, *factors)
    if instructions in arm.INSTRUCTIONS:
        return arm.dot_low_levels(total, levels, weights)
    if instructions == "portable":
        products = levels.convert("zext", I32) * weights.convert("sext", I32)
        quarters = [products.pick(range(first, products.lanes, 4)) for first in range(4)]
        return total + ((quarters[0] + quarters[1]) + (quarters[2] + quarters[3]))
    # These sum two products in 16 bits. The weights' scale is chosen so that such a sum can't saturate.
    pairs_name, widen_name = (
        ("llvm.x86.avx512.pmaddubs.w.512", "llvm.x86.avx512.pmaddw.d.512")
        if bits == 512
        else ("llvm.x86.avx2.pmadd.ub.sw", "llvm.x86.avx2.pmadd.wd")
    )
    pairs = call(pairs_name, ir.VectorType(I16, 2 * total.lanes), levels, weights)
    return total + call(widen_name, kind, pairs, traced(1, I16).spread(2 * total.lanes))


def multiply(
    target: Target,
    rows: Value,
    x: ByteArray,
    ranges: FloatArray,
    inputs: Value,
    weights: ByteArray,
    orders: IntArray,
    columns: FloatArray,
    outputs: Value,
    y: FloatArray,
    accumulate: Value,
    floor: Real,
    by_input: ByteArray,
    listed: IntArray,
) -> None:
    """y = max(x W + bias, floor), or y += that. `columns` is [3, outputs]: the bias, scale and sum of weights.

    `orders` are pairing.py's, if the target pairs steps.

    After a ReLU most levels are 0. `by_input` then holds the same bytes as [outputs / 64, inputs, 64], so that only
    the weights of the other levels are read; `listed` is room for [rows, list_size]. The sums are the same.
    """
    instructions = target.processor.instructions
    # A tile's sums fill the vector registers: 32 of 16 lanes with AVX-512, else 16 of 8.
    lanes, tile_vectors, tile_rows = (16, 4, 6) if instructions.startswith("avx512") else (8, 2, 4)
    if on_arm := target.int8 and instructions in arm.INSTRUCTIONS:
        lanes, tile_vectors, tile_rows = arm.VECTOR, LANES // arm.VECTOR, arm.TILE_ROWS
    row_bytes = inputs if target.int8 else inputs * 4
    tile_width = lanes * tile_vectors

    def tile_sums(first_row: Value, inputs_of: list[ByteArray], column: Value) -> list[list[Value]]:
        panel = weights + column * row_bytes
        # While this panel is in use, the tiles share the work of fetching the next from memory.
        blocks = tile_width // LANES
        ahead = panel + (tile_width + (first_row // tile_rows & blocks - 1) * LANES) * row_bytes
        if target.pairs_steps:
            return pairing.sums(inputs_of, panel, inputs >> 2, orders + (column >> 4) * ((inputs >> 2) + 1), ahead)
        offsets = [(v * lanes // LANES) * LANES * row_bytes + v * lanes % LANES * 4 for v in range(tile_vectors)]
        starts = [panel + offset for offset in offsets]
        sums = [[Cell(traced(0, I32 if target.int8 else F32).spread(lanes)) for _ in starts] for _ in inputs_of]
        for k in loop(row_bytes, 4):
            ahead.prefetch(k * LANES)
            loaded = [start.vector(k * LANES, 4 * lanes) for start in starts]
            for row_inputs, row_sums in zip(inputs_of, sums, strict=True):
                factor = row_inputs.vector(k, 4).reinterpret(I32 if target.int8 else F32, 0).spread(lanes)
                for cell, weight in zip(row_sums, loaded, strict=True):
                    if target.int8:
                        levels = factor.reinterpret(weight.element, weight.lanes)
                        cell.value = _dot_bytes(instructions, cell.value, levels, weight)
                    else:
                        cell.value = multiply_add(factor, weight.reinterpret(F32, lanes), cell.value)
        return [[cell.value for cell in row_sums] for row_sums in sums]

    def finish(sums: list[list[Value]], first_row: Value, column: Value) -> None:
        results = []
        for v, totals in enumerate(zip(*sums, strict=True)):
            bias, scale, weight_sum = (columns.vector(column + v * lanes + outputs * part, lanes) for part in range(3))
            for r, total in enumerate(totals):
                if target.int8:
                    step, low = (ranges[2 * (first_row + r) + part] for part in range(2))
                    offset = multiply_add(weight_sum, low, bias)
                    result = multiply_add(total.convert("sitofp", F32), scale * step, offset)
                else:
                    result = total + bias
                place = y + ((first_row + r) * outputs + column + v * lanes)
                results.append((place, Cell(larger(floor.spread(lanes), result))))
        with when(accumulate > 0):
            for place, cell in results:
                cell.value += place.vector(0, lanes)
        for place, cell in results:
            place[0] = cell.value

    sparse = Cell(traced(0) > 0)
    if target.int8:
        with when(by_input.address > 0):
            rarity = _SPARSE_WITH_DOT if on_arm or instructions.endswith("vnni") else _SPARSE
            sparse.value = _count_non_zero(x, rows * inputs) * rarity < rows * inputs
        with when(sparse.value):
            for row in loop(rows):
                _list_non_zero(x + row * inputs, inputs, listed + row * list_size(inputs))
            for column in loop(outputs, WIDTH_UNIT):
                for row in loop(rows):
                    own = listed + row * list_size(inputs), by_input + column * inputs
                    finish([_sparse_sums(instructions, lanes, *own, inputs)], row, column)
    for column in loop(choose(sparse.value, traced(0), outputs), tile_width):
        arm_sums = arm.sums_with(instructions, weights + column * row_bytes, inputs) if on_arm else None
        for first_row in loop(rows, tile_rows):
            for height in range(1, tile_rows + 1):
                with when(smaller(rows - first_row, tile_rows).equals(height)):
                    inputs_of = [x + (first_row + r) * row_bytes for r in range(height)]
                    sums = arm_sums(inputs_of) if arm_sums else tile_sums(first_row, inputs_of, column)
                    finish(sums, first_row, column)


def list_size(inputs: Size) -> Size:
    """The count, up to three entries for each level, and padding."""
    return inputs * 3 + 5


def _non_zero(levels: Pointer, first: Value) -> Value:
    return levels.vector(first, 64).differs(0).reinterpret(I64, 0)


def _count_non_zero(levels: Pointer, size: Value) -> Value:
    count = Cell(0)
    for first in loop(size, 64):
        count.value += call("llvm.ctpop.i64", I64, _non_zero(levels, first))
    return count.value


def _list_non_zero(levels: Pointer, inputs: Value, entries: Pointer) -> None:
    """An entry is a place times 256, plus its level. The first says where they end, and zeros follow."""
    end = Cell(1)
    for first in loop(inputs, 64):
        for lane in set_bits(_non_zero(levels, first)):
            rest = Cell(levels[first + lane].convert("zext", I64))
            with repeat_while(lambda rest=rest: rest.value > 0):  # type: ignore[misc]
                entries[end.value] = (first + lane << 8) + smaller(rest.value, _LISTED_LEVEL)
                end.value, rest.value = end.value + 1, rest.value - _LISTED_LEVEL
    entries[0], entries[end.value] = end.value, traced(0, I32).spread(4)


def _interleaved(one: Value, other: Value, run: int) -> list[Value]:
    """Runs of bytes from each in turn, within every 16 bytes, as all processors can: of the lower 8, and the upper."""
    starts = [start for part in range(0, one.lanes, 16) for start in range(part, part + 8, run)]
    lower = [start + side + byte for start in starts for side in (0, one.lanes) for byte in range(run)]
    return [one.pick([byte + half for byte in lower], other) for half in (0, 8)]


def _sparse_sums(instructions: str, lanes: int, entries: Pointer, panel: Pointer, inputs: Value) -> list[Value]:
    """One row's, for `WIDTH_UNIT` outputs. Four entries' weights are interleaved, as a packed block's are."""
    sums = {first: [Cell(traced(0, I32).spread(lanes)) for _ in range(4)] for first in range(0, WIDTH_UNIT, 4 * lanes)}
    for i in loop(entries[0], 4, start=1):
        levels = entries.vector(i, 4).convert("trunc", I8).reinterpret(I32, 0).spread(lanes).reinterpret(I8, 4 * lanes)
        places = [panel + (entries[i + j] >> 8) * WIDTH_UNIT for j in range(4)]
        for place in places:
            place.prefetch(inputs * WIDTH_UNIT)
        for first, cells in sums.items():
            a, b, c, d = (place.vector(first, 4 * lanes) for place in places)
            pairs = zip(_interleaved(a, b, 1), _interleaved(c, d, 1), strict=True)
            for cell, weights in zip(cells, (one for pair in pairs for one in _interleaved(*pair, 2)), strict=True):
                cell.value = _dot_bytes(instructions, cell.value, levels, weights)
    # Of every 16 outputs, each of four sums now has four.
    order = [output // 4 % 4 * lanes + output // 16 * 4 + output % 4 for output in range(4 * lanes)]
    halves = ([one.value.pick(range(2 * lanes), other.value) for one, other in (c[:2], c[2:])] for c in sums.values())
    return [low.pick(order[at : at + lanes], high) for low, high in halves for at in range(0, 4 * lanes, lanes)]
