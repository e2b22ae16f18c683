from dataclasses import replace

import numpy as np
import pytest
from support.recurrent import SIZE, SOURCES, TARGETS, random_model

from termweave.decoding import Step


def step(parents, tokens):
    nothing = np.zeros((len(tokens), 0), np.int32)
    return Step(np.int32(parents), np.int32(tokens), 1, nothing, nothing)


@pytest.mark.parametrize(
    ("architecture", "changes"),
    [("bahdanau", {}), ("rnnencdec", {}), *(("luong", {"attention": kind}) for kind in ("local-m", "local-p", "none"))],
)
def test_decoding_agrees_with_scoring_while_rows_split_swap_and_retire(architecture, changes):
    model = random_model(architecture, **changes)
    decoding = model.start(SOURCES, 0)
    rows = [(sentence, ()) for sentence in range(3)]
    log_probs, _ = decoding.distributions(step([0, 1, 2], [2, 2, 2]))
    for parents, tokens in [([0, 0, 1, 2], [5, 6, 7, 8]), ([1, 0, 2, 3], [9, 4, 4, 5]), ([1, 3, 3], [6, 7, 8])]:
        chosen = log_probs[parents, tokens]
        rows = [(rows[parent][0], (*rows[parent][1], token)) for parent, token in zip(parents, tokens, strict=True)]
        log_probs, attention = decoding.distributions(step(parents, tokens))
        for row, (sentence, target) in enumerate(rows):
            [scored] = model.score([SOURCES[sentence]], [(*target, 3)])
            aligned = scored.attention[0, -1]
            assert chosen[row] == pytest.approx(scored.log_probs[-2], abs=1e-4)
            np.testing.assert_allclose(attention[row], np.pad(aligned, (0, 8 - len(aligned))), atol=1e-5)


def test_each_sentence_is_normalised_over_its_own_candidate_list():
    model = random_model("bahdanau")
    whole, _ = model.start(SOURCES, 0).distributions(step([0, 1, 2], [2, 2, 2]))
    model.short_list = 6
    lists = [(17, 3, 9), (), (9, 12)]
    sources = [replace(source, candidates=tokens) for source, tokens in zip(SOURCES, lists, strict=True)]
    short, _ = model.start(sources, 0).distributions(step([0, 1, 2], [2, 2, 2]))
    for row, tokens in enumerate(lists):
        expected = np.exp(whole[row]) * np.isin(np.arange(SIZE), [*range(6), *tokens])
        np.testing.assert_allclose(np.exp(short[row]), expected / expected.sum(), atol=1e-6)


def test_features_are_those_of_the_real_tokens_in_order():
    model = random_model("luong")
    alone = [model.features([source], [target]).detach() for source, target in zip(SOURCES, TARGETS, strict=True)]
    np.testing.assert_allclose(model.features(SOURCES, TARGETS).detach(), np.concatenate(alone), atol=1e-5)
