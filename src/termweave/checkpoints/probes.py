"""Probes: the sentences on which a model is measured when it is prepared. These are drawn from its vocabulary."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import regex

from termweave.checkpoints.checkpoint import Checkpoint, Frame
from termweave.checkpoints.coverage import script_of
from termweave.decoding import Tokens
from termweave.languages import Language
from termweave.search.jobs import Job
from termweave.text.subwords import WORD_START, SubwordVocabulary

_LETTERS = regex.compile(rf"{WORD_START}?\p{{L}}[\p{{L}}\p{{M}}]*")
_MARKS = regex.compile(rf"{WORD_START}?[^\p{{L}}{WORD_START}]+")
_MIXED_SCRIPTS = {"Hans": "Han", "Hant": "Han", "Jpan": "Han Hiragana Katakana", "Kore": "Hangul"}
_FEWEST_WORDS = 100


def common_words(checkpoint: Checkpoint, language: Language | None = None) -> list[int]:
    """Tokens of the source language that can stand alone, commonest first. Numbers say nothing of a language.

    One segmenter may serve many languages, so the `language` picks its own, unless it finds too few.
    """
    pieces, tokens = checkpoint.source_vocabulary.pieces, _commonest_first(checkpoint)
    letters = [token for token in tokens if _LETTERS.fullmatch(pieces[token])]
    words = [token for token in letters if pieces[token][0] == WORD_START]
    if language:
        units = words if language.spaced else letters
        own = [token for token in units if may_be_word(pieces[token].lstrip(WORD_START), language)]
        if len(own) >= _FEWEST_WORDS:
            return own
    # In a script without spaces, few tokens start a word.
    return words if len(words) > len(tokens) // 10 else letters or list(tokens)


def words_and_marks(checkpoint: Checkpoint, language: Language | None = None) -> list[int]:
    """`common_words`, with punctuation and numbers at their ranks among them."""
    pieces, words = checkpoint.source_vocabulary.pieces, set(common_words(checkpoint, language))
    return [token for token in _commonest_first(checkpoint) if token in words or _MARKS.fullmatch(pieces[token])]


def _commonest_first(checkpoint: Checkpoint) -> Sequence[int]:
    vocabulary = checkpoint.source_vocabulary
    return vocabulary.segmenter_tokens() if isinstance(vocabulary, SubwordVocabulary) else range(len(vocabulary.pieces))


def may_be_word(text: str, language: Language) -> bool:
    """By the dictionary, or without one by the script."""
    return language.is_word(text) if language.has_dictionary else bool(_script(language.code).fullmatch(text))


@cache
def _script(code: str) -> regex.Pattern[str]:
    names = _MIXED_SCRIPTS.get(script := script_of(code), script).split()
    try:
        return regex.compile("[" + "".join(rf"\p{{scx={name}}}" for name in names) + r"\p{M}]+")
    except regex.error:  # CLDR has codes for styles of writing that Unicode doesn't tell apart
        return _LETTERS


def zipf_sentences(words: list[int], count: int, length: int) -> list[Tokens]:
    weights = 1 / (np.arange(len(words)) + 10)
    drawn = np.random.default_rng(0).choice(words, (count, length), p=weights / weights.sum())
    return [tuple(sentence) for sentence in drawn.tolist()]


def probe(tokens: Tokens, frame: Frame) -> Job:
    return Job(frame.source(tokens), frame.end, 3 + 3 * len(tokens) // 2, frame.banned)
