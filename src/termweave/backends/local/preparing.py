"""What is done once for a local model: loading its weights, and calibrating it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields, replace

import numpy as np

from termweave.alignment.layers import choose_layer
from termweave.backends.calibration import calibrate
from termweave.backends.local.direction import Direction
from termweave.backends.local.unknowns import can_spell
from termweave.backends.protocol import Backend, Calibration
from termweave.checkpoints.checkpoint import Checkpoint
from termweave.checkpoints.description import TransformerDescription
from termweave.checkpoints.probes import common_words, probe, zipf_sentences
from termweave.decoding import AlignmentLayer, Model, Tokens
from termweave.engine import store
from termweave.engine.loading import load_engine
from termweave.errors import InputError, ModelError
from termweave.languages import Language
from termweave.search.jobs import Job
from termweave.text.lookalikes import respelled
from termweave.text.subwords import SubwordVocabulary, decode

_PROBES, _FEWEST_PROBES, _DRAWN_LENGTH = 48, 12, 8


def load_models(checkpoints: Sequence[Checkpoint], precision: str, device: str) -> list[Model]:
    if precision not in ("int8", "float32"):
        raise InputError(f"unknown precision {precision!r}; use int8 or float32")
    if device not in ("cpu", "cuda"):
        raise InputError(f"unknown device {device!r}; use cpu or cuda")
    first, *others = checkpoints
    for other in others:
        for side in ("source_vocabulary", "target_vocabulary"):
            if list(getattr(other, side).pieces) != list(getattr(first, side).pieces):
                raise ModelError(f"{first.name} and {other.name} have different vocabularies, so they make no ensemble")
        if other.terms != first.terms:
            raise ModelError(f"{first.name} and {other.name} learned terms differently, so they make no ensemble")

    def load(checkpoint: Checkpoint) -> Model:
        if device == "cpu" and isinstance(checkpoint.description, TransformerDescription):
            return load_engine(checkpoint, int8=precision == "int8")
        from termweave.models.loading import load_model

        return load_model(checkpoint, device)

    return list(map(load, checkpoints))


def probe_sentences(checkpoint: Checkpoint, language: Language) -> list[Tokens]:
    """The language's own probes that the model can read: all its tokens are known, and most are whole words."""
    vocabulary = checkpoint.source_vocabulary
    texts = [respelled(text, lambda letter: can_spell(vocabulary, letter)) for text in language.probes()]
    encoded = ((len(text.encode()), vocabulary.encode(text).tokens) for text in texts)
    readable = [tokens for size, tokens in encoded if vocabulary.unknown not in tokens and 2 * len(tokens) < size]
    return readable if len(readable) >= _FEWEST_PROBES else []


def calibration_of(backend: Backend, direction: Direction, probes: Sequence[Tokens], stored: bool) -> Calibration:
    """Without real probes, they are drawn from the source vocabulary. A model in training gets only its layer."""
    checkpoint, frame = direction.checkpoint, direction.frame
    network = checkpoint.description
    is_guided = isinstance(network, TransformerDescription) and network.guided_alignment
    trained = AlignmentLayer(checkpoint.transformer.decoder_layers - 1, lag=1) if is_guided else None

    def job_for(tokens: Tokens) -> Job:
        return replace(probe(tokens, frame), source=direction.framed(tokens))

    def measure() -> Calibration:
        words = common_words(checkpoint, backend.source if stored else None)
        words = words[50:1000] or words  # past the function words
        sentences = probes or zipf_sentences(words, _PROBES, _DRAWN_LENGTH)
        layer = choose_layer(direction.model, sentences, words, job_for, len(frame.source_prefix), trained)
        backend.calibration = replace(backend.calibration, alignment_layer=layer)
        texts = [decode(checkpoint.source_vocabulary, sentence)[0] for sentence in sentences]
        # Subwords copy a stand-in without the unknown token, and mending one would only wait for the dictionary.
        has_subwords = isinstance(checkpoint.target_vocabulary, SubwordVocabulary)
        return calibrate(backend, texts, without_unknown=has_subwords) if stored else backend.calibration

    def as_array() -> Iterable[tuple[str, np.ndarray]]:
        yield "calibration", np.frombuffer(json.dumps(astuple(measure())).encode(), np.uint8)

    if not stored:
        return measure()
    key = f"{checkpoint.fingerprint}-calibration-{len(fields(Calibration))}-{backend.source.code}-{frame.key}"
    arrays = store.cached("engines", key, as_array, "Measuring the model's habits")
    styles, quotes, neglect, layer, *rest = json.loads(arrays["calibration"].tobytes())
    return Calibration(tuple(styles), quotes, neglect, AlignmentLayer(*layer), *rest)
