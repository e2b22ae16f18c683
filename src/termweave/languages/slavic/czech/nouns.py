"""Czech declension. A noun gets the pattern that best explains the forms that the dictionary lists for it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from termweave.languages.slavic.cells import ANIMATE, CASES, MASCULINE, NUMBERS, PLURAL, SINGULAR, Cells, cells
from termweave.languages.slavic.czech.lexicon import is_listed, known_forms
from termweave.languages.slavic.czech.spelling import VOWELS, attach, hooked, shortened, with_e, without_e
from termweave.languages.slavic.morphology import Form, Kind


class Pattern(NamedTuple):
    fits: str  # the lemmas that may have it; its group is the stem
    typical: str  # the lemmas that have it if the dictionary doesn't say
    gender: str
    endings: str  # nom, gen, dat, acc, ins, loc and voc, singular then plural; "=" is the lemma, "0" the bare stem


_CONSONANT, _SOFT = f"(.*[^{VOWELS}])", "(.*[cčďjňřšťžlszx])"
_HARD_PLURAL, _LIVING_PLURAL = "y ů ům y y ech/'ích y", "'i/ové/é ů ům y y ech/'ích 'i/ové/é"
_SOFT_PLURAL, _NO_SINGULAR = "ě í/0 ím ě ěmi ích ě", "- - - - - - -"
_PATTERNS = [
    Pattern(*row)
    for row in (
        ("(.*(?:[sr]t|[cčďřšžlsz]))", "ost$", "f", "= i i = í i i i í em/ím i mi/ěmi ech/ích i"),
        ("(.*)[ue]s", "ismus$|izmus$", "m3", f"= u u = em u e {_HARD_PLURAL}"),
        (_SOFT, "tel$", "m1", "= ě i/ovi ě ěm i/ovi i i/é/ové ů ům ě i ích i/é/ové"),
        (_CONSONANT, "[^cčďjňřšťž]$", "m3", f"= u/a u = em u/'ě e/u {_HARD_PLURAL}"),
        ("(.*en)", "", "m3", f"= e/u i/u = em i/u i {_HARD_PLURAL}"),
        (_SOFT, "[cčjřšž]$", "m3", "= ě i = ěm i i ě ů ům ě i ích ě"),
        (_CONSONANT, "", "m1", f"= a ovi/u a em ovi/u e/u {_LIVING_PLURAL}"),
        (_CONSONANT, "[ďťň]$|[^zj]ev$", "f", f"= ě i = í i i {_SOFT_PLURAL}"),
        ("(.*)a", "ista$", "m1", "= y ovi u ou ovi o é/ové/'i ů ům y y ech/'ích é/ové/'i"),
        ("(.*)a", "a$", "f", "= y 'ě u ou 'ě o y 0 ám y ami ách y"),
        ("(.*m)a", "", "n", "= atu atu = atem atu = ata at atům ata aty atech ata"),
        ("(.*[ei])(?:um|o)", ".", "n", "= a u = em u = a í ím a i ích a"),
        ("(.*)(?:um|o)", ".", "n", "= a u = em u/'ě = a 0 ům a y ech/ách/'ích a"),
        ("(.*)[eě]", "iště$", "n", "= ě i = ěm i = ě í/0 ím ě i ích ě"),
        ("(.*)[eě]", ".", "f", f"= ě i i í i = {_SOFT_PLURAL}"),
        ("(.*)[eě]", "", "n", "= ěte ěti = ětem ěti = ata at atům ata aty atech ata"),
        ("(.*c)e", "", "m1", "= e i/ovi e em i/ovi = i/ové ů ům e i ích i/ové"),
        ("(.*)í", ".", "n", "= í í = ím í = í í ím í ími ích í"),
        ("(.*)y", "ky$", "f", f"{_NO_SINGULAR} = 0 ám = ami ách ="),
        ("(.*)y", "", "m3", f"{_NO_SINGULAR} = ů ům = y ech/'ích ="),
        ("(.*)[eě]", "", "f", f"{_NO_SINGULAR} = í/0 ím = ěmi/mi ích ="),
        ("(.*)a", "", "n", f"{_NO_SINGULAR} = 0 ům = y ech/ách ="),
    )
]
_IRREGULAR = {
    "člověk": ("m1", "= člověka člověku člověka člověkem člověku člověče", "m1", "lidé lidí lidem lidi lidmi lidech"),
    "dítě": ("n", "= dítěte dítěti = dítětem dítěti =", "f", "děti dětí dětem děti dětmi dětech"),
    "oko": ("n", "= oka oku = okem oku =", "f", "oči očí očím oči očima očích"),
    "ucho": ("n", "= ucha uchu = uchem uchu =", "f", "uši uší uším uši ušima uších"),
    "ruka": ("f", "= ruky ruce ruku rukou ruce ruko", "f", "ruce rukou rukám ruce rukama rukou/rukách"),
    "noha": ("f", "= nohy noze nohu nohou noze noho", "f", "nohy nohou nohám nohy nohama nohou/nohách"),
    "den": ("m3", "= dne dni = dnem dni/dnu dni", "m3", "dny dnů/dní dnům dny dny dnech"),
    "týden": ("m3", "= týdne týdnu = týdnem týdnu týdne", "m3", "týdny týdnů týdnům týdny týdny týdnech"),
    "rok": ("m3", "= roku roku = rokem roce roku", "m3", "roky let/roků letům roky lety letech"),
    "přítel": (
        "m1",
        "= přítele příteli přítele přítelem příteli příteli",
        "m1",
        "přátelé přátel přátelům přátele přáteli přátelích",
    ),
    "kůň": ("m1", "= koně koni koně koněm koni koni", "m1", "koně koní koním koně koňmi koních"),
    "peníze": ("m3", _NO_SINGULAR, "m3", "= peněz penězům = penězi penězích"),
    "datum": ("n", "= data datu = datem datu =", "n", "data dat datům data daty datech"),
}
IRREGULAR_LEMMAS = {
    form: lemma for lemma, row in _IRREGULAR.items() for form in re.findall(r"\w{3,}", f"{row[1]} {row[3]}")
}
ENDINGS = frozenset(re.findall(r"[^\W0]+", " ".join(pattern.endings for pattern in _PATTERNS)))
_CELLS = [number & case for number, case in product(NUMBERS, CASES)]
_CLUSTER = re.compile(rf"[^{VOWELS}](?:[kb]|(?<![rl])[lrnm]|(?<!r)v)$")  # it needs an e where it ends a word


@lru_cache(maxsize=256)
def decline(lemma: str, gender: Cells) -> tuple[list[Form], float]:
    """A noun's forms in one of these genders, and how many listed forms speak for them."""
    if (row := _IRREGULAR.get(lemma)) and cells(row[0]) & gender:
        return list(_irregular(lemma, *row)), len(_CELLS)
    listed = set(known_forms(lemma))
    best: tuple[float, float, list[Form]] = (-float("inf"), 0, [])
    for pattern in _PATTERNS:
        if cells(pattern.gender) & gender and (found := re.fullmatch(pattern.fits, lemma)) and found[1]:
            forms = list(_declined(lemma, found[1], pattern, listed))
            evidence = _evidence(lemma, forms, listed)
            is_typical = bool(pattern.typical and re.search(pattern.typical, lemma))
            score = evidence + is_typical / 4 - (evidence > 2 and _lacks_singular(lemma, forms, listed)) / 2
            best = max(best, (score, evidence, forms), key=lambda one: one[0])
    return best[2], best[1]


