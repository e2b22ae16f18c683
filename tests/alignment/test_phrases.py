from itertools import combinations, product

from hypothesis import given
from hypothesis import strategies as st

from termweave.alignment.phrases import PhrasePair, phrase_pairs


def test_a_split_verb_gives_no_phrase_without_what_lies_between():
    # create a book / legen Sie ein Buch an
    pairs = phrase_pairs([(0, 0), (0, 4), (1, 2), (2, 3)])
    assert [(pair.source, pair.target) for pair in pairs] == [
        (range(3), range(5)),
        (range(1, 2), range(2, 3)),
        (range(1, 3), range(2, 4)),
        (range(2, 3), range(3, 4)),
    ]


@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=8), st.integers(1, 6))
def test_the_pairs_are_exactly_those_of_the_definition(links, max_words):
    spans = [range(start, end) for start, end in combinations(range(7), 2) if end - start <= max_words]
    linked_sources, linked_targets = ({link[side] for link in links} for side in range(2))
    expected = {
        PhrasePair(source, target)
        for source, target in product(spans, spans)
        if {source[0], source[-1]} <= linked_sources
        and {target[0], target[-1]} <= linked_targets
        and all((i in source) == (j in target) for i, j in links)
    }
    found = list(phrase_pairs(links, max_words))
    assert (set(found), len(found)) == (expected, len(expected))
