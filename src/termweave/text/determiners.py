"""The singular determiners of languages with genders, and the adjective endings that go with them."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from termweave.languages import base
from termweave.text.forms_words import adjective_stem


@dataclass(frozen=True, slots=True)
class Series:
    """One determiner in one case, for each gender."""

    words: tuple[str, ...]
    adjective_endings: tuple[str, ...] = ()


def _series(rows: str, endings: str = "") -> list[Series]:
    return [Series(tuple(row.strip().split("/")), tuple(endings.split())) for row in rows.split(",")]


def _german() -> Iterator[Series]:
    yield from _series("der/die/das", "e e e") + _series("den/die/das, in den/in die/ins", "en e e")
    yield from _series("dem/der/dem, des/der/des, zum/zur/zum, vom/von der/vom", "en en en")
    yield from _series("im/in der/im, am/an der/am, beim/bei der/beim", "en en en")
    for stems, nominative, accusative in (
        (("dies", "jed", "jen", "welch"), ("{0}er/{0}e/{0}es", "e e e"), ("{0}en/{0}e/{0}es", "en e e")),
        (
            ("ein", "kein", "mein", "dein", "sein", "ihr", "unser"),
            ("{0}/{0}e/{0}", "er e es"),
            ("{0}en/{0}e/{0}", "en e es"),
        ),
    ):
        for stem in stems:
            for rows, endings in (nominative, accusative, ("{0}em/{0}er/{0}em, {0}es/{0}er/{0}es", "en en en")):
                yield from _series(rows.format(stem), endings)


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


def suggested_by_ending(noun: str, language: str) -> list[bool]:
    """For each gender, whether the noun has an ending that is typical of it."""
    return [regex.search(rf"...(?:{endings})$", noun) is not None for endings in _ENDINGS[base(language)]]


@dataclass(frozen=True, slots=True)
class Determined:
    """A determiner, and any adjectives between it and its noun."""

    start: int
    written: str
    adjective_stems: tuple[str, ...]
    series: tuple[Series, ...]  # those that the written determiner may belong to

    def for_gender(self, gender: int) -> list[str]:
        """What may stand from `start` up to the noun."""
        phrases = (
            [series.words[gender], *(stem + series.adjective_endings[gender] for stem in self.adjective_stems), ""]
            for series in self.series
        )
        texts = dict.fromkeys(map(" ".join, phrases))
        return [text[0].upper() + text[1:] if self.written[0].isupper() else text for text in texts]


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
