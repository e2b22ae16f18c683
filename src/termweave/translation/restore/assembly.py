"""Puts a segment together again from its translated sentences."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from termweave.alignment.links import spaced_words
from termweave.backends.protocol import Backend, Capability
from termweave.decoding import Ints
from termweave.documents.messages import accelerators
from termweave.glossary.finding import find_forbidden
from termweave.languages import Language
from termweave.text.edits import characters, first_difference
from termweave.text.markup import Code, Marked, flatten
from termweave.text.protected import WORD_MARK
from termweave.text.subwords import Span
from termweave.translation.prepare.segments import ParsedSegment, Tag
from termweave.translation.restore.finishing import Finished, gap_between
from termweave.translation.restore.tags import Stretch, TagPlacer
from termweave.translation.results import Link, Notice, Term, TermStatus, Translation


def assemble(segment: ParsedSegment, sentences: Sequence[Finished], backend: Backend) -> Translation:
    text, stretches = _running_text(segment, sentences, backend.target)
    placer = TagPlacer(segment.text, text, stretches)
    root = placer.place(segment.root, (0, len(text))) if segment.root.children else Tag(None, 0, len(text))
    marks = _marks(segment, stretches)
    if segment.access_key:
        keyed = flatten(accelerators.insert((text,), segment.access_key))
        place = min(first_difference(text, keyed), len(text) - 1)
        marks[place] = keyed[place : place + 1 + len(keyed) - len(text)].replace(
            WORD_MARK, flatten((marks.get(place, ""),))
        )
    parts, offsets = _with_codes(text, marks, root)
    translation = flatten(parts)
    warnings = [notice for stretch in stretches for notice in _notices(segment, stretch)]
    warnings += [
        Notice("tag", f"no words were found for the tag {tag.opening.raw}") for tag in placer.emptied if tag.opening
    ]
    return Translation(
        source=segment.source,
        text=translation,
        terms=tuple(_terms(segment, stretches, offsets, backend.target)),
        alignment=_links(segment, stretches, translation, offsets) if Capability.ALIGN in backend.capabilities else (),
        warnings=tuple(dict.fromkeys(warnings)),
        score=sum(sentence.score for sentence in sentences) / max(len(sentences), 1),
        parts=parts,
        sentences=tuple(
            (_outer(one.source, 0, segment.offsets), _outer(one.target, 0, offsets))
            for one in stretches
            if one.finished and one.finished.text
        ),
    )


def _running_text(
    segment: ParsedSegment, sentences: Sequence[Finished], language: Language
) -> tuple[str, list[Stretch]]:
    """Gaps and sentences take turns, with a gap at each end."""
    pieces, stretches, length, done = [], [], 0, 0
    ends: list[tuple[Span, Finished | None]] = [((len(segment.text),) * 2, None)]
    for (start, end), finished in [*zip((span for span, _ in segment.sentences), sentences, strict=True), *ends]:
        gap = segment.text[done:start]
        for source, piece, own in (
            ((done, start), gap_between(gap, language) if done and finished else gap, None),
            *([((start, end), finished.text, finished)] if finished else []),
        ):
            pieces.append(piece)
            stretches.append(Stretch(source, (length, length + len(piece)), own))
            length += len(piece)
        done = end
    return "".join(pieces), stretches


def _marks(segment: ParsedSegment, stretches: list[Stretch]) -> dict[int, str | Code]:
    """What stands behind each mark of the translation: all are in gaps or pins, which were copied."""
    places, marks = list(segment.marks), {}
    for stretch in stretches if places else ():
        source, target = stretch.source[0], stretch.target[0]
        copies = [(source, stretch.source[1], target)]
        if stretch.finished:
            pins = stretch.finished.places.items()
            copies = [(source + pin.start, source + pin.end, target + span[0]) for pin, span in pins if pin.is_copied]
        for start, end, copy in copies:
            for place in places[bisect_left(places, start) : bisect_left(places, end)]:
                marks[copy + place - start] = segment.marks[place]
    return marks


def _with_codes(text: str, marks: dict[int, str | Code], root: Tag) -> tuple[Marked, Ints]:
    """The parts, and each character's span in their flattened text."""
    if not marks and not root.children:
        return (text,) if text else (), characters(0, len(text))
    parts: list[str | Code] = []
    sizes, skipped = np.ones(len(text), np.int32), np.zeros(len(text) + 1, np.int32)
    for place, behind in marks.items():
        sizes[place] = len(flatten((behind,)))

    def write(start: int, end: int) -> None:
        for piece in [marks.get(place, text[place]) for place in range(start, end)] if marks else [text[start:end]]:
            if isinstance(piece, str) and parts and isinstance(parts[-1], str):
                parts[-1] += piece
            elif piece:
                parts.append(piece)

    def code(one: Code | None, place: int) -> None:
        if one is not None:
            parts.append(one)
            skipped[place] += len(one.raw)

    def walk(tag: Tag) -> None:
        code(tag.opening, done := tag.start)
        for child in tag.children:
            write(done, child.start)
            walk(child)
            done = child.end
        write(done, tag.end)
        code(tag.closing, tag.end)

    walk(root)
    ends = (sizes + skipped[:-1]).cumsum(dtype=np.int32)
    return tuple(parts), np.stack([ends - sizes, ends], axis=1)


