"""termweave's own API for stored glossaries. They are those of DeepL's routes, with every field and a history."""

import hashlib
from collections.abc import Sequence
from typing import Annotated, Literal, Self
from uuid import UUID

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field, model_validator
from starlette.responses import JSONResponse

from termweave import documents
from termweave.errors import InputError
from termweave.glossary.entries import Entry
from termweave.glossary.writers import WRITERS
from termweave.languages.codes import normalise
from termweave.server.api.deepl.dictionaries import dictionary_pair
from termweave.server.api.deepl.glossaries import Name
from termweave.server.catalogue import Pair
from termweave.server.http import limits
from termweave.server.http.bodies import DOWNLOAD, JSON, Fields, Query, Uploaded, download, file_name, parsed
from termweave.server.http.guesses import noting_guesses
from termweave.server.http.keys import HEADER_KEY
from termweave.server.http.refusals import Refusal
from termweave.server.service import TheService
from termweave.server.storage.glossary_edits import ConflictError, Edit, Plan, plan_import, storable
from termweave.server.storage.glossary_entries import Change, StoredEntries
from termweave.server.storage.glossary_files import read_uploaded
from termweave.server.storage.glossary_store import Changed, StoredGlossary

router = APIRouter(prefix="/api/v1/glossaries", dependencies=[HEADER_KEY])

_LISTED = 100  # of each kind in a preview
_MAY_BE_GLOSSARIES = (None, "text", "xlsx", "android")  # the last is any .xml

Number = Annotated[int, Field(ge=0, lt=2**53)]


class Strict(Fields):
    model_config = ConfigDict(extra="forbid")
    media_types = (JSON,)


class StoredEntry(Strict):
    model_config = ConfigDict(from_attributes=True)

    source: str = Field("", description="If empty, the forbidden terms are banned everywhere.", examples=["folder"])
    targets: tuple[str, ...] = Field((), description="The first is preferred.", examples=[["Mappe"]])
    forbidden: tuple[str, ...] = ()
    exact: bool = Field(False, description="The target must not be inflected.")
    part_of_speech: str | None = None
    note: str = ""
    gender: Literal["masculine", "feminine", "neuter"] | None = Field(None, description="Of the first target.")

    @property
    def entry(self) -> Entry:
        return Entry(**dict(self))


class OfPair(Strict):
    source: str = Field(examples=["en"])
    target: str = Field(examples=["de"])

    @property
    def pair(self) -> Pair:
        return dictionary_pair(self.source, self.target)


class PairQuery(OfPair):
    media_types = Query.media_types  # type: ignore[assignment]


class DictionarySummary(BaseModel):
    source: str
    target: str
    revision: int = Field(description="Rises with every change.")
    entries: int
    duplicates: int


class GlossarySummary(BaseModel):
    id: str
    name: str
    created: str
    deleted: bool
    dictionaries: list[DictionarySummary]


def _summary(stored: StoredGlossary) -> GlossarySummary:
    own = [DictionarySummary(source=s, target=t, **one._asdict()) for (s, t), one in stored.dictionaries.items()]
    return GlossarySummary(
        id=stored.id, name=stored.name, created=stored.created, deleted=stored.is_deleted, dictionaries=own
    )


@router.get("")
def list_stored_glossaries(service: TheService) -> dict[str, list[GlossarySummary]]:
    """The oldest first, with the deleted ones that can still be restored."""
    return {"glossaries": [_summary(stored) for stored in service.store.all(or_deleted=True)]}


class Naming(Strict):
    name: Name = Field(examples=["Office"])


class NewDictionary(OfPair):
    entries: list[StoredEntry] = Field([])


class NewGlossary(Naming):
    size_limit = limits.UPLOAD_BODY

    id: UUID | None = Field(None, description="If a glossary has it already, that is given and nothing changes.")
    dictionaries: list[NewDictionary] = Field([], max_length=1000)


@router.post("", status_code=201, openapi_extra=NewGlossary.documented())
def create_stored_glossary(asked: Annotated[NewGlossary, parsed(NewGlossary)], service: TheService) -> GlossarySummary:
    entries: dict[Pair, list[Entry]] = {}
    for dictionary in asked.dictionaries:
        entries.setdefault(dictionary.pair, []).extend(storable(one.entry) for one in dictionary.entries)
    return _summary(service.store.create(asked.name, entries, str(asked.id) if asked.id else None))


