"""Translating a whole document."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from termweave.backends.protocol import Context
from termweave.documents import Document, Segment
from termweave.documents.comments import comments_of
from termweave.documents.core.inline import texts_of
from termweave.documents.core.own_patterns import keep, release
from termweave.errors import LimitError
from termweave.glossary.glossary import Glossary
from termweave.translation.code_changes import code_changes
from termweave.translation.prepare.context import between
from termweave.translation.prepare.segments import MAX_SEGMENT_LENGTH
from termweave.translation.results import Notice, Translation

if TYPE_CHECKING:
    from termweave.translation.memory import Streams, TranslationMemory


@dataclass(frozen=True, slots=True)
class TranslatedDocument:
    data: bytes
    results: dict[Segment, Translation]  # for each pending segment, in order
    document: Document


def translate_document(
    document: Document,
    translator: "Streams",
    glossary: Glossary | None = None,
    memory: "TranslationMemory | None" = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> TranslatedDocument:
    """`options` go to `Translator.stream`. `progress` is told how many of how many segments are done."""
    for segment in document.pending:
        if sum(map(len, texts_of(segment.text))) + len(segment.text) > MAX_SEGMENT_LENGTH:
            cause = f"a segment is longer than the limit of {MAX_SEGMENT_LENGTH:,} characters"
            raise LimitError(cause, ", ".join(str(part) for part in (document.name, segment.place) if part))
    stream = partial(memory.stream, translator) if memory else translator.stream
    texts = [keep(segment.text, document.placeholders) for segment in document.pending]
    results: dict[Segment, Translation] = {}
    translations = stream(texts, glossary, contexts=_contexts(document), **options)
    for segment, text, result in zip(document.pending, texts, translations, strict=True):
        warnings = (*result.warnings, *code_changes(text, result))
        results[segment] = replace(result, parts=release(result.parts), warnings=warnings)
        if progress:
            progress(len(results), len(texts))

    def warn(segment: Segment, kind: str, message: str) -> None:
        notices = dict.fromkeys((*results[segment].warnings, Notice(kind, message)))
        results[segment] = replace(results[segment], warnings=tuple(notices))

    return TranslatedDocument(document.write([result.parts for result in results.values()], warn), results, document)


def _contexts(document: Document) -> Iterator[Context]:
    """A segment's neighbours are the file's, even if they need no translation."""
    order = [one for buffer in document.buffers.values() for one in buffer.segments] or document.segments
    texts, comments = [(), *(segment.text for segment in order), ()], comments_of(document)
    numbers = {segment: number for number, segment in enumerate(order)}
    for segment in document.pending:
        yield between(texts[numbers[segment]], texts[numbers[segment] + 2], comments.get(segment, ""))
