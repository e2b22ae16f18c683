"""Prepared arrays in the cache: one file, mapped into memory, so that threads and processes share one copy."""

import json
import math
import mmap
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from termweave.engine.packing import Named
from termweave.files import cache_folder, write_atomically

Arrays = dict[str, NDArray[Any]]
FORMAT_VERSION = 2  # raise it when the layout or the preparation changes; older files are then not used
_ALIGNMENT = 64  # a cache line, and the widest vector


def in_memory(arrays: Iterable[Named]) -> Arrays:
    return {name: np.ascontiguousarray(array) for name, array in arrays}


def cached(key: str, prepare: Callable[[], Iterable[Named]]) -> Arrays:
    path = cache_folder("engines") / f"{key}.v{FORMAT_VERSION}"
    try:
        return _read(path)
    except (FileNotFoundError, ValueError):  # a damaged file is made again
        _write(path, prepare())
        return _read(path)


def _write(path: Path, arrays: Iterable[Named]) -> None:
    """The arrays, then their index as JSON, then the index's length."""
    index = {}
    with write_atomically(path) as file:
        for name, array in arrays:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            index[name] = (array.dtype.str, array.shape, file.tell())
            file.write(np.ascontiguousarray(array).data)
        listing = json.dumps(index).encode()
        file.write(listing + len(listing).to_bytes(8, "little"))


def _read(path: Path) -> Arrays:
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    length = int.from_bytes(content[-8:], "little")
    return {
        name: np.frombuffer(content, kind, math.prod(shape), offset).reshape(shape)
        for name, (kind, shape, offset) in json.loads(content[-8 - length : -8]).items()
    }
