"""Finishes a sentence: repairs what no retry mended, and says what remains wrong."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import regex

from termweave.alignment.links import links, words
from termweave.backends.protocol import Backend
from termweave.decoding import Floats, Ints
from termweave.languages import Language
from termweave.languages.casing import capitalised, is_all_caps, is_title_case
from termweave.languages.tokens import takes_any_case
from termweave.text.edits import Edit
from termweave.text.subwords import UNKNOWN_MARK, Span
from termweave.translation.prepare.pins import Pin, PinKind, Sentence
from termweave.translation.repair.drafts import Draft, anchored
from termweave.translation.repair.faults import Fault, FaultKind

_WORD = regex.compile(r"\w+|\ufffc")


@dataclass(frozen=True, slots=True)
class Finished:
    text: str
    score: float
    places: dict[Pin, Span]
    faults: list[tuple[Fault, str]]  # each with the target text that it is about
    source_words: Ints
    target_words: Ints
    weights: Floats  # [target words, source words]
    links: list[tuple[int, int]]
    waived: frozenset[Pin] = frozenset()


def gap_between(gap: str, language: Language) -> str:
    """The space between two sentences, as the target language writes it."""
    return gap if gap not in ("", " ") else " " * language.spaced


def finish(draft: Draft, faults: list[Fault], sentence: Sentence, backend: Backend) -> Finished:
    noted = [(fault, draft.text[slice(*fault.target)]) for fault in faults]
    loops = [fault.target for fault in faults if fault.kind is FaultKind.LOOP and draft.is_free(fault.target)]
    draft = draft.edited((span, "") for span in loops)
    if UNKNOWN_MARK in draft.text:
        draft = replace(draft, text=draft.text.replace(UNKNOWN_MARK, "?"))
    if not draft.text.strip():
        return _untranslated(sentence, noted)
    for pin in sentence.pins:
        if pin.is_copied and pin not in draft.places:
            draft = _insert(draft, pin, sentence)
    draft = _in_order(draft, sentence)
    draft = draft.edited(_names_in_title(draft, sentence, backend))
    draft = draft.edited(_casing(draft, sentence, backend))
    source_words, target_words = words(sentence.text), words(draft.text)
    weights = anchored(draft).between(source_words, target_words)
    linked = source_words, target_words, weights, links(weights)
    return Finished(draft.text, draft.score, draft.places, noted, *linked, draft.waived)


def _untranslated(sentence: Sentence, noted: list[tuple[Fault, str]]) -> Finished:
    spans, places = words(sentence.text), {pin: pin.span for pin in sentence.pins if pin.is_copied}
    weights = np.eye(len(spans), dtype=np.float32)
    kept = FaultKind.TERM, FaultKind.UNRELATED, FaultKind.CUT_OFF
    noted = [(Fault(FaultKind.COPY), sentence.text), *(one for one in noted if one[0].kind in kept)]
    return Finished(sentence.text, -100.0, places, noted, spans, spans, weights, links(weights))


def _insert(draft: Draft, pin: Pin, sentence: Sentence) -> Draft:
    """After the translation of the nearest word before it."""
    source_words, target_words = words(sentence.text), words(draft.text)
    linked = links(anchored(draft).between(source_words, target_words))
    earlier = [(i, j) for i, j in linked if source_words[i, 1] <= pin.start]
    place = int(target_words[max(earlier)[1], 1]) if earlier else 0
    place = max([place, *(end for start, end in draft.places.values() if start < place < end)])
    if pin.end == len(sentence.text):
        place = len(draft.text)
    own = sentence.text[pin.start : pin.end]
    start = place + bool(place)
    padded = " " * bool(place) + own + " " * (not place or draft.text[place : place + 1].isalnum())
    draft = draft.edited([((place, place), padded)])
    return replace(draft, places=draft.places | {pin: (start, start + len(own))})


def _in_order(draft: Draft, sentence: Sentence) -> Draft:
    """Placeholders without numbers must keep their order, or a program reads its arguments as the wrong types."""
    if not (pins := [pin for pin in sentence.pins if pin.ordered]):
        return draft
    spans = sorted(draft.places[pin] for pin in pins)
    moved = replace(draft, places=draft.places | dict(zip(pins, spans, strict=True)))
    return moved.edited((span, sentence.text[pin.start : pin.end]) for pin, span in zip(pins, spans, strict=True))


def _names_in_title(draft: Draft, sentence: Sentence, backend: Backend) -> Iterator[Edit]:
    """A title may be shown in ordinary case, so a name that the model copies from it needs its capitals back.

    A name is several copied words, not all of them the target's. One alone may be a loan that the dictionary lacks.
    """
    if not is_title_case(sentence.text, backend.source):
        return
    spellings = {word.lower(): word for word in _WORD.findall(sentence.text) if word[0].isupper()}
    for is_copied, group in groupby(_WORD.finditer(draft.text), lambda found: found[0].lower() in spellings):
        run = list(group)
        small = [found for found in run if found[0].islower() and draft.is_free(found.span())]
        is_name = (
            is_copied and len(run) > 1 and draft.text[run[0].start() : run[-1].end()].lower() in sentence.text.lower()
        )
        if is_name and not all(backend.target.listed(found[0]) for found in small):
            yield from ((found.span(), spellings[found[0]]) for found in small)


def _casing(draft: Draft, sentence: Sentence, backend: Backend) -> list[Edit]:
    """Capitals throughout, or a small first letter, where the source has them."""
    if is_all_caps(sentence.text, backend.source):
        fixed = [span for pin, span in draft.places.items() if _keeps_case(pin)]
        found = regex.finditer(r"\p{Ll}", draft.text)
        return [(one.span(), one[0].upper()) for one in found if not any(a <= one.start() < b for a, b in fixed)]
    source, first = _WORD.search(sentence.text), _WORD.search(draft.text)
    if not source or not first or not first[0][1:].islower():
        return []
    pin = next((pin for pin, (start, end) in draft.places.items() if start <= first.start() < end), None)
    if pin and (_keeps_case(pin) or source[0].islower()):
        return []
    word, small = first[0], first[0].lower()
    if source[0].istitle() and word == small:
        return [(first.span(), capitalised(word))]
    # A language that writes its nouns with capitals lists their lemmas so.
    listed = backend.target.listed
    if source[0].islower() and word != small and listed(small) and (listed(word) or small)[0].islower():
        return [(first.span(), small)]
    return []


def _keeps_case(pin: Pin) -> bool:
    if pin.kind is PinKind.TERM:
        return pin.entry.do_not_translate or not takes_any_case(pin.entry.targets[0])
    return pin.is_copied
