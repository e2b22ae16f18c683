"""Marian's own weight files: its binary format (`src/common/binary.cpp`), and NumPy's .npz."""

import math
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from numpy.lib import format as npy

from termweave.checkpoints.weights.tensors import StoredTensor, member_start, reading
from termweave.errors import ModelError

_VERSION = 1
_PLAIN_TYPES = {0x404: "F32", 0x402: "F16", 0x101: "I8"}
_INTGEMM8 = (0x4101, 0x10001)  # in the fork that Firefox uses, and in Marian itself
_NUMPY_TYPES = {"<f4": "F32", "<f2": "F16", "|i1": "I8"}
_ACTIVATION_SCALE = "_QuantMultA"  # not needed: the engine scales each row of activations by itself


def index_marian(path: Path) -> dict[str, StoredTensor]:
    """Each tensor in the shape that Marian computes with. The settings are the bytes of "special:model.yml"."""
    with reading(path), path.open("rb") as file:
        size, is_zip = path.stat().st_size, file.read(2) == b"PK"
        file.seek(0)
        return dict((_npz_tensors if is_zip else _binary_tensors)(file, path, size))


def _binary_tensors(file: IO[bytes], path: Path, size: int) -> Iterator[tuple[str, StoredTensor]]:
    """The file has all items' headers, then their names, their shapes, some padding, and their data."""

    def take(count: int, kind: str) -> tuple[Any, ...]:
        if (length := count * struct.calcsize(f"<{kind}")) > size - file.tell():
            raise ValueError("it is cut short")
        return struct.unpack(f"<{count}{kind}", file.read(length))

    version, count = take(2, "Q")
    if version != _VERSION:
        raise ValueError("it is not a Marian model")
    headers = take(4 * count, "Q")
    names = [take(length, "s")[0].rstrip(b"\0").decode() for length in headers[0::4]]
    shapes = [take(rank, "i") for rank in headers[2::4]]
    end = take(1, "Q")[0] + file.tell()
    for name, kind, shape, length in zip(names, headers[1::4], shapes, headers[3::4], strict=True):
        start, end = end, end + length
        if name.endswith(_ACTIVATION_SCALE):
            continue
        if kind in _INTGEMM8:
            # All matrices but the embeddings are stored transposed. The multiplier follows the bytes.
            strides = None if "Wemb" in name else (1, shape[0])
            StoredTensor(path, start, "I8", shape, strides).check(min(end, size) - 4)
            file.seek(start + math.prod(shape))
            if not 0 < (multiplier := take(1, "f")[0]) < math.inf:
                raise ValueError(f"{name} has the multiplier {multiplier}")
            yield name, StoredTensor(path, start, "I8", shape, strides, multiplier)
        elif kind in _PLAIN_TYPES:
            (tensor := StoredTensor(path, start, _PLAIN_TYPES[kind], shape)).check(min(end, size))
            yield name, tensor
        else:
            raise ModelError(f"{path}: holds numbers of Marian's type {kind:#x}; use float32 or intgemm8 weights")


def _npz_tensors(file: IO[bytes], path: Path, size: int) -> Iterator[tuple[str, StoredTensor]]:
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
    for member in members:
        if member.compress_type != zipfile.ZIP_STORED:
            raise ModelError(f"{path}: is compressed; save it again with numpy.savez")
        file.seek(start := member_start(file, member))
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, by_column, kind = read_header(file)
        if member.filename.endswith(f"{_ACTIVATION_SCALE}.npy"):
            continue
        if kind.str not in _NUMPY_TYPES:
            raise ModelError(f"{path}: holds {kind} numbers; use float32 or intgemm8 weights")
        tensor = StoredTensor(path, file.tell(), _NUMPY_TYPES[kind.str], shape, (1, shape[0]) if by_column else None)
        tensor.check(min(start + member.file_size, size))
        yield member.filename.removesuffix(".npy"), tensor
