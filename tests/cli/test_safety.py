"""What holds for every command: no file is lost or misread, and a failure is one line."""

import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from promises.surface import describe_commands
from promises.usage import RELEASES

PAIR = "--from en --to de"
MODEL = "--model model --precision float32 --threads 1"
FILES = {
    "en.txt": "one two three\n",
    "de.txt": "eins zwei drei\n",
    "en.html": "<p>one two three</p>",
    "de.html": "<p>eins zwei drei</p>",
    "en.svg": "one two three\n",
    "terms.txt": "two\tzwei\n",
    "tm.tsv": "one two\teins zwei\n",
    "tm.tmx": "<tmx/>",
    "in/a.html": "<p>one two three</p>",
    "in/terms.txt": "two\tzwei\n",
    "out/a.html": "<p>old</p>",
    "out/terms.txt": "two\tzwei\n",
    "out/training/pairs.tsv": "one two\teins zwei\n",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(RELEASES / "a858450" / "transformer", "model", ignore=shutil.ignore_patterns("training"))
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    Path("soft.txt").symlink_to("terms.txt")
    Path("soft.html").symlink_to("en.html")
    Path("hard.txt").hardlink_to("terms.txt")


def contents():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def shell(line):
    finished = subprocess.run(f"{shlex.quote(sys.executable)} -m termweave {line}", shell=True, capture_output=True)
    return finished.returncode, finished.stderr.decode()


@pytest.mark.parametrize(
    "line",
    [
        f"glossary check de.html --source en.html --glossary terms.txt --report de.html {PAIR}",
        f"glossary check de.html --source en.html --glossary terms.txt --report soft.html {PAIR}",
        f"glossary extract tm.tsv -o tm.tsv {PAIR}",
        f"glossary extract tm.tsv --glossary terms.txt -o soft.txt {PAIR}",
        *(f"translate en.txt --glossary terms.txt -o {name}" for name in ("terms.txt", "soft.txt", "hard.txt")),
        "translate en.txt --glossary soft.txt -o in/../terms.txt",
        "translate terms.txt --glossary terms.txt -o terms.txt",
        "translate in/terms.txt --glossary out/terms.txt -o out",
        "translate en.txt --memory tm.tmx -o tm.tmx",
        f"translate en.txt {MODEL} -o model/model.json",
        "translate en.html -o soft.html",
        "translate en.html -o en.html --report en.html",
        "translate en.html -o new.html --report ./new.html",
        f"translate in {MODEL} -o out --report in/a.html",
        f"translate in {MODEL} -o in --report in/a.html",
        "align en.txt de.txt -o de.txt",
        "align en.svg de.txt --plot en.svg",
        "align en.txt de.txt -o a.svg --plot a.svg",
    ],
)
def test_no_output_replaces_an_input_or_another_output(run, line):
    before = contents()
    code, _, errors = run(*line.split())
    assert (code, errors.count("\n"), "would replace" in errors) == (2, 1, True)
    assert contents() == before


@pytest.mark.parametrize(
    "line", ["train luong --train out/training/pairs.tsv -o out", "finetune model --train tm.tsv -o in/../model"]
)
def test_training_replaces_no_input(run, line):
    pytest.importorskip("torch")
    code, _, errors = run(*f"{line} {PAIR}".split())
    assert (code, "would replace the input" in errors) == (2, True)


@pytest.mark.parametrize(("output", "glossary"), [("out", "out/terms.txt"), ("in", "in/terms.txt")])
def test_a_folder_is_translated_around_its_glossary(run, output, glossary):
    code, _, errors = run(*f"translate in {MODEL} -o {output} --glossary {glossary}".split())
    assert (code, "would replace the input" in errors) == (2, True)
    assert Path(glossary).read_text() == FILES[glossary]
    assert Path(output, "a.html").read_text() == "<p>eins zwei drei</p>"


def test_a_file_named_twice_is_translated_in_place(run):
    assert run(*f"translate en.txt {MODEL} -o in/../en.txt".split())[0] == 0
    assert Path("en.txt").read_text() == FILES["de.txt"]


def test_standard_output_by_name_is_appended_to():
    assert shell(f"translate en.txt {MODEL} -o /dev/stdout >> de.txt") == (0, "")
    assert Path("de.txt").read_text() == 2 * FILES["de.txt"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"translate en.txt {MODEL} >> en.txt", "would replace the input en.txt"),
        (f"translate --format html {MODEL} --report en.html < en.html", "would replace the input"),
        (f"translate en.txt {MODEL} --report new.html > /dev/full", "standard output: can't be written: No space"),
        (f"glossary show terms.txt {PAIR} > /dev/full", "standard output: can't be written: No space"),
        (f"glossary show terms.txt {PAIR} >&-", "standard output: can't be written"),
        ("evaluate --help > /dev/full", "standard output: can't be written"),
    ],
)
def test_what_the_shell_connects_fails_in_one_line(line, message):
    before = contents()
    code, errors = shell(line)
    assert (code, errors.count("\n"), message in errors) == (2, 1, True), errors
    assert contents() == before


