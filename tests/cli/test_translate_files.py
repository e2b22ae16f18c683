import io
import json

import polib
import pytest

CATALOGUE = 'msgid "Open the folder %s."\nmsgstr ""\n\nmsgid "The house is red."\nmsgstr "Von Hand"\n'


@pytest.fixture
def translate(run, translator, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(type(translator), "load", lambda *arguments, **options: translator)
    (tmp_path / "terms.tsv").write_text("folder\tMappe\n")
    return lambda *arguments: run("translate", *arguments, "--glossary", "terms.tsv")


def create(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text("utf-8") for path in folder.rglob("*") if path.is_file()}


def test_a_catalogue_is_translated_reported_and_checked(translate, run, tmp_path):
    create(tmp_path, {"a.po": CATALOGUE})
    code, _, errors = translate("a.po", "-o", "b.po", "--report", "r.jsonl")
    assert code == 0 and "1 translated, 1 kept" in errors
    new, kept = polib.pofile(tmp_path / "b.po")
    assert "Mappe" in new.msgstr and "%s" in new.msgstr and new.fuzzy
    assert (kept.msgstr, kept.fuzzy) == ("Von Hand", False)
    record = json.loads((tmp_path / "r.jsonl").read_text("utf-8"))
    assert (record["place"], record["terms"][0]["status"]) == ("line 1", "placed")
    assert (tmp_path / "a.po").read_text() == CATALOGUE
    assert run("glossary", "check", "b.po", "--glossary", "terms.tsv", "--from", "en")[0] == 0
    assert "Haus" in translate("a.po", "--overwrite")[1]


def test_standard_input_and_a_memory(translate, tmp_path, monkeypatch):
    unit = '<tu><tuv lang="en"><seg>Good day</seg></tuv><tuv lang="de"><seg>Moin &amp; so</seg></tuv></tu>'
    create(tmp_path, {"m.tmx": f"<tmx><body>{unit}</body></tmx>"})
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"<h1>Good day</h1>")))
    assert translate("--format", "html", "--memory", "m.tmx")[:2] == (0, "<h1>Moin &amp; so</h1>")


def test_a_folder_goes_on_past_a_bad_file(translate, tmp_path):
    others = {"style.css": "p {}", "res/layout.xml": "<LinearLayout/>"}
    documents = {"bad.json": '{\n"a": }', "sub/a.md": "# The folder\n", "z.txt": "The folder\n\n", ".git/x.txt": "No"}
    create(tmp_path / "in", others | documents | {"de/old.txt": "Alt"})
    code, _, errors = translate("in", "-o", "in/de", "--report", "r.jsonl")
    assert code == 2
    assert "bad.json, line 2: is not valid JSON" in errors and "2 translated, 2 copied, 1 failed" in errors
    written = contents(tmp_path / "in" / "de")
    assert "Mappe" in written.pop("sub/a.md") and written.pop("z.txt").endswith("Mappe\n\n")
    assert written == others | {"old.txt": "Alt"}
    assert '"place": "sub/a.md, line 1"' in (tmp_path / "r.jsonl").read_text("utf-8")


def test_a_folders_settings_are_left_alone_and_named(translate, tmp_path):
    settings = {
        "package.json": '{"description": "The folder"}',
        "requirements.txt": "folder\n",
        "pins/base.txt": "folder==1.0\nhouse>=2\n",
        "build.json": '{"entry": "./src/folder.js", "test": "jest --watch", "title": "The folder"}',
        "compose.yml": "image: nginx\nrestart: always\nname: The folder\n",
        "chart.yaml": "{{- if .Values }}\na: b\n",
        "gradle.properties": "group=org.example\n",
    }
    others = {"app.ts": "let folder = 1;", **{f"{number}.png": "" for number in range(7)}}
    texts = {"labels.json": '{"a": "folder"}', "a_en.properties": "a=folder", "site.yml": "a: The folder"}
    create(tmp_path / "in", settings | others | texts)
    code, _, errors = translate("in", "-o", "out")
    written = contents(tmp_path / "out")
    assert code == 0 and all("Mappe" in written.pop(name) for name in texts)
    assert written == settings | others
    other_kinds, own = errors.splitlines()[-2:]
    assert other_kinds.endswith("of another kind: 0.png, 1.png, 2.png, 3.png, 4.png, 2 more .png, app.ts")
    assert set(own.partition("a program's settings: ")[2].split(", ")) == set(settings)
    assert translate("in", "-o", "out", "--format", "properties")[2].count("segments: 1 translated") == 2


