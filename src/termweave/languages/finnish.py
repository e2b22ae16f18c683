"""Finnish. No dictionary can list all of a word's forms, but those that it has show the word's stems."""

import re
from collections.abc import Iterable, Iterator, Sequence

from termweave.languages.base import memoised, word_set
from termweave.languages.compounding import Compounding
from termweave.languages.dictionary import listed_forms
from termweave.languages.tokens import Token
from termweave.text.subwords import Span

# Endings are given with back vowels. A stem's consonants have a weak and a strong grade, and each case takes one.
_WEAK_CASES = word_set("n t ssa sta lla lta lle ksi tta")
_STRONG_CASES = word_set("na a ta ni si nsa mme nne")
_STRONG_PLURAL_CASES = word_set("ina ia ien iin ine")
_PLURAL_CASES_AFTER_VOWEL = word_set("ina ja ita jen iden itten ihin isiin ine")
_LONGEST_ENDING = 12  # letters, with a participle's own
_FRONT = str.maketrans("aou", "äöy")
_CLITIC = re.compile("(kin|kaan|kään|k[oö]|han|hän|p[aä])$")
# A possessive suffix, and what it may have taken the place of.
_POSSESSIVES = (
    (re.compile(r"kse(ni|si|ns[aä]|mme|nne|en)$"), "ksi"),
    (re.compile(r"(ni|si|ns[aä]|mme|nne)$"), "n"),
    (re.compile(r"(ni|si|ns[aä]|mme|nne)$"), ""),
    (re.compile(r"(?:(?<=(?:ss|st|ll|lt|tt)([aäe]))\1|(?<=[nij]([aä]))\2)n$"), ""),
)
# A dictionary form's ending, and what its singular and its plural stem have there, where no consonant changes.
_STEMS = (
    ("nen$", "se", "s"),
    ("(?<=[lnrs])([uy])t$", "ee", "e"),
    ("(?<=[uy][uy])s$", "de", "ks"),
    ("(?<=[eouyö])s$", "kse", "ks"),
    ("([aäi])s$", r"\1\1", r"\1"),
    ("(?<=t[oö])n$", "ma", "m"),
    ("in$", "ime", "im"),
    ("(?<=[ij])a$", "a", "o"),
    ("(?<=[ij])ä$", "ä", "ö"),
    ("([aä])$", r"\1", ""),
    ("e$", "ee", "e"),
    ("i$", "i", "e"),
    ("([ouyö])$", r"\1", r"\1"),
    ("$", "i", "e"),
)
_WEAKENED = (("([kpt])\\1(.)$", r"\1\2"), ("([lnr])t(.)$", r"\1\1\2"), ("(?<=[aeiouyäöh])t(.)$", r"d\1"))


def _harmonised(stem: str, endings: Iterable[str]) -> list[str]:
    """The last vowel that isn't neutral decides, but a compound's last part may have none."""
    vowels = re.sub("[^aouäöy]", "", stem)
    back = [stem + ending for ending in endings] if vowels[-1:] in ("a", "o", "u") else []
    return (
        back if re.search("[aou]", stem[-4:]) and back else [*back, *(stem + one.translate(_FRONT) for one in endings)]
    )


def _declined(
    weak: Iterable[str], strong: Iterable[str], weak_plural: Iterable[str], plural: Iterable[str]
) -> list[str]:
    forms = [form for stem in weak for form in _harmonised(stem, _WEAK_CASES)]
    forms += (form for stem in strong for form in _harmonised(stem, [*_STRONG_CASES, stem[-1] + "n", "seen"]))
    forms += (form for stem in weak_plural for form in _harmonised(stem + "i", _WEAK_CASES - {"t"}))
    for stem in plural:
        forms += _harmonised(stem, _PLURAL_CASES_AFTER_VOWEL if stem[-1] in "aeiouyäö" else _STRONG_PLURAL_CASES)
    return forms


def _declined_by_rule(word: str) -> list[str]:
    pattern, *endings = next(row for row in _STEMS if re.search(row[0], word))
    singular, plural = (re.sub(pattern, ending, word, count=1) for ending in endings)
    weak = [
        [next((re.sub(*rule, stem) for rule in _WEAKENED if re.search(rule[0], stem)), stem)]
        for stem in (singular, plural)
    ]
    partitives = _harmonised(plural if word.endswith("nen") else word, ["ta"])
    return [word, *partitives, *_declined(weak[0], [singular], weak[1], [plural])]


