"""Attention over a pool of slots, each of which holds one token's key and value.

A query names its keys by a list of slots. So beams share their ancestors, the rows of a sentence share its source,
sentences of any length run side by side without padding, and nothing in the pool is ever moved.
"""

from termweave.engine.kernels.arrays import FloatArray, IntArray, stored
from termweave.engine.kernels.language import F32, LANES, Cell, Real, Value, loop, traced, when
from termweave.engine.kernels.maths import choose, exp, filled, larger, multiply_add, smaller
from termweave.engine.kernels.target import Target


def write_slots(target: Target, rows: Value, pairs: FloatArray, size: Value, slots: IntArray, pool: Value) -> None:
    """Write each row's key and value, `size` numbers together, to its slot."""
    for row in loop(rows):
        slot = stored(target, pool) + slots[row] * size
        for i in loop(size, LANES):
            slot[i] = pairs.vector(row * size + i)


def recur(
    target: Target,
    rows: Value,
    candidates: FloatArray,
    forget: FloatArray,
    width: Value,
    pool: Value,
    slot_size: Value,
    slot_lists: IntArray,
    list_size: Value,
    counts: IntArray,
    x: FloatArray,
) -> None:
    """An SSRU's step: x += relu(cell). A token's cell lies in its slot, so a row must come after its parent's."""
    for row in loop(rows):
        slots, count = slot_lists + row * list_size, counts[row]
        own, parent = (stored(target, pool) + slots[larger(count - back, 0)] * slot_size for back in (1, 2))
        for i in loop(width, LANES):
            at = row * width + i
            candidate, before = candidates.vector(at), choose(count > 1, parent.vector(i), 0.0)
            cell = candidate + (before - candidate) / (exp(forget.vector(at) * -1.0) + 1.0)
            own[i], x[at] = cell, x.vector(at) + larger(cell, 0.0)


def attend(
    target: Target,
    rows: Value,
    queries: FloatArray,
    width: Value,
    heads: Value,
    scale: Real,
    pool: Value,
    slot_lists: IntArray,
    list_size: Value,
    counts: IntArray,
    positions: IntArray,
    relative_bias: FloatArray,
    own_counts: IntArray,
    term_bias: FloatArray,
    scores: FloatArray,
    context: FloatArray,
    mean_weights: FloatArray,
    watched_heads: Value,
) -> None:
    """context = softmax(scale * q . k + bias) v, for each head.

    `slot_lists` and the optional `mean_weights` are [rows, list_size], and the optional `relative_bias` is
    [2 * list_size, heads], by key position minus query position. Keys past a row's `own_counts` are term keys, which
    get `term_bias` [heads] instead. `scores` is room for [heads, list_size + LANES]. The mean is over the first
    `watched_heads`.
    """
    head_width, stride = target.head_width, list_size + LANES
    parts = range(0, head_width, LANES)
    for row in loop(rows):
        slots, count = slot_lists + row * list_size, counts[row]
        for j in loop(count):
            key = stored(target, pool) + slots[j] * 2 * width
            later = stored(target, pool) + slots[smaller(j + 2, count - 1)] * 2 * width
            for head in loop(heads):
                first, products = head * head_width, filled(0.0)
                for i in range(0, head_width, 64 // key.size):
                    later.prefetch(first + i)
                    key.prefetch(width + first + i)
                for i in parts:
                    products = multiply_add(queries.vector(row * width + first + i), key.vector(first + i), products)
                scores[head * stride + j] = products.fold() * scale
        with when(relative_bias.address > 0):
            for j in loop(own_counts[row]):
                for head in loop(heads):
                    scores[head * stride + j] += relative_bias[(list_size + j - positions[row]) * heads + head]
        for j in loop(count, start=own_counts[row]):
            for head in loop(heads):
                scores[head * stride + j] += term_bias[head]

        with when(mean_weights.address > 0):
            for j in loop(list_size, LANES):
                mean_weights[row * list_size + j] = filled(0.0)
        for head in loop(heads):
            weights, best, total = scores + head * stride, Cell(filled(-1e30)), Cell(filled(0.0))
            weights[count] = filled(-1e30)
            for j in loop(count, LANES):
                best.value = larger(best.value, weights.vector(j))
            peak = best.value.fold(larger)
            for j in loop(count, LANES):
                # The floor keeps the products below clear of denormal numbers, which are slow.
                weight = exp(larger(weights.vector(j) - peak, -50.0))
                weights[j] = weight
                total.value += weight
            weights[count] = filled(0.0)
            share = traced(1.0) / total.value.fold()
            sums = [Cell(filled(0.0)) for _ in parts]
            for j in loop(count):
                value = stored(target, pool) + (slots[j] * 2 * width + width + head * head_width)
                for i, cell in zip(parts, sums, strict=True):
                    cell.value = multiply_add(value.vector(i), weights[j], cell.value)
            for i, cell in zip(parts, sums, strict=True):
                context[row * width + head * head_width + i] = cell.value * share
            with when((mean_weights.address > 0) & (head < watched_heads)):
                mean, portion = mean_weights + row * list_size, share / watched_heads.convert("sitofp", F32)
                for j in loop(count, LANES):
                    mean[j] = multiply_add(weights.vector(j), portion, mean.vector(j))
