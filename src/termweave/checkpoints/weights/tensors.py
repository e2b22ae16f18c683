"""Tensors on disk, read one at a time so that a model is never whole in memory."""

import json
import math
import struct
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from termweave.errors import ModelError, TermweaveError

# By their safetensors names. NumPy has no bfloat16, which is the upper half of a float32.
ELEMENT_TYPES = {
    "F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2",
    "I64": "<i8", "I32": "<i4", "I16": "<i2", "I8": "i1", "U8": "u1", "BOOL": "?",
}  # fmt: skip
_HEADER_LIMIT = 100_000_000  # the format's own


def element_size(element_type: str) -> int:
    return np.dtype(ELEMENT_TYPES[element_type]).itemsize


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Turn whatever a damaged file makes its parser raise into one clear error."""
    try:
        yield
    except TermweaveError:
        raise
    except OSError as error:
        if error.strerror is None:  # gzip's
            raise ModelError(f"{path}: is damaged ({error}); copy or download it again") from error
        raise ModelError(f"{path}: can't be read: {error.strerror}") from error
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0][:120]
        raise ModelError(f"{path}: is damaged ({cause or type(error).__name__}); copy or download it again") from error


@dataclass(frozen=True, slots=True)
class StoredTensor:
    path: Path
    offset: int  # in bytes
    element_type: str
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None = None  # in elements; None means row by row
    multiplier: float | None = None  # of quantised weights, which are the stored whole numbers divided by this

    @property
    def extent(self) -> int:
        """How many elements lie between its first and its last, inclusive."""
        if self.strides is None or 0 in self.shape:
            return math.prod(self.shape)
        return 1 + sum((size - 1) * stride for size, stride in zip(self.shape, self.strides, strict=True))

    def check(self, end: int) -> None:
        """Refuse a tensor that doesn't lie before byte `end`."""
        numbers = self.offset, *self.shape, *(self.strides or ())
        if any(type(number) is not int or number < 0 for number in numbers) or math.prod(self.shape) > self.extent:
            raise ValueError("a tensor has an impossible layout")
        if self.offset + self.extent * element_size(self.element_type) > end:
            raise ValueError("it is cut short")

    def read(self) -> NDArray[Any]:
        """The values, with every floating-point type as float32."""
        with reading(self.path):
            values = np.fromfile(self.path, ELEMENT_TYPES[self.element_type], self.extent, offset=self.offset)
            if values.size < self.extent:
                raise ValueError("it is cut short")
            if self.multiplier:
                values = values * np.float32(1 / self.multiplier)
            elif self.element_type == "BF16":
                values = np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
            elif values.dtype.kind == "f":
                values = values.astype(np.float32, copy=False)
            if not np.isfinite(values).all():
                raise ValueError("a weight is not a finite number")
        if self.strides is None:
            return values.reshape(self.shape)
        strides = [stride * values.itemsize for stride in self.strides]
        return np.asarray(np.lib.stride_tricks.as_strided(values, self.shape, strides), order="C")


class LazyTensors(Mapping[str, NDArray[Any]]):
    """Reads a tensor when asked, and keeps none. Names for one stored tensor give one array while it is in use."""

    def __init__(self, stored: Mapping[str, StoredTensor]) -> None:
        self._stored = stored
        self._in_use: WeakValueDictionary[StoredTensor, NDArray[Any]] = WeakValueDictionary()

    def __getitem__(self, name: str) -> NDArray[Any]:
        tensor = self._stored[name]
        if (values := self._in_use.get(tensor)) is None:
            values = self._in_use[tensor] = tensor.read()
        return values

    def __contains__(self, name: object) -> bool:
        return name in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)


def member_start(file: IO[bytes], member: zipfile.ZipInfo) -> int:
    """Where a zip member's data starts: after a header of its own, whose length the archive's index doesn't give."""
    file.seek(member.header_offset + 26)
    return member.header_offset + 30 + int(sum(struct.unpack("<HH", file.read(4))))


def index_safetensors(path: Path) -> dict[str, StoredTensor]:
    # The safetensors library can't give NumPy a bfloat16, and its memory map would count the whole file as resident.
    with reading(path), path.open("rb") as file:
        size = path.stat().st_size
        header_size = int.from_bytes(file.read(8), "little")
        if not 0 < header_size <= min(size - 8, _HEADER_LIMIT):
            raise ValueError("it is not a safetensors file")
        header = json.loads(file.read(header_size))
        header.pop("__metadata__", None)
        tensors = {}
        for name, entry in header.items():
            if entry["dtype"] not in ELEMENT_TYPES:
                raise ModelError(f"{path}: holds {entry['dtype']} numbers; use float32, float16 or bfloat16 weights")
            start, end = (8 + header_size + offset for offset in entry["data_offsets"])
            tensors[name] = StoredTensor(path, start, entry["dtype"], tuple(entry["shape"]))
            tensors[name].check(min(end, size) if start >= 8 + header_size else 0)
        return tensors
