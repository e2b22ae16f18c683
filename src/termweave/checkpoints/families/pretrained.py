"""What the loaders of pretrained families share: a folder as `transformers` saves it."""

import base64
import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sentencepiece import SentencePieceProcessor

from termweave.checkpoints.description import Activation, TransformerDescription, weight_shapes
from termweave.checkpoints.weights.pickled import index_pickled
from termweave.checkpoints.weights.tensors import LazyTensors, StoredTensor, index_safetensors, reading
from termweave.decoding import check_ids
from termweave.errors import ModelError
from termweave.text.subwords import SubwordVocabulary

# In order of preference. An index names the shards of a large model.
WEIGHT_FILES = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
TOKENIZER = "tokenizer.json"
_ACTIVATIONS: dict[str, Activation] = {
    "relu": "relu",
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "swish": "swish",
    "silu": "swish",
}


def read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        if not isinstance(content := json.loads(path.read_bytes()), dict):
            raise ValueError("it is not a JSON object")
        return content


def weight_files(folder: Path) -> list[Path]:
    """The files that hold the weights; none if they are not all there."""
    for path in (folder / name for name in WEIGHT_FILES):
        if path.is_file():
            files = [folder / shard for shard in shard_names(path)] if path.suffix == ".json" else [path]
            if all(file.is_file() for file in files):
                return files
    return []


def shard_names(index: Path) -> list[str]:
    with reading(index):
        return sorted({Path(shard).name for shard in read_json(index)["weight_map"].values()})


class Pretrained:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self.config = read_json(folder / "config.json")

    def optional_json(self, file: str) -> dict[str, Any]:
        return read_json(self.folder / file) if (self.folder / file).is_file() else {}

    def activation(self, name: str) -> Activation:
        if name not in _ACTIVATIONS:
            raise ModelError(f"{self.name}: its activation function {name!r} is not supported")
        return _ACTIVATIONS[name]

    def segmenter(self, file: str) -> bytes:
        if (self.folder / file).is_file():
            with reading(self.folder / file):
                if not (content := (self.folder / file).read_bytes()):
                    raise ValueError("it is empty")  # which SentencePiece would take for no model at all
                return content
        with reading(self.folder / TOKENIZER):
            return _rebuild_segmenter(read_json(self.folder / TOKENIZER))

    def segmenter_pieces(self, file: str) -> list[str]:
        with reading(self.folder / file):
            processor = SentencePieceProcessor(model_proto=self.segmenter(file))
        return list(processor.id_to_piece(list(range(len(processor)))))

    def pieces(self, ids: Mapping[str, int], size: int) -> list[str]:
        """Pieces by id. An embedding matrix may have rows that no piece uses."""
        check_ids(f"{self.name}: an id in its vocabulary", list(ids.values()), size)
        by_id = {token: piece for piece, token in ids.items()}
        return [by_id.get(token) or f"<unused_{token}>" for token in range(size)]

    def vocabulary(self, file: str, pieces: Sequence[str]) -> SubwordVocabulary:
        unknown = pieces.index("<unk>")
        with reading(self.folder / file):
            return SubwordVocabulary(self.segmenter(file), pieces, unknown)

    @cached_property
    def tensors(self) -> dict[str, StoredTensor]:
        if not (files := weight_files(self.folder)):
            raise ModelError(f"{self.name}: has no model.safetensors or pytorch_model.bin, or lacks one of its shards")
        index = index_safetensors if files[0].suffix == ".safetensors" else index_pickled
        return {name: tensor for file in files for name, tensor in index(file).items()}

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(weight_files(self.folder), self.config)

    def weights(
        self, description: TransformerDescription, renames: Sequence[tuple[str, str]], embeddings: Sequence[str]
    ) -> Callable[[], LazyTensors]:
        """The tensors under the description's names, with their shapes checked.

        `renames` are substitutions, applied in turn to each stored name. `embeddings` are the stored names of the
        shared, source, target and output matrices, of which a file may hold any one for those that are tied.
        """
        stored = {}
        for name, tensor in self.tensors.items():
            for pattern, replacement in renames:
                name = re.sub(pattern, replacement, name)
            stored[name] = tensor
        shared, source, target, output = embeddings
        candidates = {
            "all": [[shared, source, target, output]] * 3,
            "target": [[source, shared], [target, output], [target, output]],
            "none": [[shared, source], [shared, target], [output]],
        }[description.tied]
        for ours, names in zip(("source_embedding", "target_embedding", "output"), candidates, strict=True):
            if found := [name for name in names if name in self.tensors]:
                stored[f"{ours}.weight"] = self.tensors[found[0]]
        if bias := stored.get("output.bias"):  # stored as one row
            stored["output.bias"] = replace(bias, shape=bias.shape[-1:], strides=bias.strides and bias.strides[-1:])
        checked = check_weights(self.name, stored, description)
        return lambda: LazyTensors(checked)


def fingerprint_of(files: Iterable[Path], config: object = None) -> str:
    """From the files' places, sizes and times: hashing their content would take longer than a translation."""
    facts = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in map(Path.resolve, files)]
    return hashlib.sha256(json.dumps([config, facts]).encode()).hexdigest()[:24]


def check_weights(
    model: str, stored: Mapping[str, StoredTensor], description: TransformerDescription
) -> dict[str, StoredTensor]:
    """Just the tensors that the description calls for."""
    shapes = weight_shapes(description)
    for name, shape in shapes.items():
        if name not in stored:
            raise ModelError(f"{model}: its weights don't fit its configuration: {name} is missing")
        if stored[name].shape != shape:
            found = list(stored[name].shape)
            raise ModelError(f"{model}: its weights don't fit its configuration: {name} is {found}, not {list(shape)}")
        if not stored[name].element_type.startswith(("F", "BF")) and not stored[name].multiplier:
            raise ModelError(f"{model}: {name} holds whole numbers; use float32, float16 or bfloat16 weights")
    # An unused layer means another network, which would load and then translate badly.
    if spare := [name for name in stored if name.endswith("query.weight") and name not in shapes]:
        raise ModelError(f"{model}: its weights don't fit its configuration: {spare[0]} is left over")
    return {name: stored[name] for name in shapes}


def _rebuild_segmenter(tokenizer: Mapping[str, Any]) -> bytes:
    """The SentencePiece model that a tokenizer.json was made from; transformers 5 saves only the latter."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    model, vocabulary = ModelProto(), tokenizer["model"]["vocab"]
    if isinstance(vocabulary, dict):  # BPE, which merges pieces in the order of their ids
        model.trainer_spec.model_type = "BPE"
        vocabulary = [(piece, -vocabulary[piece]) for piece in sorted(vocabulary, key=vocabulary.__getitem__)]
    kinds = {added["content"]: "CONTROL" for added in tokenizer["added_tokens"]} | {"<unk>": "UNKNOWN"}
    for piece, score in dict(vocabulary).items():
        model.pieces.add(piece=piece, score=score, type=kinds.get(piece, "NORMAL"))
    normaliser = tokenizer["normalizer"] or {}
    for step in normaliser.get("normalizers", [normaliser]):
        model.normalizer_spec.precompiled_charsmap += base64.b64decode(step.get("precompiled_charsmap", ""))
    return bytes(model.SerializeToString())
