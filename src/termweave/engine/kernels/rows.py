"""Kernels that treat each row by itself: embeddings, norms and activations."""

import math
from collections.abc import Callable

from termweave.engine.kernels.arrays import FloatArray, IntArray, stored
from termweave.engine.kernels.language import F32, LANES, Cell, Real, Value, loop, traced, when
from termweave.engine.kernels.maths import choose, exp, filled, larger, multiply_add, square_root
from termweave.engine.kernels.target import Target


def embed(
    target: Target,
    rows: Value,
    tokens: IntArray,
    table: Value,
    scale: Real,
    first_word: Value,
    positions: IntArray,
    position_table: FloatArray,
    factors: IntArray,
    factor_table: FloatArray,
    width: Value,
    x: FloatArray,
) -> None:
    """Before the position `first_word`, tokens are ignored."""
    for row in loop(rows):
        own_scale = choose(positions[row] >= first_word, scale, 0.0)
        word, position = stored(target, table) + tokens[row] * width, position_table + positions[row] * width
        for i in loop(width, LANES):
            x[row * width + i] = multiply_add(word.vector(i), own_scale, position.vector(i))
        with when(factor_table.address > 0):
            factor = factor_table + factors[row] * width
            for i in loop(width, LANES):
                x[row * width + i] = multiply_add(factor.vector(i), scale, x.vector(row * width + i))


def normalise(
    _: Target,
    rows: Value,
    x: FloatArray,
    width: Value,
    true_width: Real,
    centre: Real,
    epsilon: Real,
    gain_and_bias: FloatArray,
    y: FloatArray,
) -> None:
    """Layer norm when `centre` is 1, RMS norm when it is 0. The padding past `true_width` is zero, and stays so."""
    for row in loop(rows):
        values, (total, squares) = x + row * width, (Cell(traced(0.0).spread(4 * LANES)) for _ in range(2))
        for i in loop(choose(centre > 0.0, width, 0), 4 * LANES):
            total.value += values.vector(i, 4 * LANES)
        mean = total.value.fold() / true_width
        for i in loop(width, 4 * LANES):
            deviation = values.vector(i, 4 * LANES) - mean
            squares.value = multiply_add(deviation, deviation, squares.value)
        padding = (width.convert("sitofp", F32) - true_width) * mean * mean
        inverse = traced(1.0) / square_root(larger(squares.value.fold() - padding, 0.0) / true_width + epsilon)
        for i in loop(width, LANES):
            normal = (values.vector(i) - mean) * inverse
            y[row * width + i] = multiply_add(normal, gain_and_bias.vector(i), gain_and_bias.vector(width + i))


def scale(_: Target, rows: Value, x: FloatArray, width: Value, factor: Real, y: FloatArray) -> None:
    for i in loop(rows * width, LANES):
        y[i] = x.vector(i) * factor


def _swish(x: Value, slope: Value) -> Value:
    return x / (exp(slope * -1.0) + 1.0)


def _gelu(x: Value) -> Value:
    """x * Phi(x), with erfc from Abramowitz and Stegun's formula 7.1.26."""
    z = larger(x, x * -1.0) * math.sqrt(0.5)
    t = filled(1.0) / multiply_add(z, 0.3275911, 1.0)
    series = filled(1.061405429)
    for coefficient in (-1.453152027, 1.421413741, -0.284496736, 0.254829592):
        series = multiply_add(series, t, coefficient)
    tail = series * t * exp(z * z * -1.0) * 0.5
    return x * choose(x < 0.0, tail, filled(1.0) - tail)


ACTIVATIONS: dict[str, Callable[[Value], Value]] = {
    "relu": lambda x: larger(x, 0.0),
    "gelu": _gelu,
    "gelu_tanh": lambda x: _swish(x, multiply_add(x * x * x, 0.044715, x) * math.sqrt(8 / math.pi)),
    "swish": lambda x: _swish(x, x),
}


def activate(_: Target, rows: Value, x: FloatArray, width: Value, kind: Value, gate: FloatArray) -> None:
    """x = activation(x), times the gate if there is one. `kind` is a position in `ACTIVATIONS`."""
    for index, activation in enumerate(ACTIVATIONS.values()):
        with when(kind.equals(index)):
            for i in loop(rows * width, LANES):
                x[i] = activation(x.vector(i))
    with when(gate.address > 0):
        for i in loop(rows * width, LANES):
            x[i] = x.vector(i) * gate.vector(i)
