"""From text to token ids and back, keeping each token's place in the text."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Protocol

from termweave.decoding import Tokens

WORD_START = "▁"
UNKNOWN_MARK = "\ufffd"
Span = tuple[int, int]
BYTE_PIECES = {f"<0x{byte:02X}>": bytes([byte]) for byte in range(256)}
_REMEMBERED = 1024  # texts, since a sentence is encoded to learn its length, and again when its turn comes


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

    def __hash__(self) -> int: ...


class SubwordVocabulary:
    """SentencePiece segments the text; the ids are positions in `pieces`, which a model may order its own way."""

    def __init__(self, segmenter: bytes, pieces: Sequence[str], unknown: int) -> None:
        from sentencepiece import SentencePieceProcessor

        self.segmenter = segmenter
        self.pieces = pieces
        self.unknown = unknown
        self._processor = SentencePieceProcessor(model_proto=segmenter)
        self._ids = {piece: token for token, piece in enumerate(pieces)}
        self._encode = lru_cache(_REMEMBERED)(self._segment)

    def segmenter_tokens(self) -> list[int]:
        """The tokens that the segmenter has, commonest first. `pieces` may also hold another language's."""
        pieces = self._processor.id_to_piece(list(range(self._processor.get_piece_size())))
        return [self._ids[piece] for piece in pieces if piece in self._ids]

    def encode(self, text: str) -> Encoded:
        return self._encode(text)

    def _segment(self, text: str) -> Encoded:
        found = self._processor.encode(text, return_type="offset_mapping")
        pieces, spans = found["pieces"], [(end - len(text[at:end].lstrip()), end) for at, end in found["offsets"]]
        # SentencePiece fuses a run of letters that it lacks, but fine-tuning may have added some of them.
        for index in reversed([index for index, piece in enumerate(pieces) if piece not in self._ids]):
            piece, places = pieces[index], range(*spans[index])
            if len(piece) == len(places) and not self._ids.keys().isdisjoint(piece):
                pieces[index : index + 1], spans[index : index + 1] = piece, [(place, place + 1) for place in places]
        return Encoded(tuple(map(self._ids.get, pieces, repeat(self.unknown))), tuple(spans))


def decode(vocabulary: Vocabulary, tokens: Tokens) -> tuple[str, list[Span]]:
    """The text, with `UNKNOWN_MARK` for each unknown token, and each token's span as in `Encoded`."""
    text, spans = "", []
    pieces = [UNKNOWN_MARK if token == vocabulary.unknown else vocabulary.pieces[token] for token in tokens]
    for piece in _with_bytes_decoded(pieces) if "<0x" in "".join(pieces) else pieces:
        piece = piece.replace(WORD_START, " ")
        if not text or text[-1] == " ":
            piece = piece.lstrip(" ")
        text += piece
        spans.append((len(text) - len(piece.lstrip(" ")), len(text)))
    return text, spans


def _with_bytes_decoded(pieces: Sequence[str]) -> Iterator[str]:
    """With byte fallback, a rare character is spelled in pieces such as <0xC3>. The last of them gets the character."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    values = [BYTE_PIECES.get(piece) for piece in pieces]
    for piece, value, following in zip(pieces, values, [*values[1:], None], strict=True):
        yield piece if value is None else decoder.decode(value, final=following is None)
