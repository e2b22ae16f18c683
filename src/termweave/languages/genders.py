"""How to learn a noun's gender: from a lexicon, from its form, or from the determiners that a model expects."""

from collections.abc import Iterable, Mapping

import regex

from termweave.languages.grammar import Gender


class Genders:
    def __init__(self, determiners: Mapping[Gender, str], endings: Mapping[Gender, str]) -> None:
        """For each gender, as many determiners that only it has, and the endings that nearly always settle it."""
        self.determiners = {gender: words.split(", ") for gender, words in determiners.items()}
        self._endings = endings

    def noun_of(self, term: str) -> str | None:
        return term.split()[0]

    def listed(self, noun: str) -> Gender | None:
        """Where this is known, the model isn't asked."""
        return None

    def probed_nouns(self, noun: str) -> Iterable[str]:
        return [noun]

    def prior(self, noun: str) -> dict[Gender, float]:
        """For each gender, from -1 to 1, how far the noun's form speaks for it."""
        return {gender: float(bool(regex.search(rf"..(?:{one})$", noun))) for gender, one in self._endings.items()}
