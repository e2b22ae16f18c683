"""What can be seen to be wrong with a draft."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import islice, pairwise

import numpy as np
import regex

from termweave.alignment.links import overlaps, words
from termweave.backends.protocol import Backend, Capability
from termweave.decoding import Floats
from termweave.glossary.finding import find_forbidden
from termweave.text.edits import span_array
from termweave.text.subwords import UNKNOWN_MARK, Span
from termweave.translation.prepare.pins import Pin, Sentence
from termweave.translation.repair.drafts import Draft
from termweave.translation.repair.numbers import lost_numbers

_WORD = regex.compile(r"\p{L}+")
_REPEATS = regex.compile(
    r"(?i)(\b\w[^\n]{0,60}?)(?:\W{1,3}\1\b){2,}|(\b\w+\W+\w[^\n]{4,80}?)\W{1,3}\2\b|(\p{L}{1,12}?)\3{4,}"
)
_PLAIN_WORD, _STUTTER = re.compile(r"\w+"), re.compile(r"(\w{1,12}?)\1{4}")
_UNKNOWN, _RUN = re.compile(UNKNOWN_MARK), re.compile(b"\1+")
_ECHO = regex.compile(r"(?i)\b(\p{L}{4,})\b(?:\W+\w{1,4})?\W+\1\b")


class FaultKind(Enum):
    """The gravest first. Each has its warning's kind and message, and a weight: the lighter of two drafts is kept."""

    INVENTION = "invention", 20, "{target} seems to be invented"
    UNRELATED = "invention", 12, "the model answered with something other than a translation"
    CUT_OFF = "truncated", 10, "the model's answer was cut off"
    PLACEHOLDER = "placeholder", 9, "the model lost or doubled {source}; check where it was put"
    LOOP = "repetition", 8, "the model repeated itself or ran on; check for invented text"
    COPY = "untranslated", 7, "{target} seems to be untranslated"
    TERM = "term-missing", 6, "the term {source} could not be placed"
    FORBIDDEN = "term-forbidden", 5, "{target} is forbidden by the glossary"
    UNKNOWN = "unknown-letter", 4, 'the model has no token for a letter that it wanted, which is written as "?"'
    OMISSION = "omission", 3, "{source} seems to be left out"
    CHATTER = "chatter", 2, "the model added remarks or markup of its own; check what is left without them"
    TAGS = "tag", 2, "the model lost or mixed up tags; check where they were put"
    MISPLACED = "term-misplaced", 2, "the term for {source} seems to stand in the wrong place"
    FORM = "term-form", 1, "check the form of {target}, and of the words that agree with it"
    FORMALITY = "formality", 1, "{target} doesn't address the reader with the formality that was asked for"
    ORDER = (
        "placeholder-order",
        1,
        "placeholders without numbers were kept in their order, though the translation reorders them",
    )

    def __init__(self, warning: str, weight: int, message: str) -> None:
        self.warning, self.weight, self.message = warning, weight, message


@dataclass(frozen=True, slots=True)
class Fault:
    kind: FaultKind
    source: Span = (0, 0)
    target: Span = (0, 0)
    pin: Pin | None = None


def find_faults(draft: Draft, sentence: Sentence, backend: Backend, with_terms: bool) -> list[Fault]:
    faults = [*_placeholders(draft, sentence), *_loops(draft, sentence, backend), *_copies(draft, sentence, backend)]
    faults += islice(_content(draft, sentence, backend), 1)
    faults += [Fault(FaultKind.OMISSION, pin.span, pin=pin) for pin in lost_numbers(draft, sentence, backend)]
    faults += [Fault(FaultKind.UNKNOWN, target=found.span()) for found in _UNKNOWN.finditer(draft.text)]
    faults += [Fault(FaultKind[str(defect.name)]) for defect in draft.defects] if draft.defects else ()
    if with_terms:
        faults += _terms(draft, sentence, backend)
        for entry in sentence.banned:
            spans = find_forbidden(entry, draft.text, backend.target.code)
            faults += [Fault(FaultKind.FORBIDDEN, target=span) for span in spans if draft.is_free(span)]
    return faults


