"""Romanian verbs. Their stems change in many ways, so the dictionary chooses among the possible forms."""

import re
from collections.abc import Iterable

from termweave.languages.dictionary import listed_lemma
from termweave.languages.romance.conjugation import (
    GERUND,
    INFINITIVE,
    PARTICIPLE,
    Cell,
    Conjugation,
    Paradigm,
    Tense,
    persons,
    table,
)
from termweave.languages.romance.romanian.declension import is_listed, softened

# The present; then the third person's subjunctive, the participle, the gerund and the informal command.
_IRREGULAR = table("""
    fi: sunt ești este suntem sunteți sunt fie fost fiind fii; avea: am ai are avem aveți au aibă avut având ai
    putea: pot poți poate putem puteți pot poată putut putând -
    vrea: vreau vrei vrea vrem vreți vor vrea vrut vrând -; da: dau dai dă dăm dați dau dea dat dând dă
    reda: redau redai redă redăm redați redau redea redat redând redă
    lua: iau iei ia luăm luați iau ia luat luând ia; face: fac faci face facem faceți fac facă făcut făcând fă
    prelua: preiau preiei preia preluăm preluați preiau preia preluat preluând preia
    relua: reiau reiei reia reluăm reluați reiau reia reluat reluând reia
    scrie: scriu scrii scrie scriem scrieți scriu scrie scris scriind scrie
    vedea: văd vezi vede vedem vedeți văd vadă văzut văzând vezi
    veni: vin vii vine venim veniți vin vină venit venind vino
    ieși: ies ieși iese ieșim ieșiți ies iasă ieșit ieșind ieși
    crește: cresc crești crește creștem creșteți cresc crească crescut crescând crește
    trebui: - - trebuie - - trebuie trebuiască trebuit trebuind -
""")
_PREFIXED = ("scrie", "face", "vedea", "veni")
_AUXILIARIES = list(
    table("perfect: am ai a am ați au; future: voi vei va vom veți vor; would: aș ai ar am ați ar").values()
)
_LAST_VOWEL = "(?=u?[^aeiouăâî]*$)"
_STRESSED = (("o", "oa"), ("e", "ea"), ("ă", "a"), ("u", "oa"), ("u", "o"), ("e", "i"), ("ă", "e"))


