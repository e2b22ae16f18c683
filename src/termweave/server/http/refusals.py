"""Errors, in the shape that each protocol's clients expect."""

import re
from typing import Any

from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from termweave.errors import EndpointError, LimitError

_LIBRE_ROUTES = frozenset({"translate", "languages", "detect", "translate_file", "download_file", "suggest"})
_OPTION_ADVICE = re.compile(r'; (?:\w++ ){0,8}--[a-z][^;"]*+\Z')


class Refusal(HTTPException):
    """A request that is turned down, with a status of its own."""


class Problem(BaseModel):
    message: str


class LibreProblem(BaseModel):
    error: str


def problems(model: type[BaseModel]) -> dict[int | str, dict[str, Any]]:
    """For a router's `responses`."""
    return {"4XX": {"model": model, "description": "The request is refused, for the reason given."}}


def without_options(message: str) -> str:
    """Advice on the command line's options is no use to a client."""
    return _OPTION_ADVICE.sub("", message)


def refuse(path: str, error: Exception) -> JSONResponse:
    """The answer to a `Refusal`, or to a `TermweaveError`, which is the client's fault unless it is an endpoint's."""
    if isinstance(error, EndpointError):
        error = Refusal(502, str(error))
    elif not isinstance(error, HTTPException):
        error = Refusal(413 if isinstance(error, LimitError) else 400, without_options(str(error)))
    status = error.status_code
    if path.strip("/").partition("/")[0] in _LIBRE_ROUTES:
        return JSONResponse({"error": error.detail}, 400 if status == 413 else status, error.headers)
    return JSONResponse({"message": error.detail}, status, error.headers)