def weight(faults: list[Fault]) -> int:
    return sum(fault.kind.weight for fault in faults)


def _placeholders(draft: Draft, sentence: Sentence) -> Iterator[Fault]:
    for pin in sentence.pins:
        if (pin.is_copied and pin not in draft.places) or pin in draft.doubled:
            yield Fault(FaultKind.PLACEHOLDER, pin.span, pin=pin)
    ordered = [draft.places[pin] for pin in sentence.pins if pin.ordered and pin in draft.places]
    if any(later < earlier for earlier, later in pairwise(ordered)):
        yield Fault(FaultKind.ORDER)


def _loops(draft: Draft, sentence: Sentence, backend: Backend) -> Iterator[Fault]:
    """The span is what could be cut out."""
    length = len(sentence.text.split() if backend.source.spaced else backend.source.word.findall(sentence.text))
    for pattern in [_REPEATS] * _may_repeat(draft.text) + [_ECHO] * (length < 4):
        if (found := pattern.search(draft.text)) and not _repeats_itself(sentence.text):
            yield Fault(FaultKind.LOOP, target=(found.end(found.lastindex or 0), found.end()))
            return
    # Characters are no measure across scripts, and tokens none where a vocabulary favours one language.
    added = sum(len(pin.entry.targets[0]) for pin in sentence.terms)
    tokens, characters = len(draft.attention.target), len(draft.text) - added
    if draft.truncated or (tokens > 2 * len(draft.attention.source) + 6 and characters > 2 * len(sentence.text) + 12):
        yield Fault(FaultKind.LOOP)


def _may_repeat(text: str) -> bool:
    """A quick test for what the slow `_REPEATS` needs: the same two words in a row again, or a stutter in a word."""
    found = _PLAIN_WORD.findall(text.lower())
    may_stutter = " ".join([word for word in found if len(word) > 4 and len(word) - len(set(word)) > 3])
    return len(set(pairwise(found))) < len(found) - 1 or bool(_STUTTER.search(may_stutter))


def _repeats_itself(text: str) -> bool:
    return bool(_REPEATS.search(text) or regex.search(r"(?i)\b(\w+)\W+(?:\w{1,3}\W+)?\1\b", text))


def _copies(draft: Draft, sentence: Sentence, backend: Backend) -> Iterator[Fault]:
    """Words of the source that the target language doesn't have: a large share of them, or several in a row."""
    if backend.source is backend.target:
        return
    text = _blanked(sentence.text, (pin.span for pin in sentence.pins))
    source = backend.source.word.findall(text, concurrent=False)
    common = set(filter(str.islower, source))
    # A capital inside a sentence marks a name, unless the sentence is a title.
    names_from = bool(backend.source.word.match(text)) if max(map(len, common), default=0) > 4 else len(source)
    common.update(map(str.lower, source[:names_from]))
    word_pattern = (backend.target if backend.source.spaced else backend.source).word  # a copy is cut as its source is
    written = _blanked(draft.text, draft.places.values())
    copied = bytes([word.lower() in common for word in word_pattern.findall(written, concurrent=False)])
    if sum(copied) < 0.4 * len(source) and b"\1\1\1" not in copied:
        return
    target = list(word_pattern.finditer(written))
    is_echo = Capability.INSTRUCT in backend.capabilities and [found[0] for found in target] == source
    if is_echo and sum(map(str.islower, source)) > 2:  # even if the target's dictionary has them all as loans
        yield Fault(FaultKind.COPY, target=(target[0].start(), target[-1].end()))
        return

    def is_foreign(word: str) -> bool:
        if backend.target.has_own_script and word.islower() and backend.source.is_word(word):
            return True
        if not backend.source.has_dictionary or not backend.target.has_dictionary:
            return len(source) > 2 and all(copied)
        if word.lower() in backend.source.function_words:  # dictionaries list these as loans
            return bool(backend.target.function_words) and word.lower() not in backend.target.function_words
        return (
            len(word) > 1 and not word.isupper() and backend.source.is_word(word) and not backend.target.is_word(word)
        )

    runs = (target[run.start() : run.end()] for run in _RUN.finditer(copied))
    foreign = [[found.span() for found in run if is_foreign(found[0])] for run in runs]
    if sum(map(len, foreign)) < 0.4 * len(source):
        foreign = [spans for spans in foreign if len(spans) >= 3]
    for spans in filter(None, foreign):
        yield Fault(FaultKind.COPY, target=(spans[0][0], spans[-1][1]))


