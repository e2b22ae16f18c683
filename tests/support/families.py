"""For each format, a source made of given strings, and the translations as another program reads them."""

import io
import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from xml.etree import ElementTree

import docx
import polib
import yaml

WORDS = re.compile(r"(?:[A-Za-z]+ )+[A-Za-z]+\d+")  # what `histories` writes as a text


@dataclass(frozen=True)
class Family:
    suffix: str
    write: Callable  # a list of (key, text) as a file
    read: Callable = None  # a translated file as a dictionary by key; by default, its texts in order
    keyed_by_text: bool = False
    has_order: bool = False  # texts are known by their place

    @property
    def target_suffix(self):
        return {"pot": "po"}.get(self.suffix, self.suffix)

    def translations(self, data):
        return self.read(data) if self.read else WORDS.findall(data.decode())

    def edit(self, data, old, new):
        if not data.startswith(b"PK"):
            return data.replace(old.encode(), new.encode())
        archive, written = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
        with zipfile.ZipFile(written, "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, archive.read(name).replace(old.encode(), new.encode()))
        return written.getvalue()


def _lines(line, head="", tail=""):
    return lambda units: head + "".join(line.format(key=key, text=text) for key, text in units) + tail


def _nested(units):
    groups = {}
    for key, text in units:
        groups.setdefault(f"g{int(key[1:]) % 3}", {})[key] = text
    return groups


def _flat(groups):
    return {key: text for group in (groups or {}).values() for key, text in (group or {}).items()}


def _without_duplicates(pairs):
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def _elements(tag, name, text):
    def read(data):
        found = ElementTree.fromstring(data).iterfind(f".//{{*}}{tag}")
        return _without_duplicates([(name(one), text(one)) for one in found])

    return read


def _attribute(name):
    return lambda element: element.get(name)


def _child(path):
    return lambda element: element.findtext(path)


def _pattern(pattern):
    return lambda data: _without_duplicates(re.findall(pattern, data.decode(), re.MULTILINE))


def _page(shapes, head="", tail="", between="\n\n"):
    """A paragraph's markup follows from its key."""

    def write(units):
        pieces = (shapes[int(key[1:]) % len(shapes)].format(key=key, text=text) for key, text in units)
        return head + between.join(pieces) + tail

    return write


def _cues(units):
    times = "00:00:{0:02},000 --> 00:00:{0:02},900".format
    return "".join(f"{number}\n{times(number)}\n{text}.\n\n" for number, (_, text) in enumerate(units, 1))


def _word(units):
    document, written = docx.Document(io.BytesIO(_EMPTY_WORD)), io.BytesIO()
    for _, text in units:
        document.add_paragraph(text)
    document.save(written)
    return written.getvalue()


def _empty_word():
    """Without the default template's large styles."""
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    package, office = "http://schemas.openxmlformats.org/package/2006", "http://schemas.openxmlformats.org"
    with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{package}/content-types"><Default Extension="rels" ContentType="application/xml"/>'
            f'<Override PartName="/word/document.xml" ContentType="{main}"/></Types>',
        )
        archive.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{package}/relationships"><Relationship Id="r" Target="word/document.xml" '
            f'Type="{office}/officeDocument/2006/relationships/officeDocument"/></Relationships>',
        )
        body = f'<w:document xmlns:w="{office}/wordprocessingml/2006/main"><w:body><w:sectPr/></w:body></w:document>'
        archive.writestr("word/document.xml", body)
    return written.getvalue()


_EMPTY_WORD = _empty_word()
_XLIFF_1 = '<xliff version="1.2">\n<file original="a" source-language="en">\n<body>\n', "</body>\n</file>\n</xliff>\n"
_XLIFF_2 = '<xliff version="2.0" srcLang="en">\n<file id="a">\n', "</file>\n</xliff>\n"
_MARKDOWN = ("{text}", "## {text}", "- {text}", "{text}\n\n```\nrun({key})\n```", "> {text}")

FAMILIES = {
    "json": Family(
        "json",
        lambda units: json.dumps(_nested(units), indent=2),
        lambda data: _flat(json.loads(data, object_pairs_hook=_without_duplicates)),
    ),
    "list": Family("json", lambda units: json.dumps({"steps": [text for _, text in units]}), has_order=True),
    "android": Family(
        "xml",
        _lines('    <!-- {key} -->\n    <string name="{key}">{text}</string>\n', "<resources>\n", "</resources>\n"),
        _elements("string", _attribute("name"), _child(".")),
    ),
    "po": Family(
        "pot",
        _lines('#: {key}.c:1\nmsgid "{text}"\nmsgstr ""\n\n', 'msgid ""\nmsgstr "Project-Id-Version: 1\\n"\n\n'),
        lambda data: {entry.msgid: entry.msgstr for entry in polib.pofile(data.decode()) if not entry.obsolete},
        keyed_by_text=True,
    ),
    "xliff": Family(
        "xlf",
        _lines('  <trans-unit id="{key}">\n    <source>{text}</source>\n  </trans-unit>\n', *_XLIFF_1),
        _elements("trans-unit", _attribute("id"), _child("target")),
    ),
    "xliff2": Family(
        "xlf",
        _lines('  <unit id="{key}">\n    <segment><source>{text}</source></segment>\n  </unit>\n', *_XLIFF_2),
        _elements("unit", _attribute("id"), _child("segment/target")),
    ),
    "yaml": Family(
        "yml",
        lambda units: yaml.safe_dump({"en": _nested(units)}, sort_keys=False),
        lambda data: _flat(yaml.safe_load(data)["de"]),
    ),
    "strings": Family("strings", _lines('/* {key} */\n"{key}" = "{text}";\n\n'), _pattern(r'^"(\w+)" = "(.*)";')),
    "properties": Family("properties", _lines("{key}={text}\n"), _pattern(r"^(\w+)=(.*)")),
    "fluent": Family("ftl", _lines("# {key}\n{key} = {text}\n"), _pattern(r"^(\w+) = (.*)")),
    "resx": Family(
        "resx",
        _lines('  <data name="{key}">\n    <value>{text}</value>\n  </data>\n', "<root>\n", "</root>\n"),
        _elements("data", _attribute("name"), _child("value")),
    ),
    "qt": Family(
        "ts",
        _lines(
            '  <message>\n    <source>{text}</source>\n    <translation type="unfinished"/>\n  </message>\n',
            '<TS version="2.1">\n<context>\n  <name>Main</name>\n',
            "</context>\n</TS>\n",
        ),
        _elements("message", _child("source"), _child("translation")),
        keyed_by_text=True,
    ),
    "markdown": Family("md", _page(_MARKDOWN, tail="\n"), has_order=True),
    "mdx": Family("mdx", _page((*_MARKDOWN, "<Tip>\n\n{text}\n\n</Tip>"), "import A from 'a'\n\n"), has_order=True),
    "rst": Family("rst", _page(("{text}", "* {text}", ".. note::\n\n   {text}"), tail="\n"), has_order=True),
    "html": Family(
        "html",
        _page(
            ("<p>{text}</p>", "<h2>{text}</h2>", "<ul>\n  <li>{text}</li>\n</ul>", "<div><p>{text}</p><hr></div>"),
            '<html lang="en">\n<body>\n',
            "\n</body>\n</html>\n",
            "\n",
        ),
        has_order=True,
    ),
    "text": Family("txt", _lines("{text}\n"), has_order=True),
    "srt": Family("srt", _cues, has_order=True),
    "docx": Family(
        "docx", _word, lambda data: [one.text for one in docx.Document(io.BytesIO(data)).paragraphs], has_order=True
    ),
}
