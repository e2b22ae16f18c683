import pytest
import torch

from termweave.models import loss as loss_module
from termweave.models.dropout import Dropout
from termweave.models.loss import smoothed_loss


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
@pytest.mark.parametrize("scale", [1, 40])  # the second underflows the right token's probability
def test_the_fused_loss_and_its_gradients_are_pytorchs(monkeypatch, smoothing, scale):
    monkeypatch.setattr(loss_module, "_CPU_BLOCK", 1)
    torch.manual_seed(0)
    inputs = [(scale * torch.randn(300, 8)), torch.randn(50, 8), torch.randn(50)]
    features, weight, bias = (tensor.requires_grad_() for tensor in inputs)
    targets = torch.randint(50, (300,))
    ours = smoothed_loss(features, weight, bias, targets, smoothing) / 300
    theirs = torch.nn.functional.cross_entropy(features @ weight.T + bias, targets, label_smoothing=smoothing)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(torch.autograd.grad(ours, inputs), torch.autograd.grad(theirs, inputs))


def test_dropout_keeps_the_mean_and_draws_independent_masks_from_the_seed():
    dropout, ones = Dropout(0.25), torch.ones(200, 500)
    torch.manual_seed(0)
    first, second = dropout(ones), dropout(ones)
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.25**2, abs=0.005)
    torch.manual_seed(0)
    assert torch.equal(dropout(ones), first)
    assert dropout.eval()(ones) is ones
