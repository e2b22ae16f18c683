"""Romanian: the article and the case are endings of the noun, and a neuter is feminine in the plural."""

import re
from itertools import product
from types import MappingProxyType

from termweave.languages.base import memoised, word_set
from termweave.languages.genders import Genders
from termweave.languages.grammar import Gender
from termweave.languages.inflecting import LONGEST_WORD
from termweave.languages.romance.conjugation import INFINITIVE, Cell, Tense, longest_ending, table
from termweave.languages.romance.language import Romance
from termweave.languages.romance.morphology import Form, is_feminine, series
from termweave.languages.romance.nouns import head_word
from termweave.languages.romance.romanian.conjugation import RomanianConjugation
from termweave.languages.romance.romanian.declension import declined, plurals, with_article
from termweave.languages.romance.words import STOPS, Change, Words, change, plain

_CEDILLAS = str.maketrans("șț", "şţ")
_GENITIVE_ARTICLE = ("al", "a", "ai", "ale")
_ENDINGS = re.compile("(?:ul|ului|urile|urilor|uri|ele|elor|ile|ilor|le|lui|lor|l|ei|ii|ea|a|e|i)$")


_FORMS_BY_ENDING = {
    "": (Form(), Form(feminine=True)),
    "e": (Form(feminine=True), Form(feminine=True, plural=True)),
    "i": (Form(plural=True), Form(feminine=True, plural=True)),
    "ul": (Form(definite=True),),
    "a": (Form(feminine=True, definite=True),),
    "ii": (Form(plural=True, definite=True), Form(feminine=True, definite=True, oblique=True), Form(True, plural=True)),
    "le": (Form(feminine=True, plural=True, definite=True),),
    "lui": (Form(definite=True, oblique=True),),
    "ei": (Form(feminine=True, definite=True, oblique=True),),
    "lor": tuple(Form(feminine, plural=True, definite=True, oblique=True) for feminine in (True, False)),
}


class _Genders(Genders):
    def __init__(self, language: "Romanian") -> None:
        super().__init__({}, {})
        self._language = language

    def noun_of(self, term: str) -> str | None:
        head = plain(head_word(self._language, term))
        lemmas = [lemma for lemma, _ in self._language.noun_readings(head)]
        return head if head in lemmas or not lemmas else lemmas[0]

    def listed(self, noun: str) -> Gender | None:
        found = plurals(noun) if noun.isalpha() else ()
        return found[0][1] if len(found) == 1 else None


