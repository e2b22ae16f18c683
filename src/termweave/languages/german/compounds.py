"""Finds the part of a German compound that a term replaces, and joins the term to the other parts."""

import re
from dataclasses import dataclass, replace

from termweave.languages.casing import capitalised
from termweave.languages.german.clauses import SUBJECTS, Words
from termweave.languages.german.declension import Nouns
from termweave.languages.german.words import GermanWords
from termweave.languages.grammar import Slot
from termweave.text.subwords import Span

_SHORTEST = 3


@dataclass(frozen=True, slots=True)
class Compound:
    span: Span
    before: str = ""  # with its linking element or hyphen
    own: str = ""  # the part that goes, if it is only a part
    after: str = ""
    plain: bool = True  # the term is one ordinary word, and needs no hyphen

    def joined(self, term: str) -> str:
        before, after = self.before, self.after
        if (before or after) and " " in term:
            term = term.replace(" ", "-")
        if before and not before.endswith("-"):
            before, term = (before, term[0].lower() + term[1:]) if self.plain else (before + "-", term)
        if after and not after.startswith("-"):
            after = after[0].lower() + after[1:] if self.plain else "-" + capitalised(after)
        return before + term + after


def compound_at(slot: Slot, words: Words, lexicon: GermanWords, nouns: Nouns) -> Compound | None:
    """None where the words translate more than the term, and can't be divided."""
    is_plain = slot.term[1:].islower() and slot.term.isalpha() and not slot.exact and lexicon.is_word(slot.term)
    (start, _), word, whole = slot.span, slot.text[slice(*slot.span)], Compound(slot.span, plain=is_plain)
    if not slot.native:
        whole = _around_term(whole, word, slot, lexicon)
    elif any(slot.joined):
        cuts = [
            (first, last)
            for first in (range(1, len(word)) if slot.joined[0] else [0])
            for last in (range(first + 1, len(word)) if slot.joined[1] else [len(word)])
            if _is_cut(word, first, lexicon) and _is_cut(word, last, lexicon) and len(word[first:last].strip("-")) > 1
        ]
        if not cuts or " " in word:
            return None

        def contrast(cut: Span) -> tuple[float, int]:
            rest = [(start + a, start + b) for a, b in ((0, cut[0]), (cut[1], len(word))) if a < b]
            is_hyphen = any(word[max(place - 1, 0) : place + 1].count("-") for place in cut)
            share = slot.share((start + cut[0], start + cut[1])) - max(map(slot.share, rest))
            parts = filter(None, (word[: cut[0]], word[slice(*cut)], word[cut[1] :]))
            listed = sum(lexicon.listed(capitalised(part.strip("-"))) is not None for part in parts)
            return round(
                share
                + 0.3 * is_hyphen
                + 0.1 * listed
                + 0.03 * min(len(word[slice(*cut)]), len(word) - cut[1] + cut[0], 5),
                2,
            ), cut[1]

        first, last = max(cuts, key=contrast)
        first, last = first + (word[first] == "-"), last - (word[last - 1] == "-")
        whole = replace(whole, before=word[:first], own=word[first:last], after=word[last:])
    if " " in slot.term and not all(part[0].isupper() for part in slot.term.split()):
        return None if whole.before or whole.after else whole
    return _with_neighbours(whole, slot, words, lexicon, nouns)


def _around_term(whole: Compound, word: str, slot: Slot, lexicon: GermanWords) -> Compound:
    shapes = {*lexicon.forms(slot.term), *(slot.term + link for link in ("s", "n", "en"))}
    pattern = "|".join(map(re.escape, sorted(shapes, key=len, reverse=True)))
    found = re.search(rf"(?i)(?:{pattern})(?=$|-|\w{{{_SHORTEST}}})", word)
    if found and word[found.end() :][:1].isalpha() and not lexicon.is_head(word[found.end() :].lower()):
        found = re.search(rf"(?i){re.escape(slot.term)}(?=\w{{{_SHORTEST}}})", word)
    return replace(whole, before=word[: found.start()], own=found[0], after=word[found.end() :]) if found else whole


def _is_cut(word: str, place: int, lexicon: GermanWords) -> bool:
    if place in (0, len(word)) or "-" in word[place - 1 : place + 1]:
        return True
    before, after = word[:place].rpartition("-")[2].lower(), word[place:].partition("-")[0].lower()
    return min(len(before), len(after)) >= _SHORTEST and lexicon.is_modifier(before) and lexicon.is_head(after)


def _with_neighbours(whole: Compound, slot: Slot, words: Words, lexicon: GermanWords, nouns: Nouns) -> Compound:
    """Nouns that stand side by side, as they do in the source, become one word."""
    own = words.within(slot.span)

    def is_noun(index: int, source_neighbour: Span | None) -> bool:
        word = words[index]
        if not source_neighbour or index not in words.within(source_neighbour) or word in SUBJECTS:
            return False
        is_other_word = words.opens(index) and lexicon.listed(word.lower()) and not nouns.is_plural(word)
        return (
            word.istitle()
            and word.isalpha()
            and lexicon.lemma(word)[0].isupper()
            and lexicon.is_word(word)
            and not is_other_word
        )

    if is_noun(index := own.start - 1, slot.beside[0]) and not whole.before:
        before = nouns.as_modifier(lexicon.lemma(words[index]), None)
        whole = replace(
            whole, span=(words.spans[index][0], whole.span[1]), before=before, own=whole.own or words[own[-1]]
        )
    if is_noun(index := own.stop, slot.beside[1]) and not whole.after and slot.joined[1] is False and not slot.native:
        whole = replace(whole, span=(whole.span[0], words.spans[index][1]), after=words[index])
    return whole
