"""Puts a noun in the place of another, and makes the words around it agree."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import regex

from termweave.languages.grammar import Fitting, Slot
from termweave.languages.romance.agreement import EVEN, LIKELY, Agreement, Link, Phrase, Role
from termweave.languages.romance.morphology import FORMS, Form, Morphology, Series, is_feminine
from termweave.languages.romance.rewriting import fitting
from termweave.languages.romance.words import STOPS, Change, Words, change, plain

_OWN_NUMBER = 2.0  # the penalty for a plural that only the model's own word may need
_MOST_DOUBTS = 2  # each doubles the number of fittings
_PART = regex.compile(r"(\s+|-)")


def inflected(language: Morphology, term: str, form: Form) -> str:
    """A noun, and the adjectives that stand with it in its term. What follows a preposition stays."""
    parts = _PART.split(term)
    head = head_of(language, term)
    if form.plural and is_plural(language, term) and not form.definite:
        return term
    for index in range(0, len(parts), 2):
        word = plain(parts[index])
        if not parts[index][1:].islower() or not word.isalpha() or (index > head and not language.is_content(word)):
            if index >= head:
                break
            continue
        own = form._replace(definite=form.definite and index == 0)
        readings = [one for one in language.adjective_readings(word) if not one[1].definite]
        if index == head:
            lemma = next((one for one, shown in language.noun_readings(word) if shown.plural and form.plural), word)
            new = language.noun(lemma, own)
        elif readings and parts[index].islower() and (index > head or parts[index + 1] != "-"):
            lemma, shown = min(readings, key=lambda one: (one[1].feminine != form.feminine, one[1].plural))
            own = own if language.neuters else own._replace(feminine=shown.feminine)
            new = word if own == shown else language.adjective(lemma, own)
        elif index > head and parts[index - 1] == "-":
            new = language.noun(word, own)  # "mots-clés"
        else:
            continue
        if new != word:
            parts[index] = parts[index][0] + language.respelled(new, term)[1:] if new[0] == word[0] else new
    return "".join(parts)


def head_of(language: Morphology, term: str) -> int:
    """The place of the noun among a term's words and the gaps between them."""
    parts = [plain(part) for part in _PART.split(term)]
    for index in range(0, len(parts) - 2, 2):
        following = parts[index + 2]
        if parts[index + 1] == "-":
            is_passed = (
                len(parts[index]) < 3 or parts[index] in language.prefixes or language.is_prenominal(parts[index])
            )
        else:
            is_passed = language.is_prenominal(parts[index]) and language.is_content(following)
        if not is_passed:
            return index
    return len(parts) - 1


def head_word(language: Morphology, term: str) -> str:
    return _PART.split(term)[head_of(language, term)]


def is_plural(language: Morphology, term: str) -> bool:
    head = head_word(language, term)
    is_name = not head[1:].islower() or (head[0].isupper() and not language.knows(plain(head)))
    return not is_name and all(form.plural for _, form in language.noun_readings(plain(head)))


