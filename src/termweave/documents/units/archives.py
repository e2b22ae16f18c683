"""Office files: the members that hold no text, and the numbers by which paragraphs refer to them."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence

from termweave.documents.units.reading import Texts, UnitFile

_REFERENCE = re.compile(r'(?:\br:(?:id|embed|link)|<w:\w+Reference w:id|<w:commentRange\w+ w:id)="[^"]*"')
_STATISTICS = "docProps/"  # every save changes them
_SHEETS = "xl/worksheets/"  # a cell finds its text by position, and Excel numbers the texts afresh when it saves
_TABLES = "xl/tables/"  # their names follow the cells, so a difference is no person's change


def digests(file: UnitFile) -> dict[str, str]:
    """Of each member that is not read as text."""
    if not file.is_archive:
        return {}
    members = zipfile.ZipFile(io.BytesIO(file.data)).infolist()
    others = (one for one in members if one.filename not in file.document.buffers)
    return {one.filename: f"{one.CRC:08x}" for one in others if not one.filename.startswith(_STATISTICS)}


def references(spelled: Sequence[str]) -> Texts:
    """A paragraph's links, pictures and notes. Word numbers them afresh whenever it saves."""
    return tuple(_REFERENCE.findall("".join(spelled)))


def renumber(text: str, old: Texts, new: Texts) -> str:
    numbers = dict(zip(old, new, strict=False))
    return _REFERENCE.sub(lambda found: numbers.get(found[0], found[0]), text)


def is_renumbered(target: UnitFile, base: Mapping[str, str]) -> bool:
    """Whether the translation's numbers may mean other things than the source's."""
    return any(base.get(name) != own for name, own in digests(target).items() if name.endswith(".rels"))


def pack(model: UnitFile, texts: Mapping[str, str]) -> bytes:
    """The file with these texts for its parts."""
    buffers = model.document.buffers
    written = {part: buffers[part].encoding.encode_translated(text) for part, text in texts.items()}
    return model.document.finish(_zip(_members(model) | written)) if model.is_archive else written.get("", model.data)


def merge(target: UnitFile, source: UnitFile, base: Mapping[str, str], texts: Mapping[str, str]) -> bytes | None:
    """Each member from the side that changed it. None if both changed one."""
    ours, theirs = digests(target), digests(source)
    if any(base.get(name) != own for name, own in ours.items() if name.startswith(_SHEETS)):
        return None
    ours |= {name: base.get(name, "") for name in ours if name.startswith(_TABLES)}
    members = _members(target)
    for name, content in _members(source).items():
        if name in texts:
            members[name] = source.document.buffers[name].encoding.encode_translated(texts[name])
        elif name not in theirs:
            members.setdefault(name, content)
        elif theirs[name] != base.get(name):
            if ours.get(name) not in (base.get(name), theirs[name]):
                return None
            members[name] = content
    gone = base.keys() - theirs.keys() - texts.keys()
    return source.document.finish(_zip({name: content for name, content in members.items() if name not in gone}))


def _members(file: UnitFile) -> dict[str, bytes]:
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    return {name: archive.read(name) for name in archive.namelist()}


def _zip(members: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return written.getvalue()
