"""Translating a whole document."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from termweave.documents import Document, Segment
from termweave.documents.inline import codes_of
from termweave.glossary.glossary import Glossary
from termweave.text.markup import Role
from termweave.translation.results import Notice, Translation

if TYPE_CHECKING:
    from termweave.translation.memory import Memory
    from termweave.translation.translator import Translator


@dataclass(frozen=True, slots=True)
class TranslatedDocument:
    data: bytes
    results: dict[Segment, Translation]  # for each pending segment, in order


def translate_document(
    document: Document,
    translator: "Translator",
    glossary: Glossary | None = None,
    memory: "Memory | None" = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> TranslatedDocument:
    """`options` go to `Translator.stream`. `progress` is told how many of how many different texts are done."""
    firsts: dict[tuple[str | tuple[str, Role], ...], Segment] = {}
    originals = {segment: firsts.setdefault(_content(segment), segment) for segment in document.pending}
    stream = partial(memory.stream, translator) if memory else translator.stream
    translated: dict[Segment, Translation] = {}
    texts = [segment.text for segment in firsts.values()]
    for segment, result in zip(firsts.values(), stream(texts, glossary, **options), strict=True):
        translated[segment] = result
        if progress:
            progress(len(translated), len(texts))
    results = {segment: _rebind(translated[first], first, segment) for segment, first in originals.items()}

    def warn(segment: Segment, kind: str, message: str) -> None:
        notices = dict.fromkeys((*results[segment].warnings, Notice(kind, message)))
        results[segment] = replace(results[segment], warnings=tuple(notices))

    return TranslatedDocument(document.write([result.parts for result in results.values()], warn), results)


def _content(segment: Segment) -> tuple[str | tuple[str, Role], ...]:
    """What segments share that need translating only once."""
    return tuple(part if isinstance(part, str) else (part.raw, part.role) for part in segment.text)


def _rebind(result: Translation, translated: Segment, twin: Segment) -> Translation:
    codes = dict(zip(codes_of(translated.text), codes_of(twin.text), strict=True))
    return replace(
        result, parts=tuple(part if isinstance(part, str) else codes.get(part, part) for part in result.parts)
    )
