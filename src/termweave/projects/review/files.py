"""The files of a review. The name tells what to write, and the content what was sent back."""

from collections.abc import Callable, Sequence
from pathlib import Path

from termweave.documents.registry import LARGEST_FILE
from termweave.encoding import decode
from termweave.errors import InputError
from termweave.files import read_bytes
from termweave.glossary.readers.delimited import read_rows
from termweave.projects.review import sheets, xliff
from termweave.projects.review.rows import Answer, Row

_WRITERS = {".xlsx": sheets.write, ".xlf": xliff.write, ".xliff": xliff.write}


def writer_for(path: Path) -> Callable[[Sequence[Row], tuple[str, str]], bytes]:
    if path.suffix.lower() not in _WRITERS:
        raise InputError("a review is written as .xlsx or .xlf", path)
    return _WRITERS[path.suffix.lower()]


def read_answers(path: Path) -> list[Answer]:
    data = read_bytes(path, LARGEST_FILE)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("is an old or password-protected Office file; save it as XLSX", path)
    if data.startswith(b"PK"):
        return sheets.read(data, path)
    if data[:200].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"<"):
        return xliff.read(data, path)
    text = decode(data, path)
    return sheets.answers_in([list(read_rows(text, path))] if "translation" in text.casefold() else [], path)
