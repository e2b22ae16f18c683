"""Runs the encoder and the decoder over a pool of slots that grows as needed."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from termweave.checkpoints.description import FACTORS
from termweave.decoding import Floats, Ints, Source, check_ids
from termweave.engine.network import Buffers, Keys, Network, aligned
from termweave.engine.packing import round_up
from termweave.engine.terms import TermEncoder, term_places
from termweave.errors import ModelError

ROWS_AT_ONCE = 192  # enough to hide the reading of the weights, few enough to keep activations in the cache


def in_parts(sizes: Sequence[int], limit: int) -> Iterator[tuple[slice, slice]]:
    """Runs of sentences with at most `limit` rows together, or else one sentence; and the rows of each run."""
    first = first_row = row = 0
    for index, size in enumerate(sizes):
        if row + size - first_row > limit and index > first:
            yield slice(first, index), slice(first_row, row)
            first, first_row = index, row
        row += size
    yield slice(first, len(sizes)), slice(first_row, row)


class Runner:
    """Slot 0 is never handed out, so 0 pads a list of slots. A source's list ends with its term keys, if any."""

    def __init__(self, network: Network, watched: tuple[int, ...]) -> None:
        check_ids("the attention layer", watched, network.description.decoder_layers)
        self._network, self._watched = network, watched
        self._kind = np.float16 if network.target.halves else np.float32
        self._pool = aligned(network.description.decoder_layers, 1, 2 * network.attention_width, kind=self._kind)
        self.slot_count, self._free = 1, np.empty(0, np.int32)  # the pool's further slots are yet untouched
        self._buffers: Buffers | None = None
        self._terms = TermEncoder(network) if network.description.term_vectors else None
        self._term_places = np.full(1, -1, np.int32)  # of each slot that holds a term key, its source token's position

    def allocate(self, count: int, in_use: Iterable[Ints] = ()) -> Ints:
        """When the free slots run out, all that are not `in_use` become free again, and the pool grows if need be."""
        if count > len(self._free):
            taken = np.zeros(self.slot_count, bool)
            taken[0] = True
            for slots in in_use:
                taken[slots] = True
            if (needed := int(taken.sum()) + count) > 0.85 * self.slot_count:
                self._grow(max(512, needed * 5 // 4))
                taken = np.pad(taken, (0, self.slot_count - len(taken)))
            self._free = np.flatnonzero(~taken).astype(np.int32)
        slots, self._free = self._free[:count], self._free[count:]
        if self._terms:
            self._term_places[slots] = -1
        return slots

    def _grow(self, size: int) -> None:
        """Untouched room takes no memory. Plenty of it saves copies, during which the pool is there twice."""
        layers, room, width = self._pool.shape
        if size > room:
            grown = aligned(layers, 4 * size, width, kind=self._kind)
            grown[:, : self.slot_count] = self._pool[:, : self.slot_count]
            self._pool, self._buffers = grown, None
        self._term_places = np.pad(self._term_places, (0, size - self.slot_count), constant_values=-1)
        self.slot_count = size

    def buffers_for(self, longest: int) -> Buffers:
        if self._buffers is None or self._buffers.list_size < longest:
            list_size = round_up(longest * 3 // 2)
            self._buffers = Buffers(self._network, self._pool, max(ROWS_AT_ONCE, list_size), list_size, self._watched)
        return self._buffers

    def encode(self, sources: Sequence[Source], in_use: Iterable[Ints] = ()) -> Ints:
        """The slots [sources, longest] that now hold each source."""
        for source in sources:
            self._check(source)
        lengths = [len(source.tokens) for source in sources]
        places = [term_places(source) if self._terms else [] for source in sources]
        sizes = [length + len(own) for length, own in zip(lengths, places, strict=True)]
        slots = np.zeros((len(sources), max(sizes)), np.int32)
        slots[np.arange(max(sizes)) < np.array(sizes)[:, None]] = self.allocate(sum(sizes), in_use)
        buffers, positions = self.buffers_for(max(sizes)), np.arange(max(lengths), dtype=np.int32)
        for part, _ in in_parts(lengths, ROWS_AT_ONCE):
            keys, count, term_slots = buffers.source_keys, 0, []
            for source, own, size, own_places in zip(
                sources[part], slots[part], sizes[part], places[part], strict=True
            ):
                length = len(source.tokens)
                rows, count = slice(count, count + length), count + length
                buffers.tokens[rows], buffers.factors[rows] = source.tokens, source.factors or 0
                buffers.slots[rows], buffers.positions[rows] = own[:length], positions[:length]
                keys.slots[rows, :size], keys.counts[rows], keys.own_counts[rows] = own[:size], size, length
                if self._terms:
                    self._term_places[own[length:size]] = own_places
                    term_slots.append(own[length:size])
            if self._terms:
                self._store_terms(self._terms, sources[part], np.concatenate(term_slots), buffers)
            buffers.encoder.run(count)
        return slots

    def _check(self, source: Source) -> None:
        length = len(source.tokens)
        if not length or len(source.factors) not in (0, length):
            raise ModelError("a source needs at least one token, and a factor for each or for none")
        if not all(term.target and 0 <= term.start < term.end <= length for term in source.terms):
            raise ModelError("a term needs a target, and must lie within its source")
        self._network.check_tokens("source", source.tokens)
        self._network.check_tokens("target", tuple(source.term_targets))
        check_ids("a factor", source.factors, FACTORS)

    def _store_terms(self, terms: TermEncoder, sources: Sequence[Source], slots: Ints, buffers: Buffers) -> None:
        """The encoder uses the first layer's pool while it runs, so its program writes that layer's term keys."""
        buffers.term_slots[:] = 0
        if len(slots):
            buffers.term_slots[: len(slots)] = slots
            encoder, decoder = terms.pairs(sources)
            for buffer, pairs in zip(buffers.term_pairs, [*encoder, decoder[0]], strict=True):
                buffer[: len(slots)] = pairs
            self._pool[1:, slots] = np.stack(decoder)[1:]

    def decode(self, tokens: Ints, histories: Ints, sources: Ints) -> tuple[Floats, Floats]:
        """Decoder states [rows, width], and the watched layers' attention [layers, rows, longest source].

        A row's history lists the slots of its target tokens so far. The last is for the token that it reads now.
        """
        self._network.check_tokens("target", tokens)
        buffers = self.buffers_for(max(histories.shape[1], sources.shape[1]))
        hidden = np.empty((len(tokens), self._network.width), np.float32)
        attention = np.empty((len(self._watched), *sources.shape), np.float32)
        for first in range(0, len(tokens), ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            count = len(tokens[rows])
            self._fill(buffers.source_keys, sources[rows])
            positions = self._fill(buffers.target_keys, histories[rows]) - 1
            buffers.tokens[:count], buffers.positions[:count] = tokens[rows], positions
            buffers.slots[:count] = histories[rows][np.arange(count), positions]
            buffers.decoder.run(count)
            hidden[rows] = buffers.hidden[:count]
            for layer, weights in enumerate(buffers.attention.values()):
                attention[layer, rows] = weights[:count, : sources.shape[1]]
        return hidden, self._over_source(attention, sources) if self._terms else attention

    def _over_source(self, attention: Floats, sources: Ints) -> Floats:
        """The attention on each term key goes to its source token."""
        places = self._term_places[sources]
        rows, columns = np.nonzero(places >= 0)
        attention[:, rows, places[rows, columns]] += attention[:, rows, columns]
        attention[:, rows, columns] = 0
        return attention[:, :, : np.count_nonzero((sources > 0) & (places < 0), axis=1).max()]

    def _fill(self, keys: Keys, slots: Ints) -> Ints:
        count = len(slots)
        keys.slots[:count, : slots.shape[1]] = slots
        keys.own_counts[:count] = keys.counts[:count] = np.count_nonzero(slots, axis=1)
        if self._terms:
            keys.own_counts[:count] -= np.count_nonzero(self._term_places[slots] >= 0, axis=1)
        return keys.counts[:count]
