"""The singular determiners of languages with genders, and the endings of adjectives and nouns that go with them."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import regex

from termweave.languages.codes import base
from termweave.languages.words import adjective_stem, word_forms

_MASCULINE, _FEMININE = 0, 1  # places in a series; German has the neuter after them


class Case(Enum):
    NOMINATIVE = auto()
    OBJECT = auto()  # accusative and dative, which a German singular noun doesn't tell apart
    GENITIVE = auto()


@dataclass(frozen=True, slots=True)
class Series:
    """One determiner in one case, for each gender."""

    words: tuple[str, ...]
    adjective_endings: tuple[str, ...]
    case: Case


def _series(rows: str, endings: str = "", case: Case = Case.NOMINATIVE) -> list[Series]:
    return [Series(tuple(row.strip().split("/")), tuple(endings.split()), case) for row in rows.split(",")]


def _german() -> Iterator[Series]:
    yield from _series("der/die/das", "e e e") + _series("den/die/das, in den/in die/ins", "en e e", Case.OBJECT)
    datives = "dem/der/dem, zum/zur/zum, vom/von der/vom, im/in der/im, am/an der/am, beim/bei der/beim"
    yield from _series(datives, "en en en", Case.OBJECT) + _series("des/der/des", "en en en", Case.GENITIVE)
    for stem in ("dies", "jed", "jen", "welch"):
        yield from _series(f"{stem}er/{stem}e/{stem}es", "e e e")
        yield from _series(f"{stem}en/{stem}e/{stem}es", "en e e", Case.OBJECT) + _dative_and_genitive(stem)
    for stem in ("ein", "kein", "mein", "dein", "sein", "ihr", "unser"):
        yield from _series(f"{stem}/{stem}e/{stem}", "er e es")
        yield from _series(f"{stem}en/{stem}e/{stem}", "en e es", Case.OBJECT) + _dative_and_genitive(stem)


def _dative_and_genitive(stem: str) -> list[Series]:
    dative = _series(f"{stem}em/{stem}er/{stem}em", "en en en", Case.OBJECT)
    return dative + _series(f"{stem}es/{stem}er/{stem}es", "en en en", Case.GENITIVE)


_SERIES = {
    "de": list(_german()),
    "fr": _series("le/la, un/une, ce/cette, du/de la, au/à la, mon/ma, ton/ta, son/sa, aucun/aucune, quel/quelle"),
    "es": _series("el/la, un/una, este/esta, ese/esa, del/de la, al/a la, nuestro/nuestra, ningún/ninguna"),
    "pt": _series("o/a, um/uma, este/esta, esse/essa, do/da, no/na, ao/à, seu/sua, pelo/pela"),
}
_GENDERS_APART = {  # series in which no two genders share a word
    # The nominative, since weak nouns take an ending in every other case.
    "de": _series("Der/Die/Das, Dieser/Diese/Dieses, Jeder/Jede/Jedes, Ein neuer/Eine neue/Ein neues"),
    **{language: _SERIES[language][:3] for language in ("fr", "es", "pt")},
}
_ENDINGS = {  # that nearly always settle a noun's gender, in the order of a series
    "de": ("ant|ist|ling|ismus|eur", "ung|heit|keit|schaft|[st]ion|tät|[ae]nz", "lein|ium"),
    "fr": ("ment|eau|isme|oir|ier", "[ts]ion|ité|ette|elle|ise|[ae]nce"),
    "es": ("aje|ismo|miento", "[cs]ión|dad|tud"),
    "pt": ("ismo|mento", "ção|dade|agem"),
}
_WORDS_BEFORE = regex.compile(r"(?r)(?:\b(\p{L}+) ){1,4}")


def gender_probes(language: str) -> list[Series]:
    return _GENDERS_APART.get(base(language), [])


def suggested_by_form(noun: str, language: str) -> list[float]:
    """For each gender, from -1 to 1, how far the noun's ending and its declension speak for it."""
    language = base(language)
    votes = [float(regex.search(rf"...(?:{endings})$", noun) is not None) for endings in _ENDINGS[language]]
    if language == "de" and not any(votes) and (others := word_forms(noun, "de")[1:]):
        if _genitives(noun):  # no feminine has one, but a loan word's plural looks the same
            votes[_FEMININE] = -1.0 if len(others) > 1 else -0.15
        elif all(form.endswith("n") for form in others):
            votes[_FEMININE] = 0.4
    return votes


def _genitives(noun: str) -> list[str]:
    return [form for form in word_forms(noun, "de") if form.removeprefix(noun) in ("s", "es", "ses")]


def singular_forms(noun: str, gender: int, case: Case, language: str) -> list[str]:
    if base(language) != "de" or gender == _FEMININE or case is Case.NOMINATIVE:
        return [noun]
    # A masculine without a genitive in -s is weak: "den Mandanten".
    weak = [form for form in word_forms(noun, "de") if form.removeprefix(noun) in ("n", "en", "ns")]
    if gender == _MASCULINE and weak and not _genitives(noun):
        return [form for form in weak if case is Case.GENITIVE or not form.endswith("s")]
    return (case is Case.GENITIVE and _genitives(noun)) or [noun]


@dataclass(frozen=True, slots=True)
class Determined:
    """A determiner, and any adjectives between it and its noun."""

    start: int
    written: str
    adjective_stems: tuple[str, ...]
    series: tuple[Series, ...]  # those that the written determiner may belong to

    def for_gender(self, gender: int) -> Iterator[tuple[str, Case]]:
        """What may stand from `start` up to the noun."""
        for series in self.series:
            adjectives = (stem + series.adjective_endings[gender] for stem in self.adjective_stems)
            text = " ".join([series.words[gender], *adjectives, ""])
            yield text[0].upper() + text[1:] if self.written[0].isupper() else text, series.case


def determiner_before(text: str, place: int, language: str) -> Determined | None:
    language = base(language)
    before = _WORDS_BEFORE.match(text, 0, place)
    # Before a vowel, Romance determiners follow the sound and not the gender.
    if not before or (language != "de" and regex.match(r"(?i)[aeiouhàâéèêîôá]", text[place:])):
        return None
    words = sorted(zip(before.starts(1), before.captures(1), strict=True))
    stems: list[str] = []
    while words:
        for count in (2, 1):
            written = " ".join(word for _, word in words[-count:])
            if series := tuple(one for one in _SERIES.get(language, ()) if written.lower() in one.words):
                return Determined(words[-count:][0][0], written, tuple(stems), series)
        word = words.pop()[1]
        if not (
            language == "de" and word.islower() and adjective_stem(word) and (ending := regex.search("e[nrsm]?$", word))
        ):
            return None
        stems.insert(0, word[: ending.start()])
    return None
