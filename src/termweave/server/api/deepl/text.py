"""DeepL: translating text, languages and usage."""

from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter
from pydantic import BaseModel, BeforeValidator, Field, model_validator

from termweave.documents.markup.fragments import read_html, read_xml
from termweave.languages import language_of
from termweave.languages.codes import base, english_name
from termweave.server.api import texts
from termweave.server.api.translating import RequestedGlossaries, check_size, formality_for
from termweave.server.http import limits
from termweave.server.http.bodies import Fields, Query, parsed
from termweave.server.http.keys import HEADER_KEY, with_key
from termweave.server.service import ClientCheck, TheService

router = APIRouter()

_NO_QUOTA = 10**12  # clients take a limit of 0 as used up
_VARIANTS = {  # DeepL's own clients refuse these two as targets without a region
    "en": {"en-GB": "English (British)", "en-US": "English (American)"},
    "pt": {"pt-BR": "Portuguese (Brazilian)", "pt-PT": "Portuguese (European)"},
}


def _split_at_commas(value: Any) -> Any:
    items = [value] if isinstance(value, str) else value
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        return [name for item in items for part in item.split(",") if (name := part.strip())]
    return value


Names = Annotated[list[str], BeforeValidator(_split_at_commas)]


class Options(Fields):
    """What texts and documents have in common."""

    target_lang: str = Field(examples=["DE"])
    source_lang: str | None = Field(None, examples=["EN"])
    glossary_id: str | None = None
    glossary_ids: Names = Field([], max_length=limits.GLOSSARIES_PER_REQUEST)
    formality: Literal["default", "prefer_more", "prefer_less", "more", "less"] = "default"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.glossary_id and self.glossary_ids:
            raise ValueError("give glossary_id or glossary_ids, not both")
        if self.terms.ids and not self.source_lang:
            raise ValueError("a glossary needs source_lang")
        return self

    @property
    def terms(self) -> RequestedGlossaries:
        return RequestedGlossaries([self.glossary_id] if self.glossary_id else self.glossary_ids)


class TextRequest(Options):
    lists = ("text",)

    text: Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)] = Field(
        min_length=1, examples=[["Open the folder."]]
    )
    tag_handling: Literal["xml", "html"] | None = None
    ignore_tags: Names = Field([])
    splitting_tags: Names = Field([])
    non_splitting_tags: Names = Field([])
    outline_detection: bool = True
    split_sentences: Literal["0", "1", "nonewlines", 0, 1] = "1"
    model_type: str | None = None

    def read(self, text: str) -> texts.SegmentedText:
        unwrap = self.split_sentences not in ("1", 1)
        tags = {name: getattr(self, name) for name in ("ignore_tags", "splitting_tags", "non_splitting_tags")}
        if self.tag_handling == "html":
            return texts.marked_up(text, read_html(text, **tags))
        if self.tag_handling == "xml":
            return texts.marked_up(text, read_xml(text, outline_detection=self.outline_detection, **tags), unwrap)
        return texts.plain(text, unwrap)


class TextResult(BaseModel):
    text: str
    detected_source_language: str
    billed_characters: int
    model_type_used: str | None = None


class TextResults(BaseModel):
    translations: list[TextResult]


@router.post("/v2/translate", openapi_extra=TextRequest.documented(), response_model_exclude_none=True)
def translate_text(
    asked: Annotated[TextRequest, with_key(TextRequest, "auth_key")], service: TheService, check_client: ClientCheck
) -> TextResults:
    check_size(asked.text)
    read = [asked.read(text) for text in asked.text]
    formality = formality_for(asked.target_lang, asked.formality)
    done = service.translating.translate(
        read, asked.source_lang, asked.target_lang, asked.terms, check_client, formality=formality
    )
    return TextResults(
        translations=[
            TextResult(
                text=one.text,
                detected_source_language=base(one.source.language).upper(),
                billed_characters=len(text),
                model_type_used="latency_optimized" if asked.model_type else None,
            )
            for text, one in zip(asked.text, done, strict=True)
        ]
    )


class LanguageKind(Query):
    type: Literal["source", "target"] = "source"


class DeepLLanguage(BaseModel):
    language: str
    name: str
    supports_formality: bool = False


def _named(codes: list[str], with_variants: bool) -> dict[str, str]:
    names = {}
    for code in codes:
        variant = code.partition("-")[2]
        names[code] = f"{english_name(code)} ({variant})" if variant else english_name(code)
        names |= _VARIANTS.get(code, {}) if with_variants else {}
    return dict(sorted(names.items()))


@router.get("/v2/languages", openapi_extra=LanguageKind.documented())
@router.post("/v2/languages", include_in_schema=False)
async def list_languages(
    asked: Annotated[LanguageKind, with_key(LanguageKind, "auth_key")], service: TheService
) -> list[DeepLLanguage]:
    if asked.type == "source":
        names = _named(list(map(base, service.catalogue.targets)), with_variants=False)
    else:
        names = _named(service.catalogue.all_targets, with_variants=True)
        names = {code: name for code, name in names.items() if code not in _VARIANTS}
    formal = {code for code in names if asked.type == "target" and language_of(code).addresses_formally}
    return [
        DeepLLanguage(language=code.upper(), name=name, supports_formality=code in formal)
        for code, name in names.items()
    ]


class Resource(Query):
    resource: str = Field("translate_text", examples=["translate_text", "glossary"])


class ResourceLanguage(BaseModel):
    lang: str
    name: str
    usable_as_source: bool
    usable_as_target: bool
    status: str = "stable"
    features: dict[str, Any] = {}


@router.get("/v3/languages", openapi_extra=Resource.documented(), dependencies=[HEADER_KEY])
async def list_resource_languages(
    asked: Annotated[Resource, parsed(Resource)], service: TheService
) -> list[ResourceLanguage]:
    """Empty for what is not offered, such as "write"."""
    if asked.resource not in ("translate_text", "translate_document", "glossary"):
        return []
    sources, targets = _named(list(map(base, service.catalogue.targets)), False), service.catalogue.all_targets
    is_glossary = asked.resource == "glossary"
    names = _named(list(map(base, targets)) if is_glossary else targets, with_variants=not is_glossary)
    formal = {code for code in names if not is_glossary and language_of(code).addresses_formally}
    return [
        ResourceLanguage(
            lang=code,
            name=name,
            usable_as_source=code in sources,
            usable_as_target=code in names,
            features={"formality": {"status": "stable"}} if code in formal else {},
        )
        for code, name in sorted((sources | names).items())
    ]


class Usage(BaseModel):
    character_count: int
    character_limit: int = _NO_QUOTA


@router.get("/v2/usage", dependencies=[with_key(Query, "auth_key")])
@router.post("/v2/usage", dependencies=[with_key(Query, "auth_key")], include_in_schema=False)
async def usage(service: TheService) -> Usage:
    """Characters translated since the server started. There is no quota."""
    return Usage(character_count=service.metrics.characters)
