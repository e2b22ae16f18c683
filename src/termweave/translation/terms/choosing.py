"""Lets the model choose among ways to edit a draft."""

from collections.abc import Sequence

import numpy as np
import regex

from termweave.backends.protocol import Backend, Capability, ScoreRequest, Work
from termweave.text.edits import Edit, Edited, first_difference
from termweave.translation.prepare.pins import PinKind, Sentence
from termweave.translation.repair.drafts import Draft
from termweave.translation.repair.plans import Plan, Shown, show
from termweave.translation.terms.gender import NO_SOURCE

_FOLLOWING = regex.compile(r"\S*(?:\s*\S+){0,3}")  # words after an edit that bear on it
_LEAD_IN = regex.compile(r"(?r)(?:\S+\s*){0,4}")
_MOST_CHOICES = 16


def as_written(draft: Draft, shown: Shown) -> list[Edit]:
    """Gives a draft's placeholders the stand-ins that the model knows them by."""
    copies = (pin for pin in draft.places if pin.kind is not PinKind.TERM)
    return [(draft.places[pin], shown.stand_ins.get(pin, pin.shown)) for pin in copies]


def choose(
    choices: Sequence[tuple[Sequence[Edit], float]], draft: Draft, sentence: Sentence, plan: Plan, backend: Backend
) -> Work[int]:
    """The index of the best of the choices, each of which is its edits and a penalty."""
    kept = sorted(range(len(choices)), key=lambda index: choices[index][1])[:_MOST_CHOICES]
    if len(kept) == 1 or Capability.SCORE not in backend.capabilities:
        return kept[0]
    shown = show(sentence, Plan(style=plan.style, recased=plan.recased), backend)
    texts = [Edited(draft.text, [*as_written(draft, shown), *choices[index][0]]).text for index in kept]
    start, same_end = (first_difference(min(all_), max(all_)) for all_ in (texts, [text[::-1] for text in texts]))
    lead_in = _LEAD_IN.match(texts[0], 0, start)
    following = _FOLLOWING.match(texts[0], len(texts[0]) - same_end)
    assert lead_in is not None and following is not None
    unread = len(texts[0]) - following.end()
    texts = [text[: len(text) - unread] for text in texts]
    # The source tells number and case, but favours the model's own word; without it, only grammar counts.
    pairs = [*((shown.request.text, text) for text in texts), *((NO_SOURCE, text[lead_in.start() :]) for text in texts)]
    scored = yield ScoreRequest(tuple(pairs), complete=not unread)
    totals = np.reshape([one.score for one in scored], (2, -1)).mean(axis=0)
    return kept[int(np.argmax(totals - [choices[index][1] for index in kept]))]
