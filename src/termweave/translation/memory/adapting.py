"""A stored translation, for a text that differs only in final punctuation, case, numbers or placeholders."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from termweave.documents.core.inline import merge
from termweave.documents.messages.plurals import category_of
from termweave.languages import language_of
from termweave.languages.casing import capitalised
from termweave.languages.codes import base
from termweave.text.markup import Code, Marked, Role
from termweave.text.protected import WORD_MARK, placeholders

_NUMBER = re.compile(r"(?<![\w.,])\d+(?:[.,:]\d+)*(?!\w)")
_ENDING = re.compile(r"(?<![\s.:!?…。：！？])\s*+[.:!?…。：！？]++\Z")
_WIDE = str.maketrans(".:!?", "。：！？")


class _Slot(NamedTuple):
    """A number, a code, or a placeholder that stands as text."""

    value: str | Code
    is_number: bool = False

    @property
    def spelling(self) -> str:
        return self.value if isinstance(self.value, str) else self.value.raw

    @property
    def identity(self) -> str:
        return re.sub(r"\D", "", self.spelling) if self.is_number else self.spelling


Slotted = list[str | _Slot]


def loose_key(text: Marked) -> str:
    """The same for texts of which one's translation may serve the other."""
    pieces = (one if isinstance(one, str) else "0" if one.is_number else WORD_MARK for one in _slotted(_cut(text)[0]))
    return unicodedata.normalize("NFC", " ".join("".join(pieces).casefold().split()))


def adapt(source: Marked, translation: Marked, text: Marked, language: str) -> Marked | None:
    """For a `text` with the loose key of `source`. None where the change would need more than a replacement."""
    (source, old_ending), (text, new_ending) = _cut(source), _cut(text)
    if old_ending != new_ending:
        if base(language) == "es" and {"?", "!"} & {*old_ending, *new_ending}:  # these also open the sentence
            return None
        translation = _cut(translation)[0] if old_ending else translation
        ending = _spelled(new_ending, language)
        translation = translation if _cut(translation)[1] == new_ending else merge([*translation, ending])
    old, new = _slotted(source), _slotted(text)
    pieces = _recased(_slotted(translation), _words(old), _words(new), language)
    return (pieces and _refilled(pieces, _slots(old), _slots(new), language)) or None


def _cut(text: Marked) -> tuple[Marked, str]:
    if text and isinstance(last := text[-1], str) and (ending := _ENDING.search(last)):
        return merge([*text[:-1], last[: ending.start()]]), ending[0].strip()
    return text, ""


def _spelled(ending: str, language: str) -> str:
    if base(language) in ("zh", "ja") and len(ending) == 1:
        return ending.translate(_WIDE)
    return "\u00a0" * (base(language) == "fr" and ending[:1] in tuple(":!?")) + ending


def _slotted(text: Marked) -> Slotted:
    pieces: Slotted = []
    for part in text:
        if isinstance(part, Code):
            pieces.append(_Slot(part))
            continue
        position = 0
        for (start, end), mark in placeholders(part):
            if mark == WORD_MARK:
                pieces += [*_numbered(part[position:start]), _Slot(part[start:end])]
                position = end
        pieces += _numbered(part[position:])
    return pieces


def _numbered(text: str) -> Iterator[str | _Slot]:
    position = 0
    for number in _NUMBER.finditer(text):
        yield from (text[position : number.start()], _Slot(number[0], True))
        position = number.end()
    yield text[position:]


def _slots(pieces: Slotted) -> list[_Slot]:
    return [piece for piece in pieces if isinstance(piece, _Slot)]


def _words(pieces: Slotted) -> str:
    return " ".join(piece if isinstance(piece, str) else "_" for piece in pieces).strip()


def _recased(pieces: Slotted, old: str, new: str, language: str) -> Slotted | None:
    if new.isupper() and not old.isupper():
        return [piece.upper() if isinstance(piece, str) else piece for piece in pieces]
    # Capitals hide which words need one, and "US" is not "us".
    if [len(word) > 1 and word.isupper() for word in old.split()] != [
        len(word) > 1 and word.isupper() for word in new.split()
    ]:
        return None
    first = pieces[0]
    if old[:1].isupper() == new[:1].isupper() or not isinstance(first, str) or not first.strip():
        return pieces
    if new[:1].isupper():
        return [capitalised(first), *pieces[1:]]
    word, own = re.split(r"\W", first)[0], language_of(language)
    is_ordinary = own.listed(word.lower()) if own.capitalises_nouns else word[1:].islower() or len(word) == 1
    return [first[0].lower() + first[1:] if is_ordinary else first, *pieces[1:]]


def _refilled(pieces: Slotted, old: list[_Slot], new: list[_Slot], language: str) -> Marked | None:
    if len(old) != len(new):
        return None
    changes = list(zip(old, new, strict=True))
    found = Counter(slot.identity for slot in _slots(pieces))
    # A number that the translation spells out can stay, if it is the same.
    changes = [(one, other) for one, other in changes if found[one.identity] or one != other or not one.is_number]
    if any(found[identity] != count for identity, count in Counter(one.identity for one, _ in changes).items()):
        return None
    waiting: dict[str, list[tuple[_Slot, _Slot]]] = {}
    for one, other in changes:
        same = waiting.setdefault(one.identity, [])
        if (one.is_number and same and same[0][1] != other) or _role(one) is not _role(other):
            return None
        same.append((one, other))
    parts: list[str | Code] = []
    for piece in pieces:
        if isinstance(piece, str) or not waiting.get(piece.identity):
            parts.append(piece if isinstance(piece, str) else piece.value)
        elif not piece.is_number:
            parts.append(waiting[piece.identity].pop(0)[1].value)
        elif number := _number(piece.spelling, *waiting[piece.identity].pop(0), language):
            parts.append(number)
        else:
            return None
    return merge(parts)


def _role(slot: _Slot) -> Role | None:
    """Tags that stand as text have no role to compare."""
    is_tag = slot.spelling.startswith("<")
    return (
        None
        if is_tag or slot.is_number or (isinstance(slot.value, Code) and slot.value.role is not Role.WORD)
        else Role.WORD
    )


def _number(translated: str, stored: _Slot, wanted: _Slot, language: str) -> str | None:
    """With the translation's separators. The words around it fit only a number of the same plural form."""
    old, new = stored.spelling, wanted.spelling
    if old == new:
        return translated
    marks = [re.findall(r"\D", text) for text in (translated, old, new)]
    if old.isdigit() and new.isdigit():
        is_alike = len(old + new) > 30 or category_of(int(old), language) == category_of(int(new), language)
        return new if is_alike else None
    if marks[1] != marks[2] or len(marks[0]) != len(marks[1]):
        return None
    own = iter(marks[0])
    return re.sub(r"\D", lambda _: next(own), new)
