"""Prepares a checkpoint for the engine."""

from dataclasses import replace

from termweave.checkpoints.checkpoint import Checkpoint
from termweave.checkpoints.description import TransformerDescription
from termweave.engine import store
from termweave.engine.kernels.compiler import load_library
from termweave.engine.kernels.language import LANES
from termweave.engine.kernels.target import Processor, Target, this_processor
from termweave.engine.model import Engine
from termweave.engine.network import Network
from termweave.engine.packing import pack, round_up


def load_engine(
    checkpoint: Checkpoint, int8: bool = True, preview: bool = True, processor: Processor | None = None
) -> Engine:
    """`processor` names a lesser one than this machine's, to test its kernels."""
    description = checkpoint.description
    assert isinstance(description, TransformerDescription)
    target = Target(processor or this_processor(), round_up(description.head_width, LANES), int8)
    key = f"{checkpoint.fingerprint}-{'int8' if int8 else 'float32'}{'-halves' * target.halves}"
    arrays = store.cached(key, lambda: pack(description, checkpoint.weights(), target))
    network = Network(description, target, load_library(target), arrays)
    return Engine(network)
