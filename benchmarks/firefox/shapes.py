"""Models of the released shapes for timing, whose output has the same length in every program that runs them.

python benchmarks/firefox/shapes.py FOLDER --english TEXT... --german TEXT...

The weights are random, but for the last cross-attention: it reads the source token at its own position, and swaps an
English one for a German one. So a translation is nonsense with as many tokens as its source. The model is sure of
every token, which a pruned beam gains more from than it would with real weights.
"""

import argparse
import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import released
import yaml
from sentencepiece import SentencePieceProcessor
from student import Shape, train_vocabulary

SHAPES = {"tiny": Shape(256, 1536, 6, 2), "base": Shape(512, 2048, 6, 2)}
_SIZE = 32000
_TOKEN_SIZE, _SHARPNESS, _COPY_GAIN, _QUIET = 1.5, 3.0, 8.0, 0.01
_PEAK = 8.0  # above any input of a matrix


def write_vocabulary(path: Path, lines: Sequence[str]) -> None:
    """A small text gives too few pieces, so unused ones are appended to the protocol buffer."""
    missing = _SIZE - len(train_vocabulary(path, lines, _SIZE, hard_vocab_limit=False))
    pieces = (f"▁þ{number}þ".encode() for number in range(missing))
    entries = (bytes([10, len(piece)]) + piece + struct.pack("<Bf", 21, -20) for piece in pieces)
    path.write_bytes(path.read_bytes() + b"".join(bytes([10, len(entry)]) + entry for entry in entries))


def partners_of(vocabulary: SentencePieceProcessor, english: Sequence[str], german: Sequence[str]) -> np.ndarray:
    """Pairs the two languages' lower-case pieces by their rank. Any other piece is its own partner."""
    pieces, partners = vocabulary.id_to_piece(list(range(_SIZE))), np.arange(_SIZE)
    counts = [np.bincount(np.concatenate(vocabulary.encode(list(side))), minlength=_SIZE) for side in (english, german)]
    is_english = counts[0] / counts[0].sum() > counts[1] / counts[1].sum()
    for starts_word in (True, False):
        fits = [one.lstrip("▁").isalpha() and one.islower() and one.startswith("▁") == starts_word for one in pieces]
        sides = np.flatnonzero(fits & is_english), np.flatnonzero(fits & ~is_english)
        for one, other in zip(*sides, strict=False):
            partners[[one, other]] = other, one
    return partners


def weights_of(shape: Shape, partners: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    width, weights = shape.width, {}

    def draw(rows: int, columns: int, gain: float = 1.0) -> np.ndarray:
        return rng.standard_normal((rows, columns), np.float32) * gain / rows**0.5

    def block(name: str, norm: str, matrices: dict[str, np.ndarray]) -> None:
        for key, matrix in matrices.items():
            weights[f"{name}_W{key}"] = matrix
            if key:
                weights[f"{name}_b{key}"] = np.zeros((1, matrix.shape[1]))
        weights.update({f"{name}_{norm}_ln_scale": np.ones((1, width)), f"{name}_{norm}_ln_bias": np.zeros((1, width))})

    for stack, depth in (("encoder", shape.encoder_layers), ("decoder", shape.decoder_layers)):
        for layer in (f"{stack}_l{number + 1}" for number in range(depth)):
            attention = {key: draw(width, width, _QUIET if key == "o" else 1) for key in "qkvo"}
            block(f"{layer}_{'self' if stack == 'encoder' else 'context'}", "Wo", attention)
            inner = shape.inner_width
            block(f"{layer}_ffn", "ffn", {"1": draw(width, inner), "2": draw(inner, width, _QUIET)})
            if stack == "decoder":
                block(f"{layer}_rnn", "ffn", {"": draw(width, width, _QUIET), "f": draw(width, width)})

    # Positions are read from the quickest sinusoids, and tokens are kept where the slowest ones hardly move.
    frequency, mirrored = np.arange(width) % (width // 2), np.arange(width) % 2 == 1
    head_width, holds_token = width // shape.heads, frequency >= width // 4
    holds_token[empty := width // 2 - 1] = False
    mirror = np.where(mirrored, -1.0, 1.0) * holds_token
    embeddings = rng.standard_normal((_SIZE, width)) * holds_token
    embeddings[np.ix_(partners == np.arange(_SIZE), mirrored)] = 0
    embeddings *= _TOKEN_SIZE / np.linalg.norm(embeddings, axis=1, keepdims=True) / 2**0.5
    later = partners < np.arange(_SIZE)
    embeddings[later] = embeddings[partners[later]] * mirror
    position = np.tile(np.eye(width)[:, frequency < head_width // 2], shape.heads) * _SHARPNESS
    position[empty] = -_SHARPNESS  # takes back the mean that layer normalisation has subtracted
    copy = {"q": position * _SHARPNESS, "k": position, "v": np.eye(width), "o": np.diag(mirror) * _COPY_GAIN}
    block(f"decoder_l{shape.decoder_layers}_context", "Wo", copy)
    weights |= {"Wemb": embeddings, "decoder_ff_logit_out_b": np.zeros((1, _SIZE))}
    return {name: values.astype(np.float32) for name, values in weights.items()}


def settings_of(shape: Shape) -> np.ndarray:
    settings = {
        "type": "transformer",
        "dim-emb": shape.width,
        "dim-vocabs": [_SIZE, _SIZE],
        "enc-depth": shape.encoder_layers,
        "dec-depth": shape.decoder_layers,
        "dec-cell": "ssru",
        "tied-embeddings-all": True,
        "transformer-decoder-autoreg": "rnn",
        "transformer-dim-ffn": shape.inner_width,
        "transformer-ffn-activation": "relu",
        "transformer-heads": shape.heads,
    }
    return np.frombuffer(f"{yaml.safe_dump(settings)}\0".encode(), np.int8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for language in ("--english", "--german"):
        parser.add_argument(language, type=Path, nargs="+", required=True, help="text for the vocabulary")
    options, rng = parser.parse_args(), np.random.default_rng(0)
    sides = [
        [line for path in paths for line in path.read_text("utf-8").splitlines() if line.strip()]
        for paths in (options.english, options.german)
    ]
    options.folder.mkdir(parents=True, exist_ok=True)
    if not (spm := options.folder / "vocab.spm").exists():
        write_vocabulary(spm, [*sides[0], *sides[1]])
    partners = partners_of(SentencePieceProcessor(str(spm)), *sides)
    zipf = 1 / np.arange(10, _SIZE + 10)
    drawn = rng.choice(_SIZE, (_SIZE, 49), p=zipf / zipf.sum())
    shortlist = released.binary_shortlist(list(map(set, np.column_stack([partners, drawn]).tolist())))
    for name, shape in SHAPES.items():
        weights = weights_of(shape, partners, rng) | {released.SETTINGS: settings_of(shape)}
        released.export(options.folder / name, weights, dict.fromkeys(weights, _PEAK), spm.read_bytes(), shortlist)
        (options.folder / f"{name}-marian.bin").write_bytes(released.binary_model(weights, released.UPSTREAM))


if __name__ == "__main__":
    main()
