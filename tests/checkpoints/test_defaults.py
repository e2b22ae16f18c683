from collections import Counter
from itertools import permutations

import huggingface_hub.constants
import pytest
from support.checkpoints import MAJOR_LANGUAGES
from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES

from termweave.checkpoints.defaults import describe, languages, route
from termweave.checkpoints.families import m2m100
from termweave.errors import InputError


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    return tmp_path


def way(*arguments, **options):
    return describe(route(*arguments, **options)).replace("Helsinki-NLP/", "")


def kind(source, target):
    legs = route(source, target)
    if len(legs) == 2:
        assert [leg.pair for leg in legs] == [(source, "en"), ("en", target)]
        assert {kind(*leg.pair) for leg in legs} <= {"own", "firefox"}
        return "through English"
    [name] = legs[0].models
    is_own = name == f"Helsinki-NLP/opus-mt-{source}-{target}".replace("nb", "no")
    return "own" if is_own else name if name == "firefox" else "other"


def test_all_pairs_among_the_major_languages_resolve_as_the_manual_counts_them():
    assert languages().issuperset(MAJOR_LANGUAGES)
    counts = Counter(kind(*pair) for pair in permutations(MAJOR_LANGUAGES, 2))
    assert counts == {"own": 337, "firefox": 17, "other": 24, "through English": 678}
    assert counts.total() == 1056


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("en", "de", "en to de with opus-mt-en-de"),
        ("de-AT", "nb", "de-AT to nb with opus-mt-de-no"),
        ("no", "de", "no to de with opus-mt-no-de"),
        ("en", "pt-BR", "en to pt-BR with firefox"),
        ("en", "te", "en to te with firefox"),
        ("es", "pt", "es to pt with opus-mt-tc-big-itc-itc"),
        ("de", "ja", "de to en with opus-mt-de-en, then en to ja with firefox"),
        ("en", "fil", "en to fil with opus-mt-en-tl"),
        ("af", "de", "af to de with opus-mt-af-de"),
        ("es", "es-MX", "es to es-MX with opus-mt-es-es"),
    ],
)
def test_the_order_of_choice_and_the_usual_name_outside_the_table(source, target, expected):
    assert way(source, target) == expected


def test_a_pairs_own_model_that_the_user_has_stays_the_default(cache):
    (refs := cache / "models--Helsinki-NLP--opus-mt-de-ja/refs").mkdir(parents=True)
    (refs / "main").write_text("abc")
    assert way("de", "ja") == "de to ja with opus-mt-de-ja"


def test_named_models_take_a_step_each_and_firefox_goes_through_english():
    assert way("de", "fr", via="es") == "de to es with opus-mt-de-es, then es to fr with opus-mt-es-fr"
    assert way("de", "fr", ["a", "b"]) == "de to fr with a + b"
    assert way("de", "fr", ["a", "b"], "en") == "de to en with a, then en to fr with b"
    assert way("de", "fr", ["firefox"]) == "de to en with firefox, then en to fr with firefox"
    for models, via in ((["a", "b", "c"], "en"), ([], "de-AT")):
        with pytest.raises(InputError, match="--via"):
            route("de", "fr", models, via)


def test_the_listed_languages_of_m2m100_are_its_tokenizers():
    own = {"no": "nb", "ns": "nso", "tl": "fil"}
    assert {own.get(code, code) for code in FAIRSEQ_LANGUAGE_CODES["m2m100"]} == m2m100.LANGUAGES
