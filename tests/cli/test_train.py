import gzip
from pathlib import Path

import pytest
from support.training import toy_arguments, toy_pairs, write_pairs

EXAMPLE = Path(__file__).parents[2] / "examples" / "tiny"
LANGUAGES = ("--from", "en", "--to", "de")


def test_the_example_learns_its_grammar(run, tmp_path):
    options = "--train", EXAMPLE / "corpus.tsv", "-o", tmp_path, "--steps", 150, "--set", "validation.times=1"
    code, out, log = run("train", EXAMPLE / "recipe.toml", *LANGUAGES, *options)
    assert (code, out) == (0, "")
    assert "holds the best model" in log
    assert "BLEU" in (tmp_path / "learning-curve.svg").read_text()
    held_out = [line.split("\t") for line in (tmp_path / "training" / "dev.tsv").read_text("utf-8").splitlines()]
    (source := tmp_path / "source.txt").write_text("".join(f"{english}\n" for english, _ in held_out), "utf-8")
    _, out, _ = run("translate", source, "--model", tmp_path)
    right = sum(line == german for line, (_, german) in zip(out.splitlines(), held_out, strict=True))
    assert right >= 0.8 * len(held_out)


def test_it_reads_gzip_and_says_what_it_dropped(run, tmp_path):
    arguments = toy_arguments(tmp_path, "luong")
    pairs = list(dict.fromkeys(toy_pairs(50)))[:40]
    for path in write_pairs(tmp_path, [*pairs, pairs[9], ("", "leer"), ("-" * 40, "+" * 40), ("empty", "")]):
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
        arguments[arguments.index(str(path))] += ".gz"
    english, german = write_pairs(tmp_path, pairs[:5], "dev")
    code, _, log = run(*arguments, "--dev", english, "--dev", german, "--steps", 1, "--set", "vocabulary.kind=words")
    assert code == 0
    assert "35 pairs; dropped 5 also in the validation set, 2 with an empty side, 1 repeated, 1 too long." in log


@pytest.mark.parametrize(
    ("english", "german", "options", "message"),
    [
        ("one\ntwo\nthree\n", "eins\nzwei\n", [], "train.de"),
        ("", "", [], "no sentence pair"),
        ("one\n\n", "\nzwei\n", [], "no sentence pair to train on (dropped: 2 with an empty side)"),
        ("one\n", "eins\n", [], "only one usable sentence pair"),
        (None, None, ["--set", "vocabulary.size=8"], "too few for the characters"),
        (None, None, ["--minutes", 0], "budget.minutes: should be greater than 0"),
        (None, None, ["--set", "optimiser.rate=1000", "--set", "optimiser.weight_decay=1e9"], "not finite at step"),
    ],
)
def test_bad_input_ends_with_one_clear_line(run, tmp_path, english, german, options, message):
    arguments = toy_arguments(tmp_path, "luong")
    if english is not None:
        (tmp_path / "train.en").write_text(english)
        (tmp_path / "train.de").write_text(german)
    code, _, log = run(*arguments, "--steps", 20, *options)
    assert code == 2
    assert message in log.splitlines()[-1]


def test_a_folder_is_resumed_only_by_the_run_that_it_holds(run, tmp_path):
    arguments = [*toy_arguments(tmp_path, "luong"), "--steps", 2]
    assert run(*arguments, "--set", "vocabulary.size=8")[0] == 2  # leaves nothing that would have to be resumed
    assert run(*arguments)[0] == 0
    assert "Resuming after step 2" in run(*arguments)[2]
    assert "holds a run with seed = 1, not 5" in run(*arguments, "--seed", 5)[2]
    write_pairs(tmp_path, toy_pairs(600, seed=3))
    assert "holds a run with other text" in run(*arguments)[2]


def test_another_model_is_never_overwritten(run, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "model.safetensors").write_text("theirs")
    code, _, log = run(*toy_arguments(tmp_path, "luong"))
    assert code == 2 and "already holds another model" in log
    assert [path.name for path in (tmp_path / "model").iterdir()] == ["model.safetensors"]
