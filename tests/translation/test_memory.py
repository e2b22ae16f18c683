import pytest
from support.documents import read, shout
from support.workbooks import workbook

from termweave import Glossary
from termweave.text.markup import flatten
from termweave.translation.documents import translate_document
from termweave.translation.memory import TranslationMemory
from termweave.translation.results import Term, TermStatus, Translation

BOLD = '<bpt i="{0}" x="{1}"/>{2}<ept i="{0}"/>'.format
UNITS = [
    ("Open the door.", "Mach auf."),
    ("Open the  door.", "Öffne die\nTür."),
    (f"{BOLD(1, 1, 'Black')} {BOLD(2, 2, 'cat')}", f"{BOLD(1, 2, 'Katze')} {BOLD(2, 1, 'schwarz')}"),
    ("Move %s to %d", "Nach %d kommt %s"),
    ("Delete %s now", "Jetzt löschen"),
    ("Press &lt;b>OK&lt;/b> now", "Jetzt &lt;/b>OK&lt;b>"),
]


class Shouter:
    def stream(self, texts, glossaries, **options):
        for text, _ in zip(texts, glossaries, strict=False):
            parts = (text,) if isinstance(text, str) else text
            term = Term("x", "X", TermStatus.PLACED, (0, 1), (0, 1))
            yield Translation(flatten(parts), flatten(shout(parts)), (term,), ((0, 0),), parts=shout(parts))


@pytest.fixture
def memory(tmp_path):
    units = (
        f'<tu><tuv lang="EN-US"><seg>{en}</seg></tuv><tuv lang="de"><seg>{de}</seg></tuv></tu>' for en, de in UNITS
    )
    (tmp_path / "m.tmx").write_text(f"<tmx><body>{''.join(units)}</body></tmx>", encoding="utf-8")
    return TranslationMemory.load([tmp_path / "m.tmx"], "en", "de")


def test_an_exact_match_is_reused_and_a_close_one_is_shown(memory):
    results = list(memory.stream(Shouter(), [" Open the door. ", "", "Open the doors.", "Close it."]))
    assert [result.text for result in results] == [" Öffne die Tür. ", "", "OPEN THE DOORS.", "CLOSE IT."]
    assert [[notice.kind for notice in result.warnings] for result in results] == [["memory"], [], ["memory-close"], []]


@pytest.mark.parametrize(
    ("source", "translation", "language", "text", "expected"),
    [
        ("Save the file.", "Datei speichern.", "de", "Save the file", "Datei speichern"),
        ("Save the file", "Datei speichern", "de", "save the File…", "Datei speichern…"),
        ("Save the file", "Datei speichern", "de", "SAVE THE FILE", "DATEI SPEICHERN"),
        ("SAVE THE FILE", "DATEI SPEICHERN", "de", "Save the file", None),
        ("Tell us", "Sagen Sie es uns", "de", "Tell US", None),
        ("The name", "Le nom", "fr", "the name:", "le nom\u00a0:"),
        ("Delete it", "Bórralo", "es", "Delete it?", None),
        ("Page 2 of 7", "Von 7 die Seite 2", "de", "Page 7 of 12", "Von 12 die Seite 7"),
        ("Page 2 of 2", "Seite 2 von 2", "de", "Page 2 of 3", None),
        ("It has 1.5 GB", "Es hat 1,5 GB", "de", "It has 2.25 GB", "Es hat 2,25 GB"),
        ("Wait 2 days", "Ждите 2 дня", "ru", "Wait 3 days", "Ждите 3 дня"),
        ("Wait 2 days", "Ждите 2 дня", "ru", "Wait 5 days", None),
        ("Wait 2 days", "Warte zwei Tage", "de", "Wait 3 days", None),
        ("{a} likes {b}", "{b} gefällt {a}", "de", "{who} likes {what}!", "{what} gefällt {who}!"),
    ],
)
def test_a_match_is_adapted_where_that_is_safe(source, translation, language, text, expected):
    [result] = TranslationMemory([((source,), (translation,))], "en", language).stream(Shouter(), [text])
    is_adapted = "memory-adapted" in [notice.kind for notice in result.warnings]
    assert (result.text if is_adapted else None) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.po", 'msgid "{a} likes {b}"\nmsgstr "{b} gefällt {a}"\n\n#, fuzzy\nmsgid "Go"\nmsgstr "Los"\n'),
        ("m.tsv", "de\ten\n{b} gefällt {a}\t{a} likes {b}\n"),
        ("m.csv", "English;German\n{a} likes {b};{b} gefällt {a}\n"),
        ("m.xlsx", workbook([["en", "de"], ["{a} likes {b}", "{b} gefällt {a}"]])),
        (
            "m.xlf",
            '<xliff version="1.2"><file source-language="de" target-language="en"><body><trans-unit id="1">'
            "<source>{b} gefällt {a}</source><target>{a} likes {b}</target></trans-unit></body></file></xliff>",
        ),
    ],
)
def test_any_bilingual_file_is_a_memory(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    memory = TranslationMemory.load([tmp_path / name], "en", "de")
    done = translate_document(read("a.json", '["{a} likes {b}", "{x} likes {y}", "Go"]'), Shouter(), memory=memory)
    assert done.data.decode() == '["{b} gefällt {a}", "{y} gefällt {x}", "GO"]'


def test_a_sentence_is_reused_within_a_paragraph(memory):
    [result] = memory.stream(Shouter(), ["Open the door. Then go."])
    assert (result.source, result.text) == ("Open the door. Then go.", "Öffne die Tür. THEN GO.")
    assert (result.terms[0].source_span, result.terms[0].target_span) == ((15, 16), (15, 16))
    assert result.alignment == ((3, 3),)


def test_a_match_that_breaks_the_glossary_is_reported(memory):
    [result] = memory.stream(Shouter(), ["Open the door."], Glossary({"door": "Pforte"}))
    assert [(term.target, term.status) for term in result.terms] == [("Pforte", TermStatus.MISSING)]
    assert len(result.warnings) == 2


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.html", "<i>Black</i> <u>cat</u>", "<u>Katze</u> <i>schwarz</i>"),
        ("a.html", "Go <b>on</b>. Open the door.", "GO <b>ON</b>. Öffne die Tür."),
        ("a.html", "Go <b>on. Open the door.</b>", "GO <b>ON. OPEN THE DOOR.</b>"),
        ("a.html", "Press <b>OK</b> now", "PRESS <b>OK</b> NOW"),
        ("a.xml", "<resources><string>Move %s to %d</string></resources>", "Nach %2$d kommt %1$s"),
        ("a.json", '["Delete %s now"]', "DELETE %s NOW"),
    ],
)
def test_a_match_takes_the_documents_codes_or_is_not_used(memory, name, text, expected):
    assert expected in translate_document(read(name, text), Shouter(), memory=memory).data.decode()
