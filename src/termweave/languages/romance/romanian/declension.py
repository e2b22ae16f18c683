"""Romanian nouns. The plural is chosen among its possible forms by the dictionary; the other forms follow from it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from termweave.languages.dictionary import listed_lemma
from termweave.languages.grammar import Gender
from termweave.languages.romance.conjugation import table
from termweave.languages.romance.morphology import Form, is_feminine

_SOFTENED = (
    ("st$", "șt"),
    ("str$", "ștr"),
    ("sc$", "șt"),
    ("șc$", "șt"),
    ("t$", "ț"),
    ("d$", "z"),
    ("s$", "ș"),
    ("x$", "cș"),
)
_LAST_VOWEL = "(?=[^aeiouăâî]+$)"
_VOWEL_CHANGES = (
    ("(?<![eoi])a", "ă"),
    ("ea", "e"),
    ("ia", "ie"),
    ("oa", "o"),
    ("o", "oa"),
    ("ă", "e"),
    ("â", "i"),
    ("a", "e"),
)
_IRREGULAR = table("""
    zi: zile feminine; cale: căi feminine; mână: mâini feminine; soră: surori feminine; cap: capete neuter
    om: oameni masculine; copil: copii masculine; tată: tați masculine
""")


def is_listed(word: str) -> bool:
    return listed_lemma(word, "ro") is not None


def softened(stem: str) -> str:
    """A stem as it is before the ending -i."""
    old, new = next((pair for pair in _SOFTENED if re.search(pair[0], stem)), ("$", ""))
    return re.sub(old, new, stem)


def stem_variants(stem: str) -> list[str]:
    return list(dict.fromkeys([stem, *(re.sub(old + _LAST_VOWEL, new, stem) for old, new in _VOWEL_CHANGES)]))


def with_article(word: str, form: Form) -> str:
    """A noun or an adjective that is already in the form's number and case."""
    if form.plural:
        return word + ("lor" if form.oblique else "le" if form.feminine else "i")
    if form.feminine and form.oblique:
        return word + "i"
    if form.feminine:
        return "ziua" if word == "zi" else word + "ua" if word[-1] in "ao" else re.sub("(?<=i)e$|ă$", "", word) + "a"
    ending = "le" if word[-1] == "e" else "l" if word[-1] == "u" else "ul"
    ending = "-ul" if re.search("[wy]$|[^aeiou]{2}[^aeiou]e$|(?:site|ware|mouse|cookie)$", word) else ending
    return word + (re.sub("le?$", "lui", ending) if form.oblique else ending)


def _possible_plurals(noun: str) -> Iterator[tuple[str, Gender]]:
    """The plurals that a noun may have, each with the gender that it would show; first the one for new words."""
    feminine, neuter, masculine = Gender.FEMININE, Gender.NEUTER, Gender.MASCULINE
    if noun.endswith(("ea", "a")):
        yield noun.removesuffix("a") + "le" if noun.endswith("ea") else noun + "le", feminine
    elif noun.endswith("ie"):
        yield noun[:-2] + ("i" if noun[-3:-2] in "aeou" else "ii"), feminine
    elif noun.endswith(("ă", "e")):
        stems = stem_variants(noun[:-1])
        in_e = [stem + "e" for stem in stems if stem + "e" != noun or noun.endswith("toare")]
        in_i = [softened(stem) + "i" for stem in stems]
        in_i = [re.sub("tate$", "tăți", noun), *in_i] if noun.endswith("tate") else in_i
        prefers_i = noun.endswith(("e", "ură", "că", "gă")) and not noun.endswith("toare")
        in_i = [re.sub("are$", "ări", noun), *in_i] if noun.endswith("are") and not noun.endswith("oare") else in_i
        yield from ((plural, feminine) for plural in (in_i + in_e if prefers_i else in_e + in_i))
        yield noun[:-1] + "uri", feminine
    elif noun.endswith("iu"):
        yield from ((noun[:-1] + "i", neuter), (noun + "ri", neuter), (noun[:-1] + "i", masculine))
    else:
        stem = re.sub("(?<=[^aeiou])u$", "", noun)
        in_e = [one + "e" for one in stem_variants(stem)]
        in_e, in_uri = sorted(in_e, key=lambda one: one.endswith("tore")), noun.removesuffix("u") + "uri"
        usual = [*in_e, in_uri] if re.search("(?:[eoa]r|ent|aj|al|[ai]t|iv)$", noun) else [in_uri, *in_e]
        yield from ((plural, neuter) for plural in usual)
        yield from ((softened(one) + "i", masculine) for one in stem_variants(noun.removesuffix("u")))


@lru_cache(maxsize=1 << 14)
def plurals(noun: str) -> tuple[tuple[str, Gender], ...]:
    """For each gender that the dictionary bears out, the likeliest first: "directori" are people, "directoare" not."""
    if noun in _IRREGULAR:
        return ((_IRREGULAR[noun][0], Gender(_IRREGULAR[noun][1])),)
    if noun[-1] == "e" and is_listed(noun + "lui") and listed_lemma(noun + "a", "ro") != noun:
        plural = softened(noun[:-1]) + "i"
        return ((plural, Gender.MASCULINE) if listed_lemma(plural + "lor", "ro") == noun else (noun, Gender.NEUTER),)
    own = (noun, listed_lemma(noun, "ro"))
    # A person's noun has a feminine, whose plural looks like a neuter's.
    has_feminine = is_listed(noun + "ă") or is_listed(noun[:-1] + "are")

    def support(plural: str, gender: Gender) -> float:
        form = Form(gender is not Gender.MASCULINE, plural=True)
        lemmas = [listed_lemma(word, "ro") for word in (with_article(plural, form), plural + "lor", plural)]
        weights = (
            weight * (1 if lemma in own else 0.4) for weight, lemma in zip((2, 1, 1), lemmas, strict=True) if lemma
        )
        return sum(weights) * (0.7 if has_feminine and gender is Gender.NEUTER and plural[-1] == "e" else 1)

    ranked = sorted(_possible_plurals(noun), key=lambda one: -support(*one))
    others = (one for one in ranked if one[1] is not ranked[0][1] and support(*one) >= 2)
    return ranked[0], *islice(others, 1)


def declined(noun: str, form: Form) -> str:
    found = plurals(noun)
    plural, gender = next((one for one in found if (one[1] is not Gender.MASCULINE) == form.feminine), found[0])
    form = form._replace(feminine=is_feminine(gender, form))
    word = plural if form.plural or (form.feminine and form.oblique) else noun
    if form.definite and form.oblique and not form.plural and form.feminine and re.search("[^aeou]ie$", noun):
        word = noun  # "aplicației"
    return with_article(word, form) if form.definite else word
