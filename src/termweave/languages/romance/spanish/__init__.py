"""Spanish."""

import re
from collections.abc import Iterator
from types import MappingProxyType

from termweave.languages.base import memoised, word_set
from termweave.languages.romance.conjugation import Cell, Tense, table
from termweave.languages.romance.genders import EndingGenders
from termweave.languages.romance.language import Romance
from termweave.languages.romance.morphology import FORMS, Form, series
from termweave.languages.romance.spanish.conjugation import SpanishConjugation
from termweave.languages.romance.spanish.spelling import extended, shortened, stress
from termweave.languages.romance.words import Change, Words, plain

_ENDINGS = (
    "o|aje|ema|grama|[áéíóú]|és|ete|ote|[ae]nte|[bcfgjklmnprtxy]|us",
    "a|ión|[dt]ad|tud|umbre|ie|ez|triz|[sx]is|itis",
)
# The common exceptions to the endings, and common nouns that no ending settles.
_NOUNS = (
    """día mapa planeta clima idioma síntoma diploma cometa avión camión guión lápiz matiz país mes análisis paréntesis
    énfasis nombre enlace informe límite índice detalle ajuste cierre borde bloque soporte pie coche
    software hardware""",
    """mano foto moto radio flor labor razón imagen señal sal piel cárcel credencial sucursal red pared sed luz voz
    paz cruz raíz interfaz ley web app mujer fuente gente mente corriente patente constante variante crema yema
    clave llave base clase fase frase parte nube calle noche tarde sede suerte muerte variable nave torre""",
)
_SHORTENED = {"primer": "primero", "tercer": "tercero", "buen": "bueno", "mal": "malo", "gran": "grande"}
_IRREGULAR_PLURALS = {"carácter": "caracteres", "régimen": "regímenes"}


