import io
import json
import pickle
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from support.checkpoints import random_checkpoint

from termweave.checkpoints.loading import load_checkpoint
from termweave.checkpoints.weights.pickled import index_pickled
from termweave.errors import ModelError

LAYOUTS = {
    "safetensors": ("model.safetensors", safetensors.torch.save_file),
    "zip": ("pytorch_model.bin", torch.save),
    "old": ("pytorch_model.bin", lambda state, path: torch.save(state, path, _use_new_zipfile_serialization=False)),
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return random_checkpoint("marian", tmp_path_factory.mktemp("marian"))


@pytest.fixture
def state(original):
    return safetensors.torch.load_file(original / "model.safetensors")


@pytest.fixture
def bare(original, tmp_path):
    """The model's folder without its weights."""
    return shutil.copytree(original, tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("precision", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("shards", [1, 3])
def test_every_layout_gives_the_same_weights(original, state, bare, layout, precision, shards):
    file, save = LAYOUTS[layout]
    places = {name: f"{index % shards}-{file}" if shards > 1 else file for index, name in enumerate(state)}
    for shard in set(places.values()):
        save({name: state[name].to(precision) for name in state if places[name] == shard}, bare / shard)
    if shards > 1:
        (bare / f"{file}.index.json").write_text(json.dumps({"weight_map": places}))
    weights, expected = load_checkpoint(bare).weights(), load_checkpoint(original).weights()
    assert set(weights) == set(expected)
    for name, values in weights.items():
        assert values.dtype == np.float32
        np.testing.assert_array_equal(values, torch.from_numpy(expected[name]).to(precision).float())
    assert weights["output.weight"] is weights["source_embedding.weight"]


@pytest.mark.parametrize("layout", ["zip", "old"])
def test_pickled_views_and_parameters(tmp_path, layout):
    whole = torch.arange(24.0).view(4, 6)
    state = torch.nn.Linear(2, 3).state_dict(keep_vars=True)
    state.update(turned=whole.T, part=whole[1:3, 2:5], step=torch.tensor(7), empty=torch.zeros(0, 2))
    LAYOUTS[layout][1](state, tmp_path / "weights.bin")
    tensors = index_pickled(tmp_path / "weights.bin")
    assert {name: tensor.read().tolist() for name, tensor in tensors.items()} == {
        name: tensor.tolist() for name, tensor in state.items()
    }


@pytest.mark.parametrize("layout", ["zip", "old", "bare pickle"])
def test_pickled_code_is_refused_and_never_runs(state, bare, tmp_path, layout):
    class Touching:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    if layout in LAYOUTS:
        LAYOUTS[layout][1](state | {"extra": Touching()}, bare / "pytorch_model.bin")
    else:
        (bare / "pytorch_model.bin").write_bytes(pickle.dumps(Touching()))
    with pytest.raises(ModelError, match=r"pytorch_model\.bin: holds pickled code"):
        load_checkpoint(bare)
    assert not (tmp_path / "ran").exists()


def test_pickled_weights_load_without_torch_or_the_hub(state, bare):
    torch.save(state, bare / "pytorch_model.bin")
    script = (
        "import sys; from termweave.checkpoints.loading import load_checkpoint;"
        "dict(load_checkpoint(sys.argv[1]).weights()); print({'torch', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, bare], text=True).strip() == "set()"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_damaged_weight_file_is_named(state, bare, layout):
    file, save = LAYOUTS[layout]
    save(state, bare / file)
    whole = (bare / file).read_bytes()
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
    for content in (b"", pointer, *(whole[:size] for size in (3, 40, 900, len(whole) // 2, len(whole) - 30))):
        (bare / file).write_bytes(content)
        with pytest.raises(ModelError, match=rf"{file}: is damaged \(.+\); copy or download it again$"):
            load_checkpoint(bare)


@pytest.mark.parametrize("layout", ["zip", "old"])
def test_flipped_bytes_raise_nothing_but_model_errors(tmp_path, layout):
    buffer, rng, refused = io.BytesIO(), random.Random(0), 0
    LAYOUTS[layout][1](torch.nn.Linear(2, 3).state_dict(), buffer)
    for _ in range(100):
        content = bytearray(buffer.getvalue())
        content[rng.randrange(len(content))] ^= 1 << rng.randrange(7)
        (tmp_path / "weights.bin").write_bytes(content)
        try:
            [tensor.read() for tensor in index_pickled(tmp_path / "weights.bin").values()]
        except ModelError:
            refused += 1
    assert refused > 10


@pytest.mark.parametrize("file", ["config.json", "vocab.json", "source.spm", "target.spm", "tokenizer_config.json"])
@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\x00 nonsense"])
def test_another_damaged_file_is_named(original, tmp_path, file, content):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_bytes(content)
    with pytest.raises(ModelError, match=f"{file}: is damaged"):
        load_checkpoint(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"encoder_layers": 3}, "encoder.layers.2.self_attention.query.weight is missing"),
        ({"encoder_layers": 1}, "encoder.layers.1.* is left over"),
        ({"d_model": 64}, r"source_embedding.weight is \[\d+, 32\], not \[\d+, 64\]"),
        ({"model_type": "bert"}, "of type bert; termweave reads Marian, T5"),
        ({"activation_function": "mish"}, "'mish' is not supported"),
        ({"d_model": None}, "config.json: is damaged"),
    ],
)
def test_a_configuration_that_does_not_fit_is_refused(original, tmp_path, change, message):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    (tmp_path / "config.json").write_text(json.dumps(json.loads((original / "config.json").read_text()) | change))
    with pytest.raises(ModelError, match=message):
        load_checkpoint(tmp_path)


def test_missing_weights_are_named(bare):
    with pytest.raises(ModelError, match=r"has no model\.safetensors or pytorch_model\.bin"):
        load_checkpoint(bare)


def test_the_fingerprint_follows_the_weights(state, bare):
    torch.save(state, bare / "pytorch_model.bin")
    first = load_checkpoint(bare).fingerprint
    assert load_checkpoint(bare).fingerprint == first
    torch.save({name: tensor + 1 for name, tensor in state.items()}, bare / "pytorch_model.bin")
    assert load_checkpoint(bare).fingerprint != first
