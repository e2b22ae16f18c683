"""A noun with the words before it that belong to it, and how well each case suits its place in the clause."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from termweave.languages.slavic.cells import ACC, ANY, CASES, GEN, INS, LOC, NOM, PLURAL, VOC, Cells, in_case, union
from termweave.languages.slavic.morphology import PARTICIPLE, PERSON, Count, Form, Kind, Mark, Morphology
from termweave.languages.slavic.parsing import Parsed, Word

# Costs are on the scale of log-probabilities, to which they are added.
CLOSE, UNLIKELY, WRONG = 0.5, 2.0, 6.0


def third_persons(parsed: Parsed, index: int) -> list[Form]:
    """The forms in which a word is a predicate that agrees with a noun."""
    forms = parsed[index].of(Kind.FINITE, Kind.SHORT) if parsed.is_verb(index) else []
    return [form for form in forms if not form.marks & (PERSON | Mark.COMMAND | Mark.IMPERSONAL)]


@dataclass(frozen=True)
class Group:
    parsed: Parsed
    first: int  # the noun, with the rest of the words that a term replaces
    last: int

    @cached_property
    def attributes(self) -> list[int]:
        """The adjectives and numerals before the noun, the nearest first."""
        parsed, found = self.parsed, list[int]()
        for index in range(self.first - 1, -1, -1):
            word, joins = parsed[index], found[-1:] == [index + 1] and parsed[index - 1].of(Kind.ADJECTIVE)
            if self._is_attribute(index) or word.of(Kind.NUMERAL) or word.text.isdecimal():
                found.append(index)
            elif not (word.of(Kind.ADVERB) or (joins and word.lower in {",", *parsed.morphology.coordinators})):
                break
        return found

    def _is_attribute(self, index: int) -> bool:
        parsed, language = self.parsed, self.parsed.morphology
        word, previous = parsed[index], index - 1 - (parsed[index - 1].text == ",")
        if not word.of(Kind.ADJECTIVE) or parsed.is_verb(index) or self._is_relative(index):
            return False
        if word.lower in language.pointers and not parsed[index - 1].of(Kind.PREPOSITION):
            others = (one for one in parsed.around(index, self.last) if not parsed[one].is_form_of(language.copula))
            return any(parsed.is_verb(one) or (one > self.last and parsed[one].of(Kind.ADJECTIVE)) for one in others)
        if parsed.is_noun(index) and not word.cells(Kind.ADJECTIVE) & parsed[index + 1].cells(*Kind):
            return False
        may_follow = word.has(PARTICIPLE) or language.adjectives_follow
        follows = parsed.is_noun(previous) and parsed[previous].cells(Kind.NOUN) & word.cells(Kind.ADJECTIVE)
        return not (may_follow and follows)

    def _is_relative(self, index: int) -> bool:
        return self.parsed[index].is_form_of(self.parsed.morphology.relative) and index > 1

    @cached_property
    def start(self) -> int:
        start = self.attributes[-1] if self.attributes else self.first
        start -= self.parsed[start - 1].is_placeholder
        while self.parsed[start - 1].of(Kind.ADVERB) and self.parsed.preposition_of(start) is not None:
            start -= 1
        return start

    @cached_property
    def numeral(self) -> int | None:
        parsed = self.parsed
        numerals = (one for one in self.attributes if parsed[one].of(Kind.NUMERAL) or parsed[one].text.isdecimal())
        return next(numerals, None)

    def counts(self) -> Iterator[tuple[Count | None, float]]:
        """What the noun may be counted by, each with its cost. Digits may be a label, and a placeholder anything."""
        language = self.parsed.morphology
        if self.numeral is None:
            is_placeholder = self.parsed[self.start].is_placeholder
            yield None, CLOSE * is_placeholder
            yield from ((count, 0) for count in (Count.FEW, Count.MANY) if is_placeholder)
        elif (word := self.parsed[self.numeral]).text.isdecimal():
            yield language.count(int(word.text[-3:]) + 1000 * (len(word.text) > 3)), 0
            yield None, UNLIKELY
        else:
            yield Count.FEW if any(map(word.is_form_of, language.few)) else Count.MANY, 0

    @cached_property
    def clause(self) -> list[int]:
        return self.parsed.around(self.start, self.last)

    @cached_property
    def _verbs(self) -> list[int]:
        return [one for one in self.clause if self.parsed.is_verb(one) or self._is_participle(one)]

    def _is_participle(self, index: int) -> bool:
        """One that may have this noun for its object."""
        return index == self.start - 1 and self.parsed[index].has(Mark.ACTIVE)

    def cost(self, case: Cells, subject: Cells) -> float:
        """Of a case. `subject` is what a predicate would agree with, if the noun were in the nominative."""
        parsed, language = self.parsed, self.parsed.morphology
        previous = parsed[self.start - 1]
        if governed := [form.cells for form in previous.of(Kind.PREPOSITION)]:
            return CLOSE * governed.index(case) if case in governed else WRONG
        if previous.lower in language.coordinators and (shared := self._conjunct_cells()):
            is_governed = parsed.preposition_of(self.start - 2) is not None
            return UNLIKELY * (not shared & case) + (0 if is_governed else self._free_cost(case, PLURAL) / 2)
        is_dependent = previous.lower in language.quantifiers or parsed.is_noun(self.start - 1)
        if is_dependent and case == GEN:
            return 0
        return self._free_cost(case, subject) + is_dependent

    def likeliest_case(self, cells: Cells) -> Cells:
        return min((case for case in CASES if case & cells), key=lambda case: self.cost(case, cells))

    def _conjunct_cells(self) -> Cells:
        """Those of the noun that "and" joins this one to."""
        other = self.start - 2
        if other not in self.clause or not self.parsed.is_noun(other):
            return 0
        preposition = self.parsed.preposition_of(other)
        governed = ANY if preposition is None else self.parsed[preposition].cells(Kind.PREPOSITION)
        is_subject_too = preposition is not None and self.parsed.any_verb(one for one in self.clause if one > other)
        return 0 if is_subject_too else self.parsed[other].cells(Kind.NOUN) & governed

    def _free_cost(self, case: Cells, subject: Cells) -> float:
        parsed, language = self.parsed, self.parsed.morphology
        if case in (LOC, VOC):
            return WRONG
        only_copula = all(parsed[one].is_form_of(language.copula) for one in self._verbs)
        is_negated = any(parsed[one].lower in language.negations for one in self.clause if one < self.first)
        as_subject = 0 if only_copula else self._subject_cost(subject)
        if case == NOM:
            return as_subject
        as_object = 2 * UNLIKELY if only_copula else max(UNLIKELY - as_subject, 0)
        if governed := union(object_cases(parsed[one].forms[:1], language) for one in self._verbs):
            return as_object if case & governed else UNLIKELY + CLOSE
        if case in (ACC, GEN) and is_negated and language.negates_with_genitive:
            return as_object + UNLIKELY * (case == ACC) if case == ACC or not only_copula else UNLIKELY
        if case == INS and only_copula and any(one < self.first for one in self._verbs):
            return 1
        return as_object if case == ACC else UNLIKELY + CLOSE

    def _subject_cost(self, subject: Cells) -> float:
        parsed = self.parsed
        nominative = in_case(subject, NOM)
        verbs = [one for one in self._verbs if any(form.cells & nominative for form in third_persons(parsed, one))]
        is_personal = any(parsed[one].has(PERSON) and not third_persons(parsed, one) for one in self._verbs)
        if not verbs or is_personal or self._is_participle(self.start - 1):
            return 2 * UNLIKELY
        forms = third_persons(parsed, verbs[0])
        earlier = [one for one in self.clause if one < self.start]
        if any(may_be_subject(parsed, one, forms[0].cells) for one in earlier):
            return 2 * UNLIKELY if verbs[0] < self.first else 1 + CLOSE
        if verbs[0] > self.last:  # the subject may come last, where its form shows that it is one
            nominatives = (
                one for one in self.clause if one > verbs[0] and not nominal_cells(parsed[one]) & ~(NOM | VOC)
            )
            is_object = any(may_be_subject(parsed, one, forms[0].cells) for one in nominatives)
            return 2 * UNLIKELY * (is_object and not parsed[verbs[0]].is_form_of(parsed.morphology.copula))
        if any(parsed[one].of(Kind.INFINITIVE) for one in earlier):
            return UNLIKELY
        has_no_object = any(form.transitive is False or form.kind is Kind.SHORT for form in forms) or any(
            parsed[one].lower in parsed.morphology.reflexives or parsed[one].has(Mark.PASSIVE) for one in earlier
        )
        return 0 if has_no_object else 1 + CLOSE / 2


def object_cases(verb: Iterable[Form], morphology: Morphology) -> Cells:
    """Those that a verb governs in place of the accusative."""
    return union(case for form in verb for case in morphology.objects.get(form.lemma, ()))


def may_be_subject(parsed: Parsed, index: int, cells: Cells) -> bool:
    word = parsed[index]
    is_nominal = parsed.is_noun(index) or word.of(Kind.PRONOUN) or word.is_form_of(parsed.morphology.relative)
    return bool(is_nominal and nominal_cells(word) & cells & NOM) and parsed.preposition_of(index) is None


def nominal_cells(word: Word) -> Cells:
    return word.cells(Kind.NOUN, Kind.PRONOUN) or word.cells(Kind.ADJECTIVE)
