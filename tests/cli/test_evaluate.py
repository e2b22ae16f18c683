import json

import pytest
import sacrebleu

SOURCES = ["Open the folder and then the other folder.", "The digital seal of the tenant is valid today."]
TRANSLATIONS = ["Öffnen Sie die Mappe und dann den anderen Ordner.", "Das digitale Siegel des Mandanten ist gültig."]
REFERENCES = ["Öffnen Sie die Mappe und dann die andere Mappe.", "Das digitale Siegel des Mandanten gilt heute."]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, lines):
        lines = (line if isinstance(line, str) else json.dumps(line) for line in lines)
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return name

    return write


@pytest.fixture
def scores(run):
    def scores(*arguments):
        code, output, errors = run("evaluate", *arguments, "--json")
        assert (code, errors) == (0, "")
        return json.loads(output)

    return scores


def test_text_with_a_glossary(write, scores):
    glossary = write("terms.csv", ["de,en", "Mappe,folder", "Mandant,tenant", "digitales Siegel,digital seal"])
    found = scores(
        *(write("out.txt", TRANSLATIONS), "--reference", write("ref.txt", [*REFERENCES, ""])),
        *("--source", write("src.txt", SOURCES), "--glossary", glossary),
    )
    assert found["bleu"] == round(sacrebleu.corpus_bleu(TRANSLATIONS, [REFERENCES]).score, 2)
    assert found["chrf"] == round(sacrebleu.corpus_chrf(TRANSLATIONS, [REFERENCES]).score, 2)
    assert (found["term_accuracy"], found["intervals"]["term_accuracy"]) == (75, [50, 100])
    assert found["terms_by_length"] == {"1": {"accuracy": 66.67, "terms": 3}, "2": {"accuracy": 100, "terms": 1}}
    assert "tok:13a" in found["signatures"]["bleu"]


def test_a_listed_term_counts_even_if_the_source_lacks_it(write, scores, run):
    record = {"source": SOURCES[1], "translation": TRANSLATIONS[1], "terms": [["tenant", "Mandant"], ["key", "Taste"]]}
    found = scores(write("out.jsonl", [record]))
    assert (found["term_accuracy"], "bleu" in found) == (50, False)
    assert run("evaluate", "out.jsonl")[1].startswith("Term accuracy  50.00")


def test_chinese_is_split_into_characters(write, scores):
    translation, reference = "请打开这个文件夹。", "请打开这个文件。"
    found = scores(write("out.jsonl", [{"translation": translation, "reference": reference}]))
    assert found["bleu"] == round(sacrebleu.corpus_bleu([translation], [[reference]], tokenize="zh").score, 2) > 50


def test_alignment_error_rate(write, scores):
    # Of 4 links, 2 are sure and 1 more is possible; 3 gold links are sure.
    found = scores(write("links", ["0-0 1-1 2-2", "0-0", ""]), "--gold", write("gold", ["0-0 1p1 2-1", "0-0", ""]))
    assert (found["aer"], found["precision"], found["recall"]) == (round(100 * (1 - 5 / 7), 2), 75, 66.67)


@pytest.mark.parametrize(
    ("name", "lines", "options", "message"),
    [
        ("out.txt", ["a"], [], "nothing to be scored"),
        ("out.txt", ["a"], ["--reference", "two"], "two: has 2 lines, but out.txt has 1"),
        ("out.txt", ["a"], ["--glossary", "two", "--to", "de"], "give --source"),
        ("links", ["0-0", "0:1"], ["--gold", "two"], "links, line 2: '0:1' is not a link"),
        ("out.jsonl", [], [], "is empty"),
        ("out.jsonl", ["", "{"], [], "line 2: is not valid JSON"),
        ("out.jsonl", [{"source": "a"}], [], 'line 1: must be an object whose "translation"'),
        ("out.jsonl", [{"translation": "a", "terms": [["a"]]}], [], "line 1: a glossary entry"),
        ("out.jsonl", [{"translation": "a", "reference": "a"}, {"translation": "b"}], [], 'line 2: has no "reference"'),
    ],
)
def test_bad_input(write, run, name, lines, options, message):
    write("two", ["0-0", "1-1"])
    code, output, errors = run("evaluate", write(name, lines), *options)
    assert (code, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
