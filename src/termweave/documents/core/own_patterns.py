"""The user's own placeholders, given as regular expressions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import regex

from termweave.documents.core.inline import merge, split_texts
from termweave.errors import InputError
from termweave.text.markup import Code, Marked, Role

_NOTHING = regex.compile("(?!)")
_PATIENCE = 5  # seconds, for one pattern in one text


def check_patterns(patterns: Sequence[str]) -> None:
    for pattern in patterns:
        try:
            compiled = regex.compile(pattern)
        except regex.error as error:
            raise InputError(f"the placeholder pattern {pattern!r} is no regular expression: {error}") from error
        if compiled.fullmatch(""):
            raise InputError(f"the placeholder pattern {pattern!r} matches empty text")


def with_own(shared: regex.Pattern[str], patterns: Sequence[str], text: str) -> Iterator[regex.Match[str]]:
    """The matches of `shared` and of the user's patterns, from left to right. At one place, the user's wins.

    They are searched for apart, since each has its own groups and flags.
    """
    position, following = 0, shared.search(text)
    own = sorted(_find(patterns, text), key=lambda found: (found.start(), -found.end())) if patterns else []
    for found in (*own, None):
        while following and (not found or following.start() < found.start()):
            yield following
            following = shared.search(text, position := following.end())
        if found and found.start() >= position:
            yield found
            position = found.end()
            if following and following.start() < position:
                following = shared.search(text, position)


@dataclass(frozen=True, slots=True)
class _Kept(Code):
    """Text that only the translator sees as a code."""


def keep(parts: Marked, patterns: Sequence[str]) -> Marked:
    """With a code for each match that is still among the words. `release` makes them text again."""
    keys = count()
    return split_texts(parts, lambda text: _kept_in(text, patterns, keys)) if patterns else parts


def release(parts: Marked) -> Marked:
    return merge(part.raw if isinstance(part, _Kept) else part for part in parts)


def _kept_in(text: str, patterns: Sequence[str], keys: Iterator[int]) -> Iterator[str | Code]:
    position = 0
    for found in with_own(_NOTHING, patterns, text):
        yield from (text[position : found.start()], _Kept(found[0], Role.WORD, next(keys)))
        position = found.end()
    yield text[position:]


def _find(patterns: Sequence[str], text: str) -> Iterator[regex.Match[str]]:
    for pattern in patterns:
        try:
            yield from (found for found in regex.finditer(pattern, text, timeout=_PATIENCE) if found[0])
        except TimeoutError as error:
            raise InputError(f"the placeholder pattern {pattern!r} takes too long on {text[:40]!r}") from error