def test_closed_streams_that_are_not_needed_do_no_harm():
    assert shell(f"translate en.html {MODEL} -o new.html <&- >&- 2>&-")[0] == 0
    assert Path("new.html").read_text() == FILES["de.html"]


def test_a_reader_that_stops_early_gets_no_message():
    Path("many.txt").write_text("".join(f"term {number}\tBegriff\n" for number in range(20_000)))
    assert shell(f"glossary show many.txt {PAIR} | head -1") == (0, "")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_draft(number):
    before = contents()
    command = [sys.executable, "-m", "termweave", *f"translate {MODEL} --report de.html".split()]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        process.stdin.write(b"one two three\n")
        process.stdin.flush()
        process.stdout.readline()
        assert list(Path().glob("*.part"))
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "translate en.txt --to de --to fr",
        "glossary show terms.txt --from en --to=de --to=fr",
        "train luong --from en --from fr --to de --train tm.tsv -o new",
    ],
)
def test_a_second_language_is_not_dropped(run, line):
    code, _, errors = run(*line.split())
    assert (code, "takes one value" in errors) == (2, True)


def test_of_two_files_the_last_counts_with_a_warning(run):
    code, _, errors = run(*f"translate en.txt {MODEL} -o a.txt --output=b.txt".split())
    assert (code, "the last counts" in errors, Path("a.txt").exists(), Path("b.txt").exists()) == (0, True, False, True)


def test_a_setting_may_be_overridden_and_a_language_repeated(run):
    assert run(*f"translate en.txt {MODEL} --beam 2 --beam 3 --to de --to de".split())[:2] == (0, FILES["de.txt"])


def test_show_writes_no_formula_and_reads_back(run):
    Path("sums.csv").write_text('=1+1,@zwei\n"""=2""",+3\n5" disk,-5\n')
    _, shown, _ = run(*f"glossary show sums.csv {PAIR}".split())
    assert shown == "'=1+1\t'@zwei\n'\"=2\"\t'+3\n5\" disk\t'-5\n"
    Path("shown.tsv").write_text(shown)
    assert run(*f"glossary show shown.tsv {PAIR}".split())[1] == shown


def test_every_command_that_reads_text_takes_an_encoding():
    lacking = [name for name, options in describe_commands().items() if "--encoding" not in options]
    assert lacking == ["termweave", "termweave models", "termweave review", "termweave memory", "termweave glossary"]


def test_an_encoding_is_named_or_else_the_guess_is_told(run):
    Path("ru.csv").write_text("Open the main window of the program,окно\n", "cp1251")
    show = ["glossary", "show", "ru.csv", "--from", "en", "--to", "ru"]
    assert "ru.csv: is not Unicode, so Windows-1252 was assumed" in run(*show)[2]
    assert run(*show, "--encoding", "Windows-1251") == (0, "Open the main window of the program\tокно\n", "")
    assert "unknown encoding 'klingon'" in run(*show, "--encoding", "klingon")[2]


@pytest.mark.parametrize(
    "line",
    [
        f"translate old.txt {MODEL}",
        f"translate old.txt --format html {MODEL} -o new.html",
        f"align old.txt de.txt {MODEL}",
        "evaluate old.txt --reference old.txt --to de",
        f"glossary check old.txt --source en.txt --glossary terms.txt {PAIR}",
    ],
)
def test_a_guess_is_told_once_for_each_file(run, line):
    Path("old.txt").write_text("one two café three\n", "cp1252")
    assert run(*line.split())[2].count("Windows-1252 was assumed") == 1
    code, _, errors = run(*line.split(), "--encoding", "cp1252")
    assert code < 2 and "assumed" not in errors
