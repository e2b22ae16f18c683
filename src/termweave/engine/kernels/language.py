"""A small language for kernels. Running a kernel's Python function writes its LLVM code.

Python's own `for` and `if` act while tracing, so they unroll and specialise; `loop` and `when` act when the
kernel runs. Whole numbers are 64 bits wide (32 in vectors), and vectors have `LANES` lanes on every CPU.
Nothing is reassociated, so a row's result never depends on the rows beside it.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from llvmlite import ir

LANES = 16
I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
F16, F32 = ir.HalfType(), ir.FloatType()

tracing: ContextVar[Any] = ContextVar("tracing")  # the builder of the kernel being traced


def _operator(whole: str, real: str = "") -> Callable[["Value", "Operand"], "Value"]:
    def apply(left: "Value", right: "Operand") -> "Value":
        first, second = alike(left, right)
        return Value(getattr(tracing.get(), real if left.is_real else whole)(first, second))

    return apply


def _comparison(symbol: str) -> Callable[["Value", "Operand"], "Value"]:
    def apply(left: "Value", right: "Operand") -> "Value":
        compare = tracing.get().fcmp_ordered if left.is_real else tracing.get().icmp_signed
        return Value(compare(symbol, *alike(left, right)))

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
    __mod__ = _operator("srem")
    __and__, __or__ = _operator("and_"), _operator("or_")
    __lshift__, __rshift__ = _operator("shl"), _operator("ashr")
    __lt__, __gt__, __ge__, equals, differs = (_comparison(symbol) for symbol in ("<", ">", ">=", "==", "!="))

    def __invert__(self) -> "Value":
        return Value(tracing.get().not_(self.code))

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


def alike(left: Value, right: Operand) -> tuple[Any, Any]:
    right = traced(right, left.element)
    lanes = max(left.lanes, right.lanes)
    first, second = (side if side.lanes == lanes else side.spread(lanes) for side in (left, right))
    return first.code, second.code


def call(name: str, result: Any, *arguments: Value) -> Value:
    """One of LLVM's intrinsic functions."""
    module = tracing.get().module
    signature = ir.FunctionType(result, [argument.code.type for argument in arguments])
    function = module.globals.get(name) or ir.Function(module, signature, name)
    return Value(tracing.get().call(function, [argument.code for argument in arguments]))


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