def test_a_file_of_an_unknown_kind_is_text_only_on_request(translate, tmp_path):
    create(tmp_path, dict.fromkeys(["a.tex", "a.pl", "news.en", "README"], "The folder\n"))
    for name in ("a.tex", "a.pl"):
        code, output, errors = translate(name, "--from", "en")
        assert (code, output) == (2, "") and f"{name}: is of an unknown kind" in errors and "xliff, json" in errors
    for arguments in (["a.tex", "--format", "text"], ["news.en"], ["news.en", "--from", "English"], ["README"]):
        assert "Mappe" in translate(*arguments)[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in"], "name the folder for its translation"),
        (["in", "-o", "terms.tsv"], "is a file"),
        (["in/a.md", "-o", "in"], "would replace the input"),
        (["in", "-o", "."], "would replace the input"),
        (["in/a.md", "--n-best", "2"], "--n-best works only"),
        (["long.md", "-o", "in/a.md"], "long.md, line 1: a segment is longer than the limit"),
    ],
)
def test_the_input_is_never_replaced_by_accident(translate, tmp_path, arguments, message):
    files = {"a.md": "A house", "in/a.md": "A tree"}
    create(tmp_path / "in", files)
    create(tmp_path, {"long.md": "word " * 21_000})
    code, _, errors = translate(*arguments)
    assert code == 2 and message in errors
    assert contents(tmp_path / "in") == files


def test_dialects_placeholders_and_links_between_pages(translate, tmp_path):
    pages = {"a.md": "[The house](b.mdx#the-house)\n", "b.mdx": "# The house\n", "c.rst": "The ~house~ is red.\n"}
    create(tmp_path / "site", pages)
    assert translate("site", "-o", "out", "--placeholder", r"~\w+~", "--dialect", "hugo")[0] == 0
    result = contents(tmp_path / "out")
    assert result["b.mdx"].endswith("Haus {#the-house}\n")
    assert "~house~" in result["c.rst"]
    code, _, errors = translate("site", "-o", "out", "--dialect", "wiki")
    assert code == 2 and "unknown dialect 'wiki'" in errors


def test_an_output_that_holds_a_persons_work_is_kept(translate, tmp_path):
    create(tmp_path, {"en.json": '["The folder"]'})
    assert "kept" not in translate("en.json", "-o", "de.json")[2]
    create(tmp_path, {"en.json": '["The house"]'})
    assert "kept" not in translate("en.json", "-o", "de.json")[2]
    for number, correction in enumerate(['["Daheim"]', '["Zuhause"]'], 1):
        create(tmp_path, {"de.json": correction})
        errors = translate("en.json", "-o", "de.json")[2]
        assert f"kept as de.json.~{number}~; termweave sync" in errors
        assert (contents(tmp_path)[f"de.json.~{number}~"], "Haus" in contents(tmp_path)["de.json"]) == (
            correction,
            True,
        )


def test_refresh_translates_only_fuzzy_entries_again(translate, tmp_path):
    merged = CATALOGUE + '\n#, fuzzy\n#| msgid "A tray"\nmsgid "A folder"\nmsgstr "Ein Fach"\n'
    create(tmp_path, {"de.po": merged})
    assert "--refresh only the 1 marked" in translate("de.po", "-o", "de.po")[2]
    assert "de.po.~1~" in translate("de.po", "-o", "de.po", "--refresh")[2]
    _, approved, stale = polib.pofile(tmp_path / "de.po")
    assert (approved.msgstr, "Mappe" in stale.msgstr, stale.previous_msgid) == ("Von Hand", True, None)
