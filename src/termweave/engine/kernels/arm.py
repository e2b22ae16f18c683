"""Products of bytes on Arm: the sums of a few rows of levels with one block of weights, in vectors of four outputs."""

from collections.abc import Callable, Sequence
from functools import partial

from termweave.engine.kernels.arrays import Pointer
from termweave.engine.kernels.language import I8, I32, I64, LANES, Cell, Value, call, loop, traced

INSTRUCTIONS = ("i8mm", "dotprod")
VECTOR = 4  # lanes
TILE_ROWS = 4  # with more, the sums and their factors outgrow the vector registers
_OUTPUTS = range(0, LANES, VECTOR)  # the first of each vector


def sums_with(instructions: str, block: Pointer, inputs: Value) -> Callable[[Sequence[Pointer]], list[list[Value]]]:
    if instructions == "i8mm":
        return partial(_matrix_sums, block=block, inputs=inputs)
    return partial(_dot_sums, block=block, inputs=inputs, start=_offsets(block, inputs))


def _add_products(instruction: str, total: Cell, left: Value, right: Value) -> None:
    factors = (side.reinterpret(I8, 4 * VECTOR) for side in (left, right))
    total.value = call(f"llvm.aarch64.neon.{instruction}.v4i32.v16i8", total.value.code.type, total.value, *factors)


def dot_low_levels(total: Value, levels: Value, weights: Value) -> Value:
    """For levels below 128, which are the same as signed bytes."""
    _add_products("sdot", cell := Cell(total), levels, weights)
    return cell.value


def _weights(block: Pointer, k: Value, output: int) -> Value:
    """A lane for each of four outputs, with the weights of the four inputs from `k` on."""
    return block.vector(k * LANES + 4 * output, 4 * VECTOR).reinterpret(I32, VECTOR)


def _zero() -> Cell:
    return Cell(traced(0, I32).spread(VECTOR))


def _offsets(block: Pointer, inputs: Value) -> list[Value]:
    """`sdot` takes signed bytes, so levels are lowered by 128. Its sums start from what that takes away."""
    sums = [_zero() for _ in _OUTPUTS]
    for k in loop(inputs, 4):
        for cell, output in zip(sums, _OUTPUTS, strict=True):
            _add_products("sdot", cell, traced(1, I8).spread(4 * VECTOR), _weights(block, k, output))
    return [cell.value * 128 for cell in sums]


def _dot_sums(rows: Sequence[Pointer], block: Pointer, inputs: Value, start: Sequence[Value]) -> list[list[Value]]:
    sums = [list(map(Cell, start)) for _ in rows]
    for k in loop(inputs, 4 * VECTOR):
        lowered = [(row.vector(k, 4 * VECTOR) + -128).reinterpret(I32, VECTOR) for row in rows]
        for lane in range(VECTOR):
            for vector, output in enumerate(_OUTPUTS):
                weights = _weights(block, k + 4 * lane, output)
                for levels, own in zip(lowered, sums, strict=True):
                    _add_products("sdot", own[vector], weights, levels.pick([lane] * VECTOR))
    return [[cell.value for cell in own] for own in sums]


def _matrix_sums(rows: Sequence[Pointer], block: Pointer, inputs: Value) -> list[list[Value]]:
    """`usmmla` multiplies eight levels of two rows by eight weights of two outputs. An odd row is taken twice."""
    pairs = list(zip(rows[::2], [*rows[1::2], rows[-1]], strict=False))
    sums = [[(_zero(), _zero()) for _ in _OUTPUTS] for _ in pairs]
    for k in loop(inputs, 8):
        halves = ([row.vector(k, 8).reinterpret(I64, 1) for row in pair] for pair in pairs)
        levels = [upper.pick([0, 1], lower) for upper, lower in halves]
        for vector, output in enumerate(_OUTPUTS):
            first, second = _weights(block, k, output), _weights(block, k + 4, output)
            for half, lanes in enumerate(([0, 4, 1, 5], [2, 6, 3, 7])):
                weights = first.pick(lanes, second)
                for both, own in zip(levels, sums, strict=True):
                    _add_products("usmmla", own[vector][half], both, weights)
    by_row = ([0, 1, 4, 5], [2, 3, 6, 7])
    return [[left.value.pick(by_row[r % 2], right.value) for left, right in sums[r // 2]] for r in range(len(rows))]
