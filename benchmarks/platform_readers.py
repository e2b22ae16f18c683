"""For format_samples.py: each platform's strings, and Office's slides and sheets, as their own libraries read them.

A reader gives each unit's key and text. Of a plural it gives the general form, which every language has.
"""

import json
import plistlib

import javaproperties
import json5
import openpyxl
import openstep_plist
import pptx
import yaml
from fluent import syntax
from lxml import etree

SPECIAL_FORMS = ("zero", "one", "two", "few", "many")


def leaves(value, key=""):
    if isinstance(value, dict | list):
        for name, member in value.items() if isinstance(value, dict) else enumerate(value):
            if name not in SPECIAL_FORMS or "other" not in value:
                yield from leaves(member, f"{key}/{name}")
    else:
        yield key, str(value)


def read_strings(path, translated):
    return leaves(openstep_plist.loads(path.read_text("utf-8")))


def read_stringsdict(path, translated):
    return leaves(plistlib.loads(path.read_bytes()))


def read_xcstrings(path, translated):
    for key, entry in json.loads(path.read_bytes())["strings"].items():
        own = {} if translated and key else {"stringUnit": {"value": key}}
        found = leaves(entry.get("localizations", {}).get("de" if translated else "en", own), key)
        yield from ((name, text) for name, text in found if not name.endswith("/state"))


def read_yaml(path, translated):
    [strings] = yaml.safe_load(path.read_bytes()).values()
    return leaves(strings)


def read_jsonc(path, translated):
    return leaves(json5.loads(path.read_text("utf-8")))


def read_properties(path, translated):
    return javaproperties.loads(path.read_text("utf-8")).items()


def read_fluent(path, translated):
    def text(pattern):
        return "".join(map(piece, pattern.elements if pattern else ()))

    def piece(node):
        if isinstance(node, syntax.ast.TextElement):
            return node.value
        if isinstance(choice := node.expression, syntax.ast.SelectExpression):
            return text(next(variant.value for variant in choice.variants if variant.default))
        name = syntax.serializer.serialize_expression(node.expression)
        return f" {{{{{name}}}}} "

    for entry in syntax.parse(path.read_text("utf-8")).body:
        if isinstance(entry, syntax.ast.Junk):
            yield "junk", entry.content
        elif isinstance(entry, syntax.ast.Message | syntax.ast.Term):
            yield entry.id.name, text(entry.value)
            yield from ((f"{entry.id.name}.{one.id.name}", text(one.value)) for one in entry.attributes)


def read_resx(path, translated):
    return ((entry.get("name"), entry.findtext("value") or "") for entry in etree.parse(path).iter("data"))


def read_qt(path, translated):
    root = etree.parse(path).getroot()
    for message in root.iter("message"):
        source, translation = message.findtext("source"), message.find("translation")
        text = (translation[-1] if len(translation) else translation).text
        is_kept = text and root.get("language").startswith("de")
        yield source, (text or "") if translated or is_kept else source


def read_pptx(path, translated):
    for number, slide in enumerate(pptx.Presentation(path).slides):
        for part in [slide, *([slide.notes_slide] if slide.has_notes_slide else [])]:
            for paragraph in part.element.xpath(".//a:p"):
                marks = [sorted(set(paragraph.xpath(f"a:r/a:rPr/{mark}"))) for mark in ("@b", "@i", "*/@r:id")]
                yield (number, marks, len(paragraph.xpath("a:fld|a:br"))), paragraph.text


def read_xlsx(path, translated):
    for sheet in openpyxl.load_workbook(path):
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
            is_text = cell.data_type == "s"
            value = is_text or getattr(cell.value, "text", cell.value)
            yield (sheet.title, cell.coordinate, cell.style_id, value), cell.value if is_text else ""
        for table in sheet.tables.values():
            headers = [cell.value for cell in sheet[table.ref][0]]
            yield (table.name, headers == table.column_names), ""


READERS = {
    "strings": read_strings,
    "stringsdict": read_stringsdict,
    "xcstrings": read_xcstrings,
    "yaml": read_yaml,
    "jsonc": read_jsonc,
    "properties": read_properties,
    "fluent": read_fluent,
    "resx": read_resx,
    "qt": read_qt,
    "pptx": read_pptx,
    "xlsx": read_xlsx,
}
