"""Arithmetic in the kernels' language."""

from termweave.engine.kernels.language import F32, I32, LANES, Operand, Value, alike, call, traced, tracing


def filled(number: float) -> Value:
    return traced(number, I32 if isinstance(number, int) else F32).spread()


def choose(condition: Value, yes: Value, no: Operand) -> Value:
    return Value(tracing.get().select(condition.code, *alike(yes, no)))


def larger(left: Value, right: Operand) -> Value:
    return choose(left > right, left, right)


def smaller(left: Value, right: Operand) -> Value:
    return choose(left < right, left, right)


def multiply_add(left: Value, right: Operand, addend: Operand) -> Value:
    """left * right + addend for a vector `left`, fused where the CPU can."""
    others = (Value(alike(left, other)[1]) for other in (right, addend))
    return call(f"llvm.fmuladd.v{left.lanes}f32", left.code.type, left, *others)


def square_root(number: Value) -> Value:
    return call("llvm.sqrt.f32", F32, number)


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
