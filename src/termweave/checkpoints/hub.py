"""Models by their Hugging Face names. The client is imported only to download, as that takes 0.2 s."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from termweave.checkpoints.families.pretrained import WEIGHT_FILES, shard_names
from termweave.errors import ModelError

_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
# Small files that a loader reads if the model has them.
_OPTIONAL_FILES = ("tokenizer_config.json", "special_tokens_map.json", "vocab.json", "target_vocab.json", "README.md")


class DownloadError(ModelError):
    def __init__(self, name: str, cause: str) -> None:
        self.cause = cause
        super().__init__(f"the model {name} is not a folder here, and can't be downloaded: {cause}")


def is_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None


def cached_folder(name: str) -> Path | None:
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    try:
        return repository / "snapshots" / (repository / "refs" / "main").read_text().strip()
    except OSError:
        return None


def download(name: str, needed_files: Callable[[Path], Iterable[Iterable[str]]]) -> Path:
    """Fetch the configuration, one file of each group that `needed_files` names on seeing it, and the weights."""
    from huggingface_hub import hf_hub_download, list_repo_files

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(name, file))

    try:
        offered = set(list_repo_files(name))
        if "config.json" not in offered:
            raise ModelError(f"{name}: has no config.json, so it is not a model in the format of transformers")
        folder = fetch("config.json").parent
        # The weights come last, so a cache that has them has the rest.
        for choices in [*needed_files(folder), *([file] for file in _OPTIONAL_FILES), WEIGHT_FILES]:
            if file := next((file for file in choices if file in offered), None):
                path = fetch(file)
                for shard in shard_names(path) if file.endswith(".index.json") else ():
                    fetch(shard)
    except ModelError:
        raise
    except Exception as error:  # the client lets the errors of its HTTP library through
        raise DownloadError(name, _cause(error)) from error
    return folder


def _cause(error: Exception) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.GatedRepoError):
        return "Hugging Face gives it only to those who accept its terms and set HF_TOKEN"
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return "Hugging Face has no public model of that name"
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    if isinstance(error, errors.HfHubHTTPError) and error.response is not None:
        return f"Hugging Face answered with status {error.response.status_code}"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return f"Hugging Face can't be reached ({type(error).__name__})"
