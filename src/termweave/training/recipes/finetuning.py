"""The recipe's sections for fine-tuning and for terms. docs/term-vectors.md explains each key."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from termweave.checkpoints.checkpoint import TermMethod
from termweave.training.recipes.recipe import Fraction, Recipe, Section

DEFAULTS = Path(__file__).with_name("finetuning.toml")


class Tuning(Section):
    parameters: Literal["all", "terms"] = "all"  # which of them learn
    embeddings: Literal["all", "new"] = "all"  # the tokens whose embeddings learn
    retained: Fraction = 0.0  # the share of the starting weights in the layers that are validated and saved
    dropout: Fraction = 0.1
    add_characters: bool = True


class TermSettings(Section):
    method: Literal["off", "switch", "append", "termmind", "vectors"] = "off"
    share: float = Field(default=0.8, gt=0, le=1)  # of sentences that are given terms
    most: int = Field(default=3, gt=0)  # terms in a sentence
    max_words: int = Field(default=5, gt=0, le=20)
    dictionary_form: float = Field(default=0.3, ge=0, le=1)  # of one-word terms
    substituted: Fraction = 0.15  # of terms whose target, in the translation too, is another term's
    untranslated: Fraction = 0.0  # of terms whose target, in the translation too, is their own source words
    aligned: int = Field(default=100_000, gt=0)  # sentences that terms are sought in, at most
    training_mask: Literal["none", "own", "all"] = "all"
    mask_probability: float = Field(default=0.5, gt=0, le=1)
    inference_mask: bool = True
    rehearse_mask: bool = True  # whether training uses the inference mask too, so that the gate learns to trust it
    inflected: bool = False  # whether the plug-in distribution raises all the forms of a term
    switched: bool = False  # whether, beside its vectors, a term's target takes the place of its source words
    weight: float = Field(default=1.0, ge=1)  # of a term's tokens in the loss, where the others have 1
    rate: float = Field(default=0.002, gt=0, le=1)  # of the new parameters, unless the others' is higher
    stage: float = Field(default=0.3, gt=0, lt=1)  # `train --terms`: the share of the budget that is spent with terms

    @property
    def chosen(self) -> TermMethod | None:
        return None if self.method == "off" else self.method

    @property
    def writes_into_source(self) -> bool:
        return self.switched if self.method == "vectors" else self.method != "off"


class TuningRecipe(Recipe):
    tuning: Tuning = Tuning()
    terms: TermSettings = TermSettings()

    @model_validator(mode="after")
    def _something_learns(self) -> Self:
        if self.tuning.parameters == "terms" and self.terms.method not in ("vectors", "append"):
            raise ValueError("only --terms vectors and --terms append have term parameters that can be trained alone")
        return self