@router.patch("/{id}", openapi_extra=Naming.documented())
def rename_glossary(id: str, asked: Annotated[Naming, parsed(Naming)], service: TheService) -> GlossarySummary:
    return _summary(service.store.update(id, asked.name))


@router.delete("/{id}", status_code=204)
def discard_glossary(id: str, service: TheService) -> None:
    """It can be restored for 30 days."""
    service.store.set_deleted(id, True)


@router.post("/{id}/restore")
def restore_glossary(id: str, service: TheService) -> GlossarySummary:
    return _summary(service.store.set_deleted(id, False))


class Search(PairQuery):
    q: str = Field("", max_length=1000, description="Text to find in any term or note.")
    duplicates: bool = Field(False, description="Only the duplicates.")
    offset: Number = 0
    limit: int = Field(50, ge=1, le=1000)


class ListedEntry(BaseModel):
    id: int
    entry: StoredEntry
    duplicate: bool = Field(description="Another entry is for the same term and part of speech.")


class FoundEntries(BaseModel):
    count: int
    entries: list[ListedEntry] = Field(description="The closest first, or else in the order of the alphabet.")


@router.get("/{id}/entries", openapi_extra=Search.documented())
def find_entries(id: str, asked: Annotated[Search, parsed(Search)], service: TheService) -> FoundEntries:
    with service.store.reading(id, asked.pair) as stored:
        count, found = stored.find(asked.q, asked.duplicates, asked.offset, asked.limit)
    listed = [ListedEntry(id=one.id, entry=_shown(one.entry), duplicate=one.is_duplicate) for one in found]
    return FoundEntries(count=count, entries=listed)


def _shown(entry: Entry) -> StoredEntry:
    return StoredEntry.model_validate(entry)


class EntryEdit(Strict):
    """`after` alone adds an entry. `id` and `before` name one as it was last seen, to change it or else remove it."""

    id: Annotated[Number, Field(ge=1)] | None = None
    before: StoredEntry | None = None
    after: StoredEntry | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.id) != bool(self.before) or not (self.id or self.after):
            raise ValueError("an edit needs `after`, or both `id` and `before`")
        return self

    @property
    def edit(self) -> Edit:
        return Edit(
            self.id, self.before.entry if self.before else None, storable(self.after.entry) if self.after else None
        )


class Edits(OfPair):
    size_limit = limits.GLOSSARY_BODY

    edits: list[EntryEdit]


class Saved(BaseModel):
    change: int | None = Field(description="For undoing it. Null if all was so already.")
    added: int
    changed: int
    removed: int
    skipped: int = 0


def _saved(changed: Changed, skipped: int = 0) -> Saved:
    added, removed = sum(not edit.before for edit in changed.edits), sum(not edit.after for edit in changed.edits)
    others = len(changed.edits) - added - removed
    return Saved(change=changed.change, added=added, changed=others, removed=removed, skipped=skipped)


def _conflict(error: ConflictError) -> JSONResponse:
    return JSONResponse({"message": str(error), "current": error.current and _shown(error.current).model_dump()}, 409)


@router.post("/{id}/changes", openapi_extra=Edits.documented(), response_model=Saved)
def edit_entries(id: str, asked: Annotated[Edits, parsed(Edits)], service: TheService) -> Saved | Response:
    """Makes all the edits or none. If someone else has changed the same field, the 409 has the `current` entry."""
    if len(ids := [edit.id for edit in asked.edits if edit.id]) > len(set(ids)):
        raise InputError("name an entry twice", "edits")
    try:
        return _saved(service.store.edit(id, asked.pair, [one.edit for one in asked.edits]))
    except ConflictError as error:
        return _conflict(error)


@router.get("/{id}/changes", openapi_extra=PairQuery.documented())
def list_changes(
    id: str, asked: Annotated[PairQuery, parsed(PairQuery)], service: TheService
) -> dict[str, list[Change]]:
    """The latest first. Their times are seconds since 1970."""
    with service.store.reading(id, asked.pair) as stored:
        return {"changes": stored.changes()}


class Undoing(OfPair):
    change: Number


@router.post("/{id}/undo", openapi_extra=Undoing.documented(), response_model=Saved)
def undo_change(id: str, asked: Annotated[Undoing, parsed(Undoing)], service: TheService) -> Saved | Response:
    """Entries that were changed again since are skipped. The undoing is a change too, and can be undone."""
    try:
        return _saved(*service.store.undo(id, asked.pair, asked.change))
    except ConflictError as error:
        return _conflict(error)


