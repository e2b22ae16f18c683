"""Puts a verb in the place of another: the same tense and person, with its own pronoun and auxiliary."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from termweave.languages.grammar import Fitting, Slot
from termweave.languages.romance.agreement import Agreement
from termweave.languages.romance.conjugation import GERUND, INFINITIVE, PARTICIPLE, Cell, Tense
from termweave.languages.romance.morphology import FORMS, Form, Morphology
from termweave.languages.romance.rewriting import fitting
from termweave.languages.romance.words import STOPS, Change, Words, change

_RARE = 3.0  # the penalty from which a reading is left out, if there is a likelier one
_REACH = 12


def cells_of(language: Morphology, word: str) -> dict[Cell, str]:
    """Each cell that a word may be in, and its infinitive. Declined participles are among them."""
    verbs, verb = language.verbs, language.verbs.split_clitics(word)[0]
    for guess in (False, True)[: 1 + (not language.knows(verb))]:
        declined = (one for lemma, _ in language.declensions(verb) for one in verbs.analyses(lemma, guess))
        found = [*verbs.analyses(verb, guess), *(one for one in declined if one[1] == PARTICIPLE)]
        if found:
            return {cell: infinitive for infinitive, cell in reversed(found)}
    return {}


def fit_heading(language: Morphology, words: Words, slot: Slot, first: int, last: int) -> list[Fitting]:
    """The model made a noun of a label's verb: "Ajout d'un compte". The label gets a verb again, and its object."""
    infinitive, is_reflexive, rest = language.split_verb(slot.term)
    after = words.between(last + 1, len(words))
    if slot.past or not language.knows(words[first]) or any(map(language.is_helping_verb, after)):
        return []
    verb = language.verbs.paradigm(infinitive).get(language.label_form)
    if verb is None or (changes := language.as_object(words, last + 1)) is None:
        return []
    if is_reflexive:
        verb = language.with_reflexive(words, first, verb, "", language.label_form, language.label_form.person or 3)[0]
    return [fitting(language, words, Change(first, last, f"{verb} {rest}".strip()), changes)]


