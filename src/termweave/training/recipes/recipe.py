"""Everything about a training run that a user may set. docs/training.md explains each key."""

import math
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from termweave.checkpoints.description import MOST_LAYERS
from termweave.models.recurrent.bahdanau import BahdanauSettings
from termweave.models.recurrent.luong import LuongSettings

Fraction = Annotated[float, Field(ge=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class TransformerSettings(Section):
    architecture: Literal["transformer"]
    width: int = Field(default=512, ge=4, multiple_of=2)
    heads: int = Field(default=8, gt=0)
    inner_width: int = Field(default=2048, gt=0)
    encoder_layers: int = Field(default=6, gt=0, le=MOST_LAYERS)
    decoder_layers: int = Field(default=6, gt=0, le=MOST_LAYERS)
    pre_norm: bool = True
    tied: Literal["none", "target", "all"] = "all"
    dropout: Fraction = 0.1

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        return self


ModelSettings = Annotated[TransformerSettings | BahdanauSettings | LuongSettings, Field(discriminator="architecture")]


class VocabularySettings(Section):
    kind: Literal["subwords", "words"] = "subwords"
    size: int = Field(default=8000, ge=8)  # at most, for each language or for both
    least_count: int = Field(default=2, gt=0)  # of a word; the rarer ones teach the model what to do with unknown words
    candidates: int = Field(default=0, ge=0)  # Jean's K; 0 decodes with every word
    translations: int = Field(default=10, gt=0, le=100)  # Jean's K'


class Cleaning(Section):
    max_length: int = Field(default=128, gt=0, le=1024)  # tokens
    max_ratio: float = Field(default=3.0, gt=1)
    keep_repeats: bool = False
    keep_copies: bool = False


class Batch(Section):
    tokens: int = Field(default=2048, gt=0)  # target tokens in an update, over all processes
    sentences: int = Field(default=0, ge=0)  # if not 0, batches are counted in sentences instead
    parts: int = Field(default=1, gt=0)  # passes that an update is split into, to save memory


class OptimiserSettings(Section):
    kind: Literal["adam", "muon", "sgd", "adadelta"] = "adam"
    rate: float = Field(default=0.001, gt=0, le=1000)
    betas: tuple[Fraction, Fraction] = (0.9, 0.98)
    weight_decay: float = Field(default=0.0, ge=0)
    clip: float = Field(default=1.0, gt=0)
    smoothing: Fraction = 0.1
    loss_per: Literal["token", "sentence"] = "token"
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"


class Schedule(Section):
    kind: Literal["linear", "constant", "inverse-sqrt", "halving"] = "linear"
    warmup: float = Field(default=0.05, ge=0, le=1)  # this and `hold` are shares of the budget
    hold: Fraction = 0.0
    halvings: int = Field(default=5, gt=0)

    @model_validator(mode="after")
    def _root_has_a_peak(self) -> Self:
        if self.kind == "inverse-sqrt" and not self.warmup:
            raise ValueError("the inverse-sqrt schedule needs a warmup above 0")
        return self

    def share_of_peak(self, spent: float) -> float:
        """The learning rate, once that share of the budget is spent, be it in minutes, steps or epochs."""
        if spent < self.warmup:
            return spent / self.warmup
        peak_until = max(self.warmup, self.hold)
        if self.kind == "constant" or spent <= peak_until:
            return 1.0
        if self.kind == "inverse-sqrt":
            return math.sqrt(peak_until / spent)
        decayed = min(1.0, (spent - peak_until) / (1 - peak_until))
        return 0.5 ** math.ceil(decayed * self.halvings) if self.kind == "halving" else 1 - decayed


class Budget(Section):
    """Training ends at the first limit that it meets."""

    minutes: float | None = Field(default=None, gt=0)
    steps: int | None = Field(default=None, gt=0)
    epochs: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if not (self.minutes or self.steps or self.epochs):
            raise ValueError("give minutes, steps or epochs")
        return self


class ValidationSettings(Section):
    times: int = Field(default=10, gt=0)  # spread evenly over the budget
    at_start: bool = False
    sentences: int = Field(default=1000, gt=0)
    metric: Literal["bleu", "chrf"] = "bleu"
    beam: int = Field(default=1, gt=0, le=64)
    patience: int = Field(default=4, ge=0)  # 0 never stops early
    average: int = Field(default=3, gt=0)


class Sampling(Section):
    tau: int = Field(default=0, ge=0)  # 0 trains with the full softmax
    negatives: int = Field(default=0, ge=0)
    reshuffle: bool = True
    whole_batches: bool = True  # the paper's partitions are of single sentences, which are batched afterwards
    correction: bool = True  # the paper takes Q for uniform, so that it cancels


class Recipe(Section):
    seed: int = Field(default=1, ge=0, lt=2**63)
    save_seconds: float = Field(default=60.0, ge=0)
    model: ModelSettings | None = None
    vocabulary: VocabularySettings = VocabularySettings()
    cleaning: Cleaning = Cleaning()
    batch: Batch = Batch()
    optimiser: OptimiserSettings = OptimiserSettings()
    schedule: Schedule = Schedule()
    budget: Budget = Budget(epochs=30)
    validation: ValidationSettings = ValidationSettings()
    sampling: Sampling = Sampling()

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        if self.sampling.tau and (self.model is None or self.model.tied != "none"):
            raise ValueError('sampling.tau updates rows apart, so it needs a new model with model.tied = "none"')
        if 0 < self.sampling.tau < 2 * self.cleaning.max_length:
            raise ValueError("sampling.tau must be at least twice cleaning.max_length")
        if self.vocabulary.candidates and self.vocabulary.kind != "words":
            raise ValueError('vocabulary.candidates needs vocabulary.kind = "words"')
        return self
