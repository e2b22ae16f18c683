"""A language of which only a dictionary is known: its words' lemmas and forms, without their grammar."""

import re
from collections.abc import Iterable, Iterator
from heapq import nsmallest
from itertools import islice, product

from termweave.languages.base import Language, memoised
from termweave.languages.casing import capitalised
from termweave.languages.dictionary import listed_forms
from termweave.languages.grammar import Fitting, Slot

MAX_FORMS = 24
CHANGE = 1.5  # the penalty for changing a form that the model wrote, so that it wins a near tie
LONGEST_WORD = 64  # anything longer is not analysed
_MAX_WORDS = 8  # a longer term is a sentence, and stays as it is
_NOT_A_LETTER = re.compile(r"[\d!-/:-@\[-`{-~]")


class Inflecting(Language):
    has_dictionary = True
    plurals: tuple[tuple[str, str], ...] = ()  # for words that the dictionary lacks: the first pattern that fits
    preposition = re.compile(r"\w{1,3}")  # a term's head and the words that agree with it end before one

    def regular_plural(self, word: str) -> str:
        rule = next((rule for rule in self.plurals if re.search(rule[0], word)), None)
        return re.sub(*rule, word, count=1) if rule else word

    def split_head(self, word: str) -> tuple[str, str] | None:
        """A compound as its beginning and its last part, which is what inflects."""
        return None

    @memoised
    def lemmas(self, word: str) -> tuple[str, ...]:
        if len(word) > LONGEST_WORD:
            return ()
        spellings = (word,) * self.capitalises_nouns + (word.lower(), word.capitalize())
        return tuple(dict.fromkeys(self._lemmas(word, list(filter(None, map(self.listed, spellings))))))

    def _lemmas(self, word: str, listed: list[str]) -> Iterable[str]:
        if listed:  # a participle is both a verb's form and the lemma of its own forms
            return [*listed, *filter(None, map(self.listed, listed))]
        if parts := self.split_head(word):
            return (parts[0] + lemma.lower() for lemma in self.lemmas(parts[1]))
        singulars = (word[:-cut] for cut in (1, 2) if len(word) > cut + 2)
        return (singular for singular in singulars if self.regular_plural(singular) == word)

    @memoised
    def word_forms(self, word: str) -> tuple[str, ...]:
        start, hyphen, last = word.rpartition("-")
        if hyphen:
            return tuple(start + hyphen + form for form in self.word_forms(last))
        if not 2 < len(word) <= LONGEST_WORD or word[1:] != word[1:].lower() or _NOT_A_LETTER.search(word):
            return (word,)  # codes, and names such as "iPhone", don't inflect
        if listed := self.listed_spelling(word):
            found = self._paradigm(listed)
        elif parts := self.split_head(word):
            found = [parts[0] + form.lower() for form in self.word_forms(parts[1])]
        else:
            found = [self.regular_plural(word)]
        cased = {form[0].upper() + form[1:] if word[0].isupper() else form.lower() for form in found}
        return (word, *sorted(cased - {word}, key=lambda form: (len(form), form)))

    def _paradigm(self, word: str) -> list[str]:
        """A listed word's forms. One that is itself inflected keeps what it has: a plural stays a plural."""
        lemma = self.listed(word) or word
        found = list(listed_forms(word, self.code))
        if lemma != word:
            found += [form for form in listed_forms(lemma, self.code) if form.startswith(self._kept_stem(word))]
        elif not found and word.islower() and self.listed(plural := self.regular_plural(word)):
            found = [plural]
        plain = (form for form in found if form[1:] == form[1:].lower() and not re.search("['’. -]", form))
        return [form for form in plain if form[0].isupper() == word[0].isupper()]

    def _kept_stem(self, inflected: str) -> str:
        """What the further forms of an inflected word begin with."""
        return inflected if inflected[-1] in "sx" else inflected[: max(3, len(inflected) - 2)]

    @memoised
    def relatives(self, word: str) -> frozenset[str]:
        found = set(self.word_forms(word))
        if listed := self.listed_spelling(word):
            lemma = self.listed(listed) or listed
            found |= {lemma, *listed_forms(lemma, self.code), *listed_forms(listed, self.code)}
        elif parts := self.split_head(word):
            found |= {parts[0] + form for form in self.relatives(parts[1])}
        return frozenset(form.casefold() for form in found)

    def plural(self, term: str) -> str:
        regular = {self.regular_plural(word) for word in term.split()} - set(term.split())
        return next((form for form in self.forms(term) if regular.intersection(form.split())), term)

    def fit(self, slot: Slot) -> Iterable[Fitting]:
        """Without grammar, the model chooses among the forms of a term that it has placed itself."""
        written, forms = slot.text[slice(*slot.span)], (slot.term,) if slot.exact else self.forms(slot.term)
        if slot.native or written.casefold() not in map(str.casefold, forms):
            return []
        forms = tuple(map(capitalised, forms)) if written[0].isupper() else forms
        return [Fitting((slot.span, form), sure=len(forms) == 1, penalty=CHANGE * (form != written)) for form in forms]

    @memoised
    def forms(self, term: str) -> tuple[str, ...]:
        if not 0 < len(words := term.split()) <= _MAX_WORDS:
            return (term,)
        phrases = self._phrase_forms(words) if len(words) > 1 else self._inflected_at(words, 0)
        return tuple(islice(dict.fromkeys([term, *map(" ".join, phrases)]), MAX_FORMS))

    def _phrase_forms(self, words: list[str]) -> Iterator[list[str]]:
        """Without rules of agreement, the model chooses among the forms nearest to the term's."""
        length = min(self._group_length(words), 3)
        choices = [list(enumerate(self.word_forms(word)[:MAX_FORMS])) for word in words[:length]]
        for chosen in nsmallest(MAX_FORMS, product(*choices), key=lambda chosen: max(rank for rank, _ in chosen)):
            yield [*(form for _, form in chosen), *words[length:]]

    def _inflected_at(self, words: list[str], head: int) -> Iterator[list[str]]:
        return ([*words[:head], form, *words[head + 1 :]] for form in self.word_forms(words[head]))

    def _group_length(self, words: list[str]) -> int:
        ends = (index for index, word in enumerate(words) if index and self.preposition.fullmatch(word.lower()))
        return next(ends, len(words))
