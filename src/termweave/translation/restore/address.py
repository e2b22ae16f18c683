"""Gives a draft the way of addressing its reader that was asked for."""

from dataclasses import replace

from termweave.backends.protocol import Capability, Work
from termweave.languages.grammar import Address, Formality
from termweave.translation.repair.drafts import Draft
from termweave.translation.repair.faults import Fault, FaultKind
from termweave.translation.repair.plans import Plan
from termweave.translation.terms.choosing import choose
from termweave.translation.terms.fitting import may_edit
from termweave.translation.terms.slots import Reading


def readdress(reading: Reading, plan: Plan, formality: Formality) -> Work[tuple[Draft, list[Fault]]]:
    """The draft, and a fault for each address that could not be changed."""
    for _ in _unmet(reading, formality):  # each change moves the others, so they are found anew
        draft, found = reading.draft, _unmet(reading, formality)
        possible = ([way for way in one.converted if all(may_edit(draft, span) for span, _ in way)] for one in found)
        if not (ways := next(filter(None, possible), None)):
            break
        best = yield from choose([(way, 0.0) for way in ways], draft, reading.sentence, plan, reading.backend)
        reading = replace(reading, draft=draft.edited(ways[best]))
    return reading.draft, [Fault(FaultKind.FORMALITY, target=one.span) for one in _unmet(reading, formality)]


def _unmet(reading: Reading, formality: Formality) -> list[Address]:
    """Without an alignment, any word of the source may be the one that a word of the draft translates."""
    backend, aligns = reading.backend, Capability.ALIGN in reading.backend.capabilities
    words = [] if aligns else backend.source.word.findall(reading.sentence.text)
    return [
        one
        for one in backend.target.addresses(reading.draft.text)
        if one.formality is not formality
        and may_edit(reading.draft, one.span)
        and all(backend.source.may_address(word, one.bare) for word in words or [reading.source_word(one.span)])
    ]
