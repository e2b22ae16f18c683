"""One description for every Transformer, whichever family it was stored as.

Weights are float32 arrays under the names of the PyTorch reference; matrices are [outputs, inputs]:

    source_embedding.weight, target_embedding.weight, output.{weight,bias}
    {encoder,decoder}.layers.N.self_attention.{query,key,value,output}.{weight,bias}
    decoder.layers.N.ssru.{candidate.weight,forget.weight,forget.bias}    with ssru, in place of self_attention
    decoder.layers.N.cross_attention.{query,key,value,output}.{weight,bias}
    {encoder,decoder}.layers.N.feed_forward.{inner,gate,outer}.{weight,bias}
    {encoder,decoder}.layers.N.{self_attention,ssru,cross_attention,feed_forward}_norm.{weight,bias}
    {encoder,decoder}.norm.{weight,bias}              only with pre_norm
    {encoder,decoder}.relative_bias.weight            [buckets, heads], only with relative positions
    factor_embedding.weight                           only with factors
    terms.*                                           only with term_vectors: see `weight_shapes`

A bias that a model lacks is absent. Tied matrices stand under each of their names, as the same array.
"""

from dataclasses import dataclass, fields
from typing import Literal, get_args

import numpy as np

from termweave.decoding import Floats, Ints

Activation = Literal["relu", "gelu", "gelu_tanh", "swish"]
FACTORS = 3  # see `Source.factors`
MOST_LAYERS = 1000
PLUG_IN_SHARPNESS = 20.0  # of the softplus that stands for the plug-in distribution's max(0, cos)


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
    activation: Activation = "relu"
    gated: bool = False  # outer(activation(inner(x)) * gate(x))
    norm: Literal["layer", "rms"] = "layer"
    norm_epsilon: float = 1e-5
    pre_norm: bool = True  # norm before each block and after the last; otherwise after each residual sum
    biases: bool = True  # in attention and feed-forward layers
    output_bias: bool = False
    tied: Literal["none", "target", "all"] = "all"  # which embeddings are the output matrix
    positions: Literal["marian", "m2m100", "tensor2tensor", "relative"] = "marian"
    relative_buckets: int = 32
    relative_distance: int = 128
    embedding_scale: float = 1.0
    attention_scale: float = 1.0  # multiplies query . key
    output_scale: float = 1.0  # multiplies the decoder's output before the output layer
    factors: bool = False  # whether it reads `Source.factors`
    term_vectors: bool = False  # whether it reads `Source.terms`
    ssru: bool = False  # a recurrent unit stands for the decoder's self-attention (Kim et al. 2019)
    zero_start: bool = False  # the decoder's first input is its position alone, whatever the start token
    guided_alignment: bool = False  # the last layer's first head was trained to align, and speaks for that layer

    def __post_init__(self) -> None:
        """Kernels take these numbers as they are."""
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is int:
                valid = type(value) is int and 0 < value <= (MOST_LAYERS if "layers" in field.name else 1 << 30)
            elif field.type is float:
                valid = type(value) in (int, float) and 1e-30 < value < 1e6
            else:
                valid = value in (get_args(field.type) or (False, True))
            if not valid:
                raise ValueError(f"{field.name} can't be {value!r}")
        if self.width % 2 or self.width < 4:
            raise ValueError(f"width can't be {self.width}")
        if self.tied == "all" and self.source_vocabulary != self.target_vocabulary:
            raise ValueError("tied embeddings need vocabularies of one size")
        if self.ssru and self.heads * self.head_width < self.width:
            raise ValueError("an SSRU needs heads that fill the width")  # its cell is kept in the place of a key
        if not 2 <= self.relative_buckets // 2 < self.relative_distance:
            raise ValueError("relative_buckets must be at least 4, and less than twice relative_distance")

    @property
    def vocabulary_sizes(self) -> tuple[int, int]:
        return self.source_vocabulary, self.target_vocabulary

    def watched_heads(self, layer: int) -> int:
        """A decoder layer's attention to the source is the mean of its first so many heads."""
        return 1 if self.guided_alignment and layer == self.decoder_layers - 1 else self.heads


def weight_shapes(description: TransformerDescription) -> dict[str, tuple[int, ...]]:
    """Every weight that a model of this description has."""
    width, inner_width = description.width, description.inner_width
    attention_width = description.heads * description.head_width
    shapes: dict[str, tuple[int, ...]] = {}

    def add(name: str, *shape: int, bias: bool = description.biases) -> None:
        shapes[f"{name}.weight"] = shape
        if bias:
            shapes[f"{name}.bias"] = shape[:1]

    def add_norm(name: str) -> None:
        add(name, width, bias=description.norm == "layer")

    def add_attention(name: str) -> None:
        for projection in ("query", "key", "value"):
            add(f"{name}.{projection}", attention_width, width)
        add(f"{name}.output", width, attention_width)

    add("source_embedding", description.source_vocabulary, width, bias=False)
    add("target_embedding", description.target_vocabulary, width, bias=False)
    add("output", description.target_vocabulary, width, bias=description.output_bias)
    for stack, layers, blocks in (
        ("encoder", description.encoder_layers, ["self_attention"]),
        ("decoder", description.decoder_layers, ["ssru" if description.ssru else "self_attention", "cross_attention"]),
    ):
        for layer in (f"{stack}.layers.{number}" for number in range(layers)):
            for block in blocks:
                if block == "ssru":
                    add(f"{layer}.ssru.candidate", width, width, bias=False)
                    add(f"{layer}.ssru.forget", width, width, bias=True)
                else:
                    add_attention(f"{layer}.{block}")
                add_norm(f"{layer}.{block}_norm")
            for projection in ("inner", "gate") if description.gated else ("inner",):
                add(f"{layer}.feed_forward.{projection}", inner_width, width)
            add(f"{layer}.feed_forward.outer", width, inner_width)
            add_norm(f"{layer}.feed_forward_norm")
        if description.pre_norm:
            add_norm(f"{stack}.norm")
        if description.positions == "relative":
            add(f"{stack}.relative_bias", description.relative_buckets, description.heads, bias=False)
        if description.term_vectors:
            add(f"terms.{stack}.inner", 2 * width, width, bias=True)
            add(f"terms.{stack}.outer", width, 2 * width, bias=True)
            shapes[f"terms.{stack}.scale"] = (width,)
            shapes[f"terms.{stack}.attention_bias"] = (layers, description.heads)
    if description.term_vectors:
        add_attention("terms.attention")
        add("terms.plug_in.word", width, width, bias=False)
        add("terms.plug_in.state", width, width, bias=False)
        add("terms.plug_in.gate", 1, 2 * width, bias=True)
        shapes["terms.plug_in.continuation"] = (1,)
    if description.factors:
        add("factor_embedding", FACTORS, width, bias=False)
    return shapes


def sinusoids(kind: str, length: int, width: int) -> Floats:
    """Position vectors [length, width]: sines in the first half, cosines in the second."""
    half = width // 2
    first, steps = {"m2m100": (2, half - 1), "tensor2tensor": (0, half - 1)}.get(kind, (0, half))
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
