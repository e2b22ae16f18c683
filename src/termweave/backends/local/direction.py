"""A model's use for one language pair: from requests to search jobs, and from their tokens back to text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from termweave.alignment.links import SoftAlignment, overlaps
from termweave.backends.protocol import Phrase, Request
from termweave.checkpoints.checkpoint import Checkpoint, Frame
from termweave.decoding import Floats, Ints, Model, Source, TermPair, Tokens, occurrences
from termweave.glossary.annotation import Annotated, annotate
from termweave.languages import Language, language_of
from termweave.languages.casing import capitalised
from termweave.search.allocators import Allocator
from termweave.search.constraints import Constraint
from termweave.search.jobs import Job
from termweave.text.edits import span_array
from termweave.text.subwords import BYTE_PIECES, Span, Vocabulary

_MOST_FORMS = 12  # of a required phrase


class GivenTerm(NamedTuple):
    start: int  # its source tokens
    end: int
    forms: Sequence[str]  # of its target; the model reads the first


@dataclass(frozen=True, eq=False)
class Direction:
    checkpoint: Checkpoint  # of an ensemble, the first member's
    model: Model
    frame: Frame
    target: Language

    def framed(self, tokens: Tokens) -> Source:
        """The model's input. A word that is copied must not be missed by an output layer that skips tokens."""
        frame, lexicon, shared = self.frame, self.checkpoint.lexicon, self._shares_vocabulary
        candidates = lexicon.candidates(tokens) if lexicon else tuple(dict.fromkeys(tokens)) if shared else ()
        tokens = frame.source_prefix + tokens + frame.source_suffix
        if shortlist := self.checkpoint.shortlist:
            candidates = shortlist.candidates(tokens, (*candidates, frame.end))
        return Source(tokens, frame.start, candidates=candidates)

    def alignment(self, source: Ints, target: Iterable[Span], attention: Floats) -> SoftAlignment:
        """From attention over the framed source."""
        first = len(self.frame.source_prefix)
        return SoftAlignment(source, span_array(target), attention[:, first : first + len(source)])

    @cached_property
    def _shares_vocabulary(self) -> bool:
        return self.checkpoint.source_vocabulary.pieces == self.checkpoint.target_vocabulary.pieces

    @cached_property
    def _unknown_makers(self) -> Tokens:
        """The unknown token, and bytes that may not add up to a character."""
        vocabulary = self.checkpoint.target_vocabulary
        partial = (token for token, piece in enumerate(vocabulary.pieces) if not BYTE_PIECES.get(piece, b"").isascii())
        return vocabulary.unknown, *partial

    @cached_property
    def continues_word(self) -> NDArray[np.bool_]:
        pieces = self.checkpoint.target_vocabulary.pieces
        return np.array([self.target.continues_word(piece) for piece in pieces])

    def job_for(self, request: Request) -> tuple[Job, Ints]:
        """The job, and for each token within its source's frame, its span in the request's text."""
        (source, spans), vocabulary = self._source(request), self.checkpoint.target_vocabulary
        if required := [phrase for phrase in request.phrases if phrase.required]:
            constraints, allocator = [self._constraint(phrase, request.text) for phrase in required], request.allocator
        else:  # only followed, for the inference mask
            constraints, allocator = [Constraint(pair.accepted) for pair in source.terms], Allocator.PLAIN
        constraints = [one for one in constraints if one.alternatives and all(one.alternatives)]
        needed = [tokens for constraint in constraints for tokens in constraint.alternatives]
        prefix = vocabulary.encode(request.prefix).tokens if request.prefix else ()
        if self.checkpoint.lexicon or self.checkpoint.shortlist or source.terms:
            # With two vocabularies, a name or a stand-in is copied in other tokens than it was read in.
            copied = vocabulary.encode(request.text).tokens if self.checkpoint.shortlist else ()
            if missing := {*copied, *prefix, *chain(*needed)}.difference(source.candidates):
                source = replace(source, candidates=(*source.candidates, *sorted(missing)))
        # A ban on "Mail" must not rule out the term "Mailbox".
        needed += self._spellings(phrase.forms[0] for phrase in request.phrases if request.forbidden)
        banned_words = self._spellings(one for text in sorted(request.forbidden) for one in (text, capitalised(text)))
        job = Job(
            source,
            self.frame.end,
            longest_translation(len(spans)),
            self.frame.banned + (self._unknown_makers if request.without_unknown else ()),
            tuple(constraints),
            tuple(word for word in banned_words if not any(occurrences(word, tokens) for tokens in needed)),
            allocator,
            request.n_best,
            prefix=prefix,
        )
        return job, spans

    def _source(self, request: Request) -> tuple[Source, Ints]:
        """The text's tokens, with the given terms in the way that the model has learned."""
        checkpoint, learned, offset = self.checkpoint, self.checkpoint.terms, len(self.frame.source_prefix)
        encoded = checkpoint.source_vocabulary.encode(request.text)
        spans, given = span_array(encoded.spans), [phrase for phrase in request.phrases if phrase.given]
        if not learned or not given:
            return self.framed(encoded.tokens), spans
        terms: list[GivenTerm] = []
        term_spans = []
        for phrase in given:
            own = np.flatnonzero(overlaps(spans, span_array([phrase.span])))
            # Without spaces, one token may reach into two terms.
            if len(own := own[own >= (terms[-1].end if terms else 0)]):
                forms = phrase.forms if phrase.span[0] else tuple(map(capitalised, phrase.forms))
                terms.append(GivenTerm(int(own[0]), int(own[-1]) + 1, forms))
                term_spans.append(phrase.span)
        annotated, pairs = give_terms(encoded.tokens, terms, checkpoint, self.target.code)
        factors = annotated.factors and (0,) * offset + annotated.factors + (0,) * len(self.frame.source_suffix)
        pairs = tuple(replace(pair, start=pair.start + offset, end=pair.end + offset) for pair in pairs)
        origins = span_array(spans[origin] if origin >= 0 else term_spans[~origin] for origin in annotated.origins)
        return replace(self.framed(annotated.tokens), factors=factors, terms=pairs), origins

    def _constraint(self, phrase: Phrase, text: str) -> Constraint:
        start, forms = phrase.span[0], phrase.forms[:_MOST_FORMS]
        forms += tuple(map(capitalised, forms)) if start < 2 else ()
        return Constraint(self._spellings(forms, attached=bool(text[start - 1 : start].strip())), whole_word=True)

    def _spellings(self, texts: Iterable[str], attached: bool = False) -> tuple[Tokens, ...]:
        vocabulary, texts = self.checkpoint.target_vocabulary, list(texts)
        found: Sequence[Tokens] = [vocabulary.encode(text).tokens for text in texts]
        if attached or self.target.has_proclitics or not self.target.spaced:
            found = [*found, *(_attached(vocabulary, text) for text in texts)]
        return tuple(filter(None, dict.fromkeys(found)))


