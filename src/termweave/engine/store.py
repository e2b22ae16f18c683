"""Prepared arrays in the cache: one file, mapped into memory, so that threads and processes share one copy."""

import json
import math
import mmap
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from termweave.files import cache_folder, write_atomically
from termweave.progress import shown_progress

Named = tuple[str, NDArray[Any]]
Arrays = dict[str, NDArray[Any]]
FORMAT_VERSION = 4  # raise it when the layout or the preparation changes; older files are then not used
_ALIGNMENT = 64  # a cache line, and the widest vector
_INTACT = 0x2144DF1C  # the CRC-32 of any bytes followed by their own CRC-32


def in_memory(arrays: Iterable[Named]) -> Arrays:
    return {name: np.ascontiguousarray(array) for name, array in arrays}


def cached(folder: str, key: str, prepare: Callable[[], Iterable[Named]], title: str) -> Arrays:
    path = cache_folder(folder) / f"{key}.v{FORMAT_VERSION}"
    try:
        return _read(path)
    except (FileNotFoundError, ValueError):  # a damaged file is made again
        with shown_progress(f"{title}, for the first use only"):
            _write(path, prepare())
        return _read(path)


def _write(path: Path, arrays: Iterable[Named]) -> None:
    """The arrays, their index as JSON, the index's length, and the CRC-32 of the file's name and all that."""

    def parts(file: BinaryIO) -> Iterator[bytes | memoryview]:
        index = {}
        for name, array in arrays:
            yield bytes(-file.tell() % _ALIGNMENT)
            index[name] = (array.dtype.str, array.shape, file.tell())
            yield np.ascontiguousarray(array).data
        listing = json.dumps(index).encode()
        yield listing + len(listing).to_bytes(4, "little")

    with write_atomically(path) as file:
        checksum = zlib.crc32(path.name.encode())
        for part in parts(file):
            file.write(part)
            checksum = zlib.crc32(part, checksum)
        file.write(checksum.to_bytes(4, "little"))


def _read(path: Path) -> Arrays:
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        # Read in pieces, and not through the map, so that pages which are never needed don't stay in memory.
        checksum = zlib.crc32(path.name.encode())
        while piece := file.read(1 << 18):
            checksum = zlib.crc32(piece, checksum)
    if checksum != _INTACT:
        raise ValueError(f"{path} is damaged")
    length = int.from_bytes(content[-8:-4], "little")
    return {
        name: np.frombuffer(content, kind, math.prod(shape), offset).reshape(shape)
        for name, (kind, shape, offset) in json.loads(content[-8 - length : -8]).items()
    }
