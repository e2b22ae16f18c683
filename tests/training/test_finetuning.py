import json
import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from support.checkpoints import FIREFOX, TOY_LAYOUTS, random_checkpoint, toy_checkpoint
from support.projects import Folder
from support.training import QUICK, toy_arguments, toy_pairs, write_pairs

from termweave import Glossary, Translator
from termweave.backends.protocol import Calibration
from termweave.checkpoints.checkpoint import LearnedTerms, RecurrentDescription
from termweave.checkpoints.folder import write_folder
from termweave.checkpoints.loading import load_checkpoint
from termweave.decoding import Source, TermPair
from termweave.models.loading import load_model
from termweave.training.finetuning.growth import missing_characters, with_method, with_pieces
from termweave.training.finetuning.learner import TuningLearner
from termweave.training.recipes.finetuning import TermSettings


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


def scores(output):
    lines = (line.split(": ") for line in output.splitlines())
    return {title: [float(number) for number in re.findall(r"\d+\.\d", rest)] for title, rest in lines}


def test_it_learns_adds_letters_and_reports_before_and_after(finetune, tmp_path):
    code, output, _ = finetune("--set", "optimiser.rate=0.01", steps=30)
    before, after = scores(output)["chrF on the validation pairs"]
    assert (code, after > before + 5) == (0, True)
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


def test_only_new_tokens_embeddings_learn(finetune, tmp_path):
    tables = []
    for steps in (1, 2):
        assert finetune("--set", "validation.at_start=false", name=str(steps), steps=steps)[0] == 0
        tables.append(load_checkpoint(tmp_path / str(steps)).weights()["output.weight"])
    old = load_checkpoint(tmp_path / "base").weights()["output.weight"]
    np.testing.assert_array_equal(tables[1][: len(old)], old)
    assert (tables[0][len(old) :] != tables[1][len(old) :]).any()


def test_the_saved_layers_retain_a_share_of_the_starting_weights(finetune, tmp_path):
    for share in ("0", "0.25"):
        assert finetune("--set=validation.at_start=false", f"--set=tuning.retained={share}", name=share)[0] == 0
    first, trained, saved = (load_checkpoint(tmp_path / name).weights() for name in ("base", "0", "0.25"))
    name = "decoder.layers.0.feed_forward.inner.weight"
    assert not np.allclose(first[name], trained[name])
    np.testing.assert_allclose(saved[name], 0.25 * first[name] + 0.75 * trained[name], atol=1e-6)
    np.testing.assert_array_equal(saved["output.weight"], trained["output.weight"])


def test_a_run_of_the_first_format_keeps_the_defaults_that_it_began_with(finetune, tmp_path):
    options = ["--terms", "vectors", "--glossary", tmp_path / "terms.csv", "--set", "validation.at_start=false"]
    added = ["tuning.embeddings=all", "terms.switched=false", "terms.inflected=false", "terms.weight=1"]
    added += ["tuning.retained=0", "terms.untranslated=0"]
    changed = ["optimiser.rate=0.0005", "validation.average=3", "terms.substituted=0.15", "terms.training_mask=all"]
    assert finetune(*options, *(f"--set={one}" for one in added + changed), steps=1)[0] == 0
    manifest = json.loads((path := tmp_path / "tuned/training/run.json").read_text())
    for setting in added:
        del manifest["run"][setting.split("=")[0]]
    path.write_text(json.dumps(manifest | {"format": 1}))
    code, _, errors = finetune(*options, steps=2)
    assert (code, "Resuming after step 1" in errors) == (0, True)
    assert load_checkpoint(tmp_path / "tuned").terms == LearnedTerms("vectors", inference_mask=True)


def found_pairs(folder):
    paths = folder.glob("training/*terms.json")
    return {int(index) for path in paths for index in json.loads(path.read_bytes())["train"]}


def test_terms_are_sought_as_far_as_the_steps_reach_and_further_when_a_run_is_extended(finetune, tmp_path):
    options = ["--terms", "switch", "--glossary", tmp_path / "terms.csv", "--set", "validation.at_start=false"]
    found = []
    for steps in (1, 4):
        assert finetune(*options, steps=steps)[0] == 0
        found.append(found_pairs(tmp_path / "tuned"))
    assert set() < found[0] < found[1]


def test_the_report_shows_what_is_forgotten(finetune, tmp_path):
    sources = ["two two one", "nine"]
    own = Translator.load(tmp_path / "base").translate(sources, beam=1)
    (tmp_path / "general.tsv").write_text("".join(f"{one.source}\t{one.text}\n" for one in own), "utf-8")
    options = ["--terms", "switch", "--glossary", tmp_path / "terms.csv", "--set", "optimiser.rate=0.01"]
    found = scores(finetune(*options, "--general", tmp_path / "general.tsv", steps=20)[1])
    general, plain, given = found.values()
    assert [title.removeprefix("chrF on the ") for title in found] == [
        "general pairs",
        "validation pairs, without terms",
        "validation pairs, given terms by switch",
    ]
    assert general[1] < general[0] - 20 and plain[1] > plain[0] and given[1] > given[0]


