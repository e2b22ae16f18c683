"""What holds for every format."""

import subprocess
import sys

import pytest
from support.documents import read, shown, translated, write

from termweave import documents
from termweave.documents.core.document import LARGEST_TEXT
from termweave.errors import InputError, LimitError
from termweave.text.markup import flatten

TEXT = "The café’s open."
SAMPLES = {
    "a.po": f'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "{TEXT}"\nmsgstr ""\n',
    "a.xlf": f'<xliff version="1.2"><file><body><trans-unit>\n<source>{TEXT}</source></trans-unit>'
    "</body></file></xliff>",
    "a.json": f'{{\n"a": "{TEXT}"\n}}',
    "a.xml": f'<resources>\n<string name="a">{TEXT}</string>\n</resources>',
    "a.jsonc": f'{{ // a note\n"a": "{TEXT}",\n}}',
    "a.strings": f'/* a note */\n"a" = "{TEXT}";\n',
    "a.stringsdict": f"<plist><dict>\n<key>a</key><string>{TEXT}</string>\n</dict></plist>",
    "a.xcstrings": f'{{\n  "sourceLanguage" : "en",\n  "strings" : {{\n    "{TEXT}" : {{}}\n  }}\n}}',
    "a.yml": "a: >\n  The café’s\n  open.\nb: 1\n",
    "a.ftl": "# a note\na =\n    The café’s\n    open.\n",
    "a.resx": f'<root>\n<data name="a"><value>{TEXT}</value></data>\n</root>',
    "a.ts": f"<TS><message>\n<source>{TEXT}</source>\n</message></TS>",
    "a.html": "<p>\nThe café’s\nopen.\n</p>",
    "a.md": "---\nid: x\n---\n> The café’s\n> open.\n",
    "toml.md": f'+++\nid = "x"\ntitle = "{TEXT}"\n+++\n',
    "a.mdx": "import A from 'a'\n\n<A>\n  The café’s\n  open.\n</A>\n",
    "a.rst": f".. note::\n\n   {TEXT}\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nThe café’s\nopen.\n",
    "a.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nThe café’s\nopen.\n",
    "a.txt": f"\n  {TEXT}\n",
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_as_people_save_it(name, encoding, newline):
    data = SAMPLES[name].replace("\n", newline).encode(encoding)
    document = read(name, data)
    assert shown(document) == [TEXT]
    assert document.write([None]) == data
    expected = translated(name, SAMPLES[name]).replace("\n", newline)
    assert write(document) == expected.encode("utf-8" if name == "a.po" else encoding)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_translation_is_paired_with_its_source(name):
    [segment] = documents.pair(read(name, SAMPLES[name]), read(name, translated(name, SAMPLES[name])))
    assert flatten(segment.target) == TEXT.upper()


def test_a_translation_that_outgrows_a_legacy_encoding_is_utf8():
    text = '<?xml version="1.0" encoding="{}"?><resources><string>{}</string></resources>'
    document = read("a.xml", text.format("windows-1252", "Café").encode("cp1252"))
    assert write(document, {"Café": "Кафе"}) == text.format("UTF-8", "Кафе").encode()


@pytest.mark.parametrize("translation", ["x ⟦0⟧", "⟦0⟧ ⟦1⟧"])
def test_an_unusable_translation_leaves_the_source(translation):
    text, warnings = "a <b>b</b>", []
    assert translated("a.html", text, {text: translation}, warnings) == text
    assert warnings == ["untranslated"]


@pytest.mark.parametrize(
    ("name", "nested"),
    [
        ("a.json", lambda depth: "[" * depth + '"a"' + "]" * depth),
        ("a.xml", lambda depth: f"<resources><string>{'a <b>' * depth}{'</b>' * depth}</string></resources>"),
        ("a.yml", lambda depth: "[" * depth + "a" + "]" * depth),
        ("a.yml", lambda depth: "- " * depth + "a"),
        (
            "a.stringsdict",
            lambda depth: f"<plist>{'<dict><key/>' * depth}<string>a</string>{'</dict>' * depth}</plist>",
        ),
        ("a.html", lambda depth: "a <b>" * depth + "a" + "</b>" * depth),
        ("a.md", lambda depth: ">" * depth + " a"),
    ],
)
def test_nesting_is_limited(name, nested):
    assert "A" in translated(name, nested(95))
    for depth in (101, 5000):
        with pytest.raises(LimitError, match="limit of 100 levels"):
            read(name, nested(depth))


def test_size_is_limited(tmp_path):
    with (tmp_path / "a.po").open("wb") as file:
        file.truncate(LARGEST_TEXT + 1)
    with pytest.raises(LimitError, match="limit of 32 MiB"):
        documents.load(tmp_path / "a.po")


def test_entities_are_never_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    entities = f'<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY big "hidden">'
    text = f"<!DOCTYPE resources [{entities}]><resources><string>a &file; &big;</string></resources>"
    assert shown(read("a.xml", text)) == ["a &file; &big;"]


def test_formats_by_name_and_extension():
    assert [documents.format_of(path) for path in ("A.POT", "a.htm", "a.png", None)] == ["po", "html", None, None]
    assert documents.format_of("a.txt", "MD") == "markdown"
    with pytest.raises(InputError, match="unknown format 'pdf'"):
        documents.format_of("a.txt", "pdf")


def test_asking_for_a_format_imports_no_parser():
    script = "import sys, termweave.documents; print({'lxml', 'markdown_it', 'yaml', 'babel'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
