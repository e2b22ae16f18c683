import json
from pathlib import Path

import pytest

from termweave.glossary.glossary import Glossary

GLOSSARY = Path(__file__).parents[2] / "examples" / "glossary.csv"
PAIR = ("--from", "en", "--to", "de")


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        Path(name).write_text(text, encoding="utf-8")
        return name

    return write


def test_show(run, write):
    assert run("glossary", "show", write("a.csv", "de;en\nMappe|Ablage;folder\n"), *PAIR) == (
        0,
        "folder\tMappe\nfolder\tAblage\n",
        "",
    )


def test_details_can_be_read_again(run, write):
    copy = write("copy.tsv", run("glossary", "show", GLOSSARY, *PAIR, "--details")[1])
    assert list(Glossary.load(copy, source="en", target="de")) == list(
        Glossary.load(GLOSSARY, source="en", target="de")
    )


def test_check_passes_inflected_terms(run, write):
    source = write("en.txt", "Create a folder for the tenants.\n")
    translation = write("de.txt", "Legen Sie eine Mappe für die Mandanten an.\n")
    code, output, errors = run("glossary", "check", translation, "--source", source, "--glossary", GLOSSARY)
    assert (code, output) == (0, "")
    assert "from en to de. Terms: 3 placed" in errors


def test_check_names_each_breach(run, write):
    source = write("en.txt", "Hello.\nOpen the folder in the folder.\n")
    translation = write("de.txt", "Hallo.\nÖffnen Sie die Mappe im Ordner.\n")
    options = ("--source", source, "--glossary", GLOSSARY, "--report", "report.jsonl", *PAIR)
    code, output, _ = run("glossary", "check", translation, *options)
    assert code == 1
    assert output.splitlines() == [
        'de.txt, line 2: forbidden: "Ordner" is forbidden for "folder"',
        'de.txt, line 2: missing: "folder" should be translated as "Mappe"',
    ]
    terms = json.loads(Path("report.jsonl").read_text("utf-8").splitlines()[1])["terms"]
    assert [(term["status"], term["target_span"]) for term in terms] == [
        ("placed", [15, 20]),
        ("forbidden", [24, 30]),
        ("missing", None),
    ]


def test_a_lines_own_terms_win(run, write):
    record = {"source": "the folder", "translation": "der Ordner", "terms": [["folder", "Ordner"]]}
    assert run("glossary", "check", write("out.jsonl", json.dumps(record)), "--glossary", GLOSSARY, *PAIR)[0] == 0


def test_check_a_bilingual_document(run, write):
    catalogue = write(
        "de.po",
        'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "Open the folder"\nmsgstr "Ablage öffnen"\n\n'
        'msgid "Close the folder"\nmsgstr ""\n',
    )
    code, output, errors = run("glossary", "check", catalogue, "--glossary", GLOSSARY)
    assert (code, output.count("missing")) == (1, 1)
    assert "not checked: 1" in errors


def test_check_sees_no_terms_in_markup(run, write):
    source = write("en.html", '<p>Open <a href="folder">the tray</a> with <code>folder</code>.</p>')
    translation = write("de.html", '<p>Öffnen Sie <a href="folder">den Einzug</a> mit <code>folder</code>.</p>')
    code, _, errors = run("glossary", "check", translation, "--source", source, "--glossary", GLOSSARY, *PAIR)
    assert (code, "1 placed" in errors) == (0, True)


def test_check_needs_a_source_and_terms(run, write):
    text = write("de.txt", "Hallo.\n")
    assert "give --source" in run("glossary", "check", text, "--glossary", GLOSSARY)[2]
    assert "give --glossary" in run("glossary", "check", text, "--source", text)[2]


def test_extract_writes_a_glossary(run, write):
    rows = [
        ("The invoice is ready.", "Die Rechnung ist fertig."),
        ("Print the invoice.", "Drucken Sie die Rechnung."),
        ("The customer pays the invoice.", "Der Kunde bezahlt die Rechnung."),
        ("The customer is here.", "Der Kunde ist hier."),
    ]
    memory = write("memory.tsv", "".join(f"{source}\t{target}\n" for source, target in rows))
    assert run("glossary", "extract", memory, *PAIR, "--model", "google-t5/t5-small", "-o", "terms.csv")[0] == 0
    entries = Glossary.load("terms.csv", source="en", target="de")
    assert [(entry.source, *entry.targets) for entry in entries] == [("invoice", "Rechnung"), ("customer", "Kunde")]
