"""Writes a term in the form of the words that it replaces, and makes its neighbours agree."""

from dataclasses import replace

from termweave.backends.protocol import Backend, Work
from termweave.glossary.finding import find_targets
from termweave.languages.grammar import Fitting
from termweave.text.edits import Edited
from termweave.text.subwords import Span
from termweave.translation.prepare.pins import Pin, Sentence
from termweave.translation.repair.drafts import Draft
from termweave.translation.repair.plans import Plan
from termweave.translation.terms.choosing import choose
from termweave.translation.terms.gender import gender_of
from termweave.translation.terms.slots import Reading


def fit(pin: Pin, span: Span, reading: Reading, plan: Plan) -> Work[tuple[Draft, Fitting] | None]:
    """The draft with the term in place of `span`, or None if the language knows no way."""
    draft, sentence, backend = reading.draft, reading.sentence, reading.backend
    term = _written_target(pin, draft, backend)
    slot = reading.slot(pin, term, span, (yield from gender_of(pin.entry, term, backend)))
    others = replace(draft, places={other: place for other, place in draft.places.items() if other != pin})
    by_text: dict[str, Fitting] = {}
    for one in sorted(backend.target.fit(slot), key=lambda one: one.penalty):
        if all(may_edit(others, place) for place, _ in (one.term, *one.others)):
            by_text.setdefault(Edited(draft.text, [one.term, *one.others]).text, one)
    if not (fittings := list(by_text.values())):
        return None
    choices = [((one.term, *one.others), one.penalty) for one in fittings]
    best = fittings[(yield from choose(choices, others, sentence, plan, backend))]
    return _with_term(others, pin, best, backend), best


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


def _with_term(draft: Draft, pin: Pin, fitting: Fitting, backend: Backend) -> Draft:
    edits = sorted([fitting.term, *fitting.others])
    earlier = edits[: edits.index(fitting.term)]
    start = fitting.term[0][0] + sum(len(text) - (end - first) for (first, end), text in earlier)
    draft, end = draft.edited(edits), start + len(fitting.term[1])
    inner = find_targets(pin.entry, fitting.term[1], backend.target.code)
    place = (start + inner[0][0], start + inner[0][1]) if inner else (start, end)
    unsure = draft.unsure - {pin} if fitting.sure else draft.unsure | {pin}
    return replace(draft, places=draft.places | {pin: place}, unsure=unsure, fitted=draft.fitted | {pin})


def form_to_show(pin: Pin, sentence: Sentence, backend: Backend) -> str:
    """What stands for a term in a switched source. A plural shows as one, if need be by the source's own ending."""
    assert pin.match is not None
    target, written = pin.entry.targets[0], sentence.text[pin.start : pin.end]
    if pin.entry.do_not_translate:
        return written
    if pin.entry.exact or not (pin.match.inflected and backend.source.is_plural(written)):
        return target
    plural = backend.target.plural(target)
    return plural if plural != target else backend.source.regular_plural(target)
