"""The edits that make a sentence agree with a noun whose gender or number changes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from termweave.languages.slavic.cells import CASES, INS, NOM, PLURAL, SINGULAR, Cells, gender_of, in_case, union
from termweave.languages.slavic.groups import Group, may_be_subject, third_persons
from termweave.languages.slavic.morphology import PARTICIPLE, Form, Kind
from termweave.languages.slavic.parsing import Parsed
from termweave.text.edits import Edit


@dataclass(frozen=True)
class Change:
    """From the cells that the other words agree with now, to those that they must agree with."""

    parsed: Parsed
    old: Cells
    new: Cells

    def in_case(self, case: Cells) -> "Change":
        return Change(self.parsed, in_case(self.old, case), in_case(self.new, case))

    def word(self, index: int, forms: Iterable[Form]) -> list[Edit]:
        """A word that agrees as one of these forms stays in agreement."""
        agreeing = [form for form in forms if form.cells & self.old]
        if not agreeing or any(form.cells & self.new for form in agreeing):
            return []
        texts = (text for form in agreeing for text in self.parsed.morphology.inflect(form, self.new))
        return self.parsed[index].becomes(next(texts, self.parsed[index].lower))

    def attributes_after(self, last: int) -> Iterator[Edit]:
        """Adjectives and participles that follow the noun, and a relative clause."""
        parsed, index = self.parsed, last + 1
        while self._is_attribute(index):
            yield from self.word(index, parsed[index].of(Kind.ADJECTIVE))
            index += 1
        # A comma may come after nouns that depend on this one, if they can't be meant instead.
        between = list(parsed.walk(index, 1))
        comma, nearer = index + len(between), union(parsed[one].cells(Kind.NOUN) for one in between)
        if parsed[comma].text != "," or parsed.any_verb(between):
            return
        index = comma + 1 + bool(parsed[comma + 1].of(Kind.PREPOSITION))
        cells = parsed[index].cells(Kind.ADJECTIVE)
        if parsed[index].is_form_of(parsed.morphology.relative):
            yield from () if in_case(nearer, NOM) & in_case(cells, NOM) else self.pronoun(index, Kind.ADJECTIVE)
        elif index == comma + 1 and parsed[index].has(PARTICIPLE) and not nearer & cells:
            yield from self.word(index, parsed[index].of(Kind.ADJECTIVE))

    def _is_attribute(self, index: int) -> bool:
        word = self.parsed[index]
        agreeing = word.cells(Kind.ADJECTIVE) & self.old
        return bool(agreeing) and (word.has(PARTICIPLE) or self.parsed.noun_after(index, agreeing) is None)

    def part(self, start: int) -> Iterator[Edit]:
        """The "one" of "one of the files" has the noun's gender, in a case and number of its own."""
        parsed = self.parsed
        is_part = parsed[start - 1].lower in parsed.morphology.partitives and not parsed.is_noun(start - 2)
        if is_part and self.old & PLURAL and not parsed[start - 2].has(PARTICIPLE):
            one = Change(parsed, SINGULAR & gender_of(self.old), SINGULAR & gender_of(self.new))
            yield from one.pronoun(start - 2, Kind.ADJECTIVE)

    def pronoun(self, index: int, kind: Kind) -> Iterator[Edit]:
        """It keeps its own case. As a subject, it has predicates of its own."""
        forms, group = self.parsed[index].of(kind), Group(self.parsed, index, index)
        cases = [case for case in CASES if any(form.cells & in_case(self.old, case) for form in forms)]
        if cases:
            case = min(cases, key=lambda case: self._pronoun_cost(group, case))
            yield from self.in_case(case).word(index, forms)
            yield from self.predicates(index, index) if case == NOM else ()

    def _pronoun_cost(self, group: Group, case: Cells) -> float:
        """An object pronoun comes before its verb, so a subject that follows it tells its case."""
        verbs = union(form.cells for one in group.clause for form in third_persons(self.parsed, one))
        after = takewhile(lambda one: not self.parsed.is_verb(one), self.parsed.after(group.last))
        has_subject = any(may_be_subject(self.parsed, one, verbs) for one in after)
        return group.cost(case, self.old) + 3 * (has_subject and case == NOM)

    def predicates(self, first: int, last: int) -> Iterator[Edit]:
        """Of the subject from `first` to `last`, also those that "and" adds."""
        parsed, clause, has_verb = self.parsed, self.parsed.before(first), False
        for index in parsed.after(last):
            if parsed[index].lower in parsed.morphology.coordinators and (has_verb or parsed.any_verb(clause)):
                ahead = takewhile(lambda one: not parsed.is_verb(one), parsed.after(index))
                if any(may_be_subject(parsed, one, NOM) for one in ahead):
                    break
            has_verb |= parsed.is_verb(index)
            clause.append(index)
        return self._predicates_among(clause)

    def _predicates_among(self, clause: list[int]) -> Iterator[Edit]:
        parsed = self.parsed
        has_verb = parsed.any_verb(clause)
        for index in clause:
            if parsed.is_verb(index):
                yield from self.in_case(NOM).word(index, third_persons(parsed, index))
            elif self._is_predicative(index):
                cells = parsed[index].cells(Kind.ADJECTIVE)
                case = NOM if cells & in_case(self.old, NOM) or not has_verb else INS
                yield from self.in_case(case).word(index, parsed[index].of(Kind.ADJECTIVE))

    def _is_predicative(self, index: int) -> bool:
        """An adjective that belongs to no other noun."""
        parsed, language = self.parsed, self.parsed.morphology
        cells = parsed[index].cells(Kind.ADJECTIVE)
        follows_noun = index - 1 != parsed.last and parsed[index - 1].cells(Kind.NOUN) & cells
        is_pronoun = parsed[index].lower in language.pointers or parsed[index].is_form_of(language.relative)
        if not cells or follows_noun or is_pronoun or parsed.is_noun(index):
            return False
        return parsed.noun_after(index, cells & (NOM | INS)) is None and parsed.preposition_of(index) is None

    def later_predicates(self, last: int) -> Iterator[Edit]:
        """Those of later clauses that name no subject, and so may have this noun for one."""
        parsed = self.parsed
        for index in range(last + 1, len(parsed.words)) if parsed.morphology.drops_subjects else ():
            if parsed[index].text in ".!?":
                return
            if parsed[index].lower in {*parsed.morphology.subordinators, *parsed.morphology.coordinators}:
                clause = list(parsed.walk(index + 1, 1))
                verbs = union(form.cells for one in clause for form in third_persons(parsed, one))
                opens = parsed.ends_clause(index) or parsed[index - 1].is_boundary
                if opens and verbs and not any(parsed[one].cells(Kind.NOUN, Kind.PRONOUN) & verbs for one in clause):
                    yield from self._predicates_among(clause)
