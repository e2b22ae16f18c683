"""Marian's own files, against what Marian and fxtranslate made of the same models."""

import gzip
import json
import shutil
import struct

import numpy as np
import pytest
from support.checkpoints import FIREFOX

from termweave import Glossary, Translator
from termweave.backends.local.direction import Direction
from termweave.backends.protocol import Phrase, Request, ask
from termweave.checkpoints.loading import load_checkpoint
from termweave.decoding import AlignmentLayer
from termweave.engine.loading import load_engine
from termweave.errors import ModelError
from termweave.languages import language_of
from termweave.models.loading import load_model
from termweave.text.subwords import decode

RECORDED = json.loads((FIREFOX / "recorded.json").read_bytes())
SOURCES, PAIR = RECORDED["sources"], ("en", "de")
WEIGHTS, VOCABULARY, SHORTLIST = "model.ende.intgemm.alphas.bin", "vocab.ende.spm", "lex.50.50.ende.s2t.bin"


@pytest.fixture(scope="module")
def student():
    return Translator.load(FIREFOX / "released")


@pytest.fixture
def folder(tmp_path):
    """The released model, unpacked."""
    for file in (FIREFOX / "released").iterdir():
        (tmp_path / file.stem).write_bytes(gzip.decompress(file.read_bytes()))
    return tmp_path


