"""Probes: the sentences on which a model is measured when it is prepared. These are drawn from its vocabulary."""

import numpy as np
import regex

from termweave.checkpoints.checkpoint import Checkpoint, Frame
from termweave.decoding import Tokens
from termweave.search.jobs import Job
from termweave.text.subwords import WORD_START, SubwordVocabulary

_LETTERS = regex.compile(rf"{WORD_START}?\p{{L}}[\p{{L}}\p{{M}}]*")


def common_words(checkpoint: Checkpoint) -> list[int]:
    """Tokens of the source language that can stand alone, commonest first. Numbers say nothing of a language."""
    vocabulary = checkpoint.source_vocabulary
    pieces = vocabulary.pieces
    tokens = vocabulary.segmenter_tokens() if isinstance(vocabulary, SubwordVocabulary) else range(len(pieces))
    letters = [token for token in tokens if _LETTERS.fullmatch(pieces[token])]
    words = [token for token in letters if pieces[token][0] == WORD_START]
    # In a script without spaces, few tokens start a word.
    return words if len(words) > len(tokens) // 10 else letters or list(tokens)


def zipf_sentences(words: list[int], count: int, length: int) -> list[Tokens]:
    weights = 1 / (np.arange(len(words)) + 10)
    drawn = np.random.default_rng(0).choice(words, (count, length), p=weights / weights.sum())
    return [tuple(sentence) for sentence in drawn.tolist()]


def probe(tokens: Tokens, frame: Frame) -> Job:
    return Job(frame.source(tokens), frame.end, 3 + 3 * len(tokens) // 2, frame.banned)
