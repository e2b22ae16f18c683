"""A file of strings in one language."""

from collections.abc import Iterable

from termweave.documents.units import strings
from termweave.errors import InputError
from termweave.projects.drafting import Drafter
from termweave.projects.project import Project
from termweave.projects.tracking import Tracking, Work
from termweave.projects.updating.result import Updated, by_key


def update(project: Project, tracking: Tracking, drafter: Drafter) -> Updated:
    files, items = tracking.files, tracking.items
    fresh = [item for item in items if item.work is Work.TRANSLATE or item.work is Work.COPY]
    carried = {item.source.key: (item.saved.text, item.saved.forms) for item in items if item.saved}
    removed = leaving_keys(tracking)
    if not (fresh or carried or removed):
        return by_key(files.target, items)
    divided, context = drafter.draft(files.source, [(one, one.source) for one in fresh if one.work is Work.TRANSLATE])
    draft = divided.reader.read(divided.document.render(context), files.link.place.language, source=files.source)

    def merged(keys: Iterable[str]) -> Updated:
        data = strings.merge(files.target, draft, keys, carried, removed)
        return by_key(project.open_target(files.link, data, files.source), items)

    try:
        return merged(item.source.key for item in fresh)
    except InputError:
        # A tool that exports YAML spells out its aliases, so the source's have no anchor there.
        aliases = [item for item in fresh if item.source.is_alias]
        if not aliases:
            raise
    for item in aliases:
        item.work = Work.LATER
    return merged(item.source.key for item in fresh if item.work is not Work.LATER)


def leaving_keys(tracking: Tracking) -> dict[str, str]:
    """The keys of the translated file that no unit has any more, each with the digest of its source's comment."""
    moved = [(item.entry, item.target) for item in tracking.items if item.has_moved]
    leaving = {unit.key: entry.comment for entry, unit in [*tracking.gone, *moved] if entry and unit}
    for item in tracking.items if leaving else ():
        leaving.pop(item.source.key, None)
    return leaving
