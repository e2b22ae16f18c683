"""Likely translations of each source word, learned from the corpus.

The model is IBM's second, with fast_align's preference for the diagonal (Dyer et al. 2013), which Jean et al. use.
"""

import numpy as np

from termweave.training.data.corpus import Corpus

_SAMPLES = 40  # occurrences of a word that are looked at, so that the work follows the vocabulary and not the corpus
_REACH = 8  # target words on each side of the diagonal
_TENSION = 4.0
_ROUNDS = 5
_SMOOTHING = 0.003  # without it, a rare target word claims every word of its sentence (Moore 2004)
_LEAST_SHARE = 0.01


def likely_translations(corpus: Corpus, most: int) -> dict[int, list[int]]:
    """For each source token, up to `most` target tokens, the likeliest first."""
    sentences, places, weights = _sample_occurrences(corpus)
    source_length, target_length = corpus.lengths[sentences].T[:, :, None]
    diagonal = (places[:, None] + 0.5) / source_length
    reached = (diagonal * target_length).astype(np.int32) + np.arange(-_REACH, _REACH + 1, dtype=np.int32)
    inside = (reached >= 0) & (reached < target_length)
    prior = np.exp(-_TENSION * np.abs((reached + 0.5) / target_length - diagonal))[inside]

    # One entry for each occurrence of a source word and each target word within its reach.
    occurrence = inside.nonzero()[0]
    sources = corpus.tokens[corpus.starts[sentences, 0] + places].astype(np.int64)
    targets = corpus.tokens[corpus.starts[sentences, 1][occurrence] + reached[inside]]
    keys, pair = np.unique(sources[occurrence] << 32 | targets, return_inverse=True)
    pair_source, pair_target = keys >> 32, keys & 0xFFFFFFFF

    source_given_target = np.ones(len(keys))
    smoothing_total = _SMOOTHING * (sources.max() + 1)
    for _ in range(_ROUNDS):
        belief = prior * source_given_target[pair]
        belief *= (weights / np.bincount(occurrence, belief))[occurrence]
        counts = np.bincount(pair, belief)
        source_given_target = (counts + _SMOOTHING) / (np.bincount(pair_target, counts) + smoothing_total)[pair_target]

    likely = np.flatnonzero(counts >= _LEAST_SHARE * np.bincount(pair_source, counts)[pair_source])
    likely = likely[np.argsort(-counts[likely], kind="stable")]
    translations: dict[int, list[int]] = {}
    for source, target in zip(pair_source[likely].tolist(), pair_target[likely].tolist(), strict=True):
        if len(found := translations.setdefault(source, [])) < most:
            found.append(target)
    return translations


def _sample_occurrences(corpus: Corpus) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sentences and places of about `_SAMPLES` occurrences of each source word, and how many each stands for."""
    rng = np.random.default_rng(0)
    blocks = np.array_split(np.arange(len(corpus)), -(-len(corpus) // 50_000))

    def occurrences(block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        tokens, owners = corpus.occurrences(block, 0)
        lengths = corpus.lengths[block, 0]
        return block[owners], np.arange(len(owners)) - (lengths.cumsum() - lengths)[owners], tokens

    size = int(corpus.tokens.max()) + 1
    frequency = np.sum([np.bincount(occurrences(block)[2], minlength=size) for block in blocks], axis=0)
    chosen = []
    for sentences, places, tokens in map(occurrences, blocks):
        weights = np.maximum(frequency[tokens] / _SAMPLES, 1)
        kept = rng.random(len(tokens)) * weights < 1
        chosen.append((sentences[kept], places[kept], weights[kept]))
    sentences, places, weights = map(np.concatenate, zip(*chosen, strict=True))
    return sentences, places, weights
