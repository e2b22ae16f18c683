"""The engine against the PyTorch reference, and against itself."""

from dataclasses import replace

import numpy as np
import pytest
from support.checkpoints import TOY_LAYOUTS, toy_checkpoint

from termweave.checkpoints.loading import load_checkpoint
from termweave.decoding import AlignmentLayer, Source
from termweave.engine.loading import load_engine, with_preview
from termweave.models.loading import load_model
from termweave.search.beam import search
from termweave.search.jobs import Job, Settings

NO_PARTS = np.zeros(0, bool)
SENTENCES = [
    "The committee will publish its findings on Thursday.",
    "Please restart the printer before you replace the cartridge.",
    "Farmers in Saxony expect a poor harvest after the dry summer.",
]


def random_pairs(count, longest):
    rng = np.random.default_rng(0)
    sequences = [tuple(rng.integers(3, 40, length).tolist()) for length in rng.integers(1, longest, 2 * count)]
    return [Source(tokens, (1,)) for tokens in sequences[:count]], sequences[count:]


@pytest.mark.parametrize("layout", TOY_LAYOUTS)
@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-4), (True, 0.2)])
def test_scores_and_attention_are_the_references(layout, int8, tolerance):
    checkpoint, (sources, targets) = toy_checkpoint(**TOY_LAYOUTS[layout]), random_pairs(6, 260)
    pairs = zip(
        *(model.score(sources, targets) for model in (load_engine(checkpoint, int8), load_model(checkpoint))),
        strict=True,
    )
    for ours, theirs in pairs:
        assert np.abs(ours.log_probs - theirs.log_probs).mean() < tolerance
        assert np.abs(ours.attention - theirs.attention).sum(axis=2).mean() < tolerance


@pytest.mark.parametrize("layout", TOY_LAYOUTS)
@pytest.mark.parametrize("view", [AlignmentLayer(1, 0), AlignmentLayer(0, 1)])
def test_stepwise_decoding_in_a_changing_batch_equals_one_pass(layout, view):
    """Long enough for the pool to grow and to reuse the slots of dead beams."""
    engine, (sources, _) = load_engine(toy_checkpoint(**TOY_LAYOUTS[layout])), random_pairs(30, 90)
    jobs = [Job(source, 2, 5 + 3 * index, banned=(0, 1)) for index, source in enumerate(sources)]
    found = [one for [one] in search(engine, jobs, Settings(margin=None, view=view), NO_PARTS, batch=7)]
    assert max(len(one.tokens) for one in found) > 64
    for one, scored in zip(found, engine.score(sources, [(*one.tokens, 2) for one in found]), strict=True):
        assert not {0, 1} & set(one.tokens)
        assert one.score == pytest.approx(scored.log_probs.mean(), abs=1e-4)
        np.testing.assert_array_equal(one.attention, scored.aligned(view))


def test_targets_that_share_a_prefix_score_as_they_do_alone():
    engine, source = load_engine(toy_checkpoint()), Source((5, 6, 7), (1, 9))
    targets = [(3, 4, 5, 2), (3, 4, 6, 2), (3, 2), (3, 4, 5, 2)]
    for target, shared in zip(targets, engine.score([source] * 4, targets), strict=True):
        np.testing.assert_array_equal(shared.log_probs, engine.score([source], [target])[0].log_probs)


def test_a_prepared_engine_needs_no_weights():
    checkpoint = toy_checkpoint(seed=5)
    prepared = load_engine(checkpoint).network.arrays
    assert load_engine(replace(checkpoint, weights=None)).network.arrays.keys() == prepared.keys()


def test_real_weights_in_int8_with_and_without_the_preview():
    checkpoint = load_checkpoint("google-t5/t5-small")
    frame, engine = checkpoint.frame("en", "de"), load_engine(checkpoint)
    previewed = with_preview(engine, checkpoint, frame)
    assert "preview.widen.weight" in previewed.network.arrays
    words = [checkpoint.source_vocabulary.encode(text).tokens for text in SENTENCES]
    sources = [Source(frame.source_prefix + one + frame.source_suffix, frame.start, candidates=one) for one in words]
    jobs = [Job(source, frame.end, 50, frame.banned) for source in sources]
    targets = [(*one.tokens, frame.end) for [one] in search(previewed, jobs, Settings(), NO_PARTS)]
    reference = np.concatenate([one.log_probs for one in load_model(checkpoint).score(sources, targets)])
    assert reference.mean() > -0.6
    for model in (engine, previewed):
        assert (
            np.abs(np.concatenate([one.log_probs for one in model.score(sources, targets)]) - reference).mean() < 0.06
        )
