"""Tags, sentences, edits, casing and determiners."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.languages import language_of
from termweave.languages.casing import is_all_caps, is_title_case, ordinary_case
from termweave.languages.grammar import Gender, Slot
from termweave.languages.sentences import sentences, within_limit
from termweave.text.edits import Edited, span_array
from termweave.text.markup import Role, flatten
from termweave.text.tags import parse_tags


def roles(text):
    return [part if isinstance(part, str) else part.role.name for part in parse_tags(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a <a href="x>y">b</A>', ["a ", "OPEN", "b", "CLOSE"]),
        ("<code>a <b>b</b></code> c", ["WORD", " c"]),
        ("<span translate=no>a</span><i class='x notranslate'>b</i>", ["WORD", "WORD"]),
        ('<x id="7"></x> <file> a<br>b', ["WORD", " ", "WORD", " a", "BREAK", "b"]),
        ("<b><i>a</b></i>", ["OPEN", "WORD", "a", "CLOSE", "ANCHOR"]),
        ("if a < b and c > d", ["if a < b and c > d"]),
        ("<no account selected>", ["<no account selected>"]),
    ],
)
def test_tags(text, expected):
    assert roles(text) == expected


@given(
    st.lists(st.sampled_from(["<b>", "</b>", "<i>", "</i>", "<br>", "<p>", "</p>", "<code>", "</code>", "a", "<", " "]))
)
def test_any_tag_soup_is_kept_and_well_nested(pieces):
    parts, depth = parse_tags("".join(pieces)), 0
    assert flatten(parts) == "".join(pieces)
    for part in parts:
        depth += {Role.OPEN: 1, Role.CLOSE: -1}.get(getattr(part, "role", None), 0)
        assert depth >= 0
    assert depth == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Watson left. He ran! ", ["Dr. Watson left.", "He ran!"]),
        ("- Done. 🎂 Next one 👍🏽", ["Done.", "Next one"]),
        ("2) Open\u2029it", ["Open", "it"]),
        ("Saved in \ufffc. \ufffc can open it.", ["Saved in \ufffc.", "\ufffc can open it."]),
        ("12.5 % ... ?", []),
    ],
)
def test_sentences(text, expected):
    assert [text[slice(*span)] for span in sentences(text, "en")] == expected


def test_a_long_sentence_is_cut_at_clauses_and_outside_terms():
    text = "one two three, four five six, seven eight nine; ten eleven twelve"
    parts = within_limit(text, (0, len(text)), [(8, 19)], lambda start, end: (end - start) / 30)
    assert [text[slice(*span)] for span in parts] == [
        "one two three, four five six,",
        "seven eight nine;",
        "ten eleven twelve",
    ]


def test_spans_follow_edits_both_ways():
    edited = Edited("a %s b cd", [((2, 4), "X100"), ((8, 8), "-")])
    assert edited.text == "a X100 b c-d"
    assert edited.forward(span_array([(0, 1), (3, 4), (5, 6), (7, 8), (8, 9)])).tolist() == [
        [0, 1],
        [2, 6],
        [7, 8],
        [9, 10],
        [11, 12],
    ]
    assert edited.backward(span_array([(2, 3), (3, 6), (7, 8)])).tolist() == [[2, 4], [2, 4], [5, 6]]


def test_casing():
    assert [is_all_caps(text, language_of("en")) for text in ("CLOSE THE DOOR", "WARNING", "PDF", "Close it")] == [
        True,
        True,
        False,
        False,
    ]
    assert [
        is_title_case(text, language_of("en")) for text in ("Go to Next Page", "Open", "We met Anna yesterday")
    ] == [
        True,
        False,
        False,
    ]
    assert not is_title_case("Der Weg ist das Ziel.", language_of("de"))
    assert ordinary_case("Send Files To Zyxwell With USB", language_of("en")) == "Send files to Zyxwell with USB"


@pytest.mark.parametrize(
    ("before", "language", "term", "gender", "expected"),
    [
        ("Wir sehen das ", "de", "Plan", Gender.MASCULINE, "Wir sehen den Plan"),
        ("Ein neues ", "de", "Akte", Gender.FEMININE, "Eine neue Akte"),
        ("Es liegt im ", "de", "Akte", Gender.FEMININE, "Es liegt in der Akte"),
        ("le nom de la ", "fr", "plan", Gender.MASCULINE, "le nom du plan"),
    ],
)
def test_determiners(before, language, term, gender, expected):
    slot = Slot(before + term, (len(before), len(before + term)), term, native=False, gender=gender)
    best = min(language_of(language).fit(slot), key=lambda fitting: fitting.penalty)
    assert Edited(slot.text, [best.term, *best.others]).text == expected
