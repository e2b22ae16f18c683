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
from termweave.projects.patterns import LANGUAGE, compiled, find, target_glob
from termweave.projects.project import Project


class LastResult:
    """`options` are all else that the result depends on."""

    def __init__(self, project: Project, command: str, *options: object) -> None:
        self._project = project
        self._name = _digest(project.settings.path.resolve(), command)
        settings = project.settings
        code = [(path.name, path.stat().st_mtime_ns) for path in sorted(Path(termweave.__file__).parent.rglob("*.py"))]
        globs = {glob for rule in settings.files for glob in (rule.source, target_glob(rule.source, rule.target))}
        self._globs = sorted(glob.replace(LANGUAGE, "*") for glob in globs)
        self._setup = _digest(settings, options, code)
        self._found = {name for glob in self._globs for name in find(settings.root, glob)}
        glossaries = {
            name.replace(LANGUAGE, target.code or target.language)
            for target in settings.targets.values()
            for name in (*settings.glossary, *target.glossary)
        }
        self._others = {LOCK_NAME, *glossaries}
        for name in self._others:
            project.read(name)

    def load(self) -> Any:
        """None if a file that the command read has changed, or its patterns now match other files."""
        with suppress(OSError, ValueError, TypeError, AttributeError, InputError):
            setup, found, digests, result = json.loads((cache_folder("projects") / self._name).read_bytes())
            if setup == self._setup and set(found) == self._found:
                for name in digests.keys() - self._others:
                    self._project.read(name)
                return result if digests.items() <= self._project.digests.items() else None
        return None

    def save(self, result: Any) -> None:
        """For the files as the command last read or wrote them, so that an edit in the meantime isn't missed."""
        digests = self._project.digests
        own = (name for name in digests if any(compiled(glob).fullmatch(name) for glob in self._globs))
        found = [name for name in self._found.union(own) if digests.get(name, "") is not None]
        with suppress(InputError), write_atomically(cache_folder("projects") / self._name) as file:
            file.write(json.dumps([self._setup, found, digests, result]).encode())


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode(errors="replace")).hexdigest()
