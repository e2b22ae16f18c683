"""The language tokens and the normalised text of OPUS-MT's models, on vocabularies made like theirs."""

import json

import pytest
from support.checkpoints import pieces_of, random_checkpoint, segmenter
from support.scripted import ScriptedBackend

from termweave import Translator
from termweave.backends.local.unknowns import can_spell
from termweave.checkpoints.loading import load_checkpoint
from termweave.text.subwords import SubwordVocabulary


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    """Gives the model with these marks in this order, in place of its last pieces."""
    folder = random_checkpoint("marian", tmp_path_factory.mktemp("marian"))
    pieces = list(json.loads((folder / "vocab.json").read_text()))

    def load(marks, source="en"):
        own = [*pieces[: -len(marks) - 1], *(f">>{mark}<<" for mark in marks), pieces[-1]]
        (folder / "vocab.json").write_text(json.dumps({piece: token for token, piece in enumerate(own)}))
        (folder / "tokenizer_config.json").write_text(json.dumps({"source_lang": source, "target_lang": "mul"}))
        return load_checkpoint(folder)

    return load


@pytest.mark.parametrize(
    ("marks", "wanted"),
    [
        ("cmn cmn_Hans cmn_Hant yue_Hans", {"zh": "cmn_Hans", "zh-CN": "cmn_Hans", "zh-TW": "cmn_Hant"}),
        ("pob por", {"pt": "por", "pt-PT": "por", "pt-BR": "pob"}),
        ("mol ron", {"ro": "ron", "ro-RO": "ron", "ro-MD": "mol"}),
        ("ara ara_Latn kor kor_Hang kor_Hani jpn jpn_Hira", {"ar": "ara", "ko": "kor_Hang", "ja": "jpn"}),
        ("pes prs hbs hrv srp_Cyrl srp_Latn", {"fa": "pes", "hr": "hrv", "bs": "hbs", "sr-Latn": "srp_Latn"}),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_a_language_gets_its_own_mark_whatever_the_vocabularys_order(marian, marks, wanted, step):
    checkpoint = marian(marks.split()[::step])
    chosen = {tag: checkpoint.frame("en", tag).source_prefix[0] for tag in wanted}
    assert {tag: checkpoint.source_vocabulary.pieces[token][2:-2] for tag, token in chosen.items()} == wanted


@pytest.mark.parametrize("code", ["sh", "hbs"])
def test_a_model_from_serbo_croatian_reads_its_three_languages(marian, code):
    checkpoint = marian(["ukr"], source=code)
    assert len({checkpoint.frame(source, "uk") for source in ("hr", "bs", "sr-Latn")}) == 1


@pytest.mark.parametrize(
    ("language", "text", "shown"),
    [
        ("en", "the war of 1914–1918", "the war of 1914-1918"),
        ("en", "the Data\xadbase of\u2060 \u202awar\u202c", "the Database of  war"),
        ("ja", "「戦争」、戦争。", '"戦争",戦争.'),
    ],
)
def test_the_model_reads_no_unknown_token_for_what_its_training_text_had_normalised(language, text, shown):
    model = segmenter(
        'the war of – 1914-1918 – Database – "戦争", 戦争.', character_coverage=1.0, user_defined_symbols="▁–"
    )
    vocabulary = SubwordVocabulary(model, [piece for piece in pieces_of(model) if piece != "–"], 0)
    assert 0 not in vocabulary.encode("the – war").tokens
    backend = ScriptedBackend(lambda request: "Krieg", pair=(language, "de"))
    backend.can_read = lambda letter: can_spell(vocabulary, letter)
    Translator(backend).translate([text])
    assert backend.requests[0].text == shown
    assert 0 not in vocabulary.encode(shown).tokens
