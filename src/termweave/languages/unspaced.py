"""Languages whose text is read character by character, and whose nouns have one form."""

from collections.abc import Iterable, Iterator, Sequence
from unicodedata import normalize

import regex

from termweave.languages.base import Language
from termweave.languages.grammar import Fitting, Slot
from termweave.languages.tokens import Token, windows
from termweave.text.subwords import Span

_LONGEST_ENDING = 3  # characters of a dictionary form that conjugation may change
_NEIGHBOURS = 12  # characters
_UNRELATED = 0.2  # a neighbour that attends less than this to the source term is no part of its translation


def text_before(tokens: Sequence[Token], index: int) -> str:
    """The characters before a token, back to a space."""
    first = index
    while first > max(0, index - _NEIGHBOURS) and tokens[first - 1].end == tokens[first].start:
        first -= 1
    return "".join(token.text for token in tokens[first:index])


def text_after(tokens: Sequence[Token], index: int) -> str:
    """The characters after a token, up to a space."""
    last = index
    while last < min(len(tokens) - 1, index + _NEIGHBOURS) and tokens[last].end == tokens[last + 1].start:
        last += 1
    return "".join(token.text for token in tokens[index + 1 : last + 1])


class Unspaced(Language):
    """A verb is found by its stem's last character, which `readings_at` gives with the dictionary form's ending."""

    spaced = False
    has_own_script = True
    bleu_tokeniser = "char"
    word = regex.compile(r"\p{Latin}+|[\p{L}--\p{Latin}](?:\p{M}*[\p{L}--\p{Latin}]){0,3}\p{M}*", regex.V1)
    # What ends the text before a noun, and what begins the text after it, where its edges are certain.
    before_noun = regex.compile(r"(?r)(?<![\p{L}\p{M}])")
    after_noun = regex.compile(r"(?![\p{L}\p{M}])")

    def conjugates(self, term: str) -> bool:
        return False

    def is_form_of(self, term: Sequence[str], written: Sequence[str], is_noun: bool) -> bool:
        return True

    def find(self, term: Sequence[str], tokens: Sequence[Token], inflect: bool, keep_case: bool) -> Iterator[Span]:
        firsts, lasts = ({token[edge]: index for index, token in enumerate(tokens)} for edge in (1, 2))
        found = [(firsts[start], lasts[end]) for start, end in super().find(term, tokens, inflect, keep_case)]
        if inflect:
            found += (one for spelling in self._spellings(term) for one in self._inflected(spelling, tokens))
        for first, last in found:
            if self.has_edges(term, tokens, first, last):
                yield tokens[first].start, tokens[last].end

    def _spellings(self, term: Sequence[str]) -> Iterable[Sequence[str]]:
        """A verb's accepted spellings; none for a term that doesn't conjugate."""
        return [term] if self.conjugates("".join(term)) else []

    def _inflected(self, term: Sequence[str], tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
        texts, term = [token.text.casefold() for token in tokens], [word.casefold() for word in term]
        for kept in range(max(0, len(term) - _LONGEST_ENDING), len(term)):
            ending, stem = " ".join(term[kept:]), [{word} for word in term[:kept]]
            if stem:
                places = [last + 1 for _, last in windows(texts[:-1], stem)]
            else:  # even a verb of one syllable keeps its first letter
                initial = normalize("NFD", term[0])[0]
                places = [place for place, text in enumerate(texts) if normalize("NFD", text)[0] == initial]
            yield from ((place - kept, place) for place in places if ending in self.readings_at(tokens, place))

    def fit(self, slot: Slot) -> Iterable[Fitting]:
        if not slot.native:
            return [Fitting((slot.span, slot.text[slice(*slot.span)]))]
        return [Fitting((slot.span, slot.term))] if not any(slot.joined) and self._is_whole_noun(slot) else []

    def _is_whole_noun(self, slot: Slot) -> bool:
        """Attention may show only a part of the model's own word, and a function word's character may be its rest."""
        start, end = slot.span
        neighbours = (self.before_noun.match(slot.text, 0, start), self.after_noun.match(slot.text, end))
        return all(one and (not one[0] or slot.share(one.span()) < _UNRELATED) for one in neighbours)


class Chinese(Unspaced):
    bleu_tokeniser = "zh"
    word = regex.compile(r"\p{Han}{1,2}|[\p{L}--\p{Han}]+", regex.V1)
    numerals = ("〇零", "一", "二两兩", *"三四五六七八九")
    # Of the measure words only the general one, since the others are chosen by their noun.
    before_noun = regex.compile(r"(?r)[的了在和或与與及把将將从從对對是此该該个個些]|(?<!\p{Han})")
    after_noun = regex.compile(r"[的在和或与與及是已将將中里裡吗嗎不]|(?!\p{Han})")
