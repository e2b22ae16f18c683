import pytest
from support.documents import read, reverse, shown, translated, write

from termweave.documents.markup.fragments import read_html, read_xml
from termweave.errors import InputError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>\n  a\n  <B class=x>b c</B>\n</p>", "<p>\n  <B class=x>c b</B> a\n</p>"),
        (
            'a <a href="x y" title="b c">d <img alt=\'e f\' src=g></a>',
            '<a href="x y" title="c b"><img alt=\'f e\' src=g> d</a> a',
        ),
        ("<ul><li>a b<li>c d</ul><p>e f<p>g h<br>i j", "<ul><li>b a<li>d c</ul><p>f e<p>h g<br>j i"),
        ("a <code>b c</code> <span translate=no>d e</span>", "<span translate=no>d e</span> <code>b c</code> a"),
        (
            '<div translate="no">a b<p title="c d">e f<i translate="yes">g h</i>',
            '<div translate="no">a b<p title="c d">e f<i translate="yes">h g</i>',
        ),
        ("<a href=1>a b</a> | <a href=2>c d</a>", "<a href=1>b a</a> | <a href=2>d c</a>"),
        ("a &copy; &lt;b&gt; {{ x > y }}", "{{ x > y }} &lt;b&gt; &copy; a"),
        (
            '<input type=submit value="a b"><input value="c d" placeholder="e f">',
            '<input type=submit value="b a"><input value="c d" placeholder="f e">',
        ),
        (
            '<meta name="description" content="a b"><meta name="viewport" content="c d">',
            '<meta name="description" content="b a"><meta name="viewport" content="c d">',
        ),
        ("a b <![x]><a href='", "b a <![x]><a href='"),
        ("<![if x]><img alt='a <![ b'><![endif]>", "<![if x]><img alt='b &lt;![ a'><![endif]>"),
        ("AT&T and", "and AT&amp;T"),
    ],
)
def test_text_is_translated_in_place(text, expected):
    assert translated("a.html", text, reverse) == expected


def test_code_and_comments_are_not_text():
    text = "<!DOCTYPE html><style>a b</style><script>if (a<b) c('<p>d')</script><!-- e --><pre>f</pre><title>g</title>"
    assert shown(read("a.html", text)) == ["g"]


def test_translated_text_stays_text():
    text = translated("a.html", "<p title=a>a</p><img alt='a'>", {"a": "<i>\"'&"})
    assert text == "<p title=\"&lt;i&gt;&quot;'&amp;\">&lt;i&gt;\"'&amp;</p><img alt='&lt;i&gt;\"&#39;&amp;'>"


@pytest.mark.parametrize(
    ("head", "expected_head", "body"),
    [
        ("", "", b"T&#252;r &#10003;"),
        ("<meta charset=utf-8>", "<meta charset=utf-8>", "Tür ✓".encode()),
        ("<meta charset=iso-8859-1>", "<meta charset=UTF-8>", "Tür ✓".encode()),
    ],
)
def test_a_browser_reads_the_result_in_the_right_language_and_encoding(head, expected_head, body):
    document = read("a.html", f'<html lang="en">{head}Door')
    assert write(document, {"Door": "Tür ✓"}) == f'<html lang="de">{expected_head}'.encode() + body


@pytest.mark.parametrize(
    ("options", "segments"),
    [
        ({}, ["a", "b <c>c</c> <d>d</d>"]),
        ({"ignore_tags": ["a"], "splitting_tags": ["c"]}, ["b", "c", "d"]),
        ({"non_splitting_tags": ["a"]}, ["<a>a</a> <b>b <c>c</c> <d>d</d></b>"]),
        ({"outline_detection": False, "splitting_tags": ["d"]}, ["a", "b <c>c</c>", "d"]),
    ],
)
def test_xml_fragments_are_split_as_asked(options, segments):
    assert shown(read_xml("<r><a>a</a> <b>b <c>c</c> <d>d</d></b></r>", **options)) == segments


def test_xml_fragments_keep_their_bytes():
    text = '<?xml version="1.0"?>\né <x id="7"></x> &amp; &quot;b&quot; &nbsp; <k>c d</k><![CDATA[ e <f> ]]>'
    expected = '<?xml version="1.0"?>\n<k>c d</k> &nbsp; &quot;b&quot; &amp; <x id="7"></x> é<![CDATA[ <f> e ]]>'
    assert write(read_xml(text, ignore_tags=["k"]), reverse).decode() == expected
    with pytest.raises(InputError, match="line 2: is not well-formed XML: mismatched tag"):
        read_xml("a\n<b>c")


def test_html_fragments_take_tag_names_in_any_case():
    assert write(read_html("a <KEEP>b</KEEP>", ignore_tags=["Keep"])) == b"A <KEEP>b</KEEP>"


@pytest.mark.parametrize(
    "code",
    [
        '<span class="material-icons">arrow_back</span>',
        "<mat-icon>home</mat-icon>",
        r"\(a < b \times c\)",
        "$$speed = way / time$$",
        '<?php echo $a->b("<i>c d</i>"); ?>',
        "<%= a > b ? c : d %>",
        "@Model.user_name",
        '<i lang="la">carpe diem</i>',
    ],
)
def test_what_is_not_the_pages_text_is_kept(code):
    assert translated("a.html", f"<p>x {code} y</p>", source="en") == f"<p>X {code} Y</p>"


def test_server_code_in_a_tag_is_kept():
    frame = '<a href="<?= $a->b("c") ?>" title="{0} <?= $d->e ?>">{0}</a><textarea placeholder="{0}">f</textarea>'
    assert translated("a.html", frame.format("x")) == frame.format("X")


def test_statements_keep_their_order():
    frame = "<p>{0}<?php if ($x): ?>{0}{{% else %}}{0}</p>"
    assert translated("a.html", frame.format("a b"), reverse) == frame.format("b a")


def test_text_in_the_pages_own_language_gets_the_new_one():
    frame = '<html lang="{0}"><p lang="{1}">{2}</p><p lang="fr">b</p></html>'
    assert translated("a.html", frame.format("en", "en-GB", "a")) == frame.format("de", "de", "A")


@pytest.mark.parametrize("code", [r"\begin{cases} a & b \end{cases}", "$a + rate$", "<#if a>", "</#list>"])
def test_more_formulas_and_template_tags_are_kept(code):
    assert translated("a.html", f"<p>x {code} y</p>") == f"<p>X {code} Y</p>"
