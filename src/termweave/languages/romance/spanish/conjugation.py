"""Spanish verbs. Whether a stem's vowel changes is looked up in the dictionary."""

import re

from termweave.languages.base import memoised
from termweave.languages.dictionary import listed_lemma
from termweave.languages.romance.conjugation import (
    GERUND,
    INFINITIVE,
    PARTICIPLE,
    Conjugation,
    Paradigm,
    Tense,
    longest_ending,
    persons,
    table,
)
from termweave.languages.romance.spanish.spelling import extended, shortened

# An infinitive's ending, and what stands for it in the stems of the subjunctive, the preterite and the future; in the
# participle; and in the informal command. "-" is regular.
_STEMS = table("""
    tener: teng tuv tendr - tén; poner: pong pus pondr puesto pón; venir: veng vin vendr - vén
    hacer: hag hic har hecho haz; facer: fag fic far fecho -; decir: dig dij dir dicho -; ducir: - duj - - -
    traer: traig traj - - -; caer: caig - - - -; salir: salg - saldr - sal; valer: valg - valdr - -
    abrir: - - - abierto -; cubrir: - - - cubierto -; scribir: - - - scrito -; olver: - - - uelto -
    romper: - - - roto -; morir: - - - muerto -; imprimir: - - - impreso -; proveer: - - - provisto -
""")
_WHOLE_VERBS = table("""
    poder: - pud podr - -; querer: - quis querr - -; saber: sep sup sabr - -; caber: quep cup cabr - -
    andar: - anduv - - -; estar: - estuv - - -; haber: hay hub habr - -; ser: se - - - sé; ir: vay - - - ve
    ver: ve - - visto -; prever: preve - - previsto -; dar: - - - - -; decir: dig dij dir dicho di
    oír: oig - oir oído oye
""")
_FORMS = {
    Tense.PRESENT: table("""
        ser: soy eres es somos sois son; estar: estoy estás está estamos estáis están; ir: voy vas va vamos vais van
        haber: he has ha hemos habéis han; dar: doy das da damos dais dan; ver: veo ves ve vemos veis ven
        saber: sé sabes sabe sabemos sabéis saben; oír: oigo oyes oye oímos oís oyen
        prever: preveo prevés prevé prevemos prevéis prevén
    """),
    Tense.SUBJUNCTIVE: table("estar: esté estés esté estemos estéis estén; dar: dé des dé demos deis den"),
    Tense.IMPERFECT: table("""
        ser: era eras era éramos erais eran; ir: iba ibas iba íbamos ibais iban
        ver: veía veías veía veíamos veíais veían
    """),
    Tense.PAST: table("""
        ser: fui fuiste fue fuimos fuisteis fueron; ir: fui fuiste fue fuimos fuisteis fueron
        dar: di diste dio dimos disteis dieron; ver: vi viste vio vimos visteis vieron
    """),
}
_ENDINGS = {
    "a": table("present: o as a amos áis an; subjunctive: e es e emos éis en; past: é aste ó amos asteis aron"),
    "e": table("present: o es e emos éis en; subjunctive: a as a amos áis an; past: í iste ió imos isteis ieron"),
    "i": table("present: o es e imos ís en; subjunctive: a as a amos áis an; past: í iste ió imos isteis ieron"),
}
_CONDITIONAL = ["ía", "ías", "ía", "íamos", "íais", "ían"]
_SPELLINGS = ("car", "gar", "zar", "guar", "cer", "cir", "ger", "gir", "guir", "uir", "eer")  # of stems that change it
_VOWEL_CHANGES = (("e", "ie"), ("o", "ue"), ("e", "i"), ("u", "ue"), ("i", "ie"), ("i", "í"), ("u", "ú"))
_CLITICS = re.compile("(?:se|me|te|nos|os)?(?:l[oae]s?)?$")


