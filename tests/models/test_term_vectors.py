from dataclasses import replace

import numpy as np
import pytest
import torch
from support.checkpoints import toy_checkpoint

from termweave.decoding import NO_TOKEN, Plugged, Source, Step, TermPair, table_of
from termweave.models.loading import load_model
from termweave.models.term_vectors import PlugInDistribution, TrainingMask
from termweave.models.transformer import Transformer

SOURCE = Source((5, 6, 7, 8, 9, 2), (1,), terms=(TermPair(1, 3, (20, 21)), TermPair(4, 5, (22,))))
TARGET = (4, 20, 21, 22, 2)


@pytest.fixture
def model():
    return load_model(toy_checkpoint(term_vectors=True))


def test_a_sentence_without_terms_takes_the_plain_path_even_beside_one_with_terms(model):
    plain = Transformer.from_weights(
        replace(model.description, term_vectors=False), toy_checkpoint(term_vectors=True).weights()
    )
    bare = replace(SOURCE, terms=())
    [expected] = plain.score([bare], [TARGET])
    np.testing.assert_array_equal(model.score([bare], [TARGET])[0].log_probs, expected.log_probs)
    beside, with_terms = model.score([bare, SOURCE], [TARGET] * 2)
    np.testing.assert_allclose(beside.log_probs, expected.log_probs, atol=1e-5)
    assert np.abs(with_terms.log_probs - expected.log_probs).max() > 0.1


@pytest.mark.parametrize("within_term", [False, True])
def test_the_plug_in_distribution_is_the_normalised_mixture(within_term):
    torch.manual_seed(0)
    plug_in, output, state = PlugInDistribution(8), torch.randn(10, 8), torch.randn(8)
    torch.nn.init.normal_(plug_in.gate.weight)
    torch.nn.init.zeros_(plug_in.gate.bias)
    torch.nn.init.constant_(plug_in.continuation, 1.5)
    model = torch.randn(10).softmax(0)
    in_term = torch.isin(torch.arange(10), torch.tensor([0, 3, 4, 7]))
    words, unit_state = (torch.nn.functional.normalize(vectors, dim=-1) * 8**0.5 for vectors in (output, state))
    parts = plug_in.word(words) * in_term[:, None], plug_in.state(unit_state).expand(10, -1)
    gate = (plug_in.gate(torch.cat(parts, 1).tanh())[:, 0] + 1.5 * within_term * in_term).sigmoid()
    likeness = (20 * torch.cosine_similarity(output, state[None])).exp().log1p() / 20
    mixture = (1 - gate) * model + gate * likeness * in_term
    plugged = Plugged(np.int32([[7, NO_TOKEN, 3, 0, 7, 4]]), np.array([within_term]))
    found = plug_in(model.log()[None], state[None], output, plugged)
    torch.testing.assert_close(found[0].exp(), mixture / mixture.sum())


def test_a_term_token_that_points_away_from_the_state_can_still_open_the_gate():
    plug_in, output = PlugInDistribution(2), torch.tensor([[1.0, 0.0], [-0.1, 1.0]])
    log_probs = plug_in(torch.tensor([[0.0, -12.0]]), output[:1], output, Plugged(np.int32([[1]]), np.array([True])))
    log_probs[0, 1].backward()
    assert plug_in.continuation.grad > 0.5


def test_the_inference_mask_raises_only_the_named_term_tokens(model):
    def odds(plugged):
        nothing = table_of([()])
        step = Step(
            np.int32([0]), np.int32([1]), 1, nothing, nothing, plugged and Plugged(table_of(plugged), np.array([False]))
        )
        log_probs = model.start([SOURCE], 0).distributions(step)[0][0]
        return log_probs - log_probs[4]

    def changed(plugged):
        return np.flatnonzero(np.abs(odds(plugged) - odds([()])) > 1e-4).tolist()

    assert (changed(None), changed([(20, 22)]), changed([(21, 30)])) == ([20, 21, 22], [20, 22], [21])


def hidden_keys(model, mask):
    model.terms.mask = mask
    terms = model.terms([SOURCE], model.source_embedding, model.target_embedding)
    encoder, decoder = model.terms.training_biases(terms, 6)
    by_query = [row.isinf().nonzero()[:, 0].tolist() for row in encoder.expand(1, 1, 6, 6)[0, 0]]
    return by_query, decoder.expand(1, 1, 1, 6).flatten().isinf().nonzero()[:, 0].tolist()


def test_both_readings_of_the_training_mask(model):
    model.train()
    assert hidden_keys(model, TrainingMask("own")) == ([[], [1, 2], [1, 2], [], [4], []], [])
    assert hidden_keys(model, TrainingMask("all")) == ([[1, 2, 4]] * 6, [1, 2, 4])
    assert hidden_keys(model, TrainingMask("none")) == ([[]] * 6, [])
    torch.manual_seed(0)
    drawn = {tuple(hidden_keys(model, TrainingMask("all", 0.5))[1]) for _ in range(40)}
    assert drawn == {(), (1, 2), (4,), (1, 2, 4)}
    assert hidden_keys(model.eval(), TrainingMask("all")) == ([[]] * 6, [])