def _outer(span: Span, shift: int, offsets: Ints) -> Span:
    return int(offsets[shift + span[0], 0]), int(offsets[shift + span[1] - 1, 1])


def _notices(segment: ParsedSegment, stretch: Stretch) -> Iterator[Notice]:
    for fault, target in stretch.finished.faults if stretch.finished else ():
        start, end = _outer(fault.source, stretch.source[0], segment.offsets) if fault.source[1] else (0, 0)
        message = fault.kind.message.format(source=_quoted(segment.source[start:end]), target=_quoted(target))
        yield Notice(fault.kind.warning, message)


def _quoted(text: str) -> str:
    text = " ".join(text.replace(WORD_MARK, "…").split())
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'


def _terms(segment: ParsedSegment, stretches: list[Stretch], offsets: Ints, language: Language) -> Iterator[Term]:
    starts = [stretch.source[0] for stretch in stretches]
    for match in segment.matches:
        stretch, entry = stretches[bisect_right(starts, match.start) - 1], match.entry
        finished, shift = stretch.finished, stretch.target[0]
        waived = finished and any(pin.start + stretch.source[0] == match.start for pin in finished.waived)
        if finished is None:  # a term without letters, such as a number, in text that was copied
            place = (match.start - stretch.source[0], match.end - stretch.source[0]) if entry.do_not_translate else None
            forbidden = []
        else:
            own = (
                span
                for pin, span in finished.places.items()
                if pin.match and pin.start + stretch.source[0] == match.start
            )
            place, forbidden = next(own, None), find_forbidden(entry, finished.text, language.code)
        if forbidden:
            status, place = TermStatus.FORBIDDEN, forbidden[0]
        elif not entry.targets:
            continue
        else:
            status = TermStatus.PLACED if place else TermStatus.MISSING
            status = TermStatus.DOUBTFUL if match.doubtful or waived else status
        source_span = _outer((match.start, match.end), 0, segment.offsets)
        yield Term(
            entry.source, next(iter(entry.targets), ""), status, source_span, place and _outer(place, shift, offsets)
        )


def _links(segment: ParsedSegment, stretches: list[Stretch], translation: str, offsets: Ints) -> tuple[Link, ...]:
    """From the sentences' own words to the whitespace-separated ones of the whole segment."""
    source_starts, target_starts = spaced_words(segment.source)[:, 0], spaced_words(translation)[:, 0]

    def numbers(words: Ints, places: Ints, starts: Ints) -> list[int]:
        result: list[int] = starts.searchsorted(places[words[:, 0], 0], "right").tolist()
        return result

    found = set()
    for stretch in stretches:
        if finished := stretch.finished:
            source = numbers(finished.source_words, segment.offsets[stretch.source[0] :], source_starts)
            target = numbers(finished.target_words, offsets[stretch.target[0] :], target_starts)
            found |= {(source[i] - 1, target[j] - 1) for i, j in finished.links if source[i] and target[j]}
    return tuple(sorted(found))
