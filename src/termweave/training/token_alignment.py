"""The attention that best aligns a corpus, found by its agreement with a dictionary learned from that corpus.

A large model aligns a token at the step where it is the decoder's input. A small one may do so only a step earlier,
where it is the output, and read the usual way its links would all be off by one word.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from termweave.decoding import Floats, Source, Step, Tokens, table_of
from termweave.text.subwords import Vocabulary
from termweave.translation.direction import Direction

TokenPair = tuple[Tokens, Tokens]
_BATCH = 64


class TokenAligner:
    """Its pairs may hold tokens that were added to the vocabularies after the model was trained."""

    def __init__(self, direction: Direction, sample: Sequence[TokenPair], likely: Mapping[int, Sequence[int]]) -> None:
        """`likely` gives the likeliest translations of source tokens."""
        self._direction = direction
        hits = np.zeros((2, direction.model.attention_layers))
        for (source, target), attention in zip(sample, self._all_layers(sample), strict=True):
            for position, token in enumerate(target[1:], 1):
                origins = [place for place, word in enumerate(source) if token in likely.get(word, ())]
                if len(origins) == 1 and target.count(token) == 1:
                    hits += origins == attention[:, [position, position - 1]].argmax(axis=2).T
        self.lag, self.layer = divmod(int(hits.argmax()), hits.shape[1])

    def attention(self, pairs: Sequence[TokenPair]) -> Iterator[Floats]:
        """[target tokens, source tokens] for each pair."""
        for first in range(0, len(pairs), _BATCH):
            batch = pairs[first : first + _BATCH]
            found = [attention[self.layer] for attention in self._all_layers(batch)]
            if self.lag:
                rows = zip(self._first_step(batch), found, strict=True)
                found = [np.vstack([row[: later.shape[1]], later])[:-1] for row, later in rows]
            yield from found

    def _all_layers(self, pairs: Sequence[TokenPair]) -> Iterator[Floats]:
        direction, frame = self._direction, self._direction.frame
        targets = [(*_known(target, direction.checkpoint.target_vocabulary), frame.end) for _, target in pairs]
        for (source, _), scored in zip(pairs, direction.model.score(self._sources(pairs), targets), strict=True):
            yield scored.attention[:, :-1, len(frame.source_prefix) :][:, :, : len(source)]

    def _first_step(self, pairs: Sequence[TokenPair]) -> Floats:
        """The attention with which each first token is written, which forced decoding doesn't give."""
        frame, rows = self._direction.frame, np.arange(len(pairs), dtype=np.int32)
        decoding, nothing = self._direction.model.start(self._sources(pairs), self.layer), table_of([()] * len(pairs))
        steps = [decoding.step(Step(rows, np.full_like(rows, token), 1, nothing, nothing)) for token in frame.start]
        return steps[-1].attention[:, len(frame.source_prefix) :]

    def _sources(self, pairs: Sequence[TokenPair]) -> list[Source]:
        vocabulary = self._direction.checkpoint.source_vocabulary
        return [self._direction.framed(_known(source, vocabulary)) for source, _ in pairs]


def _known(tokens: Tokens, vocabulary: Vocabulary) -> Tokens:
    return tuple(token if token < len(vocabulary.pieces) else vocabulary.unknown for token in tokens)
