"""What runs on each core of a cluster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from termweave.bulk.job import installation
from termweave.bulk.records import encode
from termweave.errors import InputError, ModelError
from termweave.glossary.glossary import Glossary
from termweave.text.markup import Marked
from termweave.translation.translator import Translator

Chunk = Sequence[tuple[bytes, str | Marked, Glossary]]  # each text with its key and its own terms
Records = list[tuple[bytes, str]]


@dataclass
class Worker:
    """It is sent to its node without a model, and loads one there."""

    loading: Mapping[str, Any]
    glossary: Glossary
    settings: Mapping[str, Any]
    installation: str  # the driver's

    def __call__(self, chunk: Chunk) -> Records:
        """A text that is refused is left to the driver, which then reports it in its place, as a plain run does."""
        glossaries = [Glossary.layered(self.glossary, terms) for _, _, terms in chunk]
        try:
            results = self._translator.translate([text for _, text, _ in chunk], glossaries, **self.settings)
        except InputError:
            half = len(chunk) // 2
            return self(chunk[:half]) + self(chunk[half:]) if half else []
        return [(key, encode(result)) for (key, _, _), result in zip(chunk, results, strict=True)]

    @cached_property
    def _translator(self) -> Translator:
        try:
            translator = Translator.load(**self.loading, threads=1)
        except InputError as error:  # which would pass for a fault of the text
            raise ModelError(str(error)) from error
        if (own := installation(translator)) != self.installation:
            raise ModelError(f"it has {own}, but this machine has {self.installation}")
        return translator
