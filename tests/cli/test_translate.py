import json
import subprocess
import sys

import pytest

T5 = ("--from", "en", "--to", "de", "--model", "google-t5/t5-small")


def test_the_readmes_example(run, request):
    examples = request.config.rootpath / "examples"
    code, out, _ = run("translate", examples / "manual.txt", *T5, "--glossary", examples / "glossary.csv")
    source = (examples / "manual.txt").read_text().splitlines()
    assert (code, [bool(line) for line in out.splitlines()]) == (0, [bool(line) for line in source])
    assert "Mappe" in out
    assert "Ordner" not in out


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_text_as_people_save_it(run, tmp_path, encoding, line_end):
    (tmp_path / "in.txt").write_bytes(line_end.join(["Good morning.", "", "The café is open."]).encode(encoding))
    assert run("translate", tmp_path / "in.txt", *T5)[:2] == (0, "Guten Morgen.\n\nDas Café ist geöffnet.\n")


def test_json_lines_keep_their_fields_and_their_own_terms_win(run, tmp_path):
    rows = [{"id": 1, "source": "Open the folder.", "terms": [["folder", "Akte"]]}, {"source": "Open the folder."}]
    (tmp_path / "in.jsonl").write_text("\n\n".join(map(json.dumps, rows)))
    (tmp_path / "terms.csv").write_text("folder,Mappe\n")
    files = "--glossary", tmp_path / "terms.csv", "-o", tmp_path / "out.jsonl", "--report", tmp_path / "report.jsonl"
    assert run("translate", tmp_path / "in.jsonl", *T5, *files)[:2] == (0, "")
    out, report = ([json.loads(line) for line in (tmp_path / name).open()] for name in ("out.jsonl", "report.jsonl"))
    assert out == [
        rows[0] | {"translation": "Öffnen Sie die Akte."},
        rows[1] | {"translation": "Öffnen Sie die Mappe."},
    ]
    assert [(row["place"], row["terms"][0]["status"]) for row in report] == [("line 1", "placed"), ("line 3", "placed")]


@pytest.mark.parametrize("name", ["in.txt", "in.md"])
def test_formality_for_lines_and_documents(run, tmp_path, name):
    (tmp_path / name).write_text("You can close your window.\n")
    formal, informal = (run("translate", tmp_path / name, *T5, "--formality", one)[1] for one in ("more", "less"))
    assert formal.startswith("Sie können Ihr") and informal.startswith("Du kannst dein")


def test_n_best_keeps_one_line_for_each_line(run, tmp_path):
    (tmp_path / "in.txt").write_text("Nobody expected so much snow.\n")
    [line] = run("translate", tmp_path / "in.txt", *T5, "--n-best", 3)[1].splitlines()
    assert len(set(line.split("\t"))) == 3


def test_standard_input_is_answered_line_by_line_without_pytorch(translator):
    blocked = (
        "import sys; sys.modules.update(torch=None, transformers=None); from termweave.cli.app import main; main()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", blocked, "translate", *T5], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        answers = []
        for line in (b"Good morning.\n", b"Good night.\n"):
            process.stdin.write(line)
            process.stdin.flush()
            answers.append(process.stdout.readline())
    assert (answers, process.returncode) == ([b"Guten Morgen.\n", b"Gute Nacht.\n"], 0)


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("gone.txt", None, T5, "gone.txt: can't be read"),
        ("in.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", T5, "in.txt: is not text"),
        ("in.txt", b"ok\n" + b"a" * 100_001, T5, "in.txt, line 2: a text of 100,001 characters"),
        ("in.jsonl", b'{"source": "a"}\n{"source"', T5, "in.jsonl, line 2: is not valid JSON"),
        ("in.jsonl", b'{"text": "a"}', T5, 'line 1: must be an object whose "source"'),
        ("in.jsonl", b'{"source": "a", "terms": [["a"]]}', T5, "in.jsonl, line 1: "),
        ("in.txt", b"a", (*T5[4:], "--from", "en", "--to", "klingonese"), "unknown language 'klingonese'"),
        ("in.txt", b"a", (*T5[4:], "--from", "en", "--to", "ja"), "doesn't translate en to ja"),
        ("in.txt", b"a", T5[4:], "name both languages"),
        ("in.txt", b"a", (*T5, "--terms", "magic"), "unknown term method"),
        ("in.txt", b"a", (*T5, "--beam", "0"), "--beam"),
        ("in.txt", b"a", (*T5, "--beem", "2"), "--beem"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_and_leaves_the_output_whole(run, tmp_path, name, content, options, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    (tmp_path / "out").write_text("old")
    code, out, err = run("translate", tmp_path / name, *options, "-o", tmp_path / "out")
    assert (code, out, err.count("\n"), (tmp_path / "out").read_text()) == (2, "", 1, "old")
    assert cause in err


def test_ctrl_c_leaves_the_old_output_whole(run, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("termweave.cli.translate.lines._output_line", interrupt)
    (tmp_path / "in.txt").write_text("Good morning.\n")
    (tmp_path / "out.txt").write_text("old")
    assert run("translate", tmp_path / "in.txt", *T5, "-o", tmp_path / "out.txt")[0] == 130
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "in.txt": "Good morning.\n",
        "out.txt": "old",
    }


def test_align_writes_links_and_a_plot(run, tmp_path):
    (tmp_path / "en").write_text("I have read the book\n\n")
    (tmp_path / "de").write_text("Ich habe das Buch gelesen\n\n")
    assert run("align", tmp_path / "en", tmp_path / "de", *T5, "--plot", tmp_path / "a.svg")[:2] == (
        0,
        "0-0 1-1 2-4 3-2 4-3\n\n",
    )
    assert ">gelesen<" in (tmp_path / "a.svg").read_text()
    (tmp_path / "de").write_text("eins\nzwei\ndrei\n")
    code, _, err = run("align", tmp_path / "en", tmp_path / "de", *T5)
    assert (code, "equal lengths" in err) == (2, True)


def test_an_unconfirmed_form_is_told_on_the_terminal_and_in_both_reports(run, tmp_path, plain_romanian):
    (tmp_path / "in.jsonl").write_text(json.dumps({"source": "Open the folder.", "terms": [["folder", "sertar"]]}))
    for report in (tmp_path / "report.jsonl", tmp_path / "report.html"):
        _, _, err = run("translate", tmp_path / "in.jsonl", *T5[:2], "--to", "ro", *T5[4:], "--report", report)
        assert "check the form of" in err and "check the form of" in report.read_text()


@pytest.mark.parametrize(("name", "frame"), [("in.txt", "{}"), ("in.jsonl", '{{"source": "{}"}}')])
def test_changed_code_in_a_line_gets_a_warning(run, tmp_path, name, frame):
    (tmp_path / name).write_text("\n".join(map(frame.format, ["Good morning.", "The ~house~ is in the town."])))
    err = run("translate", tmp_path / name, *T5)[2]
    assert 'line 2: warning: "~house~" looks like code' in err
    assert "line 1" not in err
