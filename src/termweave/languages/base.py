"""What the pipeline may ask of a language, and the answers for one of which nothing is known."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

import regex

from termweave.languages.dictionary import listed_lemma
from termweave.languages.genders import Genders
from termweave.languages.grammar import Address, Fitting, Slot, Use
from termweave.languages.tokens import Token, takes_any_case, windows
from termweave.text.subwords import Span

_Method = TypeVar("_Method", bound=Callable[..., Any])


def memoised(method: _Method) -> _Method:
    """There is one object for each language, so the cache keeps nothing alive that would have been freed."""
    return cast(_Method, lru_cache(maxsize=1 << 14)(method))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Language:
    """Words stand between spaces, and each has one form. Subclasses override what they know better."""

    spaced = True
    word = regex.compile(r"\p{L}+")  # where no spaces show a word, it matches about as much text as one takes
    has_own_script = False  # a word of another language shows by its letters, without a dictionary
    has_proclitics = False  # articles or prepositions are joined to the start of a word
    numerals: tuple[str, ...] = ()  # for 0 to 9, the letters that are written for that digit
    has_dictionary = False
    has_title_case = False  # headings give most words a capital
    capitalises_nouns = False
    bleu_tokeniser = "13a"  # as sacreBLEU names it
    function_words: frozenset[str] = frozenset()  # no term begins or ends with one
    pronouns: frozenset[str] = frozenset()  # those that stand for one thing, and don't show its gender
    hyphenates_compounds = False
    genders: Genders | None = None
    addresses_formally = False  # it has a formal and an informal way to address a reader, which `addresses` finds
    lacking: str | None = None  # what can't be done without the extra "languages", which isn't installed

    def __init__(self, code: str) -> None:
        self.code = code

    def probes(self) -> list[str]:
        """Ordinary sentences, on which a model's habits are measured."""
        return ["".join(parts) for parts in self.parted_probes()]

    def parted_probes(self) -> list[list[str]]:
        """Most are in three parts, with a noun in the middle."""
        path = Path(__file__).with_name("probes") / f"{self.code}.txt"
        return [regex.split(r"[\[\]]", line) for line in path.read_text("utf-8").splitlines()] if path.exists() else []

    def listed(self, word: str) -> str | None:
        """The dictionary's lemma for exactly this spelling."""
        return listed_lemma(word, self.code)

    def listed_spelling(self, word: str) -> str | None:
        """The word as the dictionary has it: as written, else in lower case, else capitalised."""
        return next((text for text in (word, word.lower(), word.capitalize()) if self.listed(text)), None)

    def is_word(self, word: str) -> bool:
        return self.listed_spelling(word) is not None

    def lemmas(self, word: str) -> tuple[str, ...]:
        """The dictionary forms that a word may come from, the likeliest first."""
        return ()

    def lemma(self, word: str) -> str:
        """The dictionary form of a word, or the word itself where that isn't known."""
        return next(filter(self.is_word, self.lemmas(word)), word)

    def word_forms(self, word: str) -> tuple[str, ...]:
        """The word, then the forms that may be written for it, shortest first, in its own casing."""
        return (word,)

    def relatives(self, word: str) -> frozenset[str]:
        """Every form that shares a lemma with the word, case-folded. For reading: it is wider than `word_forms`."""
        return frozenset({word.casefold()})

    def regular_plural(self, word: str) -> str:
        return word

    def plural(self, term: str) -> str:
        """Of a noun with any words that belong to it."""
        return term

    def participle(self, term: str) -> str:
        return term

    def forms(self, term: str) -> tuple[str, ...]:
        """A term of any number of words, then its inflected forms in the same casing."""
        return (term,)

    def use_of(self, words: Sequence[str], first: int, last: int, inflected: bool) -> Use:
        """The use of `words[first : last + 1]`, where `words` are a text's tokens."""
        return Use.UNKNOWN

    def is_plural(self, words: str) -> bool:
        """Of a noun that a text has in another form than its entry."""
        return False

    def counts_one(self, before: str, after: str) -> bool:
        """Whether the words around a number show that it is 1."""
        return False

    def is_past(self, words: str) -> bool:
        """Of a verb that a text has in another form than its entry."""
        return False

    def may_address(self, word: str, bare: bool) -> bool:
        """False of a source word whose translation only looks like an address to the reader, such as "they"."""
        return True

    def part_of_speech(self, term: str) -> Use:
        """Of a term in its dictionary form. UNKNOWN unless its form leaves no doubt."""
        return Use.UNKNOWN

    def fit(self, slot: Slot) -> Iterable[Fitting]:
        """The ways to put a term into a slot. With none, the model translates again, with the term in its source."""
        return ()

    def addresses(self, text: str) -> Iterable[Address]:
        return ()

    @memoised
    def readings(self, word: str) -> frozenset[str]:
        """The case-folded words that a source term may have where a text has `word`."""
        return frozenset(form.casefold() for form in (word, *self.lemmas(word))) | self.relatives(word)

    def readings_at(self, tokens: Sequence[Token], index: int) -> frozenset[str]:
        """A token's `readings` in its text. One of them may be several tokens, with spaces between them."""
        return self.readings(tokens[index].text)

    def has_edges(self, term: Sequence[str], tokens: Sequence[Token], first: int, last: int) -> bool:
        """Whether a term may stand at `tokens[first : last + 1]`, which is not so within another word."""
        return True

    def continues_word(self, piece: str) -> bool:
        """Whether a subword that follows a term makes another word of it."""
        return self.spaced and piece[:1].isalnum()

    def is_form_of(self, term: Sequence[str], written: Sequence[str], is_noun: bool) -> bool:
        """Whether words that are among a term's `readings` really inflect it, and not the other way round."""
        forms = {form.casefold() for form in self.word_forms(term[0])}
        origins = {lemma.casefold() for lemma in self.lemmas(written[0])}
        return len(term) > 1 or written[0].casefold() in forms or term[0].casefold() in origins

    def find(self, term: Sequence[str], tokens: Sequence[Token], inflect: bool, keep_case: bool) -> Iterator[Span]:
        """Where a term's words stand in a text. The spans may overlap, and come in any order."""
        if keep_case or not takes_any_case(" ".join(term)):
            # Capitals must stay, but "KI-Assistent" still inflects, "API" takes an s, and a heading may shout.
            allowed = [{word, word.upper(), *(self.word_forms(word) if inflect else ())} for word in term]
            allowed[0].add(term[0].capitalize() if term[0].islower() else term[0])
            allowed[-1].add(term[-1] + "s" * inflect)
            texts = [token.text for token in tokens]
        else:
            allowed = [set(self.relatives(word)) if inflect else {word.casefold()} for word in term]
            texts = [token.text.casefold() for token in tokens]
        for first, last in windows(texts, allowed):
            if first < last or not self.is_homograph(term[0], tokens[first].text):
                yield tokens[first].start, tokens[last].end

    def is_homograph(self, term: str, word: str) -> bool:
        """Whether a word that is spelled like a form of the term is another word."""
        return False
