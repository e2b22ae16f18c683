"""No number from a caller reaches a kernel unchecked."""

from dataclasses import replace

import numpy as np
import pytest
from support.checkpoints import toy_checkpoint

from termweave.decoding import Source, Step, TermPair
from termweave.engine.loading import load_engine
from termweave.errors import ModelError

CHECKPOINT = toy_checkpoint(term_vectors=True, factors=True)
SIZE = CHECKPOINT.description.target_vocabulary
SOURCE = Source((5, 6, 2), (1,))
STEP = Step(np.int32([0]), np.int32([1]), 2, np.int32([[2]]), np.int32([[1]]))


@pytest.fixture(scope="module")
def engine():
    return load_engine(CHECKPOINT)


@pytest.mark.parametrize("token", [SIZE, 99_999_999, -2])
def test_a_token_outside_the_vocabulary_is_refused_wherever_it_stands(engine, token):
    sources = [
        replace(SOURCE, tokens=(5, token)),
        replace(SOURCE, start=(token,)),
        replace(SOURCE, candidates=(token,)),
        replace(SOURCE, factors=(0, token, 0)),
        replace(SOURCE, terms=(TermPair(0, 1, (token,)),)),
    ]
    for source, target in [*((source, (2,)) for source in sources), (SOURCE, (token,)), (SOURCE, (token, 2))]:
        with pytest.raises(ModelError, match=f"must be from 0 to .*, not {token}"):
            engine.score([source], [target])
    for change in ({"tokens": np.int32([token])}, {"wanted": np.int32([[token]])}, {"banned": np.int32([[token]])}):
        with pytest.raises(ModelError, match=f"not {token}"):
            engine.start([SOURCE], 0).step(replace(STEP, **change))
    assert np.isfinite(engine.score([replace(SOURCE, tokens=(0, SIZE - 1))], [(0, SIZE - 1)])[0].log_probs).all()


@pytest.mark.parametrize(
    "change",
    [
        {"tokens": ()},
        {"factors": (0, 3, 0)},
        {"factors": (0,)},
        *({"terms": (TermPair(*term),)} for term in [(2, 4, (7,)), (-1, 1, (7,)), (1, 1, (7,)), (0, 1, ())]),
    ],
)
def test_a_source_whose_parts_do_not_fit_is_refused(engine, change):
    with pytest.raises(ModelError):
        engine.start([replace(SOURCE, **change)], 0)


@pytest.mark.parametrize(
    "change",
    [
        {"k": -1},
        {"tokens": np.int32([1, 1])},
        {"banned": np.zeros((0, 1), np.int32)},
        {"banned": np.array([[1 << 32]])},
    ],
)
def test_a_step_whose_parts_do_not_fit_is_refused(engine, change):
    with pytest.raises(ModelError):
        engine.start([SOURCE], 0).step(replace(STEP, **change))


def test_an_attention_layer_that_the_model_lacks_is_refused(engine):
    with pytest.raises(ModelError, match="attention layer must be from 0 to 1, not 2"):
        engine.start([SOURCE], 2)


def test_weights_of_another_shape_than_described_are_refused():
    wider = replace(CHECKPOINT, description=replace(CHECKPOINT.description, inner_width=480))
    with pytest.raises(ModelError, match=r"inner.weight is \[48, 32\], not \[480, 32\]"):
        load_engine(wider, stored=False)
