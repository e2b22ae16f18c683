"""Attention over a pool of slots, each of which holds one token's key and value.

A query names its keys by a list of slots. So beams share their ancestors, the rows of a sentence share its source,
sentences of any length run side by side without padding, and nothing in the pool is ever moved.
"""

from termweave.engine.kernels.arrays import FloatArray, IntArray, stored
from termweave.engine.kernels.language import F32, LANES, Cell, Real, Value, loop, traced, when
from termweave.engine.kernels.maths import choose, exp, filled, fold_each, larger, multiply_add, smaller, within
from termweave.engine.kernels.target import Target

_KEYS = 4  # at a time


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
    [heads, 2 * list_size], by key position minus query position. Keys past a row's `own_counts` are term keys, which
    get `term_bias` [heads] instead. `scores` is room for [heads, list_size + LANES]. The mean is over the first
    `watched_heads`.
    """
    head_width, stride = target.head_width, list_size + LANES
    parts, last = range(0, head_width, LANES), stride - 1  # a head's last score holds its peak, and then its share
    for row in loop(rows):
        slots, count = slot_lists + row * list_size, counts[row]
        for j in loop(count, _KEYS):
            listed = (slots[smaller(j + ahead, count - 1)] for ahead in range(2 * _KEYS))
            keys = [stored(target, pool) + slot * 2 * width for slot in listed]
            for head in loop(heads):
                first, products = head * head_width, []
                query = [queries.vector(row * width + first + i) for i in parts]
                for key, later in zip(keys, keys[_KEYS:], strict=False):
                    for i in range(0, head_width, 64 // key.size):
                        later.prefetch(first + i)
                        key.prefetch(width + first + i)
                    products.append(filled(0.0))
                    for i, part in zip(parts, query, strict=True):
                        products[-1] = multiply_add(part, key.vector(first + i), products[-1])
                scores[head * stride + j] = fold_each(products) * scale
        with when(relative_bias.address > 0):
            for head in loop(heads):
                own, bias = scores + head * stride, relative_bias + (head * 2 * list_size + list_size - positions[row])
                for j in loop(own_counts[row], LANES):
                    own[j] = own.vector(j) + within(own_counts[row] - j, bias.vector(j), 0.0)
        for j in loop(count, start=own_counts[row]):
            for head in loop(heads):
                scores[head * stride + j] += term_bias[head]

        # The heads go through each stage together, so that one's waits overlap the next one's work.
        for head in loop(heads):
            weights, best = scores + head * stride, Cell(filled(-1e30))
            for j in loop(count, LANES):
                best.value = larger(best.value, within(count - j, weights.vector(j), -1e30))
            weights[last] = best.value.fold(larger)
        for head in loop(heads):
            weights, total = scores + head * stride, Cell(filled(0.0))
            for j in loop(count, LANES):
                # The floor keeps the products below clear of denormal numbers, which are slow.
                weight = within(count - j, exp(larger(weights.vector(j) - weights[last], -50.0)), 0.0)
                weights[j] = weight
                total.value += weight
            weights[last] = traced(1.0) / total.value.fold()
        together = -(-8 // len(parts))  # heads, for enough independent sums
        for first_head in loop(heads, together):
            some = [smaller(first_head + i, heads - 1) for i in range(together)]
            sums = [[Cell(filled(0.0)) for _ in parts] for _ in some]
            for j in loop(count):
                values = stored(target, pool) + (slots[j] * 2 * width + width)
                for head, cells in zip(some, sums, strict=True):
                    weight, value = scores[head * stride + j], values + head * head_width
                    for i, cell in zip(parts, cells, strict=True):
                        cell.value = multiply_add(value.vector(i), weight, cell.value)
            for head, cells in zip(some, sums, strict=True):
                for i, cell in zip(parts, cells, strict=True):
                    context[row * width + head * head_width + i] = cell.value * scores[head * stride + last]

        with when(mean_weights.address > 0):
            for j in loop(list_size, LANES):
                mean = Cell(filled(0.0))
                for head in loop(choose(j < count, watched_heads, 0)):
                    portion = scores[head * stride + last] / watched_heads.convert("sitofp", F32)
                    mean.value = multiply_add(scores.vector(head * stride + j), portion, mean.value)
                mean_weights[row * list_size + j] = mean.value
