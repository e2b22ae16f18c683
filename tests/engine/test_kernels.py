"""Every instruction set that this processor can run must give the same integers."""

from dataclasses import replace

import numpy as np
import pytest
from support.kernels import extreme_products

from termweave.engine.kernels import compiler
from termweave.engine.kernels.target import Processor, Target, this_processor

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


@pytest.mark.parametrize("lacking", LESSER.values(), ids=LESSER)
def test_products_are_exact_at_the_largest_values(lacking):
    for found, expected in extreme_products(processor_without(lacking)):
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("features", ["avx512f avx512bw avx512vl avx512vnni", "avxvnni"])
def test_kernels_compile_for_vnni(features):
    processor = Processor(frozenset(f"sse2 avx2 fma f16c {features}".split()), "x86_64-unknown-linux-gnu")
    machine = compiler.machine_for(processor)
    assert "vpdpbusd" in machine.emit_assembly(compiler.traced_module(Target(processor, 64, True), machine))
