"""A small language for kernels. Running a kernel's Python function writes its LLVM code.

Python's own `for` and `if` act while tracing, so they unroll and specialise; `loop` and `when` act when the
kernel runs. Whole numbers are 64 bits wide (32 in vectors), and vectors have `LANES` lanes on every CPU.
Nothing is reassociated, so a row's result never depends on the rows beside it.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ClassVar

from llvmlite import ir

LANES = 16
I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
F16, F32 = ir.HalfType(), ir.FloatType()

tracing: ContextVar[Any] = ContextVar("tracing")  # the builder of the kernel being traced


def _operator(whole: str, real: str = "") -> Callable[["Value", "Operand"], "Value"]:
    def apply(left: "Value", right: "Operand") -> "Value":
        first, second = _alike(left, right)
        return Value(getattr(tracing.get(), real if left.is_real else whole)(first, second))

    return apply


def _comparison(symbol: str) -> Callable[["Value", "Operand"], "Value"]:
    def apply(left: "Value", right: "Operand") -> "Value":
        compare = tracing.get().fcmp_ordered if left.is_real else tracing.get().icmp_signed
        return Value(compare(symbol, *_alike(left, right)))

    return apply


class Value:
    """A number or a vector. Where the two meet, the number is broadcast."""

    def __init__(self, code: Any) -> None:
        self.code = code
        self.lanes: int = getattr(code.type, "count", 0)
        self.element = code.type.element if self.lanes else code.type
        self.is_real = self.element in (F32, F16)

    __add__ = __radd__ = _operator("add", "fadd")
    __mul__ = __rmul__ = _operator("mul", "fmul")
    __sub__ = _operator("sub", "fsub")
    __truediv__ = _operator("", "fdiv")
    __floordiv__ = _operator("sdiv")
    __and__ = _operator("and_")
    __lshift__ = _operator("shl")
    __lt__, __gt__, __ge__, equals, differs = (_comparison(symbol) for symbol in ("<", ">", ">=", "==", "!="))

    def __bool__(self) -> bool:
        raise TypeError("a traced value is unknown while tracing: use `when` or `choose`")

    def convert(self, instruction: str, element: Any) -> "Value":
        kind = ir.VectorType(element, self.lanes) if self.lanes else element
        return Value(getattr(tracing.get(), instruction)(self.code, kind))

    def reinterpret(self, element: Any, lanes: int) -> "Value":
        return Value(tracing.get().bitcast(self.code, ir.VectorType(element, lanes) if lanes else element))

    def pick(self, lanes: Sequence[int], second: "Value | None" = None) -> "Value":
        """A vector of the given lanes of this one, followed by those of `second`."""
        order = ir.Constant(ir.VectorType(I32, len(lanes)), list(lanes))
        return Value(tracing.get().shuffle_vector(self.code, (self if second is None else second).code, order))

    def spread(self, lanes: int = LANES) -> "Value":
        single = ir.Constant(ir.VectorType(self.element, 1), None)
        return Value(tracing.get().insert_element(single, self.code, I32(0))).pick([0] * lanes)

    def fold(self, combine: Callable[["Value", "Value"], "Value"] = __add__) -> "Value":
        """All lanes combined into one number, by halves."""
        folded = self
        while (half := folded.lanes // 2) >= 1:
            folded = combine(folded.pick(range(half)), folded.pick(range(half, 2 * half)))
        return Value(tracing.get().extract_element(folded.code, I32(0)))


class Real(Value):
    """Marks a kernel's parameter as a float; a plain `Value` parameter is a whole number."""


Operand = Value | int | float


def traced(number: Operand, element: Any = None) -> Value:
    if isinstance(number, Value):
        return number
    return Value(ir.Constant(element or (I64 if isinstance(number, int) else F32), number))


def _alike(left: Value, right: Operand) -> tuple[Any, Any]:
    right = traced(right, left.element)
    lanes = max(left.lanes, right.lanes)
    first, second = (side if side.lanes == lanes else side.spread(lanes) for side in (left, right))
    return first.code, second.code


