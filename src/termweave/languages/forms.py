"""The forms of a term, in the languages of simplemma's dictionaries. In any other language a term has one form."""

import re
from collections.abc import Iterator
from functools import lru_cache
from heapq import nsmallest
from itertools import islice, product

from termweave.languages.codes import base
from termweave.languages.compounds import is_modifier, listed_spelling, split_head
from termweave.languages.dictionary import has_dictionary
from termweave.languages.words import ADJECTIVE_ENDINGS, adjective_stem, lemmas, regular_plural, word_forms

MAX_FORMS = 24
_MAX_WORDS = 8  # a longer term is a sentence, and stays as it is

_ROMANCE = frozenset({"fr", "es", "it", "pt", "ca", "gl"})
# A term's head and the words that agree with it end at the first of these.
_ENGLISH_PREPOSITION = re.compile("of|in|on|at|to|for|by|with|from|per|up|down|out|off|as")
_PREPOSITION = re.compile(
    r"\w{1,2}|\w['’].*|aux|des|sur|par|pour|avec|sans|sous|dans|con|sin|por|para|per|com|sem|d[aeo]\w{,3}"
)
# The endings that a German adjective can take before a singular noun, by the ending that shows the noun's gender.
_SINGULAR_ENDINGS = {"es": ("es", "e", "en", "em"), "er": ("er", "e", "en", "em"), "e": ("e", "en", "er")}


@lru_cache(maxsize=1 << 12)
def forms(term: str, language: str) -> tuple[str, ...]:
    """The term itself, then its inflected forms in the same casing, `MAX_FORMS` at most."""
    language, words = base(language), term.split()
    if not 0 < len(words) <= _MAX_WORDS or not has_dictionary(language):
        return (term,)
    if len(words) == 1 or language == "nl":  # a Dutch adjective hardly changes before its noun
        phrases = _inflect(words, len(words) - 1, language)
    elif language == "de":
        phrases = _german(words)
    elif language == "en":
        phrases = _inflect(words, _group_length(words, _ENGLISH_PREPOSITION) - 1, language)
    elif language in _ROMANCE:
        phrases = _romance(words, language)
    else:
        phrases = _combinations(words, language)
    return tuple(islice(dict.fromkeys([term, *(" ".join(phrase) for phrase in phrases)]), MAX_FORMS))


def is_word(word: str, language: str) -> bool:
    """Whether the dictionary lists the word in some casing, or, where compounds are one word, their parts."""
    language = base(language)
    if listed_spelling(word, language):
        return True
    parts = split_head(word, language)
    return parts is not None and is_modifier(parts[0].lower(), language)


def lemma(word: str, language: str) -> str:
    """The dictionary form of a word, or the word itself where that isn't known."""
    return next((found for found in lemmas(word, base(language)) if is_word(found, language)), word)


def _inflect(words: list[str], head: int, language: str) -> Iterator[list[str]]:
    return ([*words[:head], form, *words[head + 1 :]] for form in word_forms(words[head], language))


def _group_length(words: list[str], boundary: re.Pattern[str]) -> int:
    return next((index for index, word in enumerate(words) if index and boundary.fullmatch(word.lower())), len(words))


def _german(words: list[str]) -> Iterator[list[str]]:
    """Adjectives agree with the noun after them. A phrase without a noun, or with a verb last, inflects at its end."""
    nouns = [index for index, word in enumerate(words) if word[0].isupper() and (index or not _ending(word))]
    if not nouns or (words[-1].islower() and words[-1].endswith("n")):
        yield from _inflect(words, len(words) - 1, "de")
        return
    head = nouns[0]
    while head + 1 in nouns:
        head += 1
    adjectives = {index: ending for index, word in enumerate(words[:head]) if (ending := _ending(word))}
    if not adjectives:
        yield from _inflect(words, head, "de")
        return
    noun, *inflected = word_forms(words[head], "de")
    given = adjectives[max(adjectives)]
    for form in (noun, *inflected):
        if form == noun:
            endings = _SINGULAR_ENDINGS.get(given, ADJECTIVE_ENDINGS)
        elif given != "e" and len(inflected) > 1 and form.endswith(("s", "ern", "eln")):
            endings = ("en",)  # the genitive singular or the dative plural
        else:
            endings = ("en",) if form[:-1] in inflected else ("e", "en", "er")
        for ending in endings:
            before = [
                word.removesuffix(adjectives[index]) + ending if index in adjectives else word
                for index, word in enumerate(words[:head])
            ]
            yield [*before, form, *words[head + 1 :]]


def _ending(word: str) -> str | None:
    """The ending of a declined German adjective. A long word in lower case is taken for one."""
    ending = next((ending for ending in ADJECTIVE_ENDINGS if word.endswith(ending)), "")
    declined = adjective_stem(word.removesuffix(ending)) or (word.islower() and len(word) > 6)
    return ending if ending and declined else None


def _romance(words: list[str], language: str) -> Iterator[list[str]]:
    """A noun and its adjectives take the plural together; a verb inflects alone."""
    first = word_forms(words[0], language)
    if len(first) > 8:
        yield from _inflect(words, 0, language)
        return
    length = _group_length(words, _PREPOSITION)
    yield [*(_plural(word, language) for word in words[:length]), *words[length:]]


def _plural(word: str, language: str) -> str:
    regular, listed = regular_plural(word, language), word_forms(word, language)
    if regular in listed or (len(listed) > 1 and is_word(regular, language)):
        return regular
    return next((form for form in listed[1:] if form.endswith(("s", "x", "i"))), word)


def _combinations(words: list[str], language: str) -> Iterator[list[str]]:
    """Without rules of agreement for a language, the model chooses among the forms nearest to the term's."""
    length = min(_group_length(words, re.compile(r"\w{1,3}")), 3)
    choices = [list(enumerate(word_forms(word, language)[:MAX_FORMS])) for word in words[:length]]
    for chosen in nsmallest(MAX_FORMS, product(*choices), key=lambda chosen: max(rank for rank, _ in chosen)):
        yield [*(form for _, form in chosen), *words[length:]]
