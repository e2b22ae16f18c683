"""An output layer over candidate lists (Jean et al. 2015): the commonest words, and each sentence's own."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from termweave.decoding import Source


class ShortList:
    """One product covers the lists of a whole batch, but each sentence is normalised over its own list alone."""

    def __init__(self, output: nn.Linear, common: int, sources: Sequence[Source]) -> None:
        device, self._size = output.weight.device, len(output.weight)
        common = min(common, self._size)
        rare = sorted({token for source in sources for token in source.candidates if token >= common})
        columns = {token: column for column, token in enumerate(rare, common)}
        self._tokens = torch.tensor([*range(common), *rare], device=device)
        self._weight = output.weight[self._tokens]
        self._bias = None if output.bias is None else output.bias[self._tokens]
        excluded = torch.zeros(len(sources), len(self._tokens))
        excluded[:, common:] = -torch.inf
        for row, source in zip(excluded, sources, strict=True):
            row[[columns[token] for token in source.candidates if token >= common]] = 0
        self._excluded = excluded.to(device)  # one copy, where each row would wait for a GPU

    def log_probs(self, features: Tensor, sentences: Tensor) -> Tensor:
        """[rows, vocabulary], with -inf outside the list of each row's sentence."""
        logits = nn.functional.linear(features, self._weight, self._bias).float() + self._excluded[sentences]
        everything = logits.new_full((len(features), self._size), -torch.inf)
        return everything.index_copy_(1, self._tokens, logits.log_softmax(1))
