"""termweave's own API, which also tells what became of each term. The page uses nothing else."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field, Json, StringConstraints, WithJsonSchema, model_validator

from termweave.glossary.entries import MAX_TERM_LENGTH, Entry
from termweave.languages.codes import english_name
from termweave.server.api.texts import SegmentedText
from termweave.server.api.translating import RequestedGlossaries, Translated, check_size, formality_for
from termweave.server.http import limits
from termweave.server.http.bodies import DOWNLOAD, JSON, Fields, Uploaded, download, parsed
from termweave.server.http.guesses import noting_guesses
from termweave.server.http.keys import HEADER_KEY
from termweave.server.http.refusals import without_options
from termweave.server.service import ClientCheck, TheService
from termweave.server.storage.document_jobs import DocumentState
from termweave.server.storage.glossary_files import read_uploaded
from termweave.text.subwords import Span
from termweave.translation.results import Notice, Term, Translation

router = APIRouter(prefix="/api/v1", dependencies=[HEADER_KEY])

Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TERM_LENGTH)]
# Described as a plain array, since many OpenAPI tools stumble over a tuple's prefixItems.
TwoNumbers = Annotated[
    tuple[int, int], WithJsonSchema({"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2})
]


class GlossaryEntry(BaseModel):
    """`["folder", "Mappe"]` is short for `{"source": "folder", "targets": ["Mappe"]}`."""

    model_config = ConfigDict(extra="forbid")

    source: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TERM_LENGTH)] = Field(
        description="If empty, the forbidden terms are banned everywhere."
    )
    targets: tuple[Word, ...] = Field((), description="All are accepted; the first is preferred.")
    forbidden: tuple[Word, ...] = ()
    exact: bool = Field(False, description="The target must not be inflected.")
    part_of_speech: Word | None = None
    gender: Literal["masculine", "feminine", "neuter"] | None = Field(None, description="Of the first target.")

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, value: Any) -> Any:
        return {"source": value[0], "targets": value[1:]} if isinstance(value, list) and value else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.forbidden or self.targets) or (self.targets and not self.source):
            raise ValueError("an entry needs a source and a target, or a forbidden term")
        return self


class NativeFields(Fields):
    model_config = ConfigDict(extra="forbid")  # a misspelt "glossary" must not pass for none
    media_types = (JSON,)

    source: str = Field(examples=["en"])
    target: str = Field(examples=["de"])


class TranslationFields(NativeFields):
    source: str = Field("auto", examples=["en"])
    glossary: list[GlossaryEntry] = Field([])
    glossary_ids: list[str] = Field([], max_length=limits.GLOSSARIES_PER_REQUEST)
    formality: Literal["more", "less"] | None = Field(None, description="How the reader is addressed.")

    @property
    def glossaries(self) -> RequestedGlossaries:
        return RequestedGlossaries(self.glossary_ids, [Entry(**dict(entry)) for entry in self.glossary])


class TranslateRequest(TranslationFields):
    size_limit = limits.GLOSSARY_BODY

    texts: list[str] = Field(examples=[["Open the folder."]])
    terms: str = Field("auto", max_length=40, description="The method, as for --terms.")
    beam: int = Field(4, ge=1, le=limits.BEAM)
    n_best: int = Field(1, ge=1, le=limits.BEAM)


class SentencePair(BaseModel):
    source_span: TwoNumbers
    target_span: TwoNumbers


class TranslationDetails(BaseModel):
    """Spans count Unicode code points, from the start of the text or of its translation."""

    text: str
    words: list[TwoNumbers] = Field(description="The translation's whitespace-separated words.")
    alignment: Sequence[TwoNumbers] = Field(description="Pairs of indices into `source_words` and `words`.")
    sentences: list[SentencePair] = Field(description="The pieces in which the text was translated.")
    terms: Sequence[Term]
    warnings: Sequence[Notice]
    score: float


class Result(TranslationDetails):
    source_language: str
    source_words: list[TwoNumbers]
    alternatives: list[TranslationDetails]


def _words(text: str) -> list[Span]:
    return [word.span() for word in re.finditer(r"\S+", text)]


def _details(one: Translation) -> TranslationDetails:
    return TranslationDetails(
        text=one.text,
        words=_words(one.text),
        alignment=one.alignment,
        sentences=[SentencePair(source_span=source, target_span=target) for source, target in one.sentences],
        terms=one.terms,
        warnings=[Notice(notice.kind, without_options(notice.message)) for notice in one.warnings],
        score=one.score,
    )


def _result(done: Translated) -> Result:
    [best] = done.results or [Translation(done.text, done.text)]
    return Result(
        **dict(_details(best)),
        source_language=done.source.language,
        source_words=_words(best.source),
        alternatives=[_details(other) for other in best.alternatives],
    )


@router.post("/translate", openapi_extra=TranslateRequest.documented())
def translate(
    asked: Annotated[TranslateRequest, parsed(TranslateRequest)], service: TheService, check_client: ClientCheck
) -> dict[str, list[Result]]:
    check_size(asked.texts)
    texts = [SegmentedText(text, [text], lambda results: results[0].text) for text in asked.texts]
    options = asked.model_dump(include={"terms", "beam", "n_best"})
    options["formality"] = formality_for(asked.target, asked.formality)
    done = service.translating.translate(texts, asked.source, asked.target, asked.glossaries, check_client, **options)
    return {"translations": [_result(one) for one in done]}


class AlignRequest(NativeFields):
    text: str = Field(max_length=limits.ALIGNED_CHARACTERS, examples=["Open the folder."])
    translation: str = Field(max_length=limits.ALIGNED_CHARACTERS, examples=["Öffnen Sie die Mappe."])


class Aligned(BaseModel):
    source_words: Sequence[str]
    target_words: Sequence[str]
    links: Sequence[TwoNumbers]
    attention: list[list[float]] = Field(description="A row for each target word, from 0 to 1.")


@router.post("/align", openapi_extra=AlignRequest.documented())
def align(asked: Annotated[AlignRequest, parsed(AlignRequest)], service: TheService) -> Aligned:
    translator = service.catalogue.translator(service.catalogue.find(asked.source, asked.target))
    with service.heavy:
        [found] = translator.align([asked.text], [asked.translation])
    return Aligned(**asdict(found) | {"attention": found.attention.astype(float).round(3).tolist()})


class Served(BaseModel):
    names: dict[str, str] = Field(description="Each language's English name.")
    targets: dict[str, list[str]] = Field(description="For each source language.")


@router.get("/languages")
async def languages(service: TheService) -> Served:
    catalogue = service.catalogue
    names = {code: english_name(code) for code in [*catalogue.targets, *catalogue.all_targets]}
    return Served(names=names, targets=catalogue.targets)


class GlossaryFile(Uploaded, NativeFields):
    size_limit = limits.GLOSSARY_BODY


@router.post("/read-glossary", openapi_extra=GlossaryFile.documented())
def read_glossary(
    asked: Annotated[GlossaryFile, parsed(GlossaryFile)], service: TheService, response: Response
) -> dict[str, list[GlossaryEntry]]:
    """The entries of a CSV, TSV, OmegaT, XLSX or TBX file. Nothing is stored."""
    with service.heavy, noting_guesses() as guesses:
        entries = read_uploaded(asked.file.data, asked.file.name, asked.source, asked.target)
        if guesses:
            response.headers["Termweave-Warning"] = guesses[0].message
        names = list(GlossaryEntry.model_fields)
        return {"glossary": [GlossaryEntry.model_construct(**{n: getattr(one, n) for n in names}) for one in entries]}


class DocumentRequest(Uploaded, TranslationFields):
    lists = ("glossary_ids",)

    glossary: Json[list[GlossaryEntry]] = Field([], description="As JSON.")
    review: bool = Field(False, description="Keeps it for longer, with its segments, so that they can be corrected.")


@router.post("/documents", status_code=202, openapi_extra=DocumentRequest.documented())
def submit_document(asked: Annotated[DocumentRequest, parsed(DocumentRequest)], service: TheService) -> dict[str, str]:
    file, terms, formality = asked.file, asked.glossaries, formality_for(asked.target, asked.formality)
    with service.heavy:
        key = service.jobs.submit(file.data, file.name, asked.source, asked.target, terms, formality, asked.review)
    return {"key": key}


@router.get("/documents/{key}")
def get_document(key: str, service: TheService) -> DocumentState:
    return service.jobs.job(key)


@router.get("/documents/{key}/result", response_class=Response, responses=DOWNLOAD)
def get_document_result(key: str, service: TheService) -> Response:
    return download(*service.jobs.result(key, unfinished_status=409))


@router.delete("/documents/{key}", status_code=204)
def delete_document(key: str, service: TheService) -> None:
    """Also stops its translation."""
    service.jobs.job(key)
    service.jobs.delete(key)
