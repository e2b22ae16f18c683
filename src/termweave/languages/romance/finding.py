"""Finds a term in any of its forms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from termweave.languages.romance.morphology import FORMS, Morphology
from termweave.languages.romance.places import Place
from termweave.languages.romance.words import Words

_LONGEST_GAP = 3  # words between a verb and the rest of its term


def words_around(texts: Sequence[str], at: int) -> tuple[Words, int]:
    """A token and the few before it, and its place among them."""
    words = Words(" ".join(texts[max(0, at - 4) : at + 1]).replace(" ' ", "'").replace(" ’ ", "'"))
    return words, len(words) - 1


@dataclass(frozen=True)
class Finder:
    language: Morphology
    term: Sequence[str]  # in plain spelling, as are the texts; a verb without its pronoun
    is_verb: bool
    texts: Sequence[str]

    def __iter__(self) -> Iterator[tuple[int, int]]:
        """The first and last token of each occurrence."""
        for first in range(len(self.texts)):
            if self._begins(first) and (last := self._end(first)) is not None:
                yield first, last

    def _begins(self, at: int) -> bool:
        language, word, text = self.language, self.term[0], self.texts[at]
        relatives = language.relatives(word)
        if text == word or (text[:1] != word[:1] and text not in relatives):
            return text == word
        is_relative = text in relatives or language.verbs.split_clitics(text)[0] in relatives
        if is_relative and (not self.is_verb or language.listed(text) == word):
            return True
        if not is_relative and not (
            text in (language.adjective(word, one) for one in FORMS) and language.may_be_adjective(word)
        ):
            return False
        # "La sauvegarde" is no form of "sauvegarder", nor "la porte" of "port".
        words, last = words_around(self.texts, at)
        place = Place(language, words, last, last)
        is_other_word = place.follows_preposition or words[last - 1] in language.subjects
        return not place.is_determined and (self.is_verb or not is_other_word)

    def _end(self, first: int) -> int | None:
        language, rest = self.language, self.term[1:]
        for start in range(first + 1, first + 2 + _LONGEST_GAP * self.is_verb):
            texts = self.texts[start : start + len(rest)]
            if len(texts) == len(rest) and all(map(self._is_same, rest, texts)):
                return start + len(rest) - 1
            passed = "".join(texts[:1])
            if not (passed in language.clitics or passed in language.subjects or language.is_adverb(passed)):
                break
        return None

    def _is_same(self, word: str, text: str) -> bool:
        return text == word or text in self.language.relatives(word) or self.language.apart(text + "'") == word
