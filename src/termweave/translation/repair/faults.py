"""What can be seen to be wrong with a draft."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import groupby, pairwise

import numpy as np
import regex

from termweave.alignment.links import overlaps, words
from termweave.backends.local.direction import Direction
from termweave.decoding import Floats
from termweave.glossary.finding import find_forbidden
from termweave.languages.codes import base
from termweave.languages.dictionary import has_dictionary
from termweave.languages.forms import is_word
from termweave.text.edits import span_array
from termweave.text.subwords import UNKNOWN_MARK, Span
from termweave.translation.prepare.pins import Pin, Sentence
from termweave.translation.repair.drafts import Draft

_NEGLECT = 0.1  # attention below this ties no words together
_WORD = regex.compile(r"\p{L}+")
_NUMBER = regex.compile(
    r"(?<![0-9])[0-9]++(?:[.,\s][0-9]{3}\b)*+(?!['’]?s\b)"
)  # but no decade, which may lose its century
_REPEATS = regex.compile(
    r"(?i)(\b\w[^\n]{0,60}?)(?:\W{1,3}\1\b){2,}|(\b\w+\W+\w[^\n]{4,80}?)\W{1,3}\2\b|(\p{L}{1,12}?)\3{4,}"
)
_ECHO = regex.compile(r"(?i)\b(\p{L}{4,})\b(?:\W+\w{1,4})?\W+\1\b")


class FaultKind(Enum):
    """Each with its weight: of two drafts, the one with less weight is kept."""

    INVENTED = "invention", 20
    PLACEHOLDER = "placeholder", 9
    LOOP = "repetition", 8
    COPY = "untranslated", 7
    TERM = "term-missing", 6
    FORBIDDEN = "term-forbidden", 5
    UNKNOWN = "unknown-letter", 4
    DROPPED = "omission", 3
    MISPLACED = "term-misplaced", 2
    ORDER = "placeholder-order", 1


@dataclass(frozen=True, slots=True)
class Fault:
    flaw: FaultKind
    source: Span = (0, 0)
    target: Span = (0, 0)
    pin: Pin | None = None


def find_faults(draft: Draft, sentence: Sentence, direction: Direction, with_terms: bool) -> list[Fault]:
    faults = [*_placeholders(draft, sentence), *_loops(draft, sentence), *_copies(draft, sentence, direction)]
    faults += list(_invention(draft, sentence)) or _omissions(draft, sentence)
    faults += [Fault(FaultKind.UNKNOWN, target=found.span()) for found in regex.finditer(UNKNOWN_MARK, draft.text)]
    if with_terms:
        faults += _terms(draft, sentence)
        for entry in sentence.banned:
            spans = find_forbidden(entry, draft.text, direction.target)
            faults += [Fault(FaultKind.FORBIDDEN, target=span) for span in spans if draft.is_free(span)]
    return faults


def weight(faults: list[Fault]) -> int:
    return sum(fault.flaw.value[1] for fault in faults)


def _placeholders(draft: Draft, sentence: Sentence) -> Iterator[Fault]:
    for pin in sentence.pins:
        if (pin.is_copied and pin not in draft.places) or pin in draft.doubled:
            yield Fault(FaultKind.PLACEHOLDER, pin.span, pin=pin)
    ordered = [draft.places[pin] for pin in sentence.pins if pin.ordered and pin in draft.places]
    if any(later < earlier for earlier, later in pairwise(ordered)):
        yield Fault(FaultKind.ORDER)


def _loops(draft: Draft, sentence: Sentence) -> Iterator[Fault]:
    """The span is what could be cut out."""
    patterns = (_REPEATS, _ECHO) if len(sentence.text.split()) < 4 else (_REPEATS,)
    for pattern in patterns:
        if (found := pattern.search(draft.text)) and not _repeats_itself(sentence.text):
            yield Fault(FaultKind.LOOP, target=(found.end(found.lastindex or 0), found.end()))
            return
    # Characters are no measure across scripts, and tokens none where a vocabulary favours one language.
    added = sum(len(pin.entry.targets[0]) for pin in sentence.terms)
    tokens, characters = len(draft.attention.target), len(draft.text) - added
    if draft.ran_on or (tokens > 2 * len(draft.attention.source) + 6 and characters > 2 * len(sentence.text) + 12):
        yield Fault(FaultKind.LOOP)


def _repeats_itself(text: str) -> bool:
    return bool(_REPEATS.search(text) or regex.search(r"(?i)\b(\w+)\W+(?:\w{1,3}\W+)?\1\b", text))


def _copies(draft: Draft, sentence: Sentence, direction: Direction) -> Iterator[Fault]:
    """Words of the source that the target language doesn't have: a large share of them, or several in a row."""
    if base(direction.source) == base(direction.target):
        return
    pinned = {place for pin in sentence.pins for place in range(*pin.span)}
    source = [found for found in _WORD.finditer(sentence.text) if found.start() not in pinned]
    # A capital inside a sentence marks a name, unless the sentence is a title.
    named = any(found[0].islower() and len(found[0]) > 4 for found in source)
    common = {found[0].lower() for found in source if found[0].islower() or not (named and found.start())}
    target = [found for found in _WORD.finditer(draft.text) if draft.is_free(found.span())]
    copied = [found[0].lower() in common for found in target]
    runs = [
        list(run) for is_copy, run in groupby(zip(target, copied, strict=True), key=lambda pair: pair[1]) if is_copy
    ]
    if sum(copied) < 0.4 * len(source) and all(len(run) < 3 for run in runs):
        return

    def is_foreign(word: str) -> bool:
        if not has_dictionary(direction.source) or not has_dictionary(direction.target):
            return len(source) > 2 and all(copied)
        return (
            len(word) > 1
            and not word.isupper()
            and is_word(word, direction.source)
            and not is_word(word, direction.target)
        )

    foreign = [[found.span() for found, _ in run if is_foreign(found[0])] for run in runs]
    if sum(map(len, foreign)) < 0.4 * len(source):
        foreign = [spans for spans in foreign if len(spans) >= 3]
    for spans in filter(None, foreign):
        yield Fault(FaultKind.COPY, target=(spans[0][0], spans[-1][1]))


