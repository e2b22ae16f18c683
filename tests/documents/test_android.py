import pytest
from support.documents import read, reverse, shout, shown, translated

from termweave.documents import UnsupportedError


def resources(body):
    return f'<!DOCTYPE resources [<!ENTITY app "Name">]>\n<resources>\n  <!-- c -->\n  {body}\n</resources>\n'


def string(text):
    return resources(f'<string name="key">{text}</string>')


@pytest.mark.parametrize(
    ("text", "translate", "expected"),
    [
        (r"It\'s \"a\"\nb &amp; \u2026", shout, r"IT\'S \"A\"\nB &amp; \u2026"),
        ('"  a  b "', shout, '"  A  B "'),
        ("\n    a\n    b\n  ", shout, "A B"),
        ("a <b>b c</b> &app;", reverse, "&app; <b>c b</b> a"),
        (
            '<![CDATA[a <a href="x">b</a> <a href=\\"y\\">c</a>]]>',
            shout,
            '<![CDATA[A <a href="x">B</a> <a href=\\"y\\">C</a>]]>',
        ),
        ('<![CDATA["a  <a href="x">b</a>"]]>', shout, '<![CDATA["A  <a href="x">B</a>"]]>'),
        ("%s has %d", reverse, "%2$d has %1$s"),
        ('<xliff:g id="a">%s</xliff:g> has %d', reverse, '%2$d has <xliff:g id="a">%1$s</xliff:g>'),
        ("a", {"a": "@l'x <y> \\n"}, r"\@l\'x &lt;y&gt; \\n"),
        ("a %1$s", {"a %1$s": "5% ⟦0⟧"}, "5%% %1$s"),
        ("<![CDATA[a]]>", {"a": "]]>"}, "<![CDATA[]]]]><![CDATA[>]]>"),
    ],
)
def test_strings(text, translate, expected):
    assert translated("strings.xml", string(text), translate) == string(expected)


def test_what_is_not_text_is_kept():
    body = """<string name="a" translatable="false">no</string><string name="b">@string/a</string><color>red</color>
        <string-array name="c"><item>yes</item><item>?attr/x</item></string-array>"""
    assert shown(read("strings.xml", resources(body))) == ["yes"]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", {"one": "ONE FILE", "other": "%d FILES"}),
        ("ja", {"other": "%d FILES"}),
        ("uk", {"one": "%d FILE", "few": "%d FILES", "many": "%d FILES", "other": "%d FILES"}),
    ],
)
def test_plurals(language, expected):
    def plurals(items):
        lines = "".join(f'\n    <item quantity="{quantity}">{text}</item>' for quantity, text in items.items())
        return resources(f'<plurals name="files">{lines}\n  </plurals>')

    text = plurals({"one": "One file", "other": "%d files"})
    assert translated("strings.xml", text, target=language) == plurals(expected)


def test_other_xml_is_not_taken_for_resources():
    with pytest.raises(UnsupportedError, match="its root is <manifest>"):
        read("a.xml", "<manifest/>")
