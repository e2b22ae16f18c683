"""The segments of a review, and how they change. Nothing here takes away what a person wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from termweave.projects.terms import Terms
from termweave.server.http import limits
from termweave.server.http.refusals import without_options
from termweave.server.review.bitext import Bitext, Draft
from termweave.translation.documents import TranslatedDocument
from termweave.translation.results import Notice, Term

_CHECKED = ("term-missing", "term-forbidden")  # the translator's word on these gives way to the check's


@dataclass(kw_only=True)
class ReviewSegment:
    """One text of a document. Spans count Unicode code points."""

    number: int  # from 1
    place: str
    source: str
    codes: list[str]  # the source's placeholders and tags
    text: str
    machine: str  # the model's latest translation
    state: Literal["machine", "edited", "confirmed"]
    terms: Sequence[Term] = ()
    warnings: Sequence[Notice] = ()
    rivals: Sequence[str] = ()  # what others wrote, and an edit replaced without having seen it
    outdated: bool = False  # it is unconfirmed, and its terms have changed since the model translated it
    revision: int = 0  # of the document, when this last changed


@dataclass(kw_only=True)
class StoredSegment(ReviewSegment):
    unit: int
    notices: list[Notice] = field(default_factory=list)  # what the translator said of `machine`
    drafted_with: str = ""  # digests of its terms
    checked_with: str = ""
    editor: str = ""  # of the last edit
    serial: int = 0
    edited_at: int = 0  # a revision

    def edit(self, edit: "Edit", revision: int) -> None:
        if edit.editor and edit.editor == self.editor and edit.serial <= self.serial:
            return  # it was sent again, or a later one has overtaken it
        is_unseen = self.edited_at > edit.revision and (not edit.editor or edit.editor != self.editor)
        is_rival = is_unseen and self.text not in (edit.text, self.machine, "")
        rivals = dict.fromkeys([*self.rivals, *[self.text] * is_rival])
        self.rivals = [one for one in rivals if one != edit.text and one not in edit.discarded][-limits.RIVALS :]
        is_confirmed = edit.confirmed and not is_rival
        self.state = "confirmed" if is_confirmed else "machine" if edit.text == self.machine else "edited"
        self.text, self.editor, self.serial, self.edited_at = edit.text, edit.editor, edit.serial, revision


@dataclass(frozen=True, slots=True)
class Edit:
    text: str
    confirmed: bool
    revision: int
    editor: str
    serial: int
    discarded: Sequence[str]


def first_segments(bitext: Bitext, translated: TranslatedDocument, terms: Terms) -> Iterator[StoredSegment]:
    count = 0
    for unit, notices in enumerate(bitext.notices(translated)):
        source = bitext.units[unit][0]
        segments = [
            StoredSegment(
                number=(count := count + 1),
                unit=unit,
                place=text.place,
                source=text.source,
                codes=text.codes,
                text=text.translation,
                machine="" if text.was_uploaded else text.translation,
                state="machine" if not text.was_uploaded else "edited" if source.draft else "confirmed",
                notices=notices,
            )
            for text in bitext.texts(unit)
        ]
        for segment in segments:
            segment.drafted_with = terms.digest(source, (segment.machine,))
        check_unit(segments, bitext, terms)
        yield from segments


def check_unit(segments: Sequence[StoredSegment], bitext: Bitext, terms: Terms) -> None:
    """`segments` are all those of one unit."""
    unit, texts = segments[0].unit, tuple(segment.text for segment in segments)
    source, faults = bitext.units[unit][0], bitext.faults(unit, texts, terms)
    digest = terms.digest(source, texts)
    for segment, own_terms in zip(segments, bitext.terms(unit, texts, terms), strict=True):
        segment.terms, segment.checked_with, segment.outdated = own_terms, digest, _is_outdated(segment, bitext, terms)
        known = {*_CHECKED, *(fault.kind for fault in faults)}
        notices = [
            Notice(notice.kind, without_options(notice.message))
            for notice in segment.notices
            if notice.kind not in known and not (segment.outdated and notice.kind.startswith("term-"))
        ]
        hints = {"machine": notices, "edited": bitext.lookalikes(unit), "confirmed": []}
        segment.warnings = faults + hints[segment.state]


def needs_check(segments: Sequence[StoredSegment], bitext: Bitext, terms: Terms) -> bool:
    """Whether the glossary has changed in a way that touches this unit."""
    source, texts = bitext.units[segments[0].unit][0], tuple(segment.text for segment in segments)
    return terms.have_changed(segments[0].checked_with, source, texts) or any(
        segment.outdated != _is_outdated(segment, bitext, terms) for segment in segments
    )


def redraft_unit(segments: Sequence[StoredSegment], draft: Draft, bitext: Bitext, terms: Terms) -> None:
    """Where a person has edited the text, the new translation only stands beside it."""
    texts = draft.texts if len(draft.texts) == len(segments) else [segment.machine for segment in segments]
    for segment, text in zip(segments, texts, strict=True):
        if segment.state != "confirmed":
            segment.machine, segment.notices = text, draft.notices
            segment.drafted_with = terms.digest(bitext.units[segment.unit][0], (text,))
        if segment.state == "machine":
            segment.text = text
    check_unit(segments, bitext, terms)


def _is_outdated(segment: StoredSegment, bitext: Bitext, terms: Terms) -> bool:
    source = bitext.units[segment.unit][0]
    return segment.state != "confirmed" and terms.have_changed(segment.drafted_with, source, (segment.machine,))
