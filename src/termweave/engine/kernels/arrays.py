"""Memory in the kernels' language. No index is checked, so callers must check every id that becomes one."""

from inspect import get_annotations
from struct import Struct
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from llvmlite import ir

from termweave.engine.kernels.language import F16, F32, I8, I32, I64, LANES, Operand, Value, call, traced, tracing
from termweave.engine.kernels.maths import larger, smaller
from termweave.engine.kernels.target import Target


class Pointer:
    """An array's address. Halves are read and written as floats, and single integers as whole numbers."""

    element: ClassVar[Any]

    def __init__(self, address: Value, element: Any = None) -> None:
        self.address = address
        self.kind = element or self.element
        self.size = {I8: 1, F16: 2, I32: 4, F32: 4, I64: 8}[self.kind]

    def __add__(self, offset: Operand) -> Self:
        return type(self)(self.address + traced(offset) * self.size, self.kind)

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


Single = Annotated[Value, "a float"]


class Record:
    """The address of a structure, or of the first in an array of them. Python sees the same memory through `dtype`.

    A subclass annotates its fields: a `Single`, a whole number's `Value`, or the address of an array or a record.
    """

    address: Value
    dtype: ClassVar[np.dtype[np.void]]
    _layout: ClassVar[Struct]

    def __init_subclass__(cls) -> None:
        fields = get_annotations(cls)
        cls.dtype = np.dtype([(name, "f4" if kind is Single else "i8") for name, kind in fields.items()], align=True)
        cls._layout = Struct("".join("f" if kind is Single else "q" for kind in fields.values()) + "0q")
        for name, kind in fields.items():
            setattr(cls, name, _field(kind, cls.dtype.fields[name][1]))  # type: ignore[index]

    def __init__(self, address: Value) -> None:
        self.address = address

    def __add__(self, index: Operand) -> Self:
        return type(self)(self.address + traced(index) * self.dtype.itemsize)

    @classmethod
    def packed(cls, **fields: float) -> bytes:
        assert tuple(fields) == cls.dtype.names
        return cls._layout.pack(*fields.values())

    @classmethod
    def column(cls, records: bytearray, name: str) -> list[int]:
        """A whole-number field of each of the packed records."""
        first, step = cls.dtype.fields[name][1] // 8, cls.dtype.itemsize // 8  # type: ignore[index]
        return memoryview(records).cast("q")[first::step].tolist()


def _field(kind: Any, offset: int) -> property:
    is_number = kind is Single or kind is Value

    def place(record: Record) -> Pointer:
        return Pointer(record.address + offset, F32 if kind is Single else I64)

    def write(record: Record, value: Any) -> None:
        place(record)[0] = value if is_number else value.address

    return property(lambda record: place(record)[0] if is_number else kind(place(record)[0]), write)


def stored(target: Target, address: Value) -> Pointer:
    """An embedding table or a cache, in the precision that the target keeps them in."""
    return Pointer(address, F16 if target.halves else F32)
