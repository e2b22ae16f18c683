"""LibreTranslate's API."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator

from termweave.documents.markup.fragments import read_html
from termweave.documents.registry import EXTENSIONS
from termweave.languages.codes import english_name
from termweave.server.api import texts
from termweave.server.api.translating import RequestedGlossaries, Translated, check_size
from termweave.server.detection import Guess, detect
from termweave.server.http import limits
from termweave.server.http.bodies import DOWNLOAD, Fields, Uploaded, download
from termweave.server.http.keys import with_key
from termweave.server.http.refusals import Refusal
from termweave.server.service import ClientCheck, TheService

router = APIRouter()

_OWN_CODES = {"zt": "zh-Hant", "pb": "pt-BR"}  # the names of LibreTranslate's models, which its clients still send
_TYPING_PAUSE = 500  # milliseconds

Code = Annotated[str, AfterValidator(lambda code: _OWN_CODES.get(code.lower(), code))]


def _keyed(model: type[Fields]) -> Any:
    return with_key(model, "api_key", missing_status=400)


class Texts(Fields):
    size_limit = limits.TEXT_BODY

    q: str | list[str] = Field(examples=["Open the folder."])
    api_key: str | None = None

    @field_validator("q")
    @classmethod
    def _check(cls, q: str | list[str]) -> str | list[str]:
        if not q:
            raise ValueError("must not be empty")
        return q

    @property
    def texts(self) -> list[str]:
        check_size(found := [self.q] if isinstance(self.q, str) else self.q)
        return found


class LibrePair(Fields):
    source: Code = Field(examples=["en", "auto"])
    target: Code = Field(examples=["de"])
    api_key: str | None = None


class LibreRequest(Texts, LibrePair):
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(0, ge=0, lt=limits.BEAM)

    @model_validator(mode="before")
    @classmethod
    def _drop_empty_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if value != "" or name not in ("format", "alternatives")}


class FileRequest(Uploaded, LibrePair):
    pass


class Detected(BaseModel):
    language: str
    confidence: float = Field(description="From 0 to 100.")


class LibreResult(BaseModel):
    """Each field is a list where `q` is one."""

    translatedText: str | list[str]
    detectedLanguage: Detected | list[Detected] | None = None
    alternatives: list[str] | list[list[str]] | None = None


class LibreLanguage(BaseModel):
    code: str
    name: str
    targets: list[str]


class Named(BaseModel):
    code: str
    name: str


class LibreSettings(BaseModel):
    charLimit: int = limits.CHARACTERS
    frontendTimeout: int = _TYPING_PAUSE
    apiKeys: bool
    keyRequired: bool
    suggestions: bool = False
    filesTranslation: bool = True
    supportedFilesFormat: Sequence[str] = EXTENSIONS
    language: dict[str, Named] = Field(description="The `source` and `target` to offer first.")


def _detected(guess: Guess) -> Detected:
    return Detected(language=guess.language, confidence=round(100 * guess.confidence))


def _alternatives(text: texts.SegmentedText, done: Translated) -> list[str]:
    lists = [(result, *result.alternatives) for result in done.results]
    ranks = range(1, max(map(len, lists), default=0))
    others = dict.fromkeys(text.join([found[min(rank, len(found) - 1)] for found in lists]) for rank in ranks)
    return [other for other in others if other != done.text]


@router.post("/translate", openapi_extra=LibreRequest.documented(), response_model_exclude_none=True)
def libre_translate(
    asked: Annotated[LibreRequest, _keyed(LibreRequest)], service: TheService, check_client: ClientCheck
) -> LibreResult:
    is_html = asked.format == "html"
    read = [texts.marked_up(text, read_html(text)) if is_html else texts.plain(text) for text in asked.texts]
    done = service.translating.translate(
        read, asked.source, asked.target, RequestedGlossaries(), check_client, n_best=asked.alternatives + 1
    )

    def shaped(values: Sequence[Any]) -> Any:
        return values[0] if isinstance(asked.q, str) else values

    return LibreResult(
        translatedText=shaped([one.text for one in done]),
        detectedLanguage=shaped([_detected(one.source) for one in done]) if asked.source.lower() == "auto" else None,
        alternatives=shaped(list(map(_alternatives, read, done))) if asked.alternatives else None,
    )


@router.get("/languages")
async def libre_languages(service: TheService) -> list[LibreLanguage]:
    """A language that is only translated into is listed without targets, as clients look for it here."""
    catalogue = service.catalogue
    return [
        LibreLanguage(code=code, name=english_name(code), targets=catalogue.targets.get(code, []))
        for code in dict.fromkeys([*catalogue.targets, *catalogue.all_targets])
    ]


@router.get("/frontend/settings")
async def libre_settings(service: TheService) -> LibreSettings:
    source, target = (Named(code=code, name=english_name(code)) for code in service.catalogue.pairs[0])
    needs_key = service.needs_key
    return LibreSettings(apiKeys=needs_key, keyRequired=needs_key, language={"source": source, "target": target})


@router.post("/suggest", include_in_schema=False)
async def libre_suggest() -> None:
    raise Refusal(403, "this server takes no suggestions; add the term to a glossary")


@router.post("/detect", openapi_extra=Texts.documented())
def libre_detect(asked: Annotated[Texts, _keyed(Texts)], service: TheService) -> list[Detected]:
    served = [*service.catalogue.targets, *service.catalogue.all_targets]
    return [_detected(guess) for guess in detect(["\n".join(asked.texts)], served)]


@router.post("/translate_file", openapi_extra=FileRequest.documented())
def libre_translate_file(
    asked: Annotated[FileRequest, _keyed(FileRequest)], request: Request, service: TheService, check_client: ClientCheck
) -> dict[str, str]:
    """Answers once the file is translated."""
    with service.heavy:
        key = service.jobs.submit(asked.file.data, asked.file.name, asked.source, asked.target, RequestedGlossaries())
    try:
        while not service.jobs.wait(key, 1):
            check_client()
        if error := service.jobs.job(key).outcome.error:
            raise Refusal(400, error)
    except Refusal:
        service.jobs.delete(key)
        raise
    return {"translatedFileUrl": f"{request.base_url}download_file/{key}{PurePath(asked.file.name).suffix}"}


@router.get("/download_file/{name}", response_class=Response, responses=DOWNLOAD)
def libre_download_file(name: str, service: TheService) -> Response:
    """The name is the secret, so no key is needed."""
    return download(*service.jobs.result(name.partition(".")[0], unfinished_status=404))
