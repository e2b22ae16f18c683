"""Writes a model in the form that Mozilla releases, as `pipeline/quantize` of mozilla/translations does.

That pipeline needs a fork of Marian that has no wheel. This follows its source, and fxtranslate reads the result.
"""

import struct
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

SETTINGS = "special:model.yml"
FORK, UPSTREAM = 0x4101, 0x10001  # the type intgemm8 in Firefox's Marian, and in pymarian
_FLOAT32, _INT8 = 0x404, 0x101
_LISTED = 50  # common tokens, and translations of each source token

Weights = Mapping[str, np.ndarray]


def is_quantised(name: str, kind: int = FORK) -> bool:
    """By its name alone, so the fork also quantises the number Wemb_QuantMultA."""
    return "_W" in name[-3:] or (kind == FORK and "Wemb" in name)


def quantise(values: np.ndarray) -> tuple[np.ndarray, np.float32]:
    multiplier = np.float32(127) / np.abs(values).max()
    return np.rint(values * multiplier).astype(np.int8), multiplier


def rounded(weights: Weights) -> dict[str, np.ndarray]:
    """In float32, the values that the released file holds."""
    quantised = {name: quantise(values) for name, values in weights.items() if is_quantised(name)}
    return {**weights, **{name: levels * (1 / multiplier) for name, (levels, multiplier) in quantised.items()}}


def binary_model(weights: Weights, kind: int | None = FORK) -> bytes:
    """In float32 without a `kind`."""
    items = []
    for name in [*sorted(weights.keys() - {SETTINGS}), SETTINGS]:
        values = weights[name]
        if name == SETTINGS:
            own, data = _INT8, values.tobytes()
        elif kind and is_quantised(name, kind):
            levels, multiplier = quantise(values if "Wemb" in name else values.T)
            own, data = kind, levels.tobytes() + multiplier.tobytes()
        else:
            own, data = _FLOAT32, values.astype("<f4").tobytes()
        items.append((f"{name}\0".encode(), own, values.shape, data + bytes(-len(data) % 256 * (name != SETTINGS))))
    head = struct.pack("<2Q", 1, len(items))
    head += b"".join(struct.pack("<4Q", len(name), own, len(shape), len(data)) for name, own, shape, data in items)
    head += b"".join(name for name, *_ in items)
    head += b"".join(struct.pack(f"<{len(shape)}i", *shape) for _, _, shape, _ in items)
    padding = 256 - (len(head) + 8) % 256
    return head + struct.pack("<Q", padding) + bytes(padding) + b"".join(data for *_, data in items)


def binary_shortlist(translations: Sequence[Sequence[int]], common: int = _LISTED) -> bytes:
    translations = [row or [0] for row in translations]  # Marian refuses an empty last list
    starts = np.cumsum([0, *map(len, translations)]).astype("<u8")
    targets = np.array([token for row in translations for token in sorted(row)], "<u4")
    body = struct.pack("<4Q", common, _LISTED, len(starts), len(targets)) + starts.tobytes() + targets.tobytes()
    checksum = 0  # boost's hash_combine, over whole words of 64 bits
    for word in np.frombuffer(body, "<u8", len(body) // 8).tolist():
        checksum ^= (word + 0x9E3779B9 + (checksum << 6) + (checksum >> 2)) % 2**64
    return struct.pack("<2Q", 0xF11A48D5013417F5, checksum) + body


def likeliest(table: np.ndarray, most: int = _LISTED) -> list[list[int]]:
    return [[int(token) for token in np.argsort(-row)[:most] if row[token] > 0] for row in table]


def activation_scales(weights: Weights, peaks: Mapping[str, float]) -> dict[str, np.ndarray]:
    """For each matrix, 127 over the typical peak of its input. With a shortlist, the output matrix is called "none"."""
    names = [name for name in weights if is_quantised(name) and name != "encoder_Wemb"]
    scales = {f"{name}_QuantMultA": np.array([127 / peaks[name]], np.float32) for name in names}
    return scales | {"none_QuantMultA": scales.get("Wemb_QuantMultA", scales.get("decoder_Wemb_QuantMultA"))}


def measure_peaks(training: Path, lines: int = 64) -> dict[str, float]:
    """As Mozilla's extract_stats.py: of each batch's largest input to a matrix, the mean and 1.1 deviations."""
    import torch

    from termweave.checkpoints.families.firefox import our_name
    from termweave.checkpoints.loading import load_checkpoint
    from termweave.models.transformer import Transformer

    checkpoint = load_checkpoint(training, ("en", "de"))
    network, frame = (
        Transformer.from_weights(checkpoint.transformer, checkpoint.weights()),
        checkpoint.frame("en", "de"),
    )
    seen: dict[str, list[float]] = {name: [] for name in np.load(training / "model.npz") if is_quantised(name)}
    for name, peaks in seen.items():
        module = network.get_submodule("output" if "Wemb" in name else our_name(name).removesuffix(".weight"))
        module.register_forward_pre_hook(lambda _, inputs, peaks=peaks: peaks.append(inputs[0].abs().max().item()))
    sides = ((training / f"{side}.txt").read_text("utf-8").splitlines()[:lines] for side in ("source", "target"))
    with torch.no_grad():
        for source, target in zip(*sides, strict=True):
            tokens = checkpoint.source_vocabulary.encode(source).tokens
            network.score([frame.source(tokens)], [(*checkpoint.target_vocabulary.encode(target).tokens, frame.end)])
    return {name: float(np.mean(peaks) + 1.1 * np.std(peaks)) for name, peaks in seen.items()}


def export(folder: Path, weights: Weights, peaks: Mapping[str, float], vocabulary: bytes, shortlist: bytes) -> Path:
    """The three files of an English-German model with one vocabulary."""
    folder.mkdir(parents=True, exist_ok=True)
    model = binary_model({**weights, **activation_scales(weights, peaks)})
    (folder / "model.ende.intgemm.alphas.bin").write_bytes(model)
    (folder / "vocab.ende.spm").write_bytes(vocabulary)
    (folder / "lex.50.50.ende.s2t.bin").write_bytes(shortlist)
    return folder
