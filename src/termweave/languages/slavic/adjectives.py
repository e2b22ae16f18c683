"""Fits an adjective term, which agrees with the noun that the model's own adjective agreed with."""

from collections.abc import Iterator
from itertools import product

from termweave.languages.grammar import Fitting, Slot
from termweave.languages.slavic.cells import ANY, CASES, NOM, NUMBERS, Cells, gender_of, union
from termweave.languages.slavic.groups import CLOSE, UNLIKELY, WRONG, Group, may_be_subject
from termweave.languages.slavic.morphology import DEGREE, Kind, Mark
from termweave.languages.slavic.parsing import Parsed
from termweave.languages.slavic.phrases import Phrase


def fit_adjective(slot: Slot, parsed: Parsed, phrase: Phrase) -> Iterator[Fitting]:
    heads = (parsed[index].of(Kind.ADJECTIVE, Kind.SHORT) for index in range(parsed.last, parsed.first - 1, -1))
    own = next(filter(None, heads), [])
    shown = union(form.cells for form in own if form.kind is own[0].kind)
    has_noun = any(parsed.is_noun(one) for one in range(parsed.first, parsed.last + 1))
    is_attribute = parsed.first == parsed.last and parsed.noun_after(parsed.last, shown) is not None
    if slot.native and (not own or (has_noun and not is_attribute)):
        return
    agreed = _noun_cells(parsed, shown if slot.native else ANY)
    kind, degree = (own[0].kind, own[0].marks & DEGREE) if own else (Kind.ADJECTIVE, Mark.NONE)
    for cells, cost in agreed or [(shown or ANY, WRONG * (not slot.native))]:
        for rank, text in enumerate(_spellings(phrase, cells, kind, degree)):
            penalty = cost + CLOSE * rank + CLOSE * (not cells & shown)
            edits = tuple(parsed.preposition_edits(parsed.first, text))
            yield Fitting((slot.span, text), edits, cost < WRONG, penalty)


def _spellings(phrase: Phrase, cells: Cells, kind: Kind, degree: Mark) -> list[str]:
    """An adjective without a short form is a predicate in its long one."""
    marks = phrase.head.marks | degree
    return phrase.inflected(cells, kind, marks) or phrase.inflected(cells, Kind.ADJECTIVE, marks)


def _noun_cells(parsed: Parsed, shown: Cells) -> list[tuple[Cells, float]]:
    """The cells of the noun after the slot, or else just before it, or else of the subject; each with its cost."""
    noun = parsed.noun_after(parsed.last, shown)
    if noun is None and parsed.is_noun(parsed.first - 1) and parsed[parsed.first - 1].cells(Kind.NOUN) & shown:
        noun = parsed.first - 1
    if noun is None:
        subjects = (one for one in parsed.around(parsed.first, parsed.last) if may_be_subject(parsed, one, shown))
        return [(parsed[one].cells(Kind.NOUN, Kind.PRONOUN) & shown & NOM, 0.0) for one in subjects][:1]
    group, language = Group(parsed, noun, max(noun, parsed.last)), parsed.morphology
    others = [parsed[one].cells(Kind.ADJECTIVE) for one in group.attributes if not parsed.first <= one <= parsed.last]
    found = []
    for (count, count_cost), form, case, number in product(group.counts(), parsed[noun].of(Kind.NOUN), CASES, NUMBERS):
        whole = case & number & gender_of(form.cells)
        own, adjectives = language.counted(count, whole)
        if own & form.cells and adjectives & shown:
            disagreeing = sum(bool(cells) and not cells & adjectives for cells in others)
            found.append((adjectives & shown, count_cost + group.cost(case, whole) + UNLIKELY * disagreeing))
    least = min((cost for _, cost in found), default=0)
    return [(cells, cost - least) for cells, cost in found]
