"""New translations for some units of a file. No model is loaded until a sentence needs it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

from termweave.documents.core.document import Document, Segment, WriteContext, usable
from termweave.documents.core.inline import has_words
from termweave.documents.units.reading import Unit, UnitFile
from termweave.documents.units.rewriting import context_of
from termweave.projects.lock import State
from termweave.projects.settings import Target
from termweave.projects.terms import Terms
from termweave.projects.tracking import Item
from termweave.text.markup import Marked
from termweave.translation.memory import Streams, TranslationMemory
from termweave.translation.results import Notice, TermStatus, Translation

Progress = Callable[[int, int], None]


def notices_of(result: Translation) -> Iterator[Notice]:
    """What a reviewer is to be told."""
    yield from (one for one in result.warnings if one.kind != "memory-close")  # a review looks afresh
    for term in (term for term in result.terms if term.status is TermStatus.DOUBTFUL):
        yield Notice("term-doubtful", f'"{term.source}" may be another part of speech than its entry')


class Drafter:
    def __init__(
        self,
        target: Target,
        terms: Terms,
        translator: Callable[[], Streams],
        memory: Callable[[], TranslationMemory],
        anchors: Callable[[], frozenset[str]],
    ) -> None:
        self._target, self._terms = target, terms
        self.progress: Callable[[], AbstractContextManager[Progress]] = lambda: nullcontext(lambda done, total: None)
        self._translator, self._load_memory, self._anchors = translator, memory, anchors

    def draft(self, file: UnitFile, units: Sequence[tuple[Item, Unit]]) -> tuple[UnitFile, WriteContext]:
        """The file read again for writing, and the translations of these units. Their items get the warnings."""
        offsets = {offset for _, unit in units for offset in unit.offsets}
        reader = file.reader
        if units and file.is_prose:
            reader = replace(reader, options={**reader.options, "anchors": self._anchors()})
        # A PO file keeps the plural rule of its other translations.
        divided = reader.read(file.data, self._target.language, divided=offsets, overwrite=file.reader.format != "po")
        twins = {(unit.part, unit.start): unit for unit in divided.units}
        owners: dict[Segment, Item] = {}
        for item, unit in units:
            segments = twins[unit.part, unit.start].segments
            item.state = State.MACHINE if segments else State.COPY
            owners |= dict.fromkeys(segments, item)

        def warn(segment: Segment, kind: str, message: str) -> None:
            if (item := owners.get(segment)) and (warning := f"{kind}: {message}") not in item.warnings:
                item.warnings.append(warning)

        translations: list[tuple[Segment, Marked]] = []
        for segment, result in self._translate(list(owners), divided.document).items():
            for notice in notices_of(result):
                warn(segment, notice.kind, notice.message)
            if has_words(result.parts):
                translations.append((segment, result.parts))
        found = usable(translations, warn)
        for segment in owners.keys() - found.keys():  # a copy, which a reviewer is told of, is better than a gap
            warn(segment, "untranslated", "the model gave no usable translation, so this is the source")
            found |= usable([(segment, segment.text)], warn)
        return divided, context_of(found, warn)

    def stream(self, texts: Iterable[str | Marked], glossary: Any, **options: Any) -> Iterator[Translation]:
        """For the memory, which passes on only what it lacks."""
        remaining = iter(texts)
        if (first := next(remaining, None)) is not None:
            yield from self._translator().stream(chain([first], remaining), glossary, **options)

    def _translate(self, segments: list[Segment], document: Document) -> dict[Segment, Translation]:
        if not segments:
            return {}
        from termweave.translation.documents import translate_document

        part = replace(document, segments=segments, overwrite=True, render=lambda context: b"")
        options = {"formality": self._target.formality} if self._target.formality else {}
        with self.progress() as show:
            return translate_document(
                part, self, self._terms.glossary, self._memory, show, must_obey=True, **options
            ).results

    @cached_property
    def _memory(self) -> TranslationMemory:
        return self._load_memory()
