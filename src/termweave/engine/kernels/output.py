"""From a row of logits to its best tokens, without handing the vocabulary-wide row to Python."""

import math
from functools import reduce
from operator import add

from termweave.engine.kernels.arrays import FloatArray, IntArray, Pointer, stored
from termweave.engine.kernels.language import I16, I32, I64, LANES, Cell, Value, loop, repeat_while, when
from termweave.engine.kernels.maths import choose, exp, filled, larger, multiply_add, smaller
from termweave.engine.kernels.target import Target

SHORT_LIST = 1024  # room for the tokens that a preview proposes
_GROUPS = 256


def _any(lanes: Value) -> Value:
    return lanes.reinterpret(I16, 0).convert("zext", I32) > 0


def _clear(tokens: Pointer, scores: Pointer, size: Value) -> None:
    for i in loop(size):
        tokens[i], scores[i] = 0, -math.inf


def _offer(token: Value, score: Value, tokens: Pointer, scores: Pointer, size: Value) -> None:
    """Keep a list sorted, best first. Of equal scores, the earlier stays ahead."""
    with when(score > scores[size - 1]):
        place = Cell(size - 1)
        with repeat_while(lambda: (place.value > 0) & (score > scores[larger(place.value - 1, 0)])):
            tokens[place.value], scores[place.value] = tokens[place.value - 1], scores[place.value - 1]
            place.value -= 1
        tokens[place.value], scores[place.value] = token, score


def _best(logits: Pointer, vocabulary: Value, tokens: Pointer, scores: Pointer, size: Value) -> None:
    _clear(tokens, scores, size)
    for first in loop(vocabulary, LANES):
        with when(_any(logits.vector(first) > scores[size - 1])):
            for token in loop(first + LANES, start=first):
                _offer(token, logits[token], tokens, scores, size)


def _likely(logits: Pointer, vocabulary: Value, tokens: Pointer) -> Value:
    """Lists about the best 180 tokens, unsorted, and gives their count.

    The tokens fall into 256 groups by id. Those are listed that reach the median of the groups' best logits.
    """
    bests = [Cell(filled(-math.inf)) for _ in range(_GROUPS // LANES)]
    for first in loop(vocabulary - _GROUPS + 1, _GROUPS):
        for index, best in enumerate(bests):
            best.value = larger(best.value, logits.vector(first + index * LANES))
    values = [best.value for best in bests]
    high = Cell(reduce(larger, values).fold(larger))
    low = Cell(larger(reduce(smaller, values).fold(smaller), high.value - 100.0))
    for _ in loop(14):
        middle = (low.value + high.value) * 0.5
        enough = reduce(add, ((value > middle).convert("zext", I32) for value in values)).fold() >= _GROUPS // 2
        low.value, high.value = choose(enough, middle, low.value), choose(enough, high.value, middle)
    count = Cell(0)
    for first in loop(vocabulary, LANES):
        with when(_any(logits.vector(first) >= low.value) & (count.value < SHORT_LIST - LANES)):
            for token in loop(first + LANES, start=first):
                tokens[count.value] = token
                count.value += (logits[token] >= low.value).convert("zext", I64)
    return count.value


def select(
    target: Target,
    rows: Value,
    logits: FloatArray,
    vocabulary: Value,
    hidden: FloatArray,
    width: Value,
    table: Value,
    bias: FloatArray,
    short_list: IntArray,
    named: IntArray,
    named_count: Value,
    banned_from: Value,
    named_logits: FloatArray,
    k: Value,
    top_tokens: IntArray,
    top_logits: FloatArray,
    partitions: FloatArray,
) -> None:
    """Each row's `k` best tokens and the logits of its `named` ones, of which those from `banned_from` can't be best.

    With a `short_list`, `logits` are only a preview: its likely tokens and the named ones get their exact
    logits from `table`, and only they can be best. `partitions` gets each row's peak and its sum of exp(logit - peak).
    """
    for row in loop(rows):
        own, names, state = logits + row * vocabulary, named + row * named_count, hidden + row * width
        listed = Cell(0)
        with when(short_list.address > 0):
            listed.value = _likely(own, vocabulary, short_list)
            for i in loop(banned_from):
                with when(names[i] >= 0):
                    short_list[listed.value] = names[i]
                    listed.value += 1
            short_list[listed.value] = 0
            for i in loop(listed.value):
                token, total = short_list[i], Cell(filled(0.0))
                word, following = (stored(target, table) + short_list[j] * width for j in (i, i + 1))
                for j in loop(width, LANES):
                    following.prefetch(j)
                    total.value = multiply_add(word.vector(j), state.vector(j), total.value)
                own[token] = total.value.fold() + bias[token]

        best, mass = Cell(filled(-math.inf)), Cell(filled(0.0))
        for i in loop(vocabulary, LANES):
            best.value = larger(best.value, own.vector(i))
        peak = best.value.fold(larger)
        for i in loop(vocabulary, LANES):
            mass.value += exp(own.vector(i) - peak)
        partitions[2 * row], partitions[2 * row + 1] = peak, mass.value.fold()

        for i in loop(named_count):
            named_logits[row * named_count + i] = -math.inf
            with when(names[i] >= 0):
                named_logits[row * named_count + i] = own[names[i]]
                with when(i >= banned_from):
                    own[names[i]] = -math.inf

        tokens, scores = top_tokens + row * k, top_logits + row * k
        with when((k > 0) & short_list.address.equals(0)):
            _best(own, vocabulary, tokens, scores, k)
        with when((k > 0) & (short_list.address > 0)):
            _clear(tokens, scores, k)
            for i in loop(listed.value):
                _offer(short_list[i], own[short_list[i]], tokens, scores, k)
                own[short_list[i]] = -math.inf  # it may be listed twice
