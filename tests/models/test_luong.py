"""The paper's equations in NumPy, around PyTorch's own LSTM."""

import numpy as np
import pytest
import torch
from support.recurrent import SOURCES, TARGETS, arrays, assert_scores_match, random_model, sigmoid, softmax


def stacked_lstm(w, name, fed=None):
    """One step of torch.nn.LSTM with the weights of a stack."""
    inputs = [w[f"{name}.0.input"] if fed is None else np.hstack([w[f"{name}.0.input"], fed]), w[f"{name}.1.input"]]
    lstm = torch.nn.LSTM(inputs[0].shape[1], 6, num_layers=2).double().requires_grad_(False)
    for depth in range(2):
        getattr(lstm, f"weight_ih_l{depth}").copy_(torch.tensor(inputs[depth]))
        getattr(lstm, f"weight_hh_l{depth}").copy_(torch.tensor(w[f"{name}.{depth}.recurrent"]))
        getattr(lstm, f"bias_ih_l{depth}").copy_(torch.tensor(w[f"{name}.{depth}.input.bias"]))
        getattr(lstm, f"bias_hh_l{depth}").zero_()
    return lstm


def score(w, kind, h_t, h_s, s):
    if kind == "dot":
        return h_t @ h_s
    if kind == "general":
        return h_t @ w["attention.key"] @ h_s
    if kind == "concat":
        w_a = np.hstack([w["attention.query"], w["attention.key"]])
        return w["attention.energy"][0] @ np.tanh(w_a @ np.concatenate([h_t, h_s]))
    return (w["attention.location"] @ h_t)[s]


def weights(w, settings, h_t, annotations, t):
    length, d = len(annotations), settings.window
    p = min(t, length - 1)
    if settings.attention == "local-p":
        p = length * sigmoid(w["attention.position_energy"][0] @ np.tanh(w["attention.position"] @ h_t))
    window = [s for s in range(length) if settings.attention == "global" or int(p) - d <= s <= int(p) + d]
    a = np.zeros(length)
    a[window] = softmax([score(w, settings.score, h_t, annotations[s], s) for s in window])
    if settings.attention == "local-p":
        a *= np.exp(-((np.arange(length) - p) ** 2) / (2 * (d / 2) ** 2))
    return a


@pytest.mark.parametrize(
    "changes",
    [
        *({"score": kind} for kind in ("dot", "general", "concat", "location")),
        {"attention": "local-m", "score": "general"},
        {"attention": "local-p", "score": "general"},
        {"attention": "local-p", "reverse_source": False},
        {"input_feeding": False},
    ],
    ids=str,
)
def test_the_model_follows_the_equations(changes):
    w = arrays(model := random_model("luong", **changes))
    settings = model.settings
    encoder, decoder = stacked_lstm(w, "encoder"), stacked_lstm(w, "decoder", w.get("feed"))
    order = -1 if settings.reverse_source else 1

    def reference(source, target):
        top, state = encoder(torch.tensor(w["source_embedding"][list(source[::order])]))
        annotations, attentional = top.numpy()[::order], np.zeros(5)
        log_probs, attention = [], []
        for t, (previous, token) in enumerate(zip((2, *target), target, strict=False)):
            y = w["target_embedding"][previous]
            top, state = decoder(
                torch.tensor(np.hstack([y, attentional]) if settings.input_feeding else y)[None], state
            )
            h_t = top[0].numpy()
            attention.append(weights(w, settings, h_t, annotations, t))
            attentional = np.tanh(w["combine"] @ np.concatenate([attention[-1] @ annotations, h_t]))
            log_probs.append(np.log(softmax(w["output"] @ attentional + w["output.bias"])[token]))
        return log_probs, attention

    assert_scores_match(model, reference)


@pytest.mark.parametrize("reverse_source", [True, False])
def test_without_attention_the_output_layer_reads_the_top_state(reverse_source):
    w = arrays(model := random_model("luong", attention="none", reverse_source=reverse_source))
    encoder, decoder = stacked_lstm(w, "encoder"), stacked_lstm(w, "decoder")

    def reference(source, target):
        _, state = encoder(torch.tensor(w["source_embedding"][list(source[:: -1 if reverse_source else 1])]))
        tops, _ = decoder(torch.tensor(w["target_embedding"][[2, *target[:-1]]]), state)
        steps = zip(tops.numpy(), target, strict=True)
        log_probs = [np.log(softmax(w["output"] @ h_t + w["output.bias"])[token]) for h_t, token in steps]
        return log_probs, np.full((len(target), len(source)), 1 / len(source))

    assert_scores_match(model, reference)
    assert not {"combine", "feed"} & w.keys()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_fused_cell_of_a_gpu_gives_the_same_gradients():
    gradients = []
    for model in (random_model("luong"), random_model("luong").cuda()):
        model.features(SOURCES, TARGETS).sum().backward()
        gradients.append(model.source_embedding.weight.grad.cpu())
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


def test_the_predicted_position_learns_through_the_gaussian():
    model = random_model("luong", attention="local-p")
    model.features(SOURCES, TARGETS).sum().backward()
    assert model.attention.position.weight.grad.abs().min() > 0


def test_the_location_score_takes_a_source_longer_than_its_table():
    [scored] = random_model("luong", score="location", locations=4).score(SOURCES[:1], TARGETS[:1])
    np.testing.assert_allclose(scored.attention.sum(2), 1, atol=1e-5)
    np.testing.assert_array_equal(scored.attention[..., 3], scored.attention[..., 7])
