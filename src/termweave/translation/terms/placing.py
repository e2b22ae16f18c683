"""Gives a draft its terms, each in the form of the words that the model chose for it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from termweave.backends.protocol import Backend, Capability, ScoreRequest, Work
from termweave.languages.grammar import Use
from termweave.languages.sentences import has_letters
from termweave.text.edits import Edited
from termweave.translation.prepare.pins import Pin, Sentence
from termweave.translation.repair.drafts import Draft
from termweave.translation.repair.faults import Fault, FaultKind, weight
from termweave.translation.repair.plans import Plan, show
from termweave.translation.repair.remedies import Attempt, may_be_command
from termweave.translation.terms.choosing import as_written
from termweave.translation.terms.fitting import fit, form_to_show
from termweave.translation.terms.slots import Reading

_MARGIN = 6.0  # of log-probability; a model writes less grammatically around a switched term


@dataclass(frozen=True, slots=True)
class TermPlacer:
    sentence: Sentence
    backend: Backend
    attempt: Callable[[Plan], Work[Attempt]]
    faults: Callable[[Draft], list[Fault]]

    def place(self, attempt: Attempt) -> Work[Attempt]:
        """A term that replaced more than a word or half a compound is also tried in the source."""
        if not self.sentence.terms or attempt.has(FaultKind.INVENTION):
            return attempt
        placed, doubtful = yield from self._fitted(attempt)
        if not doubtful or attempt.plan.switched or Capability.SCORE not in self.backend.capabilities:
            return placed
        switched = frozenset((pin, form_to_show(pin, self.sentence, self.backend)) for pin in doubtful)
        other, _ = yield from self._fitted((yield from self.attempt(replace(attempt.plan, switched=switched))))
        if other.draft.text == placed.draft.text or weight(other.faults) != weight(placed.faults):
            return min(placed, other, key=lambda one: weight(one.faults))
        return (yield from self._likelier(placed, other))

    def _fitted(self, attempt: Attempt) -> Work[tuple[Attempt, list[Pin]]]:
        """From left to right, each term replaces the model's own words for it, or has its forced form corrected."""
        plan, draft, doubtful = attempt.plan, attempt.draft, []
        forced = {pin for pin, _ in plan.switched} | plan.masked | plan.required
        inflects = Capability.INSTRUCT in self.backend.capabilities  # a language model fits a term by itself
        for pin in self.sentence.terms:
            reading, is_there = Reading(draft, self.sentence, self.backend), pin in draft.places
            is_forced = pin in forced or pin.switched or (plan.terms_given and not inflects)
            if is_there and not (is_forced or pin.entry.gender):
                continue
            span = draft.places[pin] if is_there else reading.own_words(pin)
            is_open = not plan.completed and may_be_command(pin, self.sentence, self.backend)
            if span and not is_there and not is_open and reading.is_other_use(pin, span):
                draft = replace(draft, waived=draft.waived | {pin})
            elif span and (fitted := (yield from fit(pin, span, reading, plan))):
                draft, fitting, slot = fitted
                is_plain_part = sum(slot.joined) < (2 if pin.entry.source.isalpha() else 1)
                is_one_word = slot.text[slice(*span)].isalpha() and is_plain_part and fitting.sure
                doubtful += [pin] * (not (is_there or is_one_word or slot.source_use is Use.VERB))
                draft = (yield from self._resumed(plan, draft, pin)) if fitting.resume else draft
            elif is_there and is_forced and not (pin.entry.exact or pin.entry.do_not_translate):
                draft = replace(draft, unsure=draft.unsure | {pin})
        changed = attempt if draft is attempt.draft else replace(attempt, draft=draft, faults=self.faults(draft))
        return changed, doubtful

    def _likelier(self, placed: Attempt, switched: Attempt) -> Work[Attempt]:
        """Each is scored on the sources of all, since a model favours what it wrote from the source that it read."""
        attempts = placed, switched
        sources = [show(self.sentence, one.plan, self.backend) for one in attempts]
        pairs = tuple(
            (shown.request.text, Edited(one.draft.text, as_written(one.draft, shown)).text)
            for one in attempts
            for shown in sources
        )
        scores = [one.score / len(one.text) for one in (yield ScoreRequest(pairs))]
        lead = (sum(scores[2:]) - sum(scores[:2])) * len(placed.draft.text)
        return switched if lead > _MARGIN else placed

    def _resumed(self, plan: Plan, draft: Draft, pin: Pin) -> Work[Draft]:
        """The draft up to the end of a term, finished by the model; or as it is, if that comes out worse."""
        end = draft.places[pin][1]
        if not has_letters(draft.text[end:]):
            return draft
        if Capability.PREFIX in self.backend.capabilities:
            copies = as_written(draft, show(self.sentence, plan, self.backend))
            prefix = Edited(draft.text[:end], [edit for edit in copies if edit[0][0] < end]).text
            new = (yield from self.attempt(replace(plan, prefix=prefix))).draft
            kept = {one: span for one, span in draft.places.items() if span[1] <= end}
            new = replace(new, places=new.places | kept, fitted=draft.fitted, unsure=draft.unsure, waived=draft.waived)
            # The model may add its own word after all, or lose its place in the source.
            as_long = abs(len(new.text.split()) - len(draft.text.split())) <= 1 + len(draft.text[end:].split()) // 5
            continues = new.text.startswith(draft.text[:end]) and not new.text[end : end + 1].isalnum()
            if continues and as_long and weight(self.faults(new)) <= weight(self.faults(draft)):
                return new
        return replace(draft, unsure=draft.unsure | {pin})
