"""Numbers that a draft lost or changed. The model may write them its own way, but if it fails they become pins."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import regex

from termweave.backends.protocol import Backend
from termweave.languages import Language
from termweave.languages.numbers import number_marks, scale_words
from termweave.text.subwords import Span
from termweave.translation.prepare.pins import Pin, PinKind, Sentence
from termweave.translation.repair.drafts import Draft

_DIGIT, _DIGITS = regex.compile(r"\d"), regex.compile(r"\d+")
_GROUPED = r"(?:\d{1,3}(?:[.,\s'’]\d{3}(?!\d))++|\d++)"
# With its fraction, or its minutes. Not a decade, which may lose its century.
_NUMBER = regex.compile(rf"(?<!\d){_GROUPED}(?:[.,:]\d++)*+(?!['’]?s\b)")
_PART = regex.compile(_GROUPED)
_LARGEST_WORD = 24  # up to this, and with zeros after it, a number is rightly written as a word


def lost_numbers(draft: Draft, sentence: Sentence, backend: Backend) -> list[Pin]:
    """One that may have become a word is lost only if the draft has a number that the source doesn't explain."""
    if not _DIGIT.search(sentence.text):
        return []
    written = [_readings(found[0]) for found in _free(_PART, draft.text, draft.places.values())]
    present = {value for readings in written for value in readings}
    explained = {value for part in _PART.findall(sentence.text) for value in _readings(part)}
    explained |= set(map(_other_hour, explained))
    has_stranger = any(whole not in explained and not explained.issuperset(groups) for whole, *groups in written)

    def is_kept(part: regex.Match[str]) -> bool:
        value = _digits(part[0]).lstrip("0")
        if {value, _other_hour(value)} & present or (part.start() and value.rstrip("0") in {"", *present}):  # 1.50, 1,5
            return True
        may_be_word = _is_word(value.rstrip("0"))
        if _has_scale(sentence.text, backend.source) or _has_scale(draft.text, backend.target):
            return may_be_word or value.rstrip("0") in _digits(draft.text, backend.target)
        return may_be_word and not has_stranger

    numbers = _free(_NUMBER, sentence.text, [pin.span for pin in sentence.pins])
    return [Pin(*one.span(), PinKind.COUNT) for one in numbers if not all(map(is_kept, _PART.finditer(one[0])))]


def with_numbers(sentence: Sentence, numbers: Collection[Pin], backend: Backend) -> Sentence:
    """They will be copied, so those with thousands get the target's marks: "1,500" is one and a half in German.

    One without may be a version or a time of day.
    """
    text, marks = sentence.text, number_marks(backend.source.code)
    group, point = map(regex.escape, marks)
    for pin in numbers:
        if regex.fullmatch(rf"\d{{1,3}}(?:{group}\d{{3}})+(?:{point}\d+)?", own := text[pin.start : pin.end]):
            own = own.translate(str.maketrans(marks, number_marks(backend.target.code)))
            text = text[: pin.start] + own + text[pin.end :]
    return replace(sentence, text=text, pins=tuple(sorted((*sentence.pins, *numbers), key=lambda pin: pin.start)))


def _free(pattern: regex.Pattern[str], text: str, taken: Collection[Span]) -> list[regex.Match[str]]:
    return [one for one in pattern.finditer(text) if not any(a < one.end() and one.start() < b for a, b in taken)]


def _readings(number: str) -> list[str]:
    """The whole, then its groups: digits with a space among them are one number, or two."""
    return [_digits(part).lstrip("0") for part in (number, *_DIGITS.findall(number))]


def _other_hour(value: str) -> str:
    return str((int(value or 0) + 12) % 24 or "") if _is_word(value) else value


def _has_scale(text: str, language: Language) -> bool:
    """Words such as "million" move a number's digits: 1.5 billion is 1500 millones, and 25,000 is 2万5000."""
    return bool(language.numerals) or _scale_words(language.code).search(text) is not None


@cache
def _scale_words(code: str) -> regex.Pattern[str]:
    words = {word.lower() for word in scale_words(code)} | {"bn"}
    beginnings = (regex.escape(word[:5]) + r"(?![\p{Ll}\p{Lu}])" * (len(word) < 5) for word in words)
    return regex.compile(rf"(?i)\d\s?(?:{'|'.join(sorted(beginnings))})")


def _is_word(digits: str) -> bool:
    return len(digits) <= 2 and int(digits or 0) <= _LARGEST_WORD


def _digits(text: str, language: Language | None = None) -> str:
    """The text's digits, of whatever script, in ASCII."""
    numerals = enumerate(language.numerals if language else ())
    text = text.translate({ord(letter): str(digit) for digit, letters in numerals for letter in letters})
    return "".join(str(int(digit)) for digit in _DIGIT.findall(text) if digit.isdecimal())
