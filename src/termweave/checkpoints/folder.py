"""termweave's own model folder: `model.json`, and the files that it names.

Those files are named after their content, and `model.json` is replaced last. So a folder that is being written holds
the whole old model until it holds the whole new one.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from termweave.checkpoints.checkpoint import Checkpoint, Frame, LearnedTerms, RecurrentDescription
from termweave.checkpoints.description import TransformerDescription
from termweave.checkpoints.families.pretrained import check_weights, read_json
from termweave.checkpoints.lexicon import Lexicon
from termweave.checkpoints.weights.tensors import LazyTensors, index_safetensors, reading
from termweave.decoding import Floats
from termweave.errors import InputError, ModelError
from termweave.files import StrPath, write_atomically
from termweave.text.subwords import SubwordVocabulary, Vocabulary
from termweave.text.words import WordVocabulary

MANIFEST = "model.json"
FORMAT = 2  # 1 had no ssru, zero_start or guided_alignment, whose defaults fit it

_OUR_FILE = re.compile(r"(weights|pieces|segmenter|lexicon)-[0-9a-f]{16}\.\w+")
_OUR_DRAFT = re.compile(rf"\.({_OUR_FILE.pattern}|{MANIFEST})\.\w+\.part")  # left by a process that was killed


def write_folder(folder: StrPath, checkpoint: Checkpoint, source: str, target: str) -> None:
    """Store a model for one language pair. Files in the folder that are not part of a model are left alone."""
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"can't be made a model folder: {error.strerror}", folder) from error
    written = set()

    def store(kind: str, suffix: str, content: bytes) -> str:
        name = f"{kind}-{hashlib.sha256(content).hexdigest()[:16]}.{suffix}"
        with write_atomically(folder / name) as file:
            file.write(content)
        written.add(name)
        return name

    def store_vocabulary(vocabulary: Vocabulary) -> dict[str, Any]:
        pieces = json.dumps(list(vocabulary.pieces), ensure_ascii=False).encode()
        entry = {"pieces": store("pieces", "json", pieces), "unknown": vocabulary.unknown}
        if isinstance(vocabulary, SubwordVocabulary):
            entry["segmenter"] = store("segmenter", "spm", vocabulary.segmenter)
        return entry

    weights, aliases = _serialise(checkpoint.weights())
    recurrent = isinstance(checkpoint.description, RecurrentDescription)
    manifest = {
        "format": FORMAT,
        "source": source,
        "target": target,
        "recurrent" if recurrent else "transformer": asdict(checkpoint.description),
        "terms": checkpoint.terms and asdict(checkpoint.terms),
        "weights": store("weights", "safetensors", weights),
        "aliases": aliases,
        "source_vocabulary": store_vocabulary(checkpoint.source_vocabulary),
        "target_vocabulary": store_vocabulary(checkpoint.target_vocabulary),
        "lexicon": checkpoint.lexicon and store("lexicon", "json", checkpoint.lexicon.to_json()),
        "frame": asdict(checkpoint.frame(source, target)),
    }
    fields = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in manifest.items())
    with write_atomically(folder / MANIFEST) as file:
        file.write(("{\n" + ",\n".join(fields) + "\n}\n").encode())
    for path in folder.iterdir():
        if path.name not in written and (_OUR_FILE.fullmatch(path.name) or _OUR_DRAFT.fullmatch(path.name)):
            path.unlink(missing_ok=True)


def _serialise(weights: Mapping[str, Floats]) -> tuple[bytes, dict[str, str]]:
    """The safetensors file, and for each further name of a tied matrix, the name that it is stored under."""
    from safetensors.numpy import save

    arrays = dict(weights)
    first_names: dict[int, str] = {}
    aliases = {
        name: first for name, array in arrays.items() if (first := first_names.setdefault(id(array), name)) != name
    }
    return save({name: np.asarray(arrays[name], order="C") for name in first_names.values()}), aliases


def read_folder(name: str, folder: Path) -> Checkpoint:
    manifest = read_json(folder / MANIFEST)
    if manifest["format"] not in range(1, FORMAT + 1):
        raise ModelError(f"{name}: has model format {manifest['format']}, not {FORMAT}; upgrade termweave")
    tensors = index_safetensors(folder / Path(manifest["weights"]).name)
    tensors |= {alias: tensors[first] for alias, first in manifest["aliases"].items()}
    description: TransformerDescription | RecurrentDescription
    if "recurrent" in manifest:
        description = RecurrentDescription(**manifest["recurrent"])
    else:
        description = TransformerDescription(**manifest["transformer"])
        tensors = check_weights(name, tensors, description)
    source_vocabulary = target_vocabulary = _read_vocabulary(folder, manifest["source_vocabulary"])
    if manifest["target_vocabulary"] != manifest["source_vocabulary"]:
        target_vocabulary = _read_vocabulary(folder, manifest["target_vocabulary"])
    pairs = ((manifest["source"], manifest["target"]),)
    frame = Frame(**_with_tuples(manifest["frame"]))

    def weights() -> LazyTensors:
        _checked(folder, manifest["weights"])
        return LazyTensors(tensors)

    return Checkpoint(
        name,
        hashlib.sha256(json.dumps(manifest).encode()).hexdigest()[:24],
        description,
        source_vocabulary,
        target_vocabulary,
        pairs,
        lambda *_: frame,
        weights,
        lexicon=manifest["lexicon"] and Lexicon.from_json(_checked(folder, manifest["lexicon"]).read_bytes()),
        terms=manifest["terms"] and LearnedTerms(**_with_tuples(manifest["terms"])),
    )


def _read_vocabulary(folder: Path, entry: Mapping[str, Any]) -> Vocabulary:
    pieces = json.loads(_checked(folder, entry["pieces"]).read_bytes())
    if "segmenter" in entry:
        return SubwordVocabulary(_checked(folder, entry["segmenter"]).read_bytes(), pieces, entry["unknown"])
    return WordVocabulary(pieces, entry["unknown"])


def _checked(folder: Path, name: str) -> Path:
    """The file, if its content still has the hash that it is named after."""
    with reading(path := folder / Path(name).name), path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest()[:16] not in name:
            raise ValueError("it has changed since it was written")
    return path


def _with_tuples(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
