"""Starts Ray on this machine, or joins a cluster."""

import logging
import os
import secrets
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from warnings import warn

from termweave.errors import InputError, MissingExtraError

if TYPE_CHECKING:
    from termweave.bulk.ray_pool import RayPool

LOCAL = "local"
_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run`, Ray would copy the current folder to every node
}
_PATIENCE = 10  # seconds, for a cluster's head to take a connection


def check_address(address: str) -> None:
    """Ray itself tries a wrong address for many minutes."""
    if not all(map(find_spec, ("ray", "pyarrow", "pandas"))):
        raise MissingExtraError('--ray needs Ray Data: install the "ray" extra with pip install ".[ray]"')
    if address in (LOCAL, "auto"):
        return
    try:
        head = urlsplit(f"//{address}")
        if "/" in address or not (head.hostname and head.port):
            raise ValueError
        socket.create_connection((head.hostname, head.port), _PATIENCE).close()
    except ValueError as error:
        raise InputError(
            "--ray takes local, auto, or the HOST:PORT of a cluster that this machine is a node of"
        ) from error
    except OSError as error:
        raise InputError(f"no Ray cluster answers at {address}: {error.strerror or error}") from error


@contextmanager
def private_cluster() -> Iterator[None]:
    """A cluster that is started in this block listens on loopback, needs a token, and contacts no other machine.

    Even without the dashboard and with usage statistics off, Ray's API server asks the metadata addresses of three
    clouds where it runs. No setting stops that, and Ray Data doesn't need that server, so it is not started.
    Nor are the autoscaler and the relay of logs, which would only slow the start.
    """
    from unittest.mock import DEFAULT, patch  # slow to import

    assert "ray" not in sys.modules, "Ray reads its settings as it is imported"
    os.environ |= _SETTINGS | {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps Ray to loopback
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    unstarted: dict[str, Any] = dict.fromkeys(("start_api_server", "start_monitor", "start_log_monitor"), DEFAULT)
    with patch.multiple("ray._private.node.Node", **unstarted):
        yield


@contextmanager
def connected(address: str, device: str, most_workers: int | None) -> Iterator["RayPool"]:
    os.environ |= _SETTINGS
    with private_cluster() if address == LOCAL else nullcontext():
        import ray

        # Where Ray finds a TPU, it asks Google's metadata address about it.
        own = {"num_cpus": most_workers, "resources": {"TPU": 0}, "include_dashboard": False}
        # Otherwise workers import from the current folder first, and a user's "regex.py" would run.
        job = ray.job_config.JobConfig(_client_job=True)
        on_termination = signal.getsignal(signal.SIGTERM)
        try:
            options = own if address == LOCAL else {}
            ray.init(address, job_config=job, logging_level=logging.ERROR, log_to_driver=False, **options)
        except Exception as error:  # Ray raises this very class when a node fails to start
            raise InputError(f"--ray {address}: {' '.join(str(error).split())}") from error
    try:
        signal.signal(signal.SIGTERM, on_termination)
        from termweave.bulk.ray_pool import RayPool

        pool = RayPool("GPU" if device == "cuda" else "CPU", most_workers)
        if not pool.available():
            if address == LOCAL:
                raise InputError(f"--ray local finds no {pool.resource} on this machine")
            warn(f"the cluster has no {pool.resource} yet; the job waits for a node with one", stacklevel=1)
        yield pool
    finally:
        ray.shutdown()
