"""Listening, warming up and stopping."""

import ipaddress
import socket
import threading
import time
from collections.abc import Collection

import uvicorn

from termweave.errors import InputError
from termweave.glossary.glossary import Glossary
from termweave.server.app import create_app
from termweave.server.catalogue import FEW_PAIRS, Pair
from termweave.server.detection import detect
from termweave.server.http import limits
from termweave.server.http.logs import log, log_failure
from termweave.server.service import Service


def bind(host: str, port: int, open_to_others: bool) -> socket.socket:
    """Takes the address without listening yet, so that a wrong one is known before models are loaded."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (open_to_others or ipaddress.ip_address(address[0]).is_loopback):
            raise InputError(
                f"other machines can reach {host}: set TERMWEAVE_API_KEY or --api-key, or go without by --no-api-key"
            )
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        raise InputError(f"can't listen on {host} port {port}: {getattr(error, 'strerror', error)}") from error
    return listener


class Server(uvicorn.Server):
    def __init__(self, service: Service, listener: socket.socket, hosts: Collection[str] = ()) -> None:
        """`hosts` are names to answer to. Without any, a server that other machines can reach answers to all."""
        address, port = listener.getsockname()[:2]
        self.url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        self._service, self._listener = service, listener
        checked = hosts or ipaddress.ip_address(address).is_loopback
        config = uvicorn.Config(
            create_app(service, hosts if checked else None),
            ws="none",
            log_config=None,
            access_log=False,  # it would show queries, which may hold keys and texts
            server_header=False,
            timeout_keep_alive=75,  # longer than a proxy's usual minute: a request sent as we hang up is lost
            timeout_graceful_shutdown=limits.SHUTDOWN_SECONDS,
        )
        super().__init__(config)

    def serve_until_stopped(self) -> None:
        try:
            self._listener.listen()
        except OSError as error:  # another server took the port while the models were loading
            raise InputError(f"can't listen on {self.url}: {error.strerror}") from error
        self.run([self._listener])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        log.info("Serving %s at %s", self._service.catalogue, self.url)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("Stopping, once the work in flight is done")
        deadline = time.monotonic() + limits.SHUTDOWN_SECONDS
        await super().shutdown(sockets)
        self._service.jobs.stop(0 if self.force_exit else deadline - time.monotonic())


def warm_up(service: Service) -> None:
    """Prepare the first pair now, and a few more in the background, so that no client's first request times out."""
    first, *others = service.catalogue.pairs
    _warm_up(service, first)
    detect(["a"], first)

    def warm_up_others() -> None:
        try:
            for pair in others:
                _warm_up(service, pair)
        except Exception as error:
            log_failure("preparing a language pair", error)

    if len(others) < FEW_PAIRS:
        threading.Thread(target=warm_up_others, name="termweave-warm-up", daemon=True).start()


def _warm_up(service: Service, pair: Pair) -> None:
    service.catalogue.translator(pair).translate(["The tables are ready."], Glossary({"table": "Tafel"}))
