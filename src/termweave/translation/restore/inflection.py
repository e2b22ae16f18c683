"""Lets the model choose among the real forms of a term and of its determiner, reading the source in its own words."""

from functools import lru_cache

import numpy as np
import regex

from termweave.backends.local.direction import Direction
from termweave.decoding import Source
from termweave.languages.casing import capitalised
from termweave.languages.codes import base
from termweave.languages.compounds import split_head
from termweave.languages.determiners import Case, determiner_before, gender_probes, singular_forms, suggested_by_form
from termweave.languages.forms import forms, lemma
from termweave.languages.words import adjective_stem
from termweave.text.edits import Edited
from termweave.text.subwords import Span
from termweave.translation.prepare.pins import Kind, Pin, Sentence
from termweave.translation.repair.drafts import Draft
from termweave.translation.repair.plans import Plan, show

_CONTEXT = regex.compile(r"(?:\s*\S+){0,4}")  # words after the term that bear on its form
_LEAD_IN = regex.compile(r"(?r)(?:\S+\s*){0,4}")
_MARGIN = 1.5  # by which another form's log-probability must beat that of the form in place
_GENDER_MARGIN = 0.25  # by which a gender's mean log-probability must lead
_FORM_WEIGHT = 3.0  # endings have exceptions, which the model knows among common words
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
    rests = [(form if start else capitalised(form)) + following[0] for form in choices]
    # The source knows the number, but wants its own word; with a source that says nothing, only grammar counts,
    # and for that the last few words are enough.
    near = _LEAD_IN.match(edited.text, 0, start)
    assert near is not None
    targets = [encode(before + rest).tokens + ending for before in (edited.text[:start], near[0]) for rest in rests]
    scored = direction.model.score([shown.source] * len(rests) + [_silent_source(direction)] * len(rests), targets)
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
                first, agreeing = _agreeing(draft, pin, target, choices, direction)
                whole = {article + form: (article, form) for article, form in agreeing}
                article, form = whole[best_form(list(whole), (first, end), draft, sentence, plan, direction)]
                draft = draft.edited([((first, start - 1), article[:-1])] * (first < start) + [((start, end), form)])
                break
    return draft


def _agreeing(
    draft: Draft, pin: Pin, target: str, choices: list[str], direction: Direction
) -> tuple[int, list[tuple[str, str]]]:
    """Where a singular noun's determiner starts, and the pairs of a determiner and one of `choices` that agree."""
    start, language = draft.places[pin][0], direction.target
    noun = _singular_noun(pin, target, language)
    if noun is None or (gender := _gender(noun, direction)) is None:
        return start, [("", choice) for choice in choices]

    def fitting(*cases: Case) -> list[str]:
        wanted = {form.casefold() for case in cases for form in singular_forms(noun, gender, case, language)}
        return [choice for choice in choices if wanted.intersection(choice.casefold().split())] or choices

    found = determiner_before(draft.text, start, language)
    if found and draft.is_free((found.start, start)):
        return found.start, [(text, choice) for text, case in found.for_gender(gender) for choice in fitting(case)]
    return start, [("", choice) for choice in (choices[0], *fitting(*Case))]


def _singular_noun(pin: Pin, target: str, language: str) -> str | None:
    assert pin.match is not None
    if pin.match.inflected or pin.entry.do_not_translate or not gender_probes(language):
        return None
    if base(language) != "de":
        noun = target.split()[0]
    elif not (noun := next((word for word in target.split() if word[0].isupper() and not _declines(word)), "")):
        return None
    return noun if lemma(noun, language).casefold() == noun.casefold() else None


def _declines(word: str) -> bool:
    """Whether a German word has an adjective's endings, as "Digitales" and "Angestellter" do."""
    return word.lower() != adjective_stem(word) and any(form.endswith("em") for form in forms(word, "de")[1:])


@lru_cache(maxsize=1 << 12)
def _gender(noun: str, direction: Direction) -> int | None:
    """The gender after whose determiners the model finds the noun likeliest, given a source that says nothing."""
    checkpoint, language = direction.checkpoint, base(direction.target)
    probes, nouns = gender_probes(language), [noun]
    if language == "de" and (parts := split_head(noun, language)):
        nouns.append(capitalised(parts[1]))  # a compound has the gender of its last part, which the model knows better
    determiners = [word for series in probes for word in series.words]
    encoded = [(word, checkpoint.target_vocabulary.encode(f"{word} {one}")) for one in nouns for word in determiners]
    scored = direction.model.score([_silent_source(direction)] * len(encoded), [phrase.tokens for _, phrase in encoded])
    log_probs = [
        sum(score for score, (start, _) in zip(one.log_probs, phrase.spans, strict=True) if start > len(word))
        for one, (word, phrase) in zip(scored, encoded, strict=True)
    ]
    by_gender = np.reshape(log_probs, (len(nouns) * len(probes), -1)).mean(axis=0)
    by_gender += _FORM_WEIGHT * np.array(suggested_by_form(noun, language))
    return int(by_gender.argmax()) if np.diff(np.sort(by_gender))[-1] > _GENDER_MARGIN else None
