import pytest


@pytest.fixture
def loss_only_validation(monkeypatch):
    """Translating and drawing the curve take longer than a toy's training. tests/cli/test_train.py has both."""
    monkeypatch.setattr("termweave.training.loop.trainer.draw_curve", lambda *_: None)
    monkeypatch.setattr("termweave.training.learner.Learner.translate", lambda self, texts, *_, **__: texts)
