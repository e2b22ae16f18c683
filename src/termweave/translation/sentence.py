"""Translates one sentence: a first draft, and further ones for as long as they mend its faults.

The functions here are generators. They yield a search job and are sent its hypotheses, so that a scheduler can run
the retries of one sentence in the same batch as the first drafts of others.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np
import regex

from termweave.alignment.links import Attention
from termweave.backends.local.direction import Direction
from termweave.glossary.finding import find_forbidden
from termweave.languages.casing import is_all_caps, is_title_case
from termweave.languages.codes import base
from termweave.languages.forms import forms
from termweave.languages.sentences import cut, has_letters
from termweave.languages.words import regular_plural
from termweave.search.allocators import Allocator
from termweave.search.jobs import Hypothesis, Job
from termweave.text.protected import WORD_MARK
from termweave.translation.methods import Method
from termweave.translation.prepare.pins import Kind, Pin, Sentence
from termweave.translation.repair.drafts import Draft, read_draft, side_by_side
from termweave.translation.repair.faults import Fault, FaultKind, find_faults, rivals, weight
from termweave.translation.repair.plans import STAND_IN_STYLES, Plan, job_for, show
from termweave.translation.restore.finishing import Finished, finish, gap_between
from termweave.translation.restore.inflection import best_form, inflect, inflected_forms

_MOST_RETRIES = 6
_DEEPEST_CUT = 2


@dataclass(frozen=True, slots=True)
class Attempt:
    plan: Plan
    draft: Draft
    faults: list[Fault]
    others: tuple[Draft, ...] = ()  # the rest of the n-best list

    @property
    def is_invented(self) -> bool:
        return any(fault.flaw is FaultKind.INVENTED for fault in self.faults)


Attempting = Generator[Job, list[Hypothesis], Attempt]


def _rewordings(
    plan: Plan, fault: Fault, written: list[str], draft: Draft, sentence: Sentence
) -> Iterator[Plan | None]:
    """A model that loops, copies or skips often does well on a slightly different input."""
    text, copied = sentence.text, fault.flaw is FaultKind.COPY
    if copied and plan.recased and not text.isupper():
        yield replace(plan, recased=False)
    if not copied:
        yield None
    if text[-1].isalnum() or text[-1] == WORD_MARK:
        yield replace(plan, completed=True)
    if copied:
        if not plan.recased and not text[1:].islower():
            yield replace(plan, recased=True)
        yield replace(plan, forbidden=plan.forbidden | {word for part in written for word in part.split()})
        yield None
    elif fault.flaw is FaultKind.LOOP or fault.source[1] - fault.source[0] > len(text) // 2:
        yield replace(plan, forbidden=plan.forbidden | set(draft.text.split()[:1]))  # it must start another way


@dataclass(frozen=True, slots=True)
class SentenceTranslator:
    direction: Direction
    method: Method
    n_best: int

    def translate(self, sentence: Sentence) -> Generator[Job, list[Hypothesis], list[Finished]]:
        best = yield from self._best(sentence, depth=0)
        drafts = [(best.draft, best.faults), *((draft, self._faults(draft, sentence)) for draft in best.others)]
        return [finish(draft, faults, sentence, self.direction) for draft, faults in drafts]

    def _best(self, sentence: Sentence, depth: int) -> Attempting:
        best = first = yield from self._attempt(sentence, self._first_plan(sentence))
        tried: set[Plan | None] = {best.plan}
        while len(tried) <= _MOST_RETRIES:
            untried = (plan for plan in self._remedies(best, first, sentence) if plan not in tried)
            plan = next(untried, best.plan)
            if plan in tried:
                break
            tried.add(plan)
            attempt = yield from self._attempt(sentence, plan) if plan else self._in_parts(sentence, best, depth)
            # Of two inventions the later is kept, so that the next plan rules out the words of both.
            if weight(attempt.faults) < weight(best.faults) or (attempt.is_invented and best.is_invented):
                best = attempt
        best = first if best.is_invented else best
        plan = best.plan
        forced = {pin for pin, _ in plan.switched} | plan.masked | plan.enforced
        if self.method.retries and (
            pins := [pin for pin in sentence.terms if pin in forced and pin in best.draft.places]
        ):
            draft = inflect(best.draft, pins, sentence, plan, self.direction)
            best = replace(best, draft=draft, faults=self._faults(draft, sentence))
        return best

    def _faults(self, draft: Draft, sentence: Sentence) -> list[Fault]:
        return find_faults(draft, sentence, self.direction, with_terms=not self.method.off)

    def _attempt(self, sentence: Sentence, plan: Plan) -> Attempting:
        shown = show(sentence, plan, self.direction)
        hypotheses = yield job_for(sentence, plan, shown, self.direction, self.n_best)
        # Search finds nothing only where its constraints contradict each other.
        found = hypotheses or [Hypothesis((), -float("inf"), np.zeros((0, len(shown.source.tokens)), np.float32))]
        draft, *others = (read_draft(hypothesis, sentence, plan, shown, self.direction) for hypothesis in found)
        return Attempt(plan, draft, self._faults(draft, sentence), tuple(others))

    def _first_plan(self, sentence: Sentence) -> Plan:
        method, learned = self.method, self.direction.checkpoint.terms
        plan = Plan(recased=is_all_caps(sentence.text, self.direction.source) or is_title_case(sentence.text))
        if learned and method.shown_by == learned.method:
            plan = replace(plan, learned=learned.method)
        elif method.shown_by:
            plan = replace(plan, switched=frozenset((pin, pin.entry.targets[0]) for pin in sentence.terms))
        if method.allocator is not Allocator.PLAIN:
            plan = replace(plan, enforced=frozenset(sentence.terms), allocator=method.allocator)
        return plan

    def _remedies(self, best: Attempt, first: Attempt, sentence: Sentence) -> Iterator[Plan | None]:
        """For each fault, the gravest first, the plans that may mend it. None means translating in two parts."""
        plan = best.plan
        for flaw in FaultKind:
            faults = [fault for fault in best.faults if fault.flaw is flaw]
            pins = frozenset(fault.pin for fault in faults if fault.pin)
            written = [best.draft.text[slice(*fault.target)] for fault in faults]
            if not faults:
                continue
            if flaw is FaultKind.INVENTED:
                can_quote = not set(sentence.text) & set('"„“”«»')
                if can_quote and not plan.quoted:
                    yield replace(plan, quoted=True)
                recited = {word for word in regex.findall(r"\w+", written[0]) if len(word) > 3}
                yield replace(plan, forbidden=plan.forbidden | recited)
            elif flaw in (FaultKind.PLACEHOLDER, FaultKind.ORDER):
                if any(fault.flaw is FaultKind.DROPPED for fault in best.faults):
                    yield None
                plan = replace(plan, masked=plan.masked | {pin for pin in pins if pin.kind is Kind.SHOWN})
                yield from (replace(plan, style=style) for style in range(len(STAND_IN_STYLES)))
                if flaw is FaultKind.PLACEHOLDER:
                    yield replace(plan, enforced=plan.enforced | {pin for pin in sentence.pins if pin.is_copied})
                    yield None
            elif flaw in (FaultKind.LOOP, FaultKind.COPY, FaultKind.DROPPED):
                yield from _rewordings(plan, faults[0], written, best.draft, sentence)
            elif flaw is FaultKind.UNKNOWN:
                yield replace(plan, without_unknown=True)
            elif flaw is FaultKind.FORBIDDEN:
                others = [
                    form
                    for entry in sentence.banned
                    for term in entry.forbidden
                    if find_forbidden(entry, best.draft.text, self.direction.target)
                    for form in forms(term, self.direction.target)
                ]
                yield replace(plan, forbidden=plan.forbidden | {*written, *others})
            elif self.method.retries:
                yield from self._term_remedies(plan, pins, first, sentence)

    def _term_remedies(self, plan: Plan, missed: frozenset[Pin], first: Attempt, sentence: Sentence) -> Iterator[Plan]:
        """Showing the model the target term lets it build the sentence around that word; forcing it is less kind."""
        terms = frozenset(sentence.terms)
        if plan.learned:
            yield replace(plan, enforced=plan.enforced | terms)
        new = [pin for pin in sentence.terms if pin in missed and pin not in dict(plan.switched)]
        switched = replace(
            plan, switched=plan.switched | {(pin, self._form_to_show(pin, first, sentence)) for pin in new}
        )
        yield switched
        yield replace(switched, enforced=plan.enforced | terms)
        yield replace(switched, masked=plan.masked | missed)
        lost = [pin for pin in sentence.terms if pin not in first.draft.places]
        own_words = {first.draft.text[slice(*span)] for span, share in rivals(first.draft, lost) if share > 0.3}
        yield replace(first.plan, enforced=plan.enforced | terms, forbidden=plan.forbidden | own_words)

    def _form_to_show(self, pin: Pin, first: Attempt, sentence: Sentence) -> str:
        """For a plural or a past tense, the form that fits where the first draft has the model's own word."""
        assert pin.match is not None
        target = pin.entry.targets[0]
        if pin.entry.do_not_translate:
            return sentence.text[pin.start : pin.end]
        if not pin.match.inflected:
            return target
        [(span, share)] = rivals(first.draft, [pin])
        choices = inflected_forms(pin, target, self.direction.target) if share > 0.15 else [target]
        form = best_form(choices, span, first.draft, sentence, first.plan, self.direction)
        # Where the target's form doesn't show the plural, the source language's ending must.
        written, language = sentence.text[pin.start : pin.end].lower(), base(self.direction.source)
        if form == target and written == regular_plural(pin.entry.source.lower(), language):
            return regular_plural(target, language)
        return form

    def _in_parts(self, sentence: Sentence, best: Attempt, depth: int) -> Attempting:
        """Cut at the clause boundary nearest to what was lost."""
        text = sentence.text
        lost = [fault.source for fault in best.faults if fault.flaw in (FaultKind.DROPPED, FaultKind.PLACEHOLDER)]
        near = min(lost[0], key=lambda place: abs(place - len(text) // 2)) if lost else len(text) // 2
        spans = cut(text, (0, len(text)), near, [pin.span for pin in sentence.pins], only_clauses=True)
        if depth == _DEEPEST_CUT or not spans or not all(has_letters(text[slice(*span)]) for span in spans):
            return best
        left = (yield from self._best(sentence.part(*spans[0]), depth + 1)).draft
        right = (yield from self._best(sentence.part(*spans[1]), depth + 1)).draft
        before = left.text + gap_between(text[spans[0][1] : spans[1][0]], self.direction.target)
        source_shift, shift = spans[1][0], len(before)
        moved = Attention(
            right.attention.source + source_shift, right.attention.target + shift, right.attention.weights
        )
        places = left.places | {
            replace(pin, start=pin.start + source_shift, end=pin.end + source_shift): (start + shift, end + shift)
            for pin, (start, end) in right.places.items()
        }
        draft = Draft(before + right.text, side_by_side(left.attention, moved), (left.score + right.score) / 2, places)
        return Attempt(
            self._first_plan(sentence),
            draft,
            self._faults(draft, sentence),
            (best.draft, *best.others)[: self.n_best - 1],
        )
