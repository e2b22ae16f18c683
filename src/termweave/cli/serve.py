"""`termweave serve`."""

import logging
import signal
from contextlib import suppress
from contextvars import Context
from pathlib import Path
from typing import Annotated

from typer import Option

from termweave.cli import options
from termweave.cli.options import Device, Encoding, Precision, Threads, announce
from termweave.errors import InputError
from termweave.files import user_folder

_DEFAULT_MODEL = "en-de="
_MODEL = "Serve all its pairs, or only the one named. A pair alone (en-fr=) takes its default model; en-de by default."
_VIA = "Also serve the pairs that two of the models make through this language."
_GLOSSARY = "Obeyed in every request, for the pairs that it has or the one named."
_KEY = "Clients must send one of these. Others on this machine can read a command line, so prefer the variable."


def command(
    model: Annotated[list[str] | None, Option(metavar="[en-de=]NAME", help=_MODEL)] = None,
    via: Annotated[str | None, Option(metavar="LANG", help=_VIA)] = None,
    glossary: Annotated[list[str] | None, Option(metavar="[en-de=]FILE", help=_GLOSSARY)] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs an API key.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 5000,
    encoding: Encoding = None,
    data: Annotated[Path | None, Option(metavar="DIR", help="Where to keep glossaries and uploads.")] = None,
    api_key: Annotated[list[str] | None, Option(metavar="KEY", envvar="TERMWEAVE_API_KEY", help=_KEY)] = None,
    no_api_key: Annotated[bool, Option("--no-api-key", help="Let other machines in without a key.")] = False,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Answer to this Host header too, as behind a proxy.")
    ] = None,
    precision: Precision = "int8",
    device: Device = "cpu",
    threads: Threads = None,
    endpoint: options.EndpointUrl = None,
    prompt: options.PromptFile = None,
    parallel: options.Parallel = None,
    timeout: options.Timeout = None,
) -> None:
    """Serve DeepL's and LibreTranslate's APIs, and a page for people."""
    from termweave.server.catalogue import Catalogue, split_pair
    from termweave.server.http.logs import log
    from termweave.server.running import Server, bind, warm_up
    from termweave.server.service import Service
    from termweave.server.storage.database import Database

    keys = api_key or []
    if not all(key and key.isascii() and key.isprintable() and " " not in key for key in keys):
        raise InputError("an API key must be of ASCII letters, digits or signs, without spaces")
    if keys and no_api_key:
        raise InputError("--no-api-key contradicts the key in --api-key or TERMWEAVE_API_KEY")
    server = options.endpoint_of(endpoint, prompt, parallel, timeout)
    with bind(host, port, open_to_others=bool(keys) or no_api_key) as listener, suppress(KeyboardInterrupt):
        database = Database(data or user_folder("data"))
        models = model or [_DEFAULT_MODEL]
        for pair, name in map(split_pair, models):
            if pair and not (name or server):
                announce(*pair)
        catalogue = Catalogue(models, via, precision=precision, device=device, threads=threads, endpoint=server)
        _start_log(log)
        service = Service(catalogue, database, glossary or [], keys)
        # uvicorn raises the signal again once it has stopped, and that is no failure.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        warm_up(service)
        # In a new context, as --encoding is for the files above and says nothing of clients' uploads.
        Context().run(Server(service, listener, allow_host or []).serve_until_stopped)


def _start_log(log: logging.Logger) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    log.setLevel(logging.INFO)
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes bytes of a malformed body
