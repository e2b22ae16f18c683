"""Finished translations beside their sources and references, from JSON Lines or line-parallel files."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from termweave.corpora.records import is_json_lines, located, parse_record
from termweave.errors import InputError
from termweave.files import MEBIBYTE, StrPath, read_text
from termweave.glossary.glossary import Glossary
from termweave.languages.base import word_set
from termweave.languages.codes import normalise

MAX_FILE_SIZE = 256 * MEBIBYTE
_SAMPLE_LENGTH = 20_000  # characters that tell a language
# A few words are easily taken for a rare relative of their language, so only these are ever guessed.
_GUESSED = word_set(
    "ar bg ca cs da de el en es et fa fi fr he hi hr hu id it ja km ko lo lt lv my nl no pl pt ro ru sk sl sv th tr "
    "uk vi zh"
)


class Sample(NamedTuple):
    line: int
    translation: str
    source: str | None = None
    reference: str | None = None
    terms: Glossary | None = None  # the line's own


def read_lines(path: StrPath) -> list[str]:
    text = read_text(path, MAX_FILE_SIZE)
    lines = re.split(r"\r?\n" if "\n" in text else "\r", text)
    return lines if lines[-1] else lines[:-1]


def read_samples(path: StrPath, source: StrPath | None = None, reference: StrPath | None = None) -> list[Sample]:
    """A .jsonl file holds its own sources and references; files that are given take their place."""
    samples = list(_records(path)) if is_json_lines(path) else [Sample(*one) for one in enumerate(read_lines(path), 1)]
    if source:
        samples = [sample._replace(source=text) for sample, text in _beside(samples, path, source)]
    if reference:
        samples = [sample._replace(reference=text) for sample, text in _beside(samples, path, reference)]
    if not samples:
        raise InputError("is empty", path)
    return samples


def _beside(samples: list[Sample], path: StrPath, other: StrPath) -> Iterable[tuple[Sample, str]]:
    """Blank lines at the end of either file don't count."""
    texts = read_lines(other)
    if any(sample.translation.strip() for sample in samples[len(texts) :]) or "".join(texts[len(samples) :]).strip():
        raise InputError(f"has {len(texts):,} lines, but {path} has {len(samples):,}; they must match", other)
    return zip(samples, texts, strict=False)


def _records(path: StrPath) -> Iterator[Sample]:
    for line, text in enumerate(read_lines(path), 1):
        if text.strip():
            with located(path, line):
                record, terms = parse_record(text, "translation", optional=("source", "reference"))
            yield Sample(line, record["translation"], record.get("source"), record.get("reference"), terms)


def choose_language(given: str | None, texts: Iterable[str]) -> str:
    """The one that is given, or else a guess from the texts."""
    if given:
        return normalise(given)
    import py3langid

    sample = ""
    for text in texts:
        if len(sample := f"{sample}\n{text}") > _SAMPLE_LENGTH:
            break
    ranking = py3langid.rank(sample[:_SAMPLE_LENGTH].encode(errors="replace"))
    return next(str(language) for language, _ in ranking if language in _GUESSED)
