"""Word links for given sentence pairs, by forced decoding."""

from collections.abc import Sequence

import numpy as np

from termweave.alignment.links import Attention, links, spaced_words
from termweave.backends.local.direction import Direction
from termweave.errors import LimitError
from termweave.text.edits import span_array
from termweave.translation.results import Alignment

MAX_ALIGNED_TOKENS = 1024


def align_pairs(pairs: Sequence[tuple[str, str]], direction: Direction) -> list[Alignment]:
    checkpoint, first = direction.checkpoint, len(direction.frame.source_prefix)
    sources = [checkpoint.source_vocabulary.encode(source) for source, _ in pairs]
    targets = [checkpoint.target_vocabulary.encode(target) for _, target in pairs]
    for (text, _), source, target in zip(pairs, sources, targets, strict=True):
        if max(len(source.tokens), len(target.tokens)) > MAX_ALIGNED_TOKENS:
            raise LimitError(
                f"the pair that starts {text[:40]!r} is past the limit of {MAX_ALIGNED_TOKENS:,} tokens a side"
            )
    scored = direction.model.score(
        [direction.framed(source.tokens) for source in sources],
        [(*target.tokens, direction.frame.end) for target in targets],
    )
    results = []
    for (source_text, target_text), source, target, result in zip(pairs, sources, targets, scored, strict=True):
        own = result.aligned(direction.view)[:, first : first + len(source.tokens)]
        attention = Attention(span_array(source.spans), span_array(target.spans), own)
        source_words, target_words = spaced_words(source_text), spaced_words(target_text)
        weights = attention.between(source_words, target_words)
        results.append(
            Alignment(
                tuple(source_text[start:end] for start, end in source_words.tolist()),
                tuple(target_text[start:end] for start, end in target_words.tolist()),
                tuple(links(weights)),
                weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9),
            )
        )
    return results