class SpanishConjugation(Conjugation):
    models = ("ar", "er", "ir", *_SPELLINGS, *_STEMS, *_WHOLE_VERBS)
    productive = ("ar",)
    stem_changes = tuple((f"{new}(?=[^aeiou]*$)", old) for old, new in _VOWEL_CHANGES)

    def _conjugate(self, infinitive: str) -> Paradigm:
        stem, vowel = infinitive[:-2], infinitive[-2].replace("í", "i")
        model = infinitive if infinitive in _WHOLE_VERBS else longest_ending(infinitive, _STEMS) or ""
        prefix, stems = infinitive.removesuffix(model), _WHOLE_VERBS.get(model) or _STEMS.get(model, ["-"] * 5)
        first, preterite, future, participle, command = (prefix + one if one != "-" else "" for one in stems)
        strong = self._strong_stem(infinitive)
        raises = vowel == "i" and strong != stem and not re.search("[íú]", strong)
        weak = re.sub("[eo](?=[^aeio]*$)", lambda found: "iu"[found[0] == "o"], stem) if raises else stem
        weak = "pud" if infinitive == "poder" else weak

        def forms(tense: str, stems: list[str]) -> list[str]:
            return [_add(*pair, vowel) for pair in zip(stems, _ENDINGS[vowel][tense], strict=True)]

        present = forms("present", [strong] * 3 + [stem] * 2 + [strong])
        subjunctive = forms("subjunctive", [strong] * 3 + [weak if raises else stem] * 2 + [strong])
        past = forms("past", [stem, stem, weak, stem, stem, weak])
        if first:
            present[0], subjunctive = first + "o", [first + ending for ending in _ENDINGS[vowel]["subjunctive"]]
        if preterite:
            past = [preterite + ending for ending in ["e", "iste", "o", "imos", "isteis", "ieron"]]
            past = [re.sub("(?<=j)ieron$", "eron", re.sub("ico$", "izo", form)) for form in past]
        imperfect = ["aba", "abas", "aba", "ábamos", "abais", "aban"] if vowel == "a" else _CONDITIONAL
        tenses = {
            Tense.PRESENT: present,
            Tense.SUBJUNCTIVE: subjunctive,
            Tense.PAST: past,
            Tense.IMPERFECT: [stem + ending for ending in imperfect],
            Tense.FUTURE: [(future or infinitive) + ending for ending in ["é", "ás", "á", "emos", "éis", "án"]],
            Tense.CONDITIONAL: [(future or infinitive) + ending for ending in _CONDITIONAL],
        }
        tenses |= {tense: rows[infinitive] for tense, rows in _FORMS.items() if infinitive in rows}
        before_ra, polite = tenses[Tense.PAST][5].removesuffix("ron"), tenses[Tense.SUBJUNCTIVE]
        tenses[Tense.PAST_SUBJUNCTIVE] = [extended(before_ra + "ra", end) for end in ("", "s", "", "mos", "is", "n")]
        command = shortened(command, len(command)) if command.endswith("n") else command
        informal = command or tenses[Tense.PRESENT][2]
        if infinitive not in ("haber", "poder", "deber"):
            tenses[Tense.IMPERATIVE] = ["-", informal, polite[2], polite[3], infinitive[:-1] + "d", polite[5]]
        return {
            INFINITIVE: infinitive,
            GERUND: "yendo" if infinitive == "ir" else _add(weak, "ando" if vowel == "a" else "iendo", vowel),
            PARTICIPLE: participle or _add(stem, "ado" if vowel == "a" else "ido", vowel),
            **{cell: form for tense, row in tenses.items() for cell, form in persons(tense, row).items()},
        }

    def _strong_stem(self, infinitive: str) -> str:
        """The stem where it is stressed: "muestr" of "mostrar"."""
        stem, vowel = infinitive[:-2], infinitive[-2].replace("í", "i")
        for old, new in _VOWEL_CHANGES:
            changed = re.sub(f"{old}(?=[^aeiou]*(?:(?<=[gq])u)?$)", new, stem, count=1)
            endings = (_ENDINGS[vowel][tense][person] for tense in ("present", "subjunctive") for person in (2, 5))
            if changed != stem and any(self.has_form(infinitive, _add(changed, one, vowel)) for one in endings):
                return changed
        return stem

    @memoised
    def split_clitics(self, word: str) -> tuple[str, str]:
        found = _CLITICS.search(word)
        assert found is not None
        # The pronouns may be fewer than they seem: "súbelo", but "comparte" and "léelos".
        for start in range(found.start(), len(word) - 1):
            if start < 2 or not _CLITICS.match(word, start):
                continue
            verb, clitics = shortened(word, start), word[start:]
            cells = self.analyses(verb) or (self.analyses(verb, True) if verb.endswith(("ar", "ndo")) else ())
            takes_them = any(cell in (INFINITIVE, GERUND) or cell.tense is Tense.IMPERATIVE for _, cell in cells)
            is_other_word = listed_lemma(word, self.code) not in (None, *(one for one, _ in cells), word[:-2] + "se")
            is_other_word &= not verb.endswith("r") or not clitics.startswith("se")
            if takes_them and extended(verb, clitics) == word and not is_other_word and not self.analyses(word):
                return verb, clitics
        return word, ""

    def with_clitics(self, verb: str, clitics: str) -> str:
        return extended(verb[:-1] if verb.endswith("mos") and clitics.startswith("nos") else verb, clitics)


def _add(stem: str, ending: str, vowel: str) -> str:
    """A stem keeps its sound before any ending."""
    if vowel == "a":
        spellings = [("c$", "qu"), ("gu$", "gü"), ("g$", "gu"), ("z$", "c")] if ending[0] in "eé" else []
    elif re.search("(?<![gq])[aeouú]$", stem):
        if re.match("i[eó]", ending) or (stem[-1] in "uú" and ending[0] in "aeoá"):
            return stem + "y" + ending.removeprefix("i")
        return stem + ("í" + ending[1:] if ending[0] == "i" and stem[-1] != "u" else ending)
    else:
        spellings = [("g$", "j"), ("gu$", "g"), ("(?<=[aeiou])c$", "zc"), ("c$", "z")] if ending[0] in "aoá" else []
    old, new = next((pair for pair in spellings if re.search(pair[0], stem)), ("$", ""))
    return re.sub(old, new, stem, count=1) + ending
