"""Puts a German verb in another's place: its form, its particle and its reflexive pronoun."""

from collections.abc import Iterator

from termweave.languages.base import word_set
from termweave.languages.casing import capitalised
from termweave.languages.german.clauses import AUXILIARIES, CONJUNCTIONS, COPULAS, MODALS, SUBJECTS, Words
from termweave.languages.german.conjugation import DECLINABLE, Analysis, Conjugator, Form, Verb
from termweave.languages.german.declension import PREPOSITIONS, is_determiner
from termweave.languages.german.words import ADJECTIVE_ENDINGS
from termweave.languages.grammar import Fitting, Slot
from termweave.text.edits import Edit

_REFLEXIVES = {"ich": "mich", "du": "dich", "wir": "uns"}
_ADVERBS = word_set("neu rückgängig")  # they stand where a particle does
_UNLIKELY = 3.0
_OWN_SHARE = 0.5  # with less attention to the term, a word that also translates another is that one's


class VerbFitter:
    def __init__(self, slot: Slot, words: Words, conjugator: Conjugator) -> None:
        self._slot, self._words, self._conjugator = slot, words, conjugator
        self._verb, self._own = conjugator.verb(slot.term), words.within(slot.span)
        verbs = [index for index in self._own if self._analyses(index)]
        if not verbs and words[self._own[-1]] in conjugator.particles:  # attention found the particle
            earlier = range(words.clause(self._own[0]).start, self._own[0])
            verbs = [index for index in earlier if self._analyses(index)][:1]
        self._index = verbs[-1] if verbs else self._own[-1]
        self._clause = words.clause(self._index)

    def _analyses(self, index: int) -> tuple[Analysis, ...]:
        word = self._words.small(index)
        return self._conjugator.analyses(word) if word.islower() and word not in AUXILIARIES | MODALS else ()

    def fittings(self) -> Iterator[Fitting]:
        words, index, slot = self._words, self._index, self._slot
        if slot.native and any(slot.joined) and slot.share(slot.span) < _OWN_SHARE:
            return
        forms = {(one.form, one.ending) for one in self._analyses(index)}
        if not slot.native:  # a copied infinitive shows nothing
            forms |= {(form, "") for form in (Form.INFINITIVE, Form.THIRD, Form.PARTICIPLE)}
            forms |= {(Form.PARTICIPLE, ending) for ending in ADJECTIVE_ENDINGS if slot.past and self._before_noun()}
        elif not forms and slot.past and words.small(index).islower() and not words.opens(index + 1):
            # An adjective stands for the participle: "die gemeinsame Mappe".
            endings = [one for one in ADJECTIVE_ENDINGS if words[index].endswith(one) and self._before_noun()]
            forms = {(Form.PARTICIPLE, ending) for ending in endings or [""] * words.has(self._clause, COPULAS)}
        scored = [(self._penalty(form, ending), form.value, form, ending) for form, ending in forms]
        for penalty, _, form, ending in sorted(scored):
            if penalty < _UNLIKELY or (not slot.native and penalty == min(scored)[0]):
                yield from self._fitted(form, ending, penalty)

    def _before_noun(self) -> bool:
        following = (self._words[self._index + step] for step in (1, 2))
        word = next((word for word in following if not (word.islower() and word.endswith(ADJECTIVE_ENDINGS))), "")
        is_noun = word[:1].isupper() or word == "\ufffc" or word in ('"', "„")
        return is_noun and word not in SUBJECTS and not is_determiner(self._words[self._index + 1])

    def _is_last(self) -> bool:
        """Whether it stands among the verbs that end a clause, where it keeps its particle."""
        words, clause, index = self._words, self._clause, self._index
        rest = [words[one] for one in range(index + 1, clause.stop) if words[one].isalnum() or words[one] == "\ufffc"]
        if not rest or rest[0] in AUXILIARIES | MODALS | CONJUNCTIONS or words[index - 1] == "zu":
            is_alone = not rest and clause.start < index and self._slot.plural and not words.is_subordinate(clause)
            return not is_alone
        if index == clause.start or rest[0] in SUBJECTS:
            return False
        return words.is_subordinate(clause) or words.has(range(clause.start, index), AUXILIARIES | MODALS)

    def _penalty(self, form: Form, ending: str) -> float:
        """How badly a form goes with the clause, and with the source's word."""
        words, clause, index, slot = self._words, self._clause, self._index, self._slot
        if ending:
            has_subject = not words.opens(index) and any(words[one] in SUBJECTS for one in (index - 1, index + 1))
            fits = self._before_noun() and (slot.inflected or form is Form.ABLE) and not has_subject
            return 0 if fits else _UNLIKELY
        before_noun = self._before_noun() and (is_determiner(words.small(index - 1)) or words.opens(index))
        nearby = range(clause.start, max(clause.stop, words.clause(min(clause.stop + 1, len(words) - 1)).stop))
        nearby = nearby if words[clause.stop] in CONJUNCTIONS else clause
        nearby = range(0, clause.stop) if words[clause.start - 1] in CONJUNCTIONS and self._is_last() else nearby
        has_auxiliary = words.has(nearby, AUXILIARIES) and self._is_last()
        has_modal = words.has(nearby, MODALS) and self._is_last()
        if form in DECLINABLE:
            is_bare = not words.is_subordinate(clause) and (self._is_last() or words[index + 1] in PREPOSITIONS)
            fits = (
                form is not Form.PARTICIPLE
                or (has_auxiliary and (slot.inflected or slot.native))
                or (slot.past and is_bare)
            )
            return 0 if fits else 2 if slot.past and not before_noun else _UNLIKELY
        if form in (Form.INFINITIVE, Form.ZU):
            is_wrong = (slot.past and (has_auxiliary or before_noun)) or (slot.plural and not has_modal)
            return (1 if slot.native else _UNLIKELY) * (is_wrong and words[index - 1] != "zu")
        if words[index - 1] == "zu" or has_modal or (has_auxiliary and not words.is_subordinate(clause)):
            return _UNLIKELY
        if form in (Form.PAST, Form.PAST_PLURAL):
            return _UNLIKELY if words.opens(index) and before_noun else 2 if before_noun or not slot.past else 0
        if form is Form.THIRD:
            return 0 if slot.plural else 2 if slot.past or not slot.native else 1
        if not slot.native and not slot.text.rstrip().endswith((".", "!")):
            return _UNLIKELY
        has_subject = words.has(clause, word_set("ich" if form is Form.FIRST else "du"))
        return 0 if has_subject != (form is Form.IMPERATIVE) else 2

    def _fitted(self, form: Form, ending: str, penalty: float) -> Iterator[Fitting]:
        words, verb, index, clause = self._words, self._verb, self._index, self._clause
        own = self._own if index in self._own else range(index, index + 1)
        first = own.start - (words[own.start - 1] in _ADVERBS and self._slot.share(words.spans[own.start - 1]) > 0.3)
        if has_zu := words[first - 1] == "zu" and form is Form.INFINITIVE:
            form, first = Form.ZU, first - 1
        span, end = (words.spans[first][0], words.spans[own[-1]][1]), words.spans[clause[-1]][1]
        others = [*self._reflexive(form, ending), *self._without_particle(own)]
        is_gerund = self._slot.inflected and not (self._slot.past or self._slot.plural)
        sure = self._slot.native or (penalty == 0 and not is_gerund)
        is_label = words.opens(index) and form is Form.INFINITIVE and words[index + 1] not in SUBJECTS
        if form in DECLINABLE or form is Form.ZU or self._is_last():
            term = (span, verb.joined(form) + ending)
        elif is_label:  # the infinitive comes last: "Ordner freigeben"
            if words[index + 1] in ("des", "der", "eines", "einer", "von", "Ihres", "Ihrer", "dieses", "dieser"):
                if self._slot.past or not self._slot.inflected:
                    return
                term = (span, verb.joined(form))  # a heading, with the verb as a noun
            else:
                following = words.spans[own.stop]
                opening = capitalised(words[own.stop]) if words[index].istitle() else words[own.stop]
                others += [((span[0], following[0]), ""), *[(following, opening)] * (opening != words[own.stop])]
                yield Fitting(((end, end), " " + verb.joined(form)), tuple(others), self._slot.native, penalty)
                return
        else:
            term = (span, verb.forms[form])
            others += [((end, end), " " + verb.particle.strip())] * bool(verb.particle)
            # An infinitive with zu is a clause of its own, whose start no comma shows.
            last = self._analyses(clause[-1])
            sure &= not (verb.particle and (words[clause[-1] - 1] == "zu" or any(one.form is Form.ZU for one in last)))
            sure &= self._slot.native or form is not Form.INFINITIVE or words.has(clause, SUBJECTS)
        if words[first][0].isupper() and not has_zu:
            term = (span, capitalised(term[1]))
        yield Fitting(term, tuple(others), sure, penalty)

    def _without_particle(self, own: range) -> Iterator[Edit]:
        """Takes away the particle of the verb that is replaced."""
        words, last = self._words, self._clause[-1]
        if self._is_last() or last in own:
            return
        for index in range(own.stop, last + 1):
            word, span = words[index], words.spans[index]
            is_particle = word in self._conjugator.particles and (index == last or words[index + 1] in CONJUNCTIONS)
            could_be = word in _ADVERBS or (word in self._conjugator.particles and words[index + 1] in PREPOSITIONS)
            if is_particle or (could_be and self._slot.share(span) > 0.3):
                yield (words.spans[index - 1][1], span[1]), ""
                return

    def _reflexive(self, form: Form, ending: str) -> Iterator[Edit]:
        """The pronoun follows the finite verb or the conjunction, and a pronoun that is the subject."""
        words, clause = self._words, self._clause
        is_passive = form in DECLINABLE and not words.has(clause, AUXILIARIES - COPULAS)
        if not self._verb.reflexive or ending or is_passive or words.has(clause, word_set("sich mich dich uns")):
            return
        subject = next((words.small(one) for one in clause if words.small(one) in SUBJECTS), "")
        finite = (one for one in clause if words.small(one) in AUXILIARIES | MODALS and one < self._index)
        place = next(finite, clause.start) if self._is_last() else self._index
        is_first = self._is_last() and place == clause.start and words.small(place) not in AUXILIARIES | MODALS
        if is_first and not words.is_subordinate(clause):
            if not words.opens(place):  # a label does without
                yield (words.spans[place][0],) * 2, "sich "
            return
        place += words[place + 1] in SUBJECTS | {"sie", "es"}
        pronoun = "dich" if form is Form.IMPERATIVE else _REFLEXIVES.get(subject, "sich")
        yield (words.spans[place][1],) * 2, " " + pronoun


def verb_as_noun(verb: Verb) -> str:
    return capitalised(verb.joined(Form.INFINITIVE).replace(" ", "").lower())
