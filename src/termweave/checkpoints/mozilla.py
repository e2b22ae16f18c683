"""Firefox's models, downloaded once from the list that Mozilla publishes (`db/updater.py` in mozilla/translations)."""

import gzip
import hashlib
import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from termweave.checkpoints.coverage import Pair, closest, language
from termweave.checkpoints.families.firefox import METADATA, languages_of
from termweave.checkpoints.hub import DownloadError
from termweave.files import cache_folder
from termweave.progress import shown_progress

NAME = "firefox"
LICENCE = "MPL-2.0"
_LIST = "https://storage.googleapis.com/moz-fx-translations-data--303e-prod-translations-data/db/models.json"
# The list's name for each file, and ours. The weights come last, as a fault elsewhere shows sooner.
_FILES = {
    "vocab": "vocab.spm",
    "srcVocab": "srcvocab.spm",
    "trgVocab": "trgvocab.spm",
    "lexicalShortlist": "lex.s2t.bin",
    "model": "model.bin",
}
_TIMEOUT = 60  # seconds of silence
_LARGEST_FILE = 1 << 30  # unpacked; the largest real one has 60 MB


def cached_folder(source: str, target: str) -> Path | None:
    """Only if no file of it has been deleted, and the weights have their listed size."""
    folder = _folder_for((source, target))
    with suppress(OSError, ValueError, KeyError, TypeError):
        listed = json.loads((folder / METADATA).read_bytes())["files"]
        sizes = {role: (folder / name).stat().st_size for role, name in _FILES.items() if role in listed}
        if sizes["model"] == listed["model"]["uncompressedSize"]:
            return folder
    return None


def download(source: str, target: str) -> Path:
    """The pair's folder, which appears only once all its files are there and checked."""
    pair, address = (_variety(source), _variety(target)), os.environ.get("TERMWEAVE_FIREFOX_LIST") or _LIST
    with _fetching(address) as response:
        listing = json.loads(response.read(_LARGEST_FILE))
        if (entry := _choose(listing["models"], pair)) is None:
            raise DownloadError(NAME, f"Mozilla has released no model for {source} to {target}")
        base, listed = listing["baseUrl"].rstrip("/"), entry["files"]
        addresses = {role: f"{base}/{quote(listed[role]['path'])}" for role in _FILES if role in listed}
        digest, size = listed["model"]["uncompressedHash"].lower(), int(listed["model"]["uncompressedSize"])
        if "vocab" not in listed and not {"srcVocab", "trgVocab"} <= listed.keys():
            raise KeyError("vocab")
    folder = _folder_for(pair)
    with tempfile.TemporaryDirectory(suffix=".part", dir=folder.parent) as scratch:
        (draft := Path(scratch, folder.name)).mkdir()
        title = f"Downloading Firefox's model for {source} to {target} ({size / 1e6:.0f} MB, {LICENCE})"
        with shown_progress(title, logged=True) as report:
            for role, address in addresses.items():
                for done in _save(address, draft / _FILES[role], digest if role == "model" else None):
                    report(done if role == "model" else 0, size)
        (draft / METADATA).write_text(json.dumps(entry, indent=2), "utf-8")
        if not cached_folder(*pair):  # else another process was quicker
            shutil.rmtree(folder, ignore_errors=True)
            try:
                draft.rename(folder)
            except OSError as error:
                if not cached_folder(*pair):
                    raise DownloadError(NAME, f"{folder} can't be written ({error.strerror})") from error
    return folder


def _variety(tag: str) -> str:
    """Regions share a model. The two scripts of Chinese don't."""
    return closest(tag, ["zh", "zh-Hant"]) or language(tag)


def _folder_for(pair: Pair) -> Path:
    return cache_folder(NAME) / "_".join(map(_variety, pair))


def _choose(models: Mapping[str, list[dict[str, Any]]], pair: Pair) -> dict[str, Any] | None:
    """Of the pair's released models: one made for just these languages, then the largest, which is the best."""

    def varieties(entry: Mapping[str, Any]) -> list[list[str]]:
        return [list(map(_variety, languages_of(entry[key]))) for key in ("sourceLanguage", "targetLanguage")]

    released = (
        entry
        for entries in models.values()
        for entry in entries
        if (entry.get("releaseStatus") or "").startswith("Release")  # also "Release Desktop" and "Release Android"
    )
    fitting = [entry for entry in released if all(map(list.__contains__, varieties(entry), pair))]
    return max(
        fitting,
        key=lambda entry: (-sum(map(len, varieties(entry))), entry["files"]["model"]["uncompressedSize"]),
        default=None,
    )


def _save(address: str, path: Path, digest: str | None) -> Iterator[int]:
    """Unpacks a file as it comes, and yields its size so far. Those without a hash still have gzip's checksum."""
    found = hashlib.sha256()
    with _fetching(address) as response, gzip.open(response) as content, path.open("wb") as file:
        while block := content.read(1 << 18):
            file.write(block)
            found.update(block)
            if file.tell() > _LARGEST_FILE:
                raise ValueError(f"it has more than {_LARGEST_FILE >> 20:,} MB")
            yield file.tell()
        if not file.tell():
            raise ValueError("it is empty")
        if digest and found.hexdigest() != digest:
            raise ValueError("its SHA-256 is not the listed one")
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _fetching(address: str) -> Iterator[IO[bytes]]:
    """The response. Whatever goes wrong with it or its content becomes one error."""
    from http.client import HTTPException
    from urllib.error import HTTPError, URLError
    from urllib.request import urlopen

    try:
        with urlopen(address, timeout=_TIMEOUT) as response:
            yield response
    except HTTPError as error:
        raise DownloadError(NAME, f"{address} answered with status {error.code}") from error
    except URLError as error:
        raise DownloadError(NAME, f"{address} can't be reached ({error.reason})") from error
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DownloadError(NAME, f"{address} is damaged ({cause})") from error
    except (OSError, HTTPException) as error:
        raise DownloadError(NAME, f"{address} couldn't be saved ({error})") from error
