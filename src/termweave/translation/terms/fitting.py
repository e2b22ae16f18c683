"""Writes a term in the form of the words that it replaces, and makes its neighbours agree."""

from dataclasses import replace
from itertools import pairwise

from termweave.backends.protocol import Backend, Work
from termweave.glossary.finding import find_targets
from termweave.languages.grammar import Fitting, Slot, Use
from termweave.text.subwords import Span
from termweave.translation.prepare.pins import Pin, Sentence
from termweave.translation.repair.drafts import Draft
from termweave.translation.repair.plans import Plan
from termweave.translation.terms.choosing import choose
from termweave.translation.terms.gender import gender_of
from termweave.translation.terms.slots import Reading


def fit(pin: Pin, span: Span, reading: Reading, plan: Plan) -> Work[tuple[Draft, Fitting, Slot] | None]:
    """The draft with the term in place of `span`, or None if the language knows no way."""
    draft, sentence, backend = reading.draft, reading.sentence, reading.backend
    term = _written_target(pin, draft, backend)
    slot = reading.slot(pin, term, span, (yield from gender_of(pin.entry, term, backend)))
    others = replace(draft, places={other: place for other, place in draft.places.items() if other != pin})
    found: dict[str, tuple[Draft, Fitting]] = {}
    for one in sorted(backend.target.fit(slot), key=lambda one: one.penalty):
        if fitted := _with_term(others, pin, one, backend):
            found.setdefault(fitted.text, (fitted, one))
    if not found:
        return None
    choices = [((one.term, *one.others), one.penalty) for _, one in found.values()]
    best, fitting = list(found.values())[(yield from choose(choices, others, sentence, plan, backend))]
    return replace(best, fitted=best.fitted | {pin}) if slot.native else best, fitting, slot


def _written_target(pin: Pin, draft: Draft, backend: Backend) -> str:
    """The accepted target that the draft has, or else the preferred one."""
    entry = pin.entry
    for target in entry.targets if pin in draft.places and entry.targets[1:] else ():
        spans = find_targets(replace(entry, targets=(target,)), draft.text, backend.target.code)
        if any(start <= draft.places[pin][0] < end for start, end in spans):
            return target
    return entry.targets[0]


def may_edit(draft: Draft, span: Span) -> bool:
    """Another term may change its ending, to agree. A placeholder may not change."""
    touched = [pin for pin, (start, end) in draft.places.items() if start < span[1] and span[0] < end]
    return all(pin.match and not (pin.entry.exact or pin.entry.do_not_translate) for pin in touched)


def _with_term(draft: Draft, pin: Pin, fitting: Fitting, backend: Backend) -> Draft | None:
    """None if the edits would damage a placeholder or another term."""
    edits = sorted([fitting.term, *fitting.others])
    if not all(may_edit(draft, span) for span, _ in edits) or any(a[0][1] > b[0][0] for a, b in pairwise(edits)):
        return None
    earlier = edits[: edits.index(fitting.term)]
    start = fitting.term[0][0] + sum(len(text) - (end - first) for (first, end), text in earlier)
    new = draft.edited(edits)
    places = new.places | {pin: (start, start + len(fitting.term[1]))}
    for term, (start, end) in places.items():
        if term == pin or new.text[start:end] != draft.text[slice(*draft.places[term])]:
            # In a compound, a place holds only the term's own part.
            if inner := term.match and find_targets(term.entry, new.text[start:end], backend.target.code):
                places[term] = start + inner[0][0], start + inner[0][1]
            elif term != pin:
                return None
    unsure = new.unsure - {pin} if fitting.sure else new.unsure | {pin}
    return replace(new, places=places, unsure=unsure)


def form_to_show(pin: Pin, sentence: Sentence, backend: Backend) -> str:
    """What stands for a term in a switched source. A plural shows as one, if need be by the source's own ending."""
    assert pin.match is not None
    target, written = pin.entry.targets[0], sentence.text[pin.start : pin.end]
    if pin.entry.do_not_translate:
        return written
    if pin.entry.exact or not pin.match.inflected:
        return target
    if pin.entry.use_in(backend.target) is Use.VERB or not backend.source.is_plural(written):
        return backend.target.participle(target) if backend.source.is_past(written) else target
    plural = backend.target.plural(target)
    return plural if plural != target else backend.source.regular_plural(target)
