"""A stored model as the rest of termweave sees it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from termweave.checkpoints.description import TransformerDescription
from termweave.checkpoints.lexicon import Lexicon
from termweave.decoding import Floats, Tokens
from termweave.text.subwords import Vocabulary


@dataclass(frozen=True, slots=True)
class Frame:
    """The tokens that a model expects around a sentence of one language pair."""

    source_prefix: Tokens
    source_suffix: Tokens
    start: Tokens  # the decoder's start mark, then any language token
    end: int
    banned: Tokens  # never part of a translation: padding, language tokens and other marks

    @property
    def key(self) -> str:
        """Names what is cached for one language pair of a model."""
        return "-".join(map(str, self.source_prefix + self.source_suffix + self.start))


@dataclass(frozen=True, slots=True)
class RecurrentDescription:
    architecture: str
    settings: Mapping[str, Any]  # as stored; the model's own module gives them meaning


TermMethod = Literal["switch", "append", "termmind", "vectors"]


@dataclass(frozen=True, slots=True)
class LearnedTerms:
    """How a model was trained to be given terms."""

    method: TermMethod
    inference_mask: bool = False  # vectors: the plug-in distribution raises only the tokens that may come next
    marks: Tokens = ()  # termmind: the source tokens around a term


@dataclass(frozen=True, slots=True)
class Checkpoint:
    name: str
    fingerprint: str  # changes when the weights do; names what is cached for this model
    description: TransformerDescription | RecurrentDescription
    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    pairs: tuple[tuple[str, str], ...]  # the (source, target) languages that it covers
    frame: Callable[[str, str], Frame]  # raises ModelError for a pair that it doesn't cover
    weights: Callable[[], Mapping[str, Floats]]  # read on demand: a prepared engine doesn't need them
    lexicon: Lexicon | None = None
    terms: LearnedTerms | None = None
