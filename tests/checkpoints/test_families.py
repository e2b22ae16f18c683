"""Each loader, with the reference Transformer, against `transformers`."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from support.checkpoints import KINDS, random_checkpoint

from termweave.checkpoints.loading import load_checkpoint
from termweave.decoding import Source
from termweave.errors import ModelError
from termweave.models.loading import load_model

SOURCE, TARGET = "Open the brown folder and save a dog.", "Speichern Sie die Mappe quer."


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("families")
    return {kind: random_checkpoint(kind, root / kind) for kind in KINDS} | {"t5-small": "google-t5/t5-small"}


def framed(checkpoint, source=SOURCE, target=TARGET):
    frame = checkpoint.frame("en", "de")
    tokens = frame.source_prefix + checkpoint.source_vocabulary.encode(source).tokens + frame.source_suffix
    return Source(tokens, frame.start), (*checkpoint.target_vocabulary.encode(target).tokens, frame.end)


def their_tokens(kind, folder):
    if kind.startswith("t5"):
        tokenizer, prefix = transformers.T5Tokenizer.from_pretrained(folder), "translate English to German: "
    elif kind.startswith("marian"):
        tokenizer, prefix = transformers.MarianTokenizer.from_pretrained(folder), ">>deu<< " * (kind == "marian-multi")
    elif kind == "m2m100":
        tokenizer, prefix = transformers.M2M100Tokenizer.from_pretrained(folder, src_lang="en", tgt_lang="de"), ""
    else:
        languages = {"src_lang": "eng_Latn", "tgt_lang": "deu_Latn"}
        tokenizer, prefix = transformers.NllbTokenizer.from_pretrained(folder, **languages), ""
    encoded = tokenizer(prefix + SOURCE, text_target=TARGET)
    return tokenizer, tuple(encoded["input_ids"]), tuple(encoded["labels"])


@pytest.mark.filterwarnings("ignore:Recommended")
@pytest.mark.parametrize("kind", [*KINDS, "t5-small"])
def test_tokens_are_those_of_transformers(folders, kind):
    source, target = framed(load_checkpoint(folders[kind]))
    assert (source.tokens, source.start[1:] + target) == their_tokens(kind, folders[kind])[1:]


@pytest.mark.parametrize("kind", [*KINDS, "t5-small"])
def test_logits_and_attention_are_those_of_transformers(folders, kind):
    checkpoint = load_checkpoint(folders[kind])
    # Long enough for T5's logarithmic buckets, and beside a short sentence so that there is padding.
    repeats = 2 if kind == "t5-small" else 5
    long, (source, target) = framed(checkpoint, " ".join([SOURCE] * repeats), TARGET * repeats), framed(checkpoint)
    ours = load_model(checkpoint)
    theirs = transformers.AutoModelForSeq2SeqLM.from_pretrained(folders[kind], attn_implementation="eager").eval()
    sources, targets = (long[0], source), (long[1], target)
    with torch.no_grad():
        logits = ours.output(ours.features(sources, targets)).split([len(target) for target in targets])
        for source, target, our_logits, scored in zip(
            sources, targets, logits, ours.score(sources, targets), strict=True
        ):
            inputs = {"input_ids": [source.tokens], "decoder_input_ids": [source.start + target]}
            output = theirs(**{name: torch.tensor(ids) for name, ids in inputs.items()}, output_attentions=True)
            first = len(source.start)
            np.testing.assert_allclose(our_logits, output.logits[0, first - 1 : -1], atol=1e-3)
            attention = torch.cat(output.cross_attentions).mean(1)[:, first - 1 : -1]
            np.testing.assert_allclose(scored.attention, attention, atol=1e-4)


@pytest.mark.parametrize("kind", ["t5", "m2m100", "nllb"])
def test_a_tokenizer_saved_by_transformers_gives_the_same_tokens(folders, kind, tmp_path):
    tokenizer, *expected = their_tokens(kind, folders[kind])
    tokenizer.save_pretrained(tmp_path)
    for file in ("config.json", "model.safetensors"):
        shutil.copy(folders[kind] / file, tmp_path)
    source, target = framed(load_checkpoint(tmp_path))
    assert [source.tokens, source.start[1:] + target] == expected


def test_nllb_language_tokens_follow_the_pieces_where_no_ids_are_given(folders, tmp_path):
    shutil.copytree(folders["nllb"], tmp_path, dirs_exist_ok=True)
    (tmp_path / "tokenizer_config.json").unlink()
    assert framed(load_checkpoint(tmp_path)) == framed(load_checkpoint(folders["nllb"]))


@pytest.mark.parametrize(
    ("kind", "language", "mark"),
    [
        ("marian-multi", "de-AT", ">>deu<<"),
        ("marian-multi", "pt-BR", ">>pt_BR<<"),
        ("marian-multi", "pt-PT", ">>pt<<"),
        ("m2m100", "zh-TW", "__zh__"),
        ("m2m100", "nb", "__no__"),
        ("m2m100", "fil", "__tl__"),
        ("nllb", "zh", "zho_Hans"),
        ("nllb", "zh-TW", "zho_Hant"),
        ("nllb", "ar", "arb_Arab"),
        ("nllb", "fa", "pes_Arab"),
        ("nllb", "no", "nob_Latn"),
        ("nllb", "ak", "aka_Latn"),
        ("nllb", "pt-BR", "por_Latn"),
    ],
)
def test_a_tag_finds_the_closest_language_token(folders, kind, language, mark):
    checkpoint = load_checkpoint(folders[kind])
    frame = checkpoint.frame("en-GB", language)
    token = frame.source_prefix[0] if kind == "marian-multi" else frame.start[1]
    assert checkpoint.target_vocabulary.pieces[token] == mark
    assert token in frame.banned


@pytest.mark.parametrize("kind", KINDS)
def test_an_uncovered_pair_is_refused(folders, kind):
    with pytest.raises(ModelError, match="doesn't translate en to tlh; it covers"):
        load_checkpoint(folders[kind]).frame("en", "tlh")


def test_a_group_of_source_languages_is_read_from_the_model_card(tmp_path):
    folder = random_checkpoint("marian", tmp_path)
    (folder / "tokenizer_config.json").write_text(json.dumps({"source_lang": "ROMANCE", "target_lang": "en"}))
    assert load_checkpoint(folder).frame("ja", "en")
    (folder / "README.md").write_text("---\nlanguage:\n- fr\n- es\n- roa\n- en\n\ntags:\n- it\n---\n")
    assert load_checkpoint(folder).pairs == (("fr", "en"), ("es", "en"))
