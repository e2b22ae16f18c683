"""The dialects of programs' strings."""

import json

import pytest
from support.documents import read, reverse, shown, translated

from termweave.documents.core.inline import codes_of
from termweave.errors import InputError


def message(text, translate=reverse, name="a.json", **options):
    return json.loads(translated(name, json.dumps({"a": text}), translate, **options))["a"]


def codes(text, **options):
    return [
        code.raw for segment in read("a.json", json.dumps([text]), **options).pending for code in codes_of(segment.text)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In %days% days, %first_name%", ["%days%", "%first_name%"]),
        ("Size %dx%d at 5% off", ["%d", "%d"]),
        ("Has %2$#@pears@ and %@", ["%2$#@pears@", "%@"]),
        ("The :field needs :min at 10:30: now", [":field", ":min"]),
        ("Type @.upper:(a.b) or @:c.d now", ["@.upper:(a.b)", "@:c.d"]),
        ("Take [size=2]it[/size], [hero_name]", ["[size=2]", "[/size]", "[hero_name]"]),
        ("From ^1 to ^2", ["^1", "^2"]),
        ("Pay %{sum} or %<rate>.2f", ["%{sum}", "%<rate>.2f"]),
        ("Copy %1 to %L2", ["%1", "%L2"]),
        ("Write it as dd.MM.yyyy here", ["dd.MM.yyyy"]),
        ("Run ``a`` and read ``b`` now", ["``a``", "``b``"]),
        ("See [[Page|the page]] by $1", ["[[Page|", "]]", "$1"]),
        ("Hello *|FIRST NAME|* there", ["*|FIRST NAME|*"]),
        ("Hello %first name%, welcome", ["%first name%"]),
        ("Only :n left", [":n"]),
        ("Ends in :hours::minutes from now", [":hours::minutes"]),
        ("Go to @:menu['the house'] now", ["@:menu['the house']"]),
        ("Hello [PLAYER], meet [UserName]", ["[PLAYER]", "[UserName]"]),
        ("[Draft] Report", []),
        ("Usage: tool [OPTIONS] file", []),
        ("Write dd MMM yyyy or MMMM d, yyyy here", ["dd MMM yyyy", "MMMM d, yyyy"]),
        ("Name:  the first\n  FILE  the second", ["  ", "  "]),
        ("It ends.  It starts", []),
    ],
)
def test_placeholders_are_recognised(text, expected):
    assert codes(text) == expected


@pytest.mark.parametrize("text", ["EEEE, MMM d", "h:mm a", "d MMM yyyy 'at' HH:mm", "F j, Y", "%B %-d, %Y"])
def test_a_date_pattern_is_no_text(text):
    assert shown(read("a.json", json.dumps([text]))) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{1} a b|[2,*] :count c d", "{1} b a|[2,*] d c :count"),
        ("]-Inf,0] a b|]0,Inf[ c d", "]-Inf,0] b a|]0,Inf[ d c"),
        ("a b | c d | {count} e", "b a | d c | e {count}"),
        ("a {{GENDER:$1|b c|d e}}", "{{GENDER:$1|c b|e d}} a"),
        ("a {0,choice,0#b c|1<{0} d}", "{0,choice,0#c b|1<d {0}} a"),
        ("a :ref:`b c <d>`", ":ref:`c b <d>` a"),
        ("a `b c`_ :term:`d e`", ":term:`e d <d e>` `c b <b c_>`__ a"),
        ("<!-- wp:a --><p>b c</p><!-- /wp:a -->", "<!-- wp:a --><p>c b</p><!-- /wp:a -->"),
        ("  -f, --force    a b", "  -f, --force    b a"),
        ("  init  c d", "  init  d c"),
    ],
)
def test_only_the_words_of_a_message_move(text, expected):
    assert message(text) == expected


def test_a_dialect_follows_from_the_whole_file():
    table = {"Mail": "a@b | c"}
    assert json.loads(translated("a.json", '["Mail"]', table)) == ["a@b | c"]
    assert json.loads(translated("a.json", '["Mail", "@:other"]', table))[0] == "a{'@'}b {'|'} c"


def test_a_named_dialect_ends_the_guessing():
    assert codes("Say :hello to {name}", dialects=["ICU"]) == ["{name}"]
    assert codes("Say :hello to {name}", dialects=["hugo"]) == [":hello", "{name}"]
    assert translated("a.txt", "a :name b\n", dialects=["laravel"]) == "A :name B\n"


def test_the_users_patterns_come_first():
    assert codes("a ~b~ %d!c {e}", placeholders=[r"~(\w)~", r"(?i)%D!\w"]) == ["~b~", "%d!c", "{e}"]


@pytest.mark.parametrize(("name", "frame"), [("a.md", "{}"), ("a.html", '<p title="{0}">{0}</p>'), ("a.rst", "{}")])
def test_the_users_patterns_hold_in_pages(name, frame):
    assert translated(name, frame.format("a ~*b*~ c"), placeholders=["~.+?~"]) == frame.format("A ~*b*~ C")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dialects": ["perl6"]}, "unknown dialect 'perl6'"),
        ({"placeholders": ["("]}, "is no regular expression"),
        ({"placeholders": ["a*"]}, "matches empty text"),
        ({"placeholders": "abc"}, "given as lists"),
    ],
)
def test_a_bad_choice_is_refused_for_any_format(options, cause):
    with pytest.raises(InputError, match=cause):
        read("a.html", "a", **options)


def test_ordered_plurals_get_the_targets_forms():
    assert message("{{PLURAL:$1|$1 a|$1 b}}", lambda parts: parts, target="ru") == "{{PLURAL:$1|$1 a|$1 b|$1 b}}"


def test_flutter_gets_no_two_branches_for_one():
    result = message("{n, plural, =1{One file} other{{n} files}}", lambda parts: parts, "a.arb", target="ru")
    assert result == "{n, plural, one{{n} file} few{{n} files} many{{n} files} other{{n} files}}"


def test_gettexts_slots_for_translators_stay_empty():
    entries = ['msgid "translator-credits"', 'msgctxt "NAME OF TRANSLATORS"\nmsgid "Your names"', 'msgid "Credits"']
    assert shown(read("a.po", "".join(f'{entry}\nmsgstr ""\n\n' for entry in entries))) == ["Credits"]


def test_a_keyed_xliff_file_is_translated_from_its_targets():
    unit = "<trans-unit><source>a.key</source><target>Good day</target></trans-unit>"
    result = translated("a.xlf", f'<xliff><file source-language="en" target-language="en">{unit}</file></xliff>')
    assert "<source>a.key</source>" in result
    assert ">GOOD DAY</target>" in result


@pytest.mark.parametrize(("space", "expected"), [("", "a b"), (' xml:space="preserve"', "a\n  b")])
def test_xliff_inherits_preserved_space(space, expected):
    unit = "<trans-unit><source>a\n  b</source></trans-unit>"
    text = f"<xliff><file{space}><body><group>{unit}</group></body></file></xliff>"
    assert shown(read("a.xlf", text)) == [expected]
