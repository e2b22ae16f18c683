"""Recurrent models from their settings, and from a model folder."""

from typing import Annotated

import torch
from pydantic import Field, TypeAdapter, ValidationError

from termweave.checkpoints.checkpoint import Checkpoint, RecurrentDescription
from termweave.errors import ModelError
from termweave.models.recurrent.bahdanau import BahdanauSettings, RNNencdec, RNNsearch
from termweave.models.recurrent.base import RecurrentModel
from termweave.models.recurrent.luong import Luong, LuongSettings

AnySettings = BahdanauSettings | LuongSettings
_SETTINGS: TypeAdapter[AnySettings] = TypeAdapter(Annotated[AnySettings, Field(discriminator="architecture")])


def build_recurrent(settings: AnySettings, source_size: int, target_size: int) -> RecurrentModel:
    model = _without_weights(settings, source_size, target_size)
    model.initialise()
    return model


def _without_weights(settings: AnySettings, source_size: int, target_size: int) -> RecurrentModel:
    if isinstance(settings, LuongSettings):
        return Luong(settings, source_size, target_size)
    kind = RNNsearch if settings.architecture == "bahdanau" else RNNencdec
    return kind(settings, source_size, target_size)


def load_recurrent(checkpoint: Checkpoint, description: RecurrentDescription) -> RecurrentModel:
    sizes = len(checkpoint.source_vocabulary.pieces), len(checkpoint.target_vocabulary.pieces)
    weights = {name: torch.tensor(array) for name, array in checkpoint.weights().items()}
    try:
        settings = _SETTINGS.validate_python({**description.settings, "architecture": description.architecture})
        with torch.device("meta"):
            model = _without_weights(settings, *sizes)
        model.load_state_dict(weights, assign=True)
    except ValidationError as error:
        problem = error.errors()[0]
        raise ModelError(f"{checkpoint.name}: bad setting {problem['loc'][1:]}: {problem['msg']}") from None
    except (RuntimeError, TypeError, OverflowError) as error:
        raise ModelError(f"{checkpoint.name}: its weights do not fit its settings") from error
    return model.eval()
