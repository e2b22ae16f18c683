"""Which translations a check is about: a project's, or any files and folders."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from termweave.errors import InputError
from termweave.glossary.glossary import Glossary
from termweave.languages.codes import recognise
from termweave.projects.lock import LOCK_NAME
from termweave.projects.loose import LooseFiles
from termweave.projects.planning import track
from termweave.projects.project import Link, Project
from termweave.projects.settings import FileRule, find_project_file
from termweave.projects.terms import Terms, load_terms, terms_for
from termweave.projects.tracking import Tracking


@dataclass(slots=True)
class Selection:
    project_file: Path | None = None  # by default, the nearest one to each path
    languages: Sequence[str] = ()
    glossaries: Sequence[Path] = ()  # beside a project's
    warn: Callable[[str], None] = lambda message: None
    # For files that no project names:
    source_language: str | None = None
    source: Path | None = None
    syntax: FileRule = field(default_factory=lambda: FileRule("", ""))
    _projects: dict[Path, tuple[Project, dict[str, Terms]]] = field(default_factory=dict)
    _terms: dict[tuple[Terms | None, str, str], Terms] = field(default_factory=dict)

    def trackings(self, paths: Sequence[Path]) -> Iterator[tuple[Tracking, Terms]]:
        """Without paths, all of the project."""
        seen: set[Path | tuple[Project, Link]] = set()
        for path in paths or (None,):
            project, terms = self._project_of(path)
            links = self._links(project, path) if project else []
            for link in links:
                if project and (project, link) not in seen:
                    seen.add((project, link))
                    own = terms[link.place.language]
                    yield track(project.open_link(link)), self._extended(own, *own.pair)
            if path and not links and path not in seen:
                seen.add(path)
                yield from self._loose(path, project.settings.source if project else "en", terms)

    def _project_of(self, path: Path | None) -> tuple[Project | None, dict[str, Terms]]:
        folder = Path() if not path else path if path.is_dir() else path.parent
        found = self.project_file or find_project_file(folder)
        if path and (self.source or not found):
            return None, {}
        if not found or found.resolve() not in self._projects:
            project = Project.open(found)
            found = found or project.settings.path
            self._projects[found.resolve()] = project, load_terms(project, self.warn)
        return self._projects[found.resolve()]

    def _links(self, project: Project, path: Path | None) -> list[Link]:
        """Those with a file at or below the path. The project's own files stand for all."""
        languages, settings = project.languages(self.languages), project.settings
        links = [link for link in project.links.values() if link.place.language in languages]
        if not path or path.resolve() in [project.path(name).resolve() for name in (LOCK_NAME, *settings.glossary)]:
            return links
        place = settings.root.resolve() if path.samefile(settings.path) else path.resolve()

        def is_within(name: str) -> bool:
            return (settings.root / name).resolve().is_relative_to(place)

        return [link for link in links if is_within(link.source) or is_within(link.place.file)]

    def _loose(self, path: Path, default_source: str, terms: dict[str, Terms]) -> Iterator[tuple[Tracking, Terms]]:
        source = self.source_language or default_source
        for wanted in self.languages or (None,):
            for files in LooseFiles(source, wanted, self.syntax).open(path, self.source):
                language = files.link.place.language
                if self.glossaries and not language:
                    raise InputError("its language is unknown; name it with --to", files.name)
                declared = None if self.source_language else recognise(files.source.document.source_language or "")
                yield track(files), self._extended(terms.get(language), declared or source, language)

    def _extended(self, terms: Terms | None, source: str, language: str) -> Terms:
        if terms and not self.glossaries:
            return terms
        if (key := (terms, source, language)) not in self._terms:
            extra = (Glossary.load(path, source=source, target=language) for path in self.glossaries)
            glossary = Glossary.layered(terms.glossary if terms else None, *extra)
            self._terms[key] = terms_for({language: glossary}, source)[language]
        return self._terms[key]
