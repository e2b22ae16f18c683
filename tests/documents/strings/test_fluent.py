import pytest
from support.documents import read, reverse, shown, translated

from termweave.errors import InputError, LimitError

PLURAL = """\
emails =
    { $count ->
        [one] One email from { $name }
       *[other] { $count } emails from { $name }
    }
"""


def test_values_and_shown_attributes():
    text = """\
# A note
-brand = {brand}
    .gender = neuter
open = {open} {{ -brand(case: "x") }} {{NUMBER($n, style: "percent")}}
    .title = {title}
    .accesskey = o
    .style = width: 9em
"""
    words = {"brand": "Nightly", "open": "Open", "title": "A title"}
    assert translated("a.ftl", text.format(**words)) == text.format(**{k: v.upper() for k, v in words.items()})


def test_placeables_and_tags_move_with_their_words():
    result = translated("a.ftl", 'a = see <a href="{ $url }">the page</a> of { $name }\n', reverse)
    assert result == 'a = { $name } of <a href="{ $url }">page the</a> see\n'


def test_a_wrapped_sentence_is_one_segment_and_other_lines_stay():
    document = "a =\n    Some words that go\n    on here.\n\n    New paragraph.\n"
    assert shown(read("a.ftl", document)) == ["Some words that go on here.\n\nNew paragraph."]
    assert translated("a.ftl", document) == "a =\n    SOME WORDS THAT GO ON HERE.\n\n    NEW PARAGRAPH.\n"


def test_a_plural_gains_its_languages_forms():
    warnings = []
    assert translated("a.ftl", PLURAL, warnings=warnings, target="ru").splitlines()[2:-1] == [
        "        [one] { $count } EMAIL FROM { $name }",
        "       [few] { $count } EMAILS FROM { $name }",
        "       [many] { $count } EMAILS FROM { $name }",
        "       *[other] { $count } EMAILS FROM { $name }",
    ]
    assert warnings == ["plural-form"]


def test_other_choices_keep_their_variants():
    text = "a = { PLATFORM() ->\n  [macos] Settings\n *[other] Options\n}\nb = { $n ->\n  [1] One\n *[other] Many\n}\n"
    assert translated("a.ftl", text).count("[") == 4
    assert translated("a.ftl", text, target="ru").partition("b =")[0].count("[") == 2


def test_nesting_is_limited():
    for depth in (25, 5000):
        with pytest.raises(LimitError, match="nested deeper than the limit"):
            read("a.ftl", "a = " + "{ $n ->\n *[other] a " * depth + "\n}" * depth)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = b\nc = { $d\n", "line 3: is not valid Fluent: expected token"),
        ("a = b\nc\n", "line 2: is not valid Fluent"),
        ("a = { $n ->\n [one] b\n}\n", "is not valid Fluent: expected one of the variants to be marked as default"),
        ('<#import "a.ftl" as a>', "is a FreeMarker template"),
    ],
)
def test_malformed(text, message):
    with pytest.raises(InputError, match=message):
        read("a.ftl", text)
