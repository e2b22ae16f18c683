"""Arithmetic in the kernels' language."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from llvmlite import ir

from termweave.engine.kernels.language import (
    F32,
    I32,
    I64,
    LANES,
    Cell,
    Operand,
    Value,
    alike,
    call,
    repeat_while,
    traced,
    tracing,
)


def filled(number: float) -> Value:
    return traced(number, I32 if isinstance(number, int) else F32).spread()


def choose(condition: Value, yes: Value, no: Operand) -> Value:
    return Value(tracing.get().select(condition.code, *alike(yes, no)))


def larger(left: Value, right: Operand) -> Value:
    return choose(left > right, left, right)


def smaller(left: Value, right: Operand) -> Value:
    return choose(left < right, left, right)


def within(count: Value, vector: Value, other: float) -> Value:
    """The first `count` lanes of a vector, and `other` in the rest."""
    numbers = Value(ir.Constant(ir.VectorType(I32, LANES), list(range(LANES))))
    return choose(numbers < count.convert("trunc", I32), vector, other)


def fold_each(vectors: Sequence[Value]) -> Value:
    """A lane for each vector, with the sum that its `fold` gives. Vectors share the steps, which takes fewer."""
    run = LANES  # of lanes that belong to one sum
    while run > 1:
        run //= 2
        pairs = zip_longest(vectors[::2], vectors[1::2])
        lower = [lane for lane in range(vectors[0].lanes * min(len(vectors), 2)) if not lane & run]
        vectors = [one.pick(lower, other) + one.pick([lane + run for lane in lower], other) for one, other in pairs]
    return vectors[0]


def multiply_add(left: Value, right: Operand, addend: Operand) -> Value:
    """left * right + addend for a vector `left`, fused where the CPU can."""
    others = (Value(alike(left, other)[1]) for other in (right, addend))
    return call(f"llvm.fmuladd.v{left.lanes}f32", left.code.type, left, *others)


def square_root(number: Value) -> Value:
    return call("llvm.sqrt.f32", F32, number)


def set_bits(mask: Value) -> Iterator[Value]:
    """A loop over the places of a whole number's ones, from the lowest."""
    bits = Cell(mask)
    with repeat_while(lambda: bits.value.differs(0)):
        yield call("llvm.cttz.i64", I64, bits.value, traced(1, ir.IntType(1)))
        bits.value &= bits.value - 1


def log(x: Value) -> Value:
    """Of a positive number: the exponent's bits, and a series of atanh for the rest, which is near 1."""
    exponent = ((x * math.sqrt(2)).reinterpret(I32, 0) >> 23) - 127
    rest = (x.reinterpret(I32, 0) - (exponent << 23)).reinterpret(F32, 0)
    ratio, series = (rest - 1.0) / (rest + 1.0), traced(2 / 9)
    for odd in (7, 5, 3, 1):
        series = series * ratio * ratio + 2 / odd
    return exponent.convert("sitofp", F32) * math.log(2) + series * ratio


def rough_exp(x: Value) -> Value:
    """e^x for x up to 0, to 4%: a float's bits, read as a number, are nearly its logarithm (Schraudolph 1999)."""
    bits = multiply_add(larger(x, -80.0), (1 << 23) / math.log(2), (127 - 0.057) * (1 << 23))
    return bits.convert("fptosi", I32).reinterpret(F32, LANES)


def exp(x: Value) -> Value:
    """e^x for a vector, to about 2e-7: 2^n from the exponent's bits, times a Taylor series of the rest."""
    x = smaller(larger(x, -87.0), 87.0)
    biased = multiply_add(x, 1.4426950408889634, 127.5).convert("fptosi", I32)
    n = (biased - 127).convert("sitofp", F32)
    rest = multiply_add(n, 2.12194440e-4, multiply_add(n, -0.693359375, x))  # ln 2, in two parts
    series = filled(1 / 720)
    for factorial in (120, 24, 6, 2, 1, 1):
        series = multiply_add(series, rest, 1 / factorial)
    return series * (biased << 23).reinterpret(F32, LANES)
