"""The gender of a term: the glossary's, or else the language's, or else the one that the model expects."""

from weakref import WeakKeyDictionary

import numpy as np

from termweave.backends.protocol import Backend, Capability, ScoreRequest, Work
from termweave.glossary.entries import Entry
from termweave.languages.genders import Genders
from termweave.languages.grammar import Gender, Use

NO_SOURCE = "..."  # leaves the model nothing to go by but the target language's grammar
_MARGIN = 0.25  # by which a gender's mean log-probability must lead
_FORM_WEIGHT = 3.0  # endings have exceptions, which the model knows among common words
_MOST_REMEMBERED = 10_000
_remembered: WeakKeyDictionary[Backend, dict[str, Gender | None]] = WeakKeyDictionary()


def gender_of(entry: Entry, term: str, backend: Backend) -> Work[Gender | None]:
    if entry.gender and term == entry.targets[0]:
        return Gender(entry.gender)
    genders, uses = backend.target.genders, {entry.use, backend.target.part_of_speech(term)}
    if not genders or uses & {Use.VERB, Use.ADJECTIVE} or not (noun := genders.noun_of(term)):
        return None
    if (listed := genders.listed(noun)) or entry.do_not_translate or not genders.determiners:
        return listed
    known = _remembered.setdefault(backend, {})
    if noun in known:
        return known[noun]
    gender = yield from _expected(noun, genders, backend)
    if len(known) < _MOST_REMEMBERED:
        known[noun] = gender
    return gender


def _expected(noun: str, genders: Genders, backend: Backend) -> Work[Gender | None]:
    """The gender after whose determiners the model finds the noun likeliest, with what its form says."""
    prior, nouns = genders.prior(noun), list(genders.probed_nouns(noun))
    votes = _FORM_WEIGHT * np.array([prior.get(gender, 0.0) for gender in genders.determiners])
    if Capability.SCORE in backend.capabilities:
        words = [word for words in genders.determiners.values() for word in words]
        targets = [*words, *(f"{word} {one}" for one in nouns for word in words)]
        scored = yield ScoreRequest(tuple((NO_SOURCE, target) for target in targets), complete=False)
        alone, *with_noun = np.reshape([one.score for one in scored], (1 + len(nouns), len(votes), -1))
        votes += (np.mean(with_noun, axis=0) - alone).mean(axis=1)
    return list(genders.determiners)[votes.argmax()] if np.diff(np.sort(votes))[-1] > _MARGIN else None
