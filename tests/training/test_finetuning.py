import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from support.checkpoints import FIREFOX, TOY_LAYOUTS, random_checkpoint, toy_checkpoint
from support.training import QUICK, toy_arguments, toy_pairs, write_pairs

from termweave import Glossary, Translator
from termweave.checkpoints.checkpoint import RecurrentDescription
from termweave.checkpoints.folder import write_folder
from termweave.checkpoints.loading import load_checkpoint
from termweave.decoding import Source, TermPair
from termweave.models.loading import load_model
from termweave.training.finetuning.growth import missing_characters, with_method, with_pieces
from termweave.training.finetuning.learner import TuningLearner
from termweave.training.recipes.finetuning import TermSettings


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TERMWEAVE_CACHE", str(tmp_path_factory.getbasetemp() / "finetuning-cache"))


@pytest.fixture
def finetune(run, tmp_path):
    """Runs the command on a random model, which can spell only some of the toy language's letters."""
    write_folder(tmp_path / "base", toy_checkpoint(), "en", "de")
    (tmp_path / "terms.csv").write_text("en,de\nthree,drei\nfive,fünf\n", "utf-8")
    files = [part for path in write_pairs(tmp_path, toy_pairs(60)) for part in ("--train", path)]
    quick = ["--set", "validation.sentences=3", "--set", "validation.times=1", "--set", "batch.tokens=300"]

    def finetune(*options, model=tmp_path / "base", name="tuned", steps=4, target="de"):
        languages = ["--from", "en", "--to", target]
        return run("finetune", model, *languages, *files, "-o", tmp_path / name, "--steps", steps, *quick, *options)

    return finetune


def test_it_learns_adds_letters_and_reports_before_and_after(finetune, tmp_path):
    code, output, _ = finetune("--set", "optimiser.rate=0.01", steps=30)
    before, after = (float(word) for word in output.split() if word[0].isdigit())
    assert (code, output.startswith("chrF on the validation pairs: "), after > before + 5) == (0, True, True)
    base, tuned = (load_checkpoint(tmp_path / name).target_vocabulary for name in ("base", "tuned"))
    assert base.unknown in base.encode("fünf").tokens
    assert tuned.pieces[len(base.pieces) :] == ["ü"]
    assert tuned.unknown not in tuned.encode("fünf").tokens


@pytest.mark.parametrize("method", ["switch", "append", "termmind", "vectors"])
def test_each_method_gives_a_model_that_translates_by_it(finetune, tmp_path, method):
    code, output, errors = finetune("--terms", method, "--glossary", tmp_path / "terms.csv")
    assert code == 0, errors
    assert f"given terms by {method}" in output
    assert load_checkpoint(tmp_path / "tuned").terms.method == method
    translator = Translator.load(tmp_path / "tuned")
    [result] = translator.translate(["one three"], Glossary({"three": "Mappe"}), terms=f"{method}+dynamic", beam=2)
    assert "Mappe" in result.text


def test_training_only_the_terms_leaves_the_base_as_it_was(finetune, tmp_path):
    assert finetune("--terms", "vectors", "--only-terms", "--set", "validation.at_start=false")[0] == 0
    base, tuned = (load_checkpoint(tmp_path / name).weights() for name in ("base", "tuned"))
    np.testing.assert_equal({name: tuned[name] for name in base}, dict(base))
    assert tuned["terms.plug_in.gate.weight"].any()


def test_short_of_time_terms_are_sought_in_the_pairs_that_come_first(finetune, tmp_path, monkeypatch):
    seen, examples = [], TuningLearner.examples
    monkeypatch.setattr(
        TuningLearner, "examples", lambda self, batch, rng: seen.extend(batch) or examples(self, batch, rng)
    )

    def pairs_with_terms(name, *options):
        assert finetune("--terms", "switch", "--glossary", tmp_path / "terms.csv", *options, name=name)[0] == 0
        return set(map(int, json.loads((tmp_path / name / "training/terms.json").read_bytes())["train"]))

    all_pairs = pairs_with_terms("unhurried", "--minutes", 60, "--seed", 2)
    first = next(index for index in seen if index in all_pairs)
    monkeypatch.setattr("termweave.training.finetuning.run._FINDING_SHARE", -1)
    assert len(all_pairs) > 10 and first != min(all_pairs)
    assert pairs_with_terms("hurried", "--minutes", 60, "--seed", 2) == {first}


def test_a_stopped_run_resumes_to_the_same_weights(finetune, tmp_path, monkeypatch):
    options = ["--terms", "vectors", "--set", "save_seconds=0", "--set", "validation.at_start=false"]
    assert finetune(*options, name="whole")[0] == 0

    def stop(_, progress, spent):
        if progress.step == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("termweave.cli.training_display.TrainingDisplay.stepped", stop)
        assert finetune(*options)[0] != 0
    assert "Resuming after step 2" in finetune(*options)[2]
    np.testing.assert_equal(*(dict(load_checkpoint(tmp_path / name).weights()) for name in ("tuned", "whole")))
    write_folder(tmp_path / "other", toy_checkpoint(seed=1), "en", "de")
    assert "holds a run with base model" in finetune(*options, model=tmp_path / "other")[2]


