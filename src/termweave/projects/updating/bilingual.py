"""A file that holds each source beside its translation, and says which need review: PO, XLIFF and the like."""

from termweave.documents.formats.po import merging
from termweave.documents.units import rewriting, strings
from termweave.documents.units.reading import Unit, UnitFile
from termweave.projects.drafting import Drafter
from termweave.projects.lock import State
from termweave.projects.project import Project
from termweave.projects.tracking import Item, Status, Tracking, Work, comment_of
from termweave.projects.updating.result import Updated, by_key
from termweave.projects.updating.strings import leaving_keys


def update(project: Project, tracking: Tracking, drafter: Drafter) -> Updated:
    files = tracking.files
    items = [item for item in tracking.items if item.work is not Work.LATER]
    file, conflict = files.target, ""

    def advance(data: bytes | None) -> None:
        nonlocal file
        if data is not None and (not file or data != file.data):
            file = project.open_target(files.link, data, None)

    untranslated = [item for item in items if item.work is Work.TRANSLATE]
    if files.link.format == "po" and not files.link.is_in_place:
        advance(_merge_catalogue(tracking, items))
    elif not files.link.is_in_place:
        replaced = [item for item in items if not _can_stay(item, files.link.format)]
        if any(item.target and item.target.notes not in ("", item.source.notes) for item in replaced):
            conflict = "a unit that held a note was replaced"
        advance(_merge_units(project, tracking, replaced, drafter))
        untranslated = sorted(set(untranslated) - set(replaced), key=lambda item: item.source.start)
    if not file:
        return by_key(file, items)
    if files.link.format == "po":
        _adopt_revived(_present(file, [item for item in items if not item.target]))
    if wanted := _present(file, [item for item in untranslated if item.work is Work.TRANSLATE]):
        divided, context = drafter.draft(file, wanted)
        advance(divided.document.render(context))
    for _ in range(2):  # a string catalogue has its language's other forms only once the source's are written
        carried = [(unit, item.saved.text, item.source) for item, unit in _present(file, items) if item.saved]
        advance(rewriting.rewrite(file, [one for one in carried if one[0].targets[: len(one[1])] != one[1]]))
    drafts = {unit: is_draft for item, unit in _present(file, items) if (is_draft := _is_draft(item)) is not None}
    advance(rewriting.mark(file, drafts))
    return by_key(file, items, conflict)


def _present(file: UnitFile, items: list[Item]) -> list[tuple[Item, Unit]]:
    return [(item, file.by_key[item.source.key]) for item in items if item.source.key in file.by_key]


def _adopt_revived(units: list[tuple[Item, Unit]]) -> None:
    """An obsolete entry comes back as it was, whatever the lock remembers."""
    for item, unit in units:
        if unit.is_translated and not (item.saved and item.saved.digest == unit.fingerprint):
            item.status, item.work, item.saved = Status.PERSON, Work.NONE, None


def _is_draft(item: Item) -> bool | None:
    """None leaves the file's mark as it is."""
    entry = item.saved or item.entry
    if item.status is Status.STALE:
        return True
    if item.status is Status.PERSON and entry and entry.previous and (item.saved or item.is_untouched):
        return False  # its source has come back
    return item.saved.draft if item.saved else None


def _has_new_source(item: Item) -> bool:
    return bool(item.entry and item.entry.source != item.source.texts)


def _merge_catalogue(tracking: Tracking, items: list[Item]) -> bytes | None:
    files = tracking.files
    target, template = files.target, files.source
    present = target.by_key if target else {}
    changed = {item.source.key for item in items if _has_new_source(item)}
    renamed = {item.source.key: item.target.key for item in items if item.target and item.has_moved}
    keys = {item.source.key for item in tracking.items}
    leavers = zip(tracking.leavers(), tracking.gone, strict=True)
    retired = {unit.key: one.state is State.PERSON for one, (_, unit) in leavers if unit and unit.key not in keys}
    has_new_comments = any(item.entry and item.entry.comment != comment_of(item.source, None) for item in items)
    if target and not (changed or renamed or retired or has_new_comments or keys - present.keys()):
        return None
    excluded = template.by_key.keys() - keys
    text = merging.merge(template.buffer, target.buffer if target else None, excluded, keys, renamed, retired)
    return (target or template).buffer.encoding.encode_translated(text)


def _can_stay(item: Item, format: str) -> bool:
    """Whether the file's own unit serves, with any notes in it, once it has the new source."""
    if not (own := item.target) or item.has_moved:
        return False
    if own.spelled == item.source.spelled:  # its source may be a mere key, which can't be translated
        return item.work is not Work.TRANSLATE or set(own.texts) <= set(item.source.texts)
    return format != "xliff" or len(own.segments) == len(item.source.segments) == 1 or not _has_new_source(item)


def _merge_units(project: Project, tracking: Tracking, replaced: list[Item], drafter: Drafter) -> bytes | None:
    files, target, removed = tracking.files, tracking.files.target, leaving_keys(tracking)
    staying = set(tracking.items) - set(replaced)
    if target and (changed := [one for one in staying if _has_new_source(one) and one.work is not Work.LATER]):
        editor = strings.Editor(target)
        for item in changed:
            editor.set_values(target.by_key[item.source.key], item.source.spelled)
        target = project.open_target(files.link, target.buffer.encoding.encode_translated(editor.text()), None)
    if not (replaced or removed):
        return target.data if target else None
    for item in replaced:
        if item.target and item.work is Work.NONE and not item.saved:
            item.saved = item.as_saved(True)
    divided, context = drafter.draft(
        files.source, [(one, one.source) for one in replaced if one.work is Work.TRANSLATE]
    )
    draft = divided.reader.read(divided.document.render(context), files.link.place.language)
    return strings.merge(target, draft, (item.source.key for item in replaced), {}, removed)
