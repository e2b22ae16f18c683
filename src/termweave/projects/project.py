"""A project's files: which translates which, and what the lock knows of them."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from termweave.documents.registry import FORMATS, LARGEST_FILE, format_of
from termweave.documents.units.reading import Reader, UnitFile
from termweave.errors import InputError
from termweave.files import read_bytes
from termweave.projects import patterns
from termweave.projects.lock import LARGEST_LOCK, LOCK_NAME, Entry, Lock, Place
from termweave.projects.patterns import LANGUAGE
from termweave.projects.settings import PROJECT_NAME, FileRule, Settings, find_project_file, load_settings


@dataclass(frozen=True, slots=True)
class Link:
    """A source file and its translation into one language, by their paths from the project's folder."""

    source: str
    place: Place
    format: str
    rule: FileRule

    @property
    def is_in_place(self) -> bool:
        return self.source == self.place.file

    @property
    def is_locked(self) -> bool:
        return any(patterns.matches(path, self.rule.lock) for path in (self.source, self.place.file))

    def excludes(self, key: str) -> bool:
        return _fits(key, self.rule.exclude_keys)

    def locks(self, key: str) -> bool:
        return _fits(key, self.rule.lock_keys)


def _fits(key: str, globs: Sequence[str]) -> bool:
    """A plural's key ends in "_", and a PO entry's has its context before a control character."""
    if not globs:
        return False
    names = {key, key.removesuffix("_"), shown_key(key), *key.split("\4")}
    return any(name == glob or fnmatchcase(name, glob) for glob in globs for name in names)


def shown_key(key: str) -> str:
    return key.strip("\4").replace("\4", "|").removesuffix("_")


@dataclass(frozen=True, slots=True)
class Files:
    """A link's files as they are now, and its entries in the lock."""

    link: Link
    name: str  # of the translation, for people
    source: UnitFile
    target: UnitFile | None
    entries: Sequence[Entry]
    moved_from: Place | None = None  # where the translation and its entries lay before the source was renamed


