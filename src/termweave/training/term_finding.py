"""Finds the phrases of a corpus that can be given to a model as terms: by word alignment, or from a glossary."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from termweave.alignment.links import Attention, links, overlaps, words
from termweave.alignment.phrases import phrase_pairs
from termweave.checkpoints.checkpoint import Checkpoint
from termweave.decoding import Floats, Ints, Tokens
from termweave.glossary.finding import find_targets
from termweave.glossary.glossary import Glossary
from termweave.languages import uses_spaces
from termweave.text.edits import span_array
from termweave.text.subwords import UNKNOWN_MARK, Span, Vocabulary, decode
from termweave.translation.direction import Direction

TokenPair = tuple[Tokens, Tokens]

_BATCH = 64
_KEPT_OF_A_LENGTH = 3  # candidates in a sentence
_COMMON_SHARE = 0.1  # a word in more of the sentences than this is taken for a function word
_FEWEST_TO_BE_COMMON = 20
_JOINERS = set("-'’")


class Candidate(NamedTuple):
    start: int  # the source tokens, counted without the frame
    end: int
    words: int
    target: str


Candidates = dict[int, list[Candidate]]  # by sentence


class _Spelled:
    """Tokens as text, with their words."""

    def __init__(self, vocabulary: Vocabulary, tokens: Tokens) -> None:
        self.text, spans = decode(vocabulary, tokens)
        self.tokens, self.words = span_array(spans), words(self.text)

    def span(self, word_range: range) -> Span:
        return int(self.words[word_range[0], 0]), int(self.words[word_range[-1], 1])

    def tokens_of(self, span: Span) -> Ints:
        return np.flatnonzero(overlaps(span_array([span]), self.tokens)[0]).astype(np.int32)

    def is_term(self, span: Span) -> bool:
        """Whole words, without numbers or punctuation."""
        start, end = span
        phrase = self.text[start:end]
        beside = {self.text[start - 1 : start], self.text[end : end + 1], phrase[0], phrase[-1]}
        inside = words(phrase).tolist()
        marks = {phrase[first:last] for first, last in inside if not phrase[first].isalpha()}
        return marks <= _JOINERS and beside.isdisjoint(_JOINERS) and UNKNOWN_MARK not in phrase


def glossary_terms(
    pairs: Sequence[TokenPair], checkpoint: Checkpoint, glossary: Glossary, source: str, target: str
) -> Iterator[list[Candidate]]:
    """The entries whose target is in the translation, in any form. They are given as the glossary spells them."""
    for source_tokens, target_tokens in pairs:
        spelled = _Spelled(checkpoint.source_vocabulary, source_tokens)
        translation, _ = decode(checkpoint.target_vocabulary, target_tokens)
        found = []
        for match in glossary.match(spelled.text, source):
            entry, tokens = match.entry, spelled.tokens_of((match.start, match.end))
            alone = (replace(entry, targets=(one,)) for one in entry.targets)
            if used := next((one for one in alone if find_targets(one, translation, target)), None):
                found.append(Candidate(int(tokens[0]), int(tokens[-1]) + 1, len(entry.source.split()), used.targets[0]))
        yield found


class AlignedTerms:
    """Phrase pairs that agree with a model's own word links, and that could stand in a glossary."""

    def __init__(self, aligner: Direction, checkpoint: Checkpoint, max_words: int) -> None:
        """The pairs are in the vocabularies of `checkpoint`, which may have more tokens than the aligner knows."""
        self._aligner, self._checkpoint, self._max_words = aligner, checkpoint, max_words
        # Scripts without spaces are aligned a character at a time, and a word has about two.
        self._units = tuple(1 if uses_spaces(language) else 2 for language in (aligner.source, aligner.target))

    def find(self, pairs: Sequence[TokenPair], common: Set[str]) -> Iterator[list[Candidate]]:
        aligner, frame, chance = self._aligner, self._aligner.frame, random.Random(0)
        for first in range(0, len(pairs), _BATCH):
            batch = pairs[first : first + _BATCH]
            scored = aligner.model.score(
                [aligner.framed(_known(source, aligner.checkpoint.source_vocabulary)) for source, _ in batch],
                [(*_known(target, aligner.checkpoint.target_vocabulary), frame.end) for _, target in batch],
            )
            for (source, target), result in zip(batch, scored, strict=True):
                weights = result.attention[aligner.attention_layer, :-1, len(frame.source_prefix) :][:, : len(source)]
                by_length = defaultdict(list)
                for candidate in self._candidates(source, target, weights, common):
                    by_length[candidate.words].append(candidate)
                kept = (chance.sample(alike, min(len(alike), _KEPT_OF_A_LENGTH)) for alike in by_length.values())
                yield [candidate for alike in kept for candidate in alike]

    def _candidates(self, source: Tokens, target: Tokens, weights: Floats, common: Set[str]) -> Iterator[Candidate]:
        left = _Spelled(self._checkpoint.source_vocabulary, source)
        right = _Spelled(self._checkpoint.target_vocabulary, target)
        found = links(Attention(left.tokens, right.tokens, weights).between(left.words, right.words))
        source_words = [left.text[start:end].lower() for start, end in left.words.tolist()]
        for pair in phrase_pairs(found, (self._max_words + 2) * max(self._units)):
            size, target_size = (
                -(-len(side) // units) for side, units in zip((pair.source, pair.target), self._units, strict=True)
            )
            ends = source_words[pair.source[0]], source_words[pair.source[-1]]
            if size > self._max_words or target_size > 2 * size + 1 or not common.isdisjoint(ends):
                continue
            span, target_span = left.span(pair.source), right.span(pair.target)
            if left.is_term(span) and right.is_term(target_span):
                tokens = left.tokens_of(span)
                if (left.tokens[tokens[0], 0], left.tokens[tokens[-1], 1]) == span:  # no token reaches beyond it
                    yield Candidate(int(tokens[0]), int(tokens[-1]) + 1, size, right.text[slice(*target_span)])


def _known(tokens: Tokens, vocabulary: Vocabulary) -> Tokens:
    return tuple(token if token < len(vocabulary.pieces) else vocabulary.unknown for token in tokens)


def common_words(pairs: Sequence[TokenPair], vocabulary: Vocabulary) -> set[str]:
    """The source's function words, with which no term begins or ends."""
    counts: Counter[str] = Counter()
    for source, _ in pairs:
        text = decode(vocabulary, source)[0].lower()
        counts.update({text[start:end] for start, end in words(text).tolist()})
    least = max(_COMMON_SHARE * len(pairs), _FEWEST_TO_BE_COMMON)
    frequent = {word for word, count in counts.items() if count > least}
    # In a tiny language all words are frequent, and none is a function word.
    return frequent if len(frequent) < len(counts) / 2 else set()
