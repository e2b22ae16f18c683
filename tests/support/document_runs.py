"""Runs of one character, or of one piece of syntax, and the places in each format where they may stand."""

import json
import re
from html import escape

from support.office import package, presentation, workbook

CHARACTERS = [*" \t\n\ra1_.,-#*&%$@:;/\\\"'`~^|=+!?()[]{}<>", *"É\u0301\xa0\u200f語😀"]
SYNTAX = [
    *(
        "a ",
        "a\n",
        "A. ",
        "%s",
        "%(",
        "%1$",
        "{a}",
        "{a",
        "{{",
        "{%",
        "{a, plural, ",
        "$t(",
        "@:",
        ":a ",
        "&a",
        "&amp;",
    ),
    *("<a", "<a ", "<a b=", "<b>", "</b>", "<b>a</b>", "<br>", "<!--", "<![", "<?", "<code>", "<sup>2</sup>", "<p>a"),
    *("H<sub>2</sub>", "{n, plural, other {# a}}", "{n, select, a {b} ", "www.", '\\"', "a: b\n", "# a\n"),
    *("[a", "[a](", "[a](b)", "![", "[[", "[^", "[b]", "*a ", "**a** ", "`a", "$a ", "\\(", "|a", "- ", "> a\n", "-->"),
    *(
        "{{< a ",
        "{{< code >}}\n",
        "{% raw %}\n",
        "{% if ",
        "!!! a\n",
        "--8<--\n",
        "{/*",
        "%% ",
        "<A b={",
        "<A>a\n",
        "]]",
    ),
    *(
        "<%",
        "@if (",
        "$$",
        "\\[\n",
        "import a ",
        "[[#a",
        ":a:`",
        "`a`_ ",
        "``a ",
        ".. a::\n",
        "== ==\n",
        "+--+\n",
        " a\nb\n",
    ),
]
RUNS = CHARACTERS + SYNTAX


def _json(text):
    return f'{{"a": {json.dumps(text)}}}'


def _docx(text):
    body = f"<w:document><w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p></w:document>"
    return package({"wordprocessingml.document.main": body})


def _fluent(text):
    return "a = " + re.sub(r"[{}]|(?<=\n)", lambda sign: f' {{ "{sign[0]}" }}', text.replace("\r", ""))


# A valid file around a text. A format without an entry is given the bare text.
FRAMES = {
    "po": lambda text: f'msgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""\n',
    "xliff": lambda text: f"<xliff><file><trans-unit><source>{escape(text)}</source></trans-unit></file></xliff>",
    "json": _json,
    "arb": _json,
    "android": lambda text: f"<resources><string>{escape(text, quote=False)}</string></resources>",
    "strings": lambda text: f"a = {json.dumps(text, ensure_ascii=False)};",
    "stringsdict": lambda text: f"<plist><dict><key>a</key><string>{escape(text)}</string></dict></plist>",
    "xcstrings": lambda text: json.dumps({"sourceLanguage": "en", "strings": {text: {}}}),
    "yaml": lambda text: f"en:\n  a: {json.dumps(text, ensure_ascii=False)}\n",
    "properties": lambda text: f"a = {json.dumps(text)[1:-1]}\n",
    "fluent": _fluent,
    "resx": lambda text: f'<root><data name="a"><value>{escape(text)}</value></data></root>',
    "qt": lambda text: f'<TS><message numerus="yes"><source>{escape(text)}</source></message></TS>',
    "html": lambda text: f'<p title="{escape(text)}">{text}</p>',
    "markdown": lambda text: f"---\ntitle: {json.dumps(text, ensure_ascii=False)}\n---\n# {text}\n\n{text}\n",
    "docx": _docx,
    "pptx": lambda text: presentation(f"<a:p><a:r><a:t>{escape(text)}</a:t></a:r></a:p>"),
    "xlsx": lambda text: workbook(f"<t>{escape(text)}</t>", cells=f"<c><f>{escape(text)}</f></c>"),
    "srt": lambda text: f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n",
    "vtt": lambda text: f"WEBVTT\n\n00:01.000 --> 00:02.000\n{text}\n",
}


def files(format, run):
    """The run as a file of its own, and between two words of a text in a valid file."""
    framed = FRAMES.get(format, str)(f"Open {run} it")
    return {"file": f"{run}x".encode(), "text": framed if isinstance(framed, bytes) else framed.encode()}
