"""A Romance language as the pipeline sees it."""

from collections.abc import Iterable, Iterator, Sequence

from termweave.languages.base import memoised
from termweave.languages.grammar import Address, Fitting, Gender, Slot, Use
from termweave.languages.romance import nouns
from termweave.languages.romance.address import Addresses
from termweave.languages.romance.adjectives import fit_adjective
from termweave.languages.romance.conjugation import INFINITIVE, PARTICIPLE
from termweave.languages.romance.finding import Finder, words_around
from termweave.languages.romance.morphology import Form, Morphology
from termweave.languages.romance.places import Place, own_words
from termweave.languages.romance.rewriting import fitting
from termweave.languages.romance.verbs import VerbFitter, cells_of, fit_heading
from termweave.languages.romance.words import Change, Words, plain
from termweave.languages.tokens import Token, takes_any_case
from termweave.text.subwords import Span

_MOST_WORDS = 8  # a longer term is a sentence


class Romance(Morphology):
    """A noun comes first in its term, and its adjectives agree with it."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        rows = (*self.determiners, *self.oblique_determiners, *self.postposed, *self.agreeing_relatives)
        self.function_words = frozenset(word for row in rows for word in row if word != "-").union(
            self.prepositions,
            self.coordinators,
            self.subordinators,
            self.relative_pronouns,
            self.negations,
            self.after_verbs,
            self.clitics,
            self.subjects,
            self.particles,
            self.helping_words,
            (word.rstrip("'") for word in self.full_forms if word.endswith("'")),
        )

    @memoised
    def part_of_speech(self, term: str) -> Use:
        if not self.verbs.models or not term.strip():
            return Use.UNKNOWN
        verb, is_reflexive, rest = self.split_verb(term)
        word = plain(term.split()[0])
        if is_reflexive or self.verbs.is_verb(verb):
            return Use.UNKNOWN if verb == word and self.is_also_noun(verb) else Use.VERB
        if self.noun_suffix.search(word) and not self.is_adverb(word):
            return Use.NOUN
        if self.verbs.may_be_verb(verb):
            return Use.VERB if any(self.verbs.is_verb(verb[cut:]) for cut in range(2, len(verb) - 4)) else Use.UNKNOWN
        if not self.is_content(word) or not self.knows(word) or self._may_be_adjective(term):
            return Use.UNKNOWN
        return Use.NOUN if rest or not cells_of(self, word) or self.knows(self.regular_plural(word)) else Use.UNKNOWN

    def _may_be_adjective(self, term: str) -> bool:
        word, *rest = plain(term).split()
        if word in self.prepositions or (rest and self.is_adverb(word)):
            return True
        if rest:
            return self.is_participle(word) and rest[0] in self.prepositions - {self.of}
        return (
            bool(self.adjective_suffix.search(word))
            or word in self.prenominal
            or (self.may_be_adjective(word) and self.varies(word))
        )

    def plural(self, term: str) -> str:
        head = plain(nouns.head_word(self, term))
        gender = self.gender(head) or self.likely_gender(head, set())
        return nouns.inflected(self, term, Form(gender in (Gender.FEMININE, Gender.NEUTER), plural=True))

    def participle(self, term: str) -> str:
        if self.part_of_speech(term) is not Use.VERB:
            return term
        verb, _, rest = self.split_verb(term)
        return f"{self.verbs.paradigm(verb).get(PARTICIPLE, verb)} {rest}".strip()

    def is_plural(self, words: str) -> bool:
        return nouns.is_plural(self, words)

    def _phrase_forms(self, words: list[str]) -> Iterator[list[str]]:
        if self.part_of_speech(words[0]) is Use.VERB:
            yield from self._inflected_at(words, 0)
        else:
            yield self.plural(" ".join(words)).split()

    def use_of(self, words: Sequence[str], first: int, last: int, inflected: bool) -> Use:
        sentence, at = words_around(words, first)
        place = Place(self, sentence, at, at)
        if place.is_governed or (set(place.cells) == {INFINITIVE} and not place.is_determined):
            return Use.VERB
        if place.is_determined or place.follows_preposition:
            return Use.NOUN
        return Use.UNCLEAR if place.cells and first == last else Use.UNKNOWN

    def fit(self, slot: Slot) -> Iterable[Fitting]:
        words = Words(slot.text)
        if len(slot.term.split()) > _MOST_WORDS or not (own := own_words(self, words, slot)):
            return []
        if slot.native and any(slot.joined):
            return []  # the translation of another word would be lost
        place = Place(self, words, own[0], own[-1])
        if not self.verbs.models and not place.is_determined:
            return super().fit(slot)
        if slot.use is Use.UNKNOWN and self.is_adverb(plain(slot.term)):
            is_alike = self.is_adverb(words[place.last]) or not slot.native
            return [fitting(self, words, Change(place.first, place.last, slot.term), ())] if is_alike else []
        fitters = {Use.VERB: self._fit_verb, Use.ADJECTIVE: self._fit_adjective, Use.NOUN: self._fit_noun}
        return [one for use in self._uses(slot, place) for one in fitters[use](slot, place)]

    def _uses(self, slot: Slot, place: Place) -> list[Use]:
        """The term's part of speech; where it may have several, those that the place allows."""
        term, use = plain(slot.term), self.part_of_speech(slot.term)
        if slot.use in (Use.VERB, Use.ADJECTIVE) or (use is Use.VERB and slot.use is not Use.NOUN):
            return [Use.ADJECTIVE if slot.use is Use.ADJECTIVE else Use.VERB]
        takes_verb = slot.source_use is Use.VERB or (slot.source_use is not Use.NOUN and not place.is_noun)
        if slot.use is not Use.NOUN and takes_verb and self.verbs.may_be_verb(self.split_verb(term)[0]):
            return [Use.VERB]
        if slot.use is not Use.NOUN and term.split()[0] in self.prepositions:
            return [Use.ADJECTIVE]
        is_likely = use is Use.UNKNOWN and self._may_be_adjective(term)
        # An adjective with one form for both genders looks like a noun.
        is_possible = " " not in term and not self.noun_suffix.search(term) and slot.term[1:].islower()
        is_possible &= self.may_be_adjective(term) or not self.knows(term) or place.follows_preposition
        uses = place.uses(slot.native, is_likely and slot.use is not Use.NOUN)
        if slot.use is not Use.NOUN and (is_likely or is_possible):
            return uses
        return [Use.NOUN] if Use.NOUN in uses or place.follows_noun or not slot.native else []

    def _fit_verb(self, slot: Slot, place: Place) -> Iterable[Fitting]:
        words = place.words
        while place.first < place.last and (not place.cells or self.is_helping_verb(words[place.first])):
            place = Place(self, words, place.first + 1, place.last)
        if slot.exact or place.is_determined:
            return []
        if slot.native and place.is_noun:
            return fit_heading(self, words, slot, place.first, place.last) if words.opens_sentence(place.first) else []
        return VerbFitter(self, words, slot, place.first, place.last).fittings()

    def _fit_adjective(self, slot: Slot, place: Place) -> Iterable[Fitting]:
        is_other_word = slot.native and place.is_verb and not self.adjective_readings(place.words[place.first])
        return [] if is_other_word else fit_adjective(self, place.words, slot, place.first, place.last)

    def _fit_noun(self, slot: Slot, place: Place) -> Iterator[Fitting]:
        words, first = place.words, place.first
        is_bare = place.phrase.start == first and not any(form.definite for form in self.forms_shown(words[first]))
        if is_bare and place.follows_noun and not place.follows_preposition and not slot.exact:
            yield from self._fit_modifier(slot, place)
        elif not (slot.native and place.is_verb):
            yield from nouns.NounFitter(self, words, slot, first, place.last).fittings()

    def _fit_modifier(self, slot: Slot, place: Place) -> Iterator[Fitting]:
        """After another noun, the term stands bare or with "of". Nothing agrees with it."""
        words, first = place.words, place.first
        if slot.native and place.is_verb and not place.is_adjective:
            return
        is_plural = slot.plural or (not place.is_adjective and self.is_plural(words[first]))
        term, span = self.plural(slot.term) if is_plural else slot.term, words.span(first, place.last)
        is_name = not term.islower() or words.written(first, first)[0].isupper()
        if not is_name:
            with_of = self.respelled(self.joined(self.of, term), words.text)
            yield Fitting((span, with_of), penalty=float(not place.is_adjective))
        if is_name or not (place.is_adjective and slot.native):
            yield Fitting((span, term))

    def addresses(self, text: str) -> Iterable[Address]:
        return Addresses(self, Words(text)) if self.addresses_formally else ()

    @memoised
    def relatives(self, word: str) -> frozenset[str]:
        found, lemma = set(super().relatives(word)), plain(word)
        if lemma.isalpha() and len(lemma) > 2:
            found |= {self.noun(lemma, form) for form in self.forms_of_nouns}
            if self.verbs.may_be_verb(lemma):
                found |= set(self.spellings_of_verb(lemma))
            elif self.is_adjective(lemma) or (not self.knows(lemma) and self.declensions(lemma)):
                found |= {self.adjective(lemma, form) for form in self.forms_of_nouns}
        return frozenset(found | {merged for pair, merged in self.contractions.items() if pair.split()[0] == lemma})

    def find(self, term: Sequence[str], tokens: Sequence[Token], inflect: bool, keep_case: bool) -> Iterator[Span]:
        if not inflect or keep_case or not takes_any_case(" ".join(term)):
            yield from super().find(term, tokens, inflect, keep_case)
            return
        texts, whole = [plain(token.text) for token in tokens], " ".join(term).replace(" ' ", "'")
        wanted, is_verb = [plain(word) for word in term], self.part_of_speech(whole) is Use.VERB
        if is_verb:  # its pronoun changes with the person, and its place with the tense
            verb, _, rest = self.split_verb(whole)
            wanted = [verb, *wanted[len(wanted) - len(rest.replace("'", " ' ").split()) :]]
        for first, last in Finder(self, wanted, is_verb, texts):
            yield tokens[first].start, tokens[last].end