class RomanianConjugation(Conjugation):
    models = ("a", "ea", "e", "i", "î")
    productive = ("a",)

    def _tells(self, cell: Cell) -> bool:
        return cell in (GERUND, PARTICIPLE, Cell(Tense.IMPERFECT, 6))

    def _conjugate(self, infinitive: str) -> Paradigm:
        model = infinitive if infinitive in _IRREGULAR else next(filter(infinitive.endswith, _PREFIXED), None)
        if model:
            forms = [infinitive.removesuffix(model) * (form != "-") + form for form in _IRREGULAR[model]]
        elif len(infinitive) < 4:
            return {}
        else:
            forms = self._regular(infinitive)
        *present, subjunctive, participle, gerund, command = forms
        if infinitive.endswith("duce"):
            command = infinitive[:-2]
        other = ["fiu", "fii", "-", "fim", "fiți"] if infinitive == "fi" else present
        before_m = "era" if infinitive == "fi" else re.sub("(?<=[^aeiou])[ei]$", "ea", infinitive)
        before_m = re.sub("e$|î$", "a", re.sub("(?<=[aou])i$", "ia", before_m))
        return {
            INFINITIVE: infinitive,
            PARTICIPLE: participle,
            GERUND: gerund,
            **persons(Tense.PRESENT, present),
            **persons(Tense.SUBJUNCTIVE, [*other[:2], subjunctive, *other[3:5], subjunctive]),
            **persons(Tense.IMPERATIVE, ["-", command, "-", "-", other[4] if command != "-" else "-"]),
            **persons(Tense.IMPERFECT, [before_m + ending for ending in ("m", "i", "", "m", "ți", "u")]),
        }

    def _regular(self, infinitive: str) -> list[str]:
        def listed(forms: Iterable[str]) -> str | None:
            forms = list(forms)
            return next(
                (form for form in forms if self.has_form(infinitive, form)), next(filter(is_listed, forms), None)
            )

        vowel = infinitive[-1]
        is_second = infinitive.endswith("ea") and not is_listed(infinitive + "ză")
        stem, vowel = (infinitive[:-2], "e") if is_second else (infinitive[:-1], vowel)
        strong = list(dict.fromkeys([stem, *(re.sub(old + _LAST_VOWEL, new, stem) for old, new in _STRESSED)]))
        soft = stem + "h" * (vowel == "a" and stem[-1] in "cg")
        plural = [
            stem + ("em" if stem[-1] == "i" else "ăm") if vowel == "a" else stem + vowel + "m",
            stem + vowel + "ți",
        ]
        hard = re.sub("d$", "z", re.sub("(?<=[aeiou])t$", "ț", stem)) if vowel == "e" else stem
        gerund = stem + "ind" if vowel == "i" else hard + "ând"
        participle = stem + vowel.replace("î", "â") + "t"
        if vowel == "e":
            cut = (
                stem[:-1] + "s",
                stem[:-2] + "s",
                stem + "ut",
                re.sub("d$", "z", stem) + "ut",
                stem + "t",
                stem[:-1] + "t",
            )
            participle = listed(one.replace("oas", "os") for one in cut) or stem + "ut"
        suffixed = {"a": ("ez", "ezi", "ează", "eze"), "î": ("ăsc", "ăști", "ăște", "ască")}.get(vowel)
        suffixed = suffixed or ("esc", "ești", "ește", "ească")
        suffix_stem = soft + "i" * (vowel == "i" and stem[-1] in "aou")
        if suffix_stem[-1] == "i" and is_listed(suffix_stem + "e") and not is_listed(suffix_stem + suffixed[0]):
            in_ie = suffix_stem + "e"  # "atribuie", "încheie"
            return [suffix_stem, suffix_stem, in_ie, *plural, in_ie, in_ie, participle, gerund, in_ie]
        singular = [re.sub("iea", "ia", suffix_stem + ending) for ending in suffixed]
        third = listed(one + ending for one in (*strong[1:], stem) for ending in ("ăe" if vowel != "e" else "e"))
        if vowel == "e" or (third and not is_listed(singular[2])):
            third = stem + "e" if vowel == "e" or not third else third
            first = listed([*strong, stem + "u", re.sub("oa", "o", stem)]) or stem
            second = listed(softened(one) + "i" for one in (first.removesuffix("u"), *strong)) or softened(stem) + "i"
            ending = "e" if third[-1] == "ă" else "ă"
            stems = [
                re.sub("([cg])$", r"\1h", one.replace("șc", "șt")) if ending == "e" else one
                for one in (third[:-1], *strong)
            ]
            subjunctive = (
                listed(one + ending for one in (stems if ending == "e" else [*strong[1:], stem])) or third[:-1] + ending
            )
            singular = [first, second, third, subjunctive]
        sixth = singular[2] if vowel == "a" or singular[2][-1] == "ă" else singular[0]
        return [*singular[:3], *plural, sixth, singular[3], participle, gerund, singular[2]]

    def _infinitives(self, word: str) -> Iterable[str]:
        lemma = listed_lemma(word, self.code) or word
        stems = (word[: len(word) - cut] for cut in range(min(6, len(word) - 1)))
        irregular = (verb for verb, forms in _IRREGULAR.items() if word in forms)
        unstressed = (re.sub(new + _LAST_VOWEL, old, word[:-1]) + "a" for old, new in _STRESSED[:3])
        return [lemma, *irregular, *(stem + vowel for stem in stems for vowel in "aei"), *unstressed]

    def in_person(self, word: str, old: int, new: int) -> str | None:
        return next((row[new - 1] for row in _AUXILIARIES if row[old - 1] == word), super().in_person(word, old, new))

    def auxiliary_in_person(self, word: str, following: str, person: int) -> str | None:
        is_auxiliary = word != "ai" or any(not cell.person for _, cell in self.analyses(following))
        return next((row[person - 1] for row in _AUXILIARIES if word in row and is_auxiliary), None)

    def analyses(self, word: str, guess: bool = False) -> tuple[tuple[str, Cell], ...]:
        """The auxiliaries count as forms of "avea"."""
        rows = _AUXILIARIES[:2]
        own = (("avea", Cell(Tense.PRESENT, row.index(word) + 1)) for row in rows if word in row[1:] and word != "a")
        return tuple(dict.fromkeys([*super().analyses(word, guess), *own]))
