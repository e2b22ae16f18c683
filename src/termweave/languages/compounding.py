"""Languages that write a compound as one word, and may part a verb from its particle."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from termweave.languages.base import memoised, word_set
from termweave.languages.dictionary import listed_forms
from termweave.languages.inflecting import LONGEST_WORD, Inflecting
from termweave.languages.tokens import Token, takes_any_case
from termweave.text.subwords import Span

_SHORTEST_PART = 3
_SHORT = 4  # a term of so few letters occurs by chance in many words
_PARTICLE_REACH = 40  # tokens


@lru_cache(maxsize=1 << 10)
def _shapes(forms: frozenset[str], stems: frozenset[str]) -> tuple[list[str], re.Pattern[str]]:
    """What a compound may hold of a term, longest first, and a quick test of whether it can hold any."""
    shapes = sorted((shape for shape in forms | stems if len(shape) >= _SHORTEST_PART), key=len, reverse=True)
    return shapes, re.compile("|".join({re.escape(shape[:_SHORTEST_PART]) for shape in shapes}))


class Compounding(Inflecting):
    hyphenates_compounds = True
    links: tuple[str, ...] = ("",)  # what may stand between the parts of a compound
    affixes: frozenset[str] = frozenset()  # they look like words, but derive a new word instead of compounding
    particles: frozenset[str] = frozenset()  # of separable verbs
    conjunctions: frozenset[str] = frozenset()  # that may follow a particle at the end of its clause
    endings: tuple[str, ...] = ()  # the regular ones, since the dictionary lacks many a word's forms

    @memoised
    def relatives(self, word: str) -> frozenset[str]:
        return super().relatives(word) | {form.casefold() for form in self._unlisted_forms(word)}

    @memoised
    def readings(self, word: str) -> frozenset[str]:
        """Every word of a source is read, so its unlisted forms are left to `is_form_of`, which few words reach."""
        stems = (word.removesuffix(ending) for ending in self.endings if len(word) - len(ending) > _SHORT)
        return super().relatives(word) | {form.casefold() for form in (*stems, *self.lemmas(word))}

    def is_form_of(self, term: Sequence[str], written: Sequence[str], is_noun: bool) -> bool:
        unlisted = map(str.casefold, self._unlisted_forms(term[0]))
        return super().is_form_of(term, written, is_noun) or written[0].casefold() in unlisted

    def _unlisted_forms(self, word: str) -> Iterator[str]:
        """Forms that the dictionary lacks, or has under another lemma. A short word's are too often other words."""
        word = self.listed_spelling(word) or word
        for form in (word + ending for ending in self.endings if len(word) > _SHORT and word.isalpha()):
            lemma = self.listed(self.listed_spelling(form) or form)
            is_stray = lemma == form and form.islower() and not listed_forms(form, self.code)
            if lemma is None or is_stray or not self.listed(word) or self.listed(lemma) == word:
                yield form

    def is_word(self, word: str) -> bool:
        if super().is_word(word):
            return True
        parts = self.split_head(word)
        return parts is not None and self.is_modifier(parts[0].lower())

    def split_head(self, word: str) -> tuple[str, str] | None:
        for cut in range(_SHORTEST_PART - 1, len(word) - _SHORTEST_PART + 1) if len(word) <= LONGEST_WORD else ():
            start, head = word[:cut], word[cut:].lower()
            if self.capitalises_nouns and word[0].isupper() and (len(head) < 7 or self.listed(head.capitalize())):
                head = head.capitalize()  # a noun, unless a long adjective fits: "Benutzerdefiniert"
            # A short word ends many an unrelated one, so it counts only after another word.
            if self.listed(head) and (len(head) > _SHORT or self.is_modifier(start.lower())):
                return start, head
        return None

    @memoised
    def is_modifier(self, text: str) -> bool:
        """Whether lower-case `text` can begin a compound: words or verb stems, with their links."""
        if text in self.affixes:
            return False
        if any(self._is_part(text.removesuffix(link)) for link in self.links if text.endswith(link)):
            return True
        is_stem = len(text) > _SHORTEST_PART and any(self.listed_spelling(text + ending) for ending in ("e", "en"))
        return is_stem or self._joins_two(text, self.is_modifier)

    @memoised
    def is_head(self, text: str) -> bool:
        """Whether lower-case `text` can end a compound."""
        return self._is_part(text) or self._joins_two(text, self.is_head)

    def _is_part(self, text: str) -> bool:
        return len(text) >= _SHORTEST_PART and text not in self.affixes and self.listed_spelling(text) is not None

    def _joins_two(self, text: str, is_second: Callable[[str], bool]) -> bool:
        cuts = range(_SHORTEST_PART + 1, len(text) - _SHORTEST_PART)
        return any(is_second(text[cut:]) and self.is_modifier(text[:cut]) for cut in cuts)

    def split_particle(self, verb: str) -> tuple[str, str] | None:
        """A separable verb as its particle and its plain verb: "anlegen" is "an" and "legen"."""
        for particle in sorted(filter(verb.startswith, self.particles), key=len, reverse=True):
            rest = verb.removeprefix(particle)
            if len(rest) > _SHORTEST_PART and rest.endswith("n") and self.listed(rest):
                return particle, rest
        return None

    def find(self, term: Sequence[str], tokens: Sequence[Token], inflect: bool, keep_case: bool) -> Iterator[Span]:
        yield from super().find(term, tokens, inflect, keep_case)
        if len(term) == 1 and takes_any_case(term[0]):
            yield from self._in_compounds(term[0], tokens, inflect)
        if self.particles and inflect:
            yield from self._split_verbs(term, tokens)

    def _in_compounds(self, term: str, tokens: Sequence[Token], inflect: bool) -> Iterator[Span]:
        """The span holds only the term's part of the compound."""
        forms = self.relatives(term) if inflect else frozenset({term.casefold()})
        stems = self._compounding_forms(term) if inflect else forms
        shapes, beginnings = _shapes(forms, stems)
        for token in tokens:
            word = token.text.lower()
            if (folded := word.casefold()) in stems and folded == term.casefold() + "s":  # "Rechnungs- und Lieferdatum"
                yield token.start, token.end
            if folded in forms or not len(term) + 2 < len(word) <= LONGEST_WORD or not beginnings.search(folded):
                continue
            for shape in shapes:
                if (place := folded.find(shape)) < 0:
                    continue
                # Folding makes two letters of ß, so places in the folded word are mapped back.
                places = [index for index, letter in enumerate(word) for _ in letter.casefold()]
                start, end = places[place], places[place + len(shape) - 1] + 1
                if end == len(word):
                    fits = shape in forms and not self.is_homograph(term, token.text)
                else:
                    fits = shape in stems and self.is_head(word[end:])
                if fits and (not start or self._begins_compound(word[:start], word[start:], len(shape))):
                    intact = len(word) == token.end - token.start
                    yield (token.start + start, token.start + end) if intact else (token.start, token.end)
                    break

    @memoised
    def _compounding_forms(self, term: str) -> frozenset[str]:
        """How a word may look before another: "Konto", "Konten", "Rechnungs", "Farb", "Lese"."""
        found = {*self.word_forms(term), *(term + link for link in self.links)}
        if len(term) > _SHORT:
            found |= {term.removesuffix("e"), *([term.removesuffix("en")] if term.islower() else [])}
        return frozenset(form.casefold() for form in found)

    def _begins_compound(self, start: str, rest: str, term_length: int) -> bool:
        if term_length > _SHORT:
            return self.is_modifier(start) or (len(start) > _SHORT and term_length > _SHORT + 2)
        # "Neustart" holds "Start", and so not "Art".
        longer = any(self.is_head(start[cut:] + rest) and self.is_modifier(start[:cut]) for cut in (-2, -1))
        return len(start) > 3 and self.is_modifier(start) and not (longer and not start.endswith("s"))

    def _split_verbs(self, term: Sequence[str], tokens: Sequence[Token]) -> Iterator[Span]:
        """From the verb to what follows it at the clause's end: "legen Sie ... an", "laden Sie ... neu"."""
        *tail, verb = (word.lower() for word in term)
        if not verb.endswith("n") or (tail and not term[-1].islower()):
            return
        if split := self.split_particle(verb):
            tail, verb = [*tail, split[0]], split[1]
        forms, texts = self.relatives(verb), [*(token.text.lower() for token in tokens), "."]
        for first in (index for index, token in enumerate(tokens) if tail and token.text.casefold() in forms):
            for place in range(first + 1, min(first + _PARTICLE_REACH, len(tokens))):
                end = place + len(tail)
                if texts[place:end] == tail and (texts[end] in self.conjunctions or texts[end] in ".!?;:,)"):
                    yield tokens[first].start, tokens[end - 1].end
                    break
                if texts[place] in ".!?;:" and place + 1 < len(tokens) and tokens[place + 1].start > tokens[place].end:
                    break


