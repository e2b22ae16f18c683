"""Attention over a pool of slots, each of which holds one token's key and value.

A query names its keys by a list of slots. So beams share their ancestors, the rows of a sentence share its source,
sentences of any length run side by side without padding, and nothing in the pool is ever moved.
"""

from collections.abc import Callable, Iterator

from termweave.engine.kernels.arrays import FloatArray, IntArray, stored
from termweave.engine.kernels.language import F32, LANES, Cell, Real, Value, loop, repeat_while, traced, when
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


def _rows_with_upcoming(
    rows: Value, slot_lists: IntArray, list_size: Value, counts: IntArray
) -> Iterator[tuple[Value, Callable[[Value], Value]]]:
    """Each row, and for each place in its list a slot to prefetch.

    A sentence's rows begin with the same slot, and share most others. So only its first row would wait for memory.
    Instead they go through the next sentence's list together, at an even pace.
    """
    first, end = Cell(0), Cell(0)
    with repeat_while(lambda: first.value < rows):
        own = slot_lists[first.value * list_size]
        with repeat_while(
            lambda own=own: (end.value < rows) & slot_lists[smaller(end.value, rows - 1) * list_size].equals(own)  # type: ignore[misc]
        ):
            end.value += 1
        following = smaller(end.value, rows - 1)
        for row in loop(end.value, start=first.value):
            pace = (counts[following] << 16) // ((end.value - first.value) * counts[row])
            passed = (row - first.value) * counts[row]
            yield row, lambda place: slot_lists[following * list_size + ((passed + place) * pace >> 16)]  # noqa: B023
        first.value = end.value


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
    wide = target.processor.instructions.startswith("avx512")
    for row, upcoming in _rows_with_upcoming(rows, slot_lists, list_size, counts):
        slots, count = slot_lists + row * list_size, counts[row]
        for j in loop(count, _KEYS):
            places = [smaller(j + ahead, count - 1) for ahead in range(_KEYS)]
            listed = [*(slots[place] for place in places), *map(upcoming, places)]
            keys = [stored(target, pool) + slot * 2 * width for slot in listed]
            for head in loop(heads):
                first, products = head * head_width, []
                query = [queries.vector(row * width + first + i) for i in parts]
                for key, later in zip(keys, keys[_KEYS:], strict=False):
                    for i in range(0, head_width, 64 // key.size):
                        later.prefetch(first + i)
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
        together = -(-(8 if wide else 4) // len(parts))  # heads, for as many independent sums as the registers hold
        for first_head in loop(heads, together):
            some = [smaller(first_head + i, heads - 1) for i in range(together)]
            sums = [[Cell(filled(0.0)) for _ in parts] for _ in some]
            for j in loop(count):
                values, later = (stored(target, pool) + (slot * 2 + 1) * width for slot in (slots[j], upcoming(j)))
                for head, cells in zip(some, sums, strict=True):
                    for i in range(0, head_width, 64 // later.size):
                        later.prefetch(head * head_width + i)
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
