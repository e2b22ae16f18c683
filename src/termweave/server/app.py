"""The web application: every protocol's routes, the page, health and metrics."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from termweave.errors import TermweaveError
from termweave.server.api import libre, native, native_glossaries, review
from termweave.server.api.deepl import documents, glossaries, text
from termweave.server.http import limits
from termweave.server.http.guard import RequestGuard
from termweave.server.http.keys import HEADER_KEY
from termweave.server.http.logs import log_failure
from termweave.server.http.refusals import LibreProblem, Problem, Refusal, problems, refuse
from termweave.server.service import Service, TheService

_SWEEP_SECONDS = 60
_PAGE = {file.name: file for file in Path(__file__).with_name("page").iterdir()}
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# Generated clients name their classes after the OpenAPI schemas, so those keep the names of the first release.
_SCHEMA_NAMES = {"DocumentState": "Job", "TranslationDetails": "Candidate", "DeepLLanguage": "Language"}

router = APIRouter()


@router.get("/health")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get(
    "/metrics", dependencies=[HEADER_KEY], response_class=Response, responses={200: {"content": {"text/plain": {}}}}
)
async def metrics(service: TheService) -> Response:
    """In Prometheus's format."""
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/page/{name}", include_in_schema=False)
async def page_file(name: str) -> Response:
    if name not in _PAGE:
        raise Refusal(404)
    return Response(_PAGE[name].read_bytes(), media_type=_MEDIA_TYPES.get(_PAGE[name].suffix))


@router.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
async def page() -> Response:
    return await page_file("index.html")


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        text = re.sub("|".join(_SCHEMA_NAMES), lambda name: _SCHEMA_NAMES[name[0]], json.dumps(super().openapi()))
        return dict(json.loads(text))


def create_app(service: Service, hosts: Collection[str] | None = ()) -> FastAPI:
    """`hosts` are the names that the server answers to beside loopback's; None for any."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # Every admitted request gets a thread, so it waits in the scheduler, where callers take turns.
        to_thread.current_default_thread_limiter().total_tokens = limits.REQUESTS + 1
        service.jobs.resume()
        sweeping = asyncio.create_task(_sweep(service))
        yield
        sweeping.cancel()

    app = _App(
        title="termweave",
        version=version("termweave"),
        summary="Neural machine translation that obeys your glossary",
        lifespan=lifespan,
        docs_url=None,  # these two pages load scripts from the internet
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={HTTPException: _refuse, TermweaveError: _refuse},
    )
    app.state.service = service
    app.include_router(native.router, tags=["termweave"], responses=problems(Problem))
    app.include_router(native_glossaries.router, tags=["termweave"], responses=problems(Problem))
    app.include_router(review.router, tags=["termweave"], responses=problems(Problem))
    for module in (text, glossaries, documents):
        app.include_router(module.router, tags=["DeepL"], responses=problems(Problem))
    app.include_router(libre.router, tags=["LibreTranslate"], responses=problems(LibreProblem))
    app.include_router(router, tags=["Operation"], responses=problems(Problem))
    app.add_middleware(RequestGuard, service=service, hosts=hosts)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    return refuse(request.scope["path"], error)


async def _sweep(service: Service) -> None:
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        try:
            await to_thread.run_sync(service.jobs.delete_expired)
            await to_thread.run_sync(service.store.delete_expired)
        except Exception as error:
            log_failure("deleting what has expired", error)
