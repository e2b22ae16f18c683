import huggingface_hub.constants
import pytest
from support.scripted import ScriptedBackend

from termweave import Translator


def table(output):
    return [[cell.strip() for cell in line.split("  ") if cell] for line in output.splitlines()[1:]]


@pytest.fixture
def nothing_cached(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("TERMWEAVE_CACHE", str(tmp_path))


def test_a_pair_shows_each_step_with_its_size_and_licence(run, nothing_cached):
    code, output, _ = run("models", "--from", "German", "--to", "ja")
    assert (code, table(output)) == (
        0,
        [
            ["de-ja", "de-en", "Helsinki-NLP/opus-mt-de-en", "about 300 MB", "Apache-2.0 or CC-BY-4.0", "no"],
            ["de-ja", "en-ja", "firefox", "about 35 MB", "MPL-2.0", "no"],
        ],
    )


def test_one_language_lists_all_its_pairs_and_a_guess_is_called_one(run, nothing_cached):
    assert {"en-pt", "de-pt", "ja-pt"} <= {row[0] for row in table(run("models", "--to", "pt")[1])}
    assert {"en-pt", "pt-en"} <= {row[0] for row in table(run("models")[1])}
    assert "af to de is outside" in run("models", "--from", "af", "--to", "de")[2]
    assert "en to en-GB is outside" in run("models", "--from", "en", "--to", "en-GB")[2]


def test_a_cached_model_shows_its_own_size_and_licence(run):
    [row] = table(run("models", "--from", "en", "--to", "de", "--model", "google-t5/t5-small")[1])
    assert (row[3][:2], row[4].lower(), row[5]) == ("24", "apache-2.0", "yes")


def test_a_default_is_named_before_it_is_loaded(run, nothing_cached, monkeypatch, tmp_path):
    monkeypatch.setattr(Translator, "load", lambda *_, **__: Translator(ScriptedBackend(lambda request: "Olá")))
    (text := tmp_path / "a.txt").write_text("Hello\n")
    assert run("translate", text, "--from", "en", "--to", "pt") == (0, "Olá\n", "termweave: en to pt with firefox\n")


def test_a_real_model_passes_its_test(run):
    code, output, _ = run("models", "--test", "--model", "google-t5/t5-small", "--from", "en", "--to", "de")
    assert (code, output.count("holds  ")) == (0, 5)


def test_a_model_that_writes_nonsense_fails_it(run, monkeypatch):
    answers = iter(["Qwfp zxcv brrt.", "Lkjh mnbv qqwe."])
    monkeypatch.setattr(
        Translator,
        "load",
        lambda *_, **__: Translator(ScriptedBackend(lambda _, own=next(answers): own)),  # noqa: B008
    )
    code, output, _ = run("models", "--test", "--model", "a/b")
    failed = " ".join(line for line in output.splitlines() if line.startswith("FAILS"))
    assert (code, [claim in failed for claim in ("in German", "placeholders", "float32")]) == (1, [True] * 3)
