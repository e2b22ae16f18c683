"""The little of SentencePiece's file format, a protocol buffer, that loaders need."""

import base64
import struct
from collections.abc import Mapping
from typing import Any

# From sentencepiece_model.proto. A key is a field's number times 8, plus 0 for a number, 2 for bytes or 5 for a float.
_PIECE, _TRAINER, _NORMALISER = 0x0A, 0x12, 0x1A
_TEXT, _SCORE, _KIND, _CHARACTER_MAP = 0x0A, 0x15, 0x18, 0x12
_NORMAL, _UNKNOWN, _CONTROL = 1, 2, 3
_ALGORITHMS = {"Unigram": 1, "BPE": 2}


def list_pieces(segmenter: bytes) -> list[str]:
    """The pieces, which come first in the file. Loading the model to ask it takes four times as long."""
    pieces, at = [], 0
    while segmenter[at] == _PIECE:
        size, start = _read_number(segmenter, at + 1)
        length, text = _read_number(segmenter, start + 1)
        pieces.append(segmenter[text : text + length].decode())
        at = start + size
    return pieces


def rebuild_segmenter(tokenizer: Mapping[str, Any]) -> bytes:
    """The SentencePiece model that a tokenizer.json was made from; transformers 5 saves only the latter."""
    vocabulary = tokenizer["model"]["vocab"]
    merged = isinstance(vocabulary, dict)
    # BPE merges pieces in the order of their ids.
    scores = {piece: -token for piece, token in vocabulary.items()} if merged else dict(vocabulary)
    kinds = {added["content"]: _CONTROL for added in tokenizer["added_tokens"]} | {"<unk>": _UNKNOWN}
    fields = []
    for piece in sorted(vocabulary, key=vocabulary.get) if merged else scores:
        rest = struct.pack("<BfBB", _SCORE, scores[piece], _KIND, kinds.get(piece, _NORMAL))
        fields.append(_field(_PIECE, _field(_TEXT, piece.encode()) + rest))
    fields.append(_field(_TRAINER, bytes([_KIND, _ALGORITHMS["BPE" if merged else "Unigram"]])))
    normaliser = tokenizer["normalizer"] or {}
    character_map = "".join(
        step.get("precompiled_charsmap", "") for step in normaliser.get("normalizers", [normaliser])
    )
    fields.append(_field(_NORMALISER, _field(_CHARACTER_MAP, base64.b64decode(character_map))))
    return b"".join(fields)


def _field(key: int, content: bytes) -> bytes:
    head, size = [key], len(content)
    while size >= 0x80:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*head, size]) + content


def _read_number(data: bytes, at: int) -> tuple[int, int]:
    """A number of seven bits a byte, and where it ends."""
    if data[at] < 0x80:
        return data[at], at + 1
    higher, end = _read_number(data, at + 1)
    return data[at] - 0x80 + (higher << 7), end
