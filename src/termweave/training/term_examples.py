"""Training examples with terms, which are drawn anew each time that a sentence is seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from termweave.checkpoints.checkpoint import Checkpoint
from termweave.decoding import Source, TermPair, Tokens
from termweave.glossary.annotation import annotate
from termweave.search.constraints import Automaton, Constraint
from termweave.text.forms import lemma
from termweave.training.finetuning_recipe import TermSettings
from termweave.training.term_finding import Candidate
from termweave.translation.plans import term_tokens


def draw_terms(candidates: Sequence[Candidate], most: int, rng: np.random.Generator) -> list[Candidate]:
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


def plugged_tokens(source: Source, target: Tokens, masked: bool) -> list[Tokens]:
    """Before each target token, those that the plug-in distribution may raise, as search works them out."""
    if not masked or not source.terms:
        return [tuple(token for term in source.terms for token in term.target)] * len(target)
    no_word_continues = np.zeros(1 + max(max(term.target) for term in source.terms), bool)
    automaton = Automaton([Constraint((term.target,)) for term in source.terms], (), no_word_continues)
    state, plugged = 0, []
    for token in target:
        moves = automaton.moves(state)
        plugged.append(moves.expected)
        state = moves.outcomes[2 + moves.special.index(token) if token in moves.special else 0][0]
    return plugged


@dataclass(frozen=True, slots=True)
class TermSampler:
    checkpoint: Checkpoint
    settings: TermSettings
    language: str  # the target's
    offset: int  # the length of the frame's prefix

    def with_terms(self, source: Source, candidates: Sequence[Candidate], rng: np.random.Generator) -> Source:
        """A framed source, as the model's method shows it with some of the candidates, or with none."""
        learned = self.checkpoint.terms
        if learned is None or not candidates or rng.random() >= self.settings.share:
            return source
        as_vectors = learned.method == "vectors"
        vocabulary = self.checkpoint.target_vocabulary if as_vectors else self.checkpoint.source_vocabulary
        terms = tuple(
            TermPair(self.offset + term.start, self.offset + term.end, tokens)
            for term in draw_terms(candidates, self.settings.most, rng)
            if (tokens := term_tokens(vocabulary, self._spelling(term.target, rng), self.language))
        )
        if learned.method == "vectors":
            return replace(source, terms=terms)
        annotated = annotate(source.tokens, terms, learned.method, learned.marks)
        return replace(source, tokens=annotated.tokens, factors=annotated.factors)

    def _spelling(self, target: str, rng: np.random.Generator) -> str:
        """A glossary gives dictionary forms, which the model must learn to inflect."""
        if target.isalpha() and rng.random() < self.settings.dictionary_form:
            return lemma(target, self.language)
        return target
