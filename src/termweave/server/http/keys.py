"""Where each protocol carries its API key."""

from typing import Annotated, Any

from fastapi import Depends, Request, Security
from fastapi.security import APIKeyHeader

from termweave.server.http.bodies import Fields, parsed
from termweave.server.service import TheService

_HEADER = APIKeyHeader(name="Authorization", description='"DeepL-Auth-Key KEY" or "Bearer KEY"', auto_error=False)


def _from_header(header: str | None) -> str:
    scheme, _, key = (header or "").partition(" ")
    return key.strip() if scheme.lower() in ("deepl-auth-key", "bearer") else ""


async def _check_header(service: TheService, header: Annotated[str | None, Security(_HEADER)]) -> None:
    service.check_key(_from_header(header))


HEADER_KEY = Depends(_check_header)


def with_key(model: type[Fields], field: str, missing_status: int = 403) -> Any:
    """As `parsed`, for a request whose key may be one of its fields."""

    async def check(request: Request, given: dict[str, Any]) -> None:
        key = given.get(field)
        key = key[0] if isinstance(key, list) and key else key
        key = key if isinstance(key, str) else None
        request.app.state.service.check_key(_from_header(request.headers.get("authorization")) or key, missing_status)

    return parsed(model, check)
