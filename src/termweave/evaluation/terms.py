"""Term accuracy: the share of called-for terms that the translations hold, in any of their forms."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from termweave.evaluation.scores import Score, bootstrap
from termweave.glossary.checking import pair_with_targets
from termweave.glossary.entries import Entry
from termweave.glossary.finding import find_targets
from termweave.glossary.glossary import Glossary

Outcome = tuple[Entry, bool]  # a term that was called for, and whether it is there
_LONGEST_GROUP = 4


class TermAccuracy(NamedTuple):
    score: Score
    by_length: dict[str, tuple[int, int]]  # found and called for, by the source term's words: "1", "2", "3", "4+"


def listed_outcomes(terms: Glossary, translation: str, language: str) -> list[Outcome]:
    """A test set's own terms each count once, whether or not they can be matched in the source."""
    return [(entry, bool(find_targets(entry, translation, language))) for entry in terms if entry.targets]


def matched_outcomes(glossary: Glossary, source: str, translation: str, pair: tuple[str, str]) -> list[Outcome]:
    """A glossary's terms count each time that they occur in the source, unless the match is doubtful."""
    matches = [match for match in glossary.match(source, *pair) if not match.doubtful]
    return [(match.entry, span is not None) for match, span in pair_with_targets(matches, translation, pair[1])]


def term_accuracy(sentences: Sequence[Sequence[Outcome]]) -> TermAccuracy | None:
    """None if no sentence calls for a term."""
    counts = [(sum(found for _, found in outcomes), len(outcomes)) for outcomes in sentences if outcomes]
    if not counts:
        return None
    groups = Counter((min(len(entry.source.split()), _LONGEST_GROUP), found) for entry, found in chain(*sentences))
    by_length = {
        f"{words}{'+' * (words == _LONGEST_GROUP)}": (groups[words, True], groups[words, True] + groups[words, False])
        for words, _ in sorted(groups)
    }
    return TermAccuracy(bootstrap(counts, lambda sums: 100 * sums[0] / sums[1]), by_length)
