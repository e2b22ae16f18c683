import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.checkpoints import random_checkpoint, toy_checkpoint

from termweave.checkpoints.checkpoint import LearnedTerms, RecurrentDescription
from termweave.checkpoints.folder import write_folder
from termweave.checkpoints.lexicon import Lexicon
from termweave.checkpoints.loading import load_checkpoint
from termweave.errors import ModelError
from termweave.text.words import WordVocabulary


def assert_same_model(stored, original):
    assert (stored.description, stored.terms, stored.lexicon) == (
        original.description,
        original.terms,
        original.lexicon,
    )
    assert stored.frame("en", "de") == original.frame("en", "de")
    for side in ("source_vocabulary", "target_vocabulary"):
        assert getattr(stored, side).encode("Open die Mappe") == getattr(original, side).encode("Open die Mappe")
    np.testing.assert_equal(dict(stored.weights()), dict(original.weights()))


@pytest.mark.parametrize("kind", ["t5", "marian-separate", "m2m100"])
def test_a_pretrained_model_fits(kind, tmp_path):
    original = load_checkpoint(random_checkpoint(kind, tmp_path / "theirs"))
    write_folder(tmp_path / "ours", original, "en", "de")
    stored = load_checkpoint(tmp_path / "ours")
    assert_same_model(stored, original)
    weights = stored.weights()
    assert weights["output.weight"] is weights["target_embedding.weight"]
    with pytest.raises(ModelError, match="doesn't translate en to fr; it covers en-de"):
        stored.frame("en", "fr")


def test_what_a_model_learned_of_terms_is_kept(tmp_path):
    original = replace(toy_checkpoint(term_vectors=True, factors=True), terms=LearnedTerms("vectors", True, (4, 5)))
    write_folder(tmp_path, original, "en", "de")
    assert_same_model(load_checkpoint(tmp_path), original)


def test_a_recurrent_word_model_fits(tmp_path):
    original = replace(
        toy_checkpoint(),
        description=RecurrentDescription("luong", {"hidden": 4}),
        source_vocabulary=WordVocabulary(["<unk>", "▁Open", "</s>"], 0),
        target_vocabulary=WordVocabulary(["▁Mappe", "<unk>", "</s>"], 1),
        lexicon=Lexicon(1, [[], [0], []], {"folder": "Mappe"}),
    )
    write_folder(tmp_path, original, "en", "de")
    assert_same_model(load_checkpoint(tmp_path), original)


def test_a_writer_stopped_at_any_file_leaves_a_whole_model(tmp_path, monkeypatch):
    old, new = toy_checkpoint(0), toy_checkpoint(1, width=16)
    write_folder(tmp_path, old, "en", "de")
    files, fingerprint = len(list(tmp_path.iterdir())), load_checkpoint(tmp_path).fingerprint
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / ".weights-0123456789abcdef.safetensors.00ff00ff.part").write_text("left by a kill")
    rename = Path.replace
    for allowed in itertools.count():
        renames = itertools.count()

        def stop(draft, destination, renames=renames, allowed=allowed):
            if next(renames) == allowed:
                raise KeyboardInterrupt
            rename(draft, destination)

        monkeypatch.setattr(Path, "replace", stop)
        try:
            write_folder(tmp_path, new, "en", "de")
            break
        except KeyboardInterrupt:
            assert_same_model(load_checkpoint(tmp_path), old)
    assert allowed > 2
    assert_same_model(load_checkpoint(tmp_path), new)
    assert load_checkpoint(tmp_path).fingerprint != fingerprint
    assert len(list(tmp_path.iterdir())) == files + 1


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(ModelError, match="has model format 3, not 2; upgrade termweave"):
        load_checkpoint(tmp_path)


@pytest.mark.parametrize("pattern", ["model.json", "weights-*", "pieces-*", "segmenter-*"])
def test_a_damaged_file_is_named(tmp_path, pattern):
    write_folder(tmp_path, toy_checkpoint(), "en", "de")
    [path] = tmp_path.glob(pattern)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ModelError, match=f"{path.name}: is damaged"):
        load_checkpoint(tmp_path)
