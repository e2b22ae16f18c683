"""Where an XLIFF file's units lie, and how it says that one needs review."""

import re

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.outline import Switch
from termweave.documents.markup.tree import Element, start_tag, with_attributes

REVIEW_1 = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
REVIEW_2 = {"state": "translated", "subState": "termweave:needs-review"}  # 2.0 has no state of its own for this

_QUALIFIER = re.compile(r"""\s(?:state-qualifier|subState)\s*=\s*("[^"]*"|'[^']*')""")


def add_groups(buffer: SourceBuffer, element: Element, name: str = "") -> None:
    buffer.outline.add_group(name, (element.start, element.end), (element.inner_start, element.inner_end))
    groups = [child for child in element.elements() if child.local_name in ("file", "body", "group")]
    for group in groups:
        is_only_file = group.local_name == "file" and len(groups) == 1  # tools give it any name
        names = group.attributes
        add_groups(buffer, group, "" if is_only_file else names.get("original") or names.get("id", ""))


def add_unit(buffer: SourceBuffer, unit: Element) -> None:
    holders = unit.elements("segment") if unit.local_name == "unit" else [unit]
    sources = [one for holder in holders for one in holder.elements() if one.local_name in ("source", "seg-source")]
    if not sources:
        return
    notes = "".join(one.text() for one in unit.elements() if one.local_name in ("note", "notes"))
    comment = " ".join(one.text() for holder in (unit, *unit.elements("notes")) for one in holder.elements("note"))
    switches = tuple(switch for holder in holders for switch in _switches(buffer, holder))
    name, value = unit.attributes.get("id", ""), (sources[0].start, sources[-1].end)
    buffer.outline.add_string(name, (unit.start, unit.end), value, switches=switches, notes=notes, comment=comment)


def _switches(buffer: SourceBuffer, holder: Element) -> list[Switch]:
    def switch(element: Element, draft: dict[str, str], reviewed: dict[str, str]) -> Switch:
        tag = _QUALIFIER.sub("", start_tag(buffer, element))
        return Switch(element.start, element.inner_start, with_attributes(tag, draft), with_attributes(tag, reviewed))

    if not (target := holder.find("target")):
        return []
    if holder.local_name == "segment":
        return [switch(holder, REVIEW_2, {"state": "reviewed"})]
    approval = [switch(holder, {"approved": "no"}, {"approved": "yes"})] if "approved" in holder.attributes else []
    return [*approval, switch(target, {"state": REVIEW_1["state"]}, {"state": "translated"})]
