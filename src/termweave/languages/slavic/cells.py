"""Sets of a declension table's cells, as bit masks. Two words agree if they share a cell.

A cell is a case, a number and a gender. A gender's digit is its animacy: 1 for persons (in Russian and Czech, for all
that lives), 2 for animals in Polish, and 3 for things.
"""

from collections.abc import Iterable
from functools import cache, reduce
from itertools import product
from operator import and_, or_

Cells = int

_TABLE = list(
    product(("nom", "gen", "dat", "acc", "ins", "loc", "voc"), ("sg", "pl"), ("m1", "m2", "m3", "f1", "f3", "n1", "n3"))
)
ANY: Cells = (1 << len(_TABLE)) - 1


def union(several: Iterable[Cells]) -> Cells:
    return reduce(or_, several, 0)


@cache
def cells(names: str) -> Cells:
    """For example "nom.acc sg m3 | gen pl". A category that isn't named may have any value."""
    parts = ((union(map(_having, word.split("."))) for word in part.split()) for part in names.split("|"))
    return union(reduce(and_, part, ANY) for part in parts)


@cache
def _having(value: str) -> Cells:
    found = union(1 << index for index, cell in enumerate(_TABLE) if value in (*cell, cell[2][0]))
    assert found, value
    return found


CASES = NOM, GEN, DAT, ACC, INS, LOC, VOC = tuple(map(cells, ("nom", "gen", "dat", "acc", "ins", "loc", "voc")))
NUMBERS = SINGULAR, PLURAL = cells("sg"), cells("pl")
MASCULINE, FEMININE, NEUTER = cells("m"), cells("f"), cells("n")
ANIMATE = cells("m1.m2.f1.n1")
_GENDERS = tuple(map(cells, ("m1", "m2", "m3", "f1", "f3", "n1", "n3")))


def case_of(some: Cells) -> Cells:
    """Every cell that has the case of one of these."""
    return union(case for case in CASES if case & some)


def number_of(some: Cells) -> Cells:
    return union(number for number in NUMBERS if number & some)


def gender_of(some: Cells) -> Cells:
    return union(gender for gender in _GENDERS if gender & some)


def in_case(some: Cells, case: Cells) -> Cells:
    """The same numbers and genders in another case."""
    return case & union(number & gender_of(some & number) for number in NUMBERS)