@dataclass(frozen=True)
class VerbContext:
    """What the words before a verb say of its form."""

    language: Morphology
    words: Words
    at: int

    @cached_property
    def governor(self) -> int:
        """The nearest word before the verb that is no pronoun of its own, negation or adverb."""
        language, words, at = self.language, self.words, self.at - 1
        while at >= 0 and not words.opens_quote(at + 1):
            word = words[at]
            if words.is_hyphen(at - 1) and (word in language.subjects or word == "t"):
                at -= 1  # "avez-vous"
            elif (word == "en" and GERUND in cells_of(language, words[self.at])) or not (
                word in language.clitics | language.negations or language.is_adverb(word) or words.is_hyphen(at)
            ):
                break
            at -= 1
        return at

    @cached_property
    def opens_clause(self) -> bool:
        after = self.governor + 1
        is_joined = self.words[self.governor] in self.language.coordinators | {","}
        return is_joined or self.words.opens_sentence(after) or self.words.opens_quote(after)

    @cached_property
    def passed(self) -> list[str]:
        return self.words.between(self.governor + 1, self.at)

    @cached_property
    def is_negated(self) -> bool:
        return not self.language.negations.isdisjoint(self.passed)

    @cached_property
    def tenses(self) -> tuple[Tense, ...]:
        """Those that the governor demands, the likeliest first."""
        language, word = self.language, self.words[self.governor]
        if self.words.opens_quote(self.governor + 1):
            return ()
        if word in language.particles:
            return language.particles[word]
        if language.is_copula(word) or language.is_auxiliary(word):
            # Romanian "a" also marks an infinitive: "pentru a salva".
            is_marker = word == "a" and self.words[self.governor - 1] in language.prepositions
            return (Tense.INFINITIVE,) if is_marker else (Tense.PARTICIPLE, Tense.GERUND)
        return (Tense.INFINITIVE,) if language.is_modal(word) or word in language.prepositions else ()

    @cached_property
    def person(self) -> int | None:
        """Of a subject pronoun. French "nous" and "vous" are also objects."""
        language, words = self.language, self.words
        if words.is_hyphen(self.at + 1) and words[self.at + 2] in language.subjects.keys() - language.clitics:
            return language.subjects[words[self.at + 2]]
        has_no_noun = self.opens_clause or words[self.governor] in language.subordinators | language.object_relatives
        pronouns = [words[self.governor], *(self.passed[:1] if has_no_noun else ())]
        return next((language.subjects[word] for word in pronouns if word in language.subjects), None)

    def penalty(self, cell: Cell) -> float | None:
        """How unlikely a form is here; None if it is impossible."""
        language, words = self.language, self.words
        if self.tenses:
            is_polite = cell.person in (0, 3, 6, language.formal_person)
            return float(not is_polite) if cell.tense in self.tenses else None
        is_negated = self.is_negated
        if not cell.person:
            if self.person or (is_negated and not language.drops_subjects and words[self.at + 1] == "pas"):
                return None
            return {INFINITIVE: self._of_infinitive(), GERUND: 1.0, PARTICIPLE: 1.0 + self.opens_clause}[cell]
        penalty = {Tense.PAST: _RARE / (1 + language.drops_subjects), Tense.PAST_SUBJUNCTIVE: 1.0}.get(cell.tense, 0.0)
        earlier = words.between(self.at - _REACH, self.at)
        if cell.tense is Tense.SUBJUNCTIVE and not (is_negated and language.drops_subjects and self.opens_clause):
            penalty = 1.0 if any(word.startswith("qu") and word != "qui" for word in earlier) else _RARE + 1
        if cell.tense is Tense.IMPERATIVE:
            is_command = (self.opens_clause or language.is_polite_phrase(earlier)) and not self.person
            return float(cell.person != language.formal_person) / 2 if is_command else None
        if self.person:
            return penalty if cell.person == self.person else None
        if self.opens_clause:
            return penalty + (0.75 if cell.person in (3, 6) else 2.0 if language.drops_subjects else _RARE + 1)
        return penalty + (0.0 if cell.person in (3, 6) else 2.0 if language.drops_subjects else _RARE + 1)

    def _of_infinitive(self) -> float | None:
        """It may follow a verb, but not its subject."""
        word, before = self.words[self.governor], self.words[self.governor - 1]
        follows_verb = bool(self.language.verbs.analyses(word)) and not self.language.is_determiner(before)
        return 0.0 if self.opens_clause or follows_verb else None

    def implied_person(self) -> int:
        """Of the subject of a verb that has none of its own: that of the verb before it, or else of any in the text."""
        language, words = self.language, self.words
        for at in [*range(self.at - 1, max(self.at - _REACH, -1), -1), *range(self.at + 1, self.at + _REACH)]:
            word = words[at]
            if word in language.subjects and not language.is_determiner(word):
                return language.subjects[word]
            if word not in language.function_words or language.is_helping_verb(word):
                persons = {cell.person for _, cell in language.finite_cells(word)}
                if (
                    persons
                    and not language.is_determiner(words[at - 1])
                    and (language.drops_subjects or persons <= {4, 5})
                ):
                    if at < self.at or persons <= {2, 5}:
                        return 3 if 3 in persons else max(persons)
                elif persons and at < self.at and language.is_helping_verb(word) and persons <= {3, 6}:
                    return 3
        return 3


