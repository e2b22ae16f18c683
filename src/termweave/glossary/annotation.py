"""Terms written into the source, for training and for translation alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from termweave.decoding import TermPair, Tokens

Method = Literal["switch", "append", "termmind"]
TERMMIND_MARKS = ("<term>", "<source>", "<target>", "</term>")

_ORDINARY, _SOURCE_TERM, _TARGET_TERM = range(3)


@dataclass(frozen=True, slots=True)
class Annotated:
    tokens: Tokens
    factors: Tokens  # empty but for "append"
    origins: tuple[int, ...]  # each token's original position, or if it is new, ~ the index of its term


def annotate(tokens: Tokens, terms: Sequence[TermPair], method: Method, marks: Tokens = ()) -> Annotated:
    """The source with its terms, whose targets must be in the source's vocabulary.

    switch (Song et al. 2019)     Open the Mappe
    append (Dinu et al. 2019)     Open the folder Mappe, with the factors 0 0 1 2
    termmind (Wang et al. 2021)   Open the <term> <source> folder <target> Mappe </term>, given these `marks`
    """
    cells: list[tuple[int, int, int]] = []  # token, factor, origin

    def keep(start: int, end: int, factor: int = _ORDINARY) -> None:
        cells.extend((tokens[place], factor, place) for place in range(start, end))

    def insert(new: Tokens, index: int) -> None:
        cells.extend((token, _TARGET_TERM, ~index) for token in new)

    done = 0
    for index, term in sorted(enumerate(terms), key=lambda numbered: numbered[1].start):
        if not done <= term.start < term.end <= len(tokens):
            raise ValueError(f"the term at {term.start}:{term.end} overlaps another, or lies outside the sentence")
        keep(done, term.start)
        if method == "termmind":
            marker, source_tag, target_tag, closing = marks
            insert((marker, source_tag), index)
            keep(term.start, term.end)
            insert((target_tag, *term.target, closing), index)
        else:
            if method == "append":
                keep(term.start, term.end, _SOURCE_TERM)
            insert(term.target, index)
        done = term.end
    keep(done, len(tokens))
    new_tokens, factors, origins = (tuple(cell[field] for cell in cells) for field in range(3))
    return Annotated(new_tokens, factors if method == "append" else (), origins)
