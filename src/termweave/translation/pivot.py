"""Translating with two models, through a third language.

The first model never sees the glossary. Attention shows which of its words translate each term, and those become the
terms of an ordinary sentence for the second model. So a term takes the form that the final language needs.
"""

from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from termweave.alignment.links import SoftAlignment, links, overlaps, spaced_words, words
from termweave.backends.protocol import Backend, Capability, Request, Submit, Work
from termweave.checkpoints.coverage import pairs_through
from termweave.decoding import Floats
from termweave.languages import Language
from termweave.languages.grammar import Use
from termweave.languages.tokens import tokenise
from termweave.text.edits import span_array
from termweave.text.subwords import Span
from termweave.translation.aligning import align_pair
from termweave.translation.methods import Method
from termweave.translation.prepare.pins import Pin, PinKind, Sentence, with_further_pins
from termweave.translation.repair.drafts import Draft
from termweave.translation.repair.faults import Fault
from termweave.translation.restore.finishing import Finished
from termweave.translation.results import Alignment
from termweave.translation.sentence import SentenceTranslator
from termweave.translation.terms.fitting import form_to_show
from termweave.translation.terms.slots import Reading


class Pivot:
    """A back end of two. Its work runs on the `first`, and returns the work that goes on with the `second`."""

    def __init__(self, first: Backend, second: Backend) -> None:
        self.first, self.second = first, second
        self.name = f"{first.name}, then {second.name}"
        self.fingerprint = f"{first.fingerprint}, {first.pair[1]}, {second.fingerprint}"
        self.pair = first.pair[0], second.pair[1]
        self.pairs = pairs_through(first.pairs, second.pairs, first.pair[1])
        self.source, self.target = first.source, second.target
        self.capabilities = second.capabilities & (first.capabilities | ~Capability.ALIGN)
        self.term_method, self.calibration = second.term_method, first.calibration
        self.window = first.window + second.window

    def with_pair(self, source: str, target: str) -> "Pivot":
        via = self.first.pair[1]
        return Pivot(self.first.with_pair(source, via), self.second.with_pair(via, target))

    def can_read(self, character: str) -> bool:
        return self.first.can_read(character)

    def length(self, text: str) -> int:
        return self.first.length(text)

    def submitter(self, beam: int) -> Submit:
        first, second = self.first.submitter(beam), self.second.submitter(beam)

        def submit(work: Work[Any]) -> "Future[Any]":
            result: Future[Any] = Future()

            def follow(step: "Future[Any]", then: Callable[[Any], object]) -> None:
                def go_on(_: object) -> None:
                    with suppress(InvalidStateError):  # the result was cancelled
                        try:
                            then(step.result())
                        except Exception as error:
                            result.set_exception(error)

                result.add_done_callback(lambda _: step.cancel())
                step.add_done_callback(go_on)

            follow(first(work), lambda rest: follow(second(rest), result.set_result))
            return result

        return submit

    def align_pair(self, source: str, target: str) -> Work[Work[Alignment]]:
        """Through the first model's own translation of the source."""
        [middle] = yield Request(source)
        assert middle.alignment is not None
        earlier = middle.alignment.between(spaced_words(source), spaced_words(middle.text))

        def rest() -> Work[Alignment]:
            later = yield from align_pair(middle.text, target)
            weights = _chained(earlier, later.attention)
            return Alignment(tuple(source.split()), later.target_words, tuple(links(weights)), weights)

        return rest()


