"""What surrounds a sentence, for a back end that reads it: its neighbours, its comment and its tags."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise, tee

from termweave.backends.protocol import Context
from termweave.text.markup import Marked, Role
from termweave.text.protected import WORD_MARK
from termweave.text.subwords import Span
from termweave.translation.prepare.segments import ParsedSegment, Tag

_REACH = 300  # characters of a neighbour


def between(before: str | Marked, after: str | Marked, comment: str = "") -> Context:
    """The context of a text that stands between two others."""
    return Context(_words(before)[-_REACH:], _words(after)[:_REACH], comment)


def neighbours(texts: Iterable[str | Marked]) -> Iterator[Context]:
    """For each text of a running sequence. It reads one text ahead."""
    earlier, later = tee(pairwise(chain([""], texts, [""])))
    next(later)
    return (between(before, after) for (before, _), (_, after) in zip(earlier, later, strict=False))


def in_context(segment: ParsedSegment, context: Context) -> ParsedSegment:
    """Each sentence gets those beside it in the segment, and at the segment's ends those of `context`."""
    texts = [context.before, *(sentence.text for _, sentence in segment.sentences), context.after]
    pairs = [(tag.start, tag.end) for tag in _descendants(segment.root) if segment.text[tag.start : tag.end].strip()]
    sentences = [
        (span, replace(sentence, context=between(before, after, context.comment), tags=_within(pairs, span)))
        for (span, sentence), before, after in zip(segment.sentences, texts, texts[2:], strict=False)
    ]
    return replace(segment, sentences=sentences)


def _words(text: str | Marked) -> str:
    if not isinstance(text, tuple):
        return str(text).replace(WORD_MARK, "…")
    stand_ins = {Role.WORD: "…", Role.BREAK: " "}
    return "".join(part if isinstance(part, str) else stand_ins.get(part.role, "") for part in text)


def _descendants(tag: Tag) -> Iterator[Tag]:
    for child in tag.children:
        yield child
        yield from _descendants(child)


def _within(pairs: list[Span], sentence: Span) -> tuple[Span, ...]:
    """Those around a part of the sentence. Around all of it, they need no model to be put back."""
    start, end = sentence
    inside = (
        (max(first, start) - start, min(last, end) - start) for first, last in pairs if first < end and start < last
    )
    return tuple(span for span in dict.fromkeys(inside) if span != (0, end - start))
