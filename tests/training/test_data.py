"""Cleaning, the corpus, batches, partitions and the dictionary."""

from collections import Counter

import numpy as np
import pytest
from support.training import corpus_of

from termweave.training.data.batching import batches, partitions, plan_epoch
from termweave.training.data.cleaning import clean, hold_out
from termweave.training.data.corpus import Corpus
from termweave.training.data.dictionary import likely_translations
from termweave.training.recipes.recipe import Batch, Cleaning, Recipe, Sampling


def test_cleaning_counts_what_it_drops():
    good = [
        ("OK", "Einverstanden"),
        ("Mozilla Firefox", "Mozilla Firefox"),
        ("The government announced its decision yesterday afternoon.", "政府昨天下午宣布了决定。"),
    ]
    bad = {
        "with an empty side": ("Open", " "),
        "too long": ("a " * 200, "b " * 200),
        "of very unequal length": ("Yes.", "Dieser Satz gehört offenbar zu einer anderen Zeile."),
        "untranslated": ("This was never translated.", "This was never translated."),
        "also in the validation set": ("Close", "Schließen"),
        "repeated": good[0],
    }
    dropped = Counter()
    assert list(clean([*good, *bad.values()], Cleaning(), [("Close", "Schließen")], dropped)) == good
    assert dropped == dict.fromkeys(bad, 1)


@pytest.mark.parametrize(("count", "expected"), [(2, 1), (100, 5), (5000, 30)])
def test_held_out_pairs_leave_the_training_set(count, expected):
    pairs, held = [(str(number), "") for number in range(count)], []
    kept = list(hold_out(pairs, 30, held))
    assert len(held) == expected
    assert sorted(kept + held) == sorted(pairs)


def test_the_corpus_skips_long_pairs_and_is_read_back_from_disk(tmp_path):
    pairs = [((1, 2), (3,)), ((1, 2, 3, 4), (5,)), ((70_000,), (8, 9, 10))]
    Corpus.cached(tmp_path, pairs, list, list, max_length=3)
    corpus = Corpus.cached(tmp_path, [], list, list, max_length=3)
    assert [corpus[index] for index in range(len(corpus))] == [pairs[0], pairs[2]]
    assert corpus.skipped == 1


@pytest.fixture
def corpus(tmp_path):
    chance = np.random.default_rng(0)
    lengths = chance.integers(5, 30, 4000)
    sentences = [[chance.zipf(1.3, length + chance.integers(3)) % 3000 for _ in range(2)] for length in lengths]
    return corpus_of(tmp_path, sentences)


def test_batches_cover_the_corpus_evenly_with_little_padding(corpus):
    found = batches(corpus, np.arange(len(corpus)), Batch(tokens=600), np.random.default_rng(0))
    assert sorted(np.concatenate(found)) == list(range(len(corpus)))
    assert all(550 < (corpus.lengths[batch, 1] + 1).sum() < 635 for batch in found)
    assert sum(len(batch) * corpus.lengths[batch].max(0).sum() for batch in found) < 1.05 * corpus.lengths.sum()


@pytest.mark.parametrize(("size", "sentences"), [(Batch(sentences=80), 80), (Batch(tokens=1), 1)])
def test_batches_by_sentences_and_smaller_than_a_sentence(corpus, size, sentences):
    assert {len(batch) for batch in batches(corpus, np.arange(4000), size, np.random.default_rng(0))} == {sentences}


def test_a_partition_closes_just_before_it_would_pass_tau(corpus):
    def types(sentences, side):
        return {0}.union(*(corpus[index][side] for index in sentences))

    found = partitions(corpus, np.arange(1, len(corpus) + 1), np.arange(len(corpus)), 500, {0})
    assert list(np.concatenate([partition.sentences for partition in found])) == list(range(len(corpus)))
    for partition in found:
        assert set(partition.source_tokens) == types(partition.sentences, 0)
        assert set(partition.target_tokens) == types(partition.sentences, 1)
        assert max(len(partition.source_tokens), len(partition.target_tokens)) <= 500
    for partition in found[:-1]:
        assert max(len(types([*partition.sentences, partition.sentences[-1] + 1], side)) for side in (0, 1)) > 500


def sampled_plan(corpus, epoch=0, **settings):
    recipe = Recipe().model_copy(update={"sampling": Sampling(**settings), "batch": Batch(tokens=600)})
    return plan_epoch(corpus, recipe, epoch, {0})


def test_partitions_of_whole_batches_have_the_batches_of_the_full_softmax(corpus):
    def padded(plan):
        return sum(len(batch) * corpus.lengths[batch].max(0).sum() for batch, _ in plan)

    full, sampled = sampled_plan(corpus), sampled_plan(corpus, tau=800)
    assert [list(batch) for batch, _ in sampled] == [list(batch) for batch, _ in full]
    assert padded(sampled_plan(corpus, tau=800, whole_batches=False)) > 1.1 * padded(sampled)


@pytest.mark.parametrize("tau", [70, 230, 800, 5000])  # under a batch's words, about as many, more, and all
def test_every_batch_lies_in_a_partition_within_tau(corpus, tau):
    plan = sampled_plan(corpus, tau=tau)
    assert sorted(np.concatenate([batch for batch, _ in plan])) == list(range(len(corpus)))
    for batch, partition in plan:
        for side, held in enumerate((partition.source_tokens, partition.target_tokens)):
            assert len(held) <= tau
            assert {token for index in batch for token in corpus[index][side]} <= set(held.tolist())


@pytest.mark.parametrize("reshuffle", [True, False])
@pytest.mark.parametrize("whole_batches", [True, False])
def test_partitions_differ_between_epochs_only_if_reshuffled(corpus, whole_batches, reshuffle):
    first, second = (
        sampled_plan(corpus, epoch, tau=800, whole_batches=whole_batches, reshuffle=reshuffle)[0][1] for epoch in (0, 1)
    )
    assert np.array_equal(first.sentences, second.sentences) != reshuffle


def test_the_dictionary_finds_translations_despite_word_order_and_added_words(tmp_path):
    chance = np.random.default_rng(0)
    sources = [chance.zipf(1.2, 8) % 400 for _ in range(1500)]
    corpus = corpus_of(tmp_path, [(source, chance.permutation([*(source + 1000), 7, 7])) for source in sources])
    likely = likely_translations(corpus, 3)
    assert np.mean([targets[0] == source + 1000 for source, targets in likely.items()]) > 0.97
    assert max(map(len, likely.values())) == 3