@dataclass(frozen=True)
class NounFitter:
    language: Morphology
    words: Words
    slot: Slot
    first: int
    last: int

    @cached_property
    def _agreement(self) -> Agreement:
        return Agreement(self.language, self.words)

    @cached_property
    def _phrase(self) -> Phrase:
        return self._agreement.phrase(self.first, self.last)

    @cached_property
    def _old(self) -> set[Form]:
        """The forms that the neighbours may agree with now."""
        if self.slot.native:
            head = self.first + head_of(self.language, self.words.written(self.first, self.last)) // 2
            is_first = head == self.first or self.words.is_hyphen(self.first + 1) or self.language.neuters
            phrase = self._phrase if is_first else self._agreement.phrase(head, self.last)
            forms = self._agreement.forms(phrase)
        else:
            before = self._agreement.forms_before(self._phrase)
            shown = {form for _, form in self.language.noun_readings(self.words[self.first])}
            is_copy = self.words.written(self.first, self.last).casefold() == self.slot.term.casefold()
            open_ = before if is_copy else before & shown or before
            forms = {form._replace(feminine=feminine) for form in open_ for feminine in (False, True)}
        return {form for form in forms if form.plural == self.slot.plural} or forms

    def fittings(self) -> Iterator[Fitting]:
        found = [(form, list(self._in_form(form, penalty))) for form, penalty in self._new_forms().items()]
        # Without a gender the model chooses one, by a word that it may never have seen.
        texts = {(form.plural, form.definite, form.oblique, (ones[0].term, ones[0].others)) for form, ones in found}
        is_guess = len(texts) > len({text[:3] for text in texts}) or (len(texts) > 1 and not self.slot.native)
        for _, ones in found:
            yield from (Fitting(one.term, one.others, one.sure and not is_guess, one.penalty) for one in ones)

    def _new_forms(self) -> dict[Form, float]:
        language, slot = self.language, self.slot
        always_plural = is_plural(language, slot.term)
        found: dict[Form, float] = {}
        gender = slot.gender or language.likely_gender(plain(head_word(language, slot.term)), self._old)
        for old in language.likely_forms(self.words, self._phrase.start, self.first, self._old):
            numbers = {True: 0.0} if always_plural else {old.plural: 0.0}
            if old.plural and not always_plural and self._may_be_singular():
                numbers = {False: 0.0, True: _OWN_NUMBER}
            for plural, penalty in numbers.items():
                form = old._replace(plural=plural)
                for feminine in (is_feminine(gender, form),) if gender else (False, True):
                    is_kept = any(one.feminine == feminine for one in self._old)
                    found[form._replace(feminine=feminine)] = penalty + EVEN * (not is_kept and not gender)
        if not gender and (slot.exact or not head_word(language, slot.term)[1:].islower()):
            # A name has the gender that the model gave it.
            kept = {form.feminine for form in self._agreement.forms_before(self._phrase)}
            found = {form: penalty for form, penalty in found.items() if form.feminine == min(kept)}
        return dict(sorted(found.items()))

    def _may_be_singular(self) -> bool:
        """Where the source has the entry's own form, so may the translation: "settings" as "la configuration"."""
        language, words, phrase = self.language, self.words, self._phrase
        if self.slot.inflected or self.slot.exact or not self.slot.native:
            return False
        is_counted = any(self._agreement.is_numeral(at) for at in range(phrase.start, phrase.first))
        has_singular = all(row[0] != "-" for row, _ in phrase.readings) and phrase.start >= phrase.determiner.start
        is_complement = language.apart(words[phrase.start - (not phrase.readings)]).startswith(language.of)
        is_complement |= all(form.oblique for form in self._old)
        return has_singular and not is_counted and not is_complement

    def _in_form(self, form: Form, penalty: float) -> Iterator[Fitting]:
        text = self.slot.term if self.slot.exact else inflected(self.language, self.slot.term, form)
        term = Change(self.first, self.last, text)
        certain, sure = self._before(form)
        doubtful: dict[float, list[Change]] = defaultdict(list)
        links = self._links()
        for link in links:
            if (new := self._agreeing(link, form)) and new != self.words[link.at]:
                (certain if link.odds is None else doubtful[link.odds]).append(change(link.at, new))
        if all(old.plural != form.plural for old in self._old) and self._agreement.is_subject(self._phrase):
            has_rest = self.words[self.last + 1] not in STOPS
            sure &= bool(links) or not has_rest
        certain += self.language.genitive_link(self.words, term, form, {one.first for one in certain})
        doubts = sorted(doubtful.items(), reverse=True)[:_MOST_DOUBTS]
        for taken in product((True, False), repeat=len(doubts)):
            chosen = [one for is_taken, (_, ones) in zip(taken, doubts, strict=True) if is_taken for one in ones]
            cost = sum(max(-odds if is_taken else odds, 0) for is_taken, (odds, _) in zip(taken, doubts, strict=True))
            changes = {one.first: one for one in [*chosen, *certain]}.values()
            yield fitting(self.language, self.words, term, changes, penalty + cost, sure)

    def _before(self, form: Form) -> tuple[list[Change], bool]:
        """The determiner and the adjectives before the noun; and whether they have the form that is needed."""
        language, words, phrase = self.language, self.words, self._phrase
        changes, sure = [], True
        if phrase.readings:
            rows = [row for row, shown in phrase.readings if shown.plural in {old.plural for old in self._old}]
            forms = [row[form.column] for row in rows or [row for row, _ in phrase.readings]]
            if (new := forms[0] if len(set(forms)) == 1 else self._likelier(rows, form)) == "-":
                sure = False
            else:
                changes.append(Change(phrase.determiner[0], phrase.determiner[-1], new))
        for at in phrase.adjectives:
            readings = [one for one in language.adjective_readings(words[at]) if one[0] in language.prenominal]
            lemma, shown = min(readings, key=lambda one: (one[1].oblique != form.oblique, one[1].definite))
            changes.append(change(at, language.adjective(lemma, shown._replace(feminine=form[0], plural=form[1]))))
        return changes + list(self._partitive(form)), sure

    def _partitive(self, form: Form) -> Iterator[Change]:
        """In "one of the files is open" and "one or more files", "one" and its predicate take the noun's gender."""
        language, words, start = self.language, self.words, self._phrase.start
        of = start if language.is_preposition(words[start]) else start - 1
        of -= words[of] in language.adverbs  # "unul sau mai multe"
        found = [(row, one) for row in language.partitives for one in FORMS if row[one.column] == words[of - 1]]
        if not (found and form.plural and (language.is_preposition(words[of]) or words[of] in language.coordinators)):
            return
        row, new = found[0][0], found[0][1]._replace(feminine=form.feminine)
        yield change(of - 1, row[new.column])
        links = self._agreement.predicates(self.last + 1) if self._agreement.opens_clause(of - 1) else ()
        for at in (link.at for link in links if link.role is Role.PREDICATE):
            yield change(at, language.adjective(language.adjective_readings(words[at])[0][0], new))

    def _likelier(self, rows: list[Series], form: Form) -> str:
        """French "des" is the plural of both "du" and "un"."""
        follows_noun = self.language.is_content(previous := self.words[self._phrase.start - 1])
        follows_noun &= not self.language.verbs.analyses(previous)
        rows = rows or [row for row, _ in self._phrase.readings]
        return min(rows, key=lambda row: self.language.is_preposition(row[0]) != follows_noun)[form.column]

    def _links(self) -> list[Link]:
        links = self._agreement.links(self._phrase, self._old)
        return [*self._predicate_before(), *links, *self._pronouns({link.at for link in links})]

    def _predicate_before(self) -> Iterator[Link]:
        """As in "Quel est le nom" and "A fost șters dosarul"."""
        language, words, start = self.language, self.words, self._phrase.start
        if language.is_preposition(words[start]):
            return
        if language.is_copula(words[start - 1]) and language.is_determiner(words[start - 2]):
            yield from (Link(start - 2, Role.PRONOUN), Link(start - 1, Role.VERB))
        elif language.drops_subjects and language.is_copula(words[start - 2]) and language.is_content(words[start - 1]):
            yield Link(start - 1, Role.PREDICATE, LIKELY)

    def _pronouns(self, taken: set[int]) -> Iterator[Link]:
        """Later pronouns that may stand for the noun, and what agrees with them."""
        language, words = self.language, self.words
        aligned = {at for span in self.slot.pronouns for at in words.within(span)}
        columns, has_rival = {form.column for form in self._old}, False
        for at in range(self.last + 1, len(words)):
            word = words[at]
            is_subject = any(word == row[column] for row in language.subject_pronouns for column in columns)
            is_object = any(word == row[column] for row in language.object_pronouns for column in columns)
            takes_verb = words.is_hyphen(at - 1) or language.is_helping_verb(words[at + 1])
            takes_verb |= bool(language.verbs.analyses(words[at + 1])) and (
                at in aligned or language.verbs.is_verb(words[at + 1])
            )
            odds = EVEN / 2 if has_rival else None if at in aligned else LIKELY * 1.5
            if at in taken:
                continue
            if is_subject and not language.is_determiner(word) and not language.is_impersonal(words, at):
                yield Link(at, Role.PRONOUN, odds)
                yield from (link._replace(odds=odds) for link in self._agreement.verb_group(at + 1)[0])
            elif (is_object and takes_verb) or language.verbs.split_clitics(word)[1]:
                yield Link(at, Role.PRONOUN, odds)
            elif readings := language.determiner_ending_at(words, at)[1]:
                has_rival |= any(form.column in columns for _, form in readings)

    def _agreeing(self, link: Link, form: Form) -> str | None:
        language, word = self.language, self.words[link.at]
        columns = {old.column for old in self._old}
        if link.role is Role.VERB:
            return self._verb_in_number(word, form)
        if link.role is Role.PRONOUN:
            verb, clitic = language.verbs.split_clitics(word)
            rows = language.subject_pronouns + language.object_pronouns + language.postposed
            rows += language.agreeing_relatives + language.determiners
            new = next((row[form.column] for row in rows for one in columns if row[one] == (clitic or word)), "-")
            return None if new == "-" else language.verbs.with_clitics(verb, new) if clitic else new
        wanted = form._replace(definite=False, oblique=form.oblique and link.role is Role.ATTRIBUTE)
        readings = [one for one in language.adjective_readings(word) if not one[1].definite]
        if own := [lemma for lemma, shown in readings if shown.column in columns]:
            return language.adjective(own[0], wanted)
        # Several subjects are feminine only if each of them is.
        shared = [lemma for lemma, shown in readings if shown.plural and link.role is Role.PREDICATE]
        return language.adjective(shared[0], Form(plural=True)) if shared and not form.feminine else None

    def _verb_in_number(self, word: str, form: Form) -> str | None:
        """A term may have another number than the model's own word."""
        if any(old.plural == form.plural for old in self._old):
            return None
        return self.language.verbs.in_person(word, *((3, 6) if form.plural else (6, 3)))
