"""Finds the words that agree with a noun, by the word classes around it. There is no parser, so some are in doubt."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from termweave.languages.romance.conjugation import Tense
from termweave.languages.romance.morphology import FORMS, Form, Morphology, Series
from termweave.languages.romance.words import STOPS, Words
from termweave.text.protected import WORD_MARK

_REACH = 24  # words between a noun and what agrees with it
LIKELY, EVEN, UNLIKELY = 2.0, 0.5, -1.0


class Role(Enum):
    ATTRIBUTE = auto()
    PREDICATE = auto()
    PRONOUN = auto()
    VERB = auto()


class Link(NamedTuple):
    """A word that agrees with a noun."""

    at: int
    role: Role
    odds: float | None = None  # where it is in doubt, the log-odds that it does


@dataclass(frozen=True)
class Phrase:
    """A noun, and what stands before it."""

    start: int
    determiner: range
    readings: list[tuple[Series, Form]]  # of the determiner
    adjectives: list[int]
    first: int
    last: int


@dataclass(frozen=True)
class Agreement:
    language: Morphology
    words: Words

    def phrase(self, first: int, last: int) -> Phrase:
        language, words = self.language, self.words
        at, adjectives = first - 1, list[int]()
        while first - at < _REACH and not language.is_determiner(words[at]):
            word = words[at]
            if language.is_prenominal(word):
                adjectives.append(at)
            elif not (self.is_numeral(at) or (adjectives and self._links_adjectives(at))):
                break
            at -= 1
        start, readings = language.determiner_ending_at(words, at)
        if words.is_hyphen(start - 1):  # a pronoun after a command
            start, readings = at + 1, []
        determiner = range(start, at + 1)
        if readings and language.is_prenominal(words[start - 1]) and not language.is_content(words[start - 1]):
            adjectives.append(start := start - 1)  # "all the"
        return Phrase(start, determiner, readings, adjectives, first, last)

    def is_numeral(self, at: int) -> bool:
        return self.words[at].isdigit() or self.words[at] in self.language.cardinals | {WORD_MARK}

    def _links_adjectives(self, at: int) -> bool:
        is_joining = self.words[at] in self.language.coordinators and self.language.is_prenominal(self.words[at - 1])
        return is_joining or self.words[at] in self.language.adverbs

    def forms_before(self, phrase: Phrase) -> set[Form]:
        """The forms that the words before a noun leave open for it."""
        language, words = self.language, self.words
        found = set(language.forms_of_nouns)
        if phrase.readings:
            shown = {form for _, form in phrase.readings}
            found = {form for form in found if form._replace(definite=False) in shown}
        for at in phrase.adjectives:
            shown = {form._replace(definite=False) for _, form in language.adjective_readings(words[at])}
            found = {form for form in found if form._replace(definite=False) in shown} or found
        if any(words[at] in language.cardinals for at in range(phrase.start, phrase.first)):
            found = {form for form in found if form.plural} or found
        return found

    def forms(self, phrase: Phrase) -> set[Form]:
        """The forms that a noun may be in. Its determiner is trusted before its ending."""
        before, word = self.forms_before(phrase), self.words[phrase.first]
        any_gender = {form for _, form in self.language.noun_readings(word)}
        return before & self.language.forms_shown(word) or before & any_gender or before

    def is_subject(self, phrase: Phrase) -> bool:
        language, words, start = self.language, self.words, phrase.start
        previous = words[start - 1]
        if language.is_preposition(words[start]):  # French "des" is also an article
            is_article = any(not language.is_preposition(row[0]) for row, _ in phrase.readings)
            return is_article and previous not in language.coordinators and self.opens_clause(start)
        return self.opens_clause(start) and not (phrase.readings and all(one.oblique for _, one in phrase.readings))

    def opens_clause(self, at: int) -> bool:
        language, previous = self.language, self.words[at - 1]
        is_conjunction = previous in language.coordinators | language.subordinators | language.relative_pronouns
        return is_conjunction or previous == "," or self.words.opens_sentence(at)

    def links(self, phrase: Phrase, forms: set[Form]) -> list[Link]:
        """The words after a noun that agree with it, given the forms that it may be in."""
        language, words = self.language, self.words
        found = list(self._attributes(phrase.last + 1, forms, self._odds_of_nearest(phrase)))
        at = found[-1].at + 1 if found else phrase.last + 1
        found += self._past_complement(at, forms)
        found += self._relative_clause(at + (words[at] == ","))
        if self.is_subject(phrase) and not (phrase.readings and words[at] in language.subjects):
            found += self.predicates(at)
        return list({link.at: link for link in reversed(found)}.values())[::-1]

    def _odds_of_nearest(self, phrase: Phrase) -> float | None:
        """In "the name of the chosen file", the adjective comes last, and may belong to either noun."""
        is_complement = any(self.language.is_preposition(self.words[phrase.start - back]) for back in (0, 1))
        return LIKELY if is_complement else None

    def _attributes(self, at: int, forms: set[Form], odds: float | None) -> Iterator[Link]:
        language, words = self.language, self.words
        columns, first = {form._replace(definite=False) for form in forms}, at
        while at - first < _REACH and not words.opens_quote(at):
            word = words[at]
            if self._is_postposed(at):
                yield Link(at, Role.PRONOUN, odds)
            elif at > first and (word in language.coordinators or word == ","):
                odds = EVEN if word == "," else odds
            elif not (language.is_adverb(word) or word in language.comparing or words.is_hyphen(at)):
                lemmas = [lemma for lemma, form in language.adjective_readings(word) if form in columns]
                if not lemmas or not language.is_content(word) or words.written(at, at)[0].isupper():
                    return
                is_verb = any(cell.person in (3, 6) for _, cell in language.finite_cells(word))
                if is_verb and self._reads_as_verb(at):
                    return
                is_clear = not is_verb and any(map(language.is_adjective, lemmas))
                yield Link(at, Role.ATTRIBUTE, odds if is_clear else EVEN)
            at += 1

    def _is_postposed(self, at: int) -> bool:
        """Romanian "a" is both the article of a genitive and an auxiliary."""
        language, word, following = self.language, self.words[at], self.words[at + 1]
        if not any(word in row for row in language.postposed):
            return False
        is_genitive = language.is_determiner(following) or any(one.oblique for one in language.forms_shown(following))
        return not language.is_auxiliary(word) or (is_genitive and not language.verbs.analyses(following))

    def _past_complement(self, at: int, forms: set[Form]) -> list[Link]:
        """Adjectives after "of" and another noun, or after a name."""
        language, words = self.language, self.words
        if words[at].isdigit() or words[at] == WORD_MARK or (words[at] and words.written(at, at)[0].isupper()):
            return list(self._attributes(at + 1, forms, LIKELY))
        has_of = language.full_forms.get(words[at], words[at]) == language.of
        noun = at + has_of + language.is_determiner(words[at + has_of])
        if not language.is_content(words[noun]):
            return []
        inner = self.phrase(noun, noun)
        inner_forms = self.forms(inner)
        if not (has_of or language.is_preposition(words[at]) or all(form.oblique for form in inner_forms)):
            return []
        taken = {link.at for link in self._attributes(noun + 1, inner_forms, None)}
        odds = UNLIKELY if inner.readings or not has_of else EVEN
        links = self._attributes(noun + 1, forms, None)
        return [link._replace(odds=odds) if link.at in taken else link for link in links]

    def _relative_clause(self, at: int) -> list[Link]:
        language, words = self.language, self.words
        merged = (one for one in (at, at + 1) if any(words[one] in row for row in language.agreeing_relatives))
        if pronoun := next((one for one in merged if one == at or language.is_preposition(words[at])), None):
            return [Link(pronoun, Role.PRONOUN)]
        if words[at] not in language.relative_pronouns:
            return []
        if words[at] not in language.object_relatives:
            return self.verb_group(at + 1)[0]
        # A French participle agrees with an object that stands before its auxiliary.
        verb = next((one for one in range(at + 2, at + 6) if language.is_helping_verb(words[one])), None)
        if verb is None or not language.is_auxiliary(words[verb]):
            return []
        participle = self.skip_adverbs(verb + 1)
        takes_verb = language.verbs.is_verb(words[participle + 1]) or language.is_helping_verb(words[participle])
        return [] if takes_verb else [Link(participle, Role.PREDICATE)]

    def skip_adverbs(self, at: int) -> int:
        while self.language.is_adverb(self.words[at]):
            at += 1
        return at

    def predicates(self, at: int) -> Iterator[Link]:
        """Of a subject: its verb and what that links to it, then the same for each clause that shares the subject."""
        language, words = self.language, self.words
        if (verb := self._main_verb(at)) is None:
            return
        links, end = self.verb_group(verb)
        yield from links
        for at in range(end, end + _REACH):
            shares = words[at] in language.coordinators
            if words[at] in STOPS or words[at] in language.subjects:
                return
            if shares or (language.drops_subjects and words[at] in language.subordinators):
                links = self.verb_group(at + 1)[0]
                yield from (link if shares else link._replace(odds=EVEN) for link in links)

    def _main_verb(self, start: int) -> int | None:
        language, words = self.language, self.words
        in_relative, takes_object = False, False
        for at in range(start, start + _REACH):
            word, previous = words[at], words[at - 1]
            if word in STOPS or (word == "," and not takes_object and words[at + 1] not in language.relative_pronouns):
                return None
            if word in language.relative_pronouns:
                in_relative = True
            elif self._starts_verb(at):
                if not in_relative:
                    return at
                in_relative, takes_object = not language.finite_cells(word), True
            elif not (in_relative or takes_object):
                is_joined = language.is_preposition(previous) or previous in language.coordinators
                is_new_phrase = language.is_determiner(word) and not (is_joined or language.is_preposition(word))
                if is_new_phrase or word in language.subjects or word in language.subordinators:
                    return None
        return None

    def _starts_verb(self, at: int) -> bool:
        language, word, previous = self.language, self.words[at], self.words[at - 1]
        if language.is_determiner(previous) or language.is_preposition(previous) or self.words.opens_quote(at):
            return False
        is_particle = Tense.SUBJUNCTIVE in language.particles.get(word, ())
        if (
            is_particle
            or word in language.negations
            or word in language.reflexives[2:3]
            or language.is_helping_verb(word)
        ):
            return not self._is_postposed(at)
        if not language.finite_cells(word) or word in language.function_words:
            return word == "s'"
        return previous in language.subjects or self._reads_as_verb(at)

    def _reads_as_verb(self, at: int) -> bool:
        """Of a word that may be a finite verb: it has an object, or else it is no likely adjective."""
        language, following = self.language, self.words[at + 1]
        lemmas = [lemma for lemma, _ in language.adjective_readings(self.words[at])]
        takes_object = language.is_determiner(following) and not language.is_preposition(following)
        return takes_object or not any(language.is_adjective(one) or language.varies(one) for one in lemmas)

    def verb_group(self, start: int) -> tuple[list[Link], int]:
        """The finite verb that begins here, and the adjectives or participles that a copula links; and their end."""
        language, words = self.language, self.words
        found: list[Link] = []
        has_verb = is_linked = False
        for at in range(start, start + _REACH):
            word = words[at]
            is_passed = word in language.negations or word in language.clitics or word in language.particles
            is_passed |= language.is_adverb(word) or words.is_hyphen(at) or word == "t"
            if words.is_hyphen(at - 1) and any(word in row for row in language.subject_pronouns):
                found.append(Link(at, Role.PRONOUN))
            elif language.is_helping_verb(word):
                found += [] if has_verb and words[at - 1] not in language.particles else [Link(at, Role.VERB)]
                has_verb, is_linked = True, language.is_copula(word) or (is_linked and not language.is_modal(word))
            elif not is_passed or (is_linked and language.is_determiner(word)):
                break
        if is_linked:
            found += self._complements(at)
        elif not has_verb and any(cell.person in (3, 6) for _, cell in language.finite_cells(words[at])):
            found.append(Link(at, Role.VERB))
        return found, at

    def _complements(self, at: int) -> Iterator[Link]:
        language, words = self.language, self.words
        while language.is_content(words[at]) and language.adjective_readings(words[at]):
            yield Link(at, Role.PREDICATE)
            at = self.skip_adverbs(at + 1)
            if words[at] not in language.coordinators | language.comparing | {","}:
                return
            at = self.skip_adverbs(at + 1)
            if language.finite_cells(words[at]) and language.is_determiner(words[at + 1]):
                return

    def controlling_forms(self, at: int) -> set[Form]:
        """The forms of the noun or pronoun that the word at this place agrees with; all, if there is none."""
        language, words = self.language, self.words
        found: set[Form] = set()
        for noun in range(at - 1, max(at - _REACH, -1), -1):
            word = words[noun]
            if word in STOPS:
                break
            if word in language.subjects:
                if self.verb_group(noun + 1)[1] == at:
                    rows = language.subject_pronouns
                    return {form for row in rows for form in FORMS if row[form.column] == word} or {Form()}
            elif language.is_content(word) and self._is_head(phrase := self.phrase(noun, noun)):
                forms = self.forms(phrase)
                place, odds = self._place_of_link(phrase, forms, at)
                found |= {form._replace(definite=False, oblique=form.oblique and place) for form in forms if odds}
                if odds == LIKELY:
                    break
        return found or set(FORMS)

    def _is_head(self, phrase: Phrase) -> bool:
        previous = self.words[phrase.start - 1]
        is_introduced = bool(phrase.readings) or self.language.is_preposition(previous)
        is_verb = bool(self.language.verbs.analyses(previous)) and not self.language.is_helping_verb(previous)
        is_marked = all(form.definite for _, form in self.language.noun_readings(self.words[phrase.first]))
        return (
            is_introduced
            or is_marked
            or self.opens_clause(phrase.start)
            or (is_verb and self.opens_clause(phrase.start - 1))
        )

    def _place_of_link(self, phrase: Phrase, forms: set[Form], at: int) -> tuple[bool, float]:
        """Whether the word would be the noun's attribute, and the odds that it agrees; 0 if it can't."""
        language, words = self.language, self.words
        after = [link.at for link in self._attributes(phrase.last + 1, forms, None) if link.at < at]
        end = max(after, default=phrase.last) + 1
        if min(self.skip_adverbs(end + (bool(after) and words[end] in language.coordinators)), at) == at:
            return True, LIKELY if self._odds_of_nearest(phrase) is None or phrase.readings else EVEN
        if language.is_preposition(words[end]) and self.skip_adverbs(end + 2) == at:
            return True, LIKELY
        verbs = [end + 1] if words[end] in language.relative_pronouns else []
        verbs += [verb] if self.is_subject(phrase) and (verb := self._main_verb(end)) else []
        is_linked = any(self.verb_group(verb)[1] == at for verb in verbs)
        return False, LIKELY * (is_linked or any(link.at == at for link in self.links(phrase, forms)))
