"""What site generators add to Markdown, MDX, and links to headings."""

import pytest
from support.documents import read, reverse, shown, translated

from termweave import documents
from termweave.errors import InputError

KEPT = [
    "{{< highlight go >}}\na := b\n\nc d\n{{< / highlight >}}",
    '{{< tab lang="sh" >}}\nls here\n{{< /tab >}}',
    "{% highlight ruby %}\ndef a\n\n  b c\nend\n{% endhighlight %}",
    "{% raw %}\na b {{ c }}\n{% endraw %}",
    '--8<-- "a b.md"',
    "--8<--\na b.md\n--8<--",
    "::: module.name\n    options:\n      a: b",
    "import A from './a';\nimport {\n  B } from './b';",
    "export const A = () => {\n  a b\n\n  c d\n};",
    "{/* a b\n\nc d */}",
    "%%\na b\n\nc d\n%%",
    "$$\na b\n\nc d\n$$",
    "[TOC]",
]


@pytest.mark.parametrize("block", KEPT)
def test_a_block_of_code_is_kept(block):
    assert translated("a.md", f"x\n\n{block}\n\ny\n") == f"X\n\n{block}\n\nY\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "frame",
    [
        "{{% steps %}}\n1. @\n2. @\n{{% /steps %}}",
        "{{< note >}}\n@\n{{< /note >}}",
        '{{< figure src="a.png" caption="@" >}}',
        "{% if x %}\n@\n{% else %}\n@\n{% endif %}\n{: .note }",
        "{% if x %}@{% else %}@{% endif %}",
        "> [!tip]- @\n> @ ^block-1",
        '!!! note "@"\n\n    @\n\n    ??? tip\n        @\n\n            some code\n\n@',
        '- @\n\n    === "@"\n\n        @',
        "/// note | @\n@\n///",
        ":::tip @\n\n@\n\n:::\n\n:::note[@]\n@\n:::",
        "## @ {/* #my-id */}",
        ':::tip\t@\n:::\n\n:::note{title="@"}\n@\n:::',
        "@ \\begin{matrix} a & b \\end{matrix} @",
        '[@](x.pdf){ .button target="_blank" }',
        '[@]({{< ref "a_b_c d" >}})',
        "[@][module.Name]",
        "[[Page#Part|@]]",
        "*[CPU]: @\n*[GPU]: @",
        "@\n: @\n\n[^1]: @\n\n    @",
        'import A from "a"\n\n<A>\n  <B label="@">\n      @\n      </B>\n</A>',
    ],
)
def test_only_the_words_move(frame, newline):
    frame = frame.replace("\n", newline)
    assert translated("a.md", frame.replace("@", "one two"), reverse) == frame.replace("@", "two one")


def test_a_shortcode_may_be_a_word_on_a_line_of_its_own():
    assert shown(read("a.md", "See\n{{< param x >}}\nfor more")) == ["See {{< param x >}} for more"]


def test_a_named_dialect_leaves_the_others_marks_alone():
    assert shown(read("a.md", "!!! wow\n\n    code", dialects=["hugo"])) == ["!!! wow"]


@pytest.mark.parametrize("text", [":::tip", "!!! note", ": x", "{{< x >}}", "{% x %}", "[[x]] ==y==", "%%x%%", "$x$"])
def test_a_translation_opens_no_extension(text):
    [segment] = read("a.md", translated("a.md", "a", {"a": text})).segments
    assert segment.text == (text,)


@pytest.mark.parametrize(
    "frame",
    [
        "<A x={{a: '}'}} y={<b title=\"No way\" />}>\n\n@\n\n</A>",
        "<A>\n  <B>@</B>\n  <B\n    x='y'\n  >@</B>\n</A>",
        "{items.map((one) => (\n  <li>It's {one}</li>\n))}\n\n<>\n@\n</>",
        "<style>{`\n  a { b: c }\n`}</style>\n\n        @",
    ],
)
def test_mdx_keeps_its_code(frame):
    assert translated("a.mdx", frame.replace("@", "one two"), reverse) == frame.replace("@", "two one")


def test_jsx_moves_with_its_words():
    text = "a {b + '}'} <C d={1}>e f</C> <G /> <code>h i</code>"
    assert translated("a.mdx", text, reverse) == "<code>h i</code> <G /> <C d={1}>f e</C> {b + '}'} a"


@pytest.mark.parametrize(
    ("text", "expected"), [("{x} <y", r"\{x\} \<y"), ("import x", "&#105;mport x"), ("a < b", r"a \< b")]
)
def test_a_translation_opens_no_javascript(text, expected):
    assert translated("a.mdx", "a", {"a": text}) == expected


def test_a_translation_stays_inside_its_attribute():
    assert translated("a.mdx", '<A title="Big" />', {"Big": '" x={y}'}) == '<A title="” x=(y)" />'


def test_an_open_brace_is_refused_in_mdx():
    with pytest.raises(InputError, match="line 3: is not valid MDX"):
        read("a.mdx", "a\n\nb { c\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A, b\n# c d\n[x](#a-b)", '# b A,<a id="a-b"></a>\n# d c\n[x](#a-b)'),
        ("# a b\n# a b\n[x]: #a-b-1", '# b a\n# b a<a id="a-b-1"></a>\n[x]: #a-b-1'),
        ("é `b`\n---\n[x](#%C3%A9-b)", '`b` é<a id="é-b"></a>\n---\n[x](#%C3%A9-b)'),
        ("+++\n+++\n# a b\n[x](#a-b)", "+++\n+++\n# b a {#a-b}\n[x](#a-b)"),
        ("# a b {#a-b}\n[x](#a-b)", "# b a {#a-b}\n[x](#a-b)"),
        ("# a b\nx [[#a b]]", "# b a\n[[#b a]] x"),
    ],
)
def test_a_link_to_a_heading_still_arrives(text, expected):
    assert translated("a.md", text, reverse) == expected


def test_an_added_anchor_is_no_part_of_the_heading():
    assert shown(read("a.md", '# b a<a id="a-b"></a>')) == ["b a"]


def test_links_from_other_pages(tmp_path):
    (page := tmp_path / "a.md").write_text("[x](b.md#a-b) [y](https://example.org/#c-d) [[b#e f]]")
    warnings = []
    result = translated("b.md", "# a b\n# c d\n# e f", reverse, warnings, anchors=documents.linked_anchors([page]))
    assert result == '# b a<a id="a-b"></a>\n# d c\n# f e'
    assert warnings == ["heading-link"]
