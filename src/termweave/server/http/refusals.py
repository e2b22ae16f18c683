"""Errors, in the shape that each protocol's clients expect."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from termweave.errors import LimitError, TermweaveError

_LIBRE_ROUTES = frozenset({"translate", "languages", "detect", "translate_file", "download_file"})


class Refusal(HTTPException):
    """A request that is turned down, with a status of its own."""


class Problem(BaseModel):
    message: str


class LibreProblem(BaseModel):
    error: str


def problems(model: type[BaseModel]) -> dict[int | str, dict[str, Any]]:
    """For a router's `responses`."""
    return {"4XX": {"model": model, "description": "The request is refused, for the reason given."}}


def refuse(path: str, status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    if path.strip("/").partition("/")[0] in _LIBRE_ROUTES:
        return JSONResponse({"error": message}, 400 if status == 413 else status, headers)
    return JSONResponse({"message": message}, status, headers)


def explain(path: str, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return refuse(path, error.status_code, error.detail, error.headers)
    assert isinstance(error, TermweaveError)
    return refuse(path, 413 if isinstance(error, LimitError) else 400, str(error))
