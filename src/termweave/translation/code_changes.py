"""The net under all dialects: text that looks like code, and that a translation didn't bring back as it was."""

from collections import Counter
from collections.abc import Iterator

from termweave.text.markup import Marked
from termweave.text.protected import code_like, placeholders
from termweave.text.tags import parse_tags
from termweave.translation.results import Notice, Translation


def code_changes(source: str | Marked, result: Translation) -> Iterator[Notice]:
    source = parse_tags(source) if isinstance(source, str) else source
    wanted, found = _unprotected(source), _unprotected(result.parts or (result.text,))
    pieces = Counter(wanted[start:end] for start, end in code_like(wanted))
    terms = {term.source.lower() for term in result.terms}  # a glossary may translate anything
    if lost := [piece for piece, count in pieces.items() if found.count(piece) < count and piece.lower() not in terms]:
        shown = ", ".join(f'"{piece[:40]}"' for piece in lost[:3])
        yield Notice("code-changed", f"{shown} looks like code, and didn't come back as it was; see --placeholder")


def _unprotected(parts: Marked) -> str:
    """The words, with a space for each code and placeholder: those are checked as they are translated."""
    letters = list(text := "".join(part if isinstance(part, str) else " " for part in parts))
    for (start, end), _ in placeholders(text):
        letters[start:end] = " " * (end - start)
    return "".join(letters)
