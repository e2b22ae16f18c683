"""Matrix products: rows of activations times packed weights.

Weights lie in blocks of `LANES` outputs, as [block, inputs / 4, LANES, 4] bytes or [block, inputs, LANES] floats,
so that one vector load gives a step of the sum for a whole block.
"""

from functools import reduce

from llvmlite import ir

from termweave.engine.kernels import arm
from termweave.engine.kernels.arrays import ByteArray, FloatArray, IntArray, Pointer
from termweave.engine.kernels.language import F32, I16, I32, I64, LANES, Cell, Value, call, loop, traced, when
from termweave.engine.kernels.maths import choose, filled, larger, multiply_add, set_bits, smaller
from termweave.engine.kernels.target import Target

WIDTH_UNIT = 4 * LANES  # every width is padded to a multiple of this
_SPARSE, _SPARSE_WITH_DOT = 7, 14  # skipping zeros pays where at most one level in so many is not zero


def quantise(_: Target, rows: Value, x: FloatArray, width: Value, levels: ByteArray, ranges: FloatArray) -> None:
    """x = low + step * level, with levels from 0 to 255 and a `(step, low)` for each row of its own."""
    for row in loop(rows):
        values, lowest, highest = x + row * width, Cell(filled(0.0)), Cell(filled(0.0))
        for i in loop(width, WIDTH_UNIT):
            parts = [values.vector(i + at) for at in range(0, WIDTH_UNIT, LANES)]
            lowest.value = smaller(lowest.value, reduce(smaller, parts))
            highest.value = larger(highest.value, reduce(larger, parts))
        low = lowest.value.fold(smaller)
        step = larger(highest.value.fold(larger) - low, 1e-30) / 255.0
        ranges[2 * row], ranges[2 * row + 1] = step, low
    # A loop of its own, so that a row needn't wait for its step.
    for row in loop(rows):
        inverse, low = traced(1.0) / ranges[2 * row], ranges[2 * row + 1]
        for i in loop((row + 1) * width, LANES, start=row * width):
            levels[i] = multiply_add(x.vector(i) - low, inverse, 0.5).convert("fptosi", I32)


def _dot_bytes(instructions: str, total: Value, levels: Value, weights: Value) -> Value:
    """To each lane of `total`, add the products of its four unsigned levels and four signed weights."""
    bits, kind = 32 * total.lanes, total.code.type
    if instructions.endswith("vnni"):
        # LLVM 22 takes the factors as bytes, and upgrades this older spelling itself.
        factors = (side.reinterpret(I32, total.lanes) for side in (levels, weights))
        return call(f"llvm.x86.avx512.vpdpbusd.{bits}", kind, total, *factors)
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
    columns: FloatArray,
    outputs: Value,
    y: FloatArray,
    accumulate: Value,
    by_input: ByteArray,
    listed: IntArray,
) -> None:
    """y = x W + bias, or y += that. `columns` is [3, outputs]: each output's bias, scale and sum of weights.

    After a ReLU most levels are 0. `by_input` then holds the same bytes as [outputs / 64, inputs, 64], so that only
    the weights of the other levels are read; `listed` is room for [rows, inputs + 1]. The sums are the same.
    """
    instructions = target.processor.instructions
    # A tile's sums fill the vector registers: 32 of 16 lanes with AVX-512, else 16 of 8.
    lanes, tile_vectors, tile_rows = (16, 4, 6) if instructions.startswith("avx512") else (8, 2, 4)
    if on_arm := target.int8 and instructions in ("i8mm", "dotprod"):
        lanes, tile_vectors, tile_rows = arm.VECTOR, LANES // arm.VECTOR, arm.TILE_ROWS
    row_bytes = inputs if target.int8 else inputs * 4
    tile_width = lanes * tile_vectors

    def tile_sums(first_row: Value, inputs_of: list[ByteArray], panel: Pointer) -> list[list[Value]]:
        offsets = [(v * lanes // LANES) * LANES * row_bytes + v * lanes % LANES * 4 for v in range(tile_vectors)]
        starts = [panel + offset for offset in offsets]
        sums = [[Cell(traced(0, I32 if target.int8 else F32).spread(lanes)) for _ in starts] for _ in inputs_of]
        # While this panel is in use, the tiles share the work of fetching the next from memory.
        blocks = tile_width // LANES
        ahead = panel + (tile_width + (first_row // tile_rows & blocks - 1) * LANES) * row_bytes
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

    def finish_row(totals: list[Value], row: Value, column: Value) -> None:
        for v, total in enumerate(totals):
            finish(total, row, columns + column + v * lanes, y + row * outputs + column + v * lanes)

    def finish(total: Value, row: Value, column: Pointer, place: Pointer) -> None:
        if target.int8:
            offset = multiply_add(column.vector(2 * outputs, lanes), ranges[2 * row + 1], column.vector(0, lanes))
            scale = column.vector(outputs, lanes) * ranges[2 * row]
            result = Cell(multiply_add(total.convert("sitofp", F32), scale, offset))
        else:
            result = Cell(total + column.vector(0, lanes))
        with when(accumulate > 0):
            result.value += place.vector(0, lanes)
        place[0] = result.value

    def sparse_tile(row: Value, column: Value) -> None:
        entries = listed + row * (inputs + 1)
        sums = [Cell(traced(0, I32).spread(lanes)) for _ in range(0, WIDTH_UNIT, lanes)]
        for i in loop(entries[inputs]):
            own = by_input + column * inputs + entries[i] * WIDTH_UNIT
            own.prefetch(inputs * WIDTH_UNIT)
            level = x[row * inputs + entries[i]].convert("zext", I32).spread(lanes)
            for v, cell in enumerate(sums):
                cell.value += own.vector(v * lanes, lanes).convert("sext", I32) * (level & 255)
        finish_row([cell.value for cell in sums], row, column)

    found = Cell(rows * inputs)
    if target.int8:
        with when(by_input.address > 0):
            found.value = _list_non_zero(rows, x, inputs, listed)
    sparse = found.value * (_SPARSE_WITH_DOT if on_arm or instructions.endswith("vnni") else _SPARSE) < rows * inputs
    if target.int8:
        for column in loop(choose(sparse, outputs, 0), WIDTH_UNIT):
            for row in loop(rows):
                sparse_tile(row, column)
    for column in loop(choose(sparse, traced(0), outputs), tile_width):
        panel = weights + column * row_bytes
        arm_sums = arm.sums_with(instructions, panel, inputs) if on_arm else None
        for first_row in loop(rows, tile_rows):
            for height in range(1, tile_rows + 1):
                with when(smaller(rows - first_row, tile_rows).equals(height)):
                    inputs_of = [x + (first_row + r) * row_bytes for r in range(height)]
                    sums = arm_sums(inputs_of) if arm_sums else tile_sums(first_row, inputs_of, panel)
                    for r, totals in enumerate(sums):
                        finish_row(totals, first_row + r, column)


def _list_non_zero(rows: Value, x: Pointer, inputs: Value, listed: Pointer) -> Value:
    """Each row of `listed` gets the places of its non-zero levels and, at its end, their count. Gives the total."""
    total = Cell(0)
    for row in loop(rows):
        entries, count = listed + row * (inputs + 1), Cell(0)
        for first in loop(inputs, 64):
            for lane in set_bits(x.vector(row * inputs + first, 64).differs(0).reinterpret(I64, 0)):
                entries[count.value] = first + lane
                count.value += 1
        entries[inputs] = count.value
        total.value += count.value
    return total.value
