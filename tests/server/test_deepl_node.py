"""DeepL's Node client, which sends forms where the Python client sends JSON."""

import os
import subprocess
from pathlib import Path

import pytest
from support.serving import KEY

CLIENT = Path(__file__).parents[2] / "node_modules/deepl-node"


@pytest.mark.skipif(not CLIENT.exists() and not os.environ.get("CI"), reason="needs Node, and `npm ci`")
def test_the_node_client(server, tmp_path):
    command = ["node", Path(__file__).with_name("deepl_client.js"), server.url, KEY, tmp_path]
    done = subprocess.run(command, env=os.environ | {"no_proxy": "*"}, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("spelling", ["dictionaries[{}].{}", "dictionaries[{}][{}]"])
def test_a_form_may_spell_a_list_of_objects(server, spelling):
    dictionaries = [{"source_lang": "en", "target_lang": target, "entries": "a\tb"} for target in ("de", "fr")]
    form = {spelling.format(at, name): value for at, one in enumerate(dictionaries) for name, value in one.items()}
    assert len(server.post("/v3/glossaries", data={"name": "a", **form}).json()["dictionaries"]) == 2


def test_a_form_may_number_its_texts(server):
    form = {"text[10]": "The dog sleeps.", "text[2]": "The house is old.", "source_lang": "EN", "target_lang": "DE"}
    first, second = server.post("/v2/translate", data=form).json()["translations"]
    assert "Haus" in first["text"] and "Hund" in second["text"]