class Project:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.digests: dict[str, str | None] = {}  # of each file, as it was last read or written
        self._sources: dict[tuple[str, int], UnitFile] = {}

    @classmethod
    def open(cls, path: Path | None = None) -> "Project":
        """`path` is the project file, or its folder; by default the nearest one from here upwards."""
        if path and path.is_dir():
            path /= PROJECT_NAME
        if not (path := path or find_project_file()):
            raise InputError(f"there is no {PROJECT_NAME} here or above; termweave init writes one")
        return cls(load_settings(path))

    @cached_property
    def lock(self) -> Lock:
        return Lock.load(self.path(LOCK_NAME))

    def path(self, name: str) -> Path:
        """Neither the project file, the lock nor a link can lead outside."""
        path = self.settings.root / name
        if "\0" in name or patterns.leaves(name) or not Path(os.path.realpath(path)).is_relative_to(self._real_root):
            raise InputError(f"the path {name!r} leaves the project", self.settings.path)
        return path

    def read(self, name: str) -> bytes | None:
        limit = LARGEST_LOCK if name == LOCK_NAME else LARGEST_FILE
        self.note(name, data := read_bytes(path, limit) if (path := self.path(name)).exists() else None)
        return data

    def note(self, name: str, content: bytes | None) -> None:
        self.digests[name] = None if content is None else hashlib.sha1(content, usedforsecurity=False).hexdigest()

    def languages(self, wanted: Iterable[str] = ()) -> list[str]:
        if odd := [language for language in wanted if language not in self.settings.targets]:
            raise InputError(f"has no target {odd[0]}, only {', '.join(self.settings.targets)}", self.settings.path)
        return list(dict.fromkeys(wanted or self.settings.targets))

    def model_path(self, name: str) -> str:
        """A model's folder is found from the project's own."""
        return str(folder) if (folder := self.settings.root / name).is_dir() else name

    @cached_property
    def links(self) -> dict[Place, Link]:
        links: dict[Place, Link] = {}
        for rule in self.settings.files:
            found = [link for language in self.settings.targets for link in self._links(rule, language)]
            if not found and not any(self._may_be_source(rule, one.source) for one in self.lock.sections.values()):
                raise InputError(f"no file matches the source {rule.source!r}", self.settings.path)
            for link in found:
                if (other := links.setdefault(link.place, link)).source != link.source:
                    cause = f"{other.source} and {link.source} would both be translated into {link.place.file}"
                    raise InputError(cause, self.settings.path)
        real = {
            name: os.path.realpath(self.path(name))
            for link in links.values()
            for name in (link.source, link.place.file)
        }
        uses = {real[link.source]: link.source for link in links.values()}
        for link in (link for link in links.values() if not link.is_in_place):
            if real[link.place.file] in uses:
                cause = f"the translation {link.place.file} would replace {uses[real[link.place.file]]}"
                raise InputError(cause, self.settings.path)
            uses[real[link.place.file]] = link.place.file
        return links

    def orphans(self, language: str) -> list[Link]:
        """Translations whose source is gone. Those that the project file no longer asks for are left alone."""
        found = []
        for place, section in (self.lock.sections | self.lock.pending).items():
            if place.language == language and place not in self.links and not self.path(section.source).exists():
                rules = (rule for rule in self.settings.files if self._may_be_source(rule, section.source))
                rule = next((rule for rule in rules if self._may_be_target(rule, place.file, [language])), None)
                if rule and (format := format_of(section.source, rule.format)):
                    found.append(Link(section.source, place, format, rule))
        return found

    def open_link(self, link: Link, moved_from: Place | None = None) -> Files:
        place, name = moved_from or link.place, str(self.path(link.place.file))
        if link.is_in_place:
            source = self.reader(link, link.source).read(self._source_data(link), link.place.language)
            if not source.document.bilingual:
                raise InputError(
                    f"{link.source} holds one language, so it needs a target with {LANGUAGE}", self.settings.path
                )
            return Files(link, name, source, source, self.lock.entries(place, source), moved_from)
        if (key := (link.source, id(link.rule))) not in self._sources:
            self._sources[key] = self.reader(link, link.source).read(self._source_data(link))
        source = self._sources[key]
        known = section.entries if (section := self.lock.sections.get(place)) else ()
        old_plurals = [entry.key for entry in known if entry.forms and not entry.removed]
        target = self.open_target(link, self.read(link.place.file) or self.read(place.file), source, old_plurals)
        return Files(link, name, source, target, self.lock.entries(place, target), moved_from)

    def open_target(
        self, link: Link, data: bytes | None, source: UnitFile | None, old_plurals: Sequence[str] = ()
    ) -> UnitFile | None:
        if not data or data.isspace():
            return None
        return self.reader(link, link.place.file).read(
            data, link.place.language, source=source, old_plurals=old_plurals
        )

    def reader(self, link: Link, name: str) -> Reader:
        options = {"dialects": link.rule.dialects, "placeholders": link.rule.placeholders}
        language = self.settings.source if name == link.source else link.place.language
        return Reader(str(self.settings.root / name), link.format, options | {"source": language})

    @cached_property
    def _real_root(self) -> Path:
        return self.settings.root.resolve()

    def _source_data(self, link: Link) -> bytes:
        if (data := self.read(link.source)) is None:
            raise InputError("can't be read: No such file or directory", self.path(link.source))
        return data

    def _links(self, rule: FileRule, language: str) -> list[Link]:
        is_own = rule.source == rule.target
        codes = self._codes(rule, language) if is_own else patterns.spellings(self.settings.source, rule.source, None)
        sources = (rule.source.replace(LANGUAGE, code) for code in codes)
        found = ((source, patterns.find(self.settings.root, source)) for source in dict.fromkeys(sources))
        source, paths = next((pair for pair in found if pair[1]), (rule.source, []))
        translations = {place.file for place in self.lock.sections}
        links = []
        for path in paths:
            if patterns.matches(path, rule.exclude) or path in (PROJECT_NAME, LOCK_NAME):
                continue
            format = format_of(path, rule.format)
            if patterns.is_glob(source) and not is_own:
                if not format or path in translations or self._may_be_target(rule, path, self.settings.targets):
                    continue
            elif not format:
                raise InputError(f"is not of a known format; give its format, one of {', '.join(FORMATS)}", path)
            pattern = path if is_own else patterns.target_of(path, source, rule.target)
            targets = [pattern.replace(LANGUAGE, code) for code in self._codes(rule, language, format)]
            target = next((name for name in targets if self.path(name).exists()), None) or next(
                (name for name in targets if self._has_folder(rule, name)), targets[0]
            )
            if not patterns.matches(target, rule.exclude):
                links.append(Link(path, Place(language, target), format, rule))
        return links

    def _has_folder(self, rule: FileRule, name: str) -> bool:
        """Whether the folder that is named after the language is there."""
        depth = rule.target.partition(LANGUAGE)[0].count("/") + 1
        return self.settings.root.joinpath(*name.split("/")[:depth]).exists()

    def _codes(self, rule: FileRule, language: str, format: str | None = None) -> list[str]:
        own = self.settings.targets[language].code
        usual = patterns.spellings(language, rule.target, format or format_of(rule.target, rule.format))
        return [own, *usual] if own and "values-" not in rule.target else usual

    def _may_be_source(self, rule: FileRule, path: str) -> bool:
        is_named = patterns.is_glob(rule.source) and patterns.compiled(rule.source.replace(LANGUAGE, "*")).fullmatch(
            path
        )
        return bool(is_named) and not patterns.matches(path, rule.exclude)

    def _may_be_target(self, rule: FileRule, path: str, languages: Iterable[str]) -> bool:
        glob = patterns.target_glob(rule.source, rule.target)
        codes = (code for language in languages for code in self._codes(rule, language))
        return any(patterns.compiled(glob.replace(LANGUAGE, code)).fullmatch(path) for code in codes)
