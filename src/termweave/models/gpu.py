"""A Transformer's decoding on a GPU, where launching kernels takes longer than running them.

Its buffers keep their shapes from step to step, so a whole step is recorded once as a CUDA graph, and replayed.
"""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from termweave.decoding import Decoding, Model, Scored, Source, Step, Tokens
from termweave.models.adapter import TorchSteps
from termweave.models.layers import Cells, Pairs, blocking
from termweave.models.transformer import EncodedSources, Past, Transformer

_SMALLEST = 16  # rows, or tokens


class GpuModel(Model):
    def __init__(self, network: Transformer) -> None:
        self._network = network

    @property
    def attention_layers(self) -> int:
        return self._network.attention_layers

    def start(self, sources: Sequence[Source], attention_layer: int) -> Decoding:
        decoding = PaddedDecoding(self._network, attention_layer)
        decoding.join(sources)
        return decoding

    def score(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> list[Scored]:
        return self._network.score(sources, targets)


class PaddedDecoding(TorchSteps):
    """Each row's past is aligned at its end. So rows of any age share one position bias, and a sentence can join."""

    joinable = True

    @torch.inference_mode()
    def __init__(self, network: Transformer, attention_layer: int) -> None:
        super().__init__(network.device)
        self._network, self._layer = network, attention_layer
        description = network.description
        # By row, on the host: the tokens read so far, and the source's length and its slot in `_sources`.
        self._ages = self._lengths = self._slots = np.zeros(0, np.int64)
        # [layers, keys and values, rows or slots, heads, tokens, head width]
        layers, empty = description.decoder_layers, network.output.weight.new_zeros
        self._sources = empty(layers, 2, 0, description.heads, 0, description.head_width)
        self._past = empty(layers, 1, 0, 1, 0, description.width) if description.ssru else self._sources
        self._stepped = 0  # rows of `_past` in use; sentences that have joined since have no past
        self._run: Callable[[], tuple[Tensor, Tensor]] | None = None

    @torch.inference_mode()
    def join(self, sources: Sequence[Source]) -> None:
        encoded = torch.stack([torch.stack(pairs) for pairs in self._network.encode(sources).pairs])
        lengths, used = np.array([len(source.tokens) for source in sources]), np.unique(self._slots)
        slots = np.setdiff1d(np.arange(len(used) + len(sources)), used)[: len(sources)]
        self._ages = np.concatenate([self._ages, np.zeros_like(lengths)])
        self._lengths, self._slots = np.concatenate([self._lengths, lengths]), np.concatenate([self._slots, slots])
        self._sources = self._fitted(self._sources, self._slots.max() + 1, self._lengths.max(), at_end=True)
        self._sources[:, :, self._tensor(slots), :, : lengths.max()] = encoded

    def _fitted(self, buffer: Tensor, rows: int, tokens: int, at_end: bool) -> Tensor:
        """The buffer, with room for so many rows and tokens. Tokens are added or cut at the end, or the start."""
        more_rows, more_tokens = _change(buffer.shape[2], rows), _change(buffer.shape[4], tokens)
        if not (more_rows or more_tokens):
            return buffer
        self._run = None
        return pad(buffer, (0, 0, more_tokens * (not at_end), more_tokens * at_end, 0, 0, 0, more_rows))

    def _advance(self, step: Step) -> tuple[Tensor, Tensor]:
        ages, self._lengths, self._slots = (one[step.parents] for one in (self._ages, self._lengths, self._slots))
        self._ages, rows = ages + 1, len(ages)
        self._past = self._fitted(self._past, max(rows, self._stepped), ages.max() + 1, at_end=False)
        # Spare rows read token 0 of a source of one token, and their results are dropped.
        inputs = np.zeros((5, self._past.shape[2]), np.int64)
        inputs[:, :rows] = step.parents * (ages > 0), step.tokens, ages, self._slots, self._lengths - 1
        self._stepped = rows
        if self._run is None:
            self._inputs = self._tensor(inputs)
            self._run = self._recorded()
        self._inputs.copy_(torch.from_numpy(inputs))
        log_probs, attention = self._run()
        return log_probs[:rows], attention[:rows, : self._lengths.max()]

    def _recorded(self) -> Callable[[], tuple[Tensor, Tensor]]:
        network, inputs, past, sources, layer = self._network, self._inputs, self._past, self._sources, self._layer
        window, device, description = past.shape[4], network.device, network.description
        positions = network.embed(past.new_zeros(1, window, description.width))[0]
        position_bias = network.decoder.position_bias(window, window + 1, device)
        steps_back, places = torch.arange(window, -1, -1, device=device), torch.arange(sources.shape[4], device=device)

        def compute() -> tuple[Tensor, Tensor, Past]:
            parents, tokens, ages, slots, last_places = inputs
            started, words = (ages > 0)[:, None], network.target_embedding(tokens)
            x = (words * started if description.zero_start else words) * description.embedding_scale + positions[ages]
            bias = position_bias + blocking(steps_back > ages[:, None])[:, None, None]
            padding = blocking(places > last_places[:, None])[:, None, None]
            encoded = EncodedSources(
                [Pairs(*own.index_select(1, slots)) for own in sources], [padding] * len(past), None
            )
            kept = (own.index_select(1, parents) for own in past)
            before = [Cells(own[0, :, 0] * started[:, None]) if description.ssru else Pairs(*own) for own in kept]
            features, present, [attention] = network.run_decoder(x[:, None], bias, encoded, before, [layer])
            return network.log_probs(features[:, 0]), attention[:, 0], present

        def run() -> tuple[Tensor, Tensor]:
            log_probs, attention, present = compute()
            for own, new in zip(past.flatten(0, 1), chain(*present), strict=True):
                own.copy_(new[..., 1:, :].view_as(own))
            return log_probs, attention

        return _as_graph(run, warm_up=compute) if device.type == "cuda" else run


def _change(size: int, needed: int) -> int:
    """Sizes are powers of two, and shrink late, since each change needs a new graph."""
    fitting = max(_SMALLEST, 1 << int(needed - 1).bit_length())
    return fitting - size if needed > size or 4 * fitting <= size else 0


def _as_graph(
    run: Callable[[], tuple[Tensor, Tensor]], warm_up: Callable[[], object]
) -> Callable[[], tuple[Tensor, Tensor]]:
    """Libraries set themselves up at their first call for a shape, which can't be recorded."""
    warm_up()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), capture_error_mode="thread_local"):
        outputs = run()

    def replay(kept: object = run) -> tuple[Tensor, Tensor]:  # the graph holds only the addresses of what `run` reads
        graph.replay()
        return outputs

    return replay
