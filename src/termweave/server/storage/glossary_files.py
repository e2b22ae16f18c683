"""Glossary files: those named with --glossary, and those that the page uploads."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from termweave.errors import InputError, LimitError
from termweave.glossary.entries import Entry, Skip
from termweave.glossary.glossary import Glossary
from termweave.glossary.readers.reading import read_entries
from termweave.server.catalogue import FEW_PAIRS, Catalogue, Pair, spell, split_pair
from termweave.server.http.logs import log

_NO_PAIR = ("zxx", "und")  # only a file that names no languages has entries for these


def load_for_pairs(arguments: Sequence[str], catalogue: Catalogue) -> dict[Pair, Glossary]:
    """Each argument is "FILE", or "en-de=FILE" for one pair. Where files conflict, the last wins."""
    glossaries: dict[Pair, Glossary] = {}
    for only, path in map(split_pair, arguments):
        pairs = [catalogue.find(*only)] if only else catalogue.pairs
        if len(pairs) > FEW_PAIRS:
            raise InputError(f"with {catalogue}, name the glossary's own, as in --glossary en-de={path}", path)
        found = _load(Path(path).expanduser(), pairs)
        log.info("%s applies to %s", path, spell(found))
        glossaries |= {pair: Glossary.layered(glossaries.get(pair), own) for pair, own in found.items()}
    return glossaries


def _load(path: Path, pairs: Sequence[Pair]) -> dict[Pair, Glossary]:
    found: dict[Pair, Glossary] = {}
    errors: list[InputError] = []
    for source, target in pairs:
        try:
            found[source, target] = Glossary.load(path, source=source, target=target)
        except InputError as error:
            if error.line or isinstance(error, LimitError):  # a fault, not just a language that the file lacks
                raise
            errors.append(error)
    if not found:
        raise errors[0]
    first = next(iter(found))
    if len(found) > 1 and _names_no_languages(path) and not all(entry.do_not_translate for entry in found[first]):
        log.warning(
            "%s names no languages; for another pair than the first, write %s=%s", path, spell(pairs[1:2]), path
        )
        return {first: found[first]}
    return found


def _names_no_languages(path: Path) -> bool:
    try:
        return next(read_entries(path, *_NO_PAIR), None) is not None
    except InputError:
        return False


def read_uploaded(
    data: bytes, name: str, source: str, target: str, merge: bool = True, skip: Skip = None
) -> list[Entry]:
    """With `merge`, rows for the same term become one entry."""
    # The readers take a path. Of the client's file name, only a plain extension goes into it.
    extension = re.search(r"\.[A-Za-z0-9]{1,8}\Z", name)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"glossary{extension[0] if extension else ''}")
        path.write_bytes(data)
        try:
            entries = read_entries(path, source, target, skip=skip)
            return list(Glossary(entries) if merge else entries)
        except InputError as error:
            raise type(error)(error.cause, name, error.line) from error