def patch(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def drafts(translator, requests):
    submit = translator._backend.submitter(beam=1)
    return [submit(ask(request)).result()[0].text for request in requests]


@pytest.mark.parametrize("name", ["released", "two-vocabularies", "self-attention"])
@pytest.mark.parametrize("load", [load_model, lambda one: load_engine(one, int8=False)], ids=["pytorch", "engine"])
def test_scores_and_attention_are_those_of_marian(name, load):
    checkpoint = load_checkpoint(FIREFOX / name, PAIR)
    model, frame = load(checkpoint), checkpoint.frame(*PAIR)
    for theirs in RECORDED[name]:
        source = frame.source(checkpoint.source_vocabulary.encode(theirs["source"]).tokens)
        target = *map(checkpoint.target_vocabulary.pieces.index, theirs["pieces"].split()), frame.end
        [ours] = model.score([source], [target[: len(theirs["scores"])]])  # one that was cut off has no end mark
        np.testing.assert_allclose(ours.log_probs, theirs["scores"], atol=0.005)
        if name == "released":
            np.testing.assert_allclose(ours.attention[-1], theirs["attention"], atol=0.005)


def test_in_int8_with_the_shortlist_it_writes_what_both_peers_write(student):
    theirs = RECORDED["marian with the shortlist"]
    assert drafts(student, map(Request, SOURCES)) == theirs == RECORDED["fxtranslate"] != RECORDED["marian"]


def test_without_shortcuts_the_shortlist_is_not_used():
    exact = Translator.load(FIREFOX / "released", precision="float32", shortcuts=False)
    assert drafts(exact, map(Request, SOURCES)) == RECORDED["marian"]


def test_a_term_and_a_prefix_need_not_be_in_the_shortlist(student):
    text, checkpoint = "The teacher can open the red door.", load_checkpoint(FIREFOX / "released")
    vocabulary = checkpoint.source_vocabulary
    listed = checkpoint.shortlist.candidates(tokens := vocabulary.encode(text).tokens, tokens)
    assert not any(set(vocabulary.encode(word).tokens) <= set(listed) for word in ("Flasche", "Bäckerin", "Öllampe"))
    for term in ("Flasche", "Öllampe"):
        [result] = student.translate([text], Glossary({"door": term}))
        assert (result.text, result.warnings) == (f"Die Lehrerin kann die rote {term} öffnen.", ())
    assert drafts(student, [Request(text, prefix="Die Bäckerin")]) == ["Die Bäckerin kann die rote Tür öffnen."]


def test_with_two_vocabularies_the_text_is_listed_in_the_targets_tokens(tmp_path):
    shutil.copytree(FIREFOX / "two-vocabularies", tmp_path, dirs_exist_ok=True)
    (tmp_path / "lex.bin").write_bytes(struct.pack("<6Q", 0xF11A48D5013417F5, 0, 0, 0, 321, 0) + bytes(8 * 321))
    checkpoint, text = load_checkpoint(tmp_path, PAIR), "Edna sees X1."
    direction = Direction(checkpoint, None, checkpoint.frame(*PAIR), language_of("de"))
    copy = checkpoint.target_vocabulary.encode(text).tokens
    assert set(direction.job_for(Request(text))[0].source.candidates) == {*copy, direction.frame.end}


def test_the_trained_head_follows_a_verb_to_the_end(student):
    assert student._backend.calibration.alignment_layer == AlignmentLayer(1, lag=1)
    [result] = student.translate(["The teacher can open the red door."])
    assert result.text == "Die Lehrerin kann die rote Tür öffnen."
    assert {(1, 1), (3, 6), (5, 4), (6, 5)} <= set(result.alignment)


def test_a_rare_letter_is_spelled_in_bytes_and_a_rare_sign_is_kept_from_the_model(student):
    vocabulary, text = load_checkpoint(FIREFOX / "released").target_vocabulary, "Zoë 箱 Tür"
    encoded = vocabulary.encode(text)
    assert decode(vocabulary, encoded.tokens) == (text, list(encoded.spans))
    assert decode(vocabulary, vocabulary.encode("箱").tokens[:-1])[0] == "\ufffd"
    assert student.translate(["The cat sees the 🚪."])[0].text == "Die Katze sieht die 🚪."


def test_a_retry_after_a_broken_letter_writes_bytes_only_for_a_term(student):
    phrase = Phrase((17, 21), ("Öllampe",), required=True)
    request = Request("The cat sees the door.", (phrase,), without_unknown=True)
    direction = student._backend.direction
    assert direction.checkpoint.target_vocabulary.pieces.index("<0xC3>") in direction.job_for(request)[0].banned
    assert "Öllampe" in drafts(student, [request])[0]


def test_marians_own_number_for_the_int8_type_is_read_too(folder):
    before = dict(load_checkpoint(folder).weights())
    patch(folder / WEIGHTS, struct.pack("<Q", 0x4101), struct.pack("<Q", 0x10001))
    np.testing.assert_equal(dict(load_checkpoint(folder).weights()), before)


def test_what_lies_beside_a_model_is_ignored(folder):
    shutil.copytree(FIREFOX / "released", folder, dirs_exist_ok=True)
    for name in (f"._{WEIGHTS}", "model.npz.optimizer.npz", "model.npz.yml", "vocab.ende.vocab", "README.md"):
        (folder / name).write_text("x")
    assert load_checkpoint(folder).pairs == (PAIR,)


@pytest.mark.parametrize(
    ("name", "metadata", "pairs"),
    [
        ("model.enzh_hant.intgemm.alphas.bin", None, (("en", "zh-Hant"),)),
        ("model.hbsen.intgemm8.bin", None, (("sr", "en"), ("hr", "en"), ("bs", "en"))),
        (WEIGHTS, {"sourceLanguage": "fi", "targetLanguage": "en"}, (("fi", "en"),)),
        ("model.base.bin", None, (("it", "fr"),)),  # not Bashkir to Sami
    ],
)
def test_the_files_name_the_languages_or_else_the_user_does(folder, name, metadata, pairs):
    (folder / WEIGHTS).rename(folder / name)
    if metadata:
        (folder / "metadata.json").write_text(json.dumps(metadata), "utf-8-sig")
    assert load_checkpoint(folder, ("it", "fr")).pairs == pairs


def test_a_model_without_named_languages_asks_for_them():
    with pytest.raises(ModelError, match="don't name its languages"):
        Translator.load(FIREFOX / "two-vocabularies")


@pytest.mark.parametrize("name", [WEIGHTS, VOCABULARY, SHORTLIST])
@pytest.mark.parametrize("packed", [False, True])
def test_a_cut_or_foreign_file_is_named(folder, name, packed):
    content, path = (folder / name).read_bytes(), folder / (name + ".gz" * packed)
    (folder / name).unlink()
    content = gzip.compress(content, 1) if packed else content
    for damaged in (b"", content[:20], content[: len(content) // 2], content[:-3], b"<html>Not found</html>" * 9):
        path.write_bytes(damaged)
        with pytest.raises(ModelError, match=name):
            load_checkpoint(folder)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"dec-cell: ssru", b"dec-cell: lstm", "dec-cell: 'lstm' is not supported"),
        (b"postprocess: dan", b"postprocess: da ", "transformer-postprocess: 'da' is not supported"),
        (b"attention-mask: default", b"attention-mask: alibi  ", "transformer-attention-mask: 'alibi' is not"),
        (b"enc-depth: 2", b"enc-depth: 1", "encoder_l2_.* belongs to a kind of network"),
        (b"transformer-dim-ffn: 64", b"transformer-dim-ffn: 32", "don't fit its configuration"),
        (b"transformer-heads: 4", b"transformer-heads: 5", "5 heads don't divide"),
        (struct.pack("<Q", 0x4101), struct.pack("<Q", 0x11001), "Marian's type 0x11001"),
    ],
)
def test_another_network_is_refused(folder, old, new, message):
    patch(folder / WEIGHTS, old, new)
    with pytest.raises(ModelError, match=message):
        load_checkpoint(folder)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("model.npz", "has both"),
        ("opus.spm32k-spm32k.vocab.yml", "takes its token ids from opus"),
        (VOCABULARY, r"its vocabularies have \(320, 320\) tokens"),
    ],
)
def test_a_file_of_another_model_is_noticed(folder, name, message):
    shutil.copy(FIREFOX / "two-vocabularies/srcvocab.spm", folder / name)
    with pytest.raises(ModelError, match=message):
        load_checkpoint(folder)


def test_the_shortlist_of_another_model_is_refused(folder):
    shutil.copytree(FIREFOX / "two-vocabularies", other := folder / "other")
    shutil.copy(folder / SHORTLIST, other)
    with pytest.raises(ModelError, match="was made for other vocabularies"):
        load_checkpoint(other, PAIR)
