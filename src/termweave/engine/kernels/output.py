"""From logits to each row's best tokens and their log-probabilities.

The logits come a stretch of the vocabulary at a time, so that they never leave the cache. A row goes through `begin`,
then `rank` for each stretch of exact logits or `sift` for each stretch of a preview and `rescore`, and then `conclude`.
With a shortlist there are no stretches, only `rescore`.
"""

import math

from termweave.engine.kernels.arrays import FloatArray, IntArray, Pointer, Record, Single, stored
from termweave.engine.kernels.language import I16, I32, I64, LANES, Cell, Value, loop, repeat_while, traced, when
from termweave.engine.kernels.maths import choose, exp, filled, larger, log, multiply_add, rough_exp, set_bits, smaller
from termweave.engine.kernels.target import Target

STRETCH = 960  # tokens; no power of two, or the rows of a tile would compete for the same cache lines
LIKELY = 160  # tokens of a preview that get an exact logit
LIST_SIZE = 2 * LIKELY + STRETCH + LANES
_NEVER = -1e29  # above the logit of the vocabulary's padding
_AT_ONCE = 4  # exact logits


class Query(Record):
    """What is asked of one row. Its lists may be padded with negative tokens."""

    wanted: IntArray
    wanted_count: Value
    banned: IntArray
    banned_count: Value
    candidates: IntArray  # they get an exact logit, whatever a preview says
    candidate_count: Value
    k: Value
    tokens: IntArray  # the answer: the wanted tokens, then the best k that aren't banned
    log_probs: FloatArray


class Tally(Record):
    """A row's stretches so far."""

    peak: Single  # the highest logit, or of a preview the highest when its list was last shortened
    mass: Single  # the sum of exp(logit - peak), without the listed tokens
    floor: Single  # a token of a preview is listed if its logit is above this
    listed: Value


def offer(item: Value, score: Value, items: Pointer, scores: Pointer, size: Value) -> None:
    """Keep a list sorted, best first. Of equal scores, the earlier stays ahead."""
    with when(score > scores[size - 1]):
        place = Cell(size - 1)
        with repeat_while(lambda: (place.value > 0) & (score > scores[larger(place.value - 1, 0)])):
            items[place.value], scores[place.value] = items[place.value - 1], scores[place.value - 1]
            place.value -= 1
        items[place.value], scores[place.value] = item, score


def _bits(lanes: Value) -> Value:
    return lanes.reinterpret(I16, 0).convert("zext", I64)


def _raise_peak(tally: Tally, logits: Pointer, count: Value) -> Value:
    best = Cell(tally.peak.spread())
    for i in loop(count, LANES):
        best.value = larger(best.value, logits.vector(i))
    peak = best.value.fold(larger)
    tally.mass *= exp((tally.peak - peak).spread()).fold(larger)
    tally.peak = peak
    return peak


def _add_mass(tally: Tally, logits: Pointer, count: Value, ceiling: Value | None = None) -> None:
    """Of the logits that are at most `ceiling`."""
    peak, mass = _raise_peak(tally, logits, count), Cell(filled(0.0))
    for i in loop(count, LANES):
        values = logits.vector(i)
        share = exp(values - peak)
        mass.value += share if ceiling is None else choose(ceiling >= values, share, 0.0)
    tally.mass += mass.value.fold()


def _offer_best(query: Query, logits: Pointer, count: Value, first: Value | None, tokens: Pointer) -> None:
    """The logits are those of the tokens from `first` on, or else of `tokens`."""
    best, scores, k = query.tokens + query.wanted_count, query.log_probs + query.wanted_count, query.k
    for start in loop(choose(k > 0, count, 0), LANES):
        with when(_bits(logits.vector(start) > scores[k - 1]) > 0):
            for i in loop(start + LANES, start=start):
                offer(tokens[i] if first is None else first + i, logits[i], best, scores, k)


def begin(_: Target, rows: Value, queries: Query, tallies: Tally) -> None:
    for row in loop(rows):
        query, tally = queries + row, tallies + row
        tally.peak, tally.mass, tally.floor, tally.listed = map(traced, (_NEVER, 0.0, _NEVER, 0))
        for i in loop(query.wanted_count + query.k):
            query.tokens[i], query.log_probs[i] = 0, _NEVER
        for i in loop(query.wanted_count):
            query.tokens[i] = query.wanted[i]


def rank(
    _: Target, rows: Value, queries: Query, tallies: Tally, logits: FloatArray, count: Value, first: Value
) -> None:
    """Takes in the exact logits [rows, count] of the tokens from `first` on."""
    for row in loop(rows):
        query, own = queries + row, logits + row * count
        _add_mass(tallies + row, own, count)
        for i in loop(query.wanted_count):
            with when((query.wanted[i] >= first) & (query.wanted[i] < first + count)):
                query.log_probs[i] = own[query.wanted[i] - first]
        for i in loop(query.banned_count):
            with when((query.banned[i] >= first) & (query.banned[i] < first + count)):
                own[query.banned[i] - first] = -math.inf
        _offer_best(query, own, count, first, query.tokens)


