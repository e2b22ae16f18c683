"""Stands in for characters that a model lacks, much as OPUS-MT's training text was normalised."""

import unicodedata
from collections.abc import Callable

_LOOKALIKES = dict(zip("øØłŁđĐðÐıħĦ«»„“”‚‘’‹›−‐‑‒–—―", 'oOlLdDdDihH"""""' + "'''''-------", strict=True))
_LOOKALIKES |= dict(zip("。、∶《》「」『』━〈〉【】〔〕〜・", '.,:""""""-<>[][]~ ', strict=True))
_LOOKALIKES |= {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th", "ß": "ss", "®": "", "©": "", "™": ""}


def respelled(text: str, can_read: Callable[[str], bool]) -> str:
    """A character without a lookalike stays."""
    return "".join(letter if can_read(letter) else _lookalike(letter) for letter in text)


def is_invisible(letter: str) -> bool:
    """Such as a soft hyphen, or a mark of direction."""
    return unicodedata.category(letter) == "Cf"


def _lookalike(letter: str) -> str:
    if is_invisible(letter):
        return ""
    parts = [part for part in unicodedata.normalize("NFKD", letter) if not unicodedata.combining(part)]
    return _LOOKALIKES.get(letter, "".join(_LOOKALIKES.get(part, part) for part in parts) or letter)
