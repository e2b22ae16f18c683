"""One way to put a sentence to the model, and the request that it makes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count

from termweave.backends.protocol import Backend, Phrase, Request
from termweave.languages import Language
from termweave.languages.casing import capitalised, ordinary_case
from termweave.search.allocators import Allocator
from termweave.text.edits import Edited
from termweave.translation.prepare.pins import Pin, PinKind, Sentence

_ONE = re.compile(r"(?<!\d)1(?!\d)")


@dataclass(frozen=True, slots=True)
class Plan:
    terms_given: bool = False  # to a back end that takes them
    switched: frozenset[tuple[Pin, str]] = frozenset()  # terms that stand in the source as these targets
    switched_given: bool = False  # whether those are given too
    masked: frozenset[Pin] = frozenset()  # terms, codes and names that get a stand-in after all
    style: int = 0  # of stand-ins, among those of the calibration
    required: frozenset[Pin] = frozenset()
    allocator: Allocator = Allocator.DYNAMIC
    forbidden: frozenset[str] = frozenset()
    recased: bool = False
    completed: bool = False  # given a capital and a full stop, as models are trained on whole sentences
    quoted: bool = False  # in quotation marks, which keep a model to the words
    without_unknown: bool = False
    prefix: str = ""  # what the translation must begin with
    split: bool = False  # cut at a clause boundary, with each part translated by itself
    corrections: frozenset[str] = frozenset()  # for a back end that takes instructions
    isolated: bool = False  # without its neighbours and its comment


@dataclass(frozen=True, slots=True)
class Shown:
    """A sentence as the model sees it."""

    request: Request
    edited: Edited  # from the sentence's text to the request's
    stand_ins: dict[Pin, str]


def target_forms(pin: Pin, language: Language) -> tuple[str, ...]:
    """What may be written for a term, the preferred first."""
    entry = pin.entry
    inflected = () if entry.exact or entry.do_not_translate else map(language.forms, entry.targets)
    return tuple(dict.fromkeys([*entry.targets, *(form for forms in inflected for form in forms)]))


def _stand_ins(sentence: Sentence, plan: Plan, style: str, language: Language) -> dict[Pin, str]:
    taken = " ".join([sentence.text, *(pin.shown for pin in sentence.pins)]).casefold()

    def fresh(style: str, first: int) -> Iterator[str]:
        return (name for name in map(style.format, count(first)) if name.casefold() not in taken)

    names, numbers = fresh(style, 1), fresh("{}", 73)
    one = iter([] if _ONE.search(taken) else ["1"])

    def stand_in(pin: Pin) -> str:
        if pin.kind is not PinKind.COUNT or plan.style:
            return next(names)
        is_one = language.counts_one(sentence.text[: pin.start], sentence.text[pin.end :])
        return next(chain(one, numbers) if is_one else numbers)

    return {
        pin: stand_in(pin) for pin in sentence.pins if pin.kind in (PinKind.MASKED, PinKind.COUNT) or pin in plan.masked
    }


def show(sentence: Sentence, plan: Plan, backend: Backend, n_best: int = 1) -> Shown:
    text, switched, edits = sentence.text, dict(plan.switched), []
    stand_ins = (
        _stand_ins(sentence, plan, backend.calibration.stand_ins[plan.style], backend.source) if sentence.pins else {}
    )
    for pin in sentence.pins:
        if pin in stand_ins:
            # A space keeps a stand-in from fusing with a word, as in "%dpx".
            before, after = (" " * text[place : place + 1].isalnum() for place in (pin.start - 1, pin.end))
            edits.append((pin.span, before + stand_ins[pin] + after))
        elif pin in switched:
            edits.append((pin.span, switched[pin] if pin.start else capitalised(switched[pin])))
        elif pin.shown or pin.entry.do_not_translate:
            edits.append((pin.span, pin.shown or text[pin.start : pin.end]))
    if plan.recased:
        text = ordinary_case(text, backend.source)
    if plan.completed:
        text = capitalised(text) if len(capitalised(text)) == len(text) else text
        edits.append(((len(text), len(text)), "" if text[-1] in ".!?" else "."))
    if plan.quoted:
        edits = [((0, 0), '"'), *edits, ((len(text), len(text)), '"')]
    edited = Edited(text, edits)

    def phrase(pin: Pin) -> Phrase:
        copy, (start, end) = stand_ins.get(pin, pin.shown), edited.place(pin.span)
        forms = (copy,) if copy else target_forms(pin, backend.target)
        is_given = not copy and (plan.switched_given if pin in switched else plan.terms_given)
        if is_given and pin in switched:
            forms = tuple(dict.fromkeys((switched[pin], *forms)))
        return Phrase((start + (edited.text[start] == " "), end), forms, is_given, pin in plan.required)

    phrases = tuple(map(phrase, sentence.pins))
    request = Request(edited.text, phrases, plan.forbidden, plan.prefix, plan.without_unknown, plan.allocator, n_best)
    return Shown(request, edited, stand_ins)
