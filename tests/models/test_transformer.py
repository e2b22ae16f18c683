from dataclasses import replace

import numpy as np
import pytest
import torch
from support.checkpoints import TOY_LAYOUTS, toy_checkpoint

from termweave.checkpoints.description import weight_shapes
from termweave.checkpoints.lexicon import Lexicon
from termweave.decoding import NO_TOKEN, Plugged, Source, Step, TermPair, table_of
from termweave.errors import InputError
from termweave.models.adapter import weights_of
from termweave.models.loading import load_model
from termweave.models.transformer import Transformer

SOURCES = [
    Source((5, 6, 7, 8, 9, 2), (1,), (0, 1, 2, 0, 0, 0), (TermPair(1, 3, (20,)), TermPair(4, 5, (21, 22, 21)))),
    Source((10, 2), (1,)),
    Source((11, 12, 13, 2), (1,), terms=(TermPair(0, 1, (23, 24)),)),
]


def step_of(parents, tokens, k=3, wanted=None, banned=None):
    nothing = [()] * len(parents)
    return Step(np.int32(parents), np.int32(tokens), k, table_of(wanted or nothing), table_of(banned or nothing))


@pytest.fixture(params=[(layout, terms) for layout in TOY_LAYOUTS for terms in (False, True)], ids=str)
def checkpoint(request):
    layout, terms = request.param
    return toy_checkpoint(**TOY_LAYOUTS[layout], term_vectors=terms, factors=terms)


def test_the_network_has_the_weights_that_its_description_lists(checkpoint):
    weights = weights_of(Transformer(checkpoint.description))
    assert {name: array.shape for name, array in weights.items()} == weight_shapes(checkpoint.description)
    assert (weights["output.weight"] is weights["target_embedding.weight"]) == (checkpoint.description.tied != "none")


def test_stepwise_decoding_agrees_with_a_full_pass_as_rows_split_swap_and_retire(checkpoint):
    model, rng = load_model(checkpoint), np.random.default_rng(0)
    decoding = model.start(SOURCES, attention_layer=1)
    decoding.step(step_of([0, 1, 2], [1, 1, 1]))
    rows = [(source, ()) for source in SOURCES]
    for parents in ([0, 0, 1, 2, 2], [1, 0, 2, 4, 3], [0, 1, 3, 3], [2, 3]):
        tokens = rng.integers(3, 30, len(parents)).tolist()
        rows = [(rows[parent][0], (*rows[parent][1], token)) for parent, token in zip(parents, tokens, strict=True)]
        scores = decoding.step(step_of(parents, tokens, wanted=[[21]] * len(rows)))
        for index, (source, history) in enumerate(rows):
            # Alone, so that padding and batch mates can play no part.
            [wanted], [best] = (model.score([source], [(*history, last)]) for last in (21, scores.tokens[index, 0]))
            assert scores.wanted[index, 0] == pytest.approx(wanted.log_probs[-1], abs=1e-4)
            assert scores.log_probs[index, 0] == pytest.approx(best.log_probs[-1], abs=1e-4)
            attention = np.pad(wanted.attention[1, -1], (0, 6 - len(source.tokens)))
            np.testing.assert_allclose(scores.attention[index], attention, atol=1e-5)
            assert attention.sum() == pytest.approx(1)


def test_banned_tokens_leave_the_top_k_and_change_no_score():
    model = load_model(toy_checkpoint())
    everything, _ = model.start(SOURCES[:2], 0).distributions(step_of([0, 1], [1, 1]))
    order = np.argsort(-everything)
    banned = [order[0, :2], ()]
    scores = model.start(SOURCES[:2], 0).step(step_of([0, 1], [1, 1], 3, [order[0, :1], [NO_TOKEN]], banned))
    assert scores.tokens.tolist() == [order[0, 2:5].tolist(), order[1, :3].tolist()]
    np.testing.assert_array_equal(scores.log_probs, np.take_along_axis(everything, scores.tokens, 1))
    assert scores.wanted.tolist() == [[everything[0].max()], [-np.inf]]


def test_a_beam_wider_than_the_vocabulary_is_padded():
    scores = load_model(toy_checkpoint()).start(SOURCES[:1], 0).step(step_of([0], [1], k=500))
    assert scores.tokens.shape == (1, 500)
    assert np.exp(scores.log_probs).sum() == pytest.approx(1)


def test_a_network_that_has_translated_can_still_be_trained(checkpoint):
    model = Transformer.from_weights(checkpoint.description, checkpoint.weights(), dropout=0.1)
    targets = [(20, 2), (3, 4, 5, 2), (2,)]
    model.score(SOURCES, targets)
    plugged = Plugged(np.int32([[20, 21]] * 7), np.arange(7) == 1)
    model.train().log_probs(model.features(SOURCES, targets), plugged)[:, 20].sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_half_precision_stays_close(checkpoint):
    model, targets = load_model(checkpoint), [(20, 2), (3, 4, 2), (23, 2)]
    exact = model.score(SOURCES, targets)
    for half, full in zip(model.to(torch.bfloat16).score(SOURCES, targets), exact, strict=True):
        assert half.log_probs.dtype == np.float32
        np.testing.assert_allclose(half.log_probs, full.log_probs, atol=0.3)


def test_cuda_without_a_gpu_is_one_clear_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="--device cuda needs an NVIDIA GPU"):
        load_model(toy_checkpoint(), "cuda")


def test_a_short_list_leaves_only_the_common_words_and_a_sentences_own():
    model = load_model(replace(toy_checkpoint(), lexicon=Lexicon(4, [], {})))
    decoding = model.start([Source((5, 2), (1,), candidates=(9,)), Source((6, 2), (1,))], 0)
    log_probs, _ = decoding.distributions(step_of([0, 1], [1, 1]))
    assert [np.flatnonzero(np.isfinite(row)).tolist() for row in log_probs] == [[0, 1, 2, 3, 9], [0, 1, 2, 3]]
