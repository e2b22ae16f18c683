"""A candidate in the sentence's own words again, with the places of its pins."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import regex

from termweave.alignment.links import SoftAlignment, overlaps, words
from termweave.backends.protocol import Candidate, Defect
from termweave.glossary.finding import find_targets
from termweave.languages import Language
from termweave.languages.casing import capitalised
from termweave.text.edits import Edit, Edited, span_array
from termweave.text.subwords import Span
from termweave.translation.prepare.pins import Pin, PinKind, Sentence
from termweave.translation.repair.plans import Plan, Shown

_ENDING = regex.compile(r"(?r)\s*[.,;:。，；：]*")
_QUOTES = regex.compile(r'[„“«"] ?(?=\w)|(?<=\S) ?[“”»"]')
_TIGHT_OPENING, _TIGHT_CLOSING = regex.compile(r"[<\p{Ps}]\w"), regex.compile(r"(?<=\w)[>\p{Pe}]")
_LOOSE_AFTER, _LOOSE_BEFORE = regex.compile(r" \w"), regex.compile(r"(?<=\w )")


@dataclass(frozen=True, slots=True)
class Draft:
    text: str
    attention: SoftAlignment
    score: float
    places: dict[Pin, Span] = field(default_factory=dict)  # of the pins that are there
    doubled: tuple[Pin, ...] = ()  # their stand-ins were written more than once
    truncated: bool = False
    fitted: frozenset[Pin] = frozenset()  # terms that replaced the model's own words, and so stand in their place
    unsure: frozenset[Pin] = frozenset()  # terms whose form could not be confirmed
    waived: frozenset[Pin] = frozenset()  # terms that don't apply, since their word is another part of speech here
    defects: Defect = Defect.NONE

    def edited(self, edits: Iterable[Edit]) -> "Draft":
        if not (edits := list(edits)):
            return self
        edited = Edited(self.text, edits)
        attention = replace(self.attention, target=edited.forward(self.attention.target))
        places = {pin: edited.place(span) for pin, span in self.places.items()}
        return replace(self, text=edited.text, attention=attention, places=places)

    def is_free(self, span: Span) -> bool:
        return not any(start < span[1] and span[0] < end for start, end in self.places.values())

    def placing(self, pins: Sequence[Pin], spans: Sequence[Span]) -> "Draft":
        """Gives each pin one of the spans, strongest attention first, as far as they go."""
        weights = self.attention.between(span_array(pin.span for pin in pins), span_array(spans))
        draft = self
        for index in np.argsort(-weights, axis=None, kind="stable").tolist():
            span, pin = spans[index // len(pins)], pins[index % len(pins)]
            if pin not in draft.places and draft.is_free(span):
                draft = replace(draft, places=draft.places | {pin: span})
        return draft


def read_draft(candidate: Candidate, sentence: Sentence, plan: Plan, shown: Shown, language: Language) -> Draft:
    attention = candidate.alignment or SoftAlignment.diagonal(shown.request.text, candidate.text)
    attention = SoftAlignment(shown.edited.backward(attention.source), attention.target, attention.weights)
    draft = Draft(candidate.text, attention, candidate.score, truncated=candidate.truncated, defects=candidate.defects)
    draft = _restore_copies(draft, sentence, shown) if sentence.pins else draft
    if plan.quoted:
        draft = draft.edited(
            (found.span(), "") for found in _QUOTES.finditer(draft.text) if draft.is_free(found.span())
        )
    draft = draft.edited(_punctuation(draft, sentence, plan))
    draft = draft.edited(_spaces_in_brackets(draft, sentence))
    # Longer terms first: "Konto" must not take its place from "Konto schließen".
    for entry in sorted(dict.fromkeys(pin.entry for pin in sentence.terms), key=lambda entry: -len(entry.targets[0])):
        pins = [pin for pin in sentence.terms if pin.entry == entry and pin not in draft.places]
        spans = find_targets(entry, draft.text, language.code)
        draft = draft.placing(pins, [_verb_alone(draft.text, span, entry.targets) for span in spans])
    return draft


def _verb_alone(text: str, span: Span, targets: Sequence[str]) -> Span:
    """A split verb reaches around other words, which may be terms themselves."""
    parts = text[slice(*span)].split()
    return (
        (span[0], span[0] + len(parts[0])) if len(parts) > max(len(target.split()) for target in targets) + 1 else span
    )


def _restore_copies(draft: Draft, sentence: Sentence, shown: Shown) -> Draft:
    by_text: dict[str, list[Pin]] = {}
    for pin in sentence.pins:
        if text := shown.stand_ins.get(pin, pin.shown if pin.shown[:1].isalnum() or pin.is_copied else ""):
            by_text.setdefault(text, []).append(pin)
    edits: list[Edit] = []
    for text, pins in sorted(by_text.items(), key=lambda item: -len(item[0])):
        stands_in = pins[0] in shown.stand_ins
        before = r"(?<!\d)" if stands_in and text[0].isdigit() else "" if stands_in else r"(?<![A-Za-z0-9])"
        spans = [found.span() for found in regex.finditer(rf"(?i){before}{regex.escape(text)}(?!\d)", draft.text)]
        draft = draft.placing(pins, spans)
        if stands_in and (extra := [span for span in spans if draft.is_free(span)]):
            draft = replace(draft, doubled=(*draft.doubled, pins[0]))
            edits += [((start - (draft.text[start - 1 : start] == " "), end), "") for start, end in extra]
    for pin, (start, end) in draft.places.items():
        own = sentence.text[pin.start : pin.end]
        if pin.kind is PinKind.TERM and not pin.entry.do_not_translate:
            own = pin.entry.targets[0] if start else capitalised(pin.entry.targets[0])
        edits.append(((start, end), own))
    return draft.edited(edits)


def _spaces_in_brackets(draft: Draft, sentence: Sentence) -> Iterator[Edit]:
    """A bracket that the model can't spell came back as a word, with spaces on both sides."""
    for pin, (start, end) in draft.places.items():
        if _TIGHT_OPENING.match(sentence.text, pin.end - 1) and _LOOSE_AFTER.match(draft.text, end):
            yield (end, end + 1), ""
        if _TIGHT_CLOSING.match(sentence.text, pin.start) and _LOOSE_BEFORE.match(draft.text, start):
            yield (start - 1, start), ""


