"""Models that have seen little of ALL CAPS and Title Case copy it untranslated, so they get ordinary casing."""

import regex

from termweave.languages.base import Language

_WORD = regex.compile(r"(?<![\w'’])\p{L}+(?:['’]\p{L}+)*(?!\w)")
_LONG_AND_SMALL = regex.compile(r" [a-z]{5,}+[ ,.]")  # settles most sentences at once


def is_all_caps(text: str, language: Language) -> bool:
    """Acronyms alone, such as "PDF" or "USB API", are not."""
    first = _WORD.search(text)
    words = _WORD.findall(text) if first and first[0].isupper() else []
    if not words or not all(word.isupper() for word in words):
        return False
    return len(words) > 2 or any(len(word) > 3 and language.is_word(word.lower()) for word in words)


def is_title_case(text: str, language: Language) -> bool:
    """Titles leave short words in lower case."""
    words = _WORD.findall(text) if language.has_title_case and not _LONG_AND_SMALL.search(text) else []
    capitalised = sum(word[0].isupper() and not word.isupper() for word in words[1:])
    return (
        capitalised > 0 and capitalised * 3 >= len(words) and all(word[0].isupper() or len(word) < 5 for word in words)
    )


def ordinary_case(text: str, language: Language) -> str:
    """A text of the same length, with each word as the dictionary spells it, and a capital at the start."""
    shouting, first = text.isupper(), _WORD.search(text)

    def respell(found: regex.Match[str]) -> str:
        word = found[0]
        if not (shouting or word[1:].islower()):  # an acronym, or a name such as "McKay"
            return word
        stem = regex.split("['’]", word)[0].lower()
        listed = language.listed_spelling(stem)
        unlisted = word.capitalize() if len(word) > 4 else word  # a name, or else an acronym
        result = listed + word[len(stem) :].lower() if listed else unlisted
        if first and found.start() == first.start():
            result = capitalised(result)
        return result if len(result) == len(word) else word

    return _WORD.sub(respell, text)


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the rest alone, and a name such as "iPhone" too."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
