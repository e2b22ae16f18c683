"""Lets the model choose among the real forms of a term, reading the source in its own words."""

import regex

from termweave.text.casing import capitalised
from termweave.text.edits import Edited
from termweave.text.forms import forms
from termweave.text.subwords import Span
from termweave.translation.direction import Direction
from termweave.translation.drafts import Draft
from termweave.translation.pins import Kind, Pin, Sentence
from termweave.translation.plans import Plan, show

_CONTEXT = regex.compile(r"(?:\s*\S+){0,5}")  # words after the term that bear on its form
_MARGIN = 1.0  # by which another form's log-probability must beat that of the form in place
_MOST_FORMS = 16


def best_form(
    choices: list[str], span: Span, draft: Draft, sentence: Sentence, plan: Plan, direction: Direction
) -> str:
    """The one of `choices` that fits best in place of `span`; the first has the benefit of the doubt."""
    if len(choices) == 1:
        return choices[0]
    shown = show(sentence, Plan(style=plan.style, recased=plan.recased), direction)
    seen = {pin: shown.stand_ins.get(pin, pin.shown) for pin in draft.places if pin.kind is not Kind.TERM}
    edited = Edited(draft.text, [(draft.places[pin], text) for pin, text in seen.items()])
    start, end = edited.place(span)
    following = _CONTEXT.match(edited.text, end)
    assert following is not None
    ending = (direction.frame.end,) if following.end() == len(edited.text) else ()
    encode = direction.checkpoint.target_vocabulary.encode
    texts = [edited.text[:start] + (form if start else capitalised(form)) + following[0] for form in choices]
    scored = direction.model.score([shown.source] * len(texts), [encode(text).tokens + ending for text in texts])
    totals = [float(one.log_probs.sum()) + _MARGIN * (not index) for index, one in enumerate(scored)]
    return choices[totals.index(max(totals))]


def inflected_forms(pin: Pin, target: str, language: str) -> list[str]:
    return [target] if pin.entry.exact or pin.entry.do_not_translate else list(forms(target, language)[:_MOST_FORMS])


def inflect(draft: Draft, pins: list[Pin], sentence: Sentence, plan: Plan, direction: Direction) -> Draft:
    """A model copies a term that it is shown, in whatever form it was shown."""
    for pin in pins:
        start, end = draft.places[pin]
        written = draft.text[start:end]
        if draft.text[start - 1 : start].isalpha() or regex.match(r"[\p{L}-]", draft.text[end:]):
            continue  # part of a compound
        for target in pin.entry.targets:
            choices = inflected_forms(pin, target, direction.target)
            if written.casefold() in map(str.casefold, choices):
                if written[0].isupper():
                    choices = [capitalised(form) for form in choices]
                others = [form for form in choices if form.casefold() != written.casefold()]
                form = best_form([written, *others], (start, end), draft, sentence, plan, direction)
                draft = draft.edited([((start, end), form)])
                break
    return draft
