"""File formats: each yields segments and writes their translations back."""

from termweave.documents.document import Document, Segment, UnsupportedError
from termweave.documents.formats import FORMATS, format_of, load, read
from termweave.documents.pairing import pair

__all__ = ["FORMATS", "Document", "Segment", "UnsupportedError", "format_of", "load", "pair", "read"]
