"""The forms of German nouns, determiners and adjectives."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from termweave.languages.base import memoised
from termweave.languages.dictionary import lemmas_beginning
from termweave.languages.genders import Genders
from termweave.languages.german.words import GermanWords
from termweave.languages.grammar import Gender

NOMINATIVE, ACCUSATIVE, DATIVE, GENITIVE = CASES = range(4)
MASCULINE, FEMININE, NEUTER = Gender


class Features(NamedTuple):
    case: int
    gender: Gender | None  # None in the plural, where all genders decline alike


def _table(rows: str) -> dict[Features, str]:
    """A row for each gender and for the plural, with the four cases."""
    return {
        Features(case, gender): word.strip("-")
        for gender, row in zip((*Gender, None), rows.split(","), strict=True)
        for case, word in enumerate(row.split())
    }


_DEFINITE = _table("der den dem des, die die der der, das das dem des, die die den der")
_STRONG = _table("er en em es, e e er er, es es em es, e e en er")
_INDEFINITE = _table("- en em es, e e er er, - - em es, e e en er")
_WEAK = _table("e en en en, e e en en, e e en en, en en en en")
RELATIVE = _table("der den dem dessen, die die der deren, das das dem dessen, die die denen deren")
PERSONAL = _table("er ihn ihm seiner, sie sie ihr ihrer, es es ihm seiner, sie sie ihnen ihrer")
_UMLAUTS = {"au": "äu", "aa": "ä", "a": "ä", "o": "ö", "u": "ü", "A": "Ä", "O": "Ö", "U": "Ü"}
Determiner = dict[Features, str]
DETERMINERS: list[Determiner] = [
    _DEFINITE,
    {one: "ein" + ending for one, ending in _INDEFINITE.items() if one.gender},
    {one: _DEFINITE[one] + "selb" + ending for one, ending in _WEAK.items()},
    *(
        {one: stem + end for one, end in _STRONG.items()}
        for stem in ["dies", "jed", "jen", "welch", "all", "solch", "manch"]
    ),
    *(
        {one: stem + end for one, end in _INDEFINITE.items()}
        for stem in ["kein", "mein", "dein", "sein", "ihr", "unser", "irgendein"]
    ),
]
_DETERMINER_WORDS = frozenset(word for one in DETERMINERS for word in one.values())
CONTRACTIONS = {
    one: tuple(two.split())
    for one, two in (
        row.split(":")
        for row in [
            "im:in dem",
            "ins:in das",
            "am:an dem",
            "ans:an das",
            "zum:zu dem",
            "zur:zu der",
            "vom:von dem",
            "beim:bei dem",
        ]
    )
}
PREPOSITIONS: dict[str, tuple[int, ...]] = {
    word: cases
    for cases, words in {
        (ACCUSATIVE,): "durch für gegen ohne um per pro",
        (DATIVE,): "aus außer bei mit nach seit von zu ab gemäß gegenüber entsprechend samt",
        (DATIVE, ACCUSATIVE): "an hinter in neben unter vor zwischen",
        (ACCUSATIVE, DATIVE): "auf über",
        (GENITIVE, DATIVE): "während wegen trotz statt anstelle aufgrund innerhalb außerhalb mithilfe mittels anhand "
        "bezüglich hinsichtlich einschließlich unterhalb oberhalb angesichts",
    }.items()
    for word in words.split()
}
PREPOSITIONS |= {one: PREPOSITIONS[word] for one, (word, _) in CONTRACTIONS.items()}


def is_determiner(word: str) -> bool:
    return word.lower() in _DETERMINER_WORDS


def adjective_ending(features: Features, determiner: Determiner | None) -> str:
    """The adjective shows gender and case where the determiner doesn't."""
    if determiner and (not _INDEFINITE[features] and determiner[features].endswith(("ein", "ihr", "unser"))) is False:
        return _WEAK[features]
    return _STRONG[features].replace("es", "en") if features.case == GENITIVE else _STRONG[features]


def declined(stem: str, ending: str) -> str:
    """An unstressed e goes before an ending: "flexible", "teure"."""
    stem = re.sub(r"(?<=[bkdt])el$", "l", re.sub("(?<=[ae]u)er$", "r", stem)) if ending else stem
    return re.sub("hoch$", "hoh", stem.removesuffix("e")) + ending if ending else stem


