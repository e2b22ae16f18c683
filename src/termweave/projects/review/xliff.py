"""A review as XLIFF 1.2, for translation tools."""

from collections.abc import Sequence
from pathlib import Path

from lxml import etree

from termweave.encoding import XML_DECLARATION, decode
from termweave.errors import InputError
from termweave.projects.review.rows import VERSION, Answer, Row, RowId
from termweave.xml import parse_xml, printable

_NAMESPACE = "urn:oasis:names:tc:xliff:document:1.2"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_APPROVED = ("translated", "signed-off", "final", "reviewed")


def write(rows: Sequence[Row], pair: tuple[str, str]) -> bytes:
    def add(parent: etree._Element, name: str, text: str | None = None, **attributes: str) -> etree._Element:
        values = {key.replace("_", "-").rstrip("-"): printable(value) for key, value in attributes.items()}
        element = etree.SubElement(parent, f"{{{_NAMESPACE}}}{name}", values)
        element.text = text and printable(text)
        return element

    root = etree.Element(f"{{{_NAMESPACE}}}xliff", {"version": "1.2"}, nsmap={None: _NAMESPACE})  # type: ignore[dict-item]
    languages = {"source_language": pair[0], "target_language": pair[1]}
    body = add(
        add(root, "file", None, original=f"termweave-review-{VERSION}", datatype="plaintext", **languages), "body"
    )
    for row in rows:
        unit = add(body, "trans-unit", id=str(row.id), resname=f"{row.file}: {row.key}")
        unit.set(_SPACE, "preserve")
        add(unit, "source", row.source)
        add(unit, "target", row.translation, state="needs-review-translation")
        notes = {
            "terms": row.terms,
            "warnings": row.warnings,
            "previous source": row.previous,
            "close match": row.close_match,
        }
        for name, note in notes.items():
            if note:
                add(unit, "note", f"{name.capitalize()}: {note}", from_="termweave")
    etree.indent(root)
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8") + b"\n"


def read(data: bytes, path: Path) -> list[Answer]:
    root = parse_xml(decode(data, path, XML_DECLARATION), path)
    units = list(root.iter("{*}trans-unit", "{*}unit"))
    answers = []
    for unit in units:
        holders = unit.findall("{*}segment") or [unit]
        targets = [target for holder in holders for target in holder.findall("{*}target")]
        states = [one.get("state") for one in (*holders, *targets) if one.get("state")]
        is_approved = unit.get("approved") == "yes" or (bool(states) and all(state in _APPROVED for state in states))
        text = "".join(target.xpath("string()") for target in targets)  # type: ignore[misc]
        answers.append(Answer(f"line {unit.sourceline}", RowId.parse(unit.get("id", ""), str(path)), text, is_approved))
    if etree.QName(root).localname != "xliff" or (answers and not any(answer.id for answer in answers)):
        raise InputError("is no review: termweave review export didn't write its units", path)
    return answers