@dataclass(frozen=True, slots=True)
class PivotTranslator:
    """Does for a pivot what its `last` step does for one model."""

    pivot: Pivot
    last: SentenceTranslator

    def translate(self, sentence: Sentence) -> Work[Work[list[Finished]]]:
        """A name, or a term whose translation doesn't show, is hidden from the first model as a placeholder is."""
        terms = () if self.last.method.off else sentence.terms
        hidden = {pin for pin in terms if pin.entry.do_not_translate}
        while True:
            draft, faults = yield from self._first_step(sentence, hidden)
            if not (lost := set(terms) - draft.places.keys() - hidden):
                return self._second_step(sentence, draft, faults, hidden)
            hidden |= lost

    def _first_step(self, sentence: Sentence, hidden: set[Pin]) -> Work[tuple[Draft, list[tuple[Fault, str]]]]:
        """The translation into the third language, with the places of the sentence's pins."""
        first = self.pivot.first
        shown = {
            pin: Pin(*pin.span, PinKind.MASKED) if pin in hidden else pin
            for pin in sentence.pins
            if pin in hidden or pin.kind is not PinKind.TERM
        }
        [done] = yield from SentenceTranslator(first, Method(), 1).translate(
            Sentence(sentence.text, (*shown.values(),))
        )
        places = {pin: done.places[own] for pin, own in shown.items() if own in done.places}
        draft = Draft(done.text, SoftAlignment(done.source_words, done.target_words, done.weights), done.score, places)
        for pin in (pin for pin in sentence.terms if pin not in hidden):
            if (span := Reading(draft, sentence, first).own_words(pin)) and draft.is_free(span):
                draft = replace(draft, places=draft.places | {pin: span})
        if first.source.capitalises_nouns:  # a model may keep such a capital, and the term would inherit it
            own = {span: draft.text[slice(*span)] for pin, span in draft.places.items() if pin not in places}
            draft = draft.edited((span, text.lower()) for span, text in own.items() if span[0] and text.istitle())
        switched = ((draft.places[pin], form_to_show(pin, sentence, self.pivot)) for pin in hidden if pin in places)
        return draft.edited(switched), done.faults

    def _second_step(
        self, sentence: Sentence, draft: Draft, faults: list[tuple[Fault, str]], hidden: set[Pin]
    ) -> Work[list[Finished]]:
        text, second = draft.text, self.pivot.second
        carried = {
            pin: _moved(pin, span, text, second.source, pin in hidden)
            for pin, span in draft.places.items()
            if pin.shown in ("", text[slice(*span)])  # what was respelled for one model may be readable for the other
        }
        middle = Sentence(text, tuple(with_further_pins(text, carried.values(), second)), sentence.banned)
        source_words, middle_words = words(sentence.text), words(text)
        earlier = draft.attention.between(source_words, middle_words)
        origins = {moved.span: pin.span for pin, moved in carried.items()}

        def origin(span: Span) -> Span:
            rows = overlaps(middle_words, span_array([span]))[:, 0]
            if span in origins or not (span[1] and rows.any()):
                return origins.get(span, (0, 0))
            linked = source_words[earlier[rows].argmax(axis=1)]
            return int(linked.min()), int(linked.max())

        def from_source(done: Finished) -> Finished:
            weights = _chained(earlier, done.weights)
            return replace(
                done,
                score=(draft.score + done.score) / 2,
                places={pin: done.places[moved] for pin, moved in carried.items() if moved in done.places},
                faults=faults + [(replace(fault, source=origin(fault.source)), about) for fault, about in done.faults],
                source_words=source_words,
                weights=weights,
                links=links(weights),
                waived=frozenset(pin for pin, moved in carried.items() if moved in done.waived),
            )

        return list(map(from_source, (yield from self.last.translate(middle))))


def _moved(pin: Pin, span: Span, text: str, language: Language, is_hidden: bool) -> Pin:
    """The pin as it stands in the third language, whose words show a term's form."""
    moved = replace(pin, start=span[0], end=span[1], switched=is_hidden)
    if not pin.match or is_hidden:
        return moved
    written, tokens = text[slice(*span)], tokenise(text)
    own = [index for index, token in enumerate(tokens) if token.start < span[1] and span[0] < token.end]
    inflected, use = language.is_plural(written) or language.is_past(written), pin.match.use
    if use is Use.UNKNOWN:
        read = language.use_of([token.text for token in tokens], own[0], own[-1], inflected)
        use = use if read is Use.UNCLEAR else read
    return replace(moved, match=replace(pin.match, inflected=inflected, use=use))


def _chained(earlier: Floats, later: Floats) -> Floats:
    """[target words, source words] from [middle words, source words] and [target words, middle words]."""
    shares = earlier / np.maximum(earlier.sum(axis=1, keepdims=True), 1e-9)
    weights: Floats = np.einsum("tm,ms->ts", later, shares)
    return weights
