import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from termweave.alignment.links import SoftAlignment, links, spaced_words, words
from termweave.alignment.symmetrise import grow_diag_final_and
from termweave.text.edits import span_array


def test_attention_is_summed_over_a_words_tokens():
    source, target = span_array([(0, 2), (2, 3), (4, 5)]), span_array([(0, 1), (2, 2), (2, 4)])
    weights = np.float32([[0.1, 0.2, 0.7], [0.5, 0.25, 0], [0.25, 0.5, 0]])
    pooled = SoftAlignment(source, target, weights).between(spaced_words("abc d"), spaced_words("x yz"))
    np.testing.assert_allclose(pooled, [[0.3, 0.7], [1.5, 0]], rtol=1e-6)


def test_links_cross_and_a_compound_gets_both_its_words():
    weights = np.float32([[0.02, 0.48, 0.48], [0.9, 0.02, 0.02], [0.02, 0.02, 0.02]])
    assert links(weights) == [(0, 1), (1, 0), (2, 0)]


def test_grow_diag_final_and():
    # (1, 1) grows from (0, 0); (5, 5) is added last, as both its words are free; (5, 0) never is.
    assert grow_diag_final_and([(0, 0), (1, 1), (5, 0)], [(0, 0), (5, 5)]) == [(0, 0), (1, 1), (5, 5)]


@given(st.text())
def test_links_count_words_as_split_does(text):
    assert [text[start:end] for start, end in spaced_words(text)] == text.split()


def test_chinese_is_aligned_by_characters():
    assert words("打开 file。").tolist() == [[0, 1], [1, 2], [3, 7], [7, 8]]
