"""The inflection of single words. `language` is a bare code such as "de" throughout."""

import re
from collections.abc import Iterable
from functools import lru_cache

from termweave.languages.compounds import LONGEST_WORD, listed_spelling, split_head
from termweave.languages.dictionary import has_dictionary, listed_forms, listed_lemma

ADJECTIVE_ENDINGS = ("e", "en", "er", "es", "em")  # German

# The regular plural, for words that the dictionary lacks: the first pattern that fits gives it.
_PLURALS = {
    "en": (("(?<=[^aeiou])y$", "ies"), ("(s|x|z|ch|sh)$", r"\1es"), ("$", "s")),
    "fr": (("([sxz])$", r"\1"), ("(au|eu)$", r"\1x"), ("al$", "aux"), ("$", "s")),
    "es": (("([sx])$", r"\1"), ("z$", "ces"), ("ón$", "ones"), ("([dlnr])$", r"\1es"), ("$", "s")),
    "pt": (("([sx])$", r"\1"), ("ão$", "ões"), ("m$", "ns"), ("(?<=[aou])l$", "is"), ("([rz])$", r"\1es"), ("$", "s")),
    "it": (("([cg])a$", r"\1he"), ("a$", "e"), ("i?o$|e$", "i")),
    "de": (("(ung|heit|keit|schaft|ion|tät)$", r"\1en"), ("e$", "en"), ("([sxzß])$", r"\1"), ("$", "s")),
}
_PLURALS |= {"ca": _PLURALS["fr"][:1] + _PLURALS["fr"][-1:], "gl": _PLURALS["es"]}


def regular_plural(word: str, language: str) -> str:
    rules = (rule for rule in _PLURALS.get(language, ()) if re.search(rule[0], word))
    return re.sub(*rule, word, count=1) if (rule := next(rules, None)) else word


def adjective_stem(word: str) -> str | None:
    """The stem of a German adjective or participle, with or without its ending; None for any other word."""
    word = word.lower()
    stems = [word.removesuffix(ending) for ending in ADJECTIVE_ENDINGS if word.endswith(ending)]
    declined = (stem for stem in (word, *stems) if listed_lemma(stem + "em", "de") or listed_lemma(stem + "es", "de"))
    return next((stem for stem in declined if len(stem) > 2), None)


@lru_cache(maxsize=1 << 13)
def word_forms(word: str, language: str) -> tuple[str, ...]:
    """The word, then the forms that it may be written in, shortest first, in its own casing."""
    start, hyphen, last = word.rpartition("-")
    if hyphen:
        return tuple(start + hyphen + form for form in word_forms(last, language))
    if not 2 < len(word) <= LONGEST_WORD or word[1:] != word[1:].lower() or re.search(r"[\d!-/:-@\[-`{-~]", word):
        return (word,)  # codes, and names such as "iPhone", don't inflect
    if listed := listed_spelling(word, language):
        found = _german_forms(listed) if language == "de" else _listed_family(listed, language)
        if not found and language != "de" and listed_lemma(listed, language) == listed and listed.islower():
            found = [plural] if listed_lemma(plural := regular_plural(listed, language), language) else []
    elif parts := split_head(word, language):
        found = [parts[0] + form.lower() for form in word_forms(parts[1], language)]
    else:
        found = [regular_plural(word, language)] if language != "de" or word[0].isupper() else []
    return _unique(word, (form[0].upper() + form[1:] if word[0].isupper() else form.lower() for form in found))


def _unique(word: str, others: Iterable[str]) -> tuple[str, ...]:
    return (word, *sorted(set(others) - {word}, key=lambda form: (len(form), form)))


def _listed_family(word: str, language: str) -> list[str]:
    """A lemma's forms. A word that is itself inflected keeps what it has: a plural stays a plural."""
    lemma = listed_lemma(word, language) or word
    found = list(listed_forms(word, language))
    if language == "nl":  # diminutives are listed as forms
        found = [form for form in found if len(form) < len(word) + 2 or not re.search("(je|ke|ie)s?$", form)]
    if lemma != word:
        stem = word if language in ("de", "en") or word[-1] in "sx" else word[: max(3, len(word) - 2)]
        found += [form for form in listed_forms(lemma, language) if form.startswith(stem)]
    return [
        form
        for form in found
        if form[0].isupper() == word[0].isupper() and form[1:] == form[1:].lower() and not re.search("['’. -]", form)
    ]


