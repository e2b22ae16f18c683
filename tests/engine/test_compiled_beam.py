"""The compiled search against the readable one, on the same engine."""

from dataclasses import replace

import numpy as np
import pytest
from support.checkpoints import toy_checkpoint

from termweave.decoding import AlignmentLayer, Source
from termweave.engine.beam import CompiledBeam
from termweave.engine.loading import load_engine
from termweave.engine.model import Engine
from termweave.errors import ModelError
from termweave.search.allocators import Allocator
from termweave.search.beam import new_batch, search
from termweave.search.constraints import Constraint
from termweave.search.jobs import Job, Settings

END = 2
PARTS = np.arange(toy_checkpoint().description.target_vocabulary) % 3 == 0


class Readable:
    """Hides that the engine can search by itself."""

    def __init__(self, engine):
        self.start = engine.start


@pytest.fixture(scope="module")
def engine():
    """It favours a few tokens and the end mark, so that hypotheses recombine, and end at all lengths."""
    network = load_engine(toy_checkpoint()).network
    columns = network.arrays["output.columns"].copy()
    columns[0, END:7] += 3
    return Engine(replace(network, arrays=network.arrays | {"output.columns": columns}))


def random_jobs(count):
    rng = np.random.default_rng(0)

    def tokens(shortest, longest, highest=9):
        return tuple(rng.integers(3, highest, rng.integers(shortest, longest + 1)).tolist())

    def some(make, most):
        return tuple(dict.fromkeys(make() for _ in range(rng.integers(1, most + 1))))

    def constraint():
        return Constraint(some(lambda: tokens(1, 3), 2), whole_word=bool(rng.integers(2)))

    return [
        Job(
            Source(tokens(1, 20, 40), (1, *tokens(0, 1))),
            END,
            max_length=int(rng.integers(0, 14)),
            banned=(0, 1, *tokens(0, 1)),
            constraints=some(constraint, 3) if rng.random() < 0.5 else (),
            forbidden=some(lambda: tokens(1, 2), 2) if rng.random() < 0.3 else (),
            allocator=list(Allocator)[rng.integers(3)],
            n_best=int(rng.choice([1, 1, 3])),
            prefix=tokens(0, 2),
        )
        for _ in range(count)
    ]


@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(beam=1),
        Settings(beam=3, margin=None, view=AlignmentLayer(1, 1)),
        Settings(beam=9, margin=4.0, length_exponent=0.6),  # more rows than the buffers hold
    ],
)
def test_both_searches_find_the_same_hypotheses(engine, settings):
    jobs = random_jobs(80)
    assert isinstance(new_batch(engine, settings, PARTS), CompiledBeam)
    compiled, readable = search(engine, jobs, settings, PARTS, 19), search(Readable(engine), jobs, settings, PARTS, 32)
    assert len({len(one.tokens) for found in readable for one in found}) > 8
    for ours, theirs in zip(compiled, readable, strict=True):
        assert [one.tokens for one in ours] == [one.tokens for one in theirs]
        for one, other in zip(ours, theirs, strict=True):
            assert one.score == pytest.approx(other.score, rel=1e-6)
            np.testing.assert_array_equal(one.attention, other.attention)


def test_a_shortlist_limits_search_but_not_scores(engine):
    listed = Engine(replace(engine.network, shortlisted=True))
    jobs = [replace(job, source=replace(job.source, candidates=(4, 20, 21, 30))) for job in random_jobs(20)]
    compiled, readable = (search(model, jobs, Settings(), PARTS) for model in (listed, Readable(listed)))
    assert [[one.tokens for one in found] for found in compiled] == [[one.tokens for one in all_] for all_ in readable]
    free = search(listed, [Job(job.source, END, 5, n_best=4) for job in jobs], Settings(), PARTS)
    assert {4} <= {token for found in free for one in found for token in one.tokens} <= {4, 20, 21, 30}
    [whole, *_] = scored = listed.score([jobs[0].source] * 5, [(token,) for token in (4, 20, 21, 30, END)])
    assert whole.log_probs == engine.score([jobs[0].source], [(4,)])[0].log_probs
    assert sum(np.exp(one.log_probs[0]) for one in scored) < 0.9


def test_a_dropped_job_leaves_the_others_alone(engine):
    jobs = [replace(job, prefix=(3, 4)) for job in random_jobs(6)]
    batch, results = new_batch(engine, Settings(), PARTS), {}
    batch.add(list(enumerate(jobs)))
    batch.step()
    batch.drop([0, 2, 4])
    while batch.rows:
        results.update(batch.step())
    alone = search(engine, jobs[1::2], Settings(), PARTS, 1)
    assert sorted(results) == [1, 3, 5]
    assert [[one.score for one in results[key]] for key in (1, 3, 5)] == [[one.score for one in all_] for all_ in alone]


@pytest.mark.parametrize(
    "change",
    [
        {"end": 9999},
        {"banned": (-2,)},
        {"prefix": (9999,)},
        {"forbidden": ((3, 9999),)},
        {"constraints": (Constraint(((9999,),)),)},
        {"source": Source((5,), (1,), candidates=(9999,))},
        {"source": Source((5,), ())},
        {"n_best": 0},
    ],
)
def test_a_job_that_would_lead_a_kernel_astray_is_refused(engine, change):
    with pytest.raises(ModelError):
        search(engine, [replace(Job(Source((5,), (1,)), END, 4), **change)], Settings(), PARTS)
