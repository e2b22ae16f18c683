"""Reports of what happened to each segment, written as segments come and put in place at the end."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from termweave.errors import InputError
from termweave.files import StrPath, write_atomically
from termweave.reports.review_page import ReviewPage
from termweave.translation.results import Translation

VERSION = 1  # of the JSON Lines records


class JsonLinesReport:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def add(self, translation: Translation, place: str) -> None:
        """`place` tells a reader where the segment is: "line 3", or a unit's id."""
        record = {
            "version": VERSION,
            "place": place,
            "source": translation.source,
            "translation": translation.text,
            "terms": [asdict(term) for term in translation.terms],
            "warnings": [asdict(warning) for warning in translation.warnings],
            "alignment": translation.alignment,
        }
        # Half of a surrogate pair, which JSON input can hold, goes out as the escape that it came in as.
        self._file.write(json.dumps(record, ensure_ascii=False, default=int).encode(errors="backslashreplace") + b"\n")


Report = JsonLinesReport | ReviewPage


@contextmanager
def open_report(path: StrPath, source: str, target: str) -> Iterator[Report]:
    """A .jsonl file for programs or an .html page for people. If the block fails, an older report stays whole."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".jsonl", ".html", ".htm"):
        raise InputError("a report's name must end in .jsonl or .html", path)
    with write_atomically(path) as file:
        if suffix == ".jsonl":
            yield JsonLinesReport(file)
        else:
            with TemporaryFile() as flagged, TemporaryFile() as clean:
                yield (page := ReviewPage(flagged, clean, source, target))
                page.write(file)
