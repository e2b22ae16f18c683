import pytest
import torch

from termweave.training.loop.optimiser import orthogonalise


@pytest.mark.parametrize("shape", [(20, 50), (50, 20)])
def test_orthogonalising_keeps_the_singular_vectors_and_evens_their_values(shape):
    torch.manual_seed(0)
    matrices = torch.randn(3, *shape) * torch.tensor([1e-4, 1, 100])[:, None, None]
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    rotated = left.mT @ orthogonalise(matrices) @ right.mT
    values = rotated.diagonal(dim1=1, dim2=2)
    torch.testing.assert_close(rotated, values.diag_embed(), atol=1e-3, rtol=0)
    assert values.min() > 0.6 and values.max() < 1.25