def _evidence(lemma: str, forms: list[Form], listed: set[str]) -> int:
    texts = {form.text for form in forms} - {lemma}
    if not lemma.endswith("a"):
        texts = {text for text in texts if not text.endswith("ovi")}  # things are listed with it too
    calls_person = lemma.endswith("ec") and lemma[:-2] + "če" in listed and forms[0].cells & ANIMATE & MASCULINE
    return len(texts & listed) + bool(calls_person)


def _lacks_singular(lemma: str, forms: list[Form], listed: set[str]) -> bool:
    plurals = {lemma, *(form.text for form in forms if form.cells & PLURAL)}
    singulars = {form.text for form in forms} - plurals
    return bool(singulars) and singulars.isdisjoint(listed)


def _irregular(lemma: str, gender: str, singular: str, plural_gender: str, plural: str) -> Iterator[Form]:
    texts = f"{singular} {plural} {plural.split()[0]}".replace("=", lemma).split()
    genders = SINGULAR & cells(gender) | PLURAL & cells(plural_gender)
    for cell, variants in zip(_CELLS, texts, strict=True):
        yield from (Form(text, Kind.NOUN, cell & genders) for text in variants.split("/") if text != "-")


def _declined(lemma: str, stem: str, pattern: Pattern, listed: set[str]) -> Iterator[Form]:
    stem = hooked(stem) if lemma.endswith("ě") else stem
    rows = [variants.split("/") for variants in pattern.endings.split()]
    endings = {ending for row in rows for ending in row} - {"=", "-", "0"}
    stems = [stem, without_e(stem), *shortened(stem), *shortened(without_e(stem))] if stem == lemma else [stem]
    if re.search(rf"[{VOWELS}].*(?:[eě][kc]|e[ňv])$", lemma):
        stems[:2] = stems[1::-1]
    stem = max(stems, key=lambda one: sum(attach(one, ending) in listed for ending in endings))
    for cell, row in zip(_CELLS, rows, strict=True):
        if row != ["-"]:
            texts = [text for ending in _likeliest_first(row, stem, lemma) for text in _spelled(lemma, stem, ending)]
            # A word is listed under one lemma only, so a form may be found under another.
            known = [text for text in texts if text in listed] or [one for one in texts if is_listed(one)][:1]
            known.sort(key=lambda text: text != stem + "a")  # "lesu" is listed too, but as the dative
            for text in dict.fromkeys(known or texts[:1]):
                yield Form(text, Kind.NOUN, cell & cells(pattern.gender))


def _likeliest_first(endings: list[str], stem: str, lemma: str) -> list[str]:
    if stem.endswith(("k", "h", "g")):
        usual = ("ách", "u") if lemma.endswith("o") else ("'ích", "u", "ovi")
        return sorted((one for one in endings if one != "ech"), key=lambda one: one not in usual)
    if re.search(r"(?:ic|išť)$", stem) and "0" in endings:
        return endings[::-1]
    return sorted(endings, key=lambda one: one != "é") if lemma.endswith("tel") else endings


def _spelled(lemma: str, stem: str, ending: str) -> list[str]:
    if ending == "0":
        bare = [with_e(stem), stem] if _CLUSTER.search(stem) else [stem, with_e(stem)]
        return [one for one in (*bare, *shortened(stem)) if one != lemma]
    return [lemma] if ending == "=" else [attach(stem, ending)]
