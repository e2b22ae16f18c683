"""Lets the model choose among the real forms of a term and of its determiner, reading the source in its own words."""

from functools import lru_cache

import numpy as np
import regex

from termweave.decoding import Source
from termweave.languages import base
from termweave.text.casing import capitalised
from termweave.text.determiners import determiner_before, gender_probes, suggested_by_ending
from termweave.text.edits import Edited
from termweave.text.forms import forms
from termweave.text.subwords import Span
from termweave.translation.direction import Direction
from termweave.translation.drafts import Draft
from termweave.translation.pins import Kind, Pin, Sentence
from termweave.translation.plans import Plan, show

_CONTEXT = regex.compile(r"(?:\s*\S+){0,4}")  # words after the term that bear on its form
_MARGIN = 1.5  # by which another form's log-probability must beat that of the form in place
_GENDER_MARGIN = 0.25  # by which a gender's mean log-probability must lead
_ENDING_WEIGHT = 3.0  # endings have exceptions, which the model knows among common words
_MOST_FORMS = 16


def best_form(
    choices: list[str], span: Span, draft: Draft, sentence: Sentence, plan: Plan, direction: Direction
) -> str:
    """The one of `choices` that fits best in place of `span`. What stands there has the benefit of the doubt."""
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
    targets = [encode(text).tokens + ending for text in texts]
    # The source knows the number, but wants its own word; with a source that says nothing, only grammar counts.
    scored = direction.model.score([shown.source] * len(texts) + [_silent_source(direction)] * len(texts), targets * 2)
    totals = np.reshape([one.log_probs.sum() for one in scored], (2, -1)).mean(axis=0)
    return choices[int(np.argmax(totals + [_MARGIN * (form == edited.text[start:end]) for form in choices]))]


def _silent_source(direction: Direction) -> Source:
    return direction.framed(direction.checkpoint.source_vocabulary.encode("...").tokens)


def inflected_forms(pin: Pin, target: str, language: str) -> list[str]:
    return [target] if pin.entry.exact or pin.entry.do_not_translate else list(forms(target, language)[:_MOST_FORMS])


def inflect(draft: Draft, pins: list[Pin], sentence: Sentence, plan: Plan, direction: Direction) -> Draft:
    """A model copies a term in whatever form it was shown, and picks the article before it has thought of the noun."""
    for pin in pins:
        start, end = draft.places[pin]
        written = draft.text[start:end]
        if draft.text[start - 1 : start].isalpha() or regex.match(r"[\p{L}-]| \p{Lu}", draft.text[end:]):
            continue  # part of a compound
        for target in pin.entry.targets:
            choices = inflected_forms(pin, target, direction.target)
            if written.casefold() in map(str.casefold, choices):
                choices = [written, *(form for form in choices if form.casefold() != written.casefold())]
                choices = [capitalised(form) if written[0].isupper() else form for form in choices]
                first, articles = _articles(draft, pin, target, direction)
                whole = {article + form: (article, form) for article in articles for form in choices}
                article, form = whole[best_form(list(whole), (first, end), draft, sentence, plan, direction)]
                draft = draft.edited([((first, start - 1), article[:-1])] * (first < start) + [((start, end), form)])
                break
    return draft


def _articles(draft: Draft, pin: Pin, target: str, direction: Direction) -> tuple[int, list[str]]:
    """Where the determiner of a singular noun starts, and what its gender allows from there up to the term."""
    assert pin.match is not None
    start = draft.places[pin][0]
    # German marks its nouns with capitals; elsewhere the noun comes first.
    nouns = [word for word in target.split() if word[0].isupper() or base(direction.target) != "de"]
    if nouns and not pin.match.inflected and not pin.entry.do_not_translate:
        found = determiner_before(draft.text, start, direction.target)
        if found and draft.is_free((found.start, start)) and (gender := _gender(nouns[0], direction)) is not None:
            return found.start, found.for_gender(gender)
    return start, [""]


@lru_cache(maxsize=1 << 12)
def _gender(noun: str, direction: Direction) -> int | None:
    """The gender after whose determiners the model finds the noun likeliest, given a source that says nothing."""
    checkpoint, probes = direction.checkpoint, gender_probes(direction.target)
    encoded = [(word, checkpoint.target_vocabulary.encode(f"{word} {noun}")) for one in probes for word in one.words]
    scored = direction.model.score([_silent_source(direction)] * len(encoded), [phrase.tokens for _, phrase in encoded])
    log_probs = [
        sum(score for score, (start, _) in zip(one.log_probs, phrase.spans, strict=True) if start > len(word))
        for one, (word, phrase) in zip(scored, encoded, strict=True)
    ]
    by_gender = np.reshape(log_probs, (len(probes), -1)).mean(axis=0)
    by_gender += _ENDING_WEIGHT * np.array(suggested_by_ending(noun, direction.target))
    return int(by_gender.argmax()) if np.diff(np.sort(by_gender))[-1] > _GENDER_MARGIN else None
