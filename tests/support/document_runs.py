"""Runs of one character, or of one piece of syntax, and the places in each format where they may stand."""

import io
import json
import zipfile
from html import escape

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
    types = '<Types><Override PartName="/d.xml" ContentType="wordprocessingml.document.main+xml"/></Types>'
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", types)
        archive.writestr("d.xml", f"<w:document><w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p></w:document>")
    return data.getvalue()


# A valid file around a text. A format without an entry is given the bare text.
FRAMES = {
    "po": lambda text: f'msgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""\n',
    "xliff": lambda text: f"<xliff><file><trans-unit><source>{escape(text)}</source></trans-unit></file></xliff>",
    "json": _json,
    "arb": _json,
    "android": lambda text: f"<resources><string>{escape(text, quote=False)}</string></resources>",
    "html": lambda text: f'<p title="{escape(text)}">{text}</p>',
    "markdown": lambda text: f"---\ntitle: {json.dumps(text, ensure_ascii=False)}\n---\n# {text}\n\n{text}\n",
    "docx": _docx,
    "srt": lambda text: f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n",
    "vtt": lambda text: f"WEBVTT\n\n00:01.000 --> 00:02.000\n{text}\n",
}


def files(format, run):
    """The run as a file of its own, and between two words of a text in a valid file."""
    framed = FRAMES.get(format, str)(f"Open {run} it")
    return {"file": f"{run}x".encode(), "text": framed if isinstance(framed, bytes) else framed.encode()}