@dataclass(frozen=True)
class VerbFitter:
    language: Morphology
    words: Words
    slot: Slot
    first: int
    last: int

    @cached_property
    def _context(self) -> VerbContext:
        return VerbContext(self.language, self.words, self.first)

    @cached_property
    def _written(self) -> dict[Cell, str]:
        return cells_of(self.language, self.words[self.first])

    def fittings(self) -> Iterator[Fitting]:
        cells, sure = self._cells()
        for cell, penalty in cells.items():
            for verb, changes, cost in self._in_cell(cell):
                term, others = self._with_rest(verb, changes)
                yield fitting(self.language, self.words, term, others, penalty + cost, sure)
                if self.words[self.first - 1] == "l'" and not others:  # the elision hid the pronoun's gender
                    yield fitting(self.language, self.words, term, [change(self.first - 1, "la")], penalty + cost, sure)

    def _cells(self) -> tuple[dict[Cell, float], bool]:
        """The forms to try, with their penalties; and whether the sentence confirms them."""
        language, context, slot = self.language, self._context, self.slot
        found, sure = self._possible(list(self._written)), True
        if slot.native and not self._written:
            return {}, False
        # A model copies an infinitive whatever the source says.
        if not slot.native and slot.inflected and not context.tenses:
            found.pop(INFINITIVE, None)
        is_miswritten = set(self._written) == {INFINITIVE} and (context.person or self.words[self.first + 1] == "pas")
        if not found and slot.native and not is_miswritten:
            found = {cell: 0.0 for cell in self._written if not (context.tenses and cell.person)}
        if set(found) == {INFINITIVE} and (command := self._earlier_command()):
            found = {command: 0.0}
        elif not found:
            person = context.person or (3 if slot.plural else 0)
            present = [Cell(Tense.PRESENT, one) for one in ([person] if person else (3, 6))]
            if context.tenses:
                persons = (0,) if context.tenses[0] is not Tense.SUBJUNCTIVE else (context.implied_person(),)
                usual = [Cell(context.tenses[0], one) for one in persons]
            elif slot.past:
                usual = [PARTICIPLE, Cell(Tense.PAST if language.drops_subjects else Tense.IMPERFECT, person or 3)]
            else:
                usual = present if person else [Cell(Tense.IMPERATIVE, language.formal_person), *present]
            found = self._possible(usual)
            sure = bool(context.tenses or (person and not slot.past) or len(found) == 1)
        best = min(found.values(), default=0.0)
        return {cell: penalty - best for cell, penalty in found.items() if penalty - best < _RARE}, sure

    def _earlier_command(self) -> Cell | None:
        """A model may go on with an infinitive where it began with a command: "Ouvrez le menu et copier le lien"."""
        language, words, governor = self.language, self.words, self._context.governor
        command = Cell(Tense.IMPERATIVE, language.formal_person)
        if words[governor] not in language.coordinators:
            return None
        start = next(at for at in range(governor, -1, -1) if words.opens_sentence(at))
        has_infinitive = any(map(language.verbs.is_verb, words.between(start, governor)))
        return command if command in cells_of(language, words[start]) and not has_infinitive else None

    def _possible(self, cells: list[Cell]) -> dict[Cell, float]:
        return {cell: penalty for cell in cells if (penalty := self._context.penalty(cell)) is not None}

    def _in_cell(self, cell: Cell) -> Iterator[tuple[str, list[Change], float]]:
        """The verb, the changes to its pronoun and auxiliary, and a penalty."""
        infinitive, is_reflexive, _ = self.language.split_verb(self.slot.term)
        if (verb := self.language.verbs.paradigm(infinitive).get(cell)) is None:
            return
        if cell == PARTICIPLE:
            yield from self._participle(verb, infinitive, is_reflexive)
            return
        verbs, own = self.language.verbs, self._reflexive_pronoun(self.first, cell)
        clitics = verbs.split_clitics(self.words[self.first])[1]
        person = cell.person or self._context.implied_person()
        pronoun = self.language.reflexives[person - 1]
        has_own = own is not None or clitics.startswith((pronoun, "se"))
        if is_reflexive and not has_own:
            yield *self.language.with_reflexive(self.words, self.first, verb, clitics, cell, person), 0.0
        elif is_reflexive and own is not None and not self.slot.native and not self.words.is_hyphen(own - 1):
            # The model copies the third person's pronoun from the glossary.
            is_double = self.words[own - 1] == pronoun and self._context.person is None
            moves = cell.tense is Tense.IMPERATIVE and own == self.first - 1 and len(self._context.passed) == 1
            if moves:
                verb, changes = self.language.with_reflexive(self.words, self.first, verb, clitics, cell, person)
                yield verb, [change(own, ""), *changes], 0.0
            else:
                yield verb, [change(own, "" if is_double else pronoun)], 0.0
        elif is_reflexive and clitics and not self.slot.native:
            yield verbs.with_clitics(verb, pronoun), [], 0.0
        elif has_own and not is_reflexive:
            keeps, drops = self._odds_of_pronoun(cell, person)
            yield verbs.with_clitics(verb, clitics), [], keeps
            dropped = [] if own is None else [Change(own - (own > self.first), own, "")]
            yield verbs.with_clitics(verb, clitics.removeprefix(pronoun).removeprefix("se")), dropped, drops
        else:
            yield verbs.with_clitics(verb, clitics), [], 0.0

    def _odds_of_pronoun(self, cell: Cell, person: int) -> tuple[float, float]:
        """The penalties for keeping and for dropping the model's reflexive pronoun, which may make a passive."""
        has_object = self.language.is_determiner(self.language.split_verb(self.slot.term)[2].partition(" ")[0])
        if has_object or self.language.is_light_verb(self.slot.term):
            return 2 * _RARE, 0.0
        return (0.0, _RARE) if person in (3, 6) and cell != INFINITIVE else (1.0, 0.0)

    def _reflexive_pronoun(self, verb: int, cell: Cell) -> int | None:
        language, words, context = self.language, self.words, VerbContext(self.language, self.words, verb)
        persons = {3, cell.person or context.implied_person()}
        pronouns = {language.reflexives[person - 1] for person in persons}
        if words.is_hyphen(verb + 1) and cell.tense in (Tense.IMPERATIVE, Tense.GERUND):
            return verb + 2 if words[verb + 2] in pronouns | {"toi"} else None
        start = context.governor + 1
        start += bool(context.person) and words[context.governor] not in language.subjects
        found = (
            at for at in range(verb - 1, start - 1, -1) if language.full_forms.get(words[at], words[at]) in pronouns
        )
        own = next(found, None)
        if own is None and language.is_modal(words[context.governor]) and language.drops_subjects:
            return self._reflexive_pronoun(context.governor, cell)  # "se puede conectar"
        return own

    def _participle(self, verb: str, infinitive: str, is_reflexive: bool) -> Iterator[tuple[str, list[Change], float]]:
        language, words, auxiliary = self.language, self.words, self._context.governor
        word, agreement = words[auxiliary], Agreement(language, words)
        needed = agreement.controlling_forms(self.first)
        shown = {form for lemma, form in language.declensions(words[self.first]) if language.is_participle(lemma)}
        shown = {form for form in shown if not form.definite}
        has_auxiliary = language.is_auxiliary(word)
        forms = (shown & needed or shown) if self.slot.native else {Form()} if has_auxiliary else needed
        person = language.person_of_auxiliary(word) or self._context.implied_person()
        own = self._reflexive_pronoun(auxiliary, Cell(Tense.PRESENT, person)) if self._context.tenses else None
        was_active = has_auxiliary or own is not None or self._written.get(PARTICIPLE) in language.takes_copula
        ways: list[tuple[bool, float]] = [(is_reflexive and was_active, 0.0)]
        if own is not None and not is_reflexive:
            ways = list(zip((True, False), self._odds_of_pronoun(PARTICIPLE, person), strict=True))
        for has_pronoun, penalty in ways:
            changes, chosen = [], forms or {Form()}
            if was_active and self._context.tenses:
                needs_copula = bool(language.takes_copula) and (has_pronoun or infinitive in language.takes_copula)
                new = word
                if language.takes_copula and needs_copula == has_auxiliary:
                    new = language.other_auxiliary(word, person)
                    chosen = self._forms_of_subject(auxiliary, person) if needs_copula else {Form()}
                if has_pronoun and own is None:
                    new = language.joined(language.reflexives[person - 1], new)
                changes = [change(auxiliary, new)]
                if own is not None and not has_pronoun:
                    changes.append(Change(own, own + words.is_hyphen(own + 1), ""))
            for rank, form in enumerate(sorted(chosen, key=lambda form: form[::-1])):
                yield language.adjective(verb, form), changes, penalty + rank / 4

    def _forms_of_subject(self, auxiliary: int, person: int) -> set[Form]:
        """Read as if a copula stood there already."""
        language, words = self.language, self.words
        start, end = words.spans[auxiliary]
        text = words.text[:start] + language.other_auxiliary(words[auxiliary], person) + words.text[end:]
        forms = Agreement(language, Words(text)).controlling_forms(self.first)
        plural = person in (4, 6)
        return {form for form in forms if form.plural == plural} or {FORMS[2 * plural]}

    def _with_rest(self, verb: str, changes: list[Change]) -> tuple[Change, list[Change]]:
        """The term's other words follow the verb's negation and pronouns: "ne met pas à jour", "mettez-le à jour"."""
        language, words, first, last = self.language, self.words, self.first, self.last
        rest = language.split_verb(self.slot.term)[2]
        dropped = {at for one in changes if one.first > first for at in range(one.first, one.last + 1)}
        end = first + 1
        while words.is_hyphen(end) and (words[end + 1] in language.clitics or not language.is_content(words[end + 1])):
            end += 2
        while words[end] in language.after_verbs:
            end += 1
        if rest or last > first or dropped:
            kept = (words.gap_before(at) + words.written(at, at) for at in range(first + 1, end) if at not in dropped)
            verb, last = verb + "".join(kept), max(last, end - 1)
            changes = [one for one in changes if one.first < first]
        if rest.rpartition(" ")[2] in language.prepositions:
            rest, last = self._with_preposition(rest, last)
        text = language.respelled(verb, self.slot.term) + " " * bool(rest) + rest
        return Change(first, last, text), changes

    def _with_preposition(self, rest: str, last: int) -> tuple[str, int]:
        """A term's last word is a preposition, which replaces the model's own and merges with an article."""
        language, words = self.language, self.words
        before, _, preposition = rest.rpartition(" ")
        own, _, article = language.apart(words[last + 1]).partition(" ")
        last += own in language.prepositions
        if not article and f"{preposition} {words[last + 1]}" in language.contractions:
            article, last = words[last + 1], last + 1
        if words[last + 1] in STOPS:
            return rest, last
        pair = f"{preposition} {article}".strip()
        return f"{before} {language.before(language.contractions.get(pair, pair), words[last + 1])}".strip(), last
