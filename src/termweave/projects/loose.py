"""Translations that belong to no project, for `check`. Each is paired with its source by its path."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from termweave.documents.core.document import UnsupportedError
from termweave.documents.registry import FORMATS, LARGEST_FILE, format_of
from termweave.documents.units.reading import Reader, UnitFile
from termweave.errors import InputError
from termweave.files import read_bytes
from termweave.languages.codes import base, recognise
from termweave.projects.layouts import BILINGUAL, SKIPPED, catalogue_languages, sources_for, spots
from termweave.projects.lock import Place
from termweave.projects.patterns import walk
from termweave.projects.project import Files, Link
from termweave.projects.settings import FileRule

_REACH = 2  # folders above a given path that may name its language; those further up are anyone's


@dataclass(frozen=True, slots=True)
class LooseFiles:
    source_language: str
    language: str | None  # if given, translations into others are passed over
    syntax: FileRule  # only its format, dialects and placeholders count

    def open(self, path: Path, source: Path | None) -> Iterator[Files]:
        """A file or a folder, and likewise its source where the path doesn't tell."""
        is_empty = True
        for files in self._in_folder(path, source) if path.is_dir() else self._in_file(path, source):
            is_empty = False
            yield files
        if is_empty:
            cause = "holds no translation" if path.is_dir() else "is no translation"
            raise InputError(f"{cause} whose source in {self.source_language} can be found; give --source", path)

    def _in_folder(self, folder: Path, sources: Path | None) -> Iterator[Files]:
        for name in walk(folder, skipped=SKIPPED):
            format, source = format_of(name), sources / name if sources else None
            if format and format == format_of(name, self.syntax.format) and (not source or source.exists()):
                with suppress(UnsupportedError):
                    yield from self._in_file(folder / name, source, name.count("/"))

    def _in_file(self, path: Path, source: Path | None, depth: int = 0) -> Iterator[Files]:
        format = format_of(path, self.syntax.format) or ("text" if source else None)
        if not format:
            raise InputError(f"is not of a known format; the formats are {', '.join(FORMATS)}", path)
        whole = path.resolve()
        above = whole.parents[min(_REACH + depth, len(whole.parents) - 1)]
        named = [
            (template, own)
            for template, own in spots(whole.relative_to(above).as_posix())
            if own != self.source_language
        ][::-1]
        language = named[0][1] if named else recognise(path.suffix[1:]) if format == "text" else None
        if format == "xcstrings":
            for own in [self.language] if self.language else catalogue_languages(path, self.source_language):
                yield self._files(path, format, own, None, self._read(path, format, own))
            return
        if not source and format not in BILINGUAL:
            found = (
                (above / one, own) for template, own in named for one in sources_for(template, self.source_language)
            )
            if not (best := next((one for one in found if one[0].is_file() and not one[0].samefile(path)), None)):
                return
            source, language = best[0] if path.is_absolute() else Path(os.path.relpath(best[0])), best[1]
        original = self._read(source, format) if source else None
        file = self._read(path, format, source=original)
        language = recognise(file.document.target_language or "") or language
        is_template = not source and (language == self.source_language or path.suffix == ".pot")
        is_other = self.language and language and base(language) != base(self.language)
        if not (is_template or is_other) and (language or source or any(unit.is_translated for unit in file.units)):
            yield self._files(path, format, language or self.language or "", original, file)

    def _read(self, path: Path, format: str, language: str | None = None, source: UnitFile | None = None) -> UnitFile:
        options = {"dialects": self.syntax.dialects, "placeholders": self.syntax.placeholders}
        return Reader(str(path), format, options).read(read_bytes(path, LARGEST_FILE), language, source=source)

    def _files(self, path: Path, format: str, language: str, source: UnitFile | None, file: UnitFile) -> Files:
        link = Link((source or file).reader.name, Place(language, str(path)), format, self.syntax)
        return Files(link, str(path), source or file, file, ())
