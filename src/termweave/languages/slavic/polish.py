"""Polish words, from Morfeusz 2 and its grammatical dictionary."""

import threading
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from types import MappingProxyType
from typing import Any, NamedTuple

import morfeusz2
import regex

from termweave.languages.base import word_set
from termweave.languages.slavic.cells import ACC, FEMININE, GEN, NOM, Cells, cells, in_case
from termweave.languages.slavic.morphology import Count, Form, Kind, Mark, Morphology, governing
from termweave.text.edits import first_difference

_CLASSES = {
    "subst": (Kind.NOUN, Mark.NONE),
    "ger": (Kind.NOUN, Mark.VERBAL),
    "adj": (Kind.ADJECTIVE, Mark.NONE),
    "pact": (Kind.ADJECTIVE, Mark.ACTIVE),
    "ppas": (Kind.ADJECTIVE, Mark.PASSIVE),
    "num": (Kind.NUMERAL, Mark.NONE),
    "ppron3": (Kind.PRONOUN, Mark.NONE),
    "ppron12": (Kind.PRONOUN, Mark.NONE),
    "fin": (Kind.FINITE, Mark.PRESENT),
    "winien": (Kind.FINITE, Mark.PRESENT),
    "bedzie": (Kind.FINITE, Mark.FUTURE),
    "praet": (Kind.FINITE, Mark.PAST),
    "cond": (Kind.FINITE, Mark.CONDITIONAL),
    "impt": (Kind.FINITE, Mark.COMMAND),
    "imps": (Kind.FINITE, Mark.IMPERSONAL),
    "inf": (Kind.INFINITIVE, Mark.NONE),
    "pcon": (Kind.CONVERB, Mark.PRESENT),
    "pant": (Kind.CONVERB, Mark.PAST),
    "adv": (Kind.ADVERB, Mark.NONE),
}
_MARKS = {
    "pri": Mark.FIRST,
    "sec": Mark.SECOND,
    "com": Mark.COMPARATIVE,
    "sup": Mark.SUPERLATIVE,
    "neg": Mark.NEGATED,
    "praep": Mark.AFTER_PREPOSITION,
}
_CELL_TAG = regex.compile(r"(?:(?:sg|pl|nom|gen|dat|acc|inst|loc|voc|m[123]|f|n)(?:\.|$))+")
_RARE_LABEL = regex.compile(r"daw|przest|arch|rzad|książk|pot\.|niepopr|gwar|reg\.|łącznie|char\.")
_RARE_TAG = regex.compile(r"^(?:depr|brev|interj)|^num.*(?::col|nom.voc:m1:congr)|^ppron.*:akc(?::npraep)?$")
# A noun that the dictionary lacks is declined like the one of these that ends most as it does.
_MODELS = word_set(
    "serwer monitor parking notatnik format układ proces obraz ekran system panel sklep klub zestaw szyfr graf indeks "
    "dach klucz garaż kanał rodzaj koniec aplikacja wartość kamera mapa karta metoda strona firma baza klasa ramka "
    "usługa tabela sprawa grupa osoba szafa ulica konto biuro okno pismo centrum zadanie lotnisko nowy polski"
)


class _Analogy(NamedTuple):
    """A word that inflects like a known one, once its beginning has replaced the known one's."""

    model: Hashable
    cut: int
    beginning: str
    guessed: bool


