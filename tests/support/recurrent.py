"""Small recurrent models with lively random weights, and NumPy's own arithmetic to check them with."""

import numpy as np
import torch

from termweave.decoding import Source
from termweave.models.recurrent.bahdanau import BahdanauSettings
from termweave.models.recurrent.loading import build_recurrent
from termweave.models.recurrent.luong import LuongSettings

SIZE = 20
SOURCES = [Source(tokens, (2,)) for tokens in [(5, 6, 7, 8, 9, 10, 11, 3), (9, 3), (4, 12, 6, 13, 3)]]
TARGETS = [(7, 8, 9, 3), (4, 5, 6, 7, 8, 9, 3), (3,)]


def random_model(architecture, **changes):
    if architecture == "luong":
        settings = LuongSettings(architecture=architecture, embedding=5, hidden=6, layers=2, window=2, **changes)
    else:
        settings = BahdanauSettings(architecture=architecture, embedding=5, hidden=6, attention=7, maxout=4, **changes)
    torch.manual_seed(0)
    model = build_recurrent(settings, SIZE, SIZE).eval()
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.6)
    return model


def arrays(model):
    return {name.removesuffix(".weight"): tensor.double().numpy() for name, tensor in model.state_dict().items()}


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def assert_scores_match(model, reference):
    """The model, on a padded batch, against `reference(source, target)` on each sentence alone."""
    for source, target, scored in zip(SOURCES, TARGETS, model.score(SOURCES, TARGETS), strict=True):
        log_probs, attention = reference(source.tokens, target)
        np.testing.assert_allclose(scored.log_probs, log_probs, atol=1e-4)
        np.testing.assert_allclose(scored.attention[0], attention, atol=1e-5)
