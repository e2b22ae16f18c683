"""Czech conjugation. A verb's stems are the regular ones, unless the dictionary lists others."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from termweave.languages.slavic.cells import ANY, NOM, PLURAL, SINGULAR
from termweave.languages.slavic.czech import adjectives, nouns
from termweave.languages.slavic.czech.lexicon import is_lemma, known_forms, own_forms
from termweave.languages.slavic.czech.spelling import VOWELS, attach, hooked, shortened
from termweave.languages.slavic.morphology import Form, Kind, Mark
from termweave.text.edits import first_difference

# An infinitive's ending, then those of the third person, of the past tense and of the passive participle.
_CLASSES = (
    ("ovat", "uje", "oval", "ován"),
    ("nout", "ne", "l", "nut"),
    ("at", "á", "al", "án"),
    ("át", "aje", "ál", "án"),
    ("it", "í", "il", "ěn"),
    ("ět", "í", "ěl", "ěn"),
    ("et", "í", "el", "en"),
    ("ýt", "yje", "yl", "yt"),
    ("ít", "ije", "il", "it"),
    ("out", "uje", "ul", "ut"),
    ("st", "se", "sl", "sen"),
    ("zt", "ze", "zl", "zen"),
    ("ct", "če", "kl", "čen"),
    ("ci", "če", "kl", "čen"),
)
ENDINGS = tuple(row[0] for row in _CLASSES)
_IRREGULAR = {  # the present tense, the past tense and the command, also after a prefix
    "být": "jsem jsi je jsme jste jsou byl byla buď buďte",
    "mít": "mám máš má máme máte mají měl měla měj mějte",
    "chtít": "chci chceš chce chceme chcete chtějí chtěl chtěla chtěj chtějte",
    "jít": "jdu jdeš jde jdeme jdete jdou šel šla jdi jděte",
    "jíst": "jím jíš jí jíme jíte jedí jedl jedla jez jezte",
    "vědět": "vím víš ví víme víte vědí věděl věděla věz vězte",
    "moci": "mohu můžeš může můžeme můžete mohou mohl mohla moz mozte",
    "moct": "můžu můžeš může můžeme můžete můžou mohl mohla moz mozte",
    "stát": "stojím stojíš stojí stojíme stojíte stojí stál stála stůj stůjte",
}
_PREFIXED = re.compile(r"(\w*)(jít|jíst|vědět|moci|moct)|()(být|mít|chtít|stát)")
_PERSONS = [(NOM & number, person) for number in (SINGULAR, PLURAL) for person in (Mark.FIRST, Mark.SECOND, Mark.NONE)]
_BEFORE_EN = {"st": "št", "zd": "žd", "s": "š", "t": "c", "d": "z", "z": "ž"}


def conjugate(lemma: str) -> list[Form]:
    listed = [form for form in known_forms(lemma) if form[:2] != "ne" or lemma.startswith(("ne", "né"))]
    listed.sort(key=lambda form: -first_difference(form, lemma))
    ending, third, past, passive = next(row for row in _CLASSES if lemma.endswith(row[0]))
    stem = lemma.removesuffix(ending)
    if found := _PREFIXED.fullmatch(lemma):
        prefix = found[1] or ""
        parts = [prefix + part for part in _IRREGULAR[found[2] or found[4]].split()]
    else:
        implied = [form[:-2] + "eš" for form in listed if form.endswith("ou")]  # "rostou" shows "rosteš"
        third = _attested([stem + third], [*listed, *implied], r".+[áíe](?=š$)", r".+[^ěcšt][eí]$")
        present = _present(third, lemma, listed)
        past = "nul" if ending == "nout" and stem[-1:] in VOWELS else past
        feminine = _attested([stem + past + "a"], listed, r".+la$")
        parts = [*present, feminine[:-1], feminine, *_commands(present, listed)]
    forms = [Form(lemma, Kind.INFINITIVE), *_finite(parts[:6], Mark.PRESENT)]
    forms += adjectives.short_forms(parts[6], parts[7][:-1], Kind.FINITE, Mark.PAST)
    forms += _command_forms(*parts[8:])
    forms += _participles(_passive(stem, ending, passive, listed), parts[5])
    if lemma == "být":
        forms += _finite(["budu", "budeš", "bude", "budeme", "budete", "budou"], Mark.FUTURE)
        forms += _finite(["bych", "bys", "by", "bychom", "byste", "by"], Mark.CONDITIONAL)
    forms += [
        replace(form, text="není" if form.text == "je" else "ne" + form.text, marks=form.marks | Mark.NEGATED)
        for form in forms
    ]
    # Only perfective verbs have a past converb, and only imperfective ones a present converb.
    aspects = {form.endswith("vši") for form in own_forms(lemma) if form.endswith(("vši", "íc", "ouc"))}
    return [replace(form, perfective=True in aspects if len(aspects) == 1 else None) for form in forms]


def _attested(regular: Sequence[str], listed: Sequence[str], *patterns: str) -> str:
    """A regular form that is listed, else what a pattern finds in the list, else the first regular form."""
    others = (found[0] for pattern in patterns for form in listed if (found := re.match(pattern, form)))
    return next((form for form in regular if form in listed), None) or next(others, regular[0])


def _present(third: str, lemma: str, listed: Sequence[str]) -> list[str]:
    stem, vowel = third[:-1], third[-1]
    if vowel == "e":
        first, plural = (stem + "i", stem + "í") if stem.endswith("j") else (stem + "u", stem + "ou")
    elif vowel == "á":
        first, plural = third + "m", stem + "ají"
    else:
        longer = lemma[:-1] + "jí"
        is_longer = longer in listed or (not listed and re.search("[áí].{1,2}[eě]t$", lemma))
        first, plural = third + "m", longer if is_longer else third
    return [first, third + "š", third, third + "me", third + "te", plural]


def _commands(present: Sequence[str], listed: Sequence[str]) -> tuple[str, str]:
    stem = re.sub("aj$" if present[2][-1] == "á" else "$^", "ej", re.sub("(?:ou|í)$", "", present[5]))
    if re.search(rf"[^{VOWELS}]{{2}}$", stem.replace("ch", "x")):
        regular = [attach(stem, "ěte")]
    else:
        short = [one for one in shortened(stem)[:1] if "ů" not in stem and "é" not in stem]
        regular = [hooked(one) + "te" for one in (*short, stem)]
    plural = _attested(regular, [form for form in listed if form not in present], r".+[^áí]te$")
    return (plural[:-3] + "i" if plural[-3] in "eě" else plural[:-2]), plural


def _passive(stem: str, ending: str, regular: str, listed: Sequence[str]) -> str:
    stems = [stem]
    if ending == "it":
        stems += [stem.removesuffix(end) + soft for end, soft in _BEFORE_EN.items() if stem.endswith(end)][:1]
    participles = [attach(one, regular) for one in (stems[::-1] if stem.endswith(("s", "d")) else stems)]
    # The adjective and the noun that come from a participle are lemmas of their own.
    derived = [one for one in participles if is_lemma(one + "ý") or is_lemma(one + "í")]
    found = _attested([one + "i" for one in derived or participles], listed, r".+[eěá]n[iy]$", r".+ty$")[:-1]
    return next((one for one in (found, *shortened(found)) if is_lemma(one + "ý") and one[-2:] == found[-2:]), found)


def _finite(texts: Iterable[str], tense: Mark) -> Iterator[Form]:
    for text, (subject, person) in zip(texts, _PERSONS, strict=True):
        yield Form(text, Kind.FINITE, subject, tense | person)


def _command_forms(singular: str, plural: str) -> Iterator[Form]:
    yield Form(singular, Kind.FINITE, NOM & SINGULAR, Mark.COMMAND | Mark.SECOND)
    yield Form(plural, Kind.FINITE, NOM & PLURAL, Mark.COMMAND | Mark.SECOND)
    yield Form(plural[:-2] + "me", Kind.FINITE, NOM & PLURAL, Mark.COMMAND | Mark.FIRST)


def _participles(passive: str, third_plural: str) -> Iterator[Form]:
    yield from adjectives.short_forms(passive, passive, Kind.SHORT, Mark.PASSIVE)
    yield from adjectives.long_forms(re.sub("án$", "an", passive) + "ý", Mark.PASSIVE)
    yield from adjectives.long_forms(third_plural + "cí", Mark.ACTIVE)
    yield from (replace(form, marks=Mark.VERBAL) for form in nouns.decline(passive + "í", ANY)[0])