class Polish(Morphology):
    prepositions = governing(
        {
            "gen": "bez dla do od ode u obok około wokół wzdłuż oprócz zamiast podczas według wśród wewnątrz spoza "
            "spod znad wobec poniżej powyżej",
            "dat": "ku dzięki przeciw przeciwko wbrew",
            "acc": "przez poprzez",
            "loc": "przy",
            "loc acc": "w we na o po",
            "ins acc": "nad pod przed za między pomiędzy poza",
            "gen ins": "z ze",
        }
    )
    objects = governing(
        {
            "gen": "używać użyć szukać poszukać potrzebować wymagać dotyczyć unikać uniknąć słuchać udzielić brakować",
            "dat": "pomagać pomóc ufać zaufać zapobiegać zapobiec dziękować",
            "ins": "zarządzać sterować kierować",
        }
    )
    coordinators = word_set("i oraz lub albo a ale ani lecz")
    subordinators = word_set("że żeby aby jeśli jeżeli gdy kiedy ponieważ bo czy gdzie jak zanim dopóki chociaż niż")
    particles = word_set("by jako tylko już też nawet jeszcze")
    negations = word_set("nie")
    modals = word_set("można trzeba należy warto")
    quantifiers = word_set("dużo mało więcej mniej brak")
    pointers = word_set("to")
    partitives = word_set("z ze")
    few = word_set("dwa oba obydwa trzy cztery")
    vocalising = MappingProxyType(
        {("w", "we"): r"[wf][^aąeęioóuy]|mnie$", ("z", "ze"): r"(?:sz|[szśźż](?!z))[^aąeęioóuy]|mn|ws|wz"}
    )
    relative = "który"
    copula = "być"
    reflexives = word_set("się")
    adjectives_follow = True
    negates_with_genitive = True

    def __init__(self) -> None:
        self._morfeusz = morfeusz2.Morfeusz(praet="composite")  # "zapisałem" is one word
        self._lock = threading.Lock()  # an instance serves one thread at a time

    def _analyse(self, word: str) -> Iterable[Form]:
        forms = self._listed(word)
        start, hyphen, last = word.rpartition("-")
        if not forms and hyphen:
            return [_like(form, 0, start + hyphen, form.guessed) for form in self.analyse(last) if form.lexeme]
        if not forms:
            return self._guesses(word)
        # Many adjectives are listed as nouns too, and many professions as feminines that aren't declined.
        adjectives = {form.lemma for form in forms if form.kind is Kind.ADJECTIVE and not form.rare}
        nouns = [form for form in forms if form.kind is Kind.NOUN]
        rare = [one for one in nouns if one.lemma in adjectives or (one.cells == FEMININE and len(nouns) > 1)]
        forms = [replace(form, rare=True) if form in rare else form for form in forms]
        # Morfeusz gives no frequencies. "byli" is "were" before it is "former", and "naszym" is "our" before "ours".
        return sorted(
            forms, key=lambda one: (one.lemma != self.copula, one.kind is not Kind.ADJECTIVE or bool(one.marks))
        )

    def _listed(self, word: str) -> list[Form]:
        with self._lock:
            found = [one for _, _, one in self._morfeusz.analyse(word) if one[0] == word and one[2] != "ign"]
        return [form for one in found for form in _forms(*one)]

    def _guesses(self, word: str) -> Iterator[Form]:
        """By the known words whose forms share the longest ending with it."""
        forms = [one for model in sorted(_MODELS) for one in self._plain_forms(self.analyse(model)[0])]
        shared = [(first_difference(word[:1:-1], form.text[::-1]), form) for form in forms]
        longest = max(length for length, _ in shared)
        for length, form in shared:
            cut = len(form.text) - length
            if length == longest > 0 and all(one.text.startswith(form.text[:cut]) for one in self._plain_forms(form)):
                yield _like(form, cut, word[:-length], guessed=True)

    def _plain_forms(self, form: Form) -> list[Form]:
        return [one for one in self.paradigm(form) if one.kind is form.kind and not one.marks]

    def _generate(self, lexeme: Any) -> Iterable[Form]:
        if isinstance(lexeme, _Analogy):
            return (_like(form, *lexeme[1:]) for form in self._paradigm(lexeme.model))
        with self._lock:
            found = self._morfeusz.generate(lexeme)
        return (form for one in found if one[1] == lexeme for form in _forms(*one))

    def count(self, number: int) -> Count:
        is_few = 2 <= number % 10 <= 4 and not 12 <= number % 100 <= 14
        return Count.ONE if number == 1 else Count.FEW if is_few else Count.MANY

    def counted(self, count: Count | None, group: Cells) -> tuple[Cells, Cells]:
        governed = group & (NOM | ACC) & (group if count is Count.MANY else cells("m1") * (count is Count.FEW))
        noun = in_case(governed, GEN) | group & ~governed
        return noun, noun


def _forms(text: str, lexeme: str, tag: str, _: list[str], labels: list[str]) -> Iterator[Form]:
    name, *values = tag.split(":")
    kind, marks = _CLASSES.get(name, (Kind.OTHER, Mark.NONE))
    names = [value.replace("inst", "ins") for value in values if _CELL_TAG.fullmatch(value)]
    for value in values:
        marks |= _MARKS.get(value, Mark.NONE)
    form = Form(
        text.lower(),
        kind,
        cells(" ".join(names + ["nom"] * (kind is Kind.FINITE))),
        marks,
        lexeme.partition(":")[0].lower(),
        lexeme,
        rare=bool(_RARE_TAG.search(tag) or any(map(_RARE_LABEL.search, labels))),
        perfective={"perf": True, "imperf": False}.get(next((one for one in values if "perf" in one), "")),
    )
    yield form
    if "praep.npraep" in values:
        yield replace(form, marks=Mark.AFTER_PREPOSITION)


def _like(form: Form, cut: int, beginning: str, guessed: bool) -> Form:
    text, lemma = (beginning + one[cut:] for one in (form.text, form.lemma))
    return replace(form, text=text, lemma=lemma, lexeme=_Analogy(form.lexeme, cut, beginning, guessed), guessed=guessed)
