"""Writing files and the lock so that they agree, whenever the process is killed.

The lock first gets each file's new entries beside its old ones, then the files are replaced, then the old entries go.
"""

import glob
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from termweave.backups import keep_copy
from termweave.documents.units.reading import UnitFile
from termweave.errors import InputError
from termweave.files import write_atomically
from termweave.projects.lock import LOCK_NAME, Entry, Place, Section, marks_of
from termweave.projects.project import Files, Project

_PATIENCE = 2.0  # seconds that changes may wait for others, as each commit writes the whole lock twice


@dataclass(frozen=True, slots=True)
class _Change:
    place: Place
    section: Section
    before: bytes | None
    after: bytes | None
    moved_from: Place | None
    reason_to_keep: str


class Journal:
    def __init__(self, project: Project, warn: Callable[[str], None]) -> None:
        self._project, self._warn = project, warn
        self._waiting: list[_Change] = []
        self._is_lock_changed = False
        self._committed = time.monotonic()
        self.skipped: list[Place] = []  # someone saved these files in the meantime

    def add(self, files: Files, after: UnitFile | None, entries: Sequence[Entry], reason_to_keep: str = "") -> None:
        """With a `reason_to_keep`, a copy of the old file stays beside the new one."""
        lock, link, before = self._project.lock, files.link, files.target
        section = Section(link.source, entries)
        contents = before.data if before else None, after.data if after else None
        if contents[0] != contents[1] or files.moved_from:
            old, new = marks_of(None if files.moved_from else before), marks_of(after)
            section.writes, section.replaces = tuple(sorted(new - old)), tuple(sorted(old - new))
            lock.sections.setdefault(link.place, Section(link.source, ()))
            if link.place in lock.pending and not files.moved_from:  # an earlier interruption is settled first
                lock.sections[link.place] = Section(link.source, files.entries)
            self._waiting.append(_Change(link.place, section, *contents, files.moved_from, reason_to_keep))
        elif link.place in lock.pending or section != lock.sections.get(link.place, Section(link.source, [])):
            self._settle(link.place, section)
        if self._waiting and time.monotonic() > self._committed + _PATIENCE:
            self.commit()

    def note_model(self, language: str, model: str) -> None:
        models = self._project.lock.models
        if (earlier := models.get(language, model)) != model:
            self._warn(
                f"{language}: earlier units were translated from {earlier}; sync --refresh translates them again"
            )
        self._is_lock_changed |= models.get(language) != model
        models[language] = model

    def commit(self) -> None:
        lock, changes, self._waiting = self._project.lock, self._waiting, []
        if changes:
            lock.pending |= {change.place: change.section for change in changes}
            self._save()
        for change in changes:
            if self._replace(change):
                self._settle(change.place, Section(change.section.source, change.section.entries))
                if change.moved_from:
                    self._settle(change.moved_from, Section("", ()))
            else:
                self._settle(change.place, lock.sections[change.place])
                self.skipped.append(change.place)
        if self._is_lock_changed:
            self._save()
        self._committed = time.monotonic()

    def _settle(self, place: Place, section: Section) -> None:
        lock, self._is_lock_changed = self._project.lock, True
        if lock.pending.pop(place, None):
            _clear_drafts(self._project.path(place.file))
        lock.sections[place] = section
        if not section.entries:
            del lock.sections[place]

    def _replace(self, change: _Change) -> bool:
        project = self._project
        path, old_name = project.path(change.place.file), (change.moved_from or change.place).file
        found = project.read(change.place.file) or project.read(old_name) or b""
        if found != change.before and (change.before or found.strip()):
            self._warn(f"{path}: was saved while termweave worked on it, so it is left as it is; run the command again")
            return False
        if change.reason_to_keep and change.before:
            copy = keep_copy(path if path.exists() else project.path(old_name))
            self._warn(f"{path}: {change.reason_to_keep}; the old file is kept as {copy}")
        project.note(change.place.file, change.after)
        try:
            if change.after is None:
                path.unlink(missing_ok=True)
                return True
            path.parent.mkdir(parents=True, exist_ok=True)
            with write_atomically(path) as file:
                file.write(change.after)
            if change.moved_from and project.read(old_name) == change.before:
                project.path(old_name).unlink()
                project.note(old_name, None)
        except OSError as error:
            raise InputError(f"can't be written: {error.strerror}", path) from error
        return True

    def _save(self) -> None:
        _clear_drafts(path := self._project.path(LOCK_NAME))
        with write_atomically(path) as file:
            file.write(data := self._project.lock.dump())
        self._project.note(LOCK_NAME, data)
        self._is_lock_changed = False


def _clear_drafts(path: Path) -> None:
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*.part"):
        draft.unlink(missing_ok=True)


@contextmanager
def open_journal(project: Project, warn: Callable[[str], None]) -> Iterator[Journal]:
    """For one process at a time. What is finished gets written, even if the block fails."""
    with _alone(project.settings.path):
        journal = Journal(project, warn)
        try:
            yield journal
        finally:
            journal.commit()


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    with path.open("rb") as file:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise InputError("another termweave is changing this project; wait for it to end", path) from error
            except OSError:  # some file systems have no locks
                pass
        yield