def _invention(draft: Draft, sentence: Sentence) -> Iterator[Fault]:
    """A model that recites a sentence from its training hardly looks at the source."""
    attention = draft.attention
    source = [bool(_WORD.search(sentence.text, *span)) for span in attention.source.tolist()]
    weights = attention.weights[:, source]
    if sum(source) < 2 or not weights.size:
        return
    # Attention that is only spread thin, as in a long sentence or a young model, still adds up to much.
    if weights.max(axis=1).mean() < _NEGLECT and weights.sum(axis=1).mean() < 3 * _NEGLECT:
        yield Fault(FaultKind.INVENTED, target=(0, len(draft.text)))


def _omissions(draft: Draft, sentence: Sentence) -> Iterator[Fault]:
    """A run of source words that no target token attended to, or a number that is gone."""
    attention = draft.attention
    if not _WORD.search(draft.text):
        yield Fault(FaultKind.DROPPED, (0, len(sentence.text)))
        return
    strongest = attention.weights.max(axis=0)
    neglected = (strongest < _NEGLECT) & (strongest < strongest.max(initial=0))  # an even attention tells nothing
    for is_neglected, run in groupby(range(len(neglected)), key=neglected.__getitem__):
        tokens = list(run)
        span = int(attention.source[tokens[0], 0]), int(attention.source[tokens[-1], 1])
        if is_neglected and len(_WORD.findall(sentence.text, *span)) >= 5:
            yield Fault(FaultKind.DROPPED, span)
            return
    digits = regex.sub(r"\D", "", draft.text)
    for found in _NUMBER.finditer(sentence.text):
        number = regex.sub(r"\D", "", found[0]).strip("0")
        # Hours and small numbers are rightly rewritten.
        if number not in digits and (len(number), number) > (2, "24"):
            yield Fault(FaultKind.DROPPED, found.span())
            return


def _terms(draft: Draft, sentence: Sentence) -> Iterator[Fault]:
    """A term is misplaced if it looks little at its source term while another word looks mainly there."""
    placed = [pin for pin in sentence.terms if pin in draft.places]
    yield from (Fault(FaultKind.TERM, pin.span, pin=pin) for pin in sentence.terms if pin not in draft.places)
    if not placed:
        return
    for pin, share, (rival, rival_share) in zip(placed, own_shares(draft, placed), rivals(draft, placed), strict=True):
        if share < 0.25 and rival_share > 2 * share + 0.1:
            yield Fault(FaultKind.MISPLACED, pin.span, rival, pin)


def _shares(draft: Draft, pins: list[Pin]) -> Floats:
    """[target tokens, pins]: the part of a token's attention to the sentence that goes to a pin."""
    weights = draft.attention.weights
    own = overlaps(draft.attention.source, span_array(pin.span for pin in pins)).astype(np.float32)
    shares: Floats = np.einsum("ts,sp->tp", weights, own) / (weights.sum(axis=1, keepdims=True) + 0.1)
    return shares


def own_shares(draft: Draft, pins: list[Pin]) -> list[float]:
    inside = overlaps(draft.attention.target, span_array(draft.places[pin] for pin in pins))
    return [float(share) for share in (_shares(draft, pins) * inside).max(axis=0, initial=0)]


def rivals(draft: Draft, pins: list[Pin]) -> list[tuple[Span, float]]:
    """For each pin, the word outside all places that looks at it most: the model's own word for it."""
    spans = [(start, end) for start, end in words(draft.text).tolist() if draft.text[start].isalnum()]
    spans = [span for span in spans if draft.is_free(span)]
    if not spans:
        return [((0, 0), 0.0)] * len(pins)
    tokens = overlaps(span_array(spans), draft.attention.target).astype(np.float32)
    shares = np.einsum("wt,tp->wp", tokens, _shares(draft, pins)) / np.maximum(tokens.sum(axis=1, keepdims=True), 1)
    return [(spans[best], float(shares[best, index])) for index, best in enumerate(shares.argmax(axis=0))]