def _stems(forms: Iterable[str], ending: str) -> set[str]:
    return {found[1] for form in forms if (found := re.fullmatch(f"(..+?)(?:{ending})", form))}


class Finnish(Compounding):
    @memoised
    def _without_suffixes(self, word: str) -> tuple[str, ...]:
        """What a word may be without its clitic and its possessive suffix."""
        words = dict.fromkeys([word, _CLITIC.sub("", word)])
        bare = [pattern.sub(ending, one) for one in words for pattern, ending in _POSSESSIVES]
        return tuple(one for one in dict.fromkeys([*words, *bare]) if one != word and len(one) > 3)

    def _lemmas(self, word: str, listed: list[str]) -> Iterable[str]:
        return super()._lemmas(word, listed or [*dict.fromkeys(self._unlisted_lemmas(word.lower()))])

    def _unlisted_lemmas(self, word: str) -> Iterator[str]:
        """Those of the listed words that begin as this one does, if it is among their forms."""
        bare = self._without_suffixes(word)
        yield from filter(None, map(self.listed, bare))
        stems = (word[:cut] for cut in range(len(word) - 1, max(2, len(word) - _LONGEST_ENDING), -1))
        similar = {self.listed(form) for stem in stems for form in _harmonised(stem, ("", "a", "n", "ssa", "tu", "ut"))}
        yield from sorted(one for one in similar if one and not self.relatives(one).isdisjoint((word, *bare)))

    def _unlisted_forms(self, word: str) -> Iterator[str]:
        word = word.lower()
        if len(word) < 3 or not word.isalpha():
            return
        forms = listed_forms(word, self.code)
        if _stems(forms, "isivat|isivät|kaamme|käämme"):
            yield from self._verb_forms(word, forms)
            return
        weak, weak_plural = _stems(forms, "(?<!i)(?:ll[aäe]|ss[aä])"), _stems(forms, "i(?:ll[aäe]|ss[aä])")
        strong, plural = _stems(forms, "(?<!i)n[aä]|(?<!i)ns[aä]"), _stems(forms, "in[aä]|ineen")
        yield from _declined(weak, strong, weak_plural, plural)
        yield from _declined_by_rule(word)

    def _verb_forms(self, verb: str, forms: Sequence[str]) -> Iterator[str]:
        """Participles and infinitives decline. A finite form may be listed under a noun of the same spelling."""
        stems = _stems(forms, "(?<!i)v[aä]t|(?<!tt[aä])m[aä](?:ss[aä]|t[oö]n)|(?<=[lnrs]e)tte")
        passives = _stems(forms, "(?<=t)(?:iin|[aä]isiin)")
        nominals = [one for stem in stems for one in _harmonised(stem, ["va", "ma", "minen"])]
        nominals += (one for stem in passives for one in _harmonised(stem, ["u", "ava"]))
        nominals += (one for stem in _stems(forms, "(?<=[lnrs])e(?:vat|vät|mme)") for one in _harmonised(stem, ["ut"]))
        yield from (form for nominal in nominals for form in _declined_by_rule(nominal))
        yield from (*stems, *(stem + stem[-1] for stem in stems), *_stems(forms, "(?<=i)v[aä]t|mme"))
        yield from (stem + ending for stem in _stems(forms, "mme|tte") for ending in "nt")
        yield from _harmonised(verb[:-1], ["essa", "en", "aksi"])

    def find(self, term: Sequence[str], tokens: Sequence[Token], inflect: bool, keep_case: bool) -> Iterator[Span]:
        yield from super().find(term, tokens, inflect, keep_case)
        if inflect:
            endings = tuple(self.relatives(term[-1]))
            bare = [self._as_form(token, endings) for token in tokens]
            yield from super().find(term, bare, inflect, keep_case) if bare != list(tokens) else ()

    def _as_form(self, token: Token, forms: tuple[str, ...]) -> Token:
        text = next((one for one in self._without_suffixes(token.text) if one.casefold().endswith(forms)), token.text)
        return token._replace(text=text)
