"""Analyses a Czech word by finding the lemmas whose paradigms hold it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from types import MappingProxyType
from typing import Any, NamedTuple

from termweave.languages.base import memoised, word_set
from termweave.languages.dictionary import listed_lemma
from termweave.languages.slavic.cells import ACC, ANIMATE, ANY, GEN, MASCULINE, NOM, Cells, cells, in_case, union
from termweave.languages.slavic.czech import adjectives, nouns, verbs
from termweave.languages.slavic.czech.lexicon import is_lemma, is_listed, own_forms
from termweave.languages.slavic.czech.spelling import without_e
from termweave.languages.slavic.morphology import Count, Form, Kind, Mark, Morphology, governing

_VERB_ENDINGS = {  # of a form, and of the infinitives that it may come from
    r"uj(?:[eiu]|e[šmt]e?|í|[mt]e)?|ov[aá][ln][aoiy]?": ("ovat",),
    r"á(?:[mš]|[mt]e|n[aoiy]?)?|ají|al[aoiy]?|ej(?:[mt]e)?": ("at",),
    r"í(?:[mš]|[mt]e)?|[eě]jí|[ieě]l[aoiy]?|[eě]n[aoiy]?|[eě]?te": ("it", "et", "ět"),
    r"n(?:[eiu]|e[šmt]e?|ou|ěte|u[lt][aoiy]?)|l[aoiy]?": ("nout",),
}
_SURELY_VERB = re.compile(r"(?:uj[eí]|uj[mt]e|ují|ej[mt]e|ají|oval[aoiy]?|ovat|nout|ěte|íte|áte)$")
_SURELY_ADJECTIVE = re.compile(r"(?:ý|ých|ými?|ého|ému?|ího|ímu|ov[áé]|[sc]k[áé]|[ai]cí|ící|(?<![áeě])ní(?:ch|mi?)?)$")
_PAST_OR_INFINITIVE = re.compile(r"(?:[aiuě]l[aoiy]?|[aáiíýěs]t|[^k]et)$")
_VERBAL_NOUN = re.compile(r"(?:[áeě]n|[ui]t|stv|ctv)í$")
_ADVERBS = word_set(
    "velmi velice hodně trochu příliš tak právě nyní teď dnes včera zde tady tam venku uvnitř dolů nahoru spolu "
    "znovu stále pak potom také často vždy nikdy rychle dobře daleko blízko vysoko"
)
_VERBS_TOO = {"je": "být", "jí": "jíst", "má": "mít"}  # pronouns, and forms of these verbs
_UNDECLINED = word_set("jako co kdo něco někdo nic nikdo paní")


class _Lexeme(NamedTuple):
    lemma: str
    kind: Kind  # NOUN, ADJECTIVE, INFINITIVE, or OTHER for a closed class
    gender: Cells = ANY


class Czech(Morphology):
    prepositions = governing(
        {
            "gen": "bez do od ode u z ze kolem okolo vedle podél podle během kromě uprostřed poblíž blízko pomocí "
            "uvnitř včetně",
            "dat": "k ke ku kvůli proti naproti díky vůči",
            "acc": "pro přes skrz mimo",
            "ins": "s se",
            "loc": "při",
            "loc acc": "v ve na o po",
            "ins acc": "nad pod před za mezi",
        }
    )
    objects = governing(
        {
            "gen": "dotýkat dotknout týkat účastnit zúčastnit dosáhnout všimnout zbavit ptát zeptat",
            "dat": "pomáhat pomoci pomoct věřit důvěřovat rozumět zabránit vyhnout vyhýbat děkovat",
        }
    )
    coordinators = word_set("a i nebo ale ani či")
    subordinators = word_set("že aby abyste abys když pokud protože jestli zatímco kde jak než až zda dokud")
    particles = word_set("jen pouze už již ještě")
    negations = word_set("ne")
    modals = word_set("lze nelze třeba nutno")
    quantifiers = word_set("hodně málo více méně pár spousta")
    pointers = word_set("to toto tohle")
    partitives = word_set("z ze")
    few = word_set("dva oba tři čtyři")
    vocalising = MappingProxyType(
        {
            ("v", "ve"): r"[vf]|[szšž][^aáeéěiíoóuúůyý]|dv|tř|čt|tm|měst|mn",
            ("s", "se"): r"[szšž]|dv|tř|čt|vš|ps|mn",
            ("z", "ze"): r"[szšž]|dv|tř|čt|vš|dř|mn",
            ("k", "ke"): r"[kg]|[szšž][^aáeéěiíoóuúůyý]|dv|tř|čt|vš|dn|mn",
        }
    )
    has_gaps = True
    relative = "který"
    copula = "být"
    reflexives = word_set("se si")
    clitics = word_set("jsem jsi jsme jste bych bys by bychom byste")

    def __init__(self) -> None:
        self._closed: defaultdict[str, list[Form]] = defaultdict(list)
        self._closed_lemmas: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for lemma, form in adjectives.closed_classes():
            self._closed[lemma].append(form)
            self._closed_lemmas[form.text][lemma] = None

    def _analyse(self, word: str) -> Iterable[Form]:
        if word in self._closed_lemmas:
            lexemes = [_Lexeme(_VERBS_TOO[word], Kind.INFINITIVE)] if word in _VERBS_TOO else []
            return self._holding(word, lexemes + [_Lexeme(one, Kind.OTHER) for one in self._closed_lemmas[word]])
        if word in self.uninflected or word in _UNDECLINED:
            return [Form(word, Kind.OTHER, lemma=word)]
        if word in _ADVERBS:
            return [Form(word, Kind.ADVERB, lemma=word)]
        own = [nouns.IRREGULAR_LEMMAS.get(word), listed_lemma(word, "cs"), listed_lemma(word.removeprefix("ne"), "cs")]
        lemmas = [lemma for lemma in dict.fromkeys(own) if lemma and lemma.islower()]
        others = [lemma for lemma in dict.fromkeys(_possible_lemmas(word)) if lemma not in lemmas]
        listed = [lemma for lemma in others if is_lemma(lemma)]
        found = self._holding(word, (one for lemma in lemmas for one in self._lexemes(lemma)))
        # The dictionary gives a word one lemma, which is most often the right one.
        more = self._holding(word, (one for lemma in listed for one in self._lexemes(lemma)))
        usual = {form.kind for form in found or more} | {Kind.ADJECTIVE, Kind.INFINITIVE}
        found += [replace(form, rare=form.kind not in usual) for form in more]
        if found and _VERBAL_NOUN.search(word) and not any(form.lemma == word for form in found):
            return [*self.as_noun(word, ANY), *found]  # "uložení" is more often "saving" than "the saved ones"
        if found:
            return sorted(found, key=lambda form: form.kind is not Kind.NOUN) if word.endswith("ní") else found
        is_derived = re.search(r"(?:[nvt]ě|[cs]ky)$", word) and any(is_listed(word[:-1] + end) for end in "ýí")
        if is_derived or (lemmas and not self._lexemes(lemmas[0])):
            return [Form(word, Kind.ADVERB, lemma=word)]
        return self._holding(word, (one for lemma in others for one in _guessed_lexemes(word, lemma)))

    def _holding(self, word: str, lexemes: Iterable[_Lexeme]) -> list[Form]:
        return [form for lexeme in lexemes for form in self._paradigm(lexeme) if form.text == word]

    @memoised
    def _lexemes(self, lemma: str) -> tuple[_Lexeme, ...]:
        """What a listed lemma is, by its ending and its listed forms."""
        forms, kinds = own_forms(lemma), []
        if lemma.endswith(("ý", "ův")) or (lemma.endswith("in") and lemma + "ých" in forms):
            kinds.append(Kind.ADJECTIVE)
        elif lemma.endswith("í"):
            is_noun = _VERBAL_NOUN.search(lemma) or not lemma.endswith(("ní", "cí", "ší", "čí"))
            kinds.append(Kind.NOUN if is_noun and not {lemma + "ho", lemma + "mu"} & set(forms) else Kind.ADJECTIVE)
        else:
            evidence = nouns.decline(lemma, ANY)[1]
            has_past = any(re.search("l[aoiy]?$", form) for form in forms)
            is_verb = lemma.endswith(verbs.ENDINGS) and (has_past or (evidence < 2 and not lemma.endswith("st")))
            looks_adverbial = re.search("(?<!išt)(?<!yn)ě$|[cs]ky$", lemma)
            is_adverb = all(form.endswith("ji") for form in forms) and bool(forms or looks_adverbial)
            is_noun = evidence > 3 or not (is_verb or is_adverb) or (not has_past and lemma.endswith(("át", "et")))
            kinds += [Kind.INFINITIVE] * is_verb + [Kind.NOUN] * is_noun
        # A masculine may be a person or a thing, where its ending is soft or few of its forms are listed.
        is_open = Kind.NOUN in kinds and (re.search("[cčjlňřšž]$", lemma) or len(forms) < 5)
        is_open = is_open and lemma not in nouns.IRREGULAR_LEMMAS.values()
        gender = union(form.cells for form in self._paradigm(_Lexeme(lemma, Kind.NOUN))) if is_open else 0
        others = [_Lexeme(lemma, Kind.NOUN, cells("m3" if gender & ANIMATE else "m1"))] if gender & MASCULINE else []
        return (*(_Lexeme(lemma, kind) for kind in kinds), *others)

    def as_noun(self, word: str, gender: Cells) -> Iterable[Form]:
        return self._holding(word, [_Lexeme(word, Kind.NOUN, gender)])

    def _generate(self, lexeme: Any) -> Iterable[Form]:
        lemma, kind, gender = lexeme
        if kind is Kind.NOUN:
            forms = nouns.decline(lemma, gender)[0]
        elif kind is Kind.ADJECTIVE:
            forms = list(adjectives.decline(lemma))
            forms += [replace(one, text="ne" + one.text, marks=Mark.NEGATED) for one in forms if not one.marks]
        else:
            forms = verbs.conjugate(lemma) if kind is Kind.INFINITIVE else self._closed[lemma]
        # Adjectives are regular, so one that isn't listed needs no guess.
        guessed = kind in (Kind.NOUN, Kind.INFINITIVE) and not is_lemma(lemma.rpartition("-")[2])
        return (
            Form(one.text, one.kind, one.cells, one.marks, lemma, lexeme, guessed=guessed, perfective=one.perfective)
            for one in forms
        )

    def count(self, number: int) -> Count:
        return Count.ONE if number == 1 else Count.FEW if 2 <= number <= 4 else Count.MANY

    def counted(self, count: Count | None, group: Cells) -> tuple[Cells, Cells]:
        noun = in_case(group, GEN) if count is Count.MANY and group & (NOM | ACC) else group
        return noun, noun


def _possible_lemmas(word: str) -> Iterator[str]:
    yield word
    for cut in range(1, min(5, len(word) - 1)):
        stem, ending = word[:-cut], word[-cut:]
        if ending in adjectives.ENDINGS:
            yield from (stem + "ý", stem + "í")
        if ending in nouns.ENDINGS:
            yield from (stem + end for end in ("", "a", "o", "e", "ě", "í"))
            yield stem[:-1] + "e" + stem[-1]
            yield re.sub("c$", "k", stem) + "a"
    yield from (stem + end for stem in (word, without_e(word)) for end in "ao")
    if participle := re.fullmatch("(.+[áeě]n)[aoiy]?", word):
        yield re.sub("án$", "an", participle[1]) + "ý"
    for pattern, infinitives in _VERB_ENDINGS.items():
        for verb in dict.fromkeys([word, word.removeprefix("ne")]):
            if found := re.fullmatch(rf"(..+?)(?:{pattern})", verb):
                yield from (found[1] + ending for ending in infinitives)


def _guessed_lexemes(word: str, lemma: str) -> Iterator[_Lexeme]:
    """For a word of which the dictionary has no lemma."""
    if _SURELY_VERB.search(word):
        kinds = [Kind.INFINITIVE] * lemma.endswith(verbs.ENDINGS)
    elif lemma.endswith(("ý", "í", "ův")) and not _VERBAL_NOUN.search(lemma):
        kinds = [Kind.ADJECTIVE]
    elif lemma.endswith(verbs.ENDINGS) and _PAST_OR_INFINITIVE.search(word):
        kinds = [Kind.INFINITIVE, Kind.NOUN]
    else:
        kinds = [Kind.NOUN] * (not _SURELY_ADJECTIVE.search(word))
    return (_Lexeme(lemma, kind) for kind in kinds)
