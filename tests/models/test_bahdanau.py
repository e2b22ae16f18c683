"""The paper's equations, written again in NumPy a vector at a time."""

import numpy as np
import pytest
from support.recurrent import arrays, assert_scores_match, random_model, sigmoid, softmax

from termweave.models.recurrent.bahdanau import BahdanauSettings
from termweave.models.recurrent.loading import build_recurrent


def gated_unit(w, name, x, s, context=(0, 0, 0)):
    (w_z, w_r, w_s), (b_z, b_r, b_s) = np.split(w[f"{name}.input"], 3), np.split(w[f"{name}.input.bias"], 3)
    u_z, u_r = np.split(w[f"{name}.gates"], 2)
    z = sigmoid(w_z @ x + u_z @ s + context[0] + b_z)
    r = sigmoid(w_r @ x + u_r @ s + context[1] + b_r)
    return (1 - z) * s + z * np.tanh(w_s @ x + w[f"{name}.proposal"] @ (r * s) + context[2] + b_s)


def states(w, name, tokens):
    found = [np.zeros(6)]
    for token in tokens:
        found.append(gated_unit(w, name, w["source_embedding"][token], found[-1]))
    return found[1:]


def decode(w, summary, attend, target):
    s = np.tanh(w["first_state"] @ summary + w["first_state.bias"])
    log_probs, attention = [], []
    for previous, token in zip((2, *target), target, strict=False):
        y = w["target_embedding"][previous]
        alpha, c = attend(s)
        s = gated_unit(w, "decoder", y, s, np.split(w["context"] @ c, 3))
        u_o, c_o, v_o = np.split(w["deep"], [len(s), len(s) + len(c)], axis=1)
        u = u_o @ s + c_o @ c + v_o @ y + w["deep.bias"]
        t = [max(u[2 * k], u[2 * k + 1]) for k in range(len(u) // 2)]
        log_probs.append(np.log(softmax(w["output"] @ t + w["output.bias"])[token]))
        attention.append(alpha)
    return log_probs, attention


def test_rnnsearch_follows_the_equations():
    w = arrays(model := random_model("bahdanau"))

    def reference(source, target):
        backwards = states(w, "backwards", source[::-1])[::-1]
        h = np.hstack([states(w, "forwards", source), backwards])

        def attend(s):
            alpha = softmax([w["energy"][0] @ np.tanh(w["query"] @ s + w["key"] @ h_j + w["key.bias"]) for h_j in h])
            return alpha, alpha @ h

        return decode(w, backwards[0], attend, target)

    assert_scores_match(model, reference)


def test_rnnencdec_sees_one_context_at_every_step():
    w = arrays(model := random_model("rnnencdec"))

    def reference(source, target):
        c = states(w, "forwards", source)[-1]
        return decode(w, c, lambda s: (np.full(len(source), 1 / len(source)), c), target)

    assert_scores_match(model, reference)


def test_the_papers_initialisation():
    settings = BahdanauSettings(architecture="bahdanau", embedding=60, hidden=50, attention=50, maxout=30)
    w = arrays(build_recurrent(settings, 100, 100))
    for square in (*np.split(w["decoder.gates"], 2), w["backwards.proposal"]):
        np.testing.assert_allclose(square @ square.T, np.eye(50), atol=1e-5)
    assert w["key"].std() == pytest.approx(0.001, rel=0.1)
    assert w["deep"].std() == pytest.approx(0.01, rel=0.1)
    assert not w["energy"].any() and not w["output.bias"].any()
