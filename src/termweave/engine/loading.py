"""Prepares a checkpoint for the engine, or finds it prepared in the cache."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

from termweave.checkpoints.checkpoint import Checkpoint, Frame
from termweave.checkpoints.probes import probe, words_and_marks, zipf_sentences
from termweave.decoding import Tokens
from termweave.engine import store
from termweave.engine.kernels.compiler import load_library
from termweave.engine.kernels.language import LANES
from termweave.engine.kernels.target import Processor, Target, this_processor
from termweave.engine.model import Engine
from termweave.engine.network import Network
from termweave.engine.packing import pack, round_up
from termweave.engine.preview import SMALLEST_VOCABULARY, fit_preview
from termweave.languages import Language

_PROBES = 320


def load_engine(
    checkpoint: Checkpoint, int8: bool = True, processor: Processor | None = None, stored: bool = True
) -> Engine:
    """`processor` may name a lesser one than this machine's, to test its kernels. Only `stored` weights are cached."""
    description = checkpoint.transformer
    target = Target(processor or this_processor(), round_up(description.head_width, LANES), int8)

    def prepare() -> Iterable[store.Named]:
        return pack(description, checkpoint.weights(), target)

    key = _key(checkpoint, target)
    arrays = store.cached("engines", key, prepare, "Packing the weights") if stored else store.in_memory(prepare())
    return Engine(Network(description, target, load_library(target), arrays))


def with_shortlist(engine: Engine) -> Engine:
    """The same weights, for sources whose `candidates` are all that search may choose from."""
    return Engine(replace(engine.network, shortlisted=True))


def with_preview(
    engine: Engine,
    checkpoint: Checkpoint,
    frame: Frame,
    sentences: Sequence[Tokens] = (),
    language: Language | None = None,
) -> Engine:
    """The same weights, with a preview of the output layer for one language pair where that pays.

    It is fitted on `sentences`, real ones of the source `language`, and on drawn ones that fill up the count.
    """
    network = engine.network
    if not network.target.int8 or network.description.target_vocabulary < SMALLEST_VOCABULARY:
        return engine

    def fit() -> Iterable[store.Named]:
        # The first probes are held out to test the preview, and drawn ones are the harder test.
        # A preview that has seen no punctuation misses tokens such as `",` in real text.
        drawn = zipf_sentences(words_and_marks(checkpoint, language), max(0, _PROBES - len(sentences)), 10)
        return fit_preview(network, [probe(tokens, frame) for tokens in [*drawn, *sentences]])

    probes = repr(list(sentences) or (language and language.code))  # one frame may serve many source languages
    key = f"{_key(checkpoint, network.target)}-preview-{frame.key}-{zlib.crc32(probes.encode()):08x}"
    preview = store.cached("engines", key, fit, "Fitting a quick output layer")
    return Engine(replace(network, arrays=network.arrays | preview))


def _key(checkpoint: Checkpoint, target: Target) -> str:
    return f"{checkpoint.fingerprint}-{'int8' if target.int8 else 'float32'}{'-halves' * target.halves}"
