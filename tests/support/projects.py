"""A project in a folder, with a translator that writes its source in capitals."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from support.documents import shout

from termweave.projects.check import check
from termweave.projects.planning import track
from termweave.projects.project import Project
from termweave.projects.sync import Sync
from termweave.projects.terms import load_terms
from termweave.text.markup import flatten
from termweave.translation.results import Translation


@dataclass
class Shouter:
    asked: list = field(default_factory=list)

    def __call__(self, models, source, target, via):
        return self

    def stream(self, texts, glossaries, **options):
        for text in texts:
            parts = (text,) if isinstance(text, str) else text
            self.asked.append(flatten(parts))
            yield Translation(flatten(parts), flatten(shout(parts)), parts=shout(parts))


class Folder:
    def __init__(self, root: Path):
        self.root, self.translator, self.warnings = root, Shouter(), []

    def configure(self, source, target=None, targets=("de",), top="", rule=""):
        files = f'source = "{source}"\n' + (f'target = "{target}"\n' if target else "")
        self["termweave.toml"] = f'source = "en"\ntargets = {json.dumps(targets)}\n{top}\n[[files]]\n{files}{rule}\n'
        return self

    def __getitem__(self, name):
        return (self.root / name).read_bytes().decode()

    def __setitem__(self, name, content):
        content = json.dumps(content, indent=2) + "\n" if isinstance(content, dict) else content
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def json(self, name):
        return json.loads(self[name])

    def replace(self, name, old, new):
        assert old in self[name]
        self[name] = self[name].replace(old, new)

    def contents(self):
        paths = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def sync(self, **options):
        """Gives the texts that the translator was asked for."""
        self.translator.asked.clear()
        Sync(Project.open(self.root), self.translator, warn=self.warnings.append, **options).run()
        return list(self.translator.asked)

    def settle(self, **options):
        """A sync, after which another has nothing to do."""
        asked = self.sync(**options)
        before = self.contents()
        assert self.sync() == []
        assert self.contents() == before
        return asked

    def findings(self, strict=False):
        project = Project.open(self.root)
        terms = load_terms(project, self.warnings.append)
        files = ((track(project.open_link(link)), terms[link.place.language]) for link in project.links.values())
        return check(files, strict).findings

    def faults(self, strict=False):
        return [(finding.kind, finding.key) for finding in self.findings(strict)]
