"""Matrix products: rows of activations times packed weights.

Weights lie in blocks of `LANES` outputs, as [block, inputs / 4, LANES, 4] bytes or [block, inputs, LANES] floats,
so that one vector load gives a step of the sum for a whole block.
"""

from llvmlite import ir

from termweave.engine.kernels.language import (
    F32,
    I16,
    I32,
    LANES,
    ByteArray,
    Cell,
    FloatArray,
    Pointer,
    Value,
    call,
    filled,
    larger,
    loop,
    multiply_add,
    smaller,
    traced,
    when,
)
from termweave.engine.kernels.target import Target

WIDTH_UNIT = 4 * LANES  # every width is padded to a multiple of this


def quantise(_: Target, rows: Value, x: FloatArray, width: Value, levels: ByteArray, ranges: FloatArray) -> None:
    """x = low + step * level, with levels from 0 to 255 and a `(step, low)` for each row of its own."""
    for row in loop(rows):
        values, lowest, highest = x + row * width, Cell(filled(0.0)), Cell(filled(0.0))
        for i in loop(width, LANES):
            lowest.value = smaller(lowest.value, values.vector(i))
            highest.value = larger(highest.value, values.vector(i))
        low = lowest.value.fold(smaller)
        step = larger(highest.value.fold(larger) - low, 1e-30) / 255.0
        ranges[2 * row], ranges[2 * row + 1] = step, low
        inverse = traced(1.0) / step
        for i in loop(width, LANES):
            levels[row * width + i] = multiply_add(values.vector(i) - low, inverse, 0.5).convert("fptosi", I32)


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
) -> None:
    """y = x W + bias, or y += that. `columns` is [3, outputs]: each output's bias, scale and sum of weights."""
    instructions = target.processor.instructions
    # A tile's sums fill the vector registers: 32 of 16 lanes with AVX-512, else 16 of 8.
    lanes, tile_vectors, tile_rows = (16, 4, 6) if instructions.startswith("avx512") else (8, 2, 4)
    row_bytes = inputs if target.int8 else inputs * 4
    tile_width = lanes * tile_vectors

    def tile(first_row: Value, height: int, column: Value) -> None:
        panel = weights + column * row_bytes
        offsets = [(v * lanes // LANES) * LANES * row_bytes + v * lanes % LANES * 4 for v in range(tile_vectors)]
        starts = [panel + offset for offset in offsets]
        inputs_of = [x + (first_row + r) * row_bytes for r in range(height)]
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
        for r, row_sums in enumerate(sums):
            row = first_row + r
            for v, cell in enumerate(row_sums):
                finish(cell.value, row, columns + column + v * lanes, y + row * outputs + column + v * lanes)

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

    for column in loop(outputs, tile_width):
        for first_row in loop(rows, tile_rows):
            for height in range(1, tile_rows + 1):
                with when(smaller(rows - first_row, tile_rows).equals(height)):
                    tile(first_row, height, column)
