"""Bringing a catalogue in line with its template, as msgmerge does. Translations keep their bytes."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace

from termweave.documents.core.buffer import LINE_END, SourceBuffer
from termweave.documents.formats.po import syntax
from termweave.documents.formats.po.syntax import PoEntry
from termweave.errors import InputError

_OBSOLETE = re.compile(r"^#~(?: |(?=\|))?", re.MULTILINE)
_OBSOLETE_ENTRY = re.compile(r"(?:^#(?!~).*\n)*+(?:^#~.*\n)*?^#~ msgstr.*\n(?:^#~ (?:msgstr|\").*\n)*+", re.MULTILINE)
_CREATED = re.compile(r"POT-Creation-Date:[^\\\n\"]*")
_FROM_TEMPLATE = ("#.", "#:")


@dataclass(frozen=True, slots=True)
class _Record:
    """An entry as its lines."""

    comments: list[str]
    flags: list[str]
    source: str
    message: tuple[str, str]  # its singular and plural
    targets: list[str]  # without their keywords
    is_plural: bool
    is_translated: bool
    text: str  # all of it, for as long as nothing has changed


def merge(
    template: SourceBuffer,
    catalogue: SourceBuffer | None,
    excluded: Container[str],
    changed: Container[str],
    renamed: Mapping[str, str],
    retired: Mapping[str, bool],
) -> str:
    """The catalogue with the template's entries, in the template's order. Keys `excluded` are not added.

    Those `changed` get the template's comments, flags and plural. `renamed` gives the entry that a new key takes over.
    The `retired` are made obsolete, or else dropped.
    """
    models, _ = _records(template)
    own, loose = _records(catalogue) if catalogue else ({}, [])
    obsolete = {_key_of(text, template) or f"\0{number}": text for number, text in enumerate(loose)}
    header = own.pop("", None) or models.get("")
    texts = [_dated(header.text, models[""].text) if "" in models else header.text] if header else []
    taken = set(renamed.values())
    for key, model in models.items():
        if key in renamed:
            old = own[renamed[key]]
            # gettext allows a key once, even if obsolete, so an older translation stays as a comment.
            older = _revived(obsolete.pop(key), template)[key].targets if key in obsolete else []
            old = replace(old, comments=[*old.comments, *(f"# {''.join(syntax.strings(one))}" for one in older)])
            texts.append(_spell(_updated(old, model)))
        elif key in own and key not in retired and key not in taken:
            texts.append(_spell(_updated(own[key], model)) if key in changed else own[key].text)
        elif key and key not in excluded:
            empty = replace(model, comments=[], flags=[], targets=[' ""'] * len(model.targets))
            old = _revived(obsolete.pop(key), template)[key] if key in obsolete else empty
            texts.append(_spell(_updated(old, model)))
    texts += [record.text for key, record in own.items() if not (key in models or key in retired or key in taken)]
    for key, is_kept in retired.items():
        record = own[key]
        if (is_kept and record.is_translated) or any(map(_is_translators, record.comments)):
            obsolete[key] = _retired(record)
    text = "\n\n".join([*texts, *obsolete.values()]) + "\n"
    return text.replace("\n", (catalogue or template).newline)


def _records(buffer: SourceBuffer) -> tuple[dict[str, _Record], list[str]]:
    """The entries by their keys, and the obsolete entries and stray comments between them."""
    records, loose, position = {}, [], 0
    for entry in syntax.parse(buffer):
        loose += _loose(buffer.text[position : entry.comments_start])
        position = entry.end
        records[entry.key] = _record(buffer.text, entry)
    return records, loose + _loose(buffer.text[position:])


def _record(text: str, entry: PoEntry) -> _Record:
    def lines(start: int, end: int) -> str:
        return LINE_END.sub("\n", text[start:end])

    return _Record(
        [line for line in lines(entry.comments_start, entry.start).split("\n") if line.strip()],
        entry.flags,
        lines(entry.start, entry.targets[0].start).rstrip(),
        (entry.value("msgid"), entry.value("msgid_plural")),
        [re.sub(r"\A\s*msgstr(\[\d+\])?", "", lines(field.start, field.end)) for field in entry.targets],
        "msgid_plural" in entry.fields,
        any(field.value for field in entry.targets),
        lines(entry.comments_start, entry.end),
    )


def _loose(text: str) -> list[str]:
    text = LINE_END.sub("\n", text) + "\n"
    pieces = re.split(f"({_OBSOLETE_ENTRY.pattern})", text, flags=re.MULTILINE) if "#" in text else []
    return [piece.strip("\n") for piece in pieces if piece.strip()]


def _revived(text: str, template: SourceBuffer) -> dict[str, _Record]:
    active = _OBSOLETE.sub(lambda found: "#" * text.startswith("|", found.end()), text)
    return _records(SourceBuffer(active, template.options))[0]


def _key_of(text: str, template: SourceBuffer) -> str | None:
    try:
        return next(iter(_revived(text, template)), None)
    except InputError:  # it is only a comment, so it may hold anything
        return None


def _is_translators(comment: str) -> bool:
    return not comment.startswith((*_FROM_TEMPLATE, "#,", "#|"))


def _updated(old: _Record, model: _Record) -> _Record:
    """Where the source differs, the old one stays as the "#|" comment, unless the entry already has one."""
    previous = [line for line in old.comments if line.startswith("#|")]
    is_other = "".join(syntax.strings(old.source)) != "".join(syntax.strings(model.source))
    if old.message != model.message and old.is_translated and not previous:
        previous = [f"#| {line}" for line in old.source.split("\n")]
    flags = ["fuzzy"] * ("fuzzy" in old.flags) + [flag for flag in model.flags if flag != "fuzzy"]
    comments = [
        *filter(_is_translators, old.comments),
        *(line for line in model.comments if line.startswith(_FROM_TEMPLATE)),
        *([f"#, {', '.join(flags)}"] if flags else []),
        *previous,
    ]
    targets = old.targets if old.is_plural == model.is_plural else old.targets[:1] * len(model.targets)
    source = model.source if is_other else old.source
    return replace(old, comments=comments, source=source, targets=targets, is_plural=model.is_plural)


def _spell(record: _Record) -> str:
    keywords = (f"msgstr[{number}]" if record.is_plural else "msgstr" for number in range(len(record.targets)))
    return "\n".join([*record.comments, record.source, *map(str.__add__, keywords, record.targets)])


def _retired(record: _Record) -> str:
    lines = (line for line in record.text.split("\n") if line.strip() and not line.startswith(_FROM_TEMPLATE))
    return "\n".join(
        f"#~{line[1:]}" if line[:2] == "#|" else line if line[0] == "#" else f"#~ {line}" for line in lines
    )


def _dated(header: str, model: str) -> str:
    date = _CREATED.findall(model)
    return _CREATED.sub(lambda _: date[0], header) if date else header