def filled(number: float) -> Value:
    return traced(number, I32 if isinstance(number, int) else F32).spread()


def call(name: str, result: Any, *arguments: Value) -> Value:
    """One of LLVM's intrinsic functions."""
    module = tracing.get().module
    signature = ir.FunctionType(result, [argument.code.type for argument in arguments])
    function = module.globals.get(name) or ir.Function(module, signature, name)
    return Value(tracing.get().call(function, [argument.code for argument in arguments]))


def choose(condition: Value, yes: Value, no: Operand) -> Value:
    return Value(tracing.get().select(condition.code, *_alike(yes, no)))


def larger(left: Value, right: Operand) -> Value:
    return choose(left > right, left, right)


def smaller(left: Value, right: Operand) -> Value:
    return choose(left < right, left, right)


def multiply_add(left: Value, right: Operand, addend: Operand) -> Value:
    """left * right + addend for a vector `left`, fused where the CPU can."""
    others = (Value(_alike(left, other)[1]) for other in (right, addend))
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


class Pointer:
    """An array's address. Halves are read and written as floats, and single integers as whole numbers."""

    element: ClassVar[Any]

    def __init__(self, address: Value, element: Any = None) -> None:
        self.address = address
        self.kind = element or self.element
        self.size = {I8: 1, F16: 2, I32: 4, F32: 4, I64: 8}[self.kind]

    def __add__(self, offset: Operand) -> "Pointer":
        return Pointer(self.address + traced(offset) * self.size, self.kind)

    def _at(self, index: Operand, kind: Any) -> Any:
        start = tracing.get().inttoptr(self.address.code, self.kind.as_pointer())
        return tracing.get().bitcast(tracing.get().gep(start, [traced(index).code]), kind.as_pointer())

    def __getitem__(self, index: Operand) -> Value:
        value = Value(tracing.get().load(self._at(index, self.kind), align=1))
        return value.convert("sext", I64) if self.kind == I32 else value

    def vector(self, index: Operand, lanes: int = LANES) -> Value:
        value = Value(tracing.get().load(self._at(index, ir.VectorType(self.kind, lanes)), align=1))
        return value.convert("fpext", F32) if self.kind == F16 else value

    def __setitem__(self, index: Operand, number: Operand) -> None:
        value = traced(number, self.kind)
        if self.kind == F16:
            value = smaller(larger(value, -65504.0), 65504.0).convert("fptrunc", F16)
        elif value.element != self.kind:
            value = value.convert("trunc", self.kind)
        tracing.get().store(value.code, self._at(index, value.code.type), align=1)

    def prefetch(self, index: Operand) -> None:
        read, second_level, data = (traced(flag, I32) for flag in (0, 2, 1))
        call("llvm.prefetch.p0", ir.VoidType(), Value(self._at(index, I8)), read, second_level, data)


class FloatArray(Pointer):
    element = F32


class IntArray(Pointer):
    element = I32


class ByteArray(Pointer):
    element = I8


class Cell:
    """A variable that keeps its value across the turns of a `loop` and out of a `when`."""

    def __init__(self, first: Operand) -> None:
        value = traced(first)
        with tracing.get().goto_entry_block():
            self._place = tracing.get().alloca(value.code.type)
        self.value = value

    @property
    def value(self) -> Value:
        return Value(tracing.get().load(self._place))

    @value.setter
    def value(self, value: Value) -> None:
        tracing.get().store(value.code, self._place)


@contextmanager
def when(condition: Value) -> Iterator[None]:
    with tracing.get().if_then(condition.code):
        yield


@contextmanager
def repeat_while(condition: Callable[[], Value]) -> Iterator[None]:
    builder = tracing.get()
    test, body, after = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    builder.cbranch(condition().code, body, after)
    builder.position_at_end(body)
    yield
    builder.branch(test)
    builder.position_at_end(after)


def loop(stop: Operand, step: Operand = 1, start: Operand = 0) -> Iterator[Value]:
    index = Cell(start)
    with repeat_while(lambda: index.value < stop):
        current = index.value
        yield current
        index.value = current + step
