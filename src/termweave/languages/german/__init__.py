"""German: a term takes the form of the word that it replaces, by rules that the dictionary's word lists confirm."""

import re
from collections.abc import Iterable
from dataclasses import replace

from termweave.languages.base import memoised
from termweave.languages.german.address import Addresses
from termweave.languages.german.clauses import AUXILIARIES, MODALS, Words
from termweave.languages.german.compounds import compound_at
from termweave.languages.german.conjugation import DECLINABLE, Conjugator, Form
from termweave.languages.german.declension import Nouns
from termweave.languages.german.nouns import NounFitter, fit_adjective
from termweave.languages.german.verbs import VerbFitter, verb_as_noun
from termweave.languages.german.words import GermanWords
from termweave.languages.grammar import Address, Fitting, Gender, Slot, Use

_BEFORE_NOUN = re.compile(r"\w+(?=-[A-ZÄÖÜ])")
_ADJECTIVE = re.compile("...(ig|lich|isch|end|bar|los|iert|al|iv|ell|[bk]el|sam|haft)$")
_LONGEST_SUFFIX = 4


class German(GermanWords):
    addresses_formally = True

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.nouns, self.conjugator = Nouns(self), Conjugator(self)
        self.genders = self.nouns

    @memoised
    def part_of_speech(self, term: str) -> Use:
        """A capital leaves it open where a menu would write a verb or an adjective so: "Speichern", "Leer"."""
        *before, last = term.split()
        if self.conjugator.is_infinitive(last.lower()):
            return Use.VERB if last.islower() else Use.NOUN if before else Use.UNKNOWN
        if term.islower():
            return (
                Use.ADJECTIVE
                if self.adjective_stem(last) or self._participle(last) or _ADJECTIVE.search(last)
                else Use.UNKNOWN
            )
        is_listed_noun = (self.listed(last) or "")[:1].isupper() or self._ends_in_noun(last)
        is_other_word = not before and not is_listed_noun and (self.listed(last.lower()) or _ADJECTIVE.search(last))
        return Use.UNKNOWN if is_other_word else Use.NOUN

    def _ends_in_noun(self, word: str) -> bool:
        """A compound such as "Kundenportal" only ends like an adjective, but "Kontolos" or "Systemlokal" may be one."""
        _, head = self.split_head(word) or ("", "")
        is_noun = head.istitle() and len(head) > _LONGEST_SUFFIX and not self.adjective_stem(head.lower())
        return is_noun and not self.listed(word.lower())

    def _participle(self, word: str) -> bool:
        return any(one.form in DECLINABLE for one in self.conjugator.analyses(word))

    @memoised
    def _is_verb(self, word: str) -> bool:
        if word in AUXILIARIES | MODALS or not word.islower() or word in self.function_words:
            return word in AUXILIARIES | MODALS
        unlikely = (Form.FIRST, Form.IMPERATIVE, Form.ABLE)
        found = self.conjugator.analyses(word)
        return any(one.form not in unlikely for one in found) and not any(one.ending for one in found)

    def plural(self, term: str) -> str:
        head = self.nouns.head_index(words := term.split())
        if head is None:
            return term
        words[:head] = [
            word.removesuffix(end) + "e" if (end := self.adjective_ending(word)) else word for word in words[:head]
        ]
        words[head] = self.nouns.plural(words[head], None)
        return " ".join(words)

    def participle(self, term: str) -> str:
        return self.conjugator.verb(term).joined(Form.PARTICIPLE) if self.part_of_speech(term) is Use.VERB else term

    def fit(self, slot: Slot) -> Iterable[Fitting]:
        words = Words(slot.text, self, self._is_verb)
        own, last = words.within(slot.span), slot.term.split()[-1]
        is_noun = words.is_noun(own[-1]) and not (words.opens(own[-1]) and self._is_verb(words.small(own[-1])))
        use = self.part_of_speech(slot.term) if slot.use is Use.UNKNOWN else slot.use
        if use is Use.UNKNOWN and self.conjugator.is_infinitive(last.lower()):
            use = Use.NOUN if slot.source_use is Use.NOUN or (is_noun and slot.source_use is not Use.VERB) else Use.VERB
        if (
            use in (Use.VERB, Use.ADJECTIVE)
            and not slot.native
            and (copied := _BEFORE_NOUN.match(slot.text, slot.span[0]))
        ):
            # The model took the term for a part of a compound: "Geteilt-Ordner".
            hyphen = copied.end()
            apart = replace(slot, text=f"{slot.text[:hyphen]} {slot.text[hyphen + 1 :]}", span=copied.span())
            return [replace(one, others=(*one.others, ((hyphen, hyphen + 1), " "))) for one in self.fit(apart)]
        if use is Use.VERB and not slot.exact:
            if not is_noun:
                return VerbFitter(slot, words, self.conjugator).fittings()
            if slot.past or (words.opens(own[0]) and not slot.inflected):
                return ()  # a participle or a command that the model took for a heading
            verb = self.conjugator.verb(slot.term)
            if any(slot.joined) or " " in verb.particle:
                return ()
            slot, use = replace(slot, term=verb_as_noun(verb), gender=Gender.NEUTER, plural=False), Use.NOUN
        if use is Use.ADJECTIVE or (use is Use.UNKNOWN and self.part_of_speech(slot.term.lower()) is Use.ADJECTIVE):
            return fit_adjective(slot, words, self)
        if use is not Use.NOUN or not any(words[index][0].isupper() for index in own):
            # An adverb or a set phrase has one form.
            is_alike = words.small(own[-1]).islower() == last.islower() and not any(slot.joined)
            return [Fitting((slot.span, slot.text[slice(*slot.span)]))] * (
                not slot.native and is_alike and use is Use.UNKNOWN
            )
        return self._fit_noun(slot, words)

    def _fit_noun(self, slot: Slot, words: Words) -> Iterable[Fitting]:
        last = words.within(slot.span)[-1]
        if words.opens(last) and words[last + 1] == "Sie":
            return ()  # the model made a command of it
        if not self.nouns.noun_of(slot.term) or (compound := compound_at(slot, words, self, self.nouns)) is None:
            return ()
        if not compound.after and not slot.text.startswith(("- ", "-,", "-/"), compound.span[1]):  # "Ein- und Ausgang"
            return NounFitter(slot, words, compound, self, self.nouns).fittings()
        is_fixed = not compound.plain or (slot.term.endswith("en") and self.nouns.is_plural(slot.term))
        modifier = slot.term if is_fixed else self.nouns.as_modifier(slot.term, slot.gender)
        return [Fitting((compound.span, compound.joined(modifier)))]

    def addresses(self, text: str) -> Iterable[Address]:
        return Addresses(Words(text, self, self._is_verb), self, self.conjugator)
