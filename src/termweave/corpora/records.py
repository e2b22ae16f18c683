"""JSON Lines: an object for each segment, which may hold its own terms."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.glossary.glossary import Glossary


def is_json_lines(path: StrPath | None, format: str | None = None) -> bool:
    return (format or Path(path or "").suffix[1:]).lower() in ("jsonl", "ndjson")


def parse_record(text: str, required: str, optional: Iterable[str] = ()) -> tuple[dict[str, Any], Glossary | None]:
    """The object and its terms. The keys `required` and `optional` hold strings."""
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not valid JSON: {getattr(error, 'msg', error)}") from error
    if not isinstance(record, dict) or not isinstance(record.get(required), str):
        raise InputError(f'must be an object whose "{required}" is a string')
    for key in optional:
        if not isinstance(record.get(key), str | None):
            raise InputError(f'"{key}" must be a string')
    if not isinstance(terms := record.get("terms"), list | dict | None):
        raise InputError('"terms" must be a list of [source, target] pairs')
    return record, Glossary(terms) if terms else None


@contextmanager
def located(name: StrPath, line: int) -> Iterator[None]:
    """Gives the block's errors their place."""
    try:
        yield
    except InputError as error:
        raise type(error)(error.cause, name, line) from error
