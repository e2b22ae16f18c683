"""The forms of a German verb, and which of them a word is."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from termweave.languages.base import memoised, word_set
from termweave.languages.german.words import ADJECTIVE_ENDINGS, GermanWords

# The infinitive, the past, the participle without ge-, and the third person where its vowel changes.
_STRONG = {
    row.split()[0]: row.split()[1:]
    for row in [
        "\n    biegen bog bogen",
        " bieten bot boten",
        " binden band bunden",
        " bitten bat beten",
        " bleiben blieb blieben",
        "\n    brechen brach brochen bricht",
        " brennen brannte brannt",
        " bringen brachte bracht",
        " denken dachte dacht",
        "\n    dringen drang drungen",
        " essen aß gessen isst",
        " fahren fuhr fahren fährt",
        " fallen fiel fallen fällt",
        "\n    fangen fing fangen fängt",
        " finden fand funden",
        " fliegen flog flogen",
        " fliehen floh flohen",
        " fließen floss flossen",
        "\n    frieren fror froren",
        " geben gab geben gibt",
        " gehen ging gangen",
        " gelten galt golten gilt",
        " gießen goss gossen",
        "\n    gleichen glich glichen",
        " gleiten glitt glitten",
        " graben grub graben gräbt",
        " greifen griff griffen",
        "\n    halten hielt halten hält",
        " heben hob hoben",
        " heißen hieß heißen",
        " helfen half holfen hilft",
        " kennen kannte kannt",
        "\n    klingen klang klungen",
        " kommen kam kommen",
        " laden lud laden lädt",
        " lassen ließ lassen lässt",
        "\n    laufen lief laufen läuft",
        " leiden litt litten",
        " leihen lieh liehen",
        " lesen las lesen liest",
        " liegen lag legen",
        "\n    meiden mied mieden",
        " messen maß messen misst",
        " nehmen nahm nommen nimmt",
        " nennen nannte nannt",
        "\n    raten riet raten rät",
        " reiben rieb rieben",
        " reißen riss rissen",
        " reiten ritt ritten",
        " rennen rannte rannt",
        "\n    riechen roch rochen",
        " rufen rief rufen",
        " scheiden schied schieden",
        " scheinen schien schienen",
        "\n    schieben schob schoben",
        " schießen schoss schossen",
        " schlafen schlief schlafen schläft",
        "\n    schlagen schlug schlagen schlägt",
        " schließen schloss schlossen",
        " schmelzen schmolz schmolzen schmilzt",
        "\n    schneiden schnitt schnitten",
        " schreiben schrieb schrieben",
        " schreiten schritt schritten",
        "\n    schweigen schwieg schwiegen",
        " schwimmen schwamm schwommen",
        " schwinden schwand schwunden",
        " sehen sah sehen sieht",
        "\n    singen sang sungen",
        " sinken sank sunken",
        " sitzen saß sessen",
        " sprechen sprach sprochen spricht",
        "\n    springen sprang sprungen",
        " stehen stand standen",
        " stehlen stahl stohlen stiehlt",
        " steigen stieg stiegen",
        "\n    sterben starb storben stirbt",
        " stoßen stieß stoßen stößt",
        " streichen strich strichen",
        " streiten stritt stritten",
        "\n    tragen trug tragen trägt",
        " treffen traf troffen trifft",
        " treiben trieb trieben",
        " treten trat treten tritt",
        "\n    trinken trank trunken",
        " wachsen wuchs wachsen wächst",
        " waschen wusch waschen wäscht",
        " weichen wich wichen",
        "\n    weisen wies wiesen",
        " werben warb worben wirbt",
        " werfen warf worfen wirft",
        " wiegen wog wogen",
        " winden wand wunden",
        "\n    ziehen zog zogen",
        " zwingen zwang zwungen",
        " haben hatte habt hat",
        " tun tat tan",
        " wissen wusste wusst weiß",
        "\n    beginnen begann begonnen",
        " empfehlen empfahl empfohlen empfiehlt",
        " gelingen gelang gelungen",
        "\n    genießen genoss genossen",
        " geschehen geschah geschehen geschieht",
        " gewinnen gewann gewonnen",
        "\n    verbergen verbarg verborgen verbirgt",
        " vergessen vergaß vergessen vergisst",
        " verlieren verlor verloren\n    ",
    ]
}
_INSEPARABLE = re.compile("be|emp|ent|er|ge|hinter|miss|ver|voll|wider|zer|über|unter|um|durch|wieder")
_EITHER = word_set("durch über um unter wieder")  # separable in some verbs only
_MORE_PARTICLES = word_set("still entgegen nahe heim raus rein voran vorweg überein zurecht kennen gleich klar")


class Form(Enum):
    INFINITIVE = auto()  # also the present after wir, sie and Sie
    ZU = auto()
    PARTICIPLE = auto()
    PRESENT_PARTICIPLE = auto()
    FIRST = auto()
    SECOND = auto()
    THIRD = auto()
    PAST = auto()
    PAST_PLURAL = auto()
    IMPERATIVE = auto()
    ABLE = auto()  # the adjective in -bar


DECLINABLE = (Form.PARTICIPLE, Form.PRESENT_PARTICIPLE, Form.ABLE)


class Verb(NamedTuple):
    particle: str  # what goes to the end of a main clause: "an"; with a space, words such as "neu "
    forms: dict[Form, str]  # without the particle
    reflexive: bool = False

    def joined(self, form: Form) -> str:
        """As at the end of a clause."""
        if form is Form.ZU:
            return f"{self.particle}zu{' ' * (not self.particle[-1:].isalpha())}{self.forms[Form.INFINITIVE]}"
        return self.particle + self.forms[form]


class Analysis(NamedTuple):
    verb: Verb
    form: Form
    ending: str = ""  # of a declined participle


class Conjugator:
    def __init__(self, words: GermanWords) -> None:
        self._words = words
        self.particles = words.particles | _MORE_PARTICLES

    @memoised
    def is_infinitive(self, word: str) -> bool:
        if not word.islower() or not re.search("..(en|ern|eln)$|^tun$", word) or word in self._words.function_words:
            return False
        listed, (particle, rest) = self._words.listed, self._split(word)
        forms = self._conjugate(rest)
        if listed(word) and listed(forms[Form.THIRD]) == rest:
            return True
        if listed(word) == word and not listed(word + "em") and listed(forms[Form.PARTICIPLE]):
            return True
        return word.endswith("ieren") or word in _STRONG or bool(particle and self.is_infinitive(rest))

    @memoised
    def verb(self, term: str) -> Verb:
        *before, infinitive = term.split()
        particle, rest = self._split(infinitive.lower())
        phrase = "".join(word + " " for word in before if word != "sich")
        return Verb(phrase + particle, self._conjugate(rest), "sich" in before)

    def _split(self, verb: str) -> tuple[str, str]:
        listed = self._words.listed
        for cut in range(len(verb) - 3, 1, -1):
            particle, rest = verb[:cut], verb[cut:]
            if not (rest in _STRONG or (len(rest) > 4 and listed(rest))):
                continue
            if listed(f"{particle}zu{rest}") or (
                particle in self.particles - _EITHER and not listed(f"ge{verb[:-2]}et")
            ):
                is_zu = particle in _EITHER and listed(particle + self._conjugate(rest)[Form.PARTICIPLE][2:])
                return ("", verb) if is_zu and not listed(f"{particle}zu{rest}") else (particle, rest)
        return "", verb

    @memoised
    def _conjugate(self, verb: str) -> dict[Form, str]:
        stem, found = re.sub("e?n$", "", verb), _INSEPARABLE.match(verb)
        prefix = found[0] if found and verb not in _STRONG and len(stem) - found.end() > 2 else ""
        e = "e" * bool(re.search("([dt]|[^aeiouäöülrmnh][mn]|ch[mn])$", stem))
        weak = stem + e + "t"
        takes_ge = not verb.endswith("ieren") and (not prefix or self._words.listed("ge" + weak))
        past, participle, third, imperative = weak + "e", "ge" * bool(takes_ge) + weak, weak, stem + "e"
        is_weak = prefix and self._words.listed(weak + "e") == verb  # "bereiten" is no form of "reiten"
        if not is_weak and (strong := _STRONG.get(verb.removeprefix(prefix))):
            has_prefix = prefix or (found and strong[1].startswith(found[0]) and len(verb) > 7)
            past, participle = prefix + strong[0], (prefix if has_prefix else "ge") + strong[1]
            third = prefix + strong[2] if strong[2:] else weak
            if strong[2:] and re.search("i", strong[2]) and not re.search("ei", strong[2]):  # "gib", but "fahre"
                imperative = third if stem.endswith("t") else third[:-1]
        second_stem = third if stem.endswith("t") and third != weak else third[:-1]
        first = re.sub("ele$", "le", stem + "e") if verb.endswith("eln") else stem + "e"
        return {
            Form.INFINITIVE: verb,
            Form.PARTICIPLE: participle,
            Form.PRESENT_PARTICIPLE: verb + "d",
            Form.FIRST: first,
            Form.SECOND: second_stem + ("t" if second_stem.endswith(tuple("sßxz")) else "st"),
            Form.THIRD: third,
            Form.PAST: past,
            Form.PAST_PLURAL: past + ("n" if past.endswith("e") else "en"),
            Form.IMPERATIVE: first if imperative == stem + "e" else imperative,
            Form.ABLE: re.sub("(?<=[cgf][hnf])n$", "en", stem) + "bar",
        }

    @memoised
    def analyses(self, word: str) -> tuple[Analysis, ...]:
        """Of a word in lower case. Each verb that it may come from is conjugated, and compared."""
        found = [one for lemma in self._lemmas(word) for one in self._matches(word, self.verb(lemma))]
        return tuple([one for one in found if one.form is Form.ZU] or found)

    def _lemmas(self, word: str) -> list[str]:
        stems = {word, *(word.removesuffix(ending) for ending in ADJECTIVE_ENDINGS)}
        listed = [lemma.lower() for stem in stems for lemma in self._words.lemmas(stem)]
        plain = {re.sub("(e?s?t|e?te?|e?nd|bar|e)$", "", stem) for stem in stems} | stems
        plain |= {re.sub("(ge|zu)(?=...)", "", stem, count=1) for stem in plain}
        guesses = [stem + ending for stem in plain for ending in ("", "en", "n")]
        return sorted(filter(self.is_infinitive, {*listed, *guesses}))

    def _matches(self, word: str, verb: Verb) -> Iterator[Analysis]:
        for form in Form:
            written = verb.joined(form)
            if word == written or (form is Form.IMPERATIVE and word + "e" == written):
                yield Analysis(verb, form)
            elif form in DECLINABLE and word.startswith(written) and word[len(written) :] in ADJECTIVE_ENDINGS:
                yield Analysis(verb, form, word[len(written) :])