def _blanked(text: str, spans: Iterable[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _content(draft: Draft, sentence: Sentence, backend: Backend) -> Iterator[Fault]:
    """Invented or omitted text, the gravest first."""
    text, attention, neglect = sentence.text, draft.attention, backend.calibration.neglect
    if not _WORD.search(draft.text):
        yield Fault(FaultKind.OMISSION, (0, len(text)))
    if Capability.ALIGN in backend.capabilities:
        # A model that recites its training data hardly looks at the source. Attention that is only spread thin, as
        # in a long sentence, still adds up to much.
        peak, total = attention.focus(text)
        if (
            peak < neglect
            and total < 3 * neglect
            and sum(bool(_WORD.search(text, *s)) for s in attention.source.tolist()) > 1
        ):
            yield Fault(FaultKind.INVENTION, target=(0, len(draft.text)))
        strongest = attention.weights.max(axis=0)
        neglected = strongest < min(neglect, strongest.max(initial=0))  # an even attention tells nothing
        for run in _RUN.finditer(neglected.tobytes()):
            span = attention.source.item(run.start(), 0), attention.source.item(run.end() - 1, 1)
            if len(backend.source.word.findall(text, *span)) >= 5:
                yield Fault(FaultKind.OMISSION, span)


def _terms(draft: Draft, sentence: Sentence, backend: Backend) -> Iterator[Fault]:
    """A term is misplaced if it looks little at its source term while another word looks mainly there."""
    placed = [pin for pin in sentence.terms if pin in draft.places]
    yield from (
        Fault(FaultKind.TERM, pin.span, pin=pin) for pin in sentence.terms if pin not in {*placed, *draft.waived}
    )
    yield from (Fault(FaultKind.FORM, pin.span, draft.places[pin], pin) for pin in placed if pin in draft.unsure)
    if not (placed := [pin for pin in placed if pin not in draft.fitted]):
        return
    inside = overlaps(draft.attention.target, span_array(draft.places[pin] for pin in placed))
    shares = (_shares(draft, placed, backend) * inside).max(axis=0, initial=0)
    for pin, share, (rival, rival_share) in zip(placed, shares, own_words(draft, placed, backend), strict=True):
        if share < 0.25 and rival_share > 2 * share + 0.1:
            yield Fault(FaultKind.MISPLACED, pin.span, rival, pin)


def _shares(draft: Draft, pins: list[Pin], backend: Backend) -> Floats:
    """[target tokens, pins]: the part of a token's attention to the sentence that goes to a pin."""
    weights = draft.attention.weights
    own = overlaps(draft.attention.source, span_array(pin.span for pin in pins)).astype(np.float32)
    totals = weights.sum(axis=1, keepdims=True) + max(backend.calibration.neglect, 1e-3)
    shares: Floats = np.einsum("ts,sp->tp", weights, own) / totals
    return shares


def own_words(draft: Draft, pins: list[Pin], backend: Backend) -> list[tuple[Span, float]]:
    """The model's own word for each pin, with its share of attention: of the free words, the one that looks most."""
    spans = [(start, end) for start, end in words(draft.text).tolist() if draft.text[start].isalnum()]
    spans = [span for span in spans if draft.is_free(span)]
    if not spans or Capability.ALIGN not in backend.capabilities:
        return [((0, 0), 0.0)] * len(pins)
    tokens = overlaps(span_array(spans), draft.attention.target).astype(np.float32)
    shares = np.einsum("wt,tp->wp", tokens, _shares(draft, pins, backend)) / np.maximum(
        tokens.sum(axis=1, keepdims=True), 1
    )
    return [(spans[best], float(shares[best, index])) for index, best in enumerate(shares.argmax(axis=0))]
