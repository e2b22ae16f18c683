"""Every architecture learns a toy task, and its model folder translates. tests/cli/test_train.py has the plain
Transformer.

The budgets are about twice what is needed, since rounding sends each kind of CPU along another path.
"""

import itertools

import pytest
from support.training import toy_job, toy_pairs

from termweave import Glossary, Translator
from termweave.training.run import train

pytestmark = pytest.mark.usefixtures("loss_only_validation")
UNSEEN = [pair for pair in toy_pairs(120, seed=1) if pair not in set(toy_pairs(600))][:50]
WORDS = ("vocabulary.kind=words", "model.tied=none")


def learn(folder, preset, *settings, pairs=None):
    job = toy_job(folder, preset, "model.dropout=0", "optimiser.rate=0.015", *settings, pairs=pairs)
    train(job)
    return Translator.load(job.folder)


def share_right(translator):
    results = translator.translate([source for source, _ in UNSEEN])
    return sum(result.text == target for result, (_, target) in zip(results, UNSEEN, strict=True)) / len(UNSEEN)


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        ("transformer-tiny", ["budget.steps=300", *WORDS, "sampling.tau=32"]),
        ("rnnencdec", ["budget.steps=500"]),
        ("bahdanau", ["budget.steps=240"]),
        ("luong", ["budget.steps=300", "model.attention=local-p", "model.score=concat", "model.window=3"]),
        ("luong", ["budget.steps=300", "model.attention=local-m", "model.score=location", "model.window=3"]),
    ],
    ids=str,
)
def test_an_architecture_learns_to_translate_unseen_sentences(tmp_path, preset, settings):
    assert share_right(learn(tmp_path, preset, *settings)) >= 0.85


def test_luong_learns_to_translate_and_align_a_reversed_source_and_obeys_a_glossary(tmp_path):
    translator = learn(tmp_path, "luong", "budget.steps=300", "model.reverse_source=true")
    assert share_right(translator) >= 0.9
    [alignment] = translator.align(["two five one eight"], ["zwei fünf eins acht"])
    assert set(alignment.links) == {(0, 0), (1, 1), (2, 2), (3, 3)}
    [result] = translator.translate(["two five one eight"], Glossary({"five": "sieben"}))
    assert "sieben" in result.text.split()


def test_unknown_words_are_translated_by_the_dictionary_or_copied(tmp_path):
    pairs, endings = toy_pairs(900), map("".join, itertools.product("abcdefghij", repeat=3))
    for number, ending in zip(range(0, 900, 2), endings, strict=False):  # each is too rare for the vocabulary
        source, target = pairs[number]
        pairs[number] = source.replace("six", f"rare{ending}"), target.replace("sechs", f"selten{ending}")
    rare = next(word for source, _ in pairs for word in source.split() if word.startswith("rare"))
    settings = "budget.steps=300", *WORDS, "sampling.tau=32", "vocabulary.candidates=5"
    translator = learn(tmp_path, "luong", *settings, pairs=pairs)
    results = translator.translate([f"two {rare} one eight", "four one Zanzibar three"])
    assert [result.text for result in results] == [f"zwei selten{rare[4:]} eins acht", "vier eins Zanzibar drei"]
    # The vocabulary lacks the other forms of "sieben", and the model likes the unknown token that they would be.
    [fitted] = translator.translate(["two six one eight"], Glossary({"six": "sieben"}))
    assert fitted.text.lower() == "zwei sieben eins acht"
    [forced] = translator.translate([f"two {rare} one eight"], Glossary({rare: "Quintett"}), terms="dynamic")
    assert forced.text == "zwei Quintett eins acht"
