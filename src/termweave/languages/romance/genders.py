"""A Romance noun's gender, which its ending often settles."""

import regex

from termweave.languages.genders import Genders
from termweave.languages.grammar import Gender
from termweave.languages.romance.morphology import Morphology
from termweave.languages.romance.nouns import head_word
from termweave.languages.romance.words import plain

_TWO = (Gender.MASCULINE, Gender.FEMININE)
_HINT = 0.25  # how far a likely ending speaks for its gender
Pair = tuple[str, str]  # for each of them


class EndingGenders(Genders):
    def __init__(self, language: Morphology, determiners: Pair, endings: Pair, nouns: Pair, likely: Pair) -> None:
        """The longest of the `endings` that fits decides, except for the `nouns`. A `likely` one is only a hint."""
        super().__init__(dict(zip(_TWO, determiners, strict=True)), {})
        self._language = language
        self._sure, self._likely = ([regex.compile(rf"(?:{one})$") for one in pair] for pair in (endings, likely))
        self._nouns = {noun: gender for gender, words in zip(_TWO, nouns, strict=True) for noun in words.split()}

    def noun_of(self, term: str) -> str | None:
        """In the singular, with the next word if that is an adjective which shows the gender."""
        language, head = self._language, head_word(self._language, term)
        if "-" in term and plain(term).partition("-")[0] in language.masculine_prefixes:
            return plain(term).split()[0]
        if not head[1:].islower():
            return None
        noun = next((lemma for lemma, _ in language.noun_readings(plain(head))), plain(head))
        following = "".join(plain(term).partition(plain(head) + " ")[2].split()[:1])
        return f"{noun} {following}" if self._shown_by(following) else noun

    def _shown_by(self, adjective: str) -> Gender | None:
        language = self._language
        shown = {
            form.feminine for lemma, form in language.adjective_readings(adjective) if language.is_adjective(lemma)
        }
        return _TWO[shown.pop()] if len(shown) == 1 and language.is_content(adjective) else None

    def listed(self, noun: str) -> Gender | None:
        noun, _, adjective = noun.partition(" ")
        if "-" in noun:
            return Gender.MASCULINE
        return self._shown_by(adjective) or self._nouns.get(noun) or self._by_ending(noun, self._sure)

    def prior(self, noun: str) -> dict[Gender, float]:
        likely = self._by_ending(noun, self._likely)
        return {likely: _HINT} if likely else {}

    def _by_ending(self, noun: str, endings: list[regex.Pattern[str]]) -> Gender | None:
        masculine, feminine = (len(found[0]) if (found := one.search(noun)) else 0 for one in endings)
        return None if masculine == feminine else _TWO[feminine > masculine]
