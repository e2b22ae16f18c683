"""What a back end that takes instructions is told."""

import pytest
from support.documents import read
from support.scripted import ScriptedBackend

from termweave import Entry, Glossary, InputError, Translator
from termweave.backends.protocol import Capability, Context
from termweave.documents.comments import comments_of
from termweave.translation.documents import translate_document
from termweave.translation.memory import TranslationMemory


def listener(capabilities=Capability.INSTRUCT | Capability.TERMS, answer="Gut."):
    """A translator, and the brief of the first request for each text."""
    briefs = {}

    def script(request):
        briefs.setdefault(request.text, request.brief)
        return answer

    return Translator(ScriptedBackend(script, capabilities)), briefs


def test_a_sentence_has_its_neighbours_within_a_text_and_beyond():
    translator, briefs = listener()
    translator.translate(["One came.", "Two came. Then %s left.", "Four came."])
    assert [brief.context for brief in briefs.values()][:3] == [
        Context("", "Two came. Then %s left."),
        Context("One came.", "Then … left."),
        Context("Two came.", "Four came."),
    ]


def test_a_repeated_sentence_is_asked_for_again_only_where_its_context_counts():
    for capabilities, requests in ((Capability.NONE, 1), (Capability.INSTRUCT, 2)):
        backend = ScriptedBackend(lambda request: "Gut.", capabilities)
        Translator(backend).translate(["Open"] * 2, contexts=[Context(comment="A verb"), Context(comment="A state")])
        assert len(backend.requests) == requests


def test_too_few_contexts_are_refused():
    with pytest.raises(InputError, match="one Context for each"):
        listener()[0].translate(["One", "Two"], contexts=[Context()])


def test_the_brief_has_tags_copies_formality_and_the_glossarys_wishes():
    translator, briefs = listener()
    entries = [Entry("folder", ("Mappe",), ("Ordner",), note="On a desk"), Entry("", (), ("Dings",))]
    translator.translate(["<p><i>Open <b>the folder</b> of %s.</i></p>"], Glossary(entries), formality="less")
    brief = briefs["Open the folder of X1."]
    assert (brief.tags, brief.copies, brief.formality) == (((5, 15),), ("X1",), "less")
    assert (brief.avoided, brief.notes) == (("Ordner",), (("Mappe", "On a desk"),))


def test_a_documents_neighbours_include_what_is_translated_already_or_in_the_memory():
    text = 'msgid "First"\nmsgstr "Erst"\n\n#. A verb\nmsgid "Open"\nmsgstr ""\n\nmsgid "Last"\nmsgstr ""\n'
    translator, briefs = listener()
    translate_document(
        read("de.po", text), translator, memory=TranslationMemory([(("Last",), ("Zuletzt",))], "en", "de")
    )
    assert {text: brief.context for text, brief in briefs.items()} == {"Open": Context("First", "Last", "A verb")}


def test_without_an_alignment_they_is_not_taken_for_you():
    [result] = listener(answer="Sie kamen gestern an.")[0].translate(["Yesterday they arrived."], formality="less")
    assert result.text == "Sie kamen gestern an."


XLIFF = '<xliff version="1.2"><file source-language="en"><body>{}</body></file></xliff>'
COMMENTED = {
    "a.po": '# A translator\'s own\n#. A\n#. verb\n#: a.c:1\nmsgid "Open"\nmsgstr ""\n\nmsgid "Shut"\nmsgstr ""\n',
    "a.properties": "# Licence\n\n# A\r\n# verb\r\nopen = Open\nshut = Shut\n",
    "a.ftl": "## Group\n\n# A verb\nopen = Open\nshut = Shut\n",
    "a.yml": "en:\n  # A verb\n  open: Open # no one's\n  shut: Shut\n",
    "a.strings": '/* A\n * verb */\n"open" = "Open"; // no one\'s\n"shut" = "Shut";\n',
    "a.jsonc": '{\n  // A verb\n  "open": "Open",\n  "shut": "Shut"\n}',
    "a.json": '{"open": {"message": "Open", "description": "A verb"}, "shut": {"message": "Shut"}}',
    "a.arb": '{"open": "Open", "@open": {"description": "A verb"}, "shut": "Shut"}',
    "a.xml": '<resources>\n<!-- A verb -->\n<string-array name="a"><item>Open</item></string-array>\n'
    '<string name="b">Shut</string></resources>',
    "a.resx": '<root><data name="a"><value>Open</value><comment>A verb</comment></data>'
    '<data name="b"><value>Shut</value></data></root>',
    "a.ts": "<TS><context><name>C</name><message><source>Open</source><extracomment>A verb</extracomment></message>"
    "<message><source>Shut</source></message></context></TS>",
    "a.xlf": XLIFF.format(
        '<trans-unit id="a"><source>Open</source><note>A</note><note>verb</note></trans-unit>'
        '<trans-unit id="b"><source>Shut</source></trans-unit>'
    ),
    "a.xcstrings": '{"sourceLanguage": "en", "strings": {"Open": {"comment": "A verb"}, "Shut": {}}, "version": "1.0"}',
}


@pytest.mark.parametrize("name", COMMENTED)
def test_each_formats_comment_goes_to_its_own_string(name):
    assert list(comments_of(read(name, COMMENTED[name])).values()) == ["A verb", ""]
