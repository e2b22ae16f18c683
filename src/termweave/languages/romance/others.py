"""Romance languages without a conjugation here. Portuguese nouns have agreement; the others only have plurals."""

import re
from collections.abc import Iterator

from termweave.languages.base import word_set
from termweave.languages.inflecting import Inflecting
from termweave.languages.romance.genders import EndingGenders
from termweave.languages.romance.language import Romance
from termweave.languages.romance.morphology import series

_MOST_FORMS_OF_NOUN = 8


class Portuguese(Romance):
    plurals = (
        ("([sx])$", r"\1"),
        ("ão$", "ões"),
        ("m$", "ns"),
        ("(?<=[aou])l$", "is"),
        ("(?<=v)el$", "eis"),
        ("el$", "éis"),
        ("[rz]$", r"\g<0>es"),
        ("$", "s"),
    )
    determiners = series("""
        o/a/os/as, um/uma/uns/umas, do/da/dos/das, no/na/nos/nas, ao/à/aos/às, pelo/pela/pelos/pelas,
        num/numa/nuns/numas, este/esta/estes/estas, esse/essa/esses/essas, deste/desta/destes/destas,
        desse/dessa/desses/dessas, neste/nesta/nestes/nestas, nesse/nessa/nesses/nessas, nenhum/nenhuma/-/-,
        algum/alguma/alguns/algumas, seu/sua/seus/suas, meu/minha/meus/minhas, nosso/nossa/nossos/nossas,
        o seu/a sua/os seus/as suas, do seu/da sua/dos seus/das suas, no seu/na sua/nos seus/nas suas,
        ao seu/à sua/aos seus/às suas, cada/cada/-/-""")
    adjective_endings = series("o/a/os/as, e/e/es/es, al/al/ais/ais, vel/vel/veis/veis, bom/boa/bons/boas")
    adjective_suffix = re.compile("..(?:vel|ico|ivo|oso|al|ado|ido)$")
    prenominal = word_set("novo outro mesmo primeiro segundo último próximo grande bom todo")
    prepositions = word_set("de em com sem por para sobre entre até desde")
    contractions = {
        f"{one} o{end}": merged + end
        for one, merged in (("de", "do"), ("em", "no"), ("a", "ao"), ("por", "pelo"))
        for end in ("", "s")
    } | {
        f"{one} a{end}": merged + end
        for one, merged in (("de", "da"), ("em", "na"), ("a", "à"), ("por", "pela"))
        for end in ("", "s")
    }
    coordinators = word_set("e ou mas")
    subordinators = word_set("que se quando porque")
    relative_pronouns = word_set("que")
    negations = word_set("não")
    adverbs = word_set("não muito mais já ainda demasiado")
    copulas = word_set("é são está estão foi foram era eram será serão ser sido estar estava ficou")
    modals = word_set("pode podem pôde deve devem vai vão tem têm")
    helping_words = copulas | modals

    def __init__(self, code: str) -> None:
        super().__init__(code)
        endings = ("ema|grama|(?<!ã)o", "ção|são|dade|agem|a")
        nouns = ("dia mapa planeta clima idioma coração", "foto tribo")
        self.genders = EndingGenders(self, ("o, um, este", "a, uma, esta"), endings, nouns, ("or|l", "z"))


class Pluralising(Inflecting):
    """A noun comes first in its term, and its adjectives take the plural with it."""

    preposition = re.compile(r"\w{1,2}|\w['’].*|con|sin|sen|por|para|per|amb|d[aeo]\w{,3}")

    def _phrase_forms(self, words: list[str]) -> Iterator[list[str]]:
        if len(self.word_forms(words[0])) > _MOST_FORMS_OF_NOUN:  # a verb, which inflects alone
            yield from self._inflected_at(words, 0)
        else:
            yield self.plural(" ".join(words)).split()

    def plural(self, term: str) -> str:
        length = self._group_length(words := term.split())
        return " ".join([*map(self._plural, words[:length]), *words[length:]])

    def _plural(self, word: str) -> str:
        regular, listed = self.regular_plural(word), self.word_forms(word)
        if regular in listed or (len(listed) > 1 and self.is_word(regular)):
            return regular
        return next((form for form in listed[1:] if form.endswith(("s", "x", "i"))), word)


class Italian(Pluralising):
    plurals = (("([cg])a$", r"\1he"), ("a$", "e"), ("i?o$|e$", "i"))


class Catalan(Pluralising):
    plurals = (("([sxz])$", r"\1"), ("$", "s"))


class Galician(Pluralising):
    plurals = (("([sx])$", r"\1"), ("z$", "ces"), ("ón$", "ones"), ("([dlnr])$", r"\1es"), ("$", "s"))
