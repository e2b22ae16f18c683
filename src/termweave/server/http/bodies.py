"""A request's fields. Clients send the same ones as JSON, as a form or in the query, whatever the method."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import parse_qsl, quote

from fastapi import Depends, Request, Response
from pydantic import BaseModel, ConfigDict, InstanceOf, ValidationError, WithJsonSchema
from pydantic_core import from_json
from starlette.concurrency import run_in_threadpool

from termweave.errors import InputError, LimitError
from termweave.server.http import limits

JSON, FORM, MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
_FORM_FIELDS = limits.TEXTS + 100
_NAME_LENGTH = 255
_ITEM = re.compile(r"(?P<list>\w+)\[(?P<index>\d{0,6})\](?:\.(?P<dotted>\w+)|\[(?P<bracketed>\w+)\])?")


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    data: bytes


File = Annotated[InstanceOf[Upload], WithJsonSchema({"type": "string", "format": "binary"})]


class _Repeated(list[Any]):
    """All the values that a form has for one name."""


class Fields(BaseModel):
    """Unknown fields are ignored, as clients send many that mean nothing here."""

    model_config = ConfigDict(str_max_length=limits.UPLOAD_BODY)  # with any limit, pydantic checks the Unicode too
    media_types: ClassVar[Sequence[str]] = (JSON, FORM)
    size_limit: ClassVar[int] = limits.SMALL_BODY
    lists: ClassVar[Sequence[str]] = ()  # the fields that a form may repeat

    @classmethod
    def parse(cls, given: dict[str, Any]) -> Self:
        values = {}
        for name, value in _with_lists(given).items():
            if isinstance(value, _Repeated) and name not in cls.lists:
                value = value[0] if len(value) == 1 else value
                if value == "" and (field := cls.model_fields.get(name)) and not field.is_required():
                    continue  # a form's way to leave a field out
            if value is not None:
                values[name] = value
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            place = ".".join(str(step)[:40] for step in first["loc"] if "[" not in str(step))
            cause = "Input should be a file" if first["type"] == "is_instance_of" else first["msg"]
            raise InputError(cause.removeprefix("Value error, "), place or None) from None

    @classmethod
    def documented(cls) -> dict[str, Any]:
        """For a route's `openapi_extra`."""
        schema = cls.model_json_schema()
        schema = _inline(schema, schema.pop("$defs", {}))
        if not cls.media_types:
            required = schema.get("required", ())
            return {
                "parameters": [
                    {"name": name, "in": "query", "required": name in required, "schema": own}
                    for name, own in schema["properties"].items()
                ]
            }
        return {"requestBody": {"required": True, "content": {kind: {"schema": schema} for kind in cls.media_types}}}


class Query(Fields):
    media_types: ClassVar[Sequence[str]] = ()


class Uploaded(Fields):
    media_types = (MULTIPART,)
    size_limit = limits.UPLOAD_BODY

    file: File


def parsed(model: type[Fields], check_key: Callable[[Request, dict[str, Any]], Awaitable[None]] | None = None) -> Any:
    """A dependency that gives the request's fields as `model`. `check_key` may find the key among them."""

    async def parse(request: Request) -> Fields:
        request.state.size_limit = model.size_limit
        given = _form(request.scope["query_string"]) | await _read(request)
        if check_key:
            await check_key(request, given)
        if request.state.size > limits.SMALL_BODY:  # parsing it here would block the event loop
            return await run_in_threadpool(model.parse, given)
        return model.parse(given)

    return Depends(parse)


async def _read(request: Request) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind == MULTIPART:
        fields: dict[str, Any] = {}
        async with request.form(max_files=2, max_fields=_FORM_FIELDS, max_part_size=limits.GLOSSARY_BODY) as form:
            for name, part in form.multi_items():
                value = part if isinstance(part, str) else Upload(file_name(part.filename or ""), await part.read())
                fields.setdefault(name, _Repeated()).append(value)
        return fields
    if not (body := await request.body()):
        return {}
    # curl labels any body as a form, so one that starts with a brace is read as JSON too.
    if kind.endswith("json") or body.lstrip()[:1] == b"{":
        try:
            value = from_json(body.removeprefix(b"\xef\xbb\xbf"), cache_strings=False)
        except ValueError as error:
            raise InputError(f"the body is not JSON in UTF-8: {error}") from None
        if not isinstance(value, dict):
            raise InputError("the body must be a JSON object")
        return value
    return _form(body)


def _form(data: bytes) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    try:
        for name, value in parse_qsl(data.decode(), True, errors="strict", max_num_fields=_FORM_FIELDS):
            fields.setdefault(name, _Repeated()).append(value)
    except UnicodeDecodeError:
        raise InputError("the form is not in UTF-8") from None
    except ValueError:
        raise LimitError(f"the form is past the limit of {_FORM_FIELDS:,} fields") from None
    return fields


def _with_lists(given: dict[str, Any]) -> dict[str, Any]:
    """A form spells a list as `q[]` or `q[0]`, and one of objects as `dictionaries[0].entries` or `…[0][entries]`."""
    fields: dict[str, Any] = {}
    lists: dict[str, dict[tuple[int, int], Any]] = {}
    for name, values in given.items():
        if not (isinstance(values, _Repeated) and (item := _ITEM.fullmatch(name))):
            fields[name] = values
            continue
        items = lists.setdefault(item["list"], {})
        for repeat, value in enumerate(values):
            place = int(item["index"] or 0), repeat
            if not (field := item["dotted"] or item["bracketed"]):
                items[place] = value
            elif isinstance(members := items.setdefault(place, {}), dict):
                members[field] = value
    return fields | {name: [items[place] for place in sorted(items)] for name, items in lists.items()}


def _inline(schema: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inline(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inline(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {name: _inline(value, definitions) for name, value in schema.items()}


def file_name(given: str) -> str:
    """A client's name for its file tells the format and names the download. It is never a path here."""
    return "".join(filter(str.isprintable, PureWindowsPath(given).name))[-_NAME_LENGTH:]


def download(name: str, data: bytes) -> Response:
    """Always as an attachment, so that an uploaded page never runs as one of this server's."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(data, media_type="application/octet-stream", headers=headers)


DOWNLOAD: dict[int | str, dict[str, Any]] = {200: {"content": {"application/octet-stream": {}}}}
