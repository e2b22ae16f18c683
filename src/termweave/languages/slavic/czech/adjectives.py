"""Czech adjectives, and the determiners, pronouns and numerals, which are few enough to list."""

import re
from collections.abc import Iterator

from termweave.languages.slavic.cells import cells
from termweave.languages.slavic.czech.lexicon import own_forms
from termweave.languages.slavic.czech.spelling import attach
from termweave.languages.slavic.morphology import Form, Kind, Mark

# The cells that no adjective or determiner tells apart. A row of endings has one for each.
_COLUMNS = [
    cells(names)
    for names in (
        "nom.voc sg m | acc sg m3",
        "gen sg m.n | acc sg m1",
        "dat sg m.n",
        "loc sg m.n",
        "ins sg m.n",
        "nom.voc sg f",
        "gen.dat.loc sg f",
        "acc sg f",
        "ins sg f",
        "nom.acc.voc sg n",
        "nom.voc pl m1",
        "nom.voc pl m3.f | acc pl m.f",
        "nom.acc.voc pl n",
        "gen.loc pl",
        "dat pl",
        "ins pl",
    )
]
_HARD = "ý ého ému ém ým á é ou ou é 'í é á ých ým ými"
_SOFT = "í ího ímu ím ím í í í í í í í í ích ím ími"
_POSSESSIVE = "- a u ě ým a ě/y u ou o i y a ých ým ými"
_DEMONSTRATIVE = "en oho omu om ím a é u ou o i y a ěch ěm ěmi"
_MY = "ůj ého ému ém ým oje/á é/ojí ou/oji ou/ojí oje/é oji/í é/oje á/oje ých ým ými"
_OUR = "áš ašeho ašemu ašem aším aše aší aši aší aše aši aše aše ašich ašim ašimi"
_DETERMINERS = {
    "ten": ("t", _DEMONSTRATIVE),
    "tamten": ("tamt", _DEMONSTRATIVE),
    "tento": ("t", _DEMONSTRATIVE.replace(" ", "to ") + "to"),
    "tenhle": ("t", _DEMONSTRATIVE.replace(" ", "hle ") + "hle"),
    "jeden": ("jed", "en noho nomu nom ním na né nu nou no ni ny na něch něm němi"),
    "všechen": ("vš", "echen eho emu em ím echna í echnu í echno ichni echny echna ech em emi"),
    "můj": ("m", _MY),
    "tvůj": ("tv", _MY),
    "svůj": ("sv", _MY),
    "náš": ("n", _OUR),
    "váš": ("v", _OUR),
    "její": ("jej", _SOFT),
    "který": ("kter", _HARD),
    "sám": ("s", "ám amého amému amém amým ama amé amu amou amo ami amy ama amých amým amými"),
}
_LISTED = {
    ("on", Kind.PRONOUN, Mark.NONE): "on nom sg m, ona nom sg f | nom pl n, ono nom sg n, oni nom pl m1, "
    "ony nom pl m3.f, ho gen.acc sg m.n, jej acc sg m.n, mu dat sg m.n, jím ins sg m.n, ji acc sg f, "
    "jí gen.dat.ins sg f, jich gen pl, jim dat pl, je acc pl, jimi ins pl",
    ("on", Kind.PRONOUN, Mark.AFTER_PREPOSITION): "něj gen.acc sg m.n, něho gen.acc sg m.n, němu dat sg m.n, "
    "něm loc sg m.n, ním ins sg m.n, ni acc sg f, ní gen.dat.loc.ins sg f, nich gen.loc pl, nim dat pl, ně acc pl, "
    "nimi ins pl",
    ("ty", Kind.PRONOUN, Mark.SECOND): "ty nom sg, tě gen.acc sg, ti dat sg, tebou ins sg, tebe gen.acc sg, "
    "tobě dat.loc sg",
    ("vy", Kind.PRONOUN, Mark.SECOND): "vy nom pl, vás gen.acc.loc pl, vám dat pl, vámi ins pl",
    ("dva", Kind.NUMERAL, Mark.NONE): "dva nom.acc pl m, dvě nom.acc pl f.n, dvou gen.loc pl, dvěma dat.ins pl",
    ("oba", Kind.NUMERAL, Mark.NONE): "oba nom.acc pl m, obě nom.acc pl f.n, obou gen.loc pl, oběma dat.ins pl",
    ("tři", Kind.NUMERAL, Mark.NONE): "tři nom.acc pl, tří gen pl, třem dat pl, třech gen.loc pl, třemi ins pl",
    ("čtyři", Kind.NUMERAL, Mark.NONE): "čtyři nom.acc pl, čtyř gen pl, čtyřem dat pl, čtyřech gen.loc pl, "
    "čtyřmi ins pl",
}
_NUMERALS = (
    "pět/pěti šest/šesti sedm/sedmi osm/osmi devět/devíti deset/deseti jedenáct/jedenácti dvanáct/dvanácti "
    "patnáct/patnácti dvacet/dvaceti třicet/třiceti padesát/padesáti několik/několika mnoho/mnoha kolik/kolika"
)
_SHORT = {"": "sg m", "a": "sg f | pl n", "o": "sg n", "i": "pl m1", "y": "pl m3.f"}
ENDINGS = frozenset(re.findall(r"\w+", f"{_HARD} {_SOFT}"))