@pytest.fixture
def project(tmp_path):
    """Of its ten strings, people have translated six, and the source of one of those has changed since."""
    write_folder(tmp_path / "project/base", toy_checkpoint(), "en", "de")
    folder = Folder(tmp_path / "project").configure("en.json", "{lang}.json", ("de", "fr"), top='model = "base"')
    folder["en.json"] = {f"key{count}": "one " * count + "two" for count in range(10)}
    folder.settle()
    folder["de.json"] = folder.json("de.json") | {f"key{count}": "eins " * count + "zwei" for count in range(6)}
    folder["en.json"] = folder.json("en.json") | {"key5": "three"}
    return folder.root / "termweave.toml"


def test_a_project_gives_its_model_and_only_its_peoples_translations(run, project, tmp_path):
    options = ["--to", "de", "--steps", 1, "--set", "validation.at_start=false"]
    for name, arguments in {"a": [project], "b": [project.with_name("base"), "--train", project]}.items():
        code, _, errors = run("finetune", *arguments, "-o", tmp_path / name, *options)
        assert code == 0, errors
        lines = [line for path in (tmp_path / name).glob("training/*.tsv") for line in path.read_text().splitlines()]
        assert sorted(lines, key=len) == [f"{'one ' * count}two\t{'eins ' * count}zwei" for count in range(5)]


def test_a_project_that_cannot_be_learned_from_says_why(run, project, tmp_path):
    def error(*options, output=tmp_path / "tuned"):
        return run("finetune", project, "-o", output, *options)[2]

    assert "name de or fr with --to" in error()
    assert "has no target es" in error("--to", "es")
    assert "would replace the input" in error("--to", "de", output=project.with_name("de.json"))
    assert "would replace the input" in error("--to", "de", output=project.with_name("base"))
    project.with_name("de.json").unlink()
    assert "no translation into de that a person has made" in error("--to", "de")


def test_short_of_time_terms_are_sought_in_the_pairs_that_come_first(finetune, tmp_path, monkeypatch):
    seen, examples = [], TuningLearner.examples
    monkeypatch.setattr(
        TuningLearner, "examples", lambda self, batch, rng: seen.extend(batch) or examples(self, batch, rng)
    )

    def pairs_with_terms(name, *options):
        assert finetune("--terms", "switch", "--glossary", tmp_path / "terms.csv", *options, name=name)[0] == 0
        return found_pairs(tmp_path / name)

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


def test_a_new_letter_is_likely_where_the_model_wrote_the_unknown_token_for_it():
    checkpoint = with_pieces(load_checkpoint("google-t5/t5-small"), [], ["Ä", "{"])
    vocabulary = checkpoint.target_vocabulary
    source = checkpoint.frame("en", "de").source(vocabulary.encode("The doctors are tired.").tokens)
    targets = [vocabulary.encode(f"Die {letter}").tokens for letter in "Ä{"]
    letter, sign = (one.log_probs[-1] for one in load_model(checkpoint).score([source] * 2, targets))
    assert letter > max(-4, sign + 2)


@pytest.mark.parametrize(
    ("language", "source", "word"), [("de", "Save the changes.", "Änderungen"), ("fr", "Are you sure?", "Êtes")]
)
def test_the_unknown_token_is_still_mended_with_a_letter_that_was_added(language, source, word):
    checkpoint = with_pieces(load_checkpoint("google-t5/t5-small"), [], [word[0]])
    translator = Translator._from_memory(checkpoint, load_model(checkpoint), "en", language, Calibration())
    assert word in translator.translate([source])[0].text


def test_new_term_parameters_leave_a_pretrained_model_nearly_unchanged():
    checkpoint = with_method(load_checkpoint("google-t5/t5-small"), TermSettings(method="vectors"))
    frame, encode = checkpoint.frame("en", "de"), checkpoint.source_vocabulary.encode
    plain = Source((*frame.source_prefix, *encode("Open the folder and save the file.").tokens, 1), frame.start)
    given = replace(plain, terms=(TermPair(7, 8, encode("Mappe").tokens),))
    target = (*encode("Bitte den Ordner öffnen und die Datei speichern.").tokens, 1)
    before, after = load_model(checkpoint).score([plain, given], [target] * 2)
    assert 0 < np.abs(before.log_probs - after.log_probs).mean() < 0.15
