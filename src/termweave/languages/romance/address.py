"""Finds where a sentence addresses its reader, formally or not, and how it would do so the other way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from termweave.languages.grammar import Address, Formality
from termweave.languages.romance.conjugation import Cell, Tense
from termweave.languages.romance.morphology import Morphology
from termweave.languages.romance.rewriting import edits
from termweave.languages.romance.verbs import VerbContext, cells_of
from termweave.languages.romance.words import Change, Words, change
from termweave.text.protected import WORD_MARK

_INFORMAL_PERSON = 2
_INFORMAL_COMMAND = Cell(Tense.IMPERATIVE, _INFORMAL_PERSON)


@dataclass(frozen=True)
class Addresses:
    language: Morphology
    words: Words

    def __iter__(self) -> Iterator[Address]:
        """A verb and its pronouns are one address, since they change together."""
        found, taken = [], set[int]()
        for at in range(len(self.words)):
            if verb := self._verb(at):
                found.append((at, *verb))
                taken |= {index for way in verb[1] for one in way for index in range(one.first, one.last + 1)} | {at}
        verbs = {at for at, _, _ in found}
        found += [(at, *word) for at in range(len(self.words)) if at not in taken and (word := self._word(at))]
        for at, formality, ways in sorted(found, key=lambda one: one[0]):
            converted = tuple(edits(self.language, self.words, way) for way in ways)
            is_bare = at in verbs and all(len(way) == 1 for way in ways)
            yield Address(self.words.spans[at], formality, converted, is_bare)

    def _person(self, formality: Formality) -> int:
        return self.language.formal_person if formality is Formality.MORE else _INFORMAL_PERSON

    def _word(self, at: int) -> tuple[Formality, list[list[Change]]] | None:
        """A pronoun or a possessive."""
        language, words = self.language, self.words
        verb, clitic = language.verbs.split_clitics(words[at])
        if clitic == language.reflexives[_INFORMAL_PERSON - 1]:
            ways = (language.verbs.with_clitics(verb, one) for one in language.informal_words[clitic])
            return Formality.LESS, [[change(at, way)] for way in ways]
        for formality, table in ((Formality.LESS, language.informal_words), (Formality.MORE, language.formal_words)):
            if words[at] in table and (others := language.other_address(words, at, table[words[at]])) is not None:
                last = at + (words[at] == "dvs" and words[at + 1] == "." and words[at + 2].isalpha())
                return formality, [[Change(at, last, one)] for one in others]
        return None

    def _verb(self, at: int) -> tuple[Formality, list[list[Change]]] | None:
        language, word = self.language, self.words[at]
        if not (language.is_content(word) or language.is_helping_verb(word)) or self._is_address(word):
            return None
        is_code = self.words.is_hyphen(at - 1) and not language.is_helping_verb(word)
        if is_code or (self.words[at - 1] in (".", "-") and not self.words.gap_before(at)):
            return None
        context = VerbContext(language, self.words, at)
        cells = {cell: verb for cell, verb in cells_of(language, word).items() if context.penalty(cell) is not None}
        if context.is_negated and context.opens_clause and not context.person and language.negative_command in cells:
            cells[_INFORMAL_COMMAND] = cells[language.negative_command]
        for formality, other in ((Formality.MORE, Formality.LESS), (Formality.LESS, Formality.MORE)):
            own = [cell for cell in cells if cell.person == self._person(formality)]
            if own := [cell for cell in own if self._is_addressed(context, cell, cells)]:
                cell = min(own, key=lambda cell: cell.tense.value)
                return formality, self._converted(context, cells[cell], cell, self._person(other))
        return None

    def _is_addressed(self, context: VerbContext, cell: Cell, cells: dict[Cell, str]) -> bool:
        """Whether a word that could be a verb in the reader's person is one."""
        language, words, at = self.language, self.words, context.at
        near = (words[context.governor], *context.passed, words[at + 1 + words.is_hyphen(at + 1)])
        has_subject = any(language.subjects.get(word) == cell.person and self._is_address(word) for word in near)
        if has_subject and cell.tense is not Tense.IMPERATIVE and (context.person or language.drops_subjects):
            return True
        is_guess = not language.verbs.analyses(language.verbs.split_clitics(words[at])[0])
        if is_guess and not (cell.person == 5 and (context.opens_clause or context.tenses)):
            return False
        if language.is_determiner(words[at - 1]) and words[at - 1] not in language.clitics:
            return False
        if cell.tense is Tense.IMPERATIVE:
            return self._is_command(context, cells[cell], Cell(Tense.PRESENT, 3) in cells)
        if any(one.person not in (cell.person, 0) for one in cells) or cell.person == 3:
            return False
        if cell.person == _INFORMAL_PERSON:  # spelled like many a plural noun
            is_placed = context.passed or context.tenses or context.opens_clause or language.is_helping_verb(words[at])
            is_placed = is_placed or words[context.governor] in language.subordinators
            return language.drops_subjects and bool(is_placed) and self._is_only_verb(context, cells[cell])
        return not language.is_copula(words[context.governor]) and self._is_only_verb(context, cells[cell])

    def _is_only_verb(self, context: VerbContext, infinitive: str) -> bool:
        language, word = self.language, self.words[context.at]
        if context.is_negated or context.tenses or language.is_helping_verb(word) or not language.knows(word):
            return True
        if self.words[context.governor] in language.subordinators and word.endswith(("ți", "ști")):
            return True  # Romanian adjectives have these plurals too
        is_first = context.opens_clause or bool(context.passed)
        return language.listed(word) == infinitive and (is_first or not language.adjective_readings(word))

    def _is_command(self, context: VerbContext, infinitive: str, is_third_person: bool) -> bool:
        language, words, at = self.language, self.words, context.at
        following = words[at + 1]
        if language.verbs.split_clitics(words[at])[1] or (
            words.is_hyphen(at + 1) and not language.is_content(words[at + 2])
        ):
            return words[at + 2] not in language.subjects.keys() - language.clitics and words[at + 2] != "t"
        takes_object = language.is_determiner(following) and not language.is_preposition(following)
        takes_object |= following == WORD_MARK or following in language.after_commands or context.is_negated
        takes_object |= any(form.definite for form in language.forms_shown(following))
        if not is_third_person:
            is_passive = language.reflexives[2] in context.passed and not context.is_negated
            return (takes_object or self._is_only_verb(context, infinitive)) and not is_passive
        # "Abre el archivo" also says what something does. After "and", the verb is read as the one before it.
        start = next(index for index in range(context.governor + 1, -1, -1) if words.opens_sentence(index))
        if words[context.governor] in language.coordinators:
            return any(self._verb(index) for index in range(start, min(start + 2, context.governor)))
        is_action = infinitive not in language.statives and not language.is_helping_verb(words[at])
        is_bare = not set(context.passed) - language.negations
        return (language.has_bare_commands or context.is_negated) and is_action and takes_object and is_bare

    def _converted(self, context: VerbContext, infinitive: str, cell: Cell, person: int) -> list[list[Change]]:
        language, words, at = self.language, self.words, context.at
        wanted = cell._replace(person=person)
        if context.is_negated and wanted == _INFORMAL_COMMAND:
            wanted = language.negative_command
        verb = language.verbs.auxiliary_in_person(words[at], words[at + 1], person)
        if not (verb := verb or language.verbs.paradigm(infinitive).get(wanted)):
            return []
        old, new = (language.reflexives[one - 1] for one in (cell.person, person))

        has_object = any(form.definite for form in language.forms_shown(words[at + 1]))
        if has_object and not language.is_modal(words[at]):
            new = language.indirect_pronouns.get(new, new)

        def with_pronoun(verb: str, clitics: str) -> str:
            return language.verbs.with_clitics(verb, re.sub(f"^{old}", new, clitics))

        changes = [change(at, with_pronoun(verb, language.verbs.split_clitics(words[at])[1]))]
        if language.is_modal(words[at]) and language.verbs.split_clitics(words[at + 1])[1]:  # "puede conectarse"
            changes.append(change(at + 1, with_pronoun(*language.verbs.split_clitics(words[at + 1]))))
        subject = next(word for word, one in language.subjects.items() if one == person and self._is_address(word))
        has_subject = cell.tense is not Tense.IMPERATIVE
        after = [at + 2] if words.is_hyphen(at + 1) else [at + 1] * (words[at + 1] not in language.clitics)
        for index in [*after, *range(context.governor, at)]:
            word = language.full_forms.get(words[index], words[index])
            if has_subject and language.subjects.get(word) == cell.person and self._is_address(word):
                changes.append(change(index, subject))
                has_subject = False
            elif word in (old, language.stressed_pronouns.get(old)) and not words.is_hyphen(index + 1):
                changes.append(change(index, language.stressed_pronouns.get(new, new) if index > at else new))
            elif word in (old, language.stressed_pronouns.get(old)):
                changes.append(Change(index, index + 1, new))  # Romanian "v-ați"
        return [[one for one in changes if words[one.first]]]

    def _is_address(self, word: str) -> bool:
        return word in self.language.informal_words or word in self.language.formal_words
