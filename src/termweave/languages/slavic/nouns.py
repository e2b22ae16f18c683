"""Fits a noun term: it takes the case and number that its place needs, and the sentence takes its gender."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from termweave.languages.grammar import Fitting, Gender, Slot
from termweave.languages.slavic.agreement import Change
from termweave.languages.slavic.cells import (
    ANIMATE,
    ANY,
    FEMININE,
    MASCULINE,
    NEUTER,
    NOM,
    PLURAL,
    SINGULAR,
    Cells,
    case_of,
    gender_of,
    number_of,
)
from termweave.languages.slavic.groups import CLOSE, WRONG, Group
from termweave.languages.slavic.morphology import Kind
from termweave.languages.slavic.parsing import Parsed
from termweave.languages.slavic.phrases import Phrase
from termweave.languages.slavic.readings import Reading, as_subject, readings
from termweave.text.edits import Edit
from termweave.text.subwords import Span

GENDERS = {None: ANY, Gender.MASCULINE: MASCULINE, Gender.FEMININE: FEMININE, Gender.NEUTER: NEUTER}


def fit_noun(slot: Slot, parsed: Parsed, phrases: Sequence[Phrase | None]) -> Iterator[Fitting]:
    """`phrases` are the ways to read the term, the likeliest first. With None, it isn't declined."""
    group = Group(parsed, parsed.first, parsed.last)
    for rank, phrase in enumerate(phrases):
        for reading in readings(slot, group, phrase):
            cost = reading.cost + CLOSE * rank + (len(phrases) > 1 and _differs_in_animacy(phrase, reading))
            for number, number_cost in _numbers(slot, phrase, reading):
                genders = _genders(slot, phrase, reading, number)
                targets = [case_of(reading.cells) & number & gender for gender in genders]
                ways = [list(_fittings(slot, group, phrase, reading, target)) for target in targets]
                is_settled = all(way == ways[0] for way in ways)
                for place, way in enumerate(ways):
                    penalty = cost + number_cost + place
                    yield from (
                        replace(one, sure=one.sure and is_settled, penalty=one.penalty + penalty) for one in way
                    )


def _differs_in_animacy(phrase: Phrase | None, reading: Reading) -> bool:
    """The term means what the model's word does, so it is a person if that is."""
    own = ANIMATE if phrase and phrase.head.cells & ANIMATE else ~ANIMATE
    return not reading.cells & own


def _numbers(slot: Slot, phrase: Phrase | None, reading: Reading) -> list[tuple[Cells, float]]:
    number = number_of(reading.cells)
    if phrase and (phrase.is_plural or not phrase.has(number)):
        return [(number_of(phrase.head.cells), 0)]
    if phrase and slot.native and number == PLURAL and not (slot.plural or reading.count):
        # The plural may belong to the model's word only, as in "настройки" for "configuration".
        return [(PLURAL, not reading.has_singular), (SINGULAR, reading.has_singular)]
    return [(number, 0)]


def _genders(slot: Slot, phrase: Phrase | None, reading: Reading, number: Cells) -> list[Cells]:
    """The genders that the term may have, the likeliest first."""
    if phrase and (own := phrase.gender(number) & GENDERS[slot.gender]):
        return [own]
    if slot.gender:
        return [GENDERS[slot.gender] & ~ANIMATE]
    if not slot.native:  # the model has written the sentence around this very word
        return [gender_of(reading.cells)]
    return [gender & ~ANIMATE for gender in (MASCULINE, NEUTER, FEMININE)]


def _fittings(slot: Slot, group: Group, phrase: Phrase | None, reading: Reading, new: Cells) -> Iterator[Fitting]:
    parsed = group.parsed
    noun, adjectives = parsed.morphology.counted(reading.count, new)
    texts = phrase.declined(noun, adjectives) if phrase and not slot.exact else [slot.term]
    # "две настройки" needs a singular, which the term may not have.
    is_uncountable = phrase and phrase.is_plural and reading.count and (noun | reading.cells) & SINGULAR
    for (rank, text), (edits, penalty) in product(enumerate(texts), _agreements(slot, group, reading, new)):
        is_guess = phrase and phrase.head.guessed and text != slot.term
        first = edits.get(parsed[group.start].span) if group.start < group.first else text
        preposition = parsed.preposition_edits(group.start, first) if first else []
        is_sure = reading.cost < WRONG and not is_uncountable and not is_guess
        yield Fitting((slot.span, text), (*preposition, *edits.items()), is_sure, penalty + CLOSE * rank)


def _agreements(slot: Slot, group: Group, reading: Reading, new: Cells) -> Iterator[tuple[dict[Span, str], float]]:
    """With and without the clauses that may have the noun for their unspoken subject."""
    edits = dict(_agreement(slot, group, reading, new))
    later = dict(Change(group.parsed, reading.cells, new).later_predicates(group.last))
    is_impersonal = bool(reading.cells & NEUTER)  # as a neuter predicate without a subject often is
    yield edits, CLOSE * (bool(later) and not is_impersonal)
    if later:
        yield later | edits, CLOSE * is_impersonal


def _agreement(slot: Slot, group: Group, reading: Reading, new: Cells) -> Iterator[Edit]:
    parsed, old = group.parsed, reading.cells
    (old_noun, old_adjectives), (new_noun, new_adjectives) = (
        parsed.morphology.counted(reading.count, one) for one in (old, new)
    )
    whole, within = Change(parsed, old, new), Change(parsed, old_adjectives, new_adjectives)
    for index in group.attributes:
        is_outside = index == group.numeral or not parsed[index].cells(Kind.ADJECTIVE) & old_adjectives
        yield from (whole if is_outside else within).word(index, parsed[index].of(Kind.ADJECTIVE, Kind.NUMERAL))
    yield from within.attributes_after(group.last)
    yield from whole.part(group.start)
    if old & NOM:
        subject = Change(parsed, as_subject(old, old_noun), as_subject(new, new_noun))
        yield from subject.predicates(group.start, group.last)
    for index, word in enumerate(parsed.words):
        if word.span in slot.pronouns:
            yield from whole.pronoun(index, Kind.PRONOUN)
