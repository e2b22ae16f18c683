"""From text to token ids and back, keeping each token's place in the text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from termweave.decoding import Tokens

WORD_START = "▁"
Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Encoded:
    tokens: Tokens
    spans: tuple[Span, ...]  # each token's characters in the text, without the space before it; may be empty


class Vocabulary(Protocol):
    @property
    def pieces(self) -> Sequence[str]:
        """Each token's text by id, with `WORD_START` for the space before it."""

    @property
    def unknown(self) -> int: ...

    def encode(self, text: str) -> Encoded:
        """Tokens of `text` alone, without language or end marks."""


class SubwordVocabulary:
    """SentencePiece segments the text; the ids are positions in `pieces`, which a model may order its own way."""

    def __init__(self, segmenter: bytes, pieces: Sequence[str], unknown: int) -> None:
        from sentencepiece import SentencePieceProcessor

        self.segmenter = segmenter
        self.pieces = pieces
        self.unknown = unknown
        self._processor = SentencePieceProcessor(model_proto=segmenter)
        self._ids = {piece: token for token, piece in enumerate(pieces)}

    def encode(self, text: str) -> Encoded:
        found = self._processor.encode(text, return_type="offset_mapping")
        tokens = tuple(self._ids.get(piece, self.unknown) for piece in found["pieces"])
        return Encoded(tokens, tuple((end - len(text[start:end].lstrip()), end) for start, end in found["offsets"]))
