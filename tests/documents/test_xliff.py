import pytest
from support.documents import read, reverse, shown, translated

from termweave.errors import InputError
from termweave.text.markup import Code, Role, flatten

NEW = '<target state="needs-review-translation" state-qualifier="mt-suggestion">'
REVIEW = '<segment state="translated" subState="termweave:needs-review">'


def version_1(body, language=' target-language="de"'):
    return f'<xliff version="1.2"><file source-language="en"{language}><body>{body}</body></file></xliff>'


def version_2(body, language=' trgLang="de"'):
    return f'<xliff version="2.0" srcLang="en"{language}><file id="f">{body}</file></xliff>'


def unit(source, target=""):
    return f'<trans-unit id="u">\n  <source>{source}</source>{target}\n  <note>A note</note>\n</trans-unit>'


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('Open <g id="1">the file</g> <x id="2" />', '<x id="2" /> <g id="1">file the</g> Open'),
        (
            'a <bpt id="1">&lt;b></bpt>b<ept id="1">&lt;/b></ept>',
            '<bpt id="1">&lt;b></bpt>b<ept id="1">&lt;/b></ept> a',
        ),
        ('a <x id="START_LINK_1"/>b c<x id="CLOSE_LINK"/>', '<x id="START_LINK_1"/>c b<x id="CLOSE_LINK"/> a'),
        ('use <mrk mtype="protected">Big Name</mrk>', '<mrk mtype="protected">Big Name</mrk> use'),
        ("<![CDATA[a & <b>b c</b>]]>", "&lt;b&gt;c b&lt;/b&gt; &amp; a"),
        ("%@ has %d", "%2$d has %1$@"),
        ("one\n      two", "two one"),
        ("{n, plural, =1 {a <x id='1'/>} other {b c}}", "{n, plural, =1 {<x id='1'/> a} other {c b}}"),
    ],
)
def test_version_1_gets_a_target_with_its_codes(source, expected):
    assert translated("a.xlf", version_1(unit(source), ""), reverse) == version_1(
        unit(source, f"\n  {NEW}{expected}</target>")
    )


def test_version_2():
    source = 'a <pc id="1">b c</pc> <sm id="m" translate="no"/>d e<em startRef="m"/>'
    target = '<sm id="m" translate="no"/>d e<em startRef="m"/> <pc id="1">c b</pc> a'
    before = f'<unit id="u"><segment><source>{source}</source></segment></unit>'
    after = f'<unit id="u">{REVIEW}<source>{source}</source><target>{target}</target></segment></unit>'
    assert translated("a.xlf", version_2(before, ""), reverse) == version_2(after)


def test_translate_no_is_inherited_and_can_be_undone():
    units = "".join(
        f'<unit id="{text}"{wish}><segment><source>{text}</source></segment></unit>'
        for text, wish in (("off", ""), ("on", ' translate="yes"'))
    )
    assert shown(read("a.xlf", version_2(f'<group translate="no">{units}</group>'))) == ["on"]


@pytest.mark.parametrize(
    ("target", "is_kept"),
    [
        ("<target>Tür</target>", True),
        ("<target>Door</target>", True),
        ('<target state="new">Tür</target>', True),
        ('<target state="new">Door</target>', False),
        ("<target/>", False),
        ("<alt-trans><target>Tor</target></alt-trans>", False),
    ],
)
def test_existing_targets(target, is_kept):
    text = version_1(unit("Door", target))
    assert (translated("a.xlf", text) == text) is is_kept
    assert f"{NEW}DOOR</target>" in translated("a.xlf", text, overwrite=True)


def test_overwriting_withdraws_approval():
    text = version_1(unit("Door", "<target>Tür</target>").replace('id="u"', 'id="u" approved="yes"'))
    assert 'approved="no"' in translated("a.xlf", text, overwrite=True)


def test_a_segmented_source_gives_a_segmented_target():
    segments = '<mrk mtype="seg" mid="1">a b</mrk> <mrk mtype="seg" mid="2">c d</mrk>'
    text = translated("a.xlf", version_1(unit("a b c d", f"<seg-source>{segments}</seg-source>")), reverse)
    assert f'</seg-source>{NEW}<mrk mtype="seg" mid="1">b a</mrk> <mrk mtype="seg" mid="2">d c</mrk></target>' in text


def test_elements_never_give_way_to_tags_in_text():
    [segment] = read("a.xlf", version_1(unit('a &lt;b>b <g id="1">c&lt;/b> d</g>'))).segments
    assert [part.role for part in segment.text if isinstance(part, Code)] == [
        Role.WORD,
        Role.OPEN,
        Role.WORD,
        Role.CLOSE,
    ]


def test_branches_are_paired_with_those_of_the_target():
    text = unit("{n, plural, one {a door} other {doors}}", "<target>{n, plural, other {Türen} one {Tür}}</target>")
    pairs = [(flatten(found.text), flatten(found.target)) for found in read("a.xlf", version_1(text)).segments]
    assert pairs == [("a door", "Tür"), ("doors", "Türen")]


def test_a_namespace_prefix_is_used_for_the_target():
    text = version_1("<trans-unit><source>a</source></trans-unit>").replace("<", "<x:").replace("<x:/", "</x:")
    assert "A</x:target>" in translated("a.xml", text)


def test_another_languages_file_is_refused():
    with pytest.raises(InputError, match="holds translations into de, not fr"):
        read("a.xlf", version_1(unit("Door", "<target>Tür</target>")), "fr")
