"""Chooses the rules for a term's part of speech, and finishes what they propose."""

from collections.abc import Iterable
from dataclasses import replace

from termweave.languages.grammar import Fitting, Slot, Use
from termweave.languages.slavic.adjectives import fit_adjective
from termweave.languages.slavic.cells import ANIMATE, MASCULINE
from termweave.languages.slavic.morphology import Kind, Morphology
from termweave.languages.slavic.nouns import GENDERS, fit_noun
from termweave.languages.slavic.parsing import Parsed, cased_like
from termweave.languages.slavic.phrases import adjective_phrase, noun_phrases, verb_phrase
from termweave.languages.slavic.verbs import fit_verb

_TIE = 0.75  # fittings whose penalties differ by less are as likely as each other
_HOPELESS = 4.0
_OPENERS = '.!?:«„"(—–-•*'  # a capital after one of these is the sentence's, not the word's


def fit(slot: Slot, morphology: Morphology, use: Use) -> list[Fitting]:
    """The likeliest comes first, without a penalty."""
    if slot.native and (any(slot.joined) or slot.text.startswith("-", slot.span[1])):
        return []  # the words say more than the term does
    parsed, written = Parsed(slot.text, morphology, slot.span), slot.text[slice(*slot.span)]
    found = sorted(_proposed(slot, parsed, use), key=lambda one: one.penalty)
    found = [replace(one, penalty=one.penalty - found[0].penalty) for one in found]
    # A word that the model has inflected shows the form. Otherwise only the sentence does, and it may leave a choice.
    is_copied = not slot.native and written.lower() == slot.term.lower()
    is_open = is_copied and len({one.term for one in found if one.penalty < _TIE}) > 1
    casing = written if slot.text.isupper() else written[:1] * (parsed[parsed.first - 1].text in _OPENERS)
    return [
        replace(one, term=(slot.span, cased_like(casing, one.term[1])), sure=one.sure and not is_open)
        for one in found
        if one.penalty < _HOPELESS
    ]


def _proposed(slot: Slot, parsed: Parsed, use: Use) -> Iterable[Fitting]:
    language, term = parsed.morphology, slot.term
    nouns, adjective = list(noun_phrases(term, language, GENDERS[slot.gender])), adjective_phrase(term, language)
    if use is Use.NOUN:
        return fit_noun(slot, parsed, nouns or [adjective])
    verb = verb_phrase(term, language)
    if slot.exact and (verb or adjective) and not nouns:
        return []
    if verb and not slot.exact and (found := list(fit_verb(slot, parsed, verb))):
        return found
    if verb and use is Use.VERB:
        return []
    if adjective and not slot.exact and (found := list(fit_adjective(slot, parsed, adjective))):
        return found
    if adjective and not nouns:  # it is taken for a noun only where it means a person
        is_person = parsed[parsed.first].cells(Kind.NOUN) & ANIMATE & MASCULINE
        return fit_noun(slot, parsed, [adjective]) if is_person else []
    first = Parsed(term, language)[0]
    if nouns or not first.forms or not first.text[1:].islower():
        return fit_noun(slot, parsed, nouns or [None])
    # Any other term stays as it is: an adverb, a phrase with a preposition, or a word in some inflected form.
    is_fixed = bool(first.of(Kind.ADVERB, Kind.PREPOSITION, Kind.OTHER))
    may_stand = not slot.native or (is_fixed and parsed[parsed.first].of(Kind.ADVERB))
    return [Fitting((slot.span, term), sure=is_fixed)] if may_stand else []