def _german_forms(word: str) -> list[str]:
    stem = adjective_stem(word)
    found = _listed_family(word, "de")
    # Comparatives are left out: they say something else than the term.
    if stem and (word + "m" in found or stem.capitalize() + "em" in found or (word.islower() and word[-2:] != "en")):
        return [stem + ending for ending in ADJECTIVE_ENDINGS]
    if word.islower():
        if stem and not any(form.endswith("t") for form in found):
            return [stem + ending for ending in ADJECTIVE_ENDINGS]
        # Left out: the subjunctive and the past of "du" and "ihr", which would crowd out the useful forms.
        present = word[:-2] + ("t" if word[:-2] + "t" in found else "et")
        return [form for form in found if form == present or not re.search("(est|et|tst)$", form) or "ge" in form[:-5]]
    if listed_lemma(word, "de") == word and all(form.endswith("s") or form == word + "e" for form in found):
        # No plural is listed: it may stand under another lemma, or follow from the compound's head.
        found += [word + ending for ending in ("en", "n", "s") if listed_lemma(word + ending, "de")]
        if not found and (parts := split_head(word, "de")) and len(parts[1]) > 4:
            return [parts[0] + form.lower() for form in word_forms(parts[1], "de")]
    # An -e is the archaic dative singular if the plural has an umlaut, or if no dative plural in -en goes with it.
    has_umlaut = any(not form.startswith(word) and re.search("[äöü]", form.lower()) for form in found)
    if word + "e" in found and (has_umlaut or word + "en" not in found):
        return [form for form in found if form not in (word + "e", word + "en")]
    return found


@lru_cache(maxsize=1 << 14)
def lemmas(word: str, language: str) -> tuple[str, ...]:
    """The dictionary forms that a word may come from, the likeliest first; none if it can't be analysed."""
    if len(word) > LONGEST_WORD or not has_dictionary(language):
        return ()
    spellings = (word, word.lower(), word.capitalize()) if language == "de" else (word.lower(), word.capitalize())
    found = [lemma for text in spellings if (lemma := listed_lemma(text, language))]
    if language == "en":
        found += _english_stems(word.lower(), known=bool(listed_lemma(word.lower(), language)))
    elif found:
        found += filter(None, [listed_lemma(lemma, language) for lemma in found])
    elif parts := split_head(word, language):
        found = [parts[0] + lemma.lower() for lemma in lemmas(parts[1], language)]
    else:
        singulars = (word[:-cut] for cut in (1, 2) if len(word) > cut + 2)
        found = [singular for singular in singulars if regular_plural(singular, language) == word]
    return tuple(dict.fromkeys(found))


def _english_stems(word: str, known: bool) -> list[str]:
    """What the regular endings leave. The dictionary lists "leaves" under one lemma only, and "building" under none."""
    singulars = [stem for stem in (word[:-1], word[:-2], word[:-3] + "y") if regular_plural(stem, "en") == word]
    singulars += [word[:-3] + "f", word[:-3] + "fe"] if word.endswith(("lves", "eaves", "ives")) else []
    verbs = []
    if (stem := re.sub("(ed|ing)$", "", word)) != word and len(stem) > 2:
        verbs = [stem + "e", stem, *([stem[:-1]] if stem[-1] == stem[-2] else []), re.sub("i$", "y", stem)]
    if not known:
        return [stem for stem in singulars + verbs if len(stem) > 2]
    # A listed word that is its own lemma, such as "news", only looks like a plural.
    singulars = singulars if listed_lemma(word, "en") != word else []
    verbs = [verb for verb in verbs if is_english_verb(verb)][:1] if listed_lemma(word, "en") == word else []
    return [stem for stem in singulars if len(stem) > 2 and listed_lemma(stem, "en")] + verbs


def is_english_verb(word: str) -> bool:
    if listed_lemma(word, "en") != word:
        return False
    participles = (word + "ing", word + word[-1] + "ing")
    has_past = any(form.endswith(("ed", "ing")) for form in listed_forms(word, "en"))
    return has_past or any(listed_lemma(form, "en") for form in participles)


@lru_cache(maxsize=1 << 13)
def relatives(word: str, language: str) -> frozenset[str]:
    """Every form that shares a lemma with the word, case-folded. Wider than `word_forms`: for reading, not writing."""
    found = set(word_forms(word, language))
    listed = listed_spelling(word, language)
    if listed is None and (parts := split_head(word, language)):
        found |= {parts[0] + form for form in relatives(parts[1], language)}
    elif listed:
        lemma = listed_lemma(listed, language) or listed
        found |= {lemma, *listed_forms(lemma, language), *listed_forms(listed, language)}
    is_infinitive = word.endswith("n") and listed_lemma(word.lower(), language) == word.lower()
    if language == "de" and is_infinitive and found <= {word, word + "s"}:  # a menu's "Öffnen" is the verb
        found |= set(listed_forms(word.lower(), language))
    if language == "de" and (listed or word).islower():  # participles decline as adjectives do
        participles = [form for form in (*found, word + "d") if form.endswith(("t", "nd")) or "ge" in form[:-3].lower()]
        found |= {form + ending for form in participles for ending in ("", *ADJECTIVE_ENDINGS)}
    return frozenset(form.casefold() for form in found)