class Spanish(Romance):
    addresses_formally = True
    determiners = series("""
        el/la/los/las, un/una/unos/unas, del/de la/de los/de las, al/a la/a los/a las, este/esta/estos/estas,
        ese/esa/esos/esas, aquel/aquella/aquellos/aquellas, mi/mi/mis/mis, tu/tu/tus/tus, su/su/sus/sus,
        nuestro/nuestra/nuestros/nuestras, vuestro/vuestra/vuestros/vuestras, ningún/ninguna/ningunos/ningunas,
        algún/alguna/algunos/algunas, cada/cada/todos los/todas las, cualquier/cualquier/-/-, -/-/varios/varias,
        cuánto/cuánta/cuántos/cuántas, cuyo/cuya/cuyos/cuyas, -/-/ambos/ambas, dicho/dicha/dichos/dichas""")
    partitives = series("uno/una/unos/unas, ninguno/ninguna/-/-, alguno/alguna/algunos/algunas, -/-/muchos/muchas")
    object_pronouns = series("lo/la/los/las")
    adjective_endings = series("""
        o/a/os/as, e/e/es/es, a/a/as/as, //es/es, z/z/ces/ces, or/or/ores/ores, dor/dora/dores/doras,
        tor/tora/tores/toras, és/esa/eses/esas, án/ana/anes/anas, ón/ona/ones/onas, ún/ún/unes/unes,
        ñol/ñola/ñoles/ñolas, í/í/íes/íes, joven/joven/jóvenes/jóvenes""")
    invariable_ending = re.compile("[iuáéíóú]s$")
    noun_suffix = re.compile("...(?:[cs]ión|miento|dad|aje|ismo|ncia)$")
    adjective_suffix = re.compile(
        r"..(?:ble|ico|[ts]ivo(?<!archivo)(?<!dispositivo)|oso|al|[ae]nte|ano|ario|orio|il|erior|és)$"
    )
    prenominal = word_set(
        "nuevo otro mismo primero segundo tercero último próximo siguiente grande bueno malo mejor todo mucho poco "
        "demasiado propio único antiguo pequeño cierto"
    )
    cardinals = word_set("dos tres cuatro cinco seis siete ocho nueve diez once doce quince veinte treinta cien mil")
    prepositions = word_set(
        "a de en con sin por para sobre entre hacia desde hasta contra según durante mediante tras bajo"
    )
    contractions = MappingProxyType({"de el": "del", "a el": "al"})
    coordinators = word_set("y e o u pero ni")
    subordinators = word_set("que si cuando porque donde aunque mientras como")
    comparing = word_set("como")
    relative_pronouns = word_set("que")
    negations = word_set("no")
    adverbs = word_set(
        "no muy más menos ya aún todavía también siempre nunca bien tan bastante demasiado ahora casi solo sólo"
    )
    adverb_suffix = re.compile("(?<=...)mente$")
    clitics = word_set("me te se nos os lo la los las le les")
    subjects = {
        "yo": 1,
        "tú": 2,
        "usted": 3,
        "él": 3,
        "ella": 3,
        "esto": 3,
        "nosotros": 4,
        "vosotros": 5,
    } | dict.fromkeys(["ustedes", "ellos", "ellas"], 6)
    reflexives = ("me", "te", "se", "nos", "os", "se")

    conjugation_class = SpanishConjugation
    copulas = word_set("ser estar parecer quedar resultar permanecer seguir")
    auxiliaries = word_set("haber")
    modals = word_set("poder deber querer")
    helping_words = word_set(
        "es son ser sido fue fueron será está están estar ha han he has hay puede pueden debe deben"
    )
    particles = MappingProxyType({"al": (Tense.INFINITIVE,)})
    statives = word_set("tener faltar existir contener permitir requerir incluir significar depender aparecer ocurrir")
    after_commands = word_set("clic aquí en")
    negative_command = Cell(Tense.SUBJUNCTIVE, 2)
    formal_person = 3
    has_bare_commands = True
    informal_words = table("tú: usted; te: le se; ti: usted; tu: su; tus: sus; tuyo: suyo; tuya: suya")
    formal_words = table("usted: tú ti; su: tu; sus: tus")

    liaisons = (
        ("y", "h?[ií](?![aeo])", "e"),
        ("o", "h?[oó]", "u"),
        ("(primer|tercer|buen|mal)o", r"(?!y\b|de\b)\w", r"\1"),
        ("grande", r"(?!y\b|de\b)\w", "gran"),
    )
    full_forms = {"e": "y", "u": "o"} | _SHORTENED

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.genders = EndingGenders(self, ("el, un, este", "la, una, esta"), _ENDINGS, _NOUNS, ("e|s", "d|z"))

    def before(self, words: str, following: str) -> str:
        """A feminine noun that begins with a stressed a takes the masculine's article: "el área"."""
        noun = plain(following).partition(" ")[0]
        if re.match("h?[aá]", noun) and stress(noun) == noun.startswith("h") and not self.is_adjective(noun[:-1] + "o"):
            articles = {"la": "el", "de la": "del", "a la": "al", "una": "un", "alguna": "algún", "ninguna": "ningún"}
            words = words if self.verbs.analyses(noun) and not self.knows(noun + "s") else articles.get(words, words)
        return super().before(words, following)

    def regular_plural(self, word: str) -> str:
        if word in _IRREGULAR_PLURALS or not word:
            return _IRREGULAR_PLURALS.get(word, word)
        is_stressed_last = not re.search("[aeiou]", word[stress(word) + 1 :])
        if word[-1] in "sx" and not is_stressed_last:
            return word
        if re.search("[aeiouáéíóú][dlnrsxzjy]$|[íú]$", word):
            return word + "es" if re.search("[aeo]?[íú]s?$", word) else extended(word, "es").replace("zes", "ces")
        return word + "s"

    @memoised
    def noun_readings(self, word: str) -> tuple[tuple[str, Form], ...]:
        """A plural may have its accent elsewhere than its singular."""
        singular = shortened(word, len(word) - 2) if word.endswith("es") else ""
        if singular and self.knows(singular) and self.regular_plural(singular) == word and not self.knows(word[:-1]):
            return tuple((singular, form) for form in FORMS if form.plural)
        return super().noun_readings(word)

    def is_also_noun(self, infinitive: str) -> bool:
        """The plural would be spelled like the future subjunctive."""
        return self.listed(infinitive + "es") == infinitive and not infinitive.endswith("ar")

    def split_verb(self, term: str) -> tuple[str, bool, str]:
        verb, _, rest = term.strip().partition(" ")
        is_reflexive = bool(re.search("[aeií]rse$", verb))
        return plain(verb[:-2] if is_reflexive else verb), is_reflexive, rest

    def with_reflexive(
        self, words: Words, at: int, verb: str, clitics: str, cell: Cell, person: int
    ) -> tuple[str, list[Change]]:
        is_command = cell.tense is Tense.IMPERATIVE and words[at - 1] not in self.negations | self.clitics
        if is_command or not cell.person:
            return self.verbs.with_clitics(verb, self.reflexives[person - 1] + clitics), []
        return super().with_reflexive(words, at, verb, clitics, cell._replace(tense=Tense.PRESENT), person)

    def spellings_of_verb(self, infinitive: str) -> Iterator[str]:
        yield from super().spellings_of_verb(infinitive)
        forms = self.verbs.paradigm(infinitive).items()
        yield from (
            re.sub("ra(?=(s|mos|is|n)?$)", "se", form) for cell, form in forms if cell.tense is Tense.PAST_SUBJUNCTIVE
        )

    def other_address(self, words: Words, at: int, others: list[str]) -> list[str] | None:
        if words[at] == "usted":
            return ["ti"] if words[at - 1] in self.prepositions - {"con"} else []
        return [] if words[at] == "tú" and words[at + 1].isalpha() else others
