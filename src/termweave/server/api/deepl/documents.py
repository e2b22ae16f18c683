"""DeepL: translating documents."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response
from pydantic import BaseModel

from termweave.documents import format_of
from termweave.errors import InputError
from termweave.server.api.deepl.text import Options
from termweave.server.api.translating import formality_for
from termweave.server.http.bodies import DOWNLOAD, Fields, Uploaded, download, file_name, parsed
from termweave.server.http.keys import HEADER_KEY
from termweave.server.http.refusals import Problem, Refusal
from termweave.server.service import TheService
from termweave.server.storage.document_rows import id_of

router = APIRouter(dependencies=[HEADER_KEY])

# DeepL's client asks for the status at once, and then sleeps for five seconds. A short wait here spares it that.
_STATUS_WAIT = 2.0


class NewDocument(Uploaded, Options):
    filename: str | None = None
    output_format: str | None = None


class Handle(BaseModel):
    document_id: str
    document_key: str


class Key(Fields):
    document_key: str


class Status(BaseModel):
    document_id: str
    status: str
    seconds_remaining: int | None
    billed_characters: int | None
    error_message: str | None


async def _key(id: str, asked: Annotated[Key, parsed(Key)]) -> str:
    if id_of(asked.document_key) != id:
        raise Refusal(404, "there is no document with that id and key")
    return asked.document_key


@router.post("/v2/document", openapi_extra=NewDocument.documented())
def upload_document(asked: Annotated[NewDocument, parsed(NewDocument)], service: TheService) -> Handle:
    name = file_name(asked.filename) if asked.filename else asked.file.name
    if asked.output_format and format_of(None, asked.output_format) != format_of(name):
        raise InputError("must be the file's own format, as files are not converted", "output_format")
    formality = formality_for(asked.target_lang, asked.formality)
    with service.heavy:
        key = service.jobs.submit(asked.file.data, name, asked.source_lang, asked.target_lang, asked.terms, formality)
    return Handle(document_id=id_of(key), document_key=key)


@router.post("/v2/document/{id}", openapi_extra=Key.documented(), response_model_exclude_none=True)
def get_document_status(key: Annotated[str, Depends(_key)], service: TheService) -> Status:
    service.jobs.wait(key, _STATUS_WAIT)
    job = service.jobs.job(key)
    return Status(
        document_id=id_of(key),
        status=job.status,
        seconds_remaining=job.seconds_remaining,
        billed_characters=job.characters if job.status == "done" else None,
        error_message=job.outcome.error,
    )


@router.post(
    "/v2/document/{id}/result",
    openapi_extra=Key.documented(),
    response_class=Response,
    responses=DOWNLOAD | {503: {"model": Problem, "description": "It is not translated yet."}},
)
def download_document(key: Annotated[str, Depends(_key)], service: TheService) -> Response:
    """Once only: the document is then deleted."""
    response = download(*service.jobs.result(key, unfinished_status=503))
    service.jobs.delete(key)
    return response
