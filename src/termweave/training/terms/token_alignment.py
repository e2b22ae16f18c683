"""The attention that best aligns a corpus, found by its agreement with a dictionary learned from that corpus."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import torch

from termweave.alignment.layers import Origins, best_layer
from termweave.backends.local.direction import Direction
from termweave.decoding import Floats, Scored, Tokens
from termweave.text.subwords import Vocabulary

TokenPair = tuple[Tokens, Tokens]
_BATCH = 64


class TokenAligner:
    """Its pairs may hold tokens that were added to the vocabularies after the model was trained."""

    def __init__(self, direction: Direction, sample: Sequence[TokenPair], likely: Mapping[int, Sequence[int]]) -> None:
        """`likely` gives the likeliest translations of source tokens."""
        self._direction = direction
        self._first_word = len(direction.frame.source_prefix)
        known = [
            (scored, _origins(source, target, likely), len(source))
            for (source, target), scored in zip(sample, self._score(sample), strict=True)
        ]
        self.layer = best_layer(direction.model, known, self._first_word)

    def attention(self, pairs: Sequence[TokenPair]) -> Iterator[Floats]:
        """[target tokens, source tokens] for each pair. It uses as many cores as training does."""
        threads = torch.get_num_threads()
        with ThreadPoolExecutor(threads) as pool:
            for first in range(0, len(pairs), threads * _BATCH):
                some = pairs[first : first + threads * _BATCH]
                scores = pool.map(self._score, (some[start : start + _BATCH] for start in range(0, len(some), _BATCH)))
                for (source, _), scored in zip(some, chain.from_iterable(scores), strict=True):
                    yield scored.aligned(self.layer)[:, self._first_word : self._first_word + len(source)]

    def _score(self, pairs: Sequence[TokenPair]) -> list[Scored]:
        direction, checkpoint = self._direction, self._direction.checkpoint
        return direction.model.score(
            [direction.framed(_known(source, checkpoint.source_vocabulary)) for source, _ in pairs],
            [(*_known(target, checkpoint.target_vocabulary), direction.frame.end) for _, target in pairs],
        )


def _origins(source: Tokens, target: Tokens, likely: Mapping[int, Sequence[int]]) -> Origins:
    """Of the target tokens that occur once, and that translate just one source token."""
    found = [[place for place, word in enumerate(source) if token in likely.get(word, ())] for token in target]
    return {place: own[0] for place, own in enumerate(found) if len(own) == 1 and target.count(target[place]) == 1}


def _known(tokens: Tokens, vocabulary: Vocabulary) -> Tokens:
    return tuple(token if token < len(vocabulary.pieces) else vocabulary.unknown for token in tokens)
