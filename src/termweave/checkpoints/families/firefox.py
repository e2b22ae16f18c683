"""A folder of Marian's own files, such as Firefox's models: weights, SentencePiece vocabularies and a shortlist."""

import gzip
import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sentencepiece import SentencePieceProcessor

from termweave.checkpoints.checkpoint import Checkpoint, Frame
from termweave.checkpoints.coverage import Pair
from termweave.checkpoints.description import TransformerDescription, weight_shapes
from termweave.checkpoints.families.pretrained import check_weights, fingerprint_of, read_json
from termweave.checkpoints.shortlist import Shortlist
from termweave.checkpoints.weights.marian import index_marian
from termweave.checkpoints.weights.tensors import LazyTensors, StoredTensor, reading
from termweave.errors import ModelError
from termweave.files import cache_folder, write_atomically
from termweave.languages.codes import recognise
from termweave.text.subwords import BYTE_PIECES, SubwordVocabulary

METADATA = "metadata.json"
_SETTINGS = "special:model.yml"
# Each file may also end in .gz.
_SHORTLIST = r"lex\b.*\.bin"
_WEIGHTS = rf"(?!{_SHORTLIST}|pytorch_model|.*\.(optimizer|checkpoint|orig)\.npz).*\.(bin|npz)"
_SOURCE_VOCABULARY, _TARGET_VOCABULARY = r"(srcvocab|source)\b.*\.spm", r"(trgvocab|target)\b.*\.spm"
_ONE_VOCABULARY = r"(?!srcvocab|source|trgvocab|target).*\.spm"
_OTHER_IDS = r".*(vocab.*\.ya?ml|\.(src|trg)\.vocab)"  # as in OPUS-MT's own archives
_RELEASED_NAME = r"model\.(?:(en)(\w+)|(\w+)(en)|(\w\w)(\w\w))\.intgemm"
_VOCABULARY_NAMES = "vocab*.spm, nor both srcvocab*.spm and trgvocab*.spm"

# Settings that make another network without showing in the weights' shapes. The first value is Marian's default.
_SUPPORTED: dict[str, tuple[Any, ...]] = {
    "type": ("transformer",),
    "transformer-decoder-autoreg": ("self-attention", "rnn"),
    "transformer-ffn-activation": ("swish", "relu"),
    "transformer-ffn-depth": (2,),
    "transformer-preprocess": ("", "d"),
    "transformer-postprocess": ("dan", "an"),
    "transformer-postprocess-emb": ("d", ""),
    "transformer-postprocess-top": ("",),
    "transformer-tied-layers": ([],),
    "transformer-train-position-embeddings": (False,),
    "transformer-disable-position-embeddings": (False,),
    "transformer-attention-mask": ("default",),
    "right-left": (False,),
}
_RENAMES = (
    (r"^(\w+)_l(\d+)_", lambda found: f"{found[1]}.layers.{int(found[2]) - 1}."),
    (r"\.(self|context)_Wo_ln_", r".\1_attention_norm."),
    (r"\.(self|context)_([Wb])([qkvo])$", r".\1_attention.\3.\2"),
    (r"\.rnn_ffn_ln_", ".ssru_norm."),
    (r"\.rnn_W$", ".ssru.candidate.W"),
    (r"\.rnn_([Wb])f$", r".ssru.forget.\1"),
    (r"\.ffn_ffn_ln_", ".feed_forward_norm."),
    (r"\.ffn_([Wb])1$", r".feed_forward.inner.\1"),
    (r"\.ffn_([Wb])2$", r".feed_forward.outer.\1"),
    (r"^decoder_ff_logit_out_", "output."),
    (r"^encoder_Wemb$", "source_embedding.weight"),
    (r"^(decoder_)?Wemb$", "target_embedding.weight"),
    (r"\.context_", ".cross_"),
    (r"\.q\.", ".query."),
    (r"\.k\.", ".key."),
    (r"\.v\.", ".value."),
    (r"\.o\.", ".output."),
    (r"\.(Wt?|scale)$", ".weight"),
    (r"\.b$", ".bias"),
)


