"""File formats: each yields segments and writes their translations back."""

from termweave.documents.core.document import Document, Segment, UnsupportedError
from termweave.documents.core.pairing import pair
from termweave.documents.registry import FORMATS, check_syntax, format_of, linked_anchors, load, read

__all__ = [
    "FORMATS",
    "Document",
    "Segment",
    "UnsupportedError",
    "check_syntax",
    "format_of",
    "linked_anchors",
    "load",
    "pair",
    "read",
]