def _punctuation(draft: Draft, sentence: Sentence, plan: Plan) -> list[Edit]:
    """Models end a label or a clause with a full stop, and spell out an ellipsis."""
    text, last = draft.text, sentence.text[-1]
    ending = _ENDING.match(text, max((end for _, end in draft.places.values()), default=0))
    assert ending is not None
    marks, edits = ending[0].strip(), []
    if last in ",;:" and (not marks or marks in ".。"):
        edits.append((ending.span(), last))
    elif (
        marks in (".", "。", "")
        and (last.isalnum() or not draft.is_free((ending.start() - 1, ending.start())) or plan.completed)
        and last not in ".!?。！？"
        and ending[0]
    ):
        edits.append((ending.span(), ""))
    elif text.endswith(" "):
        edits.append(((len(text.rstrip()), len(text)), ""))
    if "…" in sentence.text and "..." not in sentence.text:
        edits += [(found.span(), "…") for found in regex.finditer(r"\.\.\.", text) if draft.is_free(found.span())]
    return edits


def anchored(draft: Draft) -> SoftAlignment:
    """The attention, corrected by what is known for certain: where the pins went."""
    attention = draft.attention
    if not draft.places:
        return attention
    sources, targets = [], []
    for pin, span in draft.places.items():
        if pin.is_copied:
            inner = words(draft.text[slice(*span)])
            sources.append(inner + pin.start)
            targets.append(inner + span[0])
        else:
            sources.append(span_array([pin.span]))
            targets.append(span_array([span]))
    own_sources = overlaps(span_array(pin.span for pin in draft.places), attention.source).astype(np.float32)
    own_targets = overlaps(attention.target, span_array(draft.places.values())).astype(np.float32)
    inside = np.einsum("tp,ps->ts", own_targets, own_sources) > 0
    crossing = (own_targets.any(axis=1, keepdims=True) | own_sources.any(axis=0)) & ~inside
    certain = np.concatenate(sources), np.concatenate(targets)
    known = SoftAlignment(*certain, np.eye(len(certain[0]), dtype=np.float32))
    return replace(attention, weights=np.where(crossing, attention.weights / 8, attention.weights)).beside(known)


def joined(left: Draft, gap: str, right: Draft, source_shift: int) -> Draft:
    """The drafts of a sentence's two parts as one. The second part starts at `source_shift`."""
    shift, attention = len(left.text + gap), right.attention
    moved = replace(attention, source=attention.source + source_shift, target=attention.target + shift)
    places = {pin.shifted(source_shift): (start + shift, end + shift) for pin, (start, end) in right.places.items()}
    text, score = left.text + gap + right.text, (left.score + right.score) / 2
    fitted, unsure, waived = (
        own | {pin.shifted(source_shift) for pin in other}
        for own, other in ((left.fitted, right.fitted), (left.unsure, right.unsure), (left.waived, right.waived))
    )
    attention = left.attention.beside(moved)
    draft = Draft(text, attention, score, left.places | places, fitted=fitted, unsure=unsure, waived=waived)
    return replace(draft, defects=left.defects | right.defects)
