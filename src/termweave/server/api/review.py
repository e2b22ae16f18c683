"""Reviewing a document that was uploaded with `review`."""

import re
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter
from pydantic import ConfigDict, Field

from termweave.server.http import limits
from termweave.server.http.bodies import JSON, Fields, Query, parsed
from termweave.server.http.keys import HEADER_KEY
from termweave.server.review.reviews import Review
from termweave.server.review.segments import Edit, ReviewSegment
from termweave.server.service import TheService
from termweave.server.storage.document_rows import id_of
from termweave.translation.prepare.segments import MAX_SEGMENT_LENGTH

router = APIRouter(prefix="/api/v1/documents/{key}", dependencies=[HEADER_KEY])

Count = Annotated[int, Field(ge=0, lt=2**53)]


class Since(Query):
    since: Count = Field(0, description="A revision. Only the segments that have changed after it are given.")


class JsonFields(Fields):
    model_config = ConfigDict(extra="forbid")
    media_types = (JSON,)


class SegmentEdit(JsonFields):
    size_limit = limits.TEXT_BODY

    text: str = Field(max_length=MAX_SEGMENT_LENGTH)
    confirmed: bool = False
    revision: Count = Field(description="The segment's, as last seen. A person's later text is kept among `rivals`.")
    editor: str = Field("", max_length=64, description="Any name for one series of edits, which are no rivals.")
    serial: Count = Field(0, description="Rises within the series, so that an edit can safely be sent again.")
    discarded: list[str] = Field([], description="Rivals to drop.")


class ReviewGlossaries(JsonFields):
    glossary_ids: list[str] = Field(max_length=limits.GLOSSARIES_PER_REQUEST)


@router.get("/segments", openapi_extra=Since.documented())
def get_segments(key: str, asked: Annotated[Since, parsed(Since)], service: TheService) -> Review:
    return service.reviews.since(id_of(key), asked.since)


@router.put("/segments/{number}", openapi_extra=SegmentEdit.documented())
def edit_segment(
    key: str, number: str, asked: Annotated[SegmentEdit, parsed(SegmentEdit)], service: TheService
) -> dict[str, Sequence[ReviewSegment]]:
    """Saves any text, whatever its faults. Gives it back checked, with the other plural forms of its string."""
    known = int(number) if re.fullmatch("[0-9]{1,9}", number) else 0
    return {"segments": service.reviews.edit(id_of(key), known, Edit(**dict(asked)))}


@router.put("/glossaries", status_code=204, openapi_extra=ReviewGlossaries.documented())
def set_document_glossaries(
    key: str, asked: Annotated[ReviewGlossaries, parsed(ReviewGlossaries)], service: TheService
) -> None:
    service.reviews.use_glossaries(id_of(key), asked.glossary_ids)


@router.post("/translate-again")
def translate_again(key: str, service: TheService) -> dict[str, int]:
    """Translates some of the outdated segments; repeat it until none is `remaining`. No person's text is replaced."""
    return {"remaining": service.reviews.translate_again(id_of(key))}
