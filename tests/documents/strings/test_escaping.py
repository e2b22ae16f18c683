"""Whatever a translation holds, the format's own reader finds that text, under that key, and nothing more."""

import io
import json
import plistlib

import javaproperties
import json5
import openpyxl
import openstep_plist
import pptx
import pytest
import yaml
from fluent.syntax import ast, parse
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from support.documents import read, write

PIECES = [*"a é😀\n\t\\\"'#!=:;,-*&?|>[].@`~", "{ ", " }", "< ", "/*", "//", ": ", " #", "\n- ", "\nb = c", "\n.d = e"]
PIECES += ["no", "null", "1.5", "---", "]]>", "\\u0041", "=SUM(A1)"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).map(str.strip).filter(bool)


def fluent(data):
    [entry] = parse(data.decode()).body
    assert not entry.attributes
    pieces = (one.value if isinstance(one, ast.TextElement) else one.expression.value for one in entry.value.elements)
    return {entry.id.name: "".join(pieces)}


def properties(data):
    return {key: text.replace("¦", "|") for key, text in javaproperties.loads(data).items()}  # a bar divides choices


def xcstrings(data):
    return {"a": json.loads(data)["strings"]["x"]["localizations"]["de"]["stringUnit"]["value"]}


def resx(data):
    return {one.get("name"): one.findtext("value").replace("{{", "{").replace("}}", "}") for one in etree.XML(data)}


def slide():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "x"
    deck.save(data := io.BytesIO())
    return data.getvalue()


def sheet():
    book = openpyxl.Workbook()
    book.active["A1"] = "x"
    book.save(data := io.BytesIO())
    return data.getvalue()


def cell(data):
    found = openpyxl.load_workbook(io.BytesIO(data)).active["A1"]
    assert found.data_type == "s"
    return {"a": found.value}


FILES = [
    ("a.strings", '"a" = "x";', lambda data: openstep_plist.loads(data.decode())),
    ("a.stringsdict", plistlib.dumps({"a": "x"}), plistlib.loads),
    ("a.xcstrings", '{"sourceLanguage": "en", "strings": {"x": {}}}', xcstrings),
    ("a.jsonc", '{"a": "x", /* b */}', lambda data: json5.loads(data.decode())),
    *(("a.yml", text, yaml.safe_load) for text in ("a: x", "a: 'x'", 'a: "x"', "a: |-\n x\n", "a: >-\n x\n", "{a: x}")),
    *(("a.properties", text, properties) for text in ("a=x", "a x")),
    *(("a.ftl", text, fluent) for text in ("a = x\n", "a =\n    x\n")),
    ("a.resx", '<root><data name="a"><value>x</value></data></root>', resx),
    ("a.ts", "<TS><message><source>x</source></message></TS>", lambda data: {"a": etree.XML(data)[0][1].text}),
    ("a.pptx", slide(), lambda data: {"a": pptx.Presentation(io.BytesIO(data)).slides[0].shapes.title.text}),
    ("a.xlsx", sheet(), cell),
]


@pytest.mark.parametrize(("name", "content", "reader"), FILES, ids=[name for name, *_ in FILES])
def test_a_translation_stays_text(name, content, reader):
    document = read(name, content)

    @settings(max_examples=10 if name in ("a.pptx", "a.xlsx") else 60, derandomize=True, deadline=None)
    @given(TEXTS)
    def check(text):
        assert reader(write(document, lambda parts: (text,))) == {"a": text}

    check()
