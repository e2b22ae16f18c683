"""Texts and their translations in a form that outlives their document and their process."""

import json
from dataclasses import astuple
from itertools import count
from typing import Any

from termweave.documents.core.inline import codes_of
from termweave.text.markup import Code, Marked, Role, flatten
from termweave.translation.results import Notice, Term, TermStatus, Translation


def portable(text: str | Marked) -> str | Marked:
    """With plain codes, numbered, in place of a document's own, which know their places in its file."""
    if isinstance(text, str):
        return text
    numbers = count()
    return tuple(
        one if isinstance(one, str) else Code(one.raw, one.role, next(numbers), movable=one.movable) for one in text
    )


def encode(result: Translation) -> str:
    """Of a portable text. It is JSON, since a pickle in a file from elsewhere could run anything."""
    return json.dumps(_fields(result), separators=(",", ":"), default=int)


def decode(record: str, text: str | Marked) -> Translation:
    """With the codes of `text`, which is the one that was made portable."""
    return _translation(json.loads(record), text)


def _fields(result: Translation) -> list[Any]:
    parts = [one if isinstance(one, str) else (one.raw, one.role.name, one.key) for one in result.parts]
    terms, warnings = list(map(astuple, result.terms)), list(map(astuple, result.warnings))
    alternatives = list(map(_fields, result.alternatives))
    return [parts, terms, result.alignment, warnings, result.score, alternatives, result.sentences]


def _translation(fields: list[Any], text: str | Marked) -> Translation:
    stored, terms, links, warnings, score, alternatives, sentences = fields
    codes = [] if isinstance(text, str) else codes_of(text)
    parts = tuple(
        one if isinstance(one, str) else codes[one[2]] if codes else Code(one[0], Role[one[1]], one[2])
        for one in stored
    )
    return Translation(
        text if isinstance(text, str) else flatten(text),
        flatten(parts),
        tuple(
            Term(source, target, TermStatus(status), tuple(source_span), target_span and tuple(target_span))
            for source, target, status, source_span, target_span in terms
        ),
        tuple(map(tuple, links)),
        tuple(Notice(*warning) for warning in warnings),
        score,
        tuple(_translation(other, text) for other in alternatives),
        parts,
        tuple((tuple(source), tuple(target)) for source, target in sentences),
    )
