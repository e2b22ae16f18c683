"""Glossary entries proposed from word-aligned sentence pairs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from termweave.alignment.phrases import phrase_pairs
from termweave.languages import language_of
from termweave.languages.grammar import Use
from termweave.languages.tokens import takes_any_case

MAX_WORDS = 4

AlignedPair = tuple[Sequence[str], Sequence[str], Iterable[tuple[int, int]]]
Key = tuple[str, ...]  # a phrase's lemmas, in lower case

# Punctuation may stand around a phrase, but not within it. Digits, placeholders and markup are no part of a term.
_PHRASE = regex.compile(
    r"""[("'“„«‘¿¡]*(?:\p{L}{1,2}['’])?(\p{L}[\p{L}\p{M}'’ -]*(?<=[\p{L}\p{M}]))[)"'”“»’.,:;!?…]*"""
)
_ACCESS_KEY = regex.compile(r"^([^_&]*)[_&](?=\p{L})([^_&]*)$")
_UNSPACED_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー、。，]\p{M}*")


@dataclass(frozen=True, slots=True)
class Proposal:
    source: str
    target: str
    count: int  # how often the source was translated so
    agreement: float  # that, as a share of all its aligned translations
    score: float


class Ngram(NamedTuple):
    key: Key
    text: str

    @property
    def is_dictionary_form(self) -> bool:
        return self.text.lower() == " ".join(self.key)


@dataclass(slots=True)
class _Evidence:
    translations: Counter[tuple[Ngram, Ngram]] = field(default_factory=Counter)
    as_noun: int = 0
    alone: int = 0  # occurrences that aren't the beginning of a longer run of content words


def spaced(text: str, language: str) -> str:
    """Text to align. Links join what spaces separate, so a script without them gets one after each letter."""
    return text if language_of(language).spaced else " ".join(_UNSPACED_LETTER.sub(r" \g<0> ", text).split())


class _Side:
    """Reads one language's phrases."""

    def __init__(self, language: str) -> None:
        self.language = language_of(language)
        self.max_words = MAX_WORDS if language_of(language).spaced else 2 * MAX_WORDS

    def phrase(self, words: Sequence[str], span: range) -> Ngram | None:
        """None for a phrase that can't be a term."""
        found = len(span) <= self.max_words and _PHRASE.fullmatch(" ".join(words[span.start : span.stop]))
        if not found or len(found[1]) < 2:
            return None
        parts = found[1].split()
        if not self.is_content(parts[0]) or not self.is_content(parts[-1]):
            return None
        key = tuple(self.language.lemma(part).lower() for part in parts)
        return Ngram(key, (" " if self.language.spaced else "").join(map(self._plain_case, parts)))

    def is_content(self, word: str) -> bool:
        if self.language.function_words:
            return word.isupper() or word.lower() not in self.language.function_words
        return len(word) > 3 or not word.islower() or not self.language.spaced

    def _plain_case(self, word: str) -> str:
        """Without the capital that only a title or a sentence's start gave it."""
        keeps_capital = self.language.capitalises_nouns and self.language.listed(word)
        is_common_word = takes_any_case(word) and self.language.listed(word.lower())
        return word.lower() if is_common_word and not keeps_capital else word


def propose(pairs: Iterable[AlignedPair], source: str, target: str, min_count: int = 2) -> list[Proposal]:
    """Each recurring source phrase with its commonest translation, the likeliest terms first."""
    sources, targets = _Side(source), _Side(target)
    evidence: defaultdict[Key, _Evidence] = defaultdict(_Evidence)
    target_counts: Counter[Key] = Counter()
    for source_words, target_words, links in pairs:
        left, right = ([_ACCESS_KEY.sub(r"\1\2", word) for word in words] for words in (source_words, target_words))
        for pair in phrase_pairs(links, max(sources.max_words, targets.max_words)):
            if (term := sources.phrase(left, pair.source)) and (translation := targets.phrase(right, pair.target)):
                seen, end = evidence[term.key], pair.source.stop
                seen.translations[term, translation] += 1
                target_counts[translation.key] += 1
                seen.as_noun += _is_noun(left, pair.source, source) or _is_noun(right, pair.target, target)
                seen.alone += end == len(left) or not left[end - 1][-1].isalpha() or not sources.is_content(left[end])
    proposals = (_best(seen, target_counts) for seen in evidence.values() if seen.translations.total() >= min_count)
    frequent = (proposal for proposal in proposals if proposal.count >= min_count)
    return sorted(frequent, key=lambda proposal: (-proposal.score, proposal.source))


def _best(seen: _Evidence, target_counts: Counter[Key]) -> Proposal:
    [(key, count)] = Counter(translation.key for _, translation in seen.translations.elements()).most_common(1)
    # Both sides are spelled as one sentence had them, so that they agree in number.
    term, translation = max(
        (pair for pair in seen.translations if pair[1].key == key),
        key=lambda pair: (pair[0].is_dictionary_form, pair[1].is_dictionary_form, seen.translations[pair]),
    )
    # A term recurs, keeps one translation that is its own (Dice), is a noun, and can stand alone.
    total = seen.translations.total()
    dice = 2 * count / (total + target_counts[key])
    score = math.log(1 + count) * dice * (seen.as_noun + 0.5) / (total + 1) * (seen.alone + 1) / (total + 2)
    return Proposal(term.text, translation.text, count, count / total, score)


def _is_noun(words: list[str], span: range, language: str) -> bool:
    first = max(0, span.start - 2)
    context = [word.rstrip(".,:;!?") or "." for word in words[first : span.stop + 1]]
    return language_of(language).use_of(context, span.start - first, span.stop - first - 1, False) is Use.NOUN
