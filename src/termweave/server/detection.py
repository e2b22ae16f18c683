"""Which language a text is in, where a client doesn't say."""

import threading
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple

from termweave.checkpoints.coverage import closest
from termweave.languages.codes import recognise

_SAMPLE = 2000  # characters
_SURE = 0.5  # no English line of the tuning sets passes this for another language
_loading = threading.Lock()


class Guess(NamedTuple):
    language: str
    confidence: float  # from 0 to 1


def detect(texts: Sequence[str], expected: Collection[str]) -> list[Guess]:
    """Short texts are often misjudged, so one whose language is unsure gets that of all the texts together."""
    if len(texts) == 1:
        return [_guess(texts[0], expected)]
    common = _guess("\n".join(text[:200] for text in texts), expected)
    guesses = (_guess(text, expected) for text in texts)
    return [guess if guess.confidence >= _SURE else common for guess in guesses]


def _guess(text: str, expected: Collection[str]) -> Guess:
    with _loading:
        identifier = _identifier()
    ranking = [Guess(*found) for found in identifier.rank(text[:_SAMPLE])]
    best = ranking[0]
    if best.confidence >= _SURE and best.language != "zxx" and (known := recognise(best.language)):
        return Guess(closest(known, expected) or known, best.confidence)
    likely = (Guess(ours, guess.confidence) for guess in ranking if (ours := closest(guess.language, expected)))
    return next(likely, Guess(next(iter(expected)), 0.0))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
