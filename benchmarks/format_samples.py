"""Real documents, translated and then judged by readers that share no code with termweave.

    PYTHONPATH=tests python benchmarks/format_samples.py SAMPLES OUT --model google-t5/t5-small

Each document under SAMPLES must come back unchanged when nothing is translated. Its translation, written to OUT, must
hold as many units as before, each with the same placeholders. Needs the "test" extra and gettext's msgfmt;
MDX needs Node and the packages that mdx_units.mjs names.
"""

import argparse
import json
import os
import re
import subprocess
from collections import Counter
from functools import partial
from pathlib import Path

import docx
import lxml.html
import platform_readers
import polib
import pysubs2
from lxml import etree
from markdown_it import MarkdownIt
from support import rst

from termweave import Translator, documents
from termweave.languages.codes import base
from termweave.translation.documents import translate_document

PLACEHOLDER = re.compile(
    r"%(?:\(\w+\))?[-#0]?\d*(?:\.\d+)?[lz]*[sdrufx@]|\{\{[^{}]*\}\}|(?<![^\s(\"'{])\{\w*\}|(?<!<)</?\w+/?>"
)


def placeholders(text):
    return sorted(PLACEHOLDER.findall(re.sub(r"%\d\$", "%", text)))


def inline(element):
    codes = [(child.tag, child.get("id")) for child in element.iterdescendants(etree.Element)]
    return sorted(codes), placeholders("".join(element.itertext()))


def read_po(path, translated):
    # With --use-fuzzy the new entries are checked too, but so are the stale ones that the file came with.
    command = ["msgfmt", "--check-format", "--use-fuzzy", "-o", os.devnull, path]
    if faults := re.findall(r":\d+: (?!warning).*", subprocess.run(command, capture_output=True, text=True).stderr):
        yield "faults that msgfmt finds", len(faults)
    for entry in polib.pofile(path):
        if not entry.obsolete:
            target = entry.msgstr_plural[max(entry.msgstr_plural)] if entry.msgid_plural else entry.msgstr
            text = target if translated or target else entry.msgid_plural or entry.msgid
            yield entry.msgctxt, entry.msgid, bool(text), placeholders(text)


def read_xliff(path, translated):
    for source in etree.parse(path).iterfind(".//{*}source"):
        if etree.QName(source.getparent()).localname != "ignorable":
            target = source.getparent().find("{*}target")
            yield inline(target if translated or target is not None else source)


def read_json(path, translated):
    def walk(value, key):
        if isinstance(value, dict):
            for name, member in value.items():
                yield from [(name, member)] if name.startswith("@") else walk(member, f"{key}.{name}")
        else:
            yield key, placeholders(value), re.findall(r"(?:=\d|\bone|\bother) ?\{", value) * ("plural," in value)

    return walk(json.loads(path.read_bytes()), "")


def read_android(path, translated):
    return ((node.get("name"), inline(node)) for node in etree.parse(path).iter("string", "item"))


def read_html(path, translated):
    return ((node.tag, node.get("href"), node.get("src")) for node in lxml.html.parse(path).iter(etree.Element))


def read_markdown(path, translated):
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(path.read_text("utf-8")):
        marks = [
            (
                child.type,
                child.attrs.get("href", child.attrs.get("src", "")),
                child.content * (child.type == "code_inline"),
            )
            for child in token.children or ()
            if child.type not in ("text", "softbreak")
        ]
        yield token.type, token.content * (token.type in ("fence", "code_block")), sorted(marks)


def read_mdx(path, translated):
    command = ["node", Path(__file__).with_name("mdx_units.mjs"), path]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def read_rst(path, translated):
    return rst.units(path.read_text("utf-8"))


def read_docx(path, translated):
    body = docx.Document(path).element.body
    for paragraph in body.xpath(".//w:p"):
        looks = {etree.QName(look).localname for look in paragraph.xpath(".//w:r[normalize-space(w:t)]/w:rPr/*")}
        yield paragraph.style, bool(paragraph.text.strip()), len(paragraph.hyperlink_lst), sorted(looks)


def read_subtitles(path, translated):
    for cue in pysubs2.load(path):
        yield cue.start, cue.end, bool(cue.plaintext.strip()), sorted(re.findall(r"\{.*?\}", cue.text))


def read_keyed(reader, path, translated):
    for key, text in reader(path, translated):
        yield key, bool(text.strip()), placeholders(text), sorted(re.findall(r"%\{\w+\}|%L?[\dn]\b(?!\$)|#@\w+@", text))


READERS = {
    **{name: partial(read_keyed, reader) for name, reader in platform_readers.READERS.items()},
    "po": read_po,
    "xliff": read_xliff,
    "json": read_json,
    "arb": read_json,
    "android": read_android,
    "html": read_html,
    "markdown": read_markdown,
    "mdx": read_mdx,
    "rst": read_rst,
    "docx": read_docx,
    "srt": read_subtitles,
    "vtt": read_subtitles,
}


def judge(path, output, translator):
    """A row of the table, and whether the document passed."""
    declared = documents.load(path)
    unchanged = declared.write([None] * len(declared.pending)) == path.read_bytes()
    source = base(declared.source_language or translator.source)
    has_targets = any(segment.target for segment in declared.segments)
    is_bound = (
        has_targets and documents.format_of(path) != "xcstrings" and base(declared.target_language or "") != source
    )
    target = base((is_bound and declared.target_language) or translator.target)
    if (source, target) not in translator.pairs:
        return [unchanged, f"{source}-{target} is not covered"], unchanged
    translated = translate_document(documents.load(path, target=target), translator.with_pair(source, target))
    output.write_bytes(translated.data)
    read = READERS.get(path.suffix[1:]) or READERS[documents.format_of(path)]
    before, after = (Counter(map(repr, units)) for units in (read(path, False), read(output, True)))
    for unit in before - after:
        print(f"{path.name} lost {unit}")
    warned = sum(bool(result.warnings) for result in translated.results.values())
    row = [unchanged, len(translated.results), before.total(), after.total(), (before - after).total(), warned]
    return row, unchanged and before == after


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("samples", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    translator = Translator.load(arguments.model, source="en", target="de", threads=arguments.threads)
    arguments.output.mkdir(parents=True, exist_ok=True)
    print("file | unchanged | segments translated | units before | units after | units that differ | with a warning")
    failures = 0
    for path in sorted(path for path in arguments.samples.rglob("*") if documents.format_of(path) in READERS):
        row, passed = judge(path, arguments.output / path.name, translator)
        print(path.name, *row, sep=" | ", flush=True)
        failures += not passed
    raise SystemExit(f"{failures} documents failed" if failures else 0)


if __name__ == "__main__":
    main()
