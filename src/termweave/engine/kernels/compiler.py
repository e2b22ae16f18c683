"""Compiles the kernels, caches their machine code, and runs lists of calls to them."""

import ctypes
import hashlib
import struct
import threading
from collections.abc import Callable
from functools import cache
from inspect import signature
from pathlib import Path
from typing import Any

import llvmlite
import numpy as np
from llvmlite import binding, ir
from numpy.typing import NDArray

from termweave.engine import store
from termweave.engine.kernels import attention, output, pairing, products, rows, search
from termweave.engine.kernels.arrays import Pointer
from termweave.engine.kernels.language import F32, I32, I64, Real, Value, loop, tracing
from termweave.engine.kernels.target import Processor, Target

Kernel = Callable[..., None]  # takes the target, the number of rows, and then the arguments of its call
Argument = NDArray[Any] | int | float | None

KERNELS: tuple[Kernel, ...] = (
    attention.write_slots,
    attention.recur,
    attention.attend,
    output.begin,
    output.rank,
    output.sift,
    output.rescore,
    output.conclude,
    pairing.find_order,
    products.quantise,
    products.multiply,
    rows.embed,
    rows.normalise,
    rows.activate,
    rows.scale,
    search.mark_slots,
    search.gather,
    search.advance,
)
_CALL_SIZE = 24  # a call is the kernel's address and its arguments, in this many 64-bit words
_SIGNATURE = ir.FunctionType(ir.VoidType(), [I64, I64])  # the address of the arguments, and the number of rows
_compiling = threading.Lock()


def _interpret(_: Target, row_count: Value, calls: Value, count: Value) -> None:
    for index in loop(count):
        words = Pointer(calls, I64) + index * _CALL_SIZE
        function = tracing.get().inttoptr(words[0].code, _SIGNATURE.as_pointer())
        tracing.get().call(function, [(words + 1).address.code, row_count.code])


def _trace(kernel: Kernel, target: Target, module: Any) -> None:
    function = ir.Function(module, _SIGNATURE, kernel.__name__)
    builder = ir.IRBuilder(function.append_basic_block())
    body = function.append_basic_block()
    builder.branch(body)  # the first block holds only the cells
    builder.position_at_end(body)
    tracing.set(builder)
    words, row_count = Pointer(Value(function.args[0]), I64), Value(function.args[1])
    arguments: list[Value | Pointer] = []
    for index, parameter in enumerate(list(signature(kernel).parameters.values())[2:]):
        if parameter.annotation is Real:
            arguments.append(words[index].convert("trunc", I32).reinterpret(F32, 0))
        else:
            arguments.append(words[index] if parameter.annotation is Value else parameter.annotation(words[index]))
    kernel(target, row_count, *arguments)
    builder.ret_void()


def traced_module(target: Target, machine: Any) -> Any:
    module = ir.Module()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for kernel in (*KERNELS, _interpret):
        _trace(kernel, target, module)
    parsed = binding.parse_assembly(str(module))
    parsed.verify()
    # The kernels are vectorised and unrolled by hand; these passes only tidy up.
    passes = binding.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.add_loop_rotate_pass()
    passes.run(parsed, binding.create_pass_builder(machine, binding.create_pipeline_tuning_options()))
    return parsed


def machine_for(processor: Processor) -> Any:
    """The generic CPU with named features: a virtual machine may hide some that its CPU's name implies."""
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    features = ",".join(f"+{name}" for name in sorted(processor.features))
    return binding.Target.from_triple(processor.triple).create_target_machine(features=features, opt=2, jit=True)


def machine_code(target: Target) -> bytes:
    processor = target.processor
    options = processor.triple, sorted(processor.features), target.head_width, target.int8, llvmlite.__version__
    identity = hashlib.sha256(repr(options).encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        identity.update(source.read_bytes())

    def compile_all() -> list[store.Named]:
        machine = machine_for(processor)
        return [("code", np.frombuffer(machine.emit_object(traced_module(target, machine)), np.uint8))]

    return store.cached("kernels", identity.hexdigest()[:32], compile_all, "Compiling the engine")["code"].tobytes()


class Library:
    """The kernels' machine code for one target, ready to call."""

    def __init__(self, target: Target) -> None:
        self._linker = binding.create_mcjit_compiler(binding.parse_assembly(""), machine_for(target.processor))
        self._linker.add_object_file(binding.ObjectFileRef.from_data(machine_code(target)))
        self._linker.finalize_object()
        self.addresses = {kernel: self._linker.get_function_address(kernel.__name__) for kernel in KERNELS}
        interpreter = self._linker.get_function_address(_interpret.__name__)
        self.interpret = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)(interpreter)


_load = cache(Library)


def load_library(target: Target) -> Library:
    with _compiling:
        return _load(target)


def address_of(memory: Any) -> int:
    """Of a writable buffer that isn't empty. NumPy's `ctypes.data` takes several times as long."""
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


class Program:
    """Kernel calls on fixed arrays. It runs as one native call, so other threads have the interpreter meanwhile."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._words: list[int] = []
        self._arrays: list[NDArray[Any]] = []  # kept alive, as the calls hold only their addresses
        self._header: Any = None

    def add(self, kernel: Kernel, *arguments: Argument) -> None:
        assert len(arguments) == kernel.__code__.co_argcount - 2, kernel.__name__
        words = [self._library.addresses[kernel], *map(self._word, arguments)]
        self._words += words + [0] * (_CALL_SIZE - len(words))
        self._header = None

    def extend(self, other: "Program") -> None:
        self._words += other._words
        self._arrays += other._arrays
        self._header = None

    def _word(self, argument: Argument) -> int:
        if isinstance(argument, np.ndarray):
            assert argument.flags.c_contiguous
            self._arrays.append(argument)
            return int(argument.ctypes.data)
        if isinstance(argument, float):
            return int.from_bytes(struct.pack("<f", argument), "little")
        return int(argument or 0)

    def run(self, row_count: int) -> None:
        if self._header is None:
            self._calls = np.array(self._words, dtype=np.int64)
            self._header = (ctypes.c_int64 * 2)(self._calls.ctypes.data, len(self._words) // _CALL_SIZE)
        self._library.interpret(ctypes.addressof(self._header), row_count)
