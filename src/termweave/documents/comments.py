"""The comments that developers write for the translators of their strings."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from termweave.documents.core.buffer import LINE_END, SourceBuffer
from termweave.documents.core.document import Document, Segment
from termweave.documents.core.outline import Member
from termweave.documents.units.strings import comment_start

_MARKS = re.compile(r"^[ \t]*(?:#+|//+|!|/?\*+(?!/)|<!--)|\*/|-->", re.MULTILINE)


def comments_of(document: Document) -> dict[Segment, str]:
    """Of the segments to translate. A plural form or a list's item without its own has its group's."""
    wanted = set(document.pending)
    return {
        segment: " ".join(comment.split())
        for buffer in document.buffers.values()
        if buffer.outline.members
        for segment, comment in _comments(buffer, wanted)
    }


def _comments(buffer: SourceBuffer, wanted: set[Segment]) -> Iterator[tuple[Segment, str]]:
    members = sorted(buffer.outline.members, key=lambda member: (member.start, -member.end))
    starts = [member.start for member in members]
    edges = sorted([0, *(member.end for member in members), *(one.value[0] for one in members if one.is_group)])
    parents: dict[Member, Member] = {}
    groups: list[Member] = []
    for member in members:
        while groups and groups[-1].end < member.end:
            groups.pop()
        if groups:
            parents[member] = groups[-1]
        groups += [member] * member.is_group

    def own(member: Member) -> str:
        edge = edges[bisect_right(edges, member.start) - 1]
        gap = buffer.text[edge : member.start]
        if edge and (line_end := LINE_END.search(gap)):  # the rest of its line belongs to the member before
            gap = gap[line_end.start() :]
        return member.comment or _MARKS.sub("", gap[comment_start(gap) :])

    for offset, segment in buffer.placed_segments:
        if segment in wanted:
            member = members[bisect_right(starts, offset) - 1]
            is_part = (member.form or member.name.isdigit()) and member in parents
            yield segment, own(member) or (own(parents[member]) if is_part else "")
