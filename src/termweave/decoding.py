"""The contract between models and search.

Search never sees an architecture or a vocabulary-wide matrix: it asks a `Decoding` for the best few
tokens of each hypothesis and for the scores of tokens that it names. All arrays are NumPy's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from termweave.errors import ModelError

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Tokens = tuple[int, ...]

NO_TOKEN = -1  # pads the token lists of a `Step`


def table_of(lists: Sequence[Sequence[int]]) -> Ints:
    """Lists as the rows of an array, padded with `NO_TOKEN`."""
    table = np.full((len(lists), max(map(len, lists), default=0)), NO_TOKEN, np.int32)
    for row, values in zip(table, lists, strict=True):
        row[: len(values)] = values
    return table


def stack_rows(upper: Ints, lower: Ints, padding: int = NO_TOKEN) -> Ints:
    table = np.full((len(upper) + len(lower), max(upper.shape[1], lower.shape[1])), padding, np.int32)
    table[: len(upper), : upper.shape[1]], table[len(upper) :, : lower.shape[1]] = upper, lower
    return table


def among(tokens: Ints, others: Ints) -> Flags:
    """Whether each of a row's `tokens` is one of that row's `others`."""
    found: Flags = (tokens[:, :, None] == others[:, None]).any(axis=2)
    return found


def occurrences(part: Tokens, tokens: Tokens) -> list[int]:
    """Each place where `part` starts in `tokens`."""
    return [start for start in range(len(tokens)) if tokens[start : start + len(part)] == part]


def check_ids(what: str, ids: Ints | Sequence[object], count: int, lowest: int = 0) -> None:
    """Refuse ids that are not rows of a table of `count`. A kernel would read or write whatever lies there."""
    if isinstance(ids, np.ndarray):
        ids = (int(ids.min()), int(ids.max())) if ids.size else ()
    for one in ids:
        if type(one) is not int or not lowest <= one < count:
            raise ModelError(f"{what} must be from 0 to {count - 1}, not {one!r:.40}")


@dataclass(frozen=True, slots=True)
class TermPair:
    """A term for models with term vectors: the source tokens `start:end`, and their translation."""

    start: int
    end: int
    target: Tokens
    forms: tuple[Tokens, ...] = ()  # inflections that may be written for `target`

    @property
    def accepted(self) -> tuple[Tokens, ...]:
        """Not a form that only adds an ending to another: the term is met by then, and the ending is the model's."""
        forms = dict.fromkeys((self.target, *self.forms))
        return tuple(form for form in forms if not any(form[:cut] in forms for cut in range(1, len(form))))


@dataclass(frozen=True, slots=True)
class Source:
    tokens: Tokens  # all that the encoder reads, with any task prefix and end mark
    start: Tokens  # what the decoder reads before its first free token: the start mark, then any language token
    factors: Tokens = ()  # for each token: 0 ordinary, 1 source term, 2 target term; empty means all 0
    terms: tuple[TermPair, ...] = ()
    candidates: Tokens = ()  # target tokens that an output layer with a short list must not leave out

    @property
    def term_targets(self) -> list[int]:
        return sorted({token for term in self.terms for form in (term.target, *term.forms) for token in form})


class Plugged(NamedTuple):
    """The tokens that the plug-in distribution of a model with term vectors may raise."""

    tokens: Ints  # [rows, any]
    within_term: Flags  # [rows] whether they would go on with a term that is started

    @classmethod
    def of(cls, term_targets: Ints, inference_mask: "Plugged | None" = None) -> "Plugged":
        """Each row's `Source.term_targets`, or those of them that the mask allows."""
        if inference_mask is None:
            return cls(term_targets, np.zeros(len(term_targets), bool))
        allowed = among(term_targets, inference_mask.tokens)
        return cls(np.where(allowed, term_targets, NO_TOKEN), inference_mask.within_term)


@dataclass(frozen=True, slots=True)
class Step:
    """One more token for each live row. The rows of a sentence are adjacent, and sentences keep their order."""

    parents: Ints  # [rows] the row of the previous step that each continues; a row that none continues retires
    tokens: Ints  # [rows] the token that each reads now; `Source.start` is fed this way too
    k: int
    wanted: Ints  # [rows, any] tokens whose scores search needs, even outside the top k
    banned: Ints  # [rows, any] tokens kept out of the top k; the others' scores are not renormalised
    inference_mask: Plugged | None = None


@dataclass(frozen=True, slots=True)
class Scores:
    tokens: Ints  # [rows, k] best first
    log_probs: Floats  # [rows, k]
    wanted: Floats  # [rows, any] log-probabilities of `Step.wanted`; -inf at padding
    attention: Floats  # [rows, longest source] of this step; zero past a source's end


class AlignmentLayer(NamedTuple):
    """The attention that tells where a token is aligned.

    A large Transformer looks at a token's source word as it reads that token. A small or recurrent model may look a
    step earlier, as it writes the token. Read the wrong way, all links are off by one word.
    """

    layer: int = 0
    lag: int = 0  # 1 for the step that writes the token

    def by_token(self, attention: Floats) -> Floats:
        """From a row for each step to one for each token but the last, an end mark, which is never read."""
        return attention[:-1] if self.lag else attention[1:]


@dataclass(frozen=True, slots=True)
class Scored:
    log_probs: Floats  # [target tokens]
    attention: Floats  # [layers, target tokens, source tokens] of the steps that write them, heads averaged

    def aligned(self, view: AlignmentLayer) -> Floats:
        """[target tokens but the last, source tokens]."""
        return view.by_token(self.attention[view.layer])


class Decoding(Protocol):
    """The caches of a batch in progress. Before its first step, each sentence is one row."""

    @property
    def joinable(self) -> bool:
        """Whether `join` is offered."""

    def join(self, sources: Sequence[Source]) -> None:
        """Add sentences, each as one row after those of the last step."""

    def step(self, step: Step) -> Scores: ...

    def distributions(self, step: Step) -> tuple[Floats, Floats]:
        """Advance as `step` does, but give all log-probabilities [rows, vocabulary] and the attention."""


class Model(Protocol):
    """Stateless, so threads can share it."""

    @property
    def attention_layers(self) -> int: ...

    def start(self, sources: Sequence[Source], attention_layer: int) -> Decoding: ...

    def score(self, sources: Sequence[Source], targets: Sequence[Tokens]) -> list[Scored]:
        """Forced decoding in one pass. A target follows `Source.start`, and includes its end mark."""
