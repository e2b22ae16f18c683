"""From a translation memory to proposed terms, through the translator's word alignment."""

from collections.abc import Iterable, Iterator
from itertools import islice

from termweave.corpora import Pair
from termweave.corpora.proposals import AlignedPair, Proposal, propose, spaced
from termweave.translation.translator import Translator

_BATCH = 256
_LONGEST_SEGMENT = 600  # characters; longer ones cost much and align badly


def extract_terms(translator: Translator, pairs: Iterable[Pair], min_count: int = 2) -> list[Proposal]:
    return propose(_aligned(translator, pairs), translator.source, translator.target, min_count)


def _aligned(translator: Translator, pairs: Iterable[Pair]) -> Iterator[AlignedPair]:
    usable = (pair for pair in pairs if max(map(len, pair)) <= _LONGEST_SEGMENT)
    while batch := list(islice(usable, _BATCH)):
        sources = [spaced(source, translator.source) for source, _ in batch]
        targets = [spaced(target, translator.target) for _, target in batch]
        for alignment in translator.align(sources, targets):
            yield alignment.source_words, alignment.target_words, alignment.links
