"""Finished translations beside their sources and references, from JSON Lines or line-parallel files."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from termweave.errors import InputError
from termweave.files import MEBIBYTE, StrPath, read_text
from termweave.glossary.glossary import Glossary
from termweave.languages.compounds import word_set

MAX_FILE_SIZE = 256 * MEBIBYTE
_SAMPLE_LENGTH = 20_000  # characters that tell a language
# A few words are easily taken for a rare relative of their language, so only these are ever guessed.
_GUESSED = word_set(
    "ar bg ca cs da de el en es et fa fi fr he hi hr hu id it ja km ko lo lt lv my nl no pl pt ro ru sk sl sv th tr "
    "uk vi zh"
)


@dataclass(frozen=True, slots=True)
class Sample:
    line: int
    translation: str
    source: str | None = None
    reference: str | None = None
    terms: Glossary | None = None  # the line's own


def read_lines(path: StrPath) -> list[str]:
    text = read_text(path, MAX_FILE_SIZE)
    lines = re.split(r"\r?\n" if "\n" in text else "\r", text)
    return lines if lines[-1] else lines[:-1]


def read_beside(path: StrPath, count: int, other: StrPath) -> list[str]:
    """The `count` lines that match those of the file `other`. Blank lines at the end don't count."""
    lines = read_lines(path)
    if len(lines) < count or any(line.strip() for line in lines[count:]):
        raise InputError(f"has {len(lines):,} lines, but {other} has {count:,}; they must match line by line", path)
    return lines[:count]


def read_parallel(path: StrPath, *others: StrPath | None) -> list[list[str] | None]:
    """The lines of files that match line by line; None for a file that isn't given. Blank last lines may differ."""
    paths = (path, *others)
    files = [None if name is None else read_lines(name) for name in paths]
    given = [(name, lines) for name, lines in zip(paths, files, strict=True) if lines is not None]
    shortest, count = min(((name, len(lines)) for name, lines in given), key=lambda pair: pair[1])
    for name, lines in given:
        if any(line.strip() for line in lines[count:]):
            raise InputError(
                f"has {len(lines):,} lines, but {shortest} has {count:,}; they must match one to one", name
            )
    return [None if lines is None else lines[:count] for lines in files]


def read_samples(path: StrPath, source: StrPath | None = None, reference: StrPath | None = None) -> list[Sample]:
    """A .jsonl file holds its own sources and references; files that are given take their place."""
    if not is_json_lines(path):
        translations, sources, references = read_parallel(path, source, reference)
        samples = [Sample(line, text) for line, text in enumerate(translations or (), 1)]
    else:
        samples = list(_records(path))
        sources, references = (
            None if name is None else read_beside(name, len(samples), path) for name in (source, reference)
        )
    if not samples:
        raise InputError("is empty", path)
    return [
        Sample(
            sample.line,
            sample.translation,
            sample.source if sources is None else sources[index],
            sample.reference if references is None else references[index],
            sample.terms,
        )
        for index, sample in enumerate(samples)
    ]


def is_json_lines(path: StrPath) -> bool:
    return str(path).lower().endswith((".jsonl", ".ndjson"))


def _records(path: StrPath) -> Iterator[Sample]:
    for line, text in enumerate(read_lines(path), 1):
        if text.strip():
            try:
                yield _sample(json.loads(text), line)
            except (ValueError, RecursionError) as error:
                raise InputError(f"is not valid JSON: {getattr(error, 'msg', error)}", path, line) from error
            except InputError as error:
                raise InputError(error.cause, path, line) from error


def _sample(record: object, line: int) -> Sample:
    if not isinstance(record, dict) or not isinstance(record.get("translation"), str):
        raise InputError('must be an object with a "translation"')
    for key in ("source", "reference"):
        if not isinstance(record.get(key), str | None):
            raise InputError(f'"{key}" must be a string')
    if not isinstance(terms := record.get("terms"), list | dict | None):
        raise InputError('"terms" must be a list of [source, target] pairs')
    own = Glossary(terms) if terms else None
    return Sample(line, record["translation"], record.get("source"), record.get("reference"), own)


def guess_language(texts: Iterable[str]) -> str:
    import py3langid

    sample = ""
    for text in texts:
        if len(sample := f"{sample}\n{text}") > _SAMPLE_LENGTH:
            break
    ranking = py3langid.rank(sample[:_SAMPLE_LENGTH].encode(errors="replace"))
    return next(str(language) for language, _ in ranking if language in _GUESSED)
