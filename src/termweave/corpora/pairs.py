"""Sentence pairs from whichever files hold them."""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from termweave import documents
from termweave.corpora.lines import read_parallel, read_tsv
from termweave.errors import InputError
from termweave.files import StrPath
from termweave.languages import codes as languages
from termweave.text.markup import Marked, Role

Pair = tuple[str, str]

_BILINGUAL = (".tmx", ".tsv", ".tab", ".po", ".xlf", ".xlf2", ".xliff")
_OMEGAT_TAG = re.compile(r"</?[a-z]{1,2}\d+/?>")  # OmegaT's own memories keep tags as text: <f0>, <x1/>
_ENTITY = re.compile(r"&#?\w+;")
_MARKUP = re.compile(r"[<{]?\\|<|$")
_SPACING = re.compile(r"<br\b|\\[nt]\b|\\(?:tab|line)\b", re.IGNORECASE)


def read_pairs(paths: Sequence[StrPath], source: str, target: str) -> Iterator[Pair]:
    """Pairs of plain text, each side on one line, in file order. A side may be empty.

    A TMX, TSV, PO or XLIFF file stands alone; any other files come in couples, source first. Some faults, such as
    unequal lengths, show only at the end of a file.
    """
    for files in _group(paths):
        pairs = read_parallel(*files) if len(files) == 2 else _read_bilingual(files[0], source, target)
        for first, second in pairs:
            yield " ".join(first.split()), " ".join(second.split())


def _kind(path: StrPath) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def _group(paths: Sequence[StrPath]) -> list[tuple[StrPath, ...]]:
    if len(paths) == 1:  # whatever its name, a lone file can only be bilingual
        return [tuple(paths)]
    groups: list[tuple[StrPath, ...]] = []
    remaining = iter(paths)
    for path in remaining:
        if _kind(path) in _BILINGUAL:
            groups.append((path,))
        elif (partner := next(remaining, None)) is None or _kind(partner) in _BILINGUAL:
            raise InputError("has no partner; plain text comes as two line-parallel files, source first", path)
        else:
            groups.append((path, partner))
    return groups


def _read_bilingual(path: StrPath, source: str, target: str) -> Iterator[Pair]:
    if _kind(path) == ".tmx":
        from termweave.corpora.tmx import read_tmx

        return ((plain_text(first), plain_text(second)) for first, second in read_tmx(path, source, target))
    if documents.format_of(path) in ("po", "xliff"):
        return _read_document(path, source, target)
    return read_tsv(path, source, target)


def _read_document(path: StrPath, source: str, target: str) -> Iterator[Pair]:
    """The reviewed translations; the file may run in either direction."""
    document = documents.load(path)
    declared = [tag and languages.base(tag) for tag in (document.source_language, document.target_language)]
    for step in (1, -1):
        wanted = [languages.base(language) for language in (source, target)[::step]]
        if all(found in (None, "", language) for found, language in zip(declared, wanted, strict=True)):
            break
    else:
        names = [language or "an unnamed language" for language in declared]
        raise InputError(f"translates from {names[0]} into {names[1]}, not between {source} and {target}", path)
    for segment in document.segments:
        if segment.target is not None and not segment.draft:
            first, second = (plain_text(segment.text), plain_text(segment.target))[::step]
            yield first, second


def plain_text(parts: Marked) -> str:
    """The text on one line, without its markup. A placeholder, such as %s, stays."""
    pieces = []
    for part in parts:
        if isinstance(part, str):
            pieces.append(_ENTITY.sub(lambda entity: html.unescape(entity[0]), _OMEGAT_TAG.sub("", part)))
        elif part.role is Role.BREAK or _SPACING.search(part.raw):
            pieces.append(" ")
        elif part.role is Role.WORD and not _MARKUP.match(part.raw):
            pieces.append(part.raw)
    return " ".join("".join(pieces).split())
