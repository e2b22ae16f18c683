"""Finds what the model meant where it wrote the unknown token."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

from termweave.alignment.links import Attention, words
from termweave.backends.local.direction import Direction
from termweave.languages.casing import capitalised
from termweave.languages.codes import uses_spaces
from termweave.languages.forms import is_word
from termweave.text.edits import Edit, span_array
from termweave.text.subwords import UNKNOWN_MARK, Span, SubwordVocabulary, Vocabulary, decode
from termweave.translation.prepare.pins import Sentence, can_spell
from termweave.translation.repair.plans import Shown, target_forms

_DAMAGED_WORD = regex.compile(rf"(?<![\p{{L}}{UNKNOWN_MARK}])\p{{L}}*+{UNKNOWN_MARK}[\p{{L}}{UNKNOWN_MARK}]*")
# Latin-1, Latin Extended-A, and Romanian's letters with a comma.
_LETTERS = [letter for letter in map(chr, [*range(0xC0, 0x17F), *range(0x218, 0x21C)]) if letter.isalpha()]


def resolve_unknowns(
    text: str, attention: Attention, sentence: Sentence, shown: Shown, direction: Direction
) -> list[Edit]:
    """Pins first, as their spelling is known; then the dictionary, or the source word. Some marks may remain."""
    if UNKNOWN_MARK not in text:
        return []
    edits: list[Edit] = []
    vocabulary = direction.checkpoint.target_vocabulary
    for span, meant in _known_spellings(text, sentence, shown, direction):
        if not any(start < span[1] and span[0] < end for (start, end), _ in edits):
            edits.append((span, meant))
    settled = {place for (start, end), _ in edits for place in range(start, end)}
    if not isinstance(vocabulary, SubwordVocabulary):
        marks = [found.span() for found in regex.finditer(UNKNOWN_MARK, text) if found.start() not in settled]
        return edits + [(span, _by_attention(span, text, attention, sentence, shown, direction)) for span in marks]
    for found in _DAMAGED_WORD.finditer(text):
        if settled.isdisjoint(range(*found.span())) and (
            word := _by_dictionary(found[0], vocabulary, direction.target)
        ):
            opens = not text[: found.start()].strip(' "„«“(')
            edits.append((found.span(), capitalised(word) if opens else word))
    return edits


def _known_spellings(text: str, sentence: Sentence, shown: Shown, direction: Direction) -> Iterator[tuple[Span, str]]:
    vocabulary = direction.checkpoint.target_vocabulary
    meant = [*shown.stand_ins.values(), *(pin.shown for pin in sentence.pins)]
    meant += [
        one
        for pin in sentence.terms
        for form in target_forms(pin, direction.target)
        for one in (form, capitalised(form))
    ]
    if isinstance(vocabulary, SubwordVocabulary):
        meant += regex.findall(r"\p{Lu}\w+", sentence.text)  # names that the source's vocabulary has letters for
    for spelling in sorted(dict.fromkeys(meant), key=len, reverse=True):
        damaged = decode(vocabulary, vocabulary.encode(spelling).tokens)[0]
        # A lone mark could be anything, unless search was made to write it.
        if UNKNOWN_MARK in damaged and (damaged != UNKNOWN_MARK or text.count(UNKNOWN_MARK) == 1):
            for found in regex.finditer(regex.escape(damaged), text):
                yield found.span(), spelling


def _by_attention(
    span: Span, text: str, attention: Attention, sentence: Sentence, shown: Shown, direction: Direction
) -> str:
    """Jean's replacement: the source word that was attended to most, translated if the dictionary can."""
    source_words = words(sentence.text)
    start, end = source_words[attention.between(source_words, span_array([span]))[0].argmax()].tolist()
    pin = next((pin for pin in sentence.pins if pin.start <= start < pin.end), None)
    lexicon, word = direction.checkpoint.lexicon, sentence.text[start:end]
    if pin is not None:
        word = shown.stand_ins.get(pin) or pin.shown or pin.entry.targets[0]
    elif lexicon:
        word = lexicon.replace(word)
    spaced = uses_spaces(direction.target) and span[0] > 0 and text[span[0] - 1] not in " '’-(„“«/"
    return " " * spaced + word


@lru_cache(maxsize=8)
def _lacking_letters(vocabulary: Vocabulary) -> list[str]:
    """Those whose other case the vocabulary has come first, as they belong to the model's languages."""
    lacking = [letter for letter in _LETTERS if not can_spell(vocabulary, letter)]
    return sorted(
        lacking, key=lambda letter: len(letter.swapcase()) > 1 or not can_spell(vocabulary, letter.swapcase())
    )


@lru_cache(maxsize=1 << 10)
def _by_dictionary(damaged: str, vocabulary: Vocabulary, language: str) -> str | None:
    """The spelling that makes a word or, as in a compound or a derivation, the longest start of one."""
    if not 0 < damaged.count(UNKNOWN_MARK) <= 2 or len(damaged) > 60:
        return None
    place = damaged.index(UNKNOWN_MARK)
    letters = [letter for letter in _lacking_letters(vocabulary) if not place or letter.isupper() == damaged.isupper()]
    for end in range(len(damaged), min(place + 1, len(damaged) - 1), -1):
        for letter in letters:
            word = damaged.replace(UNKNOWN_MARK, letter)
            if is_word(unicodedata.normalize("NFC", word[:end]), language):
                return word
    return None