def holds_model(folder: Path) -> bool:
    return bool(_files(folder, _WEIGHTS))


def languages_of(code: str) -> list[str]:
    """The tags that one of Mozilla's codes stands for."""
    return ["sr", "hr", "bs"] if code == "hbs" else [tag] if (tag := recognise(code)) else []


def load(name: str, folder: Path, pair: Pair | None) -> Checkpoint:
    """`pair` is believed only if the files don't name their languages."""
    if listed := _files(folder, _OTHER_IDS):
        raise ModelError(f"{name}: takes its token ids from {listed[0].name}; convert it to the format of transformers")
    weight_file = _one_file(name, folder, _WEIGHTS, "weights (*.bin or *.npz)")
    vocabulary_files = [
        _one_file(name, folder, own if _files(folder, own) else _ONE_VOCABULARY, _VOCABULARY_NAMES)
        for own in (_SOURCE_VOCABULARY, _TARGET_VOCABULARY)
    ]
    with reading(weight_file):
        tensors = index_marian(_unpacked(weight_file))
        description = _describe(name, tensors)
        weights = check_weights(name, _renamed(name, tensors, description), description)
    vocabularies = {file: _read_vocabulary(file) for file in set(vocabulary_files)}
    (source, source_end), (target, end) = (vocabularies[file] for file in vocabulary_files)
    # As in Marian, the unknown token and the bytes of control characters are never written.
    unwritten = {piece for piece, byte in BYTE_PIECES.items() if byte < b" "}
    banned = (target.unknown, *(token for token, piece in enumerate(target.pieces) if piece in unwritten))
    frame = Frame((), (source_end,), (end,), end, banned)
    files, shortlist = [weight_file, *vocabulary_files], None
    if _files(folder, _SHORTLIST):
        files.append(_one_file(name, folder, _SHORTLIST, "shortlist"))
        shortlist = Shortlist.read(_unpacked(files[-1]), *description.vocabulary_sizes)
    if not (pairs := _named_pairs(folder, weight_file) or ((pair,) if pair else ())):
        raise ModelError(f"{name}: its files don't name its languages, so both must be named")
    return Checkpoint(
        name,
        fingerprint_of(files),
        description,
        source,
        target,
        pairs,
        lambda *_: frame,
        lambda: LazyTensors(weights),
        shortlist=shortlist,
    )


def _files(folder: Path, pattern: str) -> list[Path]:
    """Without hidden files, and without a gzipped one that lies beside its content."""
    with reading(folder):
        names = {path.name for path in folder.iterdir() if re.fullmatch(rf"(?!\.){pattern}(\.gz)?", path.name)}
    return [folder / name for name in sorted(names - {f"{name}.gz" for name in names})]


def _one_file(name: str, folder: Path, pattern: str, what: str) -> Path:
    if not (files := _files(folder, pattern)):
        raise ModelError(f"{name}: has no {what}")
    if len(files) > 1:
        raise ModelError(f"{name}: has both {files[0].name} and {files[1].name}; a model's folder must hold one")
    return files[0]


def _unpacked(path: Path) -> Path:
    """A gzipped file is unpacked once, into the cache."""
    if path.suffix != ".gz":
        return path
    with reading(path):
        if not (plain := cache_folder("unpacked") / f"{fingerprint_of([path])}-{path.stem}").is_file():
            with write_atomically(plain) as file, reading(path), gzip.open(path) as packed:
                shutil.copyfileobj(packed, file)
    return plain


def _read_vocabulary(path: Path) -> tuple[SubwordVocabulary, int]:
    """The vocabulary, and its end mark."""
    with reading(path):
        if not (segmenter := _unpacked(path).read_bytes()):
            raise ValueError("it is empty")
        processor = SentencePieceProcessor(model_proto=segmenter)
        pieces = processor.id_to_piece(list(range(len(processor))))
        return SubwordVocabulary(segmenter, pieces, processor.unk_id()), processor.eos_id()