class Nouns(Genders):
    def __init__(self, words: GermanWords) -> None:
        # The nominative, since weak nouns take an ending in every other case.
        determiners = {
            MASCULINE: "Der, Dieser, Jeder, Ein neuer",
            FEMININE: "Die, Diese, Jede, Eine neue",
            NEUTER: "Das, Dieses, Jedes, Ein neues",
        }
        endings = {
            MASCULINE: "ant|[^m]ent|ist|ling|ismus|eur|ator",
            FEMININE: "(?<!spr|schw)ung|heit|keit|schaft|[stgnx]ion|tät|[ae]nz|ik|ur|ie|ei|erin|[^m]a",
            NEUTER: "lein|um|ment|[^a]et|ekt|fon|ing(?<!ling)",
        }
        super().__init__(determiners, endings)
        lists = map(str.split, Path(__file__).with_name("genders.txt").read_text("utf-8").split("\n\n"))
        self._words, self._genders = words, {noun: Gender(gender) for gender, *nouns in lists for noun in nouns}

    def head_index(self, words: list[str]) -> int | None:
        """A term's noun: the first one, or the last of several in a row."""
        nouns = [
            index
            for index, word in enumerate(words)
            if not word.islower() and not (index + 1 < len(words) and self._words.adjective_ending(word))
        ]
        return next((index for index in nouns if index + 1 not in nouns), None)

    def noun_of(self, term: str) -> str | None:
        head = self.head_index(words := term.split())
        return None if head is None else words[head].rpartition("-")[2]

    def probed_nouns(self, noun: str) -> Iterable[str]:
        """A compound has the gender of its last part, which a model knows better."""
        return [noun, *(head.capitalize() for head in (self._words.split_head(noun) or ())[1:])]

    @memoised
    def listed(self, noun: str) -> Gender | None:
        """genders.txt has the common nouns whose form doesn't show their gender. A compound has its last part's."""
        if re.search("...((?<!spr)(?<!chw)ung|heit|keit|schaft|[st]ion|tät)$", noun):
            return FEMININE
        heads = (noun[cut:] for cut in range(len(noun) - 2) if not cut or self._words.is_modifier(noun[:cut].lower()))
        return next(filter(None, (self._genders.get(head.capitalize()) for head in heads)), None)

    @memoised
    def prior(self, noun: str) -> dict[Gender, float]:
        if listed := self.listed(noun):
            return {gender: 1.0 if gender is listed else -0.5 for gender in Gender}
        votes, others = super().prior(noun), self._words.word_forms(noun)[1:]
        if not any(votes.values()) and (not self._words.is_word(noun) or others == (noun + "s",)):
            return votes | {MASCULINE: 0.3}  # as most loans are
        if not self._words.is_word(noun):
            return votes
        if noun[-1] == "a" or (noun[-1] == "e" and self._ending_in(noun, "n") and not self._ending_in(noun, "ns")):
            votes[FEMININE] = max(votes[FEMININE], 0.5)
        elif self._ending_in(noun, "s", "es", "ses"):  # no feminine has this genitive, but a loan's plural looks so
            votes[FEMININE] = -1.0 if len(others) > 1 or noun[-1] == "s" else votes[FEMININE] - 0.15
            plural = self.plural(noun, MASCULINE)
            if not any(vote > 0 for vote in votes.values()) and not noun.endswith("er") and plural.endswith("er"):
                votes[NEUTER] = 0.5
            elif not plural.startswith(noun) and plural.endswith("e"):  # an umlaut
                votes[MASCULINE] = 0.7
        elif others and not any(votes.values()):
            votes[FEMININE] = 0.4
        return votes

    def is_plural(self, noun: str) -> bool:
        """Whether the word can only be a plural."""
        noun = noun.rpartition("-")[2]
        lemma = self._words.lemma(noun)
        if lemma.lower().replace("ß", "ss") == noun.lower().replace("ß", "ss") or not lemma[:1].isupper():
            return noun.lower().endswith(("daten", "kosten", "leute", "eltern", "ferien", "ungen"))
        return noun in (plural := self.plural(lemma, None), plural + "n", re.sub("(um|on)$", "a", lemma))

    def _ending_in(self, noun: str, *endings: str) -> list[str]:
        return [noun + ending for ending in endings if noun + ending in self._words.word_forms(noun)]

    @memoised
    def plural(self, noun: str, gender: Gender | None) -> str:
        if noun.isupper():
            return noun + "s"
        forms = self._words.word_forms(noun)[1:]
        is_feminine = gender is FEMININE or (gender is None and not self._ending_in(noun, "s", "es"))
        if noun.endswith("e"):
            is_collective = gender is NEUTER and re.search("[gG]e...", noun)
            endings: tuple[str, ...] = (
                ("s",) if noun[-2] == "c" or (gender is MASCULINE and not self._weak(noun)) else ("n", "s")
            )
            return noun if is_collective else next(iter(self._ending_in(noun, *endings)), noun + endings[0])
        umlauted = re.sub(
            "(?i)(au|aa|[aou])(?=[^aeiouäöü]*(e[lrn])?$)", lambda found: _UMLAUTS.get(found[0], found[0]), noun
        )
        for form in (umlauted + "e", umlauted + "er", umlauted) if umlauted != noun else ():
            if form in forms or (self._words.listed(form) or "").replace("ß", "ss") == noun:
                return form
        if learned := [one for one in forms if not one.startswith(noun) and one.startswith(noun[:-2])]:
            return max(learned, key=lambda one: (one.endswith("en"), len(one)))  # "Konten", "Kriterien"
        if re.search("[^ie]en$|lein$", noun) or (not is_feminine and re.search("[^ie]e[lr]$|[aen][di]er$", noun)):
            return noun
        endings = ("nen", "se", "en", "n", "e", "s") if is_feminine else ("er", "se", "e", "ien", "en", "s")
        found = self._ending_in(noun, *("en",) * bool(re.search("(or|staat)$", noun)), *endings)
        found = [form for form in found if not form.endswith("er") or form + "n" in forms]
        if found and not re.search(
            "[aoy]$|[^aeiou][iu]$", noun
        ):  # a form that is listed under another word is only its homograph
            return min(found, key=lambda form: self._words.lemma(form) != noun and noun + "s" in found)
        return self._words.regular_plural(noun)

    def form(self, noun: str, features: Features, gender: Gender | None, is_plural: bool = False) -> str:
        """Of a noun in the nominative. It may be a plural already."""
        if features.gender is None:
            plural = noun if is_plural else self.plural(noun, gender)
            return plural + "n" * (features.case == DATIVE and plural.endswith(("e", "er", "el")))
        if features.gender is FEMININE or features.case == NOMINATIVE or not noun[-1:].islower():
            return noun
        if features.gender is MASCULINE and (weak := self._weak(noun)):
            return weak + "s" * (features.case == GENITIVE and bool(self._ending_in(noun, "ns")) and noun[-3:] != "oge")
        if features.case != GENITIVE:
            return noun
        if re.search("([sßxz]|ce|ase)$", noun):
            return next(iter(self._ending_in(noun, "ses", "es")), noun)
        is_short = len(re.findall("[aeiouäöüy]+", noun.lower())) == 1
        return next(iter(self._ending_in(noun, "es") if is_short else ()), noun + "s")

    def _weak(self, noun: str) -> str | None:
        """The form that a weak noun has in every case but the nominative: "den Mandanten"."""
        looks_weak = re.search("(ant|(?<!om|nz|kz|in)ent|[^m]ist|..ot)$", noun) or self._ending_in(noun, "ns")
        if not (looks_weak or not self._ending_in(noun, "s", "es", "ses")) or re.search("(e[lr]|[co]re|ce)$", noun):
            return None
        return next((one for one in self._ending_in(noun, "n", "en") if self._words.lemma(one) == noun), None)

    @memoised
    def as_modifier(self, noun: str, gender: Gender | None) -> str:
        """With its linking element: the one that most of the dictionary's compounds have, or else by rule."""
        if re.search("(ung|heit|keit|schaft|ion|tät|ling|tum)$", noun):
            return noun + "s"
        if gender is MASCULINE and (weak := self._weak(noun)):
            return weak
        head = (self._words.split_head(noun) or ("", noun))[1].capitalize()
        for part in dict.fromkeys((noun, head)):
            shapes = {part, part + "s", part + "es", self.plural(part, gender), part.removesuffix("e")}
            counts = Counter(
                max(fitting, key=len)
                for word in lemmas_beginning(min(shapes, key=len)[:-1], self._words.code)
                if (fitting := [one for one in shapes if word.startswith(one) and self._is_noun(word[len(one) :])])
            )
            if counts.total() > 1:
                shape = max(sorted(counts), key=counts.__getitem__)
                return shape if part == noun else noun[: -len(part)] + shape.lower()
        return next(iter(self._ending_in(noun, "n") if noun.endswith("e") else ()), noun)

    def _is_noun(self, text: str) -> bool:
        return len(text) > 3 and self._words.listed(text.capitalize()) == text.capitalize()
