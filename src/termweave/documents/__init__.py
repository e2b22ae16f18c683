"""File formats: each yields segments and writes their translations back."""

from termweave.documents.core.document import Document, Segment, UnsupportedError
from termweave.documents.core.pairing import pair
from termweave.documents.registry import FORMATS, format_of, load, read

__all__ = ["FORMATS", "Document", "Segment", "UnsupportedError", "format_of", "load", "pair", "read"]
