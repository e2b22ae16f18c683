import shutil
import sys
from unittest.mock import Mock

import huggingface_hub.constants
import pytest
from huggingface_hub.errors import OfflineModeIsEnabled
from support.checkpoints import random_checkpoint

from termweave.checkpoints.defaults import route
from termweave.checkpoints.loading import load_checkpoint
from termweave.errors import ModelError


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def fetched(cache, tmp_path, monkeypatch):
    """A stand-in for the hub's client that serves one Marian model, and lists what was fetched."""
    served, fetched = random_checkpoint("marian", tmp_path / "served"), []
    for spare in ("pytorch_model.bin", "tf_model.h5", "rust_model.ot"):
        (served / spare).write_bytes(b"spare")

    def download(name, file):
        repository = cache / f"models--{name.replace('/', '--')}"
        for folder in ("refs", "snapshots/abc"):
            (repository / folder).mkdir(parents=True, exist_ok=True)
        (repository / "refs/main").write_text("abc")
        fetched.append(file)
        return shutil.copy(served / file, repository / "snapshots/abc")

    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda name: [path.name for path in served.iterdir()])
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return fetched


def test_only_the_needed_files_are_fetched_and_only_once(fetched, monkeypatch):
    assert route("en-US", "de-AT")[0].load()[0].name == "Helsinki-NLP/opus-mt-en-de"
    small = {"config.json", "source.spm", "target.spm", "vocab.json", "tokenizer_config.json"}
    assert (set(fetched[:-1]), fetched[-1]) == (small, "model.safetensors")
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)  # importing it now fails
    assert load_checkpoint("Helsinki-NLP/opus-mt-en-de").pairs == (("en", "de"),)


def test_a_partial_cache_is_completed(fetched, cache):
    load_checkpoint("some/model")
    (cache / "models--some--model/snapshots/abc/target.spm").unlink()
    assert load_checkpoint("some/model").pairs == (("en", "de"),)


def test_the_real_cache_is_read_without_the_client(monkeypatch):
    first = load_checkpoint("google-t5/t5-small")
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert load_checkpoint("google-t5/t5-small").fingerprint == first.fingerprint


@pytest.mark.parametrize(("target", "other"), [("de-AT", "google-t5/t5-small"), ("es", "facebook/m2m100_418M")])
@pytest.mark.parametrize(
    ("error", "why"), [(OfflineModeIsEnabled(), "HF_HUB_OFFLINE is set"), (TimeoutError(), "can't be reached")]
)
def test_a_default_that_cannot_be_had_says_why_and_names_another(cache, monkeypatch, target, other, error, why):
    def refuse(name):
        raise error

    monkeypatch.setattr(huggingface_hub, "list_repo_files", refuse)
    with pytest.raises(ModelError, match=f"^the default model .*-en-{target[:2]} .*{why}.*--model {other} "):
        route("en", target)[0].load()


@pytest.mark.parametrize(
    ("source", "target", "advice"),
    [
        ("en", "tt", "name a --model for en to tt"),
        ("mt", "de", "name a --model for mt to de, or try --via en"),
        ("en", "eu", "--model firefox also covers en to eu"),
        ("de", "eu", "--via en also covers de to eu"),
        ("en", "sw", "--model facebook/m2m100_418M also covers en to sw"),
    ],
)
def test_only_a_model_that_covers_the_pair_is_suggested(cache, monkeypatch, source, target, advice):
    monkeypatch.setattr(huggingface_hub, "list_repo_files", Mock(side_effect=OfflineModeIsEnabled))
    with pytest.raises(ModelError, match=f"is set; {advice}$"):
        route(source, target)[0].load()


@pytest.mark.parametrize("name", ["", "./missing", "/no/such/folder", "a/b/c", "two words", "x" * 5000 + "!", __file__])
def test_what_is_no_name_is_not_looked_up(name, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(ModelError, match="neither a folder nor a Hugging Face name"):
        load_checkpoint(name)


def test_an_empty_folder_holds_no_model(tmp_path):
    with pytest.raises(ModelError, match="holds no model"):
        load_checkpoint(tmp_path)
