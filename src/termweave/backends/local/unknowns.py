"""Finds what the model meant where it wrote the unknown token."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

from termweave.alignment.links import SoftAlignment, words
from termweave.backends.local.direction import Direction
from termweave.backends.protocol import Request
from termweave.languages import Language
from termweave.languages.casing import capitalised
from termweave.text.edits import Edit, span_array
from termweave.text.subwords import BYTE_PIECES, UNKNOWN_MARK, Span, SubwordVocabulary, Vocabulary, decode

_DAMAGED_WORD = regex.compile(rf"(?<![\p{{L}}{UNKNOWN_MARK}])\p{{L}}*+{UNKNOWN_MARK}[\p{{L}}{UNKNOWN_MARK}]*")
# Latin-1, Latin Extended-A, and Romanian's letters with a comma.
_LETTERS = [letter for letter in map(chr, [*range(0xC0, 0x17F), *range(0x218, 0x21C)]) if letter.isalpha()]


@lru_cache(maxsize=1 << 14)
def can_spell(vocabulary: Vocabulary, character: str) -> bool:
    """Whether a character comes through the vocabulary, both at a word's start and after another character.

    Punctuation and what is invisible may be normalised on the way, but not "²".
    """
    category, spelled = unicodedata.category(character)[0], _round_trip(vocabulary, character)
    if UNKNOWN_MARK in spelled + _round_trip(vocabulary, f"{character * 2} {character * 3}"):
        return category == "Z"
    if any(vocabulary.pieces[token] in BYTE_PIECES for token in vocabulary.encode(character).tokens):
        return category in "LMZ"  # a model may know a rare letter by its bytes, but it tends to drop a rare sign
    return spelled == character or category in "ZCP"


def _round_trip(vocabulary: Vocabulary, text: str) -> str:
    return decode(vocabulary, vocabulary.encode(text).tokens)[0]


def resolve_unknowns(text: str, alignment: SoftAlignment, request: Request, direction: Direction) -> list[Edit]:
    """Known spellings first; then the dictionary, or the source word. Some marks may remain."""
    if UNKNOWN_MARK not in text:
        return []
    edits: list[Edit] = []
    vocabulary = direction.checkpoint.target_vocabulary
    settled: set[int] = set()
    for span, meant in _known_spellings(text, request, vocabulary):
        if settled.isdisjoint(range(*span)):
            settled.update(range(*span))
            edits.append((span, meant))
    if not isinstance(vocabulary, SubwordVocabulary):
        marks = [found.span() for found in regex.finditer(UNKNOWN_MARK, text) if found.start() not in settled]
        edits += [(span, _by_attention(span, alignment, request, direction)) for span in marks]
        return [(span, " " * _lacks_space(text, span[0], direction.target) + word) for span, word in edits]
    for found in _DAMAGED_WORD.finditer(text):
        if settled.isdisjoint(range(*found.span())) and (
            word := _by_dictionary(found[0], vocabulary, direction.target)
        ):
            opens = not text[: found.start()].strip(' "„«“(')
            edits.append((found.span(), capitalised(word) if opens else word))
    return edits


def _known_spellings(text: str, request: Request, vocabulary: Vocabulary) -> Iterator[tuple[Span, str]]:
    meant = [one for phrase in request.phrases for form in phrase.forms for one in (form, capitalised(form))]
    meant += request.prefix.split()
    if isinstance(vocabulary, SubwordVocabulary):
        meant += regex.findall(r"\p{Lu}\w+", request.text)  # names that the source's vocabulary has letters for
    # Of forms that the vocabulary can't tell apart, the first is taken, which is the glossary's own.
    written = {spelling: _round_trip(vocabulary, spelling) for spelling in meant}
    for spelling, damaged in sorted(written.items(), key=lambda pair: -len(pair[1])):
        # A lone mark could be anything, unless search was made to write it.
        if UNKNOWN_MARK in damaged and (damaged != UNKNOWN_MARK or text.count(UNKNOWN_MARK) == 1):
            for found in regex.finditer(regex.escape(damaged), text):
                yield found.span(), spelling


def _by_attention(span: Span, alignment: SoftAlignment, request: Request, direction: Direction) -> str:
    """Jean's replacement: the source word that was attended to most, translated if the dictionary can."""
    source_words, lexicon = words(request.text), direction.checkpoint.lexicon
    start, end = source_words[alignment.between(source_words, span_array([span]))[0].argmax()].tolist()
    known = (phrase.forms[0] for phrase in request.phrases if phrase.span[0] <= start < phrase.span[1])
    return next(known, lexicon.replace(request.text[start:end]) if lexicon else request.text[start:end])


def _lacks_space(text: str, place: int, language: Language) -> bool:
    """Among whole words, the unknown token alone doesn't say whether a space stands before it."""
    return language.spaced and text[place] == UNKNOWN_MARK and place > 0 and text[place - 1] not in " '’-(„“«/"


@lru_cache(maxsize=8)
def _lacking_letters(vocabulary: SubwordVocabulary) -> list[str]:
    """Those whose other case the vocabulary has come first, as they belong to the model's languages.

    One that fine-tuning has added still counts, since the model long goes on writing the unknown token for it.
    """
    added = set(vocabulary.pieces) - {vocabulary.pieces[token] for token in vocabulary.segmenter_tokens()}
    lacking = [letter for letter in _LETTERS if letter in added or not can_spell(vocabulary, letter)]
    return sorted(lacking, key=lambda one: len(one.swapcase()) > 1 or not can_spell(vocabulary, one.swapcase()))


@lru_cache(maxsize=1 << 10)
def _by_dictionary(damaged: str, vocabulary: SubwordVocabulary, language: Language) -> str | None:
    """The spelling that makes a word or, as in a compound or a derivation, the longest start of one."""
    if not 0 < damaged.count(UNKNOWN_MARK) <= 2 or len(damaged) > 60:
        return None
    place = damaged.index(UNKNOWN_MARK)
    letters = [letter for letter in _lacking_letters(vocabulary) if not place or letter.isupper() == damaged.isupper()]
    for end in range(len(damaged), min(place + 1, len(damaged) - 1), -1):
        for letter in letters:
            word = damaged.replace(UNKNOWN_MARK, letter)
            if language.is_word(unicodedata.normalize("NFC", word[:end])):
                return word
    return None
