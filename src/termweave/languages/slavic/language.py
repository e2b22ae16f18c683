"""The answers of a Slavic language, over its morphology."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, product

from termweave.languages.base import memoised
from termweave.languages.grammar import Address, Fitting, Slot, Use
from termweave.languages.inflecting import MAX_FORMS, Inflecting
from termweave.languages.slavic.cells import ANIMATE, CASES, MASCULINE, NOM, NUMBERS, PLURAL, SINGULAR
from termweave.languages.slavic.fitting import fit
from termweave.languages.slavic.morphology import PARTICIPLE, Form, Kind, Mark, Morphology
from termweave.languages.slavic.parsing import Parsed, cased_like
from termweave.languages.slavic.phrases import adjective_phrase, noun_phrase, verb_phrase
from termweave.languages.tokens import Token
from termweave.text.subwords import Span

_USES = {Kind.NOUN: Use.NOUN, Kind.ADJECTIVE: Use.ADJECTIVE, Kind.FINITE: Use.VERB, Kind.INFINITIVE: Use.VERB}
_MAX_WORDS = 8  # a longer term is a sentence, and stays as it is
_REFLEXIVE_REACH = 8  # tokens between a verb and its reflexive


class Slavic(Inflecting):
    addresses_formally = True

    def __init__(self, code: str, morphology: Morphology, addresses: Callable[[Parsed], Iterable[Address]]) -> None:
        super().__init__(code)
        self._morphology, self._addresses = morphology, addresses
        copula = morphology.paradigm(morphology.analyse(morphology.copula)[0])
        words = [*morphology.prepositions, *morphology.reflexives, *(one.text for one in copula if not one.rare)]
        self.function_words = frozenset(words) | morphology.uninflected - morphology.modals

    def is_word(self, word: str) -> bool:
        return super().is_word(word) or any(not form.guessed for form in self._morphology.analyse(word))

    @memoised
    def lemmas(self, word: str) -> tuple[str, ...]:
        lemmas = (form.lemma for form in self._morphology.analyse(word))
        return tuple(dict.fromkeys(spelling for lemma in lemmas for spelling in self._morphology.spellings(lemma)))

    @memoised
    def word_forms(self, word: str) -> tuple[str, ...]:
        if not word.rpartition("-")[2][1:].islower():
            return (word,)
        forms = {cased_like(word, form.text) for form in self._paradigms(word) if not form.rare}
        return (word, *sorted(forms - {word}, key=lambda form: (len(form), form)))

    def _paradigms(self, word: str) -> Iterator[Form]:
        """A word in its dictionary form is not taken for another word's form, and a participle stays one."""
        forms = self._morphology.analyse(word)
        own = [one for one in forms if word.lower() in self._morphology.spellings(one.lemma)]
        for form in {one.lexeme: one for one in own or self._morphology.likely(word)}.values():
            kept = form.marks & (PARTICIPLE | Mark.VERBAL)
            yield from (one for one in self._morphology.paradigm(form) if kept in one.marks)

    @memoised
    def relatives(self, word: str) -> frozenset[str]:
        language, forms = self._morphology, list(self._paradigms(word))
        if language.reflexive_suffix and any(form.transitive and form.text == word.lower() for form in forms):
            forms += self._paradigms(word + language.reflexive_suffix)  # its passive
        if any(form.kind is Kind.NOUN and form.text == form.lemma == word.lower() for form in forms):
            persons = language.as_noun(word.lower(), ANIMATE & MASCULINE)  # a word list may not show that it is one
            forms += [form for person in persons for form in language.paradigm(person)]
        found = {spelling for form in forms for spelling in language.spellings(form.text)} | {word.casefold()}
        return frozenset(found) | (super().relatives(word) if language.has_gaps or not forms else frozenset())

    def find(self, term: Sequence[str], tokens: Sequence[Token], inflect: bool, keep_case: bool) -> Iterator[Span]:
        """A reflexive may stand anywhere in its verb's clause, and a passive participle has none."""
        language = self._morphology
        yield from super().find(term, tokens, inflect, keep_case)
        rest = [word for word in term if word.lower() not in language.reflexives]
        if inflect and rest and len(rest) < len(term):
            places = {token.start: index for index, token in enumerate(tokens)}
            for span in super().find(rest, tokens, inflect, keep_case):
                at = places[span[0]]
                near = {one.text.lower() for one in tokens[max(at - _REFLEXIVE_REACH, 0) : at + _REFLEXIVE_REACH]}
                is_passive = any(Mark.PASSIVE in form.marks for form in language.analyse(tokens[at].text))
                if is_passive or near.issuperset(word.lower() for word in term if word not in rest):
                    yield span

    @memoised
    def part_of_speech(self, term: str) -> Use:
        language = self._morphology
        if not 0 < len(term.split()) <= _MAX_WORDS:
            return Use.UNKNOWN
        phrases = {
            Use.VERB: verb_phrase(term, language),
            Use.NOUN: noun_phrase(term, language),
            Use.ADJECTIVE: adjective_phrase(term, language),
        }
        known = {use: one for use, one in phrases.items() if one and not one.head.rare}
        if Use.ADJECTIVE in known and not known[Use.ADJECTIVE].head.cells & NOM & SINGULAR & MASCULINE:
            del known[Use.ADJECTIVE]
        if Use.NOUN in known and len(term.split()) > 1:
            return Use.VERB if Use.VERB in known else Use.NOUN
        return next(iter(known)) if len(known) == 1 else Use.UNKNOWN

    def use_of(self, words: Sequence[str], first: int, last: int, inflected: bool) -> Use:
        uses = {_USES.get(form.kind, Use.UNKNOWN) for form in self._morphology.likely(words[first]) if first == last}
        return uses.pop() if len(uses) == 1 else Use.UNCLEAR if uses >= {Use.NOUN, Use.VERB} else Use.UNKNOWN

    def is_plural(self, words: str) -> bool:
        forms = (form for word in words.split()[:1] for form in self._morphology.likely(word))
        return not any(form.cells & SINGULAR for form in forms)

    def plural(self, term: str) -> str:
        phrase = noun_phrase(term, self._morphology)
        cells = NOM & PLURAL & (phrase.gender(PLURAL) if phrase else 0)
        return next(iter(phrase.declined(cells, cells) if phrase else ()), term)

    @memoised
    def forms(self, term: str) -> tuple[str, ...]:
        language, found = self._morphology, [term]
        if not 0 < len(term.split()) <= _MAX_WORDS:
            return (term,)
        if self.part_of_speech(term) is not Use.VERB and (phrase := noun_phrase(term, language)):
            for number, case in product([PLURAL] if phrase.is_plural else NUMBERS, CASES):
                found += phrase.declined(*[case & number & phrase.gender(number)] * 2)
        elif phrase := verb_phrase(term, language) or adjective_phrase(term, language):
            heads = [one for one in self._paradigms(phrase.words[phrase.at]) if not one.rare]
            heads.sort(key=lambda one: (Mark.NEGATED in one.marks, one.kind not in (Kind.FINITE, phrase.head.kind)))
            found += [f"{phrase.with_head(one.text)} {phrase.reflexive}".rstrip() for one in heads]
        return tuple(islice(dict.fromkeys(found), MAX_FORMS))

    def fit(self, slot: Slot) -> Iterable[Fitting]:
        if not 0 < len(slot.term.split()) <= _MAX_WORDS:
            return []
        return fit(slot, self._morphology, self.part_of_speech(slot.term) if slot.use is Use.UNKNOWN else slot.use)

    def addresses(self, text: str) -> Iterable[Address]:
        return self._addresses(Parsed(text, self._morphology))