def declined(stem: str, row: str, marks: Mark = Mark.NONE) -> Iterator[Form]:
    for column, endings in zip(_COLUMNS, row.split(), strict=True):
        for ending in endings.split("/"):
            yield Form(attach(stem, ending, is_adjective=True), Kind.ADJECTIVE, column, marks)


def long_forms(lemma: str, marks: Mark = Mark.NONE) -> Iterator[Form]:
    return declined(lemma[:-1], _HARD if lemma.endswith("ý") else _SOFT, marks)


def short_forms(masculine: str, stem: str, kind: Kind, marks: Mark) -> Iterator[Form]:
    """The endings that a predicate has: a short adjective, a passive participle or the past tense."""
    for ending, names in _SHORT.items():
        yield Form(stem + ending if ending else masculine, kind, cells(names) & cells("nom"), marks)


def decline(lemma: str) -> Iterator[Form]:
    if lemma.endswith(("ův", "in")):
        stem = re.sub("ův$", "ov", lemma)
        yield from (form for form in declined(stem, _POSSESSIVE) if not form.text.endswith("-"))
        yield Form(lemma, Kind.ADJECTIVE, _COLUMNS[0])
        return
    yield from long_forms(lemma, Mark.ACTIVE if lemma.endswith(("ící", "oucí")) else Mark.NONE)
    if re.search(r"(?:[eěa]n|[uiyaě]t)ý$", lemma):
        stem = re.sub("an$", "án", lemma[:-1])
        yield from short_forms(stem, stem, Kind.SHORT, Mark.NONE)
    listed = (form for form in own_forms(lemma) if re.fullmatch(r"(?!ne)\w+[šč]í", form))
    comparative = min(listed, key=lambda form: not form.endswith("ší"), default=attach(lemma[:-1], "'ější", True))
    yield from long_forms(comparative, Mark.COMPARATIVE)
    yield from long_forms("nej" + comparative, Mark.SUPERLATIVE)


def closed_classes() -> Iterator[tuple[str, Form]]:
    """Each form with its lemma."""
    for lemma, (stem, row) in _DETERMINERS.items():
        yield from ((lemma, form) for form in declined(stem, row))
    for (lemma, kind, marks), entries in _LISTED.items():
        for text, names in (entry.split(" ", 1) for entry in entries.split(", ")):
            yield lemma, Form(text, kind, cells(names), marks)
    for lemma, oblique in (pair.split("/") for pair in _NUMERALS.split()):
        yield lemma, Form(lemma, Kind.NUMERAL, cells("nom.acc pl"))
        yield lemma, Form(oblique, Kind.NUMERAL, cells("gen.dat.loc.ins pl"))
    yield from ((word, Form(word, Kind.ADJECTIVE)) for word in ("jeho", "jejich"))
