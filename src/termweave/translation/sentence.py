"""Translates one sentence: a first draft, and further ones for as long as they mend its faults."""

from dataclasses import dataclass, replace
from functools import partial

from termweave.backends.protocol import Backend, Candidate, Capability, Work
from termweave.languages.casing import is_all_caps, is_title_case
from termweave.languages.grammar import Formality
from termweave.languages.sentences import cut, has_letters
from termweave.search.allocators import Allocator
from termweave.translation.methods import Method
from termweave.translation.prepare.pins import Sentence
from termweave.translation.repair.briefs import briefed
from termweave.translation.repair.drafts import Draft, joined, read_draft
from termweave.translation.repair.faults import Fault, FaultKind, find_faults, weight
from termweave.translation.repair.numbers import with_numbers
from termweave.translation.repair.plans import Plan, show
from termweave.translation.repair.remedies import TERM_FAULTS, Attempt, Diagnosis, plans_for
from termweave.translation.restore.address import readdress
from termweave.translation.restore.finishing import Finished, finish, gap_between
from termweave.translation.terms.placing import TermPlacer
from termweave.translation.terms.slots import Reading

_MOST_RETRIES = 6
_DEEPEST_CUT = 2


@dataclass(frozen=True, slots=True)
class SentenceTranslator:
    backend: Backend
    method: Method
    n_best: int
    formality: Formality | None = None

    def translate(self, sentence: Sentence) -> Work[list[Finished]]:
        best = yield from self._best(sentence, depth=0)
        while numbers := [fault.pin for fault in best.faults if fault.kind is FaultKind.OMISSION and fault.pin]:
            pinned = with_numbers(sentence, numbers, self.backend)
            attempt = yield from self._best(pinned, depth=0)
            # A lost stand-in is put back, but one that derails the model costs more than the number, which is reported.
            others = [fault for fault in attempt.faults if fault.kind is not FaultKind.PLACEHOLDER]
            if weight(others) > weight(best.faults):
                break
            sentence, best = pinned, attempt
        finished = []
        for draft in (best.draft, *best.others):
            unmet: list[Fault] = []
            if self.formality:
                draft, unmet = yield from readdress(Reading(draft, sentence, self.backend), best.plan, self.formality)
            faults = best.faults if draft is best.draft else self._faults(draft, sentence)
            finished.append(finish(draft, faults + unmet, sentence, self.backend))
        return finished

    def _best(self, sentence: Sentence, depth: int) -> Work[Attempt]:
        first = yield from self._attempt(sentence, self._first_plan(sentence))
        best = yield from self._with_terms(sentence, first)
        tried = {best.plan}
        while len(tried) <= _MOST_RETRIES and (plan := self._next(sentence, best, first, tried)):
            tried.add(plan)
            if plan.split:
                attempt = yield from self._in_parts(sentence, best, depth)
            else:
                attempt = yield from self._with_terms(sentence, (yield from self._attempt(sentence, plan)))
            # Of two inventions the later is kept, so that the next plan rules out the words of both.
            both_invented = attempt.has(FaultKind.INVENTION) and best.has(FaultKind.INVENTION)
            if weight(attempt.faults) < weight(best.faults) or both_invented:
                best = attempt
        return first if best.has(FaultKind.INVENTION) else best

    def _next(self, sentence: Sentence, best: Attempt, first: Attempt, tried: set[Plan]) -> Plan | None:
        """The first plan yet to be tried for the gravest fault that has one."""
        for kind in FaultKind if best.faults else ():
            faults = [fault for fault in best.faults if fault.kind is kind]
            if faults and (self.method.retries or kind not in TERM_FAULTS):
                plans = plans_for(Diagnosis(faults, best, first, sentence, self.backend))
                if plan := next((plan for plan in plans if plan not in tried), None):
                    return plan
        return None

    def _with_terms(self, sentence: Sentence, attempt: Attempt) -> Work[Attempt]:
        if not self.method.retries or not sentence.pins:
            return attempt
        placer = TermPlacer(
            sentence, self.backend, partial(self._attempt, sentence), lambda draft: self._faults(draft, sentence)
        )
        return (yield from placer.place(attempt))

    def _faults(self, draft: Draft, sentence: Sentence) -> list[Fault]:
        return find_faults(draft, sentence, self.backend, with_terms=not self.method.off)

    def _attempt(self, sentence: Sentence, plan: Plan) -> Work[Attempt]:
        shown = show(sentence, plan, self.backend, self.n_best)
        is_briefed = Capability.INSTRUCT in self.backend.capabilities
        request = briefed(shown, sentence, plan, self.formality) if is_briefed else shown.request
        candidates = (yield request) or [Candidate("", -float("inf"))]
        draft, *others = (read_draft(one, sentence, plan, shown, self.backend.target) for one in candidates)
        return Attempt(plan, draft, self._faults(draft, sentence), tuple(others))

    def _first_plan(self, sentence: Sentence) -> Plan:
        method, text, language = self.method, sentence.text, self.backend.source
        is_hard_title = not self.backend.calibration.reads_titles and is_title_case(text, language)
        plan = Plan(recased=is_hard_title or is_all_caps(text, language))
        if method.retries and Capability.SWITCH in self.backend.capabilities:
            plan = replace(plan, switched_given=True)  # its first draft is better if it sees the source's words
        elif method.shown_by and method.shown_by == self.backend.term_method:
            plan = replace(plan, terms_given=True)
        elif method.shown_by:
            plan = replace(plan, switched=frozenset((pin, pin.entry.targets[0]) for pin in sentence.terms))
        if method.allocator is not Allocator.PLAIN:
            plan = replace(plan, required=frozenset(sentence.terms), allocator=method.allocator)
        return plan

    def _in_parts(self, sentence: Sentence, best: Attempt, depth: int) -> Work[Attempt]:
        """Cut at the clause boundary nearest to what was lost."""
        text = sentence.text
        lost = [fault.source for fault in best.faults if fault.kind in (FaultKind.OMISSION, FaultKind.PLACEHOLDER)]
        near = min(lost[0], key=lambda place: abs(place - len(text) // 2)) if lost else len(text) // 2
        spans = cut(text, (0, len(text)), near, [pin.span for pin in sentence.pins], only_clauses=True)
        if depth == _DEEPEST_CUT or not spans or not all(has_letters(text[slice(*span)]) for span in spans):
            return best
        left = yield from self._best(sentence.part(*spans[0]), depth + 1)
        right = yield from self._best(sentence.part(*spans[1]), depth + 1)
        gap = gap_between(text[spans[0][1] : spans[1][0]], self.backend.target)
        draft, others = joined(left.draft, gap, right.draft, spans[1][0]), (best.draft, *best.others)
        return Attempt(self._first_plan(sentence), draft, self._faults(draft, sentence), others[: self.n_best - 1])
