"""Where the tensors lie in a file that PyTorch saved, found without PyTorch and without running pickled code."""

import pickle
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any, NamedTuple

from termweave.checkpoints.weights.tensors import StoredTensor, element_size, member_start, reading
from termweave.errors import ModelError

_OLD_LAYOUT_MAGIC = 0x1950A86A20F9469CFC6C
_STORAGE_TYPES = {
    "DoubleStorage": "F64", "FloatStorage": "F32", "HalfStorage": "F16", "BFloat16Storage": "BF16",
    "LongStorage": "I64", "IntStorage": "I32", "ShortStorage": "I16", "CharStorage": "I8",
    "ByteStorage": "U8", "BoolStorage": "BOOL",
}  # fmt: skip


class _PickledTensor(NamedTuple):
    key: str  # of its storage
    element_type: str
    first: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _IndexUnpickler(pickle.Unpickler):
    """A pickle can only call what `find_class` hands it, and this hands out nothing but makers of plain records."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        super().__init__(file)
        self.path = path
        self.element_sizes: dict[str, int] = {}  # by storage

    def find_class(self, module: str, name: str) -> Any:
        # Each is made anew, as a pickle may set attributes on what it is given.
        match module, name:
            case "collections", "OrderedDict":
                return type("StateDict", (dict,), {})
            case "torch._utils", "_rebuild_tensor" | "_rebuild_tensor_v2":
                return lambda storage, *layout: _PickledTensor(*storage, *layout[:3])
            case "torch._utils", "_rebuild_parameter":
                return lambda view, *_: view
            case "torch", _ if name in _STORAGE_TYPES:
                return _STORAGE_TYPES[name]
        raise ModelError(f"{self.path}: holds pickled code ({module}.{name}), which is never run; use plain weights")

    def persistent_load(self, pid: Any) -> tuple[str, str]:
        _, element_type, key, _device, _size, *view = pid
        if any(view):
            raise ValueError("its storages are views, as before PyTorch 0.4")
        self.element_sizes[key] = element_size(element_type)
        return key, element_type


_Layout = tuple[Mapping[str, _PickledTensor], Mapping[str, range]]  # the tensors, and the bytes of each storage


def index_pickled(path: Path) -> dict[str, StoredTensor]:
    with reading(path), path.open("rb") as file:
        zipped = file.read(4) == b"PK\x03\x04"
        file.seek(0)
        views, places = _zip_layout(file, path) if zipped else _old_layout(file, path)
        size = path.stat().st_size
        tensors = {}
        for name, (key, element_type, first, shape, strides) in views.items():
            offset = places[key].start + first * element_size(element_type)
            tensors[name] = StoredTensor(path, offset, element_type, tuple(shape), tuple(strides))
            tensors[name].check(min(places[key].stop, size))
        return tensors


def _old_layout(file: IO[bytes], path: Path) -> _Layout:
    """Five pickles, then each storage after its length."""
    if file.read(1) != pickle.PROTO:
        raise ValueError("it is not a PyTorch file")
    file.seek(0)
    magic, _version, _system = (_IndexUnpickler(file, path).load() for _ in range(3))
    if magic != _OLD_LAYOUT_MAGIC:
        raise ValueError("it is not a PyTorch file")
    unpickler = _IndexUnpickler(file, path)
    views = unpickler.load()
    places = {}
    for key in _IndexUnpickler(file, path).load():
        if len(count := file.read(8)) < 8:
            raise ValueError("it is cut short")
        start = file.tell()
        places[key] = range(start, start + int.from_bytes(count, "little") * unpickler.element_sizes[key])
        file.seek(places[key].stop)
    return views, places


def _zip_layout(file: IO[bytes], path: Path) -> _Layout:
    """One pickle, and each storage as an uncompressed member."""
    with zipfile.ZipFile(file) as archive:
        members = {member.filename.partition("/")[2]: member for member in archive.infolist()}
        if any(member.compress_type != zipfile.ZIP_STORED for member in members.values()):
            raise ValueError("it was compressed after PyTorch saved it")
        if "byteorder" in members and archive.read(members["byteorder"]) != b"little":
            raise ModelError(f"{path}: holds big-endian numbers; save it again as safetensors")
        with archive.open(members["data.pkl"]) as pickled:
            views = _IndexUnpickler(pickled, path).load()
    places = {}
    for name, member in members.items():
        start = member_start(file, member)
        places[name.removeprefix("data/")] = range(start, start + member.file_size)
    return views, places