class Romanian(Romance):
    addresses_formally = True
    forms_of_nouns = tuple(Form(*values) for values in product((False, True), repeat=4))
    neuters = True
    determiners = series("""
        un/o/niște/niște, acest/această/acești/aceste, acel/acea/acei/acele, niciun/nicio/-/-, vreun/vreo/-/-,
        alt/altă/alți/alte, același/aceeași/aceiași/aceleași, fiecare/fiecare/-/-, orice/orice/orice/orice,
        -/-/câțiva/câteva, -/-/doi/două, -/-/unii/unele, -/-/câți/câte""")
    oblique_determiners = series("""
        unui/unei/unor/unor, acestui/acestei/acestor/acestor, acelui/acelei/acelor/acelor, niciunui/niciunei/-/-,
        altui/altei/altor/altor, fiecărui/fiecărei/-/-, oricărui/oricărei/oricăror/oricăror""")
    partitives = series("unul/una/unii/unele, niciunul/niciuna/-/-")
    postposed = (
        _GENITIVE_ARTICLE,
        *series("""meu/mea/mei/mele, tău/ta/tăi/tale, său/sa/săi/sale, nostru/noastră/noștri/noastre,
            vostru/voastră/voștri/voastre, acesta/aceasta/aceștia/acestea, cel/cea/cei/cele"""),
    )
    subject_pronouns = series("el/ea/ei/ele, acesta/aceasta/aceștia/acestea")
    adjective_endings = series("""
        /ă/i/e, t/tă/ți/te, st/stă/ști/ste, d/dă/zi/de, s/să/și/se, x/xă/cși/xe, os/oasă/oși/oase, es/easă/eși/ese,
        ters/tearsă/terși/terse, ors/oarsă/orși/oarse, tor/toare/tori/toare, ior/ioară/iori/ioare,
        esc/ească/ești/ești, e/e/i/i, te/te/ți/ți, de/de/zi/zi, ce/ce/ce/ce, ru/ră/ri/re, lu/lă/li/le, iu/ie/ii/ii,
        uu/uă/ui/ue, g/gă/gi/gi, ic/ică/ici/ice, nou/nouă/noi/noi, vechi/veche/vechi/vechi, gol/goală/goi/goale,
        mic/mică/mici/mici, rău/rea/răi/rele, greu/grea/grei/grele, tot/toată/toți/toate,
        întreg/întreagă/întregi/întregi, negru/neagră/negri/negre, roșu/roșie/roșii/roșii,
        drept/dreaptă/drepți/drepte""")
    noun_suffix = re.compile("...(?:[^o]are|ire|ție|tate|ment|aj)$")
    adjective_suffix = re.compile("..(?:bil|ic|iv|os|al|esc|ior|[ae]nt(?<!ment))$")
    prenominal = word_set("nou vechi prim ultim următor tot mult puțin singur propriu anumit întreg mare mic bun")
    cardinals = word_set("trei patru cinci șase șapte opt nouă zece")
    prepositions = word_set(
        "de în la pe cu din pentru fără prin sub spre către despre după între peste până dintre într dintr printr"
    )
    coordinators = word_set("și sau dar ori iar")
    subordinators = word_set("ca că dacă când deoarece unde deși")
    comparing = word_set("ca")
    relative_pronouns = word_set("care")
    negations = word_set("nu")
    adverbs = word_set("nu mai prea foarte deja încă acum doar bine mereu niciodată dvs dumneavoastră")
    clitics = word_set("mă te se ne vă îl îi le își îmi îți m s v l i")
    subjects = MappingProxyType({"eu": 1, "tu": 2, "el": 3, "ea": 3, "dumneavoastră": 5, "ei": 6, "ele": 6})
    reflexives = ("mă", "te", "se", "ne", "vă", "se")

    indirect_pronouns = MappingProxyType({"te": "îți"})

    conjugation_class = RomanianConjugation
    copulas = word_set("fi părea deveni rămâne trebui e")
    auxiliaries = word_set("a am ai ați au")
    modals = word_set("putea trebui va vor voi vei vom veți ar aș")
    helping_words = word_set("este e sunt fost fi a am au ați va vor ar poate pot trebuie")
    particles = MappingProxyType({"să": (Tense.SUBJUNCTIVE,)})
    statives = word_set("exista lipsi conține permite necesita include însemna depinde apărea avea")
    after_commands = word_set("clic aici pe")
    negative_command = INFINITIVE
    label_form = Cell(Tense.IMPERATIVE, 5)
    has_bare_commands = True
    informal_words = table(
        "tu: dumneavoastră; tine: dumneavoastră; te: vă; îți: vă; tău: dumneavoastră; ta: dumneavoastră;"
        "tăi: dumneavoastră; tale: dumneavoastră"
    )
    formal_words = table("dumneavoastră: tău ta tăi tale tine; dvs: tău ta tăi tale tine; vă: te îți")
    liaisons = (("([msv])[ăe]", r"a(m|i|u|ți|r|ș)?\b", r"\1-"), ("(te|ne)", r"a(m|i|u|ți|r|ș)?\b", r"\1-"))
    full_forms = MappingProxyType({"m": "mă", "s": "se", "v": "vă"})

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.genders = _Genders(self)

    def listed(self, word: str) -> str | None:
        return super().listed(word.replace("ş", "ș").replace("ţ", "ț"))

    def respelled(self, word: str, like: str) -> str:
        return word.translate(_CEDILLAS) if re.search("[şţŞŢ]", like) else word

    def regular_plural(self, word: str) -> str:
        return self.noun(word, Form(plural=True)) if word else word

    @memoised
    def noun(self, word: str, form: Form) -> str:
        return declined(word, form)

    @memoised
    def noun_readings(self, word: str) -> tuple[tuple[str, Form], ...]:
        if not word.isalpha() or len(word) > LONGEST_WORD:
            return tuple((word, form) for form in self.forms_of_nouns if not form.definite)
        stems = [word[:start] for start in range(max(2, len(word) - 6), len(word)) if _ENDINGS.match(word, start)]
        guesses = [
            self.listed(word) or word,
            word,
            *(stem + ending for stem in stems for ending in ("", "ă", "e", "u")),
        ]
        lemmas = [one for one in dict.fromkeys(guesses) if self._is_dictionary_form(one)]
        found = [(one, form) for one in lemmas for form in self.forms_of_nouns if self.noun(one, form) == word]
        if found:
            return tuple(found)
        # A word that the dictionary lacks still shows its form.
        ending = longest_ending(word, _FORMS_BY_ENDING) or ""
        guesses = [word.removesuffix(ending) + one for one in ("", "ă", "e")]
        forms = _FORMS_BY_ENDING[ending]
        lemma = next((one for one in guesses if one and self.noun(one, forms[0]) == word), word)
        return tuple((lemma, form) for form in forms)

    def _is_dictionary_form(self, noun: str) -> bool:
        """The dictionary has both the word and its form with the article."""
        with_it = self.noun(noun, Form(definite=True))
        return self.knows(noun) and self.knows(with_it) and self.listed(with_it) in (noun, self.listed(noun), with_it)

    def is_also_noun(self, infinitive: str) -> bool:
        return infinitive.endswith("e") and self.knows(infinitive + "lor")

    def forms_shown(self, word: str) -> set[Form]:
        readings = self.noun_readings(word)
        shown = (
            {
                form
                for lemma, form in readings
                if any(
                    is_feminine(one, form) == form.feminine and (not form.plural or word.startswith(plural))
                    for plural, one in plurals(lemma)
                )
            }
            if word.isalpha()
            else set()
        )
        return shown or {form for _, form in readings}

    def likely_gender(self, noun: str, replaced: set[Form]) -> Gender | None:
        """A word for people replaces one, and those are masculine in the plural."""
        genders = [gender for _, gender in plurals(noun)] if noun.isalpha() else [Gender.NEUTER]
        are_people = any(form.plural and not form.feminine for form in replaced)
        return min(genders, key=lambda gender: (gender is Gender.MASCULINE) != are_people)

    def as_object(self, words: Words, at: int) -> list[Change] | None:
        readings = [one for one in self.noun_readings(words[at]) if one[1].oblique and one[1].definite]
        if not readings or self.adjective_readings(words[at + 1]):
            return [] if words[at] in STOPS else None
        lemma, form = max(readings, key=lambda one: one[1] in self.forms_shown(words[at]))
        return [change(at, self.noun(lemma, form._replace(oblique=False)))]

    def likely_forms(self, words: Words, start: int, noun: int, forms: set[Form]) -> set[Form]:
        """Without a determiner, a noun that lacks the article is in no oblique case."""
        is_bare = start == noun or not self.is_determiner(words[start])
        likely = {form for form in forms if not (is_bare and start == noun and form.oblique and not form.definite)}
        likely = {
            form
            for form in likely
            if start == noun
            or not form.definite
            or self.is_prenominal(words[noun])
            or words[start] in ("toți", "toate", "tot", "toată")
        }
        if start < noun and is_bare:  # the adjective before it shows the case
            cases = {form.oblique for _, form in self.adjective_readings(words[noun - 1]) if form.definite} or {False}
            likely = {form for form in likely if form.oblique in cases}
        return likely or forms

    def genitive_link(self, words: Words, term: Change, form: Form, taken: set[int]) -> list[Change]:
        """A genitive stands bare only right after the article: "parola contului", but "codul secret al contului"."""
        at = term.last + 1
        if words[at] in _GENITIVE_ARTICLE and form.definite and " " not in term.text and term.first < term.last:
            return [change(at, "")] if self._is_genitive(words[at + 1]) else []
        if " " in term.text and at not in taken and self._is_genitive(words[at]):
            return [change(at, f"{_GENITIVE_ARTICLE[form.column]} {words.written(at, at)}")]
        return []

    def _is_genitive(self, word: str) -> bool:
        is_determiner = any(word in row for row in self.oblique_determiners)
        return is_determiner or (
            self.is_content(word) and any(one.oblique and one.definite for one in self.forms_shown(word))
        )

    def adjective(self, lemma: str, form: Form) -> str:
        bare = super().adjective(lemma, form._replace(plural=form.plural or (form.feminine and form.oblique)))
        return with_article(bare, form) if form.definite else bare

    def _bare_forms(self, word: str) -> list[str]:
        cuts = [word.removesuffix(ending) for ending in ("ul", "ului", "l", "lui", "le", "lor", "i")]
        return list(
            dict.fromkeys([word, *cuts, *((word[:-1] + "ă", word[:-1], word[:-1] + "e") if word[-1] == "a" else ())])
        )

    def split_verb(self, term: str) -> tuple[str, bool, str]:
        return super().split_verb(re.sub(r"^[Aa] (?=\w)", "", term.strip()))

    def person_of_auxiliary(self, word: str) -> int | None:
        return {"am": 1, "ai": 2, "a": 3, "ați": 5, "au": 6}.get(word) or super().person_of_auxiliary(word)

    def other_address(self, words: Words, at: int, others: list[str]) -> list[str] | None:
        if words.is_hyphen(at + 1):
            return []
        if words[at] not in ("dvs", "dumneavoastră"):
            return others[:1] if words[at + 1] in ("rog", "rugăm") else others
        if words[at - 1] in self.prepositions:
            return ["tine"]
        columns = {form.column for form in self.forms_shown(words[at - 1]) if form.definite}
        return [others[column] for column in sorted(columns)] or others[:4]
