"""DeepL: glossaries. A v2 glossary is a v3 glossary with one dictionary, so both versions see the same ones."""

from typing import Annotated, Literal

from fastapi import APIRouter, Response
from pydantic import AfterValidator, BaseModel, Field

from termweave.errors import InputError
from termweave.glossary.entries import Entry
from termweave.languages.codes import base
from termweave.server.api.deepl import dictionaries
from termweave.server.catalogue import Pair
from termweave.server.http import limits
from termweave.server.http.bodies import JSON, Fields, Query, parsed
from termweave.server.http.keys import HEADER_KEY
from termweave.server.service import Service, TheService
from termweave.server.storage.glossary_edits import preferred_targets
from termweave.server.storage.glossary_store import StoredGlossary, by_pair

router = APIRouter(dependencies=[HEADER_KEY])

_TSV = "text/tab-separated-values"
_DICTIONARIES = 1000


def _check_name(name: str) -> str:
    if not name.strip() or len(name.encode()) > limits.TERM_BYTES:
        raise ValueError(f"must have from 1 to {limits.TERM_BYTES:,} bytes")
    return name


Name = Annotated[str, AfterValidator(_check_name)]


class Languages(Query):
    source_lang: str = Field(examples=["en"])
    target_lang: str = Field(examples=["de"])

    @property
    def pair(self) -> Pair:
        return dictionaries.dictionary_pair(self.source_lang, self.target_lang)


class Entries(Languages):
    media_types = Fields.media_types
    size_limit = limits.GLOSSARY_BODY

    entries: str = Field(examples=["folder\tMappe"])
    entries_format: Literal["tsv", "csv"] = "tsv"

    def read(self) -> dictionaries.Dictionary:
        return dictionaries.parse(self.entries, self.entries_format, self.source_lang, self.target_lang)


class NewV2(Entries):
    name: Name


class Change(Fields):
    media_types = (JSON,)
    size_limit = limits.GLOSSARY_BODY

    name: Name | None = None
    dictionaries: list[Entries] = Field([], max_length=_DICTIONARIES)


class NewV3(Change):
    name: Name
    dictionaries: list[Entries] = Field(min_length=1, max_length=_DICTIONARIES)


class LanguagePair(BaseModel):
    source_lang: str
    target_lang: str


class DictionaryInfo(LanguagePair):
    entry_count: int


class GlossaryInfo(BaseModel):
    glossary_id: str
    name: str
    creation_time: str


class GlossaryV2(GlossaryInfo, DictionaryInfo):
    ready: bool = True


class GlossaryV3(GlossaryInfo):
    dictionaries: list[DictionaryInfo]


class EntriesV3(BaseModel):
    dictionaries: list[Entries]


def _info(pair: Pair, count: int) -> DictionaryInfo:
    return DictionaryInfo(source_lang=pair[0], target_lang=pair[1], entry_count=count)


def _v3(stored: StoredGlossary) -> GlossaryV3:
    infos = [_info(pair, own.terms) for pair, own in stored.dictionaries.items()]
    return GlossaryV3(glossary_id=stored.id, name=stored.name, creation_time=stored.created, dictionaries=infos)


def _v2(stored: StoredGlossary) -> GlossaryV2:
    if len(stored.dictionaries) != 1:
        count = len(stored.dictionaries)
        raise InputError(f"the glossary has {count} dictionaries, so only /v3/glossaries can show it")
    glossary = _v3(stored)
    return GlossaryV2(**dict(glossary), **dict(glossary.dictionaries[0]))


def _create(service: Service, name: str, given: list[Entries]) -> StoredGlossary:
    targets = by_pair(one.read() for one in given)
    entries = {pair: [Entry(term, (target,)) for term, target in own.items()] for pair, own in targets.items()}
    return service.store.create(name, entries)


def _tsv(service: Service, id: str, pair: Pair) -> str:
    service.store.get(id, pair)
    return dictionaries.to_tsv(preferred_targets(service.store.entries(id, pair).values()))


@router.get("/v2/glossary-language-pairs")
def list_glossary_pairs(service: TheService) -> dict[str, list[LanguagePair]]:
    pairs = dict.fromkeys((base(source), base(target)) for source, target in service.catalogue.pairs)
    return {"supported_languages": [LanguagePair(source_lang=source, target_lang=target) for source, target in pairs]}


@router.post("/v2/glossaries", status_code=201, openapi_extra=NewV2.documented())
def create_glossary_v2(asked: Annotated[NewV2, parsed(NewV2)], service: TheService) -> GlossaryV2:
    return _v2(_create(service, asked.name, [asked]))


@router.get("/v2/glossaries")
def list_glossaries_v2(service: TheService) -> dict[str, list[GlossaryV2]]:
    return {"glossaries": [_v2(stored) for stored in service.store.all() if len(stored.dictionaries) == 1]}


@router.get("/v2/glossaries/{id}")
def get_glossary_v2(id: str, service: TheService) -> GlossaryV2:
    return _v2(service.store.get(id))


@router.get("/v2/glossaries/{id}/entries", response_class=Response, responses={200: {"content": {_TSV: {}}}})
def get_entries_v2(id: str, service: TheService) -> Response:
    glossary = _v2(service.store.get(id))
    return Response(_tsv(service, id, (glossary.source_lang, glossary.target_lang)), media_type=_TSV)


@router.delete("/v2/glossaries/{id}", status_code=204)
@router.delete("/v3/glossaries/{id}", status_code=204)
def delete_glossary(id: str, service: TheService) -> None:
    service.store.delete(id)


@router.post("/v3/glossaries", status_code=201, openapi_extra=NewV3.documented())
def create_glossary(asked: Annotated[NewV3, parsed(NewV3)], service: TheService) -> GlossaryV3:
    return _v3(_create(service, asked.name, asked.dictionaries))


@router.get("/v3/glossaries")
def list_glossaries(service: TheService) -> dict[str, list[GlossaryV3]]:
    return {"glossaries": [_v3(stored) for stored in service.store.all()]}


@router.get("/v3/glossaries/{id}")
def get_glossary(id: str, service: TheService) -> GlossaryV3:
    return _v3(service.store.get(id))


@router.patch("/v3/glossaries/{id}", openapi_extra=Change.documented())
def change_glossary(id: str, asked: Annotated[Change, parsed(Change)], service: TheService) -> GlossaryV3:
    """Renames it, or merges entries in."""
    return _v3(service.store.update(id, asked.name, [one.read() for one in asked.dictionaries], merge=True))


@router.get("/v3/glossaries/{id}/entries", openapi_extra=Languages.documented())
def get_entries(id: str, asked: Annotated[Languages, parsed(Languages)], service: TheService) -> EntriesV3:
    source, target = asked.pair
    entries = _tsv(service, id, asked.pair)
    return EntriesV3(dictionaries=[Entries(source_lang=source, target_lang=target, entries=entries)])


@router.put("/v3/glossaries/{id}/dictionaries", openapi_extra=Entries.documented())
def replace_dictionary(id: str, asked: Annotated[Entries, parsed(Entries)], service: TheService) -> DictionaryInfo:
    stored = service.store.update(id, None, [asked.read()], merge=False)
    return _info(asked.pair, stored.dictionaries[asked.pair].terms)


@router.delete("/v3/glossaries/{id}/dictionaries", status_code=204, openapi_extra=Languages.documented())
def delete_dictionary(id: str, asked: Annotated[Languages, parsed(Languages)], service: TheService) -> None:
    service.store.delete(id, asked.pair)
