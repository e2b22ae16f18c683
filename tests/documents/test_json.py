import json

import pytest
from support.documents import read, reverse, shown, translated

from termweave.errors import InputError


def value(text, translate=None, name="a.json", **options):
    arguments = [translate] if translate else []
    return json.loads(translated(name, json.dumps({"key": text}), *arguments, **options))["key"]


def test_only_values_change():
    text = '{ "b" : {"x":"a\\/b \\u00e9\\n",\n\t"n": 1.50, "l": ["c", null, {}]},\r\n "a": "", "url": "{{x}}" }'
    assert translated("a.json", text) == text.replace("a\\/b \\u00e9", "A\\/B \\u00c9").replace('"c"', '"C"')


def test_arb_keeps_its_metadata_and_gets_its_locale():
    text = '{"@@locale": "en", "hi": "Hi {name}", "@hi": {"description": "Greets", "placeholders": {"name": {}}}}'
    assert translated("a.arb", text, target="pt-BR") == text.replace('"en"', '"pt_BR"').replace("Hi", "HI")


def test_descriptions_for_translators_are_kept():
    assert shown(read("a.json", '{"a": {"message": "Hi $USER$", "description": "Greets"}}')) == ["Hi $USER$"]
    assert len(read("a.json", '{"a": {"message": "Oh", "description": "Failed"}, "b": "Hi"}').segments) == 3


def test_placeholders_and_tags_are_codes():
    text = "a {{x, number}} $t(common.b) <1>c d</1> %(e)s"
    assert value(text, reverse) == "%(e)s <1>d c</1> $t(common.b) {{x, number}} a"


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "{n, plural, =0 {no} one {a b} other {# c}}", "{n, plural, =0 {NO} one {A B} other {# C}}"),
        ("de", "{n,plural,=1{a}other{{n} b}}", "{n,plural,=1{A}other{{n} B}}"),
        ("ja", "{n, plural, one {a} other {# b}}", "{n, plural, other {# B}}"),
        ("pl", "{n, plural, one {a} other {# b}}", "{n, plural, one {A} few {# B} many {# B} other {# B}}"),
        ("ru", "{n, plural, one {1 a} other {# b}}", "{n, plural, one {# A} few {# B} many {# B} other {# B}}"),
        ("de", "{n, selectordinal, one {#st a} other {#th a}}", "{n, selectordinal, other {#TH A}}"),
        ("de", "a {g, select, one {b} other {c}} d", "A {g, select, one {B} other {C}} D"),
        (
            "de",
            "{g, select, f {{n, plural, offset:1 other {# a}}} other {b {d, date, short}}}",
            "{g, select, f {{n, plural, offset:1 one {# A} other {# A}}} other {B {d, date, short}}}",
        ),
    ],
)
def test_icu_branches(language, text, expected):
    assert value(text, target=language) == expected


def test_only_the_two_innermost_plurals_gain_forms():
    text = "{n, plural, other {# a " * 8 + "}}" * 8
    result = value(text, target="ru")
    assert result.startswith("{n, plural, other {# A " * 6 + "{n, plural, one {# A {n, plural, one {# A }")
    assert result.count("few") == 1 + 4


def test_forms_copied_from_the_general_plural_are_flagged():
    text = "{n, plural, one {# a} other {# b}}"
    value(text, target="fr", warnings=(warnings := []))
    assert warnings == []
    value(text, target="pl", warnings=warnings)
    assert warnings == ["plural-form"]


@pytest.mark.parametrize(
    ("text", "table", "expected"),
    [
        ("The {x}", {"The {x}": "L'⟦0⟧ d'ici {y}"}, "L’{x} d'ici '{'y'}'"),
        ("It''s {x}", {"It's {x}": "C'est l'⟦0⟧"}, "C''est l''{x}"),
        ("{n, plural, one {a} other {a}}", {"a": "#1 l'"}, "{n, plural, one {'#'1 l’} other {'#'1 l’}}"),
        ("a <b>b</b> &amp; c", {"a <b>b</b> & c": "<i> & ⟦0⟧x⟦1⟧"}, "&lt;i> &amp; <b>x</b>"),
        ("a", {"a": '", "b": "\\{{x}}'}, '", "b": "\\{\u2060{x}}'),
    ],
)
def test_translated_text_stays_text(text, table, expected):
    assert value(text, table) == expected


def test_i18next_plurals_get_the_targets_keys():
    text = '{\n  "f_one": "One f",\n  "f_other": "{{count}} fs",\n  "pick_one": "p",\n  "gender_other": "g"\n}'
    assert translated("a.json", text, target="ru") == (
        '{\n  "f_one": "{{count}} F",\n  "f_few": "{{count}} FS",\n  "f_many": "{{count}} FS",\n'
        '  "f_other": "{{count}} FS",\n  "pick_one": "P",\n  "gender_other": "G"\n}'
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a": "b"\n"c": "d"}', "line 3: is not valid JSON: expecting ',' delimiter"),
        ('{\n"a": "{n, plural, one {b} other {c}"}', "line 2: malformed ICU message"),
        ('{"a": "{n, select, x {b} x {c}}"}', "has the branch 'x' twice"),
        ('{"a": "\\ud800"}', "half of a surrogate pair"),
        ("", "line 1: is not valid JSON"),
    ],
)
def test_malformed(text, message):
    with pytest.raises(InputError, match=message):
        read("a.json", text)


def test_comments_and_trailing_commas_are_kept():
    text = '// "a": "note"\n{{"a": "{} // {}", /* "c" */ "d": ["{}",], // e\n}}'.format
    assert translated("a.json", text("b", "c", "e")) == text("B", "C", "E")


@pytest.mark.parametrize("text", ['// a\n{"a": "b",,}', "/* a\n*/ {,}", '{"a": "b"}\n/* c', '{\n"a": "b" "c": "d"}'])
def test_a_fault_after_a_comment_has_its_line(text):
    with pytest.raises(InputError, match="line 2: is not valid JSON"):
        read("a.json", text)
