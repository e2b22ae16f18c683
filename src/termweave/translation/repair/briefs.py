"""What a back end that takes instructions is told about a sentence."""

from dataclasses import replace

from termweave.backends.protocol import Brief, Context, Request
from termweave.languages.grammar import Formality
from termweave.translation.prepare.pins import Sentence
from termweave.translation.repair.plans import Plan, Shown


def briefed(shown: Shown, sentence: Sentence, plan: Plan, formality: Formality | None) -> Request:
    """A glossary may ban thousands of words everywhere, so only those of the sentence's own terms are named."""
    own = [entry for entry in sentence.banned if entry.source and (plan.terms_given or plan.corrections)]
    brief = Brief(
        context=Context() if plan.isolated else sentence.context or Context(),
        formality=formality,
        tags=tuple(map(shown.edited.place, sentence.tags)),
        copies=tuple(
            shown.stand_ins.get(pin, pin.shown) for pin in sentence.pins if pin.is_copied or pin in plan.masked
        ),
        avoided=tuple(dict.fromkeys(word for entry in own for word in entry.forbidden)),
        notes=tuple(dict.fromkeys((pin.entry.targets[0], pin.entry.note) for pin in sentence.terms if pin.entry.note)),
        corrections=tuple(sorted(plan.corrections)),
    )
    return replace(shown.request, brief=brief)
