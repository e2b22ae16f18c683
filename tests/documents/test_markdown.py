import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.documents import read, reverse, shown, translated

from termweave.errors import InputError

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# a b #\n\nc d\n===\n", "# b a #\n\nd c\n===\n"),
        ("> 1. a **b\n>    c** `d e`\n", "> 1. `d e` **c b** a\n"),
        ("> a b  \r\n> c d\\\r\n> e f\r\n", "> b a  \r\n> d c\\\r\n> f e\r\n"),
        ('a [b c](x_y "d e") ![f g](h.png)', '![g f](h.png) [c b](x_y "e d") a'),
        ('a [b c] [d e][f]\n\n[b c]: /x "g h"\n[f]: /y\n', '[e d][f] [c b][b c] a\n\n[b c]: /x "h g"\n[f]: /y\n'),
        ("| a b | c d |\n|---|:-:|\n| `e\\|f` g | h \\| i |\n", "| b a | d c |\n|---|:-:|\n| g `e\\|f` | i \\| h |\n"),
        ("> a b | c d\n> --- | ---\n", "> b a | d c\n> --- | ---\n"),
        ("- [x] a b[^1]\n\n[^1]: c d\n[^2]: e f\n", "- [x] b a[^1]\n\n[^1]: d c\n[^2]: f e\n"),
        ("> [!NOTE]\n> a b\n", "> [!NOTE]\n> b a\n"),
        ("> a b\n> {% end %}\n> c d\n", "> b a\n> {% end %}\n> d c\n"),
        ("## a b {#c}\n", "## b a {#c}\n"),
        ("a <http://b> http://c/_d_e {{ f g }} $h i$", "$h i$ {{ f g }} http://c/_d_e <http://b> a"),
        ('a <kbd>b c</kbd> <img alt="d e"> <u>f g</u>', '<u>g f</u> <img alt="e d"> <kbd>b c</kbd> a'),
        ('> <div title="a b">\n> c\n> d\n> </div>\n', '> <div title="b a">\n> d c\n> </div>\n'),
        ("***a b*** ~~c d~~ &copy; \\* [sic]", "[sic] \\* &copy; ~~d c~~ ***b a***"),
    ],
)
def test_text_is_translated_in_place(text, expected):
    assert translated("a.md", text, reverse) == expected


def test_code_is_not_text():
    assert shown(read("a.md", "```py\na\n```\n\n    b\n\n<!-- c -->\n\n[d]: /e\n\n---\n\nf\n")) == ["f"]


def test_front_matter_keeps_its_keys():
    text = "---\nlang: en\ntitle: a # b\ndescription: >\n  c\n  d\nlayout: e\nmore:\n  title: f\n---\ng\n"
    expected = "---\nlang: de\ntitle: 'x: y' # b\ndescription: z\nlayout: e\nmore:\n  title: f\n---\nh\n"
    assert translated("a.md", text, {"a": "x: y", "c d": "z", "g": "h"}) == expected
    assert translated("a.md", "+++\ntitle = 'a'\nslug = 'b'\n+++\n") == "+++\ntitle = \"A\"\nslug = 'b'\n+++\n"
    with pytest.raises(InputError, match="line 3: its front matter is not valid YAML"):
        read("a.md", "---\na: b\ntitle: c: d\n---\n")


@pytest.mark.parametrize(
    ("translation", "expected"),
    [("Die ⟦0⟧Datei⟦1⟧namen", "Die *Datei*namen"), ("Die ⟦0⟧„Datei“⟦1⟧s", "Die <em>„Datei“</em>s")],
)
def test_emphasis_survives_beside_other_characters(translation, expected):
    assert translated("a.md", "The _file_ names", {"The _file_ names": translation}) == expected


@pytest.mark.parametrize("frame", ["{}", "- {}", "# {}", "| {} |\n|---|", "[{}](x)", "**{}**"])
@settings(max_examples=150)
@given(st.lists(st.sampled_from([*"\\`*_[]()<>#+-=!|~&;.: a1", "amp", "```", "1.", "---"]), min_size=1, max_size=8))
def test_translated_text_stays_text(frame, pieces):
    text = "".join(pieces).strip() or "b"
    tokens = RENDERER.parse(translated("a.md", frame.format("a"), {"a": text}))
    assert [token.type for token in tokens] == [token.type for token in RENDERER.parse(frame.format("a"))]
    [inline] = [token for token in tokens if token.children]
    assert "".join(child.content for child in inline.children if child.type == "text") == " ".join(text.split())
    assert sum(bool(child.nesting or child.type == "html_inline") for child in inline.children) == 2 * (
        frame[0] in "[*"
    )
