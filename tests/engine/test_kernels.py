"""Every instruction set that this processor can run must give the same integers."""

from dataclasses import replace

import numpy as np
import pytest
from llvmlite import binding

from termweave.engine.kernels import compiler, products
from termweave.engine.kernels.target import Processor, Target, this_processor
from termweave.engine.packing import by_input, pack_linear, quantise_weights

HERE = this_processor()
LESSER = {
    "all": (),
    "no VNNI": ("vnni", "amx", "avx10"),
    "no AVX-512": ("avx512", "amx", "avx10", "evex"),
    "AVX2": ("vnni", "avx512", "amx", "avx10", "evex", "avxifma", "avxne", "sm3", "sm4", "sha512"),
    "portable": ("avx", "amx", "evex", "fma", "f16c", "vaes", "vpclmul", "sm3", "sm4", "sha512", "xop"),
}


def processor_without(parts):
    return replace(HERE, features=frozenset(name for name in HERE.features if not any(part in name for part in parts)))


def multiply(processor, levels, matrix, sparse):
    """With a step of 1 and the scales divided out, the results are the integer sums."""
    arrays = dict(pack_linear("w", matrix, np.zeros(len(matrix), np.float32), int8=True))
    weights, columns = arrays["w.weight"], arrays["w.columns"]
    columns[1] = 1
    (rows, inputs), outputs = levels.shape, len(matrix)
    y, ranges = np.zeros((rows, outputs), np.float32), np.tile(np.float32([1, 0]), (rows, 1))
    extra = (
        (np.ascontiguousarray(by_input(weights)), np.zeros((rows, inputs + 1), np.int32)) if sparse else (None, None)
    )
    program = compiler.Program(compiler.load_library(Target(processor, 16, True)))
    program.add(products.multiply, levels, ranges, inputs, weights, columns, outputs, y, 0, *extra)
    program.run(rows)
    return y


@pytest.mark.parametrize("lacking", LESSER.values(), ids=LESSER)
@pytest.mark.parametrize("rows", [1, 5, 13])
def test_products_are_exact_at_the_largest_values(lacking, rows):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(128, 192)).astype(np.float32)
    matrix[0], matrix[1], matrix[2, :2] = 1, -1, (50, 50)
    levels = rng.integers(0, 256, (rows, 192), np.uint8)
    levels[0] = 255
    integers = quantise_weights(matrix)[0].T.astype(np.int64)
    few = levels * (rng.random(levels.shape) < 0.04)
    for x, sparse in ((levels, False), (levels, True), (few, True)):
        np.testing.assert_array_equal(multiply(processor_without(lacking), x, matrix, sparse), x @ integers)


@pytest.mark.parametrize(
    ("triple", "features", "instruction"),
    [
        ("x86_64-unknown-linux-gnu", "sse2 avx2 fma f16c avx512f avx512bw avx512vl avx512vnni", "vpdpbusd"),
        ("x86_64-unknown-linux-gnu", "sse2 avx2 fma f16c avxvnni", "vpdpbusd"),
        ("aarch64-unknown-linux-gnu", "neon fp-armv8", "fmla"),
    ],
)
def test_kernels_compile_for_processors_that_are_not_here(triple, features, instruction):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    flags = ",".join(f"+{name}" for name in features.split())
    machine = binding.Target.from_triple(triple).create_target_machine(features=flags, opt=2)
    module = compiler.traced_module(Target(Processor(frozenset(features.split())), 64, True), machine)
    assert instruction in machine.emit_assembly(module)
