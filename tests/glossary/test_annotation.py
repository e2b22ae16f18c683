import pytest

from termweave.decoding import TermPair
from termweave.glossary.annotation import Annotated, annotate

TOKENS = (10, 11, 12, 13, 2)
TERMS = [TermPair(3, 4, (30, 31)), TermPair(0, 2, (20,))]


def test_switching_puts_each_target_in_its_terms_place():
    assert annotate(TOKENS, TERMS, "switch") == Annotated((20, 12, 30, 31, 2), (), (~1, 2, ~0, ~0, 4))


def test_appending_keeps_the_source_term_and_gives_factors():
    assert annotate(TOKENS, TERMS, "append") == Annotated(
        (10, 11, 20, 12, 13, 30, 31, 2), (1, 1, 2, 0, 1, 2, 2, 0), (0, 1, ~1, 2, 3, ~0, ~0, 4)
    )


def test_termmind_tags_both_sides():
    assert annotate(TOKENS, TERMS[:1], "termmind", (90, 91, 92, 93)) == Annotated(
        (10, 11, 12, 90, 91, 13, 92, 30, 31, 93, 2), (), (0, 1, 2, ~0, ~0, 3, ~0, ~0, ~0, ~0, 4)
    )


@pytest.mark.parametrize("method", ["switch", "append", "termmind"])
def test_a_sentence_without_terms_is_unchanged(method):
    assert annotate(TOKENS, [], method).tokens == TOKENS


@pytest.mark.parametrize("extra", [TermPair(1, 3, (5,)), TermPair(4, 6, (5,)), TermPair(2, 2, (5,))])
def test_misplaced_terms_are_refused(extra):
    with pytest.raises(ValueError, match="overlaps another, or lies outside"):
        annotate(TOKENS, [*TERMS, extra], "switch")
