"""Finds the layer and the step whose attention aligns words, without gold links.

A target token that becomes unlikely when one source word is replaced, and no other, is known to belong to that word.
The best layer is the one that looks there most often.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from termweave.decoding import AlignmentLayer, Model, Scored, Tokens
from termweave.search.beam import search
from termweave.search.jobs import Job, Settings

_CLEAR_LOSS = 2.0  # of log-probability
_LAG_DISCOUNT = 0.8  # a step that has yet to choose its token aligns real text worse, so it must win clearly

Origins = Mapping[int, int]  # from places in the target to places in the source


def choose_layer(
    model: Model,
    sentences: Sequence[Tokens],
    words: Sequence[int],
    job_for: Callable[[Tokens], Job],
    first_word: int,
    trained: AlignmentLayer | None = None,
) -> AlignmentLayer:
    """`words` are source tokens to swap in; `first_word` is where a sentence starts in its job's source."""
    random, jobs, known = np.random.default_rng(0), list(map(job_for, sentences)), []
    found = search(model, jobs, Settings(beam=1), np.zeros(0, bool))
    for sentence, job, hypotheses in zip(sentences, jobs, found, strict=True):
        changed = [(*sentence[:at], int(random.choice(words)), *sentence[at + 1 :]) for at in range(len(sentence))]
        target = (*(hypotheses[0].tokens if hypotheses else ()), job.end)
        scored, *others = model.score(
            [job_for(one).source for one in (sentence, *changed)], [target] * (1 + len(changed))
        )
        losses = np.array([scored.log_probs - other.log_probs for other in others])[:, :-1]
        *_, second, most = np.sort(losses, axis=0)
        clear = np.flatnonzero((most > _CLEAR_LOSS) & (most > 2 * second))
        known.append((scored, {int(place): int(losses[:, place].argmax()) for place in clear}, len(sentence)))
    return best_layer(model, known, first_word, trained)


def best_layer(
    model: Model, known: Iterable[tuple[Scored, Origins, int]], first_word: int, trained: AlignmentLayer | None = None
) -> AlignmentLayer:
    """The layer that most often looks at the known origins. Each pair comes with the length of its source.

    One that was `trained` to align is taken unless another does twice as well.
    """
    # Bahdanau's own reading comes first, and so wins where nothing is known.
    hits = {AlignmentLayer(layer, lag): 0.0 for lag in (1, 0) for layer in range(model.attention_layers)}
    for scored, origins, length in known:
        for layer in hits if origins else ():
            looked_at = scored.aligned(layer)[:, first_word : first_word + length].argmax(axis=1)
            hits[layer] += sum(looked_at[at] == origin for at, origin in origins.items()) * _LAG_DISCOUNT**layer.lag
    best = max(hits, key=hits.__getitem__)
    return trained if trained and hits[best] <= 2 * hits[trained] else best
