"""Whether a finished translation, anyone's, holds the terms that its source calls for."""

from collections.abc import Iterable, Iterator

from termweave.glossary.entries import Entry, Match
from termweave.glossary.finding import find_targets
from termweave.text.subwords import Span


def pair_with_targets(matches: Iterable[Match], text: str, language: str) -> Iterator[tuple[Match, Span | None]]:
    """Each match that calls for a target, with an occurrence of it that no other match of its entry has, or None.

    Without an alignment, occurrences are paired in order; doubtful matches choose last.
    """
    unused: dict[Entry, Iterator[Span]] = {}
    for match in sorted(matches, key=lambda match: match.doubtful):
        if match.entry.targets:
            if match.entry not in unused:
                unused[match.entry] = iter(find_targets(match.entry, text, language))
            yield match, next(unused[match.entry], None)
