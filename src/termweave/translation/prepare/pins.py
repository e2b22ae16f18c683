"""The stretches of a sentence whose translation is fixed: terms, placeholders, codes and names."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import filterfalse

import regex

from termweave.backends.protocol import Backend, Context
from termweave.glossary.entries import Entry, Match
from termweave.text import protected
from termweave.text.lookalikes import is_invisible, respelled
from termweave.text.markup import Code
from termweave.text.subwords import Span

_MASKED = regex.compile(f"{protected.WORD_MARK}|{protected.EMOJI}")
_JOINED = regex.compile(r"\s?|[^\w\s]{1,3}")  # masked stretches this close move as one
_COUNT = regex.compile(r"%(?:\d+\$|\(\w+\))?[-+#0'.\d]*[hlzjt]*[diuf]$|(?i:count|num|total|amount)")
_WORD_OR_SIGN = regex.compile(r"[\w²³¹][\w²³¹\p{Cf}]*[®©™]?|\S")
_LATIN_OR_SIGN = regex.compile(r"[\p{Latin}\d]+|\S")


class PinKind(Enum):
    TERM = auto()
    MASKED = auto()  # the model sees a stand-in
    COUNT = auto()  # the stand-in is a number, so that what is counted takes its form
    SHOWN = auto()  # the model sees `Pin.shown`, and must copy it
    RESPELLED = auto()  # an ordinary word or mark, shown in letters that the model has


@dataclass(frozen=True, slots=True)
class Pin:
    start: int
    end: int
    kind: PinKind
    shown: str = ""
    match: Match | None = None  # a term's; its own offsets count in the segment, and mean nothing here
    ordered: bool = False  # holds a placeholder such as %s, which must not change places with its like
    switched: bool = False  # a term that stands in the text as its target already

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def entry(self) -> Entry:
        assert self.match is not None
        return self.match.entry

    @property
    def is_copied(self) -> bool:
        return self.kind in (PinKind.MASKED, PinKind.COUNT, PinKind.SHOWN)

    def shifted(self, distance: int) -> "Pin":
        return replace(self, start=self.start + distance, end=self.end + distance)


@dataclass(frozen=True, slots=True)
class Sentence:
    """All that a sentence's translation depends on, so equal ones are translated once."""

    text: str
    pins: tuple[Pin, ...]
    banned: tuple[Entry, ...] = ()  # entries whose forbidden targets apply here
    context: Context | None = None  # these two only for a back end that takes instructions
    tags: tuple[Span, ...] = ()

    @property
    def terms(self) -> list[Pin]:
        return [pin for pin in self.pins if pin.kind is PinKind.TERM]

    def part(self, start: int, end: int) -> "Sentence":
        pins = (pin.shifted(-start) for pin in self.pins if start <= pin.start < end)
        tags = ((max(a, start) - start, min(b, end) - start) for a, b in self.tags if a < end and start < b)
        return replace(self, text=self.text[start:end], pins=tuple(pins), tags=tuple(tags))


def pin_sentence(
    text: str,
    matches: Sequence[Match],
    marks: Mapping[int, str | Code],
    banned: tuple[Entry, ...],
    backend: Backend,
) -> Sentence:
    """`marks` gives the placeholder behind each `WORD_MARK`. Where pins would overlap, the earlier kind here wins."""
    terms = [
        Pin(match.start, match.end, PinKind.TERM, match=replace(match, start=0, end=0))
        for match in matches
        if match.entry.targets
    ]
    pins = with_further_pins(text, [*terms, *_masked(text, marks)], backend)
    banned += tuple(dict.fromkeys(match.entry for match in matches if match.entry.forbidden))
    return Sentence(text, tuple(_joined(text, pins)), banned)


def with_further_pins(text: str, known: Iterable[Pin], backend: Backend) -> list[Pin]:
    """In order, with the codes and unreadable words that lie outside the `known` pins."""
    codes = [Pin(*span, PinKind.SHOWN, text[slice(*span)]) for span in protected.codes(text)]
    taken, pins = bytearray(len(text)), []
    for pin in [*known, *codes, *_unreadable(text, backend)]:
        if not any(taken[pin.start : pin.end]):
            taken[pin.start : pin.end] = b"\1" * (pin.end - pin.start)
            pins.append(pin)
    return sorted(pins, key=lambda pin: pin.start)


def _masked(text: str, marks: Mapping[int, str | Code]) -> Iterator[Pin]:
    for found in _MASKED.finditer(text):
        behind = marks.get(found.start(), "")
        raw, movable = (behind, False) if isinstance(behind, str) else (behind.raw, behind.movable)
        kind = PinKind.COUNT if len(raw) < 60 and _COUNT.search(raw) else PinKind.MASKED
        yield Pin(*found.span(), kind, ordered=protected.is_unnumbered(raw) and not movable)


def _joined(text: str, pins: list[Pin]) -> list[Pin]:
    result: list[Pin] = []
    masks = (PinKind.MASKED, PinKind.COUNT)
    for pin in pins:
        if (
            result
            and (last := result[-1]).kind in masks
            and pin.kind in masks
            and _JOINED.fullmatch(text, last.end, pin.start)
        ):
            result[-1] = replace(pin, start=last.start, ordered=last.ordered or pin.ordered)
        else:
            result.append(pin)
    return result


def _unreadable(text: str, backend: Backend) -> Iterator[Pin]:
    can_read, language = backend.can_read, backend.source
    lacking = set(filterfalse(can_read, set(text) - {protected.WORD_MARK}))
    for found in (_WORD_OR_SIGN if language.spaced else _LATIN_OR_SIGN).finditer(text) if lacking else ():
        word = unicodedata.normalize("NFC", found[0])
        if lacking.isdisjoint(found[0]) or all(map(can_read, word)):
            continue
        shown, visible = respelled(word, can_read), "".join(filterfalse(is_invisible, word))
        is_ordinary = visible.isalpha() and (visible.islower() or (not found.start() and language.is_word(visible)))
        if shown == visible and all(map(can_read, shown)):
            yield Pin(*found.span(), PinKind.RESPELLED, shown or " ")
        elif not shown or not all(map(can_read, shown)):
            yield Pin(*found.span(), PinKind.MASKED)
        else:
            yield Pin(
                *found.span(), PinKind.RESPELLED if is_ordinary or not word[0].isalnum() else PinKind.SHOWN, shown
            )
