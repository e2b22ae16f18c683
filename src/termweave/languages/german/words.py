"""German words: their forms as the dictionary has them, and how to find them in a text."""

import re
from collections.abc import Iterator, Sequence

from termweave.languages.base import memoised, word_set
from termweave.languages.compounding import Compounding
from termweave.languages.dictionary import listed_forms
from termweave.languages.grammar import Use
from termweave.languages.tokens import opens_clause

ADJECTIVE_ENDINGS = ("e", "en", "er", "es", "em")
# The endings that an adjective can take before a singular noun, by the ending that shows the noun's gender.
_SINGULAR_ENDINGS = {"es": ("es", "e", "en", "em"), "er": ("er", "e", "en", "em"), "e": ("e", "en", "er")}


class GermanWords(Compounding):
    capitalises_nouns = True
    plurals = (
        ("^[^A-ZÄÖÜ]", r"\g<0>"),
        ("(ung|heit|keit|schaft|ion|tät)$", r"\1en"),
        ("e$", "en"),
        ("(?<![sxzß])$", "s"),
    )
    links = ("", "s", "es", "n", "en")
    affixes = word_set(
        "auf aus bei dar durch ein ent her hin miss mit nach ver vor über wider zer "
        "bar bare baren chen haft heit innen isch keit lein lich ling los nis sam schaft schaften ung "
        "ende enden ender endes ern est ten ter tes"
    )
    particles = word_set(
        "ab an auf aus bei bereit dar durch ein fehl fern fertig fest fort frei gegenüber her herab heran heraus "
        "herein herunter hervor hin hinauf hinaus hinein hinunter hinzu hoch los mit nach nieder offen sicher statt "
        "teil um unter über voraus vor vorbei wahr weg weiter wieder wiederher zu zurück zusammen zwischen"
    )
    endings = (*ADJECTIVE_ENDINGS, "n", "s")
    conjunctions = word_set("und oder bzw sowie wie als")
    function_words = word_set(
        "der die das den dem des ein eine einen einem einer eines kein keine dieser diese dieses diesem diesen "
        "alle jede jeder ich du er sie es wir ihr ihre ihren ihrer sich und oder aber wenn dass als wie ob nicht "
        "nur auch in im an am auf aus bei mit nach von vom vor zu zum zur für über unter um durch ohne bis "
        "ist sind war wird werden wurde wurden sein hat haben kann können muss müssen soll bitte"
    )

    def adjective_stem(self, word: str) -> str | None:
        """The stem of an adjective or participle, with or without its ending; None for any other word."""
        word = word.lower()
        stems = [word, *(word.removesuffix(ending) for ending in ADJECTIVE_ENDINGS if word.endswith(ending))]
        return next((s for s in stems if len(s) > 2 and (self.listed(s + "em") or self.listed(s + "es"))), None)

    def _kept_stem(self, inflected: str) -> str:
        return inflected

    def _paradigm(self, word: str) -> list[str]:
        stem, found = self.adjective_stem(word), super()._paradigm(word)
        # Comparatives are left out: they say something else than the term.
        is_verb = word[-2:] == "en" and any(form.endswith("t") for form in found)
        if stem and (word + "m" in found or stem.capitalize() + "em" in found or (word.islower() and not is_verb)):
            return [stem + ending for ending in ADJECTIVE_ENDINGS]
        if word.islower():
            # Left out: the subjunctive and the past of "du" and "ihr", which would crowd out the useful forms.
            present = word[:-2] + ("t" if word[:-2] + "t" in found else "et")
            return [
                form for form in found if form == present or not re.search("(es|e|ts)t$", form) or "ge" in form[:-5]
            ]
        if self.listed(word) == word and all(form.endswith("s") or form == word + "e" for form in found):
            # No plural is listed: it may stand under another lemma, or follow from the compound's head.
            found += [word + ending for ending in ("en", "n", "s") if self.listed(word + ending)]
            if not found and (parts := self.split_head(word)) and len(parts[1]) > 4:
                return [parts[0] + form.lower() for form in self.word_forms(parts[1])]
        # An -e is the archaic dative singular if the plural has an umlaut, or if no dative plural in -en goes with it.
        has_umlaut = any(not form.startswith(word) and re.search("[äöü]", form.lower()) for form in found)
        if word + "e" in found and (has_umlaut or word + "en" not in found):
            return [form for form in found if form not in (word + "e", word + "en")]
        return found

    @memoised
    def relatives(self, word: str) -> frozenset[str]:
        found, small = set(super().relatives(word)), word.lower()
        if word.endswith("n") and self.listed(small) == small and found <= {word.casefold(), word.casefold() + "s"}:
            found |= {form.casefold() for form in listed_forms(small, self.code)}  # a menu's "Öffnen" is the verb
        if (self.listed_spelling(word) or word).islower():  # participles decline as adjectives do
            participles = [form for form in (*found, small + "d") if form.endswith(("t", "nd")) or "ge" in form[:-3]]
            found |= {form.casefold() + ending for form in participles for ending in ("", *ADJECTIVE_ENDINGS)}
        return frozenset(found)

    def _unlisted_forms(self, word: str) -> Iterator[str]:
        derived = word + ("s" if word.islower() else "er")  # "bereits", "Aufrufer"
        if not word.endswith("en"):
            yield from (form for form in super()._unlisted_forms(word) if form != derived)
        if not word.islower():
            return
        if split := self.split_particle(word):
            particle, verb = split
            forms = (particle + form for form in (*self.relatives(verb), "zu" + verb))
            yield from (form for form in forms if not self.listed(form.capitalize()))  # "Zugriff" is a noun
        # The weak verb's "vermisst" is listed as an adjective, and a new verb isn't listed at all.
        stem = re.sub("(?<=e[lr])n$|en$", "", word)
        past = stem + ("et" if re.search("([dt]|[^aeiouäöülrhmn][mn]|chn)$", stem) else "t")
        if stem != word and len(stem) > 3 and (self.listed(past + "e") in (word, past) or not self.listed(word)):
            yield from (past, "ge" + past, stem + "e")

    def is_homograph(self, term: str, word: str) -> bool:
        """The verb "speichern" is spelled like a form of the noun "Speicher"."""
        if not (term[0].isupper() and word.islower()) or word == term.lower():
            return False
        return self.listed(term) is not None and self.listed(word) not in (None, term.lower())

    def use_of(self, words: Sequence[str], first: int, last: int, inflected: bool) -> Use:
        if opens_clause(words[first - 1] if first else "") and first == last and self.listed(words[last].lower()):
            return Use.VERB if "Sie" in words[last + 1 : last + 2] else Use.UNCLEAR
        if any(word[0].isupper() for word in words[first : last + 1]):
            return Use.NOUN
        return Use.VERB if self.listed(words[last]) else Use.UNKNOWN

    def _phrase_forms(self, words: list[str]) -> Iterator[list[str]]:
        """Adjectives agree with the noun after them. Without a noun, or with a verb last, the last word inflects."""
        nouns = [
            index
            for index, word in enumerate(words)
            if word[0].isupper() and (index or not self.adjective_ending(word))
        ]
        head = nouns[0] if nouns and not (words[-1].islower() and words[-1].endswith("n")) else len(words) - 1
        while head + 1 in nouns:
            head += 1
        adjectives = {
            index: ending for index, word in enumerate(words[:head]) if (ending := self.adjective_ending(word))
        }
        if head not in nouns or not adjectives:
            yield from self._inflected_at(words, head)
            return
        noun, *inflected = self.word_forms(words[head])
        given = adjectives[max(adjectives)]
        for form in (noun, *inflected):
            if form == noun:
                endings = _SINGULAR_ENDINGS.get(given, ADJECTIVE_ENDINGS)
            elif given != "e" and len(inflected) > 1 and form.endswith(("s", "ern", "eln")):
                endings = ("en",)  # the genitive singular or the dative plural
            else:
                endings = ("en",) if form[:-1] in inflected else ("e", "en", "er")
            for ending in endings:
                before = [w.removesuffix(adjectives[i]) + ending if i in adjectives else w for i, w in enumerate(words)]
                yield [*before[:head], form, *words[head + 1 :]]

    def adjective_ending(self, word: str) -> str | None:
        """The ending of a declined adjective. A long word in lower case is taken for one."""
        ending = next((ending for ending in ADJECTIVE_ENDINGS if word.endswith(ending)), "")
        declined = self.adjective_stem(word.removesuffix(ending)) or (word.islower() and len(word) > 6)
        return ending if ending and declined else None
