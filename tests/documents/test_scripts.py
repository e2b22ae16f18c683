import pytest
from support.documents import read, translated

from termweave.text.markup import Role

SIGNS = {Role.WORD: "W", Role.ANCHOR: "^", Role.OPEN: "(", Role.CLOSE: ")"}


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize(
    ("text", "seen", "shouted"),
    [
        ("mass 10<sup>24</sup>kg now", "mass W now", "MASS 10<sup>24</sup>kg NOW"),
        ("eat C<sub>6</sub>H<sub>12</sub>O<sub>6</sub>.", "eat W.", "EAT C<sub>6</sub>H<sub>12</sub>O<sub>6</sub>."),
        ("the study<sup>a</sup> shows", "the study^ shows", "THE STUDY<sup>a</sup> SHOWS"),
        ("this<sup>needs a source</sup> here", "this(needs a source) here", "THIS<sup>NEEDS A SOURCE</sup> HERE"),
    ],
)
def test_scripts_are_kept_from_the_model(name, text, seen, shouted):
    [segment] = read(name, text).segments
    assert "".join(part if isinstance(part, str) else SIGNS[part.role] for part in segment.text) == seen
    assert translated(name, text) == shouted
