"""One way to put a sentence to the model, and the search job that it makes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from termweave.backends.local.direction import Direction
from termweave.checkpoints.checkpoint import TermMethod
from termweave.decoding import Ints, Source, TermPair, Tokens
from termweave.glossary.annotation import annotate
from termweave.languages.casing import capitalised, ordinary_case
from termweave.languages.codes import uses_spaces
from termweave.languages.forms import forms
from termweave.search.allocators import Allocator
from termweave.search.constraints import Constraint
from termweave.search.jobs import Job
from termweave.text.edits import Edited, span_array
from termweave.text.subwords import Vocabulary
from termweave.translation.prepare.pins import Kind, Pin, Sentence

STAND_IN_STYLES = ("X{}", "Q{}Z")  # of seven styles tried, these were copied most surely
_MOST_FORMS = 12


@dataclass(frozen=True, slots=True)
class Plan:
    learned: TermMethod | None = None  # the way of showing terms that the model was trained for
    switched: frozenset[tuple[Pin, str]] = frozenset()  # terms that stand in the source as these targets
    masked: frozenset[Pin] = frozenset()  # terms, codes and names that get a stand-in after all
    style: int = 0
    enforced: frozenset[Pin] = frozenset()
    allocator: Allocator = Allocator.DYNAMIC
    forbidden: frozenset[str] = frozenset()
    recased: bool = False
    completed: bool = False  # given a capital and a full stop, as models know little else
    quoted: bool = False  # shown in quotation marks, which hold a model to the words
    without_unknown: bool = False


@dataclass(frozen=True, slots=True)
class Shown:
    """A sentence as the model sees it."""

    source: Source
    spans: Ints  # for each token between the frame's prefix and suffix, its characters in the sentence
    stand_ins: dict[Pin, str]


def target_forms(pin: Pin, language: str) -> list[str]:
    """What may be written for a term, the preferred first."""
    entry = pin.entry
    if entry.exact or entry.do_not_translate:
        return list(entry.targets)
    return list(
        dict.fromkeys([*entry.targets, *(form for target in entry.targets for form in forms(target, language))])
    )


def _stand_ins(sentence: Sentence, plan: Plan) -> dict[Pin, str]:
    taken = " ".join([sentence.text, *(pin.shown for pin in sentence.pins)]).casefold()

    def fresh(style: str, first: int) -> Iterator[str]:
        return (name for name in map(style.format, count(first)) if name.casefold() not in taken)

    names, numbers = fresh(STAND_IN_STYLES[plan.style], 1), fresh("{}", 73)
    return {
        pin: next(numbers if pin.kind is Kind.COUNT and not plan.style else names)
        for pin in sentence.pins
        if pin.kind in (Kind.MASKED, Kind.COUNT) or pin in plan.masked
    }


def show(sentence: Sentence, plan: Plan, direction: Direction) -> Shown:
    text, stand_ins, switched = sentence.text, _stand_ins(sentence, plan), dict(plan.switched)
    edits = []
    for pin in sentence.pins:
        if pin in stand_ins:
            # A space keeps a stand-in from fusing with a word, as in "%dpx".
            before, after = (
                " " * side.isalnum() for side in (text[pin.start - 1 : pin.start], text[pin.end : pin.end + 1])
            )
            edits.append((pin.span, before + stand_ins[pin] + after))
        elif pin in switched:
            edits.append((pin.span, switched[pin] if pin.start else capitalised(switched[pin])))
        elif pin.shown or pin.entry.do_not_translate:
            edits.append((pin.span, pin.shown or text[pin.start : pin.end]))
    if plan.recased:
        text = ordinary_case(text, direction.source)
    if plan.completed:
        text = capitalised(text) if len(capitalised(text)) == len(text) else text
        edits.append(((len(text), len(text)), "" if text[-1] in ".!?" else "."))
    if plan.quoted:
        edits = [((0, 0), '"'), *edits, ((len(text), len(text)), '"')]
    edited = Edited(text, edits)
    encoded = direction.checkpoint.source_vocabulary.encode(edited.text)
    shown = Shown(direction.framed(encoded.tokens), edited.backward(span_array(encoded.spans)), stand_ins)
    terms = [pin for pin in sentence.terms if pin not in stand_ins and pin not in switched]
    return (
        _with_learned_terms(shown, encoded.tokens, terms, plan.learned, direction) if plan.learned and terms else shown
    )


def _with_learned_terms(
    shown: Shown, tokens: Tokens, terms: list[Pin], method: TermMethod, direction: Direction
) -> Shown:
    checkpoint, offset = direction.checkpoint, len(direction.frame.source_prefix)
    vocabulary = checkpoint.target_vocabulary if method == "vectors" else checkpoint.source_vocabulary
    pairs: list[TermPair] = []
    spans = []
    for pin in terms:
        own = np.flatnonzero(
            (shown.spans[:, 0] < pin.end) & (np.maximum(shown.spans[:, 1], shown.spans[:, 0] + 1) > pin.start)
        )
        # Without spaces, one token may reach into two terms.
        if len(own := own[own >= (pairs[-1].end if pairs else 0)]):
            target = pin.entry.targets[0] if pin.start else capitalised(pin.entry.targets[0])
            pairs.append(TermPair(int(own[0]), int(own[-1]) + 1, term_tokens(vocabulary, target, direction.target)))
            spans.append(pin.span)
    if method == "vectors":
        framed = tuple(TermPair(pair.start + offset, pair.end + offset, pair.target) for pair in pairs)
        return replace(shown, source=replace(shown.source, terms=framed))
    assert checkpoint.terms is not None
    annotated = annotate(tokens, pairs, method, checkpoint.terms.marks)
    factors = annotated.factors and (0,) * offset + annotated.factors + (0,) * len(direction.frame.source_suffix)
    origins = span_array(shown.spans[origin] if origin >= 0 else spans[~origin] for origin in annotated.origins)
    return Shown(replace(direction.framed(annotated.tokens), factors=factors), origins, shown.stand_ins)


def term_tokens(vocabulary: Vocabulary, text: str, language: str) -> Tokens:
    return vocabulary.encode(text).tokens if uses_spaces(language) else _attached(vocabulary, text)


def _attached(vocabulary: Vocabulary, text: str) -> Tokens:
    """The tokens of `text` where no space is before it."""
    encoded = vocabulary.encode(f"({text}")
    if any(start < 1 < end for start, end in encoded.spans):
        return vocabulary.encode(text).tokens
    return tuple(token for token, (_, end) in zip(encoded.tokens, encoded.spans, strict=True) if end > 1)


def _phrases(texts: list[str], attached: bool, direction: Direction) -> tuple[Tokens, ...]:
    vocabulary = direction.checkpoint.target_vocabulary
    phrases = [vocabulary.encode(text).tokens for text in texts]
    if attached or not uses_spaces(direction.target):
        phrases += [_attached(vocabulary, text) for text in texts]
    return tuple(filter(None, dict.fromkeys(phrases)))


def _constraint(pin: Pin, sentence: Sentence, shown: Shown, direction: Direction) -> Constraint:
    attached = bool(sentence.text[pin.start - 1 : pin.start].strip())
    if pin in shown.stand_ins or pin.shown:
        return Constraint(_phrases([shown.stand_ins.get(pin, pin.shown)], attached, direction), whole_word=True)
    texts = target_forms(pin, direction.target)[:_MOST_FORMS]
    if pin.start < 2:
        texts += [capitalised(text) for text in texts]
    return Constraint(_phrases(texts, attached, direction), whole_word=True)


def job_for(sentence: Sentence, plan: Plan, shown: Shown, direction: Direction, n_best: int) -> Job:
    frame, source = direction.frame, shown.source
    if plan.enforced:
        pins, allocator = [pin for pin in sentence.pins if pin in plan.enforced], plan.allocator
        constraints = [_constraint(pin, sentence, shown, direction) for pin in pins]
    else:  # only followed, for the inference mask
        constraints, allocator = [Constraint((pair.target,)) for pair in source.terms], Allocator.PLAIN
    constraints = [constraint for constraint in constraints if constraint.alternatives and all(constraint.alternatives)]
    needed = [phrase for constraint in constraints for phrase in constraint.alternatives]
    if direction.checkpoint.lexicon or source.terms:
        source = replace(source, candidates=tuple({*source.candidates, *(t for phrase in needed for t in phrase)}))
    # A ban on "Mail" must not rule out the term "Mailbox".
    targets = [target for pin in sentence.terms for target in pin.entry.targets] if plan.forbidden else []
    needed += _phrases(targets, False, direction)
    texts = [variant for text in sorted(plan.forbidden) for variant in (text, capitalised(text))]
    forbidden = tuple(
        phrase for phrase in _phrases(texts, False, direction) if not any(_holds(one, phrase) for one in needed)
    )
    banned = frame.banned + (direction.checkpoint.target_vocabulary.unknown,) * plan.without_unknown
    return Job(
        source,
        frame.end,
        longest_translation(len(shown.spans)),
        banned,
        tuple(constraints),
        forbidden,
        allocator,
        n_best,
    )


def longest_translation(source_tokens: int) -> int:
    return 5 * source_tokens // 2 + 12


def _holds(phrase: Tokens, part: Tokens) -> bool:
    return any(phrase[start : start + len(part)] == part for start in range(len(phrase)))
