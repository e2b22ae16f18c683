"""Made-up sentences from a model's own vocabulary, with which it is studied without any data from the user."""

import numpy as np

from termweave.checkpoints.checkpoint import Checkpoint, Frame
from termweave.decoding import Source, Tokens
from termweave.search.jobs import Job
from termweave.text.subwords import WORD_START


def common_words(checkpoint: Checkpoint) -> list[int]:
    """Source tokens that can stand alone. Vocabularies list the commonest first."""
    pieces = checkpoint.source_vocabulary.pieces
    words = [token for token, piece in enumerate(pieces) if piece[:1] == WORD_START and piece[1:].isalnum()]
    # In a script without spaces, few tokens start a word.
    return words if len(words) > len(pieces) // 10 else [t for t, piece in enumerate(pieces) if piece[-1:].isalnum()]


def zipf_sentences(words: list[int], count: int, length: int) -> list[Tokens]:
    weights = 1 / (np.arange(len(words)) + 10)
    drawn = np.random.default_rng(0).choice(words, (count, length), p=weights / weights.sum())
    return [tuple(sentence) for sentence in drawn.tolist()]


def probe(tokens: Tokens, frame: Frame) -> Job:
    source = Source(frame.source_prefix + tokens + frame.source_suffix, frame.start)
    return Job(source, frame.end, 3 + 3 * len(tokens) // 2, frame.banned)
