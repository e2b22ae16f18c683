"""Finds the phrases of a corpus that can be given to a model as terms: by word alignment, or from a glossary."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from termweave.alignment.links import SoftAlignment, links, overlaps, words
from termweave.alignment.phrases import phrase_pairs
from termweave.checkpoints.checkpoint import Checkpoint
from termweave.decoding import Floats, Ints, Tokens
from termweave.glossary.finding import find_targets
from termweave.glossary.glossary import Glossary
from termweave.languages import language_of
from termweave.text.edits import span_array
from termweave.text.subwords import UNKNOWN_MARK, Span, Vocabulary, decode
from termweave.training.terms.token_alignment import TokenAligner, TokenPair

Common = tuple[Set[str], Set[str]]  # the source's function words, and the target's

_KEPT_OF_A_LENGTH = 3  # candidates in a sentence
_COMMON_SHARE = 0.1  # a word in more of the sentences than this is taken for a function word
_FEWEST_TO_BE_COMMON = 20
_JOINERS = set("-'’")


class FoundTerm(NamedTuple):
    start: int  # the source tokens, counted without the frame
    end: int
    words: int
    target: str


CorpusTerms = dict[int, list[FoundTerm]]  # by sentence


class _DecodedText:
    """Tokens as text, with their words."""

    def __init__(self, vocabulary: Vocabulary, tokens: Tokens) -> None:
        self.text, spans = decode(vocabulary, tokens)
        self.tokens, self.words = span_array(spans), words(self.text)
        self._texts = _lower_words(self.text, self.words)

    def span(self, word_range: range) -> Span:
        return int(self.words[word_range[0], 0]), int(self.words[word_range[-1], 1])

    def tokens_of(self, span: Span) -> Ints:
        return np.flatnonzero(overlaps(span_array([span]), self.tokens)[0]).astype(np.int32)

    def is_term(self, word_range: range, common: Set[str]) -> bool:
        """Whole words without numbers or punctuation, of which neither the first nor the last is `common`."""
        inside = self._texts[word_range.start : word_range.stop]
        if inside[0] in common or inside[-1] in common or not (inside[0][0].isalpha() and inside[-1][0].isalpha()):
            return False
        start, end = self.span(word_range)
        beside = self.text[start - 1 : start], self.text[end : end + 1]
        return {*_JOINERS, UNKNOWN_MARK}.isdisjoint(beside) and all(
            word[0].isalpha() or word in _JOINERS for word in inside
        )


def glossary_terms(
    pairs: Sequence[TokenPair], checkpoint: Checkpoint, glossary: Glossary, source: str, target: str
) -> Iterator[list[FoundTerm]]:
    """The entries whose target is in the translation, in any form. They are given as the glossary spells them."""
    for source_tokens, target_tokens in pairs:
        decoded = _DecodedText(checkpoint.source_vocabulary, source_tokens)
        translation, _ = decode(checkpoint.target_vocabulary, target_tokens)
        found = []
        for match in glossary.match(decoded.text, source):
            entry, tokens = match.entry, decoded.tokens_of((match.start, match.end))
            alone = (replace(entry, targets=(one,)) for one in entry.targets)
            if used := next((one for one in alone if find_targets(one, translation, target)), None):
                found.append(FoundTerm(int(tokens[0]), int(tokens[-1]) + 1, len(entry.source.split()), used.targets[0]))
        yield found


class AlignedTerms:
    """Phrase pairs that agree with a model's own word links, and that could stand in a glossary."""

    def __init__(self, aligner: TokenAligner, checkpoint: Checkpoint, source: str, target: str, max_words: int) -> None:
        self._aligner, self._checkpoint, self._max_words = aligner, checkpoint, max_words
        # Scripts without spaces are aligned a character at a time, and a word has about two.
        self._units = tuple(1 if language_of(language).spaced else 2 for language in (source, target))

    def find(self, pairs: Sequence[TokenPair], common: Common) -> Iterator[list[FoundTerm]]:
        rng = random.Random(0)
        for (source, target), weights in zip(pairs, self._aligner.attention(pairs), strict=True):
            by_length = defaultdict(list)
            for candidate in self._candidates(source, target, weights, common):
                by_length[candidate.words].append(candidate)
            kept = (rng.sample(alike, min(len(alike), _KEPT_OF_A_LENGTH)) for alike in by_length.values())
            yield [candidate for alike in kept for candidate in alike]

    def _candidates(self, source: Tokens, target: Tokens, weights: Floats, common: Common) -> Iterator[FoundTerm]:
        left = _DecodedText(self._checkpoint.source_vocabulary, source)
        right = _DecodedText(self._checkpoint.target_vocabulary, target)
        found = links(SoftAlignment(left.tokens, right.tokens, weights).between(left.words, right.words))
        for pair in phrase_pairs(found, (self._max_words + 2) * max(self._units)):
            size, target_size = -(-len(pair.source) // self._units[0]), -(-len(pair.target) // self._units[1])
            if size > self._max_words or target_size > 2 * size + 1:
                continue
            if left.is_term(pair.source, common[0]) and right.is_term(pair.target, common[1]):
                tokens = left.tokens_of(span := left.span(pair.source))
                if (left.tokens[tokens[0], 0], left.tokens[tokens[-1], 1]) == span:  # no token reaches beyond it
                    target_text = right.text[slice(*right.span(pair.target))]
                    yield FoundTerm(int(tokens[0]), int(tokens[-1]) + 1, size, target_text)


def _lower_words(text: str, spans: Ints) -> list[str]:
    return [text[start:end].lower() for start, end in spans.tolist()]


def function_words(sentences: Sequence[Tokens], vocabulary: Vocabulary) -> set[str]:
    """The words with which no term begins or ends, told by how common they are."""
    counts: Counter[str] = Counter()
    for sentence in sentences:
        text, _ = decode(vocabulary, sentence)
        counts.update(set(_lower_words(text, words(text))))
    least = max(_COMMON_SHARE * len(sentences), _FEWEST_TO_BE_COMMON)
    frequent = {word for word, count in counts.items() if count > least}
    # In a tiny language all words are frequent, and none is a function word.
    return frequent if len(frequent) < len(counts) / 2 else set()
