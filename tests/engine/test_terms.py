"""Term vectors and factors in the engine, against the PyTorch reference."""

import numpy as np
import pytest
from support.checkpoints import TOY_LAYOUTS, toy_checkpoint

from termweave.decoding import Plugged, Source, Step, TermPair, table_of
from termweave.engine.loading import load_engine
from termweave.models.loading import load_model


def random_source(rng, length):
    cuts = np.sort(rng.choice(length, 2 * rng.integers(0, 3), replace=False)).reshape(-1, 2)[::-1].tolist()
    terms = tuple(TermPair(*cut, tuple(rng.integers(3, 12, rng.integers(1, 5)).tolist())) for cut in cuts)
    factors = tuple(rng.integers(0, 3, length).tolist()) if rng.random() < 0.7 else ()
    return Source(tuple(rng.integers(3, 40, length).tolist()), (1,), factors, terms)


@pytest.fixture(params=TOY_LAYOUTS)
def checkpoint(request, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TERMWEAVE_CACHE", str(tmp_path_factory.getbasetemp() / "term-engines"))
    return toy_checkpoint(**TOY_LAYOUTS[request.param], term_vectors=True, factors=True)


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-3), (True, 0.2)])
def test_scores_are_the_references(checkpoint, int8, tolerance):
    rng = np.random.default_rng(0)
    # More tokens than the engine takes at once.
    sources = [random_source(rng, length) for length in [*rng.integers(4, 30, 25), 250]]
    targets = [tuple(rng.integers(3, 12, 5).tolist()) for _ in sources]
    engine, reference = load_engine(checkpoint, int8), load_model(checkpoint)
    scored = list(zip(engine.score(sources, targets), reference.score(sources, targets), strict=True))
    errors = np.concatenate([np.abs(ours.log_probs - theirs.log_probs) for ours, theirs in scored])
    # With int8, the plug-in distribution magnifies the error in a cosine that is near or below zero.
    assert np.quantile(errors, 0.9 if int8 else 1) < tolerance
    assert max(np.abs(ours.attention - theirs.attention).sum(axis=2).mean() for ours, theirs in scored) < tolerance


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("whole", [False, True])
def test_steps_are_the_references(checkpoint, masked, whole):
    rng = np.random.default_rng(1)
    sources = [random_source(rng, length) for length in rng.integers(4, 12, 6)]
    assert {bool(source.terms) for source in sources} == {False, True}
    decodings = [model.start(sources, 1) for model in (load_engine(checkpoint, int8=False), load_model(checkpoint))]

    def some_tokens(rows):
        return table_of([rng.integers(3, 12, rng.integers(0, 4)) for _ in range(rows)])

    for parents in ([0, 1, 2, 3, 4, 5], [0, 0, 1, 2, 3, 3, 4, 5], [1, 0, 3, 5, 4, 7], [0, 2, 3, 5]):
        rows = len(parents)
        tokens = rng.integers(3, 12, rows, dtype=np.int32)
        mask = Plugged(some_tokens(rows), rng.random(rows) < 0.5) if masked else None
        step = Step(np.int32(parents), tokens, 4, some_tokens(rows), some_tokens(rows), mask)
        if whole:
            ours, theirs = (decoding.distributions(step)[0] for decoding in decodings)
            np.testing.assert_allclose(ours, theirs, atol=2e-4)
            continue
        ours, theirs = (decoding.step(step) for decoding in decodings)
        np.testing.assert_array_equal(ours.tokens, theirs.tokens)
        np.testing.assert_allclose(ours.log_probs, theirs.log_probs, atol=2e-4)
        np.testing.assert_allclose(ours.wanted, theirs.wanted, atol=2e-4)
        np.testing.assert_allclose(ours.attention, theirs.attention[:, : ours.attention.shape[1]], atol=1e-4)


def test_a_slot_forgets_that_it_held_a_term(checkpoint):
    rng, engine = np.random.default_rng(2), load_engine(checkpoint, int8=False)
    plain = Source((5, 6, 7, 2), (1,))
    [expected] = load_model(checkpoint).score([plain], [(4, 2)])
    for _ in range(12):  # the pool of slots is reused several times over
        engine.score([random_source(rng, 30) for _ in range(5)], [(4, 2)] * 5)
        np.testing.assert_allclose(engine.score([plain], [(4, 2)])[0].log_probs, expected.log_probs, atol=1e-4)
