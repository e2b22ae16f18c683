"""Checking a finished translation against a glossary, with the result that the translator itself would report."""

from bisect import insort
from collections.abc import Iterator

from termweave.glossary.checking import pair_with_targets
from termweave.glossary.entries import Match
from termweave.glossary.finding import enclosing, find_forbidden
from termweave.glossary.glossary import Glossary
from termweave.languages import language_of
from termweave.text.markup import Code, Marked, Role, flatten
from termweave.text.protected import WORD_MARK, placeholders
from termweave.text.tags import parse_tags
from termweave.translation.results import Term, TermStatus, Translation

BREACHES = (TermStatus.MISSING, TermStatus.FORBIDDEN)


def check(source: str | Marked, translation: str | Marked, glossary: Glossary, pair: tuple[str, str]) -> Translation:
    terms = sorted(_terms(_prose(source), _prose(translation), glossary, pair), key=lambda term: term.source_span)
    source, translation = (text if isinstance(text, str) else flatten(text) for text in (source, translation))
    return Translation(source, translation, tuple(terms))


def called_for(source: str | Marked, glossary: Glossary, language: str) -> list[Match]:
    return glossary.match(_prose(source), language)


def _terms(source: str, text: str, glossary: Glossary, pair: tuple[str, str]) -> Iterator[Term]:
    matches = glossary.match(source, *pair)
    paired = list(pair_with_targets(matches, text, pair[1]))
    for match, span in paired:
        status = TermStatus.PLACED if span else TermStatus.DOUBTFUL if match.doubtful else TermStatus.MISSING
        yield Term(match.entry.source, match.entry.targets[0], status, (match.start, match.end), span)
    # A word that one entry forbids is still right where another entry calls for it.
    excused = sorted(span for _, span in paired if span)
    # Even where the source leaves the part of speech open, a forbidden word of the entry's own settles it.
    language = language_of(pair[1])
    bans = {
        match.entry: (match.start, match.end)
        for match in reversed(matches)
        if not match.doubtful or {match.entry.use} == set(map(language.part_of_speech, match.entry.forbidden))
    }
    for entry, source_span in (bans | dict.fromkeys(glossary.banned, (0, 0))).items():
        for start, end in find_forbidden(entry, text, pair[1]):
            if not enclosing((start, end), excused):
                insort(excused, (start, end))
                yield Term(entry.source, text[start:end], TermStatus.FORBIDDEN, source_span, (start, end))


def _prose(text: str | Marked) -> str:
    """The text with codes and placeholders blanked out, so that no term is seen in them and spans stay in place."""
    letters = list("".join(map(_blanked, parse_tags(text) if isinstance(text, str) else text)))
    for (start, end), _ in placeholders("".join(letters)):
        letters[start:end] = WORD_MARK * (end - start)
    return "".join(letters)


def _blanked(part: str | Code) -> str:
    if isinstance(part, str):
        return part
    return (WORD_MARK if part.role in (Role.WORD, Role.BREAK) else " ") * len(part.raw)