@pytest.mark.parametrize("kind", ["t5-gated", "marian-separate", "m2m100", "released", "two-vocabularies"])
def test_each_family_can_be_tuned(finetune, tmp_path, kind):
    model = FIREFOX / kind if (FIREFOX / kind).is_dir() else random_checkpoint(kind, tmp_path / kind)
    options = ["--terms", "termmind", "--glossary", tmp_path / "terms.csv", "--set", "validation.at_start=false"]
    code, _, errors = finetune(*options, model=model, steps=1)
    assert code == 0, errors
    base, tuned = load_checkpoint(model, ("en", "de")), load_checkpoint(tmp_path / "tuned")
    assert replace(tuned.frame("en", "de"), banned=()) == replace(base.frame("en", "de"), banned=())
    marks = [token for token, piece in enumerate(tuned.target_vocabulary.pieces) if piece == "<term>"]
    assert set(marks) <= set(tuned.frame("en", "de").banned)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--only-terms"], "only --terms vectors and --terms append have term parameters"),
        (["--glossary", "terms.csv"], "so it needs --terms"),
        (["--terms", "vectors", "--glossary", "unused.csv"], "no pair with an entry of the glossary on both sides"),
        (["--set", "vocabulary.size=100"], "fine-tuning keeps the vocabulary"),
        (["--set", "terms.mask=all"], "unknown key 'terms.mask'"),
    ],
)
def test_bad_usage_gets_one_line(finetune, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "unused.csv").write_text("en,de\nthree,Mappe\n")
    code, _, errors = finetune(*options)
    assert (code, errors.count("\n")) == (2, 1)
    assert message in errors


def test_a_pair_that_the_model_lacks_is_refused(finetune):
    assert "doesn't translate en to fr" in finetune(target="fr")[2]


def test_a_recurrent_model_is_refused(finetune, tmp_path):
    write_folder(tmp_path / "rnn", replace(toy_checkpoint(), description=RecurrentDescription("luong", {})), "en", "de")
    assert "only Transformers can be fine-tuned" in finetune(model=tmp_path / "rnn")[2]


def test_train_with_terms_shares_its_budget_between_two_stages_and_resumes(run, tmp_path):
    arguments = [*toy_arguments(tmp_path, "transformer-tiny", *QUICK, "validation.sentences=3"), "--terms", "vectors"]
    code, _, errors = run(*arguments, "--steps", 10)
    assert code == 0, errors
    assert ("best model, step 7," in errors, "best model, step 3," in errors) == (True, True)
    assert load_checkpoint(tmp_path / "model").terms.inference_mask
    assert json.loads((tmp_path / "model/plain/model.json").read_text())["terms"] is None
    code, _, errors = run(*arguments, "--steps", 20)
    assert (code, errors.count("Resuming"), "Resuming after step 3" in errors) == (0, 1, True)


def test_only_letters_that_the_vocabulary_lacks_are_added():
    vocabulary = toy_checkpoint().source_vocabulary
    assert missing_characters(vocabulary, ["Öffnen {x}\t{", "u\u0308 \u200b ﬁ"]) == ["{", "}", "ü"]


@pytest.mark.parametrize("layout", TOY_LAYOUTS)
def test_more_tokens_change_no_old_logit(layout):
    base = toy_checkpoint(**TOY_LAYOUTS[layout])
    old, new = load_model(base), load_model(with_pieces(base, ["{"], ["ü"]))
    logits = [model.output(model.features([Source((5, 6, 2), (1,))], [(7, 2)])) for model in (old, new)]
    assert logits[1].shape[1] == logits[0].shape[1] + 2
    torch.testing.assert_close(logits[1][:, :-2], logits[0])


def test_new_term_parameters_leave_a_pretrained_model_nearly_unchanged():
    checkpoint = with_method(load_checkpoint("google-t5/t5-small"), TermSettings(method="vectors"))
    frame, encode = checkpoint.frame("en", "de"), checkpoint.source_vocabulary.encode
    plain = Source((*frame.source_prefix, *encode("Open the folder and save the file.").tokens, 1), frame.start)
    given = replace(plain, terms=(TermPair(7, 8, encode("Mappe").tokens),))
    target = (*encode("Bitte den Ordner öffnen und die Datei speichern.").tokens, 1)
    before, after = load_model(checkpoint).score([plain, given], [target] * 2)
    assert 0 < np.abs(before.log_probs - after.log_probs).mean() < 0.15
