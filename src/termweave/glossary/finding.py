"""Finding an entry's accepted and forbidden targets in a translation."""

from bisect import bisect_right
from functools import lru_cache
from operator import itemgetter

from termweave.glossary.entries import Entry
from termweave.languages import language_of
from termweave.languages.tokens import tokenise, words
from termweave.text.subwords import Span

_tokens = lru_cache(maxsize=16)(tokenise)


def find_targets(entry: Entry, text: str, language: str) -> list[Span]:
    """Each occurrence of an accepted target, in order. In a compound, the span holds the term's part only."""
    forbidden = _forbidden(entry, text, language)
    return [
        span
        for span in _accepted(entry, text, language)
        # The longer term wins. Where both fit the same letters ("E-Mail", "e-mail"), the spelling decides.
        if (outer := enclosing(span, forbidden)) is None
        or (outer == span and text[slice(*span)] not in entry.forbidden)
    ]


def find_forbidden(entry: Entry, text: str, language: str) -> list[Span]:
    """Each occurrence of a forbidden target that isn't part of an accepted one."""
    if not (forbidden := _forbidden(entry, text, language)):
        return []
    accepted = find_targets(entry, text, language)
    return [span for span in forbidden if not enclosing(span, accepted)]


def enclosing(span: Span, others: list[Span]) -> Span | None:
    """The last of the sorted `others` to start by the span's start, if it holds the span."""
    index = bisect_right(others, span[0], key=itemgetter(0))
    return others[index - 1] if index and others[index - 1][1] >= span[1] else None


def _accepted(entry: Entry, text: str, language: str) -> list[Span]:
    is_name = entry.do_not_translate and entry.source != entry.source.lower()
    return _find(entry.targets, text, language, inflect=not entry.exact, keep_case=is_name)


def _forbidden(entry: Entry, text: str, language: str) -> list[Span]:
    return _find(entry.forbidden, text, language, inflect=True, keep_case=False)


def _find(terms: tuple[str, ...], text: str, language: str, inflect: bool, keep_case: bool) -> list[Span]:
    """Of spans that overlap, the first and longest is kept."""
    find, kept = language_of(language).find, list[Span]()
    spans = (span for term in filter(None, map(words, terms)) for span in find(term, _tokens(text), inflect, keep_case))
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or span[0] >= kept[-1][1]:
            kept.append(span)
    return kept