class Nordic(Compounding):
    links = ("", "s", "e")
    endings = tuple(
        ending + case
        for ending in ("", *["a", "e", "n", "t", "en", "et", "er", "ar", "na", "erna", "arna", "ene"])
        for case in ("", "s")
    )

    def _unlisted_forms(self, word: str) -> Iterator[str]:
        """A participle is listed as a verb's form, and as the lemma of its other forms."""
        yield from super()._unlisted_forms(word)
        for form in listed_forms(word.lower(), self.code):
            yield from listed_forms(form, self.code) if len(form) > len(word) and form[-1] in "dtn" else ()


class Luxembourgish(Compounding):
    links = ("", "s", "en")


class Dutch(Compounding):
    links = ("", "s", "e", "en")
    affixes = word_set("aan bij her ont uit ver voor baar heid ing lijk loos schap")
    particles = word_set("aan af bij door in mee na neer om op over samen terug toe uit vast voor vrij weer weg")
    conjunctions = word_set("en of als")

    def _paradigm(self, word: str) -> list[str]:
        """The dictionary lists diminutives as forms."""
        forms = super()._paradigm(word)
        return [form for form in forms if len(form) < len(word) + 2 or not re.search("(je|ke|ie)s?$", form)]

    def _phrase_forms(self, words: list[str]) -> Iterator[list[str]]:
        """An adjective hardly changes before its noun."""
        return self._inflected_at(words, len(words) - 1)
