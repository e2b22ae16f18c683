"""The singular determiners of a language with genders, and the endings of the adjectives after them."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import regex

_WORDS_BEFORE = regex.compile(r"(?r)(?:\b(\p{L}+) ){1,4}")


class Case(Enum):
    NOMINATIVE = auto()
    OBJECT = auto()  # accusative and dative, which a German singular noun doesn't tell apart
    GENITIVE = auto()


@dataclass(frozen=True, slots=True)
class Series:
    """One determiner in one case, for each gender: masculine, feminine, and any neuter."""

    words: tuple[str, ...]
    adjective_endings: tuple[str, ...]
    case: Case


def series(rows: str, endings: str = "", case: Case = Case.NOMINATIVE) -> list[Series]:
    return [Series(tuple(row.strip().split("/")), tuple(endings.split()), case) for row in rows.split(",")]


@dataclass(eq=False)
class Genders:
    determiners: list[Series]
    probes: list[Series]  # those in which no two genders share a word
    endings: tuple[str, ...]  # for each gender, a pattern of the endings that nearly always settle it

    def noun_of(self, term: str) -> str | None:
        return term.split()[0]

    def probed_nouns(self, noun: str) -> list[str]:
        return [noun]

    def prior(self, noun: str) -> list[float]:
        """For each gender, from -1 to 1, how far the noun's form speaks for it."""
        return [float(regex.search(rf"...(?:{endings})$", noun) is not None) for endings in self.endings]

    def singular_forms(self, noun: str, gender: int, case: Case) -> list[str]:
        return [noun]

    def adjective_stem(self, word: str) -> str | None:
        return None

    def elides(self, word: str) -> bool:
        """Whether the determiner before this word follows its sound, and not its gender."""
        return regex.match(r"(?i)[aeiouhàâéèêîôá]", word) is not None

    def agreeing(self, text: str, place: int, gender: int) -> Iterator[tuple[int, str, Case]]:
        """What may stand before the noun at `place`, with where it starts: a determiner, and any adjectives."""
        before = None if self.elides(text[place:]) else _WORDS_BEFORE.match(text, 0, place)
        words = sorted(zip(before.starts(1), before.captures(1), strict=True)) if before else []
        stems: list[str] = []
        while words:
            for count in (2, 1):
                written = " ".join(word for _, word in words[-count:])
                if fitting := [one for one in self.determiners if written.lower() in one.words]:
                    for one in fitting:
                        new = " ".join([one.words[gender], *(stem + one.adjective_endings[gender] for stem in stems)])
                        yield words[-count:][0][0], (written[0].isupper() and new.capitalize()) or new, one.case
                    return
            if (stem := self.adjective_stem(words.pop()[1])) is None:
                return
            stems.insert(0, stem)
