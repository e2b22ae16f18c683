"""Runs the encoder and the decoder over a pool of slots that grows as needed."""

from collections.abc import Sequence

import numpy as np

from termweave.decoding import Floats, Ints, Source, table_of
from termweave.engine.network import Keys, Network, Workspace, aligned
from termweave.engine.packing import round_up
from termweave.engine.terms import TermMemory, term_places

ROWS_AT_ONCE = 192  # enough to hide the reading of the weights, few enough to keep activations in the cache


class Runner:
    """Slot 0 is never handed out, so 0 pads a list of slots. A source's list ends with its term keys, if any."""

    def __init__(self, network: Network, watched: tuple[int, ...]) -> None:
        self._network, self._watched = network, watched
        self._kind = np.float16 if network.target.halves else np.float32
        self._pool = aligned(network.description.decoder_layers, 1, 2 * network.attention_width, kind=self._kind)
        self._free = np.empty(0, np.int32)
        self._space: Workspace | None = None
        self._terms = TermMemory(network) if network.description.term_vectors else None
        self._term_places = np.full(1, -1, np.int32)  # of each slot that holds a term key, its source token's position

    def allocate(self, count: int, in_use: Sequence[Ints] = ()) -> Ints:
        """When the free slots run out, all that are not `in_use` are collected: those of dead beams too."""
        if count > len(self._free):
            layers, size, width = self._pool.shape
            taken = np.zeros(size, bool)
            taken[0] = True
            for slots in in_use:
                taken[slots] = True
            if (needed := int(taken.sum()) + count) > 0.9 * size:
                grown = aligned(layers, max(512, needed * 3 // 2), width, kind=self._kind)
                grown[:, :size] = self._pool
                self._pool, self._space = grown, None
                self._term_places = np.pad(self._term_places, (0, grown.shape[1] - size), constant_values=-1)
                taken = np.pad(taken, (0, grown.shape[1] - size))
            self._free = np.flatnonzero(~taken).astype(np.int32)
        slots, self._free = self._free[:count], self._free[count:]
        self._term_places[slots] = -1
        return slots

    def _workspace(self, longest: int) -> Workspace:
        if self._space is None or self._space.list_size < longest:
            list_size = round_up(longest * 3 // 2)
            self._space = Workspace(self._network, self._pool, max(ROWS_AT_ONCE, list_size), list_size, self._watched)
        return self._space

    def encode(self, sources: Sequence[Source], in_use: Sequence[Ints] = ()) -> Ints:
        """The slots [sources, longest] that now hold each source."""
        lengths = np.array([len(source.tokens) for source in sources])
        places = [term_places(source) if self._terms else [] for source in sources]
        sizes = lengths + [len(row) for row in places]
        present, listed = (np.arange(sizes.max()) < ends[:, None] for ends in (lengths, sizes))
        slots = np.zeros(present.shape, np.int32)
        slots[listed] = self.allocate(sizes.sum(), in_use)
        is_term = listed & ~present
        self._term_places[slots[is_term]] = [place for row in places for place in row]
        tokens, space, first = table_of([source.tokens for source in sources]), self._workspace(sizes.max()), 0
        while first < len(sources):
            last = first + max(1, int(np.searchsorted(lengths[first:].cumsum(), ROWS_AT_ONCE, side="right")))
            sentence, position = np.nonzero(present[first:last])
            sentence, count = sentence + first, len(sentence)
            space.tokens[:count], space.slots[:count] = tokens[sentence, position], slots[sentence, position]
            space.positions[:count] = position
            self._fill(space.source_keys, slots[sentence])
            if self._network.description.factors:
                space.factors[:count] = np.concatenate(
                    [one.factors or [0] * len(one.tokens) for one in sources[first:last]]
                )
            if self._terms:
                self._store_terms(self._terms, sources[first:last], slots[first:last][is_term[first:last]], space)
            space.encoder.run(count)
            first = last
        return slots

    def _store_terms(self, terms: TermMemory, sources: Sequence[Source], slots: Ints, space: Workspace) -> None:
        """The decoder's term keys go to their slots, but for the first layer's, which the encoder borrows."""
        space.term_slots[:] = 0
        if len(slots):
            space.term_slots[: len(slots)] = slots
            encoder, decoder = terms.pairs(sources)
            for buffer, pairs in zip(space.term_pairs, [*encoder, decoder[0]], strict=True):
                buffer[: len(slots)] = pairs
            self._pool[1:, slots] = np.stack(decoder)[1:]

    def decode(self, tokens: Ints, histories: Ints, sources: Ints) -> tuple[Floats, Floats]:
        """Decoder states [rows, width], and the watched layers' attention [layers, rows, longest source].

        A row's history lists the slots of its target tokens so far. The last is for the token that it reads now.
        """
        space = self._workspace(max(histories.shape[1], sources.shape[1]))
        hidden = np.empty((len(tokens), self._network.width), np.float32)
        attention = np.empty((len(self._watched), *sources.shape), np.float32)
        for first in range(0, len(tokens), ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            count = len(tokens[rows])
            self._fill(space.source_keys, sources[rows])
            positions = self._fill(space.target_keys, histories[rows]) - 1
            space.tokens[:count], space.positions[:count] = tokens[rows], positions
            space.slots[:count] = histories[rows][np.arange(count), positions]
            space.decoder.run(count)
            hidden[rows] = space.hidden[:count]
            for layer, weights in enumerate(space.attention.values()):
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
