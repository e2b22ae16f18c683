"""Glossary entries proposed from word-aligned sentence pairs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import regex

from termweave.alignment.phrases import phrase_pairs
from termweave.glossary.grammar import FUNCTION_WORDS, Use, use_of
from termweave.glossary.tokens import takes_any_case
from termweave.languages import base, uses_spaces
from termweave.text.forms import lemma
from termweave.text.forms_table import listed_lemma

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


@dataclass(slots=True)
class _Evidence:
    translations: Counter[Key] = field(default_factory=Counter)
    as_noun: int = 0
    alone: int = 0  # occurrences that aren't the beginning of a longer run of content words


def spaced(text: str, language: str) -> str:
    """Text to align. Links join what spaces separate, so a script without them gets one after each letter."""
    return text if uses_spaces(language) else " ".join(_UNSPACED_LETTER.sub(r" \g<0> ", text).split())


class _Side:
    """Turns one language's phrases into keys, and remembers how each key was written."""

    def __init__(self, language: str) -> None:
        self.language = base(language)
        self.max_words = MAX_WORDS if uses_spaces(language) else 2 * MAX_WORDS
        self._spellings: defaultdict[Key, Counter[str]] = defaultdict(Counter)

    def key(self, words: Sequence[str], span: range) -> Key | None:
        """None for a phrase that can't be a term."""
        found = len(span) <= self.max_words and _PHRASE.fullmatch(" ".join(words[span.start : span.stop]))
        if not found or len(found[1]) < 2:
            return None
        parts = found[1].split()
        if not self.is_content(parts[0]) or not self.is_content(parts[-1]):
            return None
        key = tuple(lemma(part, self.language).lower() for part in parts)
        self._spellings[key][(" " if uses_spaces(self.language) else "").join(map(self._plain_case, parts))] += 1
        return key

    def is_content(self, word: str) -> bool:
        if self.language in FUNCTION_WORDS:
            return word.isupper() or word.lower() not in FUNCTION_WORDS[self.language]
        return len(word) > 3 or not word.islower() or not uses_spaces(self.language)

    def spelling(self, key: Key) -> str:
        """The dictionary form if the memory has it, or else the commonest."""
        spellings = self._spellings[key]
        return max(spellings, key=lambda text: (text.lower() == " ".join(key), spellings[text]))

    def _plain_case(self, word: str) -> str:
        """Without the capital that only a title or a sentence's start gave it."""
        keeps_capital = self.language == "de" and listed_lemma(word, "de")
        is_common_word = takes_any_case(word) and listed_lemma(word.lower(), self.language)
        return word.lower() if is_common_word and not keeps_capital else word


def propose(pairs: Iterable[AlignedPair], source: str, target: str, min_count: int = 2) -> list[Proposal]:
    """Each recurring source phrase with its commonest translation, the likeliest terms first."""
    sources, targets = _Side(source), _Side(target)
    evidence: defaultdict[Key, _Evidence] = defaultdict(_Evidence)
    target_counts: Counter[Key] = Counter()
    for source_words, target_words, links in pairs:
        left, right = ([_ACCESS_KEY.sub(r"\1\2", word) for word in words] for words in (source_words, target_words))
        for phrase in phrase_pairs(links, max(sources.max_words, targets.max_words)):
            if (key := sources.key(left, phrase.source)) and (translation := targets.key(right, phrase.target)):
                seen, end = evidence[key], phrase.source.stop
                seen.translations[translation] += 1
                target_counts[translation] += 1
                seen.as_noun += _is_noun(left, phrase.source, source) or _is_noun(right, phrase.target, target)
                seen.alone += end == len(left) or not left[end - 1][-1].isalpha() or not sources.is_content(left[end])
    proposals = []
    for key, seen in evidence.items():
        [(translation, count)], total = seen.translations.most_common(1), seen.translations.total()
        if count >= min_count:
            # A term recurs, keeps one translation that is its own (Dice), is a noun, and can stand alone.
            dice = 2 * count / (total + target_counts[translation])
            score = math.log(1 + count) * dice * (seen.as_noun + 0.5) / (total + 1) * (seen.alone + 1) / (total + 2)
            proposals.append(
                Proposal(sources.spelling(key), targets.spelling(translation), count, count / total, score)
            )
    return sorted(proposals, key=lambda proposal: (-proposal.score, proposal.source))


def _is_noun(words: list[str], span: range, language: str) -> bool:
    first = max(0, span.start - 2)
    context = [word.rstrip(".,:;!?") for word in words[first : span.stop + 1]]
    context = [word or "." for word in context]
    return use_of(context, span.start - first, span.stop - first - 1, False, base(language)) is Use.NOUN
