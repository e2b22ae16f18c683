"""Lays a Transformer's weights out for the kernels: padded to whole vectors, quantised, in blocks."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from termweave.checkpoints.description import FACTORS, TransformerDescription, weight_shapes
from termweave.decoding import Floats
from termweave.engine.kernels.language import LANES
from termweave.engine.kernels.products import WIDTH_UNIT
from termweave.engine.kernels.target import Target
from termweave.engine.store import Named
from termweave.errors import ModelError

NEVER = -1e30  # the logit of the padding at the vocabulary's end
_SSRU = ("ssru.candidate", "ssru.forget")
_ROWS_AT_ONCE = 4096  # bounds the temporary arrays of a vocabulary-wide matrix


def round_up(size: int, unit: int = WIDTH_UNIT) -> int:
    return -(-size // unit) * unit


def padded(array: Floats) -> Floats:
    return np.pad(array, [(0, round_up(size) - size) for size in array.shape])


def quantise_weights(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Bytes, and a scale for each output.

    Without VNNI, x86 adds two neighbouring products in 16 bits. Activations reach 255, so the scale keeps the sum
    of two neighbouring weights within 128. That costs far less precision than 7-bit weights do, and every
    processor then computes the same integers.
    """
    reach = np.maximum(np.abs(matrix).max(axis=1), np.abs(matrix[:, 0::2] + matrix[:, 1::2]).max(axis=1))
    scales = np.maximum(reach, 1e-20) / np.float32(127)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def pack_linear(name: str, matrix: Floats, bias: Floats, int8: bool) -> Iterator[Named]:
    """`matrix` is [outputs, inputs]; `bias` may already be padded."""
    outputs, inputs = (round_up(size) for size in matrix.shape)
    columns = np.zeros((3, outputs), np.float32)
    columns[0, : len(bias)] = bias
    depth = 4 if int8 else 1
    blocks = np.zeros((outputs // LANES, inputs // depth, LANES, depth), np.int8 if int8 else np.float32)
    for first in range(0, len(matrix), _ROWS_AT_ONCE):
        part: NDArray[Any] = padded(matrix[first : first + _ROWS_AT_ONCE])
        last = first + len(part)
        if int8:
            part, scales = quantise_weights(part)
            columns[1:, first:last] = scales, scales * part.sum(axis=1)
        blocks[first // LANES : last // LANES] = part.reshape(-1, LANES, inputs // depth, depth).swapaxes(1, 2)
    yield f"{name}.weight", blocks
    yield f"{name}.columns", columns


def by_input(blocks: NDArray[Any]) -> NDArray[Any]:
    """Packed bytes as [outputs / WIDTH_UNIT, inputs, WIDTH_UNIT], for rows that are mostly zero."""
    grouped = blocks.reshape(-1, WIDTH_UNIT // LANES, *blocks.shape[1:])
    return grouped.transpose(0, 2, 4, 1, 3).reshape(len(grouped), -1, WIDTH_UNIT)


def pack(description: TransformerDescription, weights: Mapping[str, Floats], target: Target) -> Iterator[Named]:
    """One array at a time, so that a large model is never in memory twice."""
    heads, head_width, shapes = description.heads, description.head_width, weight_shapes(description)

    def read(name: str) -> Floats:
        if (values := weights[name]).shape != shapes[name]:
            raise ModelError(f"the weight {name} is {list(values.shape)}, not {list(shapes[name])}")
        return values

    def linear(name: str) -> tuple[Floats, Floats]:
        matrix = read(f"{name}.weight")
        return matrix, read(f"{name}.bias") if f"{name}.bias" in shapes else np.zeros(len(matrix), np.float32)

    def by_head(array: Floats) -> Floats:
        """The first axis with each head padded to whole vectors."""
        result = np.zeros((round_up(heads * target.head_width), *array.shape[1:]), np.float32)
        result[(np.arange(heads)[:, None] * target.head_width + np.arange(head_width)).ravel()] = array
        return result

    def attention(name: str) -> Iterator[Named]:
        query, key, value = (tuple(map(by_head, linear(f"{name}.{part}"))) for part in ("query", "key", "value"))
        yield from pack_linear(f"{name}.query", query[0], query[1], target.int8)
        matrix, bias = (np.concatenate(both) for both in zip(key, value, strict=True))
        yield from pack_linear(f"{name}.pair", matrix, bias, target.int8)
        matrix, bias = linear(f"{name}.output")
        yield from pack_linear(f"{name}.output", by_head(matrix.T).T, bias, target.int8)

    sparse = target.int8 and description.activation == "relu" and not description.gated
    for layer in (name.removesuffix(".weight") for name in shapes if name.endswith(".weight")):
        if layer.endswith(".query"):
            yield from attention(layer.removesuffix(".query"))
        elif layer.endswith("norm"):
            yield layer, np.stack([padded(vector) for vector in linear(layer)])
        elif layer.endswith(".relative_bias"):
            yield layer, read(f"{layer}.weight")
        elif layer.endswith((".inner", ".outer", "feed_forward.gate", "plug_in.word", "plug_in.state", *_SSRU)):
            arrays = dict(pack_linear(layer, *linear(layer), target.int8))
            if sparse and layer.endswith("feed_forward.outer"):
                arrays[f"{layer}.by_input"] = by_input(arrays[f"{layer}.weight"])
            yield from arrays.items()

    if description.factors:
        yield "factors", padded(read("factor_embedding.weight"))[:FACTORS]
    if description.term_vectors:
        for stack in ("terms.encoder", "terms.decoder"):
            yield f"{stack}.scale", padded(read(f"{stack}.scale"))
            yield f"{stack}.attention_bias", read(f"{stack}.attention_bias")
        matrix, bias = linear("terms.plug_in.gate")
        yield "terms.plug_in.gate.weight", padded(matrix.reshape(2, -1))[:2]
        yield "terms.plug_in.gate.bias", bias
        yield "terms.plug_in.continuation", read("terms.plug_in.continuation")

    for name in set(table_names(description).values()):
        matrix = read(f"{name}.weight")
        table = np.zeros([round_up(size) for size in matrix.shape], np.float16 if target.halves else np.float32)
        table[: len(matrix), : description.width] = matrix
        yield f"{name}.table", table
    matrix, bias = linear("output")
    bias = np.pad(bias, (0, round_up(len(bias)) - len(bias)), constant_values=NEVER)
    yield from pack_linear("output", matrix, bias, target.int8)


def table_names(description: TransformerDescription) -> dict[str, str]:
    """Which stored table serves the encoder, the decoder and the output layer."""
    return {
        "encoder": "output" if description.tied == "all" else "source_embedding",
        "decoder": "target_embedding" if description.tied == "none" else "output",
        "output": "output",
    }
