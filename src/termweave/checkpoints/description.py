"""One description for every Transformer, whichever family it was stored as.

Weights are float32 arrays under the names of the PyTorch reference; matrices are [outputs, inputs]:

    source_embedding.weight, target_embedding.weight, output.{weight,bias}
    {encoder,decoder}.layers.N.self_attention.{query,key,value,output}.{weight,bias}
    decoder.layers.N.cross_attention.{query,key,value,output}.{weight,bias}
    {encoder,decoder}.layers.N.feed_forward.{inner,gate,outer}.{weight,bias}
    {encoder,decoder}.layers.N.{self_attention,cross_attention,feed_forward}_norm.{weight,bias}
    {encoder,decoder}.norm.{weight,bias}              only with pre_norm
    {encoder,decoder}.relative_bias.weight            [buckets, heads], only with relative positions

A bias that a model lacks is absent. Tied matrices stand under each of their names, as the same array.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from termweave.decoding import Floats, Ints


@dataclass(frozen=True, slots=True)
class TransformerDescription:
    source_vocabulary: int
    target_vocabulary: int
    width: int
    heads: int
    head_width: int
    inner_width: int
    encoder_layers: int
    decoder_layers: int
    activation: Literal["relu", "gelu", "gelu_tanh", "swish"] = "relu"
    gated: bool = False  # outer(activation(inner(x)) * gate(x))
    norm: Literal["layer", "rms"] = "layer"
    norm_epsilon: float = 1e-5
    pre_norm: bool = True  # norm before each block and after the last; otherwise after each residual sum
    biases: bool = True  # in attention and feed-forward layers
    output_bias: bool = False
    tied: Literal["none", "target", "all"] = "all"  # which embeddings are the output matrix
    positions: Literal["marian", "m2m100", "relative"] = "marian"
    relative_buckets: int = 32
    relative_distance: int = 128
    embedding_scale: float = 1.0
    attention_scale: float = 1.0  # multiplies query . key
    output_scale: float = 1.0  # multiplies the decoder's output before the output layer


def sinusoids(kind: str, length: int, width: int) -> Floats:
    """Position vectors [length, width]: sines in the first half, cosines in the second."""
    half = width // 2
    first, steps = (2, half - 1) if kind == "m2m100" else (0, half)
    angles = np.arange(first, first + length)[:, None] * 10000.0 ** (-np.arange(half) / steps)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=1).astype(np.float32)


def relative_buckets(offsets: Ints, description: TransformerDescription, bidirectional: bool) -> Ints:
    """T5's bucket for each key position minus query position: exact when near, logarithmic when far."""
    buckets = description.relative_buckets // (2 if bidirectional else 1)
    distance = np.abs(offsets) if bidirectional else np.maximum(-offsets, 0)
    exact = buckets // 2
    # float32, as T5 was trained: at a bucket's edge the rounding decides.
    growth = np.log(np.maximum(distance, 1).astype(np.float32) / np.float32(exact))
    far = exact + growth / np.float32(np.log(description.relative_distance / exact)) * np.float32(buckets - exact)
    bucket = np.where(distance < exact, distance, np.minimum(far.astype(np.int32), buckets - 1))
    result: Ints = (bucket + (offsets > 0) * buckets * bidirectional).astype(np.int32)
    return result
