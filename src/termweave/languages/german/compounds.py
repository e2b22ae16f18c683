"""Finds the part of a German compound that a term replaces, and joins the term to the other parts."""

import re
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from termweave.languages.casing import capitalised
from termweave.languages.german.clauses import Words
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
    # A new compound would be hard to read inside a longer one.
    is_plain = not slot.exact and _joins_plainly(slot.term, lexicon, nouns) and bool(lexicon.listed(slot.term))
    (start, _), word, whole = slot.span, slot.text[slice(*slot.span)], Compound(slot.span, plain=is_plain)
    if not slot.native:
        whole = _around_term(whole, word, slot, lexicon)
    elif any(slot.joined):
        edges = [place for place in range(len(word) + 1) if _is_cut(word, place, lexicon)]
        cuts = [cut for cut in combinations(edges, 2) if 1 < len(word[slice(*cut)].strip("-")) < len(word)]
        if not cuts or " " in word:
            return None

        def contrast(cut: Span) -> float:
            """The part looks at the term more than the rest does, on the side where the source has it."""
            rest = [(start + a, start + b) for a, b in ((0, cut[0]), (cut[1], len(word))) if a < b]
            share = slot.share((start + cut[0], start + cut[1])) - max(map(slot.share, rest))
            parts = [part.strip("-") for part in (word[: cut[0]], word[slice(*cut)], word[cut[1] :]) if part]
            at_hyphen = any("-" in word[max(place - 1, 0) : place + 1] for place in cut)
            in_order = (cut[0] > 0, cut[1] < len(word)) == slot.joined
            nouns_found = np.mean([lexicon.listed(capitalised(part)) is not None for part in parts])
            return float(share + 0.4 * in_order + 0.3 * at_hyphen + 0.2 * nouns_found + 0.05 * min(*map(len, parts), 5))

        first, last = max(cuts, key=contrast)
        first, last = first + (word[first] == "-"), last - (word[last - 1] == "-")
        whole = replace(whole, before=word[:first], own=word[first:last], after=word[last:])
    if " " in slot.term and not all(part[0].isupper() for part in slot.term.split()):
        return None if whole.before or whole.after else whole
    if is_plain and whole.after[:1] == "-" and _joins_plainly(whole.after[1:], lexicon, nouns):
        whole = replace(whole, after=whole.after[1:])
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
        is_neighbour = source_neighbour and index in words.within(source_neighbour)
        is_adjective = is_neighbour and lexicon.adjective_stem(words[index]) == words[index][:-1].lower()
        return bool(is_neighbour) and words.is_noun(index) and not is_adjective

    if is_noun(index := own.start - 1, slot.beside[0]) and not whole.before:
        word = words[index]
        before = (
            nouns.as_modifier(capitalised(lexicon.lemma(word)), None)
            if _joins_plainly(word, lexicon, nouns)
            else word + "-"
        )
        span = words.spans[index][0], whole.span[1]
        whole = replace(whole, span=span, before=before, own=whole.own or words[own[-1]])
    if is_noun(index := own.stop, slot.beside[1]) and not whole.after:
        after = "-" * (not _joins_plainly(words[index], lexicon, nouns)) + words[index]
        whole = replace(whole, span=(whole.span[0], words.spans[index][1]), after=after)
    return whole


def _joins_plainly(word: str, lexicon: GermanWords, nouns: Nouns) -> bool:
    """Names, abbreviations and loans, whose plural ends in -s, take a hyphen."""
    if not (word[1:].islower() and word.isalpha() and lexicon.is_word(word)):
        return False
    lemma = capitalised(lexicon.lemma(word))
    return nouns.plural(lemma, None) != lemma + "s"
