"""From a folder, a Hugging Face name or "firefox" to a `Checkpoint`."""

import os
from pathlib import Path
from types import ModuleType

from termweave.checkpoints import hub, mozilla
from termweave.checkpoints.checkpoint import Checkpoint
from termweave.checkpoints.families import firefox, m2m100, marian, t5
from termweave.checkpoints.families.pretrained import Pretrained, read_json, weight_files
from termweave.checkpoints.folder import MANIFEST, read_folder
from termweave.checkpoints.weights.tensors import reading
from termweave.errors import ModelError
from termweave.files import StrPath

# By the model_type in config.json. Each module has `load`, and `NEEDED_FILES`: groups of which one file must exist.
_FAMILIES = {"t5": t5, "marian": marian, "m2m_100": m2m100}


def load_checkpoint(name_or_folder: StrPath, pair: tuple[str, str] | None = None) -> Checkpoint:
    """Reads no weights, and uses the network only for a model that has not been downloaded yet."""
    name = os.fspath(name_or_folder)
    folder = Path(name).expanduser()
    if means_firefox(name_or_folder):
        if pair is None:
            raise ModelError(f"{name} stands for one model for each pair, so both languages must be named")
        folder = mozilla.cached_folder(*pair) or mozilla.download(*pair)
    elif not name or not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        if os.path.exists(folder) or not isinstance(name_or_folder, str) or not hub.is_name(name):  # noqa: PTH110
            raise ModelError(f"the model {name!r} is neither a folder nor a Hugging Face name")
        folder = _hub_folder(name)
    if (index := _index_of(folder)) is None:
        raise ModelError(f"{name}: holds no model: it has neither model.json nor config.json, nor Marian's weights")
    with reading(index):
        if index == folder:
            checkpoint = firefox.load(name, folder, pair)
        else:
            checkpoint = (read_folder if index.name == MANIFEST else _read_pretrained)(name, folder)
        checkpoint.check()
    return checkpoint


def means_firefox(name: StrPath) -> bool:
    """A folder of that name wins only if it holds a model: a localiser may well have one with Firefox's strings."""
    return name == mozilla.NAME and not (Path(name).is_dir() and _index_of(Path(name)))


def _index_of(folder: Path) -> Path | None:
    """The file that says what a folder's model is. Marian's files have none, and the folder stands for it."""
    named = (folder / name for name in (MANIFEST, "config.json") if (folder / name).is_file())
    return next(named, None) or (folder if firefox.holds_model(folder) else None)


def _read_pretrained(name: str, folder: Path) -> Checkpoint:
    if missing := _missing_file(name, folder):
        raise ModelError(f"{name}: has no {missing}")
    checkpoint: Checkpoint = _family(name, folder).load(Pretrained(name, folder))
    return checkpoint


def _hub_folder(name: str) -> Path:
    cached = hub.cached_folder(name)
    if cached and (cached / "config.json").is_file() and weight_files(cached) and not _missing_file(name, cached):
        return cached
    return hub.download(name, lambda folder: _family(name, folder).NEEDED_FILES)


def _family(name: str, folder: Path) -> ModuleType:
    kind = str(read_json(folder / "config.json").get("model_type"))
    if kind not in _FAMILIES:
        raise ModelError(f"{name}: is a model of type {kind}; termweave reads Marian, T5, M2M100 and NLLB models")
    return _FAMILIES[kind]


def _missing_file(name: str, folder: Path) -> str | None:
    groups = _family(name, folder).NEEDED_FILES
    return next((group[0] for group in groups if not any((folder / file).is_file() for file in group)), None)
