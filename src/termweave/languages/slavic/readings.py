"""The cases and numbers that the noun in a slot may have."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from termweave.languages.grammar import Slot
from termweave.languages.slavic.cells import ANY, CASES, NUMBERS, PLURAL, SINGULAR, Cells, cells, gender_of, number_of
from termweave.languages.slavic.groups import CLOSE, UNLIKELY, Group
from termweave.languages.slavic.morphology import Count, Form, Kind
from termweave.languages.slavic.parsing import Parsed
from termweave.languages.slavic.phrases import Phrase

_MARGIN = 3.0  # a reading that costs this much more than the best is not offered
_DISAGREES = 3.0
_ANY_NOUN = Form("", Kind.NOUN)


@dataclass(frozen=True, slots=True)
class Reading:
    cost: float
    cells: Cells  # of the whole group: one case, one number, and the gender that the other words have now
    count: Count | None
    has_singular: bool  # the model's noun does


def readings(slot: Slot, group: Group, phrase: Phrase | None) -> list[Reading]:
    found = list(_all_readings(slot, group, phrase))
    least = min((reading.cost for reading in found), default=0)
    return [reading for reading in found if reading.cost < least + _MARGIN]


def as_subject(group: Cells, noun: Cells) -> Cells:
    """Where a numeral puts its noun into the genitive, the predicate is neuter and singular."""
    return group if group & noun else cells("sg n")


def _all_readings(slot: Slot, group: Group, phrase: Phrase | None) -> Iterator[Reading]:
    language = group.parsed.morphology
    own = _own_nouns(group.parsed) if slot.native else [_ANY_NOUN]
    for form, (count, cost), case, number in product(own, group.counts(), CASES, NUMBERS):
        whole = case & number & gender_of(form.cells)
        noun, adjectives = language.counted(count, whole)
        if not form.cells & noun or (count and (number == SINGULAR) != (count is Count.ONE)):
            continue
        cost += UNLIKELY * form.rare + group.cost(case, as_subject(whole, noun) | whole)
        cost += _DISAGREES * _disagreeing(group, whole, adjectives)
        if not count and (number == PLURAL) != bool(slot.plural or (phrase and phrase.is_plural)):
            cost += _MARGIN if slot.plural else UNLIKELY if slot.native else 1
        if phrase and not slot.native:
            cost += _written_cost(slot, phrase, noun)
        yield Reading(cost, whole, count, bool(language.inflect(form, SINGULAR)))


def _own_nouns(parsed: Parsed) -> list[Form]:
    """The forms of the head of the words in the slot that agree with the adjectives before it."""
    agreeing, indexes = ANY, range(parsed.first, parsed.last + 1)
    for index in indexes:
        word = parsed[index]
        nouns = [form for form in parsed.morphology.analyse(word.text) if form.kind is Kind.NOUN]
        as_adjective = word.cells(Kind.ADJECTIVE)
        is_attribute = index < parsed.last and parsed[index + 1].cells(Kind.NOUN, Kind.ADJECTIVE) & as_adjective
        if nouns and not is_attribute:
            is_other = (parsed.is_verb(index) and not word.of(Kind.NOUN)) or parsed.noun_after(index, as_adjective)
            found = [replace(form, cells=form.cells & agreeing) for form in nouns if form.cells & agreeing]
            return [] if is_other else found or nouns
        if as_adjective:
            agreeing &= as_adjective
        elif parsed.is_verb(index):
            return []
    # A name or an abbreviation shows nothing, but its neighbours may.
    return [] if any(parsed[index].forms for index in indexes) else [_ANY_NOUN]


def _disagreeing(group: Group, whole: Cells, adjectives: Cells) -> int:
    """How many of the words before the noun lack these cells."""
    count = 0
    for index in group.attributes:
        is_inside = group.numeral is None or index > group.numeral
        wanted = adjectives if is_inside else whole if index == group.numeral else adjectives | whole
        count += bool(group.parsed[index].forms and not group.parsed[index].cells(*Kind) & wanted)
    return count


def _written_cost(slot: Slot, phrase: Phrase, wanted: Cells) -> float:
    """A form that the model has declined itself says more than one that it has copied."""
    written, wanted = slot.text[slice(*slot.span)].lower(), wanted & phrase.gender(number_of(wanted))
    if written in map(str.lower, phrase.declined(wanted, wanted)):
        return 0
    return CLOSE / 2 if written == slot.term.lower() else UNLIKELY + CLOSE
