"""A stored model as the rest of termweave sees it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from termweave.checkpoints.coverage import covering_pair
from termweave.checkpoints.description import TransformerDescription
from termweave.checkpoints.lexicon import Lexicon
from termweave.checkpoints.shortlist import Shortlist
from termweave.decoding import Floats, Source, Tokens, check_ids
from termweave.errors import ModelError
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

    def source(self, tokens: Tokens) -> Source:
        return Source(self.source_prefix + tokens + self.source_suffix, self.start)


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
    inflected: bool = False  # vectors: the plug-in distribution raises any form of a term
    switched: bool = False  # vectors: a term's target also takes the place of its source words


@dataclass(frozen=True, slots=True)
class Checkpoint:
    name: str
    fingerprint: str  # changes when the weights do; names what is cached for this model
    description: TransformerDescription | RecurrentDescription
    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    pairs: tuple[tuple[str, str], ...]  # the (source, target) languages that it covers
    frames: Callable[[str, str], Frame]  # for one of `pairs`
    weights: Callable[[], Mapping[str, Floats]]  # read on demand: a prepared engine doesn't need them
    lexicon: Lexicon | None = None
    terms: LearnedTerms | None = None
    shortlist: Shortlist | None = None  # fits only the weights that it came with, so a model folder doesn't keep it

    @property
    def transformer(self) -> TransformerDescription:
        if not isinstance(self.description, TransformerDescription):
            raise ModelError(f"{self.name} is a recurrent model; only Transformers can be fine-tuned or quantised")
        return self.description

    def frame(self, source: str, target: str) -> Frame:
        """Refuses a pair that the model doesn't cover."""
        frame = self.frames(*covering_pair(self.name, self.pairs, source, target))
        if not frame.start:
            raise ModelError(f"{self.name}: has no start token")
        for what, ids, vocabulary in (
            ("a token around the source", (*frame.source_prefix, *frame.source_suffix), self.source_vocabulary),
            ("the start token", frame.start, self.target_vocabulary),
            ("the end token", [frame.end], self.target_vocabulary),
            ("a padding or language token", frame.banned, self.target_vocabulary),
        ):
            check_ids(f"{self.name}: {what}", ids, len(vocabulary.pieces))
        return frame

    def check(self) -> None:
        """Refuse vocabularies, a lexicon or a term method that don't fit the network."""
        sizes = len(self.source_vocabulary.pieces), len(self.target_vocabulary.pieces)
        network = self.description
        if isinstance(network, TransformerDescription) and sizes != network.vocabulary_sizes:
            raise ModelError(f"{self.name}: its vocabularies have {sizes} tokens, not {network.vocabulary_sizes}")
        for vocabulary in (self.source_vocabulary, self.target_vocabulary):
            check_ids(f"{self.name}: the unknown token", [vocabulary.unknown], len(vocabulary.pieces))
        if self.lexicon:
            self.lexicon.check(self.name, *sizes)
        if self.terms:
            check_ids(f"{self.name}: a token around a term", self.terms.marks, sizes[0])
            if self.terms.method not in get_args(TermMethod):
                raise ModelError(f"{self.name}: has the unknown term method {self.terms.method!r}")
            if self.terms.method == "termmind" and len(self.terms.marks) != 4:
                raise ModelError(f"{self.name}: needs four tokens around a term, not {len(self.terms.marks)}")
        if not self.pairs:
            raise ModelError(f"{self.name}: names no language pair")
        self.frame(*self.pairs[0])
