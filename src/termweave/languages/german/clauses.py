"""As much German syntax as agreement needs: where a clause begins and ends, and what kind it is."""

from collections.abc import Callable
from itertools import count

import regex

from termweave.languages.base import word_set
from termweave.languages.german.words import GermanWords
from termweave.text.subwords import Span

SUBORDINATORS = word_set(
    "als bevor bis da damit dass daß falls indem nachdem ob obwohl seit sobald sodass sofern solange soweit während "
    "wann warum was weil welche welchem welchen welcher welches wenn wer wie wo wobei wodurch womit um ohne statt"
)
RELATIVES = word_set("der die das den dem deren dessen denen")
SUBJECTS = word_set("ich du er wir man Sie")
COPULAS = word_set(
    "bin bist ist sind war waren sei wäre wären sein werde wirst wird werden wurde wurden worden bleibt bleiben"
)
MODALS = word_set(
    "kann kannst können konnte konnten könnte könnten muss muß musst müssen musste mussten soll sollst sollen sollte "
    "solltest sollten will willst wollen wollte wollten darf darfst dürfen möchte möchtest möchten würde würden "
    "lässt lassen"
)
AUXILIARIES = COPULAS | word_set("habe hast hat haben hatte hatten hätte hätten")
CONJUNCTIONS = word_set("und oder aber sondern bzw")
_TOKEN = regex.compile(r"\w+(?:[-'’.]\w+)*|\.\.\.|\S")
_BREAKS = word_set(": ; – — ! ? ... … |")


class Words:
    """A sentence's words and marks, by index. Past either end, a word is empty."""

    def __init__(self, text: str, lexicon: GermanWords, is_verb: Callable[[str], bool]) -> None:
        found = list(_TOKEN.finditer(text))
        self.text, self.spans, self._words = text, [one.span() for one in found], [one[0] for one in found]
        self._lexicon, self.is_verb = lexicon, is_verb

    def __getitem__(self, index: int) -> str:
        return self._words[index] if 0 <= index < len(self._words) else ""

    def __len__(self) -> int:
        return len(self._words)

    def small(self, index: int) -> str:
        """The word without the capital that only its place gives it."""
        return self[index].lower() if self.opens(index) and self[index] != "Sie" else self[index]

    def opens(self, index: int) -> bool:
        earlier = next((one for one in range(index - 1, -1, -1) if self[one] not in '„"(•*-'), None)
        return earlier is None or self[earlier] in ":!?"

    def is_noun(self, index: int) -> bool:
        """At a sentence's start, where every word has a capital, the dictionary decides."""
        word = self[index].rpartition("-")[2]
        small = word.lower()
        if not word[:1].isupper() or small in self._lexicon.function_words or word in ("Ihnen", "Ihrem", "Ihres"):
            return False
        if not self.opens(index):
            return True
        if self._lexicon.listed(small) or self.is_verb(small):
            is_verb = self.is_verb(small) and word.endswith(("n", "t")) and self[index + 1] not in ("", "des", "von")
            return self._lexicon.lemma(word)[0].isupper() and not is_verb and self[index + 1] != "Sie"
        return True

    def within(self, span: Span) -> range:
        inside = [index for index, (start, end) in enumerate(self.spans) if start < span[1] and span[0] < end]
        return range(inside[0], inside[-1] + 1)

    def clause(self, index: int) -> range:
        """Commas and conjunctions that only join the items of a list are inside it."""
        index = min(index, len(self) - 1)
        start = next((one + 1 for one in range(index - 1, -1, -1) if self._divides(one, index)), 0)
        return range(start, next(one for one in count(index + 1) if self._divides(one, index)))

    def is_subordinate(self, clause: range) -> bool:
        """Its finite verb comes last."""
        first, second = self.small(clause.start), self[clause.start + 1]
        after_comma = self[clause.start - 1] == ","
        if self[clause.start - 1] in CONJUNCTIONS and clause.start > 1 and not self.is_verb(first):
            earlier = self.clause(clause.start - 2)
            return earlier.start < clause.start and self.is_subordinate(earlier)
        return first in SUBORDINATORS or (
            after_comma and (first in RELATIVES or second in RELATIVES - {"die", "das", "den"})
        )

    def has(self, clause: range, words: frozenset[str], but: int = -1) -> bool:
        possessives = [index for index in clause if self.small(index) == "sein" and self[index + 1][:1].isalpha()]
        return any(self.small(index) in words for index in clause if index != but and index not in possessives)

    def _divides(self, index: int, inside: int) -> bool:
        word, following = self[index], self[index + 1]
        if not word or word in _BREAKS or (word == "-" and self.text[self.spans[index][0] - 1] == " "):
            return True
        if word == ".":
            return not any(map(str.isalnum, self.text[self.spans[index][1] :]))
        if word in "()":
            opened = sum((self[one] == "(") - (self[one] == ")") for one in range(inside))
            return opened > 0 or (word == "(" and index > inside and self.text.rstrip(".").endswith(")"))
        if word in CONJUNCTIONS:
            rest = self._until_comma(index)
            return any(map(self.is_verb, rest)) and not (len(rest) > 1 and self._only_last_is_verb(index, rest))
        if word == ",":
            rest = self._until_comma(index)
            starts = following in SUBORDINATORS | CONJUNCTIONS | {"z.B", "z", "wie"}
            return starts or any(map(self.is_verb, rest))
        return word == "um" and index > inside and "zu" in "".join(self._until_comma(index)[-2:])

    def _only_last_is_verb(self, index: int, rest: list[str]) -> bool:
        """As in "wenn Sie Dateien und Ordner löschen", where no verb came before the conjunction."""
        return (
            not self.is_verb(rest[0])
            and not self.is_verb(self[index - 1])
            and not self.is_verb((rest[1:-1] and rest[1]) or "")
        )

    def _until_comma(self, index: int) -> list[str]:
        end = next(one for one in count(index + 1) if self[one] in ("", ",", ".", *_BREAKS))
        return self._words[index + 1 : end]
