"""Which model and which glossary serve which pair."""

import pytest
from support.checkpoints import random_checkpoint
from support.serving import MODEL, serving

from termweave.errors import InputError, ModelError
from termweave.server.catalogue import Catalogue, split_pair
from termweave.server.storage.glossary_files import load_for_pairs


@pytest.fixture(scope="module")
def multilingual(tmp_path_factory):
    return str(random_checkpoint("m2m100", tmp_path_factory.mktemp("m2m100")))


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("EN-DE=a=b", (("en", "de"), "a=b")),
        ("pt-BR-de=a", (("pt-BR", "de"), "a")),
        ("en-zh-Hans=", (("en", "zh-Hans"), "")),
        ("runs/seed=1", (None, "runs/seed=1")),
    ],
)
def test_a_pair_before_a_name(argument, expected):
    assert split_pair(argument) == expected


def test_an_ambiguous_or_uncovered_pair_is_refused():
    with pytest.raises(InputError, match="not one language pair"):
        split_pair("pt-br-de=a")
    with pytest.raises(ModelError, match="doesn't translate de to en"):
        Catalogue([f"de-en={MODEL}"])


def test_a_named_pair_keeps_its_model_beside_one_with_thousands(multilingual, tmp_path):
    catalogue = Catalogue([f"en-de={MODEL}", multilingual])
    assert len(catalogue.pairs) > 9000
    with serving(catalogue, tmp_path) as http:
        assert http.translate("The house") == "Das Haus"
        targets = [one["language"] for one in http.get("/v2/languages?type=target").json()]
        assert {"EN-GB", "EN-US", "PT-BR", "JA"} <= set(targets) and "EN" not in targets
        fields = {"text": ["Das ist ein Haus, und es ist sehr schön.", "Ceci est une phrase en français."]}
        answer = http.post("/v2/translate", json=fields | {"target_lang": "EN-US"}).json()
        assert [one["detected_source_language"] for one in answer["translations"]] == ["DE", "FR"]
    with pytest.raises(InputError, match="name the glossary's own"):
        load_for_pairs(["terms.csv"], catalogue)


@pytest.mark.parametrize(
    ("prefix", "content", "targets"),
    [
        ("", "en,fr,ro\nfolder,classeur,dosar\n", ["fr", "ro"]),
        ("", "folder,Mappe\n", ["de"]),
        ("", "source,target\nfolder,Mappe\n", ["de"]),
        ("en-fr=", "folder,classeur\n", ["fr"]),
        ("", "Lumenbox,Lumenbox\n", ["de", "fr", "ro"]),
    ],
)
def test_a_glossary_never_reaches_another_language(catalogue, tmp_path, prefix, content, targets):
    (path := tmp_path / "terms.csv").write_text(content)
    assert [target for _, target in load_for_pairs([f"{prefix}{path}"], catalogue)] == targets


def test_a_glossary_for_no_served_pair_is_refused(catalogue, tmp_path):
    (path := tmp_path / "terms.csv").write_text("en,it\nfolder,cartella\n")
    with pytest.raises(InputError, match="no column for de"):
        load_for_pairs([str(path)], catalogue)
