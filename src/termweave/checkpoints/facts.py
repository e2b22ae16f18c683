"""What can be said of a model without loading it or using the network."""

import re
from pathlib import Path
from typing import NamedTuple

from termweave.checkpoints import hub, mozilla
from termweave.checkpoints.coverage import Pair
from termweave.checkpoints.defaults import FIREFOX, OPUS_MT
from termweave.checkpoints.families.pretrained import weight_files
from termweave.checkpoints.loading import means_firefox

# By the start of a name: a typical download in bytes, and the licence that its makers state.
_PUBLISHED = {
    f"{OPUS_MT}tc-big": (470_000_000, "CC-BY-4.0"),
    OPUS_MT: (300_000_000, "Apache-2.0 or CC-BY-4.0"),
    "google-t5/t5-": (0, "Apache-2.0"),
    "facebook/m2m100": (0, "MIT"),
    "facebook/nllb-200": (0, "CC-BY-NC-4.0"),
}
_FIREFOX = 35_000_000, mozilla.LICENCE
_LICENCE = re.compile(r"""^license: *["']?([\w.-]+)""", re.MULTILINE)


class Facts(NamedTuple):
    size: int  # in bytes: exact if it is here, and 0 if unknown
    licence: str  # empty if unknown
    is_here: bool


def facts_of(name: str, pair: Pair) -> Facts:
    """A model's own card knows its licence best."""
    size, licence = next((facts for start, facts in _PUBLISHED.items() if name.startswith(start)), (0, ""))
    size, licence = _FIREFOX if name == FIREFOX else (size, licence)
    if not (folder := _folder(name, pair)):
        return Facts(size, licence, False)
    card = folder / "README.md"
    stated = _LICENCE.search(card.read_text("utf-8", errors="replace")) if card.is_file() else None
    size = sum(path.stat().st_size for path in folder.iterdir() if path.is_file())
    return Facts(size, stated[1] if stated else licence, True)


def _folder(name: str, pair: Pair) -> Path | None:
    if means_firefox(name):
        return mozilla.cached_folder(*pair)
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    cached = hub.cached_folder(name)
    return cached if cached and weight_files(cached) else None