def _named_pairs(folder: Path, weight_file: Path) -> tuple[Pair, ...]:
    """From the metadata that Mozilla exports, or else from a name such as model.enzh_hant.intgemm.alphas.bin."""
    metadata = read_json(folder / METADATA) if (folder / METADATA).is_file() else {}
    codes = [str(metadata.get(key, "")) for key in ("sourceLanguage", "targetLanguage")]
    if not all(codes) and (named := re.match(_RELEASED_NAME, weight_file.name)):
        codes = list(filter(None, named.groups()))
    return tuple((source, target) for source in languages_of(codes[0]) for target in languages_of(codes[1]))


def _describe(name: str, tensors: Mapping[str, StoredTensor]) -> TransformerDescription:
    import yaml

    if _SETTINGS not in tensors:
        raise ModelError(f"{name}: its weights hold no {_SETTINGS}, so Marian didn't write them")
    stored = yaml.safe_load(tensors[_SETTINGS].read().tobytes().partition(b"\0")[0])
    settings = {key: values[0] for key, values in _SUPPORTED.items()} | stored
    recurrent = settings["transformer-decoder-autoreg"] == "rnn"
    for key, values in (_SUPPORTED | ({"dec-cell": ("ssru",)} if recurrent else {})).items():
        if settings[key] not in values:
            raise ModelError(f"{name}: its setting {key}: {settings[key]!r} is not supported")
    width, heads, layers = settings["dim-emb"], settings["transformer-heads"], settings["dec-depth"]
    if width % heads:
        raise ValueError(f"{heads} heads don't divide the width {width}")
    aligned_layer = str(settings.get("transformer-guided-alignment-layer", "last"))
    has_output = any(key.startswith("decoder_ff_logit_out_W") for key in tensors)
    source, target = (tensors[key if key in tensors else "Wemb"] for key in ("encoder_Wemb", "decoder_Wemb"))
    return TransformerDescription(
        source_vocabulary=source.shape[0],
        target_vocabulary=target.shape[0],
        width=width,
        heads=heads,
        head_width=width // heads,
        inner_width=settings["transformer-dim-ffn"],
        encoder_layers=settings["enc-depth"],
        decoder_layers=layers,
        activation=settings["transformer-ffn-activation"],
        norm_epsilon=1e-6,
        pre_norm=False,
        output_bias="decoder_ff_logit_out_b" in tensors,
        tied="none" if has_output else "all" if "Wemb" in tensors else "target",
        positions="tensor2tensor",
        embedding_scale=width**0.5,
        attention_scale=(width // heads) ** -0.5,
        ssru=recurrent,
        zero_start=True,
        # The file doesn't say whether alignment was trained. It is in the recipe that all students with an SSRU follow.
        guided_alignment=recurrent and aligned_layer in ("last", str(layers)),
    )


def our_name(key: str) -> str:
    """A weight's name in the description."""
    for pattern, replacement in _RENAMES:
        key = re.sub(pattern, replacement, key)
    return key


def _renamed(
    name: str, tensors: Mapping[str, StoredTensor], description: TransformerDescription
) -> dict[str, StoredTensor]:
    """Under the description's names. Marian's vectors are single rows, and most matrices are [inputs, outputs]."""
    renamed, shapes = {}, weight_shapes(description)
    for key, tensor in tensors.items():
        if re.search(r"_(b\w?|bias|scale)$", key):
            tensor = replace(tensor, shape=tensor.shape[-1:], strides=None)
        elif re.search(r"_W[^t]?$", key):
            tensor = replace(tensor, shape=tensor.shape[::-1], strides=(tensor.strides or (tensor.shape[1], 1))[::-1])
        # An unused weight means another network, which would load and then translate badly.
        if not key.startswith("special:") and our_name(key) not in shapes:
            raise ModelError(f"{name}: its weight {key} belongs to a kind of network that is not supported")
        renamed[our_name(key)] = tensor
    shared = renamed["target_embedding.weight"]
    return {"source_embedding.weight": shared, "output.weight": shared} | renamed
