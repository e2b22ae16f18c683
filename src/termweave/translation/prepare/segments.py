"""A segment taken apart: its running text, with one mark for each placeholder, and its tags as a tree beside it."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field, replace

import numpy as np

from termweave.backends.protocol import Backend
from termweave.decoding import Ints
from termweave.documents.messages import accelerators
from termweave.documents.messages.dialect import Dialect
from termweave.errors import InputError, LimitError
from termweave.glossary.entries import Match
from termweave.glossary.glossary import Glossary
from termweave.languages import Language
from termweave.languages.sentences import sentences, within_limit
from termweave.text.edits import characters, first_difference, span_array
from termweave.text.markup import Code, Marked, Role, flatten
from termweave.text.protected import BREAK_MARK, WORD_MARK, placeholders
from termweave.text.subwords import Span
from termweave.text.tags import parse_tags
from termweave.translation.prepare.pins import Sentence, pin_sentence

MAX_SEGMENT_LENGTH = 100_000
MAX_NESTING = 100
_MOST_TERMS = 12  # in a sentence, since the cost of placing them grows faster than their number
_LONGEST_LABEL = 200
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class Tag:
    """A pair of codes around `start:end` of the running text. An anchor has no closing code, and holds nothing."""

    opening: Code | None
    start: int
    end: int = 0
    closing: Code | None = None
    children: list["Tag"] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ParsedSegment:
    source: str  # as it was given
    text: str
    marks: dict[int, str | Code]  # what stands behind each mark in `text`
    offsets: Ints  # [len(text), 2] each character's span in `source`
    root: Tag
    matches: list[Match]
    sentences: list[tuple[Span, Sentence]]
    access_key: str  # the mark and letter of "_Open", which is not in `text`


def check_text(text: str) -> None:
    if len(text) > MAX_SEGMENT_LENGTH:
        raise LimitError(f"a text of {len(text):,} characters is past the limit of {MAX_SEGMENT_LENGTH:,}")
    if _SURROGATE.search(text):
        raise InputError("the text holds half of a UTF-16 surrogate pair")


def take_apart(given: str | Marked, glossary: Glossary | None, backend: Backend) -> ParsedSegment:
    if not isinstance(given, str | tuple):
        raise InputError(f"a text must be a string, not {given!r:.80}")
    source = given if isinstance(given, str) else flatten(given)
    # A document's codes, such as an embedded image, may be of any length.
    check_text(given if isinstance(given, str) else "".join(one if isinstance(one, str) else " " for one in given))
    parts, key = _without_access_key(parse_tags(given), backend.source) if isinstance(given, str) else (given, "")
    text, marks, offsets, root = _running_text(parts)
    if key:
        offsets += offsets >= np.add(first_difference(source, flatten(parts)), [0, 1])
    matches = glossary.match(text, backend.source.code, backend.target.code) if glossary else []
    matches = [match for match in matches if not {WORD_MARK, BREAK_MARK} & set(text[match.start : match.end])]
    banned, starts = glossary.banned if glossary else (), [match.start for match in matches]
    unbroken = [(match.start, match.end) for match in matches]

    def excess(start: int, end: int) -> float:
        terms = bisect_left(starts, end) - bisect_left(starts, start)
        longest, shown = backend.calibration.longest_sentence, text[start:end].replace(WORD_MARK, " a a a")
        return max(backend.length(shown) / longest if 2 * len(shown) > longest else 0, terms / _MOST_TERMS)

    def pinned(start: int, end: int) -> Sentence:
        own = matches[bisect_left(starts, start) : bisect_left(starts, end)]
        own = [replace(match, start=match.start - start, end=min(match.end, end) - start) for match in own]
        behind = {place - start: marks[place] for place in range(start, end) if place in marks} if marks else {}
        return pin_sentence(text[start:end], own, behind, banned, backend)

    spans = [
        part
        for span in sentences(text, backend.source.code, unbroken)
        for part in within_limit(text, span, unbroken, excess)
    ]
    return ParsedSegment(source, text, marks, offsets, root, matches, [(span, pinned(*span)) for span in spans], key)


def _without_access_key(parts: Marked, language: Language) -> tuple[Marked, str]:
    """Documents see to their own. In plain text, an underscore is one only in a label, and only in a real word."""
    text = flatten(parts)
    if "_" not in text or len(text) > _LONGEST_LABEL:
        return parts, ""
    word = re.search(r"(?<![^\W_])([^\W_]*)_([^\W_]*)", text)
    is_key = word is not None and not text.endswith(".") and language.is_word(word[1] + word[2])
    return accelerators.remove(parts, Dialect(accelerators="_", bare_underscores=is_key))


def _running_text(parts: Marked) -> tuple[str, dict[int, str | Code], Ints, Tag]:
    pieces: list[str] = []
    marks: dict[int, str | Code] = {}
    offsets: list[Ints] = []
    open_tags, position, length = [Tag(None, 0)], 0, 0

    def add(piece: str, behind: str | Code | None = None) -> None:
        nonlocal position, length
        size = len(piece if behind is None else flatten((behind,)))
        pieces.append(piece)
        offsets.append(characters(position, size) if behind is None else span_array([(position, position + size)]))
        if behind is not None:
            marks[length] = behind
        position, length = position + size, length + len(piece)

    for part in parts:
        if isinstance(part, str):
            done = 0
            for (start, end), mark in placeholders(part):
                add(part[done:start])
                add(mark, part[start:end])
                done = end
            add(part[done:])
        elif part.role in (Role.WORD, Role.BREAK):
            add(WORD_MARK if part.role is Role.WORD else BREAK_MARK, part)
        else:
            _nest(open_tags, part, length)
            position += len(part.raw)
    if len(open_tags) > 1:
        raise InputError("an inline code is opened but never closed")
    open_tags[0].end = length
    return "".join(pieces), marks, np.concatenate(offsets or [characters(0, 0)]), open_tags[0]


def _nest(open_tags: list[Tag], code: Code, place: int) -> None:
    if code.role is Role.CLOSE:
        if len(open_tags) == 1:
            raise InputError("an inline code is closed but was never opened")
        tag = open_tags.pop()
        tag.end, tag.closing = place, code
        return
    tag = Tag(code, place, place)
    open_tags[-1].children.append(tag)
    if code.role is Role.OPEN:
        open_tags.append(tag)
        if len(open_tags) > MAX_NESTING + 1:
            raise LimitError(f"tags are nested deeper than the limit of {MAX_NESTING}")
