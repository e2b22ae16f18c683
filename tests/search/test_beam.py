"""Search against exhaustive enumeration."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.toy_model import END, SIZE, START, ToyDecoding, ToyModel

from termweave.decoding import Source
from termweave.search.allocators import Allocator, allocate
from termweave.search.beam import Beam, search
from termweave.search.constraints import Automaton, Constraint
from termweave.search.ensemble import Ensemble
from termweave.search.jobs import Job, Settings

NO_PARTS = np.zeros(SIZE, bool)
WIDE = Settings(beam=400, margin=None)
phrases = st.lists(st.integers(1, 3), min_size=1, max_size=3).map(tuple)
constraints = st.builds(Constraint, st.lists(phrases, min_size=1, max_size=2, unique=True).map(tuple), st.booleans())


def job(seed, longest=4, **changes):
    return replace(Job(Source((seed,) * (1 + seed % 3), (START,)), END, longest, banned=(START,)), **changes)


def places(phrase, tokens):
    return [at for at in range(len(tokens)) if tokens[at : at + len(phrase)] == phrase]


def meets(tokens, needed, continues_word=NO_PARTS, used=frozenset()):
    """Tries every way of giving each constraint tokens of its own."""
    if not needed:
        return True
    spans = [range(at, at + len(phrase)) for phrase in needed[0].alternatives for at in places(phrase, tokens)]
    return any(
        used.isdisjoint(span)
        and not (needed[0].whole_word and span.stop < len(tokens) and continues_word[tokens[span.stop]])
        and meets(tokens, needed[1:], continues_word, used.union(span))
        for span in spans
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_gives_the_true_n_best_list(seed):
    model, asked = ToyModel(), job(seed, n_best=6)
    [found] = search(model, [asked], WIDE, NO_PARTS)
    expected = model.ranked(asked.source, 4)[:6]
    assert [one.tokens for one in found] == [tokens for _, tokens in expected]
    assert [one.score for one in found] == pytest.approx([score for score, _ in expected], abs=1e-5)


@pytest.mark.parametrize("allocator", [Allocator.GRID, Allocator.DYNAMIC])
@given(
    seed=st.integers(0, 20),
    needed=st.lists(constraints, min_size=1, max_size=2),
    forbidden=st.lists(phrases, max_size=1),
)
def test_a_wide_beam_finds_the_best_that_meets_the_constraints(allocator, seed, needed, forbidden):
    parts, shortest = np.arange(SIZE) == 3, sum(min(map(len, one.alternatives)) for one in needed)
    model = ToyModel()
    asked = job(seed, 4 - shortest, constraints=tuple(needed), forbidden=tuple(forbidden), allocator=allocator)
    [found] = search(model, [asked], WIDE, parts)
    expected = model.ranked(
        asked.source,
        4,
        lambda tokens: meets(tokens, needed, parts) and not any(places(one, tokens) for one in forbidden),
    )
    assert [one.tokens for one in found] == [tokens for _, tokens in expected[:1]]


@pytest.mark.parametrize("allocator", [Allocator.GRID, Allocator.DYNAMIC])
@given(seed=st.integers(0, 20), needed=st.lists(constraints, min_size=1, max_size=4), spare=st.integers(0, 5))
def test_a_narrow_pruned_beam_still_meets_every_constraint(allocator, seed, needed, spare):
    [[found]] = search(
        ToyModel(), [job(seed, spare, constraints=tuple(needed), allocator=allocator)], Settings(beam=1), NO_PARTS
    )
    assert meets(found.tokens, needed)


@pytest.mark.parametrize(
    ("needed", "tokens", "complete"),
    [
        ([(1, 2)], (1, 1, 2), True),
        ([(1, 1, 2)], (1, 1, 1, 2), True),
        ([(1,), (1, 2)], (1, 2, 1), True),
        ([(1,), (1, 2)], (1, 2), False),
        ([(1, 2), (2, 3)], (1, 2, 3), False),
        ([(1, 2), (2, 3)], (1, 2, 3, 1, 2), True),
        ([(2,), (2,)], (2, 1), False),
    ],
)
def test_overlapping_and_repeated_phrases(needed, tokens, complete):
    automaton, state = Automaton([Constraint((phrase,)) for phrase in needed], (), NO_PARTS), 0
    for token in tokens:
        state = automaton.moves(state).after(token).state
    assert automaton.moves(state).complete == complete


def test_the_inference_mask_follows_a_started_term():
    automaton = Automaton([Constraint(((1, 2),)), Constraint(((3,),))], (), NO_PARTS)
    first = automaton.moves(0)
    assert first.expected == (1, 3)
    assert automaton.moves(first.after(1).state).expected == (2,)


def test_search_tells_the_model_which_rows_are_within_a_term(monkeypatch):
    rows, answer = set(), ToyDecoding.step

    def watched(decoding, step):
        rows.update(
            zip(
                step.tokens.tolist(),
                step.inference_mask.tokens.max(axis=1, initial=-1).tolist(),
                step.inference_mask.within_term.tolist(),
                strict=True,
            )
        )
        return answer(decoding, step)

    monkeypatch.setattr(ToyDecoding, "step", watched)
    followed = job(0, constraints=(Constraint(((1, 2),)),), allocator=Allocator.PLAIN)
    search(ToyModel(), [followed], replace(WIDE, inference_mask=True), NO_PARTS)
    assert {(token, plugged) for token, plugged, within_term in rows if within_term} == {(1, 2)}
    assert (3, 1, False) in rows


def test_dynamic_allocation_takes_each_banks_best_first():
    sentence, bank = np.array([0, 0, 0, 0, 0, 1, 1]), np.array([0, 0, 1, 2, 2, 0, 0])
    assert allocate(sentence, bank, 4, np.array([4] * 5 + [1] * 2)).tolist() == [3, 2, 0, 4, 5]


@pytest.mark.parametrize("joinable", [True, False])
def test_batch_mates_change_nothing(joinable):
    forced = {"constraints": (Constraint(((2, 3), (1, 1))),), "forbidden": ((3, 3),)}
    kinds = [{}, {"allocator": Allocator.GRID, **forced}, {"allocator": Allocator.DYNAMIC, **forced}, {"n_best": 2}]
    model, jobs = ToyModel(joinable=joinable), [job(seed, 3 + seed % 7, **kinds[seed % 4]) for seed in range(24)]
    alone, together = (search(model, jobs, Settings(beam=3), NO_PARTS, batch) for batch in (1, 5))
    assert [[(one.tokens, one.score) for one in found] for found in together] == [
        [(one.tokens, one.score) for one in found] for found in alone
    ]
    assert all(one.attention[:, 0].tolist() == list(one.tokens) for found in together for one in found)


def test_a_longer_start_is_read_but_neither_scored_nor_returned():
    model, asked = ToyModel(), job(0, source=Source((7,), (START, 2, 1)))
    [[found]] = search(model, [asked], WIDE, NO_PARTS)
    score, tokens = model.ranked(asked.source, 4)[0]
    assert (found.tokens, found.score) == (tokens, pytest.approx(score, abs=1e-5))


@pytest.mark.parametrize("start", [(START,), (START, 3)])
@pytest.mark.parametrize("longest", [0, 3])
def test_a_prefix_is_returned_with_its_attention_but_not_scored(start, longest):
    model, asked = ToyModel(), job(0, longest, source=Source((7,), start), prefix=(2, 1))
    [found], _ = search(model, [asked, job(1)], WIDE, NO_PARTS)
    score, rest = model.ranked(Source((7,), (*start, 2, 1)), longest)[0]
    assert (found.tokens, found.score) == ((2, 1, *rest), pytest.approx(score, abs=1e-5))
    assert found.attention[:, 0].tolist() == list(found.tokens)


@pytest.mark.parametrize("allocator", [Allocator.GRID, Allocator.DYNAMIC])
def test_a_prefix_neither_meets_a_constraint_nor_is_forbidden(allocator):
    model, needed = ToyModel(), (Constraint(((2, 1),)),)
    asked = job(0, 2, prefix=(3, 2, 1), constraints=needed, forbidden=((3,),), allocator=allocator)
    [[found]] = search(model, [asked], WIDE, NO_PARTS)
    after = replace(asked.source, start=(START, 3, 2, 1))
    _, rest = model.ranked(after, 4, lambda tokens: meets(tokens, needed) and 3 not in tokens)[0]
    assert found.tokens == (3, 2, 1, *rest)


def test_pruning_runs_fewer_rows():
    full, pruned, jobs = ToyModel(), ToyModel(), [job(seed, 8) for seed in range(20)]
    search(full, jobs, Settings(margin=None), NO_PARTS)
    search(pruned, jobs, Settings(), NO_PARTS)
    assert pruned.rows_run < full.rows_run


def test_a_dropped_job_leaves_the_others_alone():
    beam, results = Beam(ToyModel(), Settings(margin=None), NO_PARTS), {}
    beam.add([(name, job(seed, 6)) for seed, name in enumerate("ab")])
    results.update(beam.step())
    beam.drop(["a"])
    while beam.rows:
        results.update(beam.step())
    [[alone]] = search(ToyModel(), [job(1, 6)], Settings(margin=None), NO_PARTS)
    assert {key: found[0].tokens for key, found in results.items()} == {"b": alone.tokens}


def test_an_ensemble_averages_probabilities():
    members = [ToyModel(1), ToyModel(2)]

    class Mean(ToyModel):
        def log_probs(self, source, prefix):
            return np.log(np.mean([np.exp(member.log_probs(source, prefix)) for member in members], axis=0))

    asked = job(3)
    [[found]] = search(Ensemble(members), [asked], WIDE, NO_PARTS)
    score, tokens = Mean().ranked(asked.source, 4)[0]
    assert (found.tokens, found.score) == (tokens, pytest.approx(score, abs=1e-5))
    assert Ensemble(members).score([asked.source], [(*tokens, END)])[0].log_probs.mean() == pytest.approx(
        score, abs=1e-5
    )
