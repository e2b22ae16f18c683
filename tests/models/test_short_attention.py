import torch

from termweave.models.layers import attend


def test_it_agrees_with_pytorch():
    torch.manual_seed(0)
    queries, keys, values = torch.randn(2, 3, 5, 8), torch.randn(2, 3, 7, 8), torch.randn(2, 3, 7, 8)
    bias = torch.randn(2, 1, 1, 7).index_fill(3, torch.tensor([5, 6]), -torch.inf)
    expected = torch.nn.functional.scaled_dot_product_attention(queries, keys, values, bias, scale=0.3)
    torch.testing.assert_close(attend(queries, keys, values, bias, 0.3), expected)
