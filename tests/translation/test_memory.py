import pytest
from support.documents import read, shout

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


def test_only_exact_matches_are_reused(memory):
    results = list(memory.stream(Shouter(), ["open the door.", " Open the door. ", "", "Open the door"]))
    assert [result.text for result in results] == ["OPEN THE DOOR.", " Öffne die Tür. ", "", "OPEN THE DOOR"]
    assert [[warning.kind for warning in result.warnings] for result in results] == [[], ["memory"], [], []]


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
