"""Neural machine translation that obeys your glossary, offline and fast.

The names here are the public API. The packages below are internal, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from termweave.backends.endpoint.settings import Endpoint
    from termweave.backends.protocol import Context
    from termweave.errors import InputError, ModelError, TermweaveError
    from termweave.glossary.entries import Entry
    from termweave.glossary.glossary import Glossary
    from termweave.translation.results import Alignment, Notice, Term, TermStatus, Translation
    from termweave.translation.translator import Translator

__all__ = [
    "Alignment",
    "Context",
    "Endpoint",
    "Entry",
    "Glossary",
    "InputError",
    "ModelError",
    "Notice",
    "Term",
    "TermStatus",
    "TermweaveError",
    "Translation",
    "Translator",
]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command line starts quickly."""
    if name in __all__:
        for module in (
            "errors",
            "backends.endpoint.settings",
            "glossary.entries",
            "glossary.glossary",
            "translation.results",
            "translation.translator",
        ):
            if found := vars(import_module(f"termweave.{module}")).get(name):
                return found
    raise AttributeError(f"module 'termweave' has no attribute {name!r}")
