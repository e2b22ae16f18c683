"""A command's last result, for as long as no file of its project changes. Most runs of a hook or a build find it."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import termweave
from termweave.errors import InputError
from termweave.files import cache_folder, write_atomically
from termweave.projects.lock import LOCK_NAME
from termweave.projects.patterns import LANGUAGE
from termweave.projects.project import Project


class LastResult:
    """`options` are all else that the result depends on."""

    def __init__(self, project: Project, command: str, *options: object) -> None:
        self._project = project
        self._name = _digest(project.settings.path.resolve(), command)
        settings = project.settings
        code = [(path.name, path.stat().st_mtime_ns) for path in sorted(Path(termweave.__file__).parent.rglob("*.py"))]
        self._setup = _digest(settings, options, code)
        self._glossaries = [
            name.replace(LANGUAGE, target.code or target.language)
            for target in settings.targets.values()
            for name in (*settings.glossary, *target.glossary)
        ]
        for name in self._files():
            project.read(name)

    def load(self) -> Any:
        """None if there is none for the files as they were when this was made."""
        with suppress(OSError, ValueError, TypeError, InputError):
            fingerprint, result = json.loads((cache_folder("projects") / self._name).read_bytes())
            return result if fingerprint == self._fingerprint() else None
        return None

    def save(self, result: Any) -> None:
        """For the files as the command last read or wrote them, so that an edit in the meantime isn't missed."""
        with suppress(InputError), write_atomically(cache_folder("projects") / self._name) as file:
            file.write(json.dumps([self._fingerprint(), result]).encode())

    def _files(self) -> list[str]:
        project = self._project
        orphans = (link for language in project.settings.targets for link in project.orphans(language))
        links = [*project.links.values(), *orphans]
        names = [LOCK_NAME, *self._glossaries, *(name for link in links for name in (link.source, link.place.file))]
        return list(dict.fromkeys(names))

    def _fingerprint(self) -> str:
        return _digest(self._setup, [(name, self._project.digests.get(name)) for name in self._files()])


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode(errors="replace")).hexdigest()
