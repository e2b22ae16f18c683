"""One self-contained HTML page for a reviewer: source beside translation, with the troubled segments first."""

import re
import shutil
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import pairwise
from typing import IO

from termweave.languages.codes import english_name
from termweave.text.subwords import Span
from termweave.translation.results import Term, TermStatus, Translation


class ReviewPage:
    """Rows wait in two temporary files, so that memory stays flat though the page's order is not the input's."""

    def __init__(self, flagged: IO[bytes], clean: IO[bytes], source: str, target: str) -> None:
        self._rows = {True: flagged, False: clean}
        self._source, self._target = source, target
        self._segments: Counter[bool] = Counter()
        self._statuses: Counter[TermStatus] = Counter()

    def add(self, translation: Translation, place: str) -> None:
        if not translation.source.strip() and not translation.text.strip():
            return
        terms = translation.terms
        problems = [warning.message for warning in translation.warnings]
        # A term's trouble is listed unless a warning already names the term.
        troubled = (term for term in terms if term.status is not TermStatus.PLACED)
        problems += [describe(term) for term in troubled if not any(term.target in problem for problem in problems)]
        self._segments[bool(problems)] += 1
        self._statuses.update(term.status for term in terms)
        called_for = [term for term in terms if term.status is not TermStatus.FORBIDDEN]
        links = " ".join(f"{source}-{target}" for source, target in translation.alignment)
        source = _marked(translation.source, [(term.source_span, term) for term in called_for])
        target = _marked(translation.text, [(term.target_span, term) for term in terms if term.target_span])
        notes = "".join(f"<li>{escape(problem)}</li>" for problem in dict.fromkeys(problems))
        row = (
            f'<article data-links="{links}"><h3>{escape(place)}</h3>'
            f'<p lang="{escape(self._source)}" dir="auto">{source}</p>'
            f'<p lang="{escape(self._target)}" dir="auto">{target}</p>'
            f"{notes and f'<ul>{notes}</ul>'}</article>\n"
        )
        self._rows[bool(problems)].write(row.encode(errors="replace"))

    def write(self, file: IO[bytes]) -> None:
        style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("review.css", "review.js"))
        source, target = escape(english_name(self._source)), escape(english_name(self._target))
        legend = " ".join(f'<mark class="{status}">{self._statuses[status]:,} {status}</mark>' for status in TermStatus)
        digests = (b64encode(sha256(text.encode()).digest()).decode() for text in (style, script))
        policy = "default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'".format(*digests)
        file.write(
            f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
            f'<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>Review: {source} to {target}</title>\n<style>{style}</style></head>\n"
            f"<body><header><h1>Review: {source} to {target}</h1>\n"
            f"<p>Segments: {self._segments.total():,}. Terms: {legend}</p>\n"
            f'<p class="hint">Point at a word to see the words aligned with it, and at a term to see its entry.</p>'
            f"</header><main>\n".encode()
        )
        for flagged, title in ((True, "To review"), (False, "Without warnings")):
            if self._segments[flagged]:
                file.write(f"<section><h2>{title} ({self._segments[flagged]:,})</h2>\n".encode())
                self._rows[flagged].seek(0)
                shutil.copyfileobj(self._rows[flagged], file)
                file.write(b"</section>\n")
        file.write(f"</main><script>{script}</script></body></html>\n".encode())


def describe(term: Term) -> str:
    match term.status:
        case TermStatus.PLACED:
            return f'"{term.source}" is translated as "{term.target}"'
        case TermStatus.MISSING:
            return f'"{term.source}" should be translated as "{term.target}"'
        case TermStatus.DOUBTFUL:
            return f'"{term.source}" may be another part of speech here than the one that means "{term.target}"'
        case TermStatus.FORBIDDEN:
            return f'"{term.target}" is forbidden' + (f' for "{term.source}"' if term.source else "")


def _marked(text: str, terms: Sequence[tuple[Span, Term]]) -> str:
    """The text with its terms marked and its words numbered. A term may begin or end within a word."""
    word_at = {place: index for index, word in enumerate(re.finditer(r"\S+", text)) for place in range(*word.span())}
    worst_last = sorted(terms, key=lambda item: list(TermStatus).index(item[1].status))
    term_at = {place: term for span, term in worst_last for place in range(*span)}
    html = []
    for start, end in _runs(0, len(text), term_at):
        pieces = "".join(
            f'<span data-word="{word_at[first]}">{escape(text[first:last])}</span>'
            if first in word_at
            else text[first:last]
            for first, last in _runs(start, end, word_at)
        )
        term = term_at.get(start)
        html.append(f'<mark class="{term.status}" title="{escape(describe(term))}">{pieces}</mark>' if term else pieces)
    return "".join(html)


def _runs(start: int, end: int, labels: dict[int, int] | dict[int, Term]) -> Iterator[Span]:
    changes = (place for place in range(start + 1, end) if labels.get(place) != labels.get(place - 1))
    return pairwise([start, *changes, end])
