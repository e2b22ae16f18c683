"""Identifiers, the user's own placeholders, and the warning for code that no rule knows."""

import pytest
from support.documents import read
from support.scripted import ScriptedBackend

from termweave import Glossary, Translator
from termweave.text.protected import placeholders
from termweave.translation.code_changes import code_changes
from termweave.translation.documents import translate_document


def translate(name, text, script=str.upper, **options):
    translator = Translator(ScriptedBackend(lambda request: script(request.text)))
    done = translate_document(read(name, text, **options), translator)
    return done.data.decode(), [notice.kind for result in done.results.values() for notice in result.warnings]


@pytest.mark.parametrize("name", ["com.example.app.action.SEND", "Intent.ACTION_VIEW", "std::map", "a->b", "os.open()"])
def test_an_identifier_is_one_placeholder(name):
    assert [span for span, _ in placeholders(f"Use {name}.")] == [(4, 4 + len(name))]


@pytest.mark.parametrize("text", ["the U.S.A. and e.g.so", "It ends.Then it starts", "at 5 p.m.Monday"])
def test_an_abbreviation_is_none(text):
    assert list(placeholders(text)) == []


@pytest.mark.parametrize(
    ("text", "count"), [("folder.txt, my.folder.name --folder", 0), ("A folder. The folder-based folder", 3)]
)
def test_a_part_of_a_name_gets_no_term(text, count):
    assert len(Glossary({"folder": "Mappe"}).match(text, "en")) == count


@pytest.mark.parametrize("code", ["~town~", "^town", r"\house", "town=big"])
def test_changed_code_gets_a_warning(code):
    assert "code-changed" in translate("a.txt", f"See {code} now")[1]
    assert "code-changed" not in translate("a.txt", f"See {code} now", lambda text: text.replace("now", "jetzt"))[1]


def test_prose_gets_none():
    assert "code-changed" not in translate("a.txt", "Name*: pay $5 (or 10%) [soon] and/or <never>, it's 10:30")[1]


@pytest.mark.parametrize("frame", ["1\n00:00:01,000 --> 00:00:02,000\n{}\n", "{}"])
def test_the_users_pattern_holds_in_any_format(frame):
    name = "a.srt" if "-->" in frame else "a.txt"
    text, warnings = translate(name, frame.format("see ~town~ now"), placeholders=[r"~\w+~"])
    assert "~town~ NOW" in text
    assert "code-changed" not in warnings


def test_a_lines_tags_are_not_taken_for_changed_code():
    line = 'Read the <a href="/terms-of-use">rules</a> now'
    [result] = Translator(ScriptedBackend(lambda request: "Lies die Regeln jetzt")).translate([line])
    assert ('<a href="/terms-of-use">' in result.text, list(code_changes(line, result))) == (True, [])
