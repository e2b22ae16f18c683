"""Training examples with terms, which are drawn anew each time that a sentence is seen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from termweave.backends.local.direction import GivenTerm, give_terms, term_tokens
from termweave.checkpoints.checkpoint import Checkpoint
from termweave.decoding import Plugged, Tokens, occurrences, table_of
from termweave.languages import language_of
from termweave.languages.casing import capitalised
from termweave.search.constraints import Automaton, Constraint
from termweave.text.subwords import WORD_START, Vocabulary, decode
from termweave.training.learner import Example
from termweave.training.recipes.finetuning import TermSettings
from termweave.training.terms.finding import FoundTerm


def draw_terms(candidates: Sequence[FoundTerm], most: int, rng: np.random.Generator) -> list[FoundTerm]:
    """From one to `most` terms that don't overlap. Each length on offer is as likely as another."""
    left, drawn = list(candidates), []
    for _ in range(rng.integers(1, most + 1)):
        if not left:
            break
        lengths = sorted({candidate.words for candidate in left})
        length = lengths[rng.integers(len(lengths))]
        alike = [candidate for candidate in left if candidate.words == length]
        drawn.append(chosen := alike[rng.integers(len(alike))])
        left = [other for other in left if other.end <= chosen.start or other.start >= chosen.end]
    return sorted(drawn)


def plugged_tokens(examples: Iterable[Example], masked: bool) -> Plugged:
    """A row for each target token, with or without the inference mask."""
    rows: list[tuple[Sequence[int], bool]] = []
    for source, target in examples:
        if not masked or not source.terms:
            rows += [(source.term_targets, False)] * len(target)
            continue
        no_word_continues = np.zeros(1 + max(source.term_targets), bool)
        automaton = Automaton([Constraint(term.accepted) for term in source.terms], (), no_word_continues)
        moves = automaton.moves(0)
        for token in target:
            rows.append((moves.expected, moves.within_phrase))
            moves = automaton.moves(moves.after(token).state)
    tokens, within_term = zip(*rows, strict=True)
    return Plugged(table_of(tokens), np.array(within_term))


def cut_around(term: str, target: Tokens, vocabulary: Vocabulary, language: str) -> Tokens:
    """The same translation, with the term in the tokens that it has by itself.

    In a script without spaces, subwords reach across the edges of about a third of all terms.
    """
    if language_of(language).spaced:
        return target
    text, spans = decode(vocabulary, target)
    if text.count(term) != 1:
        return target
    start, end = text.index(term), text.index(term) + len(term)
    held = [place for place, (first, last) in enumerate(spans) if first < end and last > start]
    before, after = text[spans[held[0]][0] : start], text[end : spans[held[-1]][1]]
    opens_word = vocabulary.pieces[target[held[0]]].startswith(WORD_START)
    opening = vocabulary.encode(before).tokens if opens_word else term_tokens(vocabulary, before, language)
    closing = term_tokens(vocabulary, after, language)
    return target[: held[0]] + opening + term_tokens(vocabulary, term, language) + closing + target[held[-1] + 1 :]


def targets_by_length(candidates: Iterable[FoundTerm]) -> dict[int, list[str]]:
    """Each distinct target once, so that a rare one is drawn as often as a common one."""
    targets = defaultdict(set)
    for candidate in candidates:
        targets[candidate.words].add(candidate.target)
    return {words: sorted(alike) for words, alike in targets.items()}


@dataclass(frozen=True, slots=True)
class TermSampler:
    checkpoint: Checkpoint
    settings: TermSettings
    language: str  # the target's
    offset: int  # the length of the frame's prefix
    substitutes: Mapping[int, Sequence[str]] = field(default_factory=dict)  # by the words of their source terms

    def with_terms(self, example: Example, candidates: Sequence[FoundTerm], rng: np.random.Generator) -> Example:
        """A framed example, as the model's method shows it with some of the candidates, or with none."""
        learned, (source, target) = self.checkpoint.terms, example
        if learned is None or not candidates or rng.random() >= self.settings.share:
            return example
        terms = []
        for term in draw_terms(candidates, self.settings.most, rng):
            target = cut_around(term.target, target, self.checkpoint.target_vocabulary, self.language)
            other = self._substitute(term, source.tokens[self.offset :], rng)
            changed = self._replaced(term.target, other, target) if other else ()
            text, target = (other, changed) if changed else (self._spelling(term.target, rng), target)
            forms = (text, *language_of(self.language).forms(text)) if learned.inflected else (text,)
            terms.append(GivenTerm(self.offset + term.start, self.offset + term.end, forms))
        annotated, pairs = give_terms(source.tokens, terms, self.checkpoint, self.language)
        return Example(replace(source, tokens=annotated.tokens, factors=annotated.factors, terms=pairs), target)

    def _substitute(self, term: FoundTerm, source: Tokens, rng: np.random.Generator) -> str:
        """At times another term's target, or the term's own source words; else nothing.

        A model would write most aligned terms unasked. These teach it to obey a glossary that it disagrees with.
        """
        if self.settings.untranslated and rng.random() < self.settings.untranslated:
            own = decode(self.checkpoint.source_vocabulary, source[term.start : term.end])[0].strip()
            return capitalised(own) if term.target[0].isupper() else own
        alike = self.substitutes.get(term.words)
        return alike[int(rng.integers(len(alike)))] if alike and rng.random() < self.settings.substituted else ""

    def _replaced(self, term: str, substitute: str, target: Tokens) -> Tokens:
        """The translation with the substitute in the term's place, or nothing unless that is a single one."""
        old, new = (term_tokens(self.checkpoint.target_vocabulary, text, self.language) for text in (term, substitute))
        starts = occurrences(old, target)
        return target[: starts[0]] + new + target[starts[0] + len(old) :] if len(starts) == 1 else ()

    def _spelling(self, target: str, rng: np.random.Generator) -> str:
        """A glossary gives dictionary forms, which the model must learn to inflect."""
        if target.isalpha() and rng.random() < self.settings.dictionary_form:
            return language_of(self.language).lemma(target)
        return target
