"""What users stored with a release opens, whole, today."""

import json

import pytest
from promises import usage

from termweave import Translator


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_text())


def assert_holds(new, old):
    """`new` is `old`, but its objects may have more fields."""
    if isinstance(old, dict):
        for key in old:
            assert_holds(new[key], old[key])
    elif isinstance(old, list):
        for new_item, old_item in zip(new, old, strict=True):
            assert_holds(new_item, old_item)
    else:
        assert new == old


def translate(folder, precision="float32"):
    return Translator.load(folder, precision=precision, threads=1).translate(usage.SENTENCES)


@pytest.mark.parametrize("model", usage.MODELS)
def test_a_model_folder_translates_as_it_did(release, expected, model):
    if model == "recurrent":
        pytest.importorskip("torch")
    old, new = expected["translations"][model], translate(release / model)
    assert [one.text for one in new] == [one["text"] for one in old]
    assert [one.score for one in new] == pytest.approx([one["score"] for one in old], abs=1e-3)
    assert [one.text for one in translate(release / model, "int8")] == [one["text"] for one in old]


@pytest.mark.parametrize("model", usage.MODELS)
def test_a_training_run_resumes(copy, expected, model):
    pytest.importorskip("torch")
    state = copy / model / "training" / "state.safetensors"
    before = state.read_bytes()
    assert f"Resuming after step {expected['steps']}" in usage.train(model, expected["steps"] + 2, copy)
    assert state.read_bytes() != before
    assert [one.text for one in translate(copy / model)] == [one["text"] for one in expected["translations"][model]]


def test_the_server_has_its_glossaries_and_obeys_them(server, expected):
    assert_holds(usage.read_glossaries(server), expected["glossaries"])
    asked = {"source_lang": "EN", "target_lang": "DE", "glossary_id": expected["glossaries"][0]["glossary_id"]}
    [answer] = server("POST", "/v2/translate", json={"text": ["one two four"], **asked}).json()["translations"]
    assert "drei" in answer["text"]


def test_a_report_has_every_field_that_it_had(copy):
    usage.write_report("today.jsonl", copy)
    old, new = (
        [json.loads(line) for line in (copy / name).read_text("utf-8").splitlines()]
        for name in ("report.jsonl", "today.jsonl")
    )
    for old_record, new_record in zip(old, new, strict=True):
        # A message is for people, and word links are estimates: both may improve.
        for warning in old_record["warnings"]:
            del warning["message"]
        assert all(isinstance(warning["message"], str) for warning in new_record["warnings"])
        links = new_record["alignment"]
        assert bool(links) == bool(old_record.pop("alignment"))
        source_words, target_words = (len(new_record[side].split()) for side in ("source", "translation"))
        assert all(0 <= source < source_words and 0 <= target < target_words for source, target in links)
        assert_holds(new_record, old_record)
