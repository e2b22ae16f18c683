"""Finds the layer whose attention aligns words, without gold links.

Words translated one by one make a small dictionary. In sentences made of those words, a target token that only one
of them gives is known to belong to it, and the best layer is the one that looks there most often.
"""

from collections.abc import Callable, Sequence

import numpy as np

from termweave.decoding import Model, Tokens
from termweave.search.beam import search
from termweave.search.jobs import Job, Settings

_SENTENCES, _LENGTH = 32, 8


def choose_layer(model: Model, words: Sequence[int], job_for: Callable[[Tokens], Job], first_word: int) -> int:
    """`words` are common source tokens; `first_word` is where a sentence starts in its job's source."""
    if model.attention_layers == 1 or not words:
        return 0

    def translate(jobs: list[Job]) -> list[Tokens]:
        found = search(model, jobs, Settings(beam=1), np.zeros(0, bool))
        return [hypotheses[0].tokens if hypotheses else () for hypotheses in found]

    dictionary = dict(zip(words, translate([job_for((word,)) for word in words]), strict=True))
    random = np.random.default_rng(0)
    sentences = [tuple(random.permutation(words)[:_LENGTH].tolist()) for _ in range(_SENTENCES)]
    jobs = [job_for(sentence) for sentence in sentences]
    targets = translate(jobs)
    scored = model.score([job.source for job in jobs], [(*target, jobs[0].end) for target in targets])
    hits = np.zeros(model.attention_layers)
    for sentence, target, result in zip(sentences, targets, scored, strict=True):
        for position, token in enumerate(target):
            origins = [index for index, word in enumerate(sentence) if token in dictionary[word]]
            if len(origins) == 1 and target.count(token) == 1:
                hits += result.attention[:, position, first_word : first_word + len(sentence)].argmax(axis=1) == origins
    return int(hits.argmax())
