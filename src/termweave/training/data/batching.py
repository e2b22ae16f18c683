"""The order of an epoch. It follows from the seed alone, so a resumed run finds its place again."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from termweave.training.data.corpus import Corpus
from termweave.training.recipes.recipe import Batch, Recipe

Indices = NDArray[np.int64]
_POOL = 1 << 15  # sentences sorted together: enough for little padding, and batches still differ between epochs


@dataclass(frozen=True, slots=True, eq=False)
class Partition:
    """A stretch of the corpus, and the tokens that occur in it (Jean's V' on the target side)."""

    sentences: Indices
    source_tokens: Indices
    target_tokens: Indices


def plan_epoch(corpus: Corpus, recipe: Recipe, epoch: int, marks: Set[int]) -> list[tuple[Indices, Partition | None]]:
    """The batches of an epoch, each with its partition if the softmax is sampled."""
    rng = np.random.default_rng([recipe.seed, epoch])
    if not recipe.sampling.tau:
        return [(batch, None) for batch in batches(corpus, np.arange(len(corpus)), recipe.batch, rng)]
    order = (rng if recipe.sampling.reshuffle else np.random.default_rng(recipe.seed)).permutation(len(corpus))
    return [
        (batch, partition)
        for partition in partitions(corpus, order, recipe.sampling.tau, marks)
        for batch in batches(corpus, partition.sentences, recipe.batch, rng)
    ]


def batches(corpus: Corpus, sentences: Indices, size: Batch, rng: np.random.Generator) -> list[Indices]:
    """Batches of about equal size, each of sentences of like length, in random order."""
    found: list[Indices] = []
    for pool in np.array_split(rng.permutation(sentences), -(-len(sentences) // _POOL)):
        source, target = corpus.lengths[pool].T
        # Source lengths go up and down in turn, so a batch that spans two target lengths still has like sources.
        order = np.lexsort((np.where(target % 2, source, -source), target))
        filled = np.arange(1, len(pool) + 1) if size.sentences else np.cumsum(target[order] + 1)
        count = -(-int(filled[-1]) // (size.sentences or size.tokens))
        cuts = np.searchsorted(filled, np.arange(1, count) * filled[-1] // count, side="right")
        found += [batch for batch in np.split(pool[order], cuts) if len(batch)]
    return [found[index] for index in rng.permutation(len(found))]


def partitions(corpus: Corpus, order: Indices, tau: int, marks: Set[int]) -> Iterator[Partition]:
    """Scan the corpus, and close a partition where one more sentence would take either side past `tau` tokens."""
    first = 0
    seen = [set(marks), set(marks)]
    for place, index in enumerate(order):
        sides = corpus[index]
        if any(len(known) + len(set(side) - known) > tau for known, side in zip(seen, sides, strict=True)):
            yield Partition(order[first:place], *(np.array(sorted(known)) for known in seen))
            first, seen = place, [set(marks), set(marks)]
        for known, side in zip(seen, sides, strict=True):
            known.update(side)
    yield Partition(order[first:], *(np.array(sorted(known)) for known in seen))
