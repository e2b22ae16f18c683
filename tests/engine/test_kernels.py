"""Every instruction set that this processor can run must give the same integers."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support.kernels import HEAD_WIDTH, extreme_products

from termweave.engine.kernels import compiler, pairing, products
from termweave.engine.kernels.target import Processor, Target, this_processor
from termweave.engine.network import step_orders
from termweave.engine.packing import pack_linear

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


def test_the_tiles_of_avx512_are_exact_on_any_processor(monkeypatch):
    """They are compiled for this one, with portable code for the byte product, and kept out of the caches."""
    dot_bytes, machine_for = products._dot_bytes, compiler.machine_for
    monkeypatch.setattr(products, "_dot_bytes", lambda _, *factors: dot_bytes("portable", *factors))
    monkeypatch.setattr(compiler, "machine_for", lambda _: machine_for(HERE))
    monkeypatch.setattr(compiler, "KERNELS", (products.multiply, pairing.find_order))
    monkeypatch.setattr(compiler, "_load", cache(compiler.Library))
    monkeypatch.setattr(compiler.store, "cached", lambda _folder, _key, prepare, *_: dict(prepare()))
    for found, expected in extreme_products(Processor(frozenset(["avx512bw"]), "x86_64-unknown-linux-gnu")):
        np.testing.assert_array_equal(found, expected)


@pytest.mark.skipif("avx2" not in HERE.features, reason="only AVX2 pairs steps")
def test_most_steps_of_ordinary_weights_find_a_partner():
    matrix = np.random.default_rng(0).normal(size=(64, 512)).astype(np.float32)
    weights = dict(pack_linear("w", matrix, matrix[:, 0], int8=True))["w.weight"]
    orders = step_orders(Target(processor_without(LESSER["AVX2"]), HEAD_WIDTH, True), weights)
    assert (np.sort(orders[:, 1:]) == np.arange(0, 512, 4)).all()
    assert orders[:, 0].min() > 64


@pytest.mark.parametrize("features", ["avx512f avx512bw avx512vl avx512vnni", "avxvnni"])
def test_kernels_compile_for_vnni(features):
    processor = Processor(frozenset(f"sse2 avx2 fma f16c {features}".split()), "x86_64-unknown-linux-gnu")
    machine = compiler.machine_for(processor)
    assert "vpdpbusd" in machine.emit_assembly(compiler.traced_module(Target(processor, 64, True), machine))
