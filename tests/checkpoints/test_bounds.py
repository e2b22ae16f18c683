"""No number from a model's files reaches a kernel unchecked."""

import json
import shutil
from dataclasses import asdict, replace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support.checkpoints import random_checkpoint, toy_checkpoint
from support.recurrent import random_model

from termweave.checkpoints.checkpoint import LearnedTerms, RecurrentDescription
from termweave.checkpoints.folder import write_folder
from termweave.checkpoints.lexicon import Lexicon
from termweave.checkpoints.loading import load_checkpoint
from termweave.errors import ModelError
from termweave.models.adapter import weights_of
from termweave.models.loading import load_model
from termweave.text.words import WordVocabulary

TOY = toy_checkpoint()
SIZE = TOY.description.target_vocabulary
BAD_IDS = [99_999_999, 58_100, -1, 1.5, "1", [1]]
BAD_NUMBERS = [0, -1, 10**12, float("nan"), "8", None]


@pytest.fixture(scope="module", params=["t5", "marian", "m2m100"])
def original(request, tmp_path_factory):
    return random_checkpoint(request.param, tmp_path_factory.mktemp(request.param))


@pytest.fixture
def pretrained(original, tmp_path):
    return shutil.copytree(original, tmp_path / "model")


def assert_refused(path, keys, values):
    """With each of the values at that place of a JSON file."""
    whole = path.read_text()
    for value in values:
        content = table = json.loads(whole)
        for key in keys[:-1]:
            table = table[key]
        table[keys[-1]] = value
        path.write_text(json.dumps(content))
        with pytest.raises(ModelError):
            load_checkpoint(path.parent)
    path.write_text(whole)
    load_checkpoint(path.parent)


def test_the_ids_and_sizes_of_a_configuration(pretrained):
    for key in ("decoder_start_token_id", "eos_token_id"):
        assert_refused(pretrained / "config.json", [key], BAD_IDS)
    config = json.loads((pretrained / "config.json").read_text())
    sizes = "vocab_size d_model d_kv num_heads num_layers encoder_layers layer_norm_epsilon"
    for key in config.keys() & {*sizes.split(), "relative_attention_num_buckets"}:
        assert_refused(pretrained / "config.json", [key], BAD_NUMBERS)
    if config["model_type"] == "t5":
        assert_refused(pretrained / "config.json", ["relative_attention_max_distance"], [0, 2])
    else:
        assert_refused(pretrained / "vocab.json", ["</s>"], BAD_IDS)
        assert_refused(pretrained / "vocab.json", ["▁extra"], BAD_IDS)


@pytest.mark.parametrize(
    "damage",
    [lambda values: values * np.float32("nan"), lambda values: values + np.inf, lambda values: values.astype("i1")],
)
def test_weights_that_are_not_finite_floats(pretrained, damage):
    tensors = load_file(pretrained / "model.safetensors")
    name = next(name for name in tensors if name.endswith("norm.weight"))
    save_file(tensors | {name: damage(tensors[name])}, pretrained / "model.safetensors")
    with pytest.raises(ModelError, match=r"not a finite number|whole numbers"):
        dict(load_checkpoint(pretrained).weights())


def test_every_number_of_a_model_folder(tmp_path):
    write_folder(tmp_path, replace(TOY, terms=LearnedTerms("termmind", marks=(4, 5, 6, 7))), "en", "de")
    manifest, bad_ids = tmp_path / "model.json", [SIZE, *BAD_IDS]
    for key, value in asdict(TOY.description).items():
        assert_refused(manifest, ["transformer", key], ["no", None] if isinstance(value, bool) else BAD_NUMBERS)
    for keys in (["frame", "end"], ["source_vocabulary", "unknown"], ["target_vocabulary", "unknown"]):
        assert_refused(manifest, keys, bad_ids)
    for key in ("source_prefix", "source_suffix", "start", "banned"):
        assert_refused(manifest, ["frame", key], [7, *([one] for one in bad_ids)])
    assert_refused(manifest, ["frame", "start"], [[]])
    assert_refused(manifest, ["terms", "marks"], [[4], *([4, 5, 6, one] for one in bad_ids)])
    assert_refused(manifest, ["terms", "method"], ["magic"])


@pytest.mark.parametrize(
    "change",
    [
        {"source_vocabulary": WordVocabulary([*TOY.source_vocabulary.pieces, "▁more"], 0)},
        {"target_vocabulary": WordVocabulary(TOY.target_vocabulary.pieces[:-1], 0)},
        {"lexicon": Lexicon(3, [[SIZE]] * SIZE, {})},
        {"lexicon": Lexicon(3, [[4]], {})},
        {"lexicon": Lexicon(-3, [[4]] * SIZE, {})},
    ],
)
def test_a_vocabulary_or_lexicon_of_another_model(tmp_path, change):
    write_folder(tmp_path, replace(TOY, **change), "en", "de")
    with pytest.raises(ModelError, match=r"vocabularies|lexicon"):
        load_checkpoint(tmp_path)


def test_changed_weights_in_a_model_folder(tmp_path):
    write_folder(tmp_path, TOY, "en", "de")
    [path] = tmp_path.glob("weights-*")
    path.write_bytes(path.read_bytes()[:-400] + bytes(400))
    with pytest.raises(ModelError, match="has changed since it was written"):
        load_checkpoint(tmp_path).weights()


@pytest.mark.parametrize("key", ["embedding", "hidden", "layers", "window"])
@pytest.mark.parametrize("value", [0, 10**12, 10**30, None])
def test_the_settings_of_a_recurrent_model(key, value):
    network, vocabulary = random_model("luong"), WordVocabulary([f"▁{token}" for token in range(20)], 0)
    settings = network.settings.model_dump()
    checkpoint = replace(
        TOY, source_vocabulary=vocabulary, target_vocabulary=vocabulary, weights=lambda: weights_of(network)
    )
    load_model(replace(checkpoint, description=RecurrentDescription("luong", settings)))
    with pytest.raises(ModelError):
        load_model(replace(checkpoint, description=RecurrentDescription("luong", settings | {key: value})))
