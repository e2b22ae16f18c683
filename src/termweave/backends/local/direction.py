"""Loaded models, and their use for one language pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from termweave.alignment.views import choose_view, views
from termweave.checkpoints.checkpoint import Checkpoint, Frame
from termweave.checkpoints.description import TransformerDescription
from termweave.checkpoints.probes import common_words, probe
from termweave.decoding import AlignmentLayer, Model, Source, Tokens
from termweave.engine.loading import load_engine, with_preview
from termweave.engine.model import Engine
from termweave.errors import InputError, ModelError
from termweave.files import cache_folder, write_atomically
from termweave.languages.codes import uses_spaces
from termweave.search.ensemble import Ensemble


@dataclass(frozen=True, eq=False)
class Direction:
    checkpoint: Checkpoint  # of an ensemble, the first member's
    model: Model
    frame: Frame
    source: str
    target: str
    view: AlignmentLayer

    def framed(self, tokens: Tokens) -> Source:
        """The model's input. A word that is copied must not be missed by an output layer that skips tokens."""
        lexicon, shared = self.checkpoint.lexicon, self._shares_vocabulary
        candidates = lexicon.candidates(tokens) if lexicon else tuple(dict.fromkeys(tokens)) if shared else ()
        return Source(
            self.frame.source_prefix + tokens + self.frame.source_suffix, self.frame.start, candidates=candidates
        )

    @cached_property
    def _shares_vocabulary(self) -> bool:
        return self.checkpoint.source_vocabulary.pieces == self.checkpoint.target_vocabulary.pieces

    @cached_property
    def continues_word(self) -> NDArray[np.bool_]:
        spaced = uses_spaces(self.target)
        return np.array([spaced and piece[:1].isalnum() for piece in self.checkpoint.target_vocabulary.pieces])


@dataclass(frozen=True)
class Members:
    """One model, or the members of an ensemble."""

    checkpoints: Sequence[Checkpoint]
    models: Sequence[Model]
    shortcuts: bool = True
    stored: bool = True  # whether the weights come from files, so that what is learned of them is worth caching

    @property
    def on_engine(self) -> bool:
        return all(isinstance(model, Engine) for model in self.models)

    def direction(self, source: str, target: str) -> Direction:
        first, *others = self.checkpoints
        frame, model = first.frame(source, target), self.models[0]
        if any(other.frame(source, target) != frame for other in others):
            raise ModelError("the models of an ensemble must expect the same marks around a sentence")
        if self.shortcuts and self.stored and not others and isinstance(model, Engine):
            model = with_preview(model, first, frame)
        view = _view(first, model, frame, self.stored)
        return Direction(first, Ensemble(self.models) if others else model, frame, source, target, view)


def load_members(checkpoints: Sequence[Checkpoint], precision: str, device: str, shortcuts: bool) -> Members:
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

    return Members(checkpoints, [load(checkpoint) for checkpoint in checkpoints], shortcuts)


def _view(checkpoint: Checkpoint, model: Model, frame: Frame, stored: bool) -> AlignmentLayer:
    path = cache_folder("alignment") / f"{checkpoint.fingerprint}-{frame.key}.v3" if stored else None
    by_name = {b"%d %d" % view: view for view in views(model)}
    if path and path.exists() and (view := by_name.get(path.read_bytes())):
        return view
    words = common_words(checkpoint)[50:1000]  # past the function words
    view = choose_view(
        model, words or common_words(checkpoint), lambda tokens: probe(tokens, frame), len(frame.source_prefix)
    )
    if path:
        with write_atomically(path) as file:
            file.write(b"%d %d" % view)
    return view
