"""Faster products of bytes with AVX2, with the same sums.

A step of a sum takes two multiplications: one gives pairs of products in 16 bits, and one widens them. Two steps can
share the second, if their weights are so small that no levels could overflow 16 bits. Few neighbouring steps are, but
nearly every step finds a partner somewhere in its block.

A block's order has the number of steps that are paired, and then each step's first input, with the pairs first.
"""

from collections.abc import Sequence

from llvmlite import ir

from termweave.engine.kernels.arrays import ByteArray, IntArray, Pointer
from termweave.engine.kernels.language import I8, I16, I32, LANES, Cell, Value, call, loop, repeat_while, traced, when
from termweave.engine.kernels.maths import choose, larger, smaller
from termweave.engine.kernels.target import Target

_TRIES = 32  # for a partner
_VECTOR = 8  # lanes


def _fit_together(block: Pointer, first: Value, second: Value) -> Value:
    """Levels reach 255, so in every lane of 16 bits the weights of either sign may add up to 128."""
    excess = []
    for sign in (1, -1):
        one, other = (larger(block.vector(k * LANES, 4 * LANES) * sign, 0) for k in (first, second))
        both = (one + other).reinterpret(I16, 2 * LANES)
        excess.append((both & 255) + (both >> 8 & 255) > 128)
    return (excess[0] | excess[1]).reinterpret(I32, 0).equals(0)


def find_order(_: Target, blocks: Value, weights: ByteArray, steps: Value, orders: IntArray) -> None:
    """Pairs the steps greedily. `orders` is [blocks, 1 + steps]."""
    front, end, partner = Cell(0), Cell(0), Cell(0)
    for index in loop(blocks):
        block, order = weights + index * steps * 4 * LANES, orders + (index * (steps + 1) + 1)
        for step in loop(steps):
            order[step] = 4 * step
        front.value, end.value = traced(0), steps
        with repeat_while(lambda: front.value < end.value):
            first, partner.value = order[front.value], front.value
            for other in loop(smaller(front.value + 1 + _TRIES, end.value), start=front.value + 1):
                with when(partner.value.equals(front.value)):
                    partner.value = choose(_fit_together(block, first, order[other]), other, front.value)
            found = partner.value > front.value
            place = choose(found, front.value + 1, end.value - 1)
            order[place], order[partner.value] = order[partner.value], order[place]
            front.value, end.value = choose(found, front.value + 2, front.value), choose(found, end.value, place)
        order[-1] = front.value


def sums(rows: Sequence[Pointer], block: Pointer, steps: Value, order: Pointer, ahead: Pointer) -> list[list[Value]]:
    """Of a few rows of levels with one block, while the weights at `ahead` are fetched."""
    totals = [[Cell(traced(0, I32).spread(_VECTOR)) for _ in range(0, LANES, _VECTOR)] for _ in rows]
    for together, start, stop in ((2, traced(0), order[0]), (1, order[0], steps)):
        for i in loop(stop, together, start):
            places = [order[i + 1 + j] for j in range(together)]
            for j in range(together):
                ahead.prefetch((i + j) * 4 * LANES)
            weights = [[block.vector(k * LANES + at, 4 * _VECTOR) for k in places] for at in (0, 4 * _VECTOR)]
            for row, cells in zip(rows, totals, strict=True):
                levels = [row.vector(k, 4).reinterpret(I32, 0).spread(_VECTOR).reinterpret(I8, 32) for k in places]
                for cell, own in zip(cells, weights, strict=True):
                    first, *others = (
                        call("llvm.x86.avx2.pmadd.ub.sw", ir.VectorType(I16, 2 * _VECTOR), *factors)
                        for factors in zip(levels, own, strict=True)
                    )
                    ones = traced(1, I16).spread(2 * _VECTOR)
                    cell.value += call("llvm.x86.avx2.pmadd.wd", cell.value.code.type, sum(others, first), ones)
    return [[cell.value for cell in cells] for cells in totals]
