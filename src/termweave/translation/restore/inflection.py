"""Lets the model choose among the real forms of a term and of its determiner, reading the source in its own words."""

import numpy as np
import regex

from termweave.backends.protocol import Backend, Capability, ScoreRequest, Work
from termweave.languages import Language
from termweave.languages.casing import capitalised
from termweave.languages.determiners import Case, Genders
from termweave.text.edits import Edited
from termweave.text.subwords import Span
from termweave.translation.prepare.pins import Pin, PinKind, Sentence
from termweave.translation.repair.drafts import Draft
from termweave.translation.repair.faults import own_words
from termweave.translation.repair.plans import Plan, show

_CONTEXT = regex.compile(r"(?:\s*\S+){0,4}")  # words after the term that bear on its form
_LEAD_IN = regex.compile(r"(?r)(?:\S+\s*){0,4}")
_NO_SOURCE = "..."  # leaves the model nothing to go by but the target language's grammar
_MARGIN = 1.5  # by which another form's log-probability must beat that of the form in place
_GENDER_MARGIN = 0.25  # by which a gender's mean log-probability must lead
_FORM_WEIGHT = 3.0  # endings have exceptions, which the model knows among common words
_MOST_FORMS = 16


def _best_form(
    choices: list[str], span: Span, draft: Draft, sentence: Sentence, plan: Plan, backend: Backend
) -> Work[str]:
    """The one of `choices` that fits best in place of `span`. What stands there wins a near tie."""
    if len(choices) == 1 or Capability.SCORE not in backend.capabilities:
        return choices[0]
    shown = show(sentence, Plan(style=plan.style, recased=plan.recased), backend)
    seen = {pin: shown.stand_ins.get(pin, pin.shown) for pin in draft.places if pin.kind is not PinKind.TERM}
    edited = Edited(draft.text, [(draft.places[pin], text) for pin, text in seen.items()])
    start, end = edited.place(span)
    following, near = _CONTEXT.match(edited.text, end), _LEAD_IN.match(edited.text, 0, start)
    assert following is not None and near is not None
    rests = [(form if start else capitalised(form)) + following[0] for form in choices]
    # The source tells the number, but favours the model's own word; without it, only grammar counts.
    contexts = ((shown.request.text, edited.text[:start]), (_NO_SOURCE, near[0]))
    pairs = tuple((source, before + rest) for source, before in contexts for rest in rests)
    scored = yield ScoreRequest(pairs, complete=following.end() == len(edited.text))
    totals = np.reshape([one.score for one in scored], (2, -1)).mean(axis=0)
    return choices[int(np.argmax(totals + [_MARGIN * (form == edited.text[start:end]) for form in choices]))]


def _forms(pin: Pin, target: str, language: Language) -> list[str]:
    return [target] if pin.entry.exact or pin.entry.do_not_translate else list(language.forms(target)[:_MOST_FORMS])


def form_to_show(pin: Pin, draft: Draft, sentence: Sentence, plan: Plan, backend: Backend) -> Work[str]:
    """For a plural or a past tense, the form that fits where the draft has the model's own word."""
    assert pin.match is not None
    target, written = pin.entry.targets[0], sentence.text[pin.start : pin.end]
    if pin.entry.do_not_translate or not pin.match.inflected:
        return written if pin.entry.do_not_translate else target
    [(span, share)] = own_words(draft, [pin], backend)
    choices = _forms(pin, target, backend.target) if share > 0.15 else [target]
    form = yield from _best_form(choices, span, draft, sentence, plan, backend)
    # Where the target's form doesn't show the plural, the source language's ending must.
    if form == target and written.lower() == backend.source.regular_plural(pin.entry.source.lower()):
        return backend.source.regular_plural(target)
    return form


def inflect(draft: Draft, pins: list[Pin], sentence: Sentence, plan: Plan, backend: Backend) -> Work[Draft]:
    """A model copies a term in whatever form it was shown, and picks the article before it has thought of the noun."""
    for pin in pins:
        start, end = draft.places[pin]
        written = draft.text[start:end]
        if draft.text[start - 1 : start].isalpha() or regex.match(r"[\p{L}-]| \p{Lu}", draft.text[end:]):
            continue  # part of a compound
        for target in pin.entry.targets:
            choices = _forms(pin, target, backend.target)
            if written.casefold() in map(str.casefold, choices):
                choices = [written, *(form for form in choices if form.casefold() != written.casefold())]
                choices = [capitalised(form) if written[0].isupper() else form for form in choices]
                first, agreeing = yield from _agreeing(draft, pin, target, choices, backend)
                whole = {f"{article} {form}".lstrip(): (article, form) for article, form in agreeing}
                article, form = whole[
                    (yield from _best_form(list(whole), (first, end), draft, sentence, plan, backend))
                ]
                draft = draft.edited([((first, start - 1), article)] * (first < start) + [((start, end), form)])
                break
    return draft


def _agreeing(
    draft: Draft, pin: Pin, target: str, choices: list[str], backend: Backend
) -> Work[tuple[int, list[tuple[str, str]]]]:
    """Where a singular noun's determiner starts, and the pairs of a determiner and one of `choices` that agree."""
    assert pin.match is not None
    start, genders = draft.places[pin][0], backend.target.genders
    noun = genders and not (pin.match.inflected or pin.entry.do_not_translate) and genders.noun_of(target)
    is_singular = noun and backend.target.lemma(noun).casefold() == noun.casefold()
    if not (genders and noun and is_singular) or (gender := (yield from _gender(noun, genders))) is None:
        return start, [("", choice) for choice in choices]

    def fitting(*cases: Case) -> list[str]:
        wanted = {form.casefold() for case in cases for form in genders.singular_forms(noun, gender, case)}
        return [choice for choice in choices if wanted.intersection(choice.casefold().split())] or choices

    if (found := list(genders.agreeing(draft.text, start, gender))) and draft.is_free((found[0][0], start)):
        return found[0][0], [(text, choice) for _, text, case in found for choice in fitting(case)]
    return start, [("", choice) for choice in (choices[0], *fitting(*Case))]


def _gender(noun: str, genders: Genders) -> Work[int | None]:
    """The gender after whose determiners the model finds the noun likeliest."""
    words, nouns = [word for series in genders.probes for word in series.words], genders.probed_nouns(noun)
    targets = [*words, *(f"{word} {one}" for one in nouns for word in words)]
    scored = yield ScoreRequest(tuple((_NO_SOURCE, target) for target in targets), complete=False)
    alone, *with_noun = np.reshape([one.score for one in scored], (-1, len(genders.probes), len(genders.endings)))
    by_gender = (np.mean(with_noun, axis=0) - alone).mean(axis=0) + _FORM_WEIGHT * np.array(genders.prior(noun))
    return int(by_gender.argmax()) if np.diff(np.sort(by_gender))[-1] > _GENDER_MARGIN else None
