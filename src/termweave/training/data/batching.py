"""The order of an epoch. It follows from the seed alone, so a resumed run finds its place again."""

from collections.abc import Set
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
    presence: NDArray[np.float64]  # for every target token, the share of the epoch whose partitions hold it


def plan_epoch(corpus: Corpus, recipe: Recipe, epoch: int, marks: Set[int]) -> list[tuple[Indices, Partition | None]]:
    """The batches of an epoch, each with its partition if the softmax is sampled."""
    rng, sampling = np.random.default_rng([recipe.seed, epoch]), recipe.sampling
    if not sampling.tau:
        return [(batch, None) for batch in batches(corpus, np.arange(len(corpus)), recipe.batch, rng)]
    shuffler = rng if sampling.reshuffle else np.random.default_rng(recipe.seed)
    if not sampling.whole_batches:
        singly, order = np.arange(1, len(corpus) + 1), shuffler.permutation(len(corpus))
        found = partitions(corpus, singly, order, sampling.tau, marks)
        return [(batch, one) for one in found for batch in batches(corpus, one.sentences, recipe.batch, rng)]
    # A partition is too small a pool to sort by length, so the batches are made first.
    made = batches(corpus, np.arange(len(corpus)), recipe.batch, shuffler)
    ends = np.cumsum([len(batch) for batch in made])
    plan: list[tuple[Indices, Partition | None]] = []
    start = 0
    for one in partitions(corpus, ends, np.concatenate(made), sampling.tau, marks):
        end = start + len(one.sentences)
        inside = ends[np.searchsorted(ends, start, side="right") : np.searchsorted(ends, end)]
        plan += [(batch, one) for batch in np.split(one.sentences, inside - start)]
        start = end
    return plan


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


def partitions(corpus: Corpus, groups: Indices, order: Indices, tau: int, marks: Set[int]) -> list[Partition]:
    """Scan `order`, and close a partition where one more group of sentences would take either side past `tau` tokens.

    `groups` has the places at which groups end. One that passes `tau` by itself is split.
    """
    size = max(int(corpus.tokens.max()), *marks) + 1
    found: list[Partition] = []
    presence = np.zeros(size)
    start, reach = 0, tau // 8 + 1
    while start < len(order):
        ahead = order[start : start + reach]
        firsts = np.full((2, size), len(ahead))  # where each token is first needed
        for side, first in enumerate(firsts):
            np.minimum.at(first, *corpus.occurrences(ahead, side))
        firsts[:, list(marks)] = 0
        fitting = max(1, np.sort(firsts)[:, tau:].min(initial=len(ahead)))
        if fitting == reach:
            reach *= 2
            continue
        whole = np.searchsorted(groups, start + fitting, side="right")
        if whole and groups[whole - 1] > start:
            fitting = groups[whole - 1] - start
        source, target = (np.flatnonzero(first < fitting) for first in firsts)
        presence[target] += fitting / len(order)
        found.append(Partition(ahead[:fitting], source, target, presence))
        start += fitting
    return found
