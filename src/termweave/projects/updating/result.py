"""What an update gives back."""

from collections.abc import Container
from dataclasses import dataclass

from termweave.documents.units.reading import Unit, UnitFile
from termweave.projects.tracking import Item


@dataclass(frozen=True, slots=True)
class Updated:
    file: UnitFile | None
    units: dict[Item, Unit]  # each item's translation in that file
    conflict: str = ""  # what a person did that the file no longer holds
    reframed: Container[Item] = ()  # paragraphs whose own markup was taken from the source


def by_key(file: UnitFile | None, items: list[Item], conflict: str = "") -> Updated:
    found = file.by_key if file else {}
    return Updated(file, {item: found[item.source.key] for item in items if item.source.key in found}, conflict)
