"""Which sentence pairs are fit to learn from."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import blake2b

import regex

from termweave.corpora import Pair
from termweave.training.recipes.recipe import Cleaning

EMPTY, TOO_LONG = "with an empty side", "too long"
_LONGEST_TOKEN = 16  # characters, on average, beyond which a sentence is too long without being segmented
_RATIO_SLACK = 15  # characters: "OK" may well become "Einverstanden"
_SHORTEST_COPY = 4  # words: a name or a short label is often its own translation
_DENSE = regex.compile(r"[\p{Han}\p{Hangul}]")


def clean(pairs: Iterable[Pair], rules: Cleaning, reserved: Iterable[Pair], dropped: Counter[str]) -> Iterator[Pair]:
    """The pairs worth keeping, none of which is `reserved` for validation. `dropped` counts the rest by reason."""
    validation = set(reserved)
    seen: set[bytes] = set()
    for pair in pairs:
        digest = blake2b("\t".join(pair).encode(), digest_size=8).digest()
        shorter, longer = sorted(map(_length, pair))
        if reason := unusable(pair, rules):
            dropped[reason] += 1
        elif longer > rules.max_ratio * shorter + _RATIO_SLACK:
            dropped["of very unequal length"] += 1
        elif pair[0] == pair[1] and len(pair[0].split()) >= _SHORTEST_COPY and not rules.keep_copies:
            dropped["untranslated"] += 1
        elif pair in validation:
            dropped["also in the validation set"] += 1
        elif digest in seen and not rules.keep_repeats:
            dropped["repeated"] += 1
        else:
            seen.add(digest)
            yield pair


def unusable(pair: Pair, rules: Cleaning) -> str | None:
    """Why a pair can serve neither training nor validation."""
    if not all(side.strip() for side in pair):
        return EMPTY
    if any(len(side) > _LONGEST_TOKEN * rules.max_length or len(side.split()) > rules.max_length for side in pair):
        return TOO_LONG
    return None


def hold_out(pairs: Iterable[Pair], most: int, held: list[Pair]) -> Iterator[Pair]:
    """Give all pairs but a random twentieth, at least one and at most `most`, which are put in `held`."""
    rng = random.Random(0)  # not the run's seed: runs with different seeds should be comparable
    count = 0
    for count, pair in enumerate(pairs, 1):
        if len(held) < most:
            held.append(pair)
        elif (place := rng.randrange(count)) < most:
            yield held[place]
            held[place] = pair
        else:
            yield pair
    rng.shuffle(held)
    while len(held) > max(1, count // 20):
        yield held.pop()


def _length(text: str) -> int:
    """Characters, where one that writes a whole syllable counts as three letters."""
    return len(text) if text.isascii() else len(text) + 2 * len(_DENSE.findall(text))