def longest_translation(source_tokens: int) -> int:
    return 5 * source_tokens // 2 + 12


def give_terms(
    tokens: Tokens, terms: Sequence[GivenTerm], checkpoint: Checkpoint, language: str
) -> tuple[Annotated, tuple[TermPair, ...]]:
    """A source and its term vectors, as the model has learned to read them. For training and translation alike."""
    learned = checkpoint.terms
    assert learned is not None
    in_source = terms if learned.method != "vectors" or learned.switched else ()
    written = [
        TermPair(start, end, term_tokens(checkpoint.source_vocabulary, forms[0], language))
        for start, end, forms in in_source
    ]
    if learned.method != "vectors":
        return annotate(tokens, written, learned.method, learned.marks), ()
    annotated, pairs = annotate(tokens, written, "switch"), []
    for index, (start, end, forms) in enumerate(terms):
        places = [place for place, origin in enumerate(annotated.origins) if origin == ~index or start <= origin < end]
        kept = forms[: _MOST_FORMS if learned.inflected else 1]
        target, *others = (term_tokens(checkpoint.target_vocabulary, form, language) for form in kept)
        if places and target:
            pairs.append(TermPair(places[0], places[-1] + 1, target, tuple(others)))
    return annotated, tuple(pairs)


def term_tokens(vocabulary: Vocabulary, text: str, language: str) -> Tokens:
    return vocabulary.encode(text).tokens if language_of(language).spaced else _attached(vocabulary, text)


def _attached(vocabulary: Vocabulary, text: str) -> Tokens:
    """The tokens of `text` where no space is before it."""
    encoded = vocabulary.encode(f"({text}")
    if any(start < 1 < end for start, end in encoded.spans):
        return vocabulary.encode(text).tokens
    return tuple(token for token, (_, end) in zip(encoded.tokens, encoded.spans, strict=True) if end > 1)