class Importing(Uploaded, OfPair):
    size_limit = limits.GLOSSARY_FILE

    replace: bool = Field(True, description="Whether the file wins over an entry for the same term.")
    merge: bool = Field(False, description="Whether the file's rows for one term become one entry.")

    def read(self) -> tuple[list[Entry], list[str]]:
        """Its entries, and the terms that lack a counterpart."""
        if documents.format_of(self.file.name) not in _MAY_BE_GLOSSARIES:
            raise InputError("is a document, not a glossary; a glossary is CSV, TSV, XLSX or TBX", self.file.name)
        lone: list[str] = []
        return read_uploaded(self.file.data, self.file.name, self.source, self.target, self.merge, lone.append), lone


class Previewing(Importing):
    glossary: str | None = Field(None, description="The id of the glossary to import into; by default a new one.")


class Confirming(Importing):
    plan: str | None = Field(None, description="From the preview. If the import would now do otherwise, it gets 409.")


class Foreseen(BaseModel):
    entry: StoredEntry
    before: StoredEntry | None = None
    reason: str | None = None


class Listing(BaseModel):
    count: int
    first: list[Foreseen]


class Preview(BaseModel):
    plan: str
    added: Listing
    replaced: Listing
    skipped: Listing
    repeated: int = Field(description="How many entries repeat the term of an earlier one in the file.")
    warning: str | None


def _digest(plan: Plan) -> str:
    return hashlib.sha256(repr(plan.edits).encode()).hexdigest()


def _listing(items: Sequence[tuple[Entry, Entry | None, str | None]]) -> Listing:
    first = [
        Foreseen(entry=_shown(entry), before=_shown(before) if before else None, reason=reason)
        for entry, before, reason in items[:_LISTED]
    ]
    return Listing(count=len(items), first=first)


@router.post("/preview", openapi_extra=Previewing.documented())
def preview_import(asked: Annotated[Previewing, parsed(Previewing)], service: TheService) -> Preview:
    """What importing a CSV, TSV, OmegaT, XLSX or TBX file would add, replace and skip. Nothing is stored."""
    with service.heavy, noting_guesses() as guesses:
        entries, lone = asked.read()
        plan = plan_import(
            service.store.entries(asked.glossary, asked.pair) if asked.glossary else {}, entries, asked.replace
        )
    skipped = [(Entry(term, ()), "it has no counterpart") for term in lone] + plan.skipped
    terms = [(entry.source, entry.part_of_speech) for entry in set(entries) if entry.source]
    return Preview(
        plan=_digest(plan),
        added=_listing([(after, None, None) for _, before, after in plan.edits if after and not before]),
        replaced=_listing([(after, before, None) for _, before, after in plan.edits if after and before]),
        skipped=_listing([(entry, None, reason) for entry, reason in skipped]),
        repeated=len(terms) - len(set(terms)),
        warning=guesses[0].message if guesses else None,
    )


@router.post("/{id}/import", openapi_extra=Confirming.documented())
def import_entries(id: str, asked: Annotated[Confirming, parsed(Confirming)], service: TheService) -> Saved:
    """As one change, which can be undone."""
    with service.heavy, noting_guesses():
        entries, lone = asked.read()

    def plan(stored: StoredEntries) -> list[Edit]:
        planned = plan_import(stored.all(), entries, asked.replace)
        if asked.plan and asked.plan != _digest(planned):
            raise Refusal(409, "the glossary has changed since the preview")
        return planned.edits

    changed = service.store.change(id, asked.pair, plan, "import")
    return _saved(changed, len(entries) + len(lone) - len(changed.edits))


class Exporting(PairQuery):
    format: Literal["csv", "xlsx", "tbx"] = "csv"


@router.get("/{id}/export", openapi_extra=Exporting.documented(), response_class=Response, responses=DOWNLOAD)
def export_entries(id: str, asked: Annotated[Exporting, parsed(Exporting)], service: TheService) -> Response:
    """Importing the file gives the same entries."""
    name, source, target = service.store.get(id).name, normalise(asked.source), normalise(asked.target)
    with service.heavy:
        data = WRITERS[asked.format](list(service.store.entries(id, asked.pair).values()), source, target)
    return download(file_name(f"{name}.{source}-{target}.{asked.format}"), data)
