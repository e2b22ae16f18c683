"""A document beside its translated copy."""

from dataclasses import replace

from termweave.documents.core.document import Document, Segment
from termweave.documents.core.inline import merge


def pair(source: Document, translation: Document) -> list[Segment]:
    """The source's segments, each with its counterpart in the translation as `target`, or None where there is none."""
    originals, translated = list(source.segments), list(translation.segments)
    if source.regroups:
        shared = {segment.key for segment in originals} & {segment.key for segment in translated} - {""}
        originals, translated = _regroup(originals, shared), _regroup(translated, shared)
    targets = {segment.key: segment.target if translation.bilingual else segment.text for segment in translated}
    return [replace(segment, target=targets.get(segment.key)) for segment in originals]


def _regroup(segments: list[Segment], starts: set[str]) -> list[Segment]:
    groups: list[list[Segment]] = []
    for segment in segments:
        if segment.key in starts or not groups:
            groups.append([])
        groups[-1].append(segment)
    return [
        replace(first, text=merge([*first.text, *(part for segment in rest for part in (" ", *segment.text))]))
        for first, *rest in groups
    ]
