"""Romance languages: a noun comes first in its term, and its adjectives take the plural with it."""

import re
from collections.abc import Iterator, Sequence

from termweave.languages.base import word_set
from termweave.languages.genders import Genders
from termweave.languages.grammar import Gender, Use
from termweave.languages.inflecting import Inflecting


def _genders(rows: str, masculine: str, feminine: str) -> Genders:
    words = [", ".join(row.split("/")[index] for row in rows.split(", ")[:3]) for index in (0, 1)]
    genders = (Gender.MASCULINE, Gender.FEMININE)
    return Genders(dict(zip(genders, words, strict=True)), dict(zip(genders, (masculine, feminine), strict=True)))


class Romance(Inflecting):
    preposition = re.compile(
        r"\w{1,2}|\w['’].*|aux|des|sur|par|pour|avec|sans|sous|dans|con|sin|por|para|per|com|sem|d[aeo]\w{,3}"
    )
    before_nouns: frozenset[str] = frozenset()
    before_verbs: frozenset[str] = frozenset()

    def _phrase_forms(self, words: list[str]) -> Iterator[list[str]]:
        if len(self.word_forms(words[0])) > 8:  # a verb, which inflects alone
            yield from self._inflected_at(words, 0)
        else:
            length = self._group_length(words)
            yield [*map(self._plural, words[:length]), *words[length:]]

    def _plural(self, word: str) -> str:
        regular, listed = self.regular_plural(word), self.word_forms(word)
        if regular in listed or (len(listed) > 1 and self.is_word(regular)):
            return regular
        return next((form for form in listed[1:] if form.endswith(("s", "x", "i"))), word)

    def use_of(self, words: Sequence[str], first: int, last: int, inflected: bool) -> Use:
        previous = words[first - 1].lower() if first else ""
        if previous in self.before_nouns or previous in self.before_verbs:
            return Use.NOUN if previous in self.before_nouns else Use.VERB
        could_be_verb = self.before_verbs and first == last and self.listed(words[last].lower() + "r")
        return Use.UNCLEAR if could_be_verb else Use.UNKNOWN


class French(Romance):
    plurals = (("([sxz])$", r"\1"), ("(au|eu)$", r"\1x"), ("al$", "aux"), ("$", "s"))
    before_nouns = word_set(
        "un une des du au aux ce cet cette ces mon ma mes son sa ses votre vos notre nos le la les de chaque"
    )
    before_verbs = word_set("je j tu il elle on ils elles ne se qui")
    function_words = (before_nouns | before_verbs) | word_set(
        "à en dans sur par pour avec sans et ou mais si que pas nous vous est sont être a ont peut"
    )
    genders = _genders(
        "le/la, un/une, ce/cette, du/de la, au/à la, mon/ma, ton/ta, son/sa, aucun/aucune, quel/quelle",
        "ment|eau|isme|oir|ier",
        "[ts]ion|ité|ette|elle|ise|[ae]nce",
    )


class Spanish(Romance):
    plurals = (("([sx])$", r"\1"), ("z$", "ces"), ("ón$", "ones"), ("([dlnr])$", r"\1es"), ("$", "s"))
    before_nouns = word_set("el la los las un una unos unas del al mi su sus tu este esta de cada")
    before_verbs = word_set("yo él ella usted ellos ellas se no me te")
    function_words = (before_nouns | before_verbs) | word_set(
        "a en con sin por para sobre y o pero si que como lo es son ser está ha han puede"
    )
    genders = _genders(
        "el/la, un/una, este/esta, ese/esa, del/de la, al/a la, nuestro/nuestra, ningún/ninguna",
        "aje|ismo|miento",
        "[cs]ión|dad|tud",
    )


class Portuguese(Romance):
    plurals = (
        ("([sx])$", r"\1"),
        ("ão$", "ões"),
        ("m$", "ns"),
        ("(?<=[aou])l$", "is"),
        ("[rz]$", r"\g<0>es"),
        ("$", "s"),
    )
    genders = _genders(
        "o/a, um/uma, este/esta, esse/essa, do/da, no/na, ao/à, seu/sua, pelo/pela", "ismo|mento", "ção|dade|agem"
    )


class Italian(Romance):
    plurals = (("([cg])a$", r"\1he"), ("a$", "e"), ("i?o$|e$", "i"))


class Catalan(Romance):
    plurals = (("([sxz])$", r"\1"), ("$", "s"))


class Galician(Romance):
    plurals = Spanish.plurals