def sift(
    _: Target,
    rows: Value,
    tallies: Tally,
    logits: FloatArray,
    count: Value,
    first: Value,
    lists: IntArray,
    listed_logits: FloatArray,
) -> None:
    """Takes in a preview's logits, and keeps the likely tokens in `lists` [rows, LIST_SIZE]."""
    for row in loop(rows):
        tally, own = tallies + row, logits + row * count
        tokens, scores = lists + row * LIST_SIZE, listed_logits + row * LIST_SIZE
        floor, listed, mass = tally.floor, Cell(tally.listed), Cell(filled(0.0))
        for start in loop(count, 4 * LANES):
            parts = [own.vector(start + i * LANES) for i in range(4)]
            shares = [choose(part > floor, filled(0.0), rough_exp(part - tally.peak)) for part in parts]
            mass.value += (shares[0] + shares[1]) + (shares[2] + shares[3])
            for lane in set_bits((own.vector(start, 4 * LANES) > floor).reinterpret(I64, 0)):
                tokens[listed.value], scores[listed.value] = first + start + lane, own[start + lane]
                listed.value += 1
        tally.mass += mass.value.fold()
        tally.listed = listed.value
        with when(listed.value > 2 * LIKELY):
            _shorten(tally, tokens, scores)


def _shorten(tally: Tally, tokens: Pointer, scores: Pointer) -> None:
    """Raises the floor, by bisection, until about `LIKELY` tokens are above it."""
    count = tally.listed
    scores[count] = filled(_NEVER)
    high = Cell(_raise_peak(tally, scores, count))
    low = Cell(larger(tally.floor, high.value - 100.0))
    for _ in loop(11):
        middle, above = (low.value + high.value) * 0.5, Cell(filled(0))
        for i in loop(count, LANES):
            above.value += (scores.vector(i) > middle).convert("zext", I32)
        enough = above.value.fold() >= LIKELY
        low.value, high.value = choose(enough, middle, low.value), choose(enough, high.value, middle)
    tally.floor, kept = low.value, Cell(0)
    _add_mass(tally, scores, count, low.value)
    for i in loop(count):
        score = scores[i]
        tokens[kept.value], scores[kept.value] = tokens[i], score
        kept.value += (score > low.value).convert("zext", I64)
    tally.listed = smaller(kept.value, 2 * LIKELY)  # only ties can leave more


def rescore(
    target: Target,
    rows: Value,
    queries: Query,
    tallies: Tally,
    lists: IntArray,
    listed_logits: FloatArray,
    hidden: FloatArray,
    width: Value,
    table: Value,
    bias: FloatArray,
    tokens: IntArray,
    logits: FloatArray,
    places: IntArray,
) -> None:
    """Gives the listed, candidate and wanted tokens their exact logits. Only they can be best.

    `tokens`, `logits` and `places` are room for the vocabulary and one vector more. A token is among the `tokens` if
    they have it at its place, so nothing needs clearing.
    """
    count = Cell(0)

    def has(token: Value) -> Value:
        place = places[larger(token, 0)]
        return (place < count.value) & tokens[place].equals(token)

    for row in loop(rows):
        query, tally, state = queries + row, tallies + row, hidden + row * width
        with when(tally.listed > LIKELY):
            _shorten(tally, lists + row * LIST_SIZE, listed_logits + row * LIST_SIZE)
        count.value = traced(0)
        for some, size in (
            (lists + row * LIST_SIZE, tally.listed),
            (query.wanted, query.wanted_count),
            (query.candidates, query.candidate_count),
        ):
            for i in loop(size):
                with when((some[i] >= 0) & ~has(some[i])):
                    tokens[count.value], places[some[i]] = some[i], count.value
                    count.value += 1
        tokens[count.value] = filled(0)
        for i in loop(count.value, _AT_ONCE):
            words = [stored(target, table) + tokens[i + j] * width for j in range(2 * _AT_ONCE)]
            totals = [Cell(filled(0.0)) for _ in range(_AT_ONCE)]
            for at in loop(width, 2 * LANES):
                for word, following, total in zip(words, words[_AT_ONCE:], totals, strict=False):
                    following.prefetch(at)
                    for part in (at, at + LANES):
                        total.value = multiply_add(word.vector(part), state.vector(part), total.value)
            for j, total in enumerate(totals):
                logits[i + j] = total.value.fold() + bias[tokens[i + j]]
        logits[count.value] = filled(-math.inf)
        _add_mass(tally, logits, count.value)
        for i in loop(query.wanted_count):
            with when(query.wanted[i] >= 0):
                query.log_probs[i] = logits[places[query.wanted[i]]]
        for i in loop(query.banned_count):
            with when(has(query.banned[i])):
                logits[places[query.banned[i]]] = -math.inf
        _offer_best(query, logits, count.value, None, tokens)


def conclude(_: Target, rows: Value, queries: Query, tallies: Tally) -> None:
    """From logits to log-probabilities."""
    for row in loop(rows):
        query, tally = queries + row, tallies + row
        normaliser = tally.peak + log(tally.mass)
        for i in loop(query.wanted_count + query.k):
            query.log_probs[i] = choose(query.log_probs[i] > _NEVER, query.log_probs[i] - normaliser, -math.inf)
